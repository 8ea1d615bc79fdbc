//! Runs the compiler and the linker, in a scratch folder.

use std::ffi::OsStr;
use std::io::{self, PipeWriter, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use nurl_wb_process::{Finished, Launch, Running, Scratch};

use crate::error::failed;
use crate::{BuildError, scratch};

/// A heap that grows in huge pages saves a tenth of a small build.
const FEWER_PAGE_FAULTS: &str = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=4194304";
/// As the tools say it in the C locale. They write nowhere but in the scratch folder.
const LACK_OF_ROOM: [&str; 4] = [
    "No space left on device",
    "Disk quota exceeded",
    "File too large",
    "File size limit exceeded",
];

pub(super) struct Tools {
    scratch: Scratch,
    commands: Mutex<Vec<String>>,
}

/// A tool that is loading LLVM, which is most of its time on a small program, and then waits for its arguments.
pub(super) struct Early {
    running: Running,
    arguments: PipeWriter,
}

/// One argument, as a response file spells it.
fn quoted(argument: &OsStr) -> impl Iterator<Item = u8> {
    let escaped = argument
        .as_bytes()
        .iter()
        .flat_map(|&byte| matches!(byte, b'"' | b'\\').then_some(b'\\').into_iter().chain([byte]));
    [b'"'].into_iter().chain(escaped).chain(*b"\"\n")
}

impl Early {
    /// `None` only costs the head start.
    pub fn start(tool: Launch) -> Option<Self> {
        let (reader, arguments) = io::pipe().ok()?;
        let mut tool = tool.arg(format!("@/proc/self/fd/{}", reader.as_raw_fd()));
        tool.pass_fds.push(reader.as_raw_fd());
        Some(Self { running: tool.spawn().ok()?, arguments })
    }

    fn finish(mut self, command: &Launch) -> Option<Finished> {
        let text: Vec<u8> = command.args.iter().flat_map(|argument| quoted(argument)).collect();
        self.arguments.write_all(&text).ok()?;
        drop(self.arguments);
        self.running.wait().ok()
    }
}

impl Tools {
    pub fn new() -> Result<Self, BuildError> {
        Ok(Self { scratch: scratch::scratch()?, commands: Mutex::default() })
    }

    pub fn folder(&self) -> &Path {
        self.scratch.path()
    }

    /// For the linker, which stays in our working folder, where a relative `LIBRARY_PATH` starts.
    pub fn here(&self, command: Launch) -> Launch {
        let tunables = command.env_value("GLIBC_TUNABLES").unwrap_or(FEWER_PAGE_FAULTS.into());
        command.env("TMPDIR", self.folder()).env("LC_ALL", "C").env("GLIBC_TUNABLES", tunables)
    }

    /// For the compiler. With relative file names and this `PWD`, the folder's random name gets into no output.
    pub fn inside(&self, command: Launch) -> Launch {
        self.here(command).cwd(self.folder()).env("PWD", "/proc/self/cwd")
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: &[u8]) -> Result<PathBuf, BuildError> {
        let path = self.folder().join(name);
        std::fs::write(&path, contents).map_err(scratch::unusable)?;
        Ok(path)
    }

    pub fn read(&self, name: impl AsRef<Path>) -> Result<Vec<u8>, BuildError> {
        let path = self.folder().join(name);
        std::fs::read(&path)
            .map_err(|cause| failed(format!("the compiler left no {}: {cause}", path.display())))
    }

    /// If the early tool fails, the plain command has the last word, so no result depends on the pipe.
    pub fn run(&self, command: &Launch, early: Option<Early>) -> Result<Finished, BuildError> {
        let line =
            format!("{} {}", command.program.display(), command.args.join(" ".as_ref()).display());
        self.commands.lock().unwrap_or_else(PoisonError::into_inner).push(line);
        let finished = match early.and_then(|early| early.finish(command)) {
            Some(finished) if finished.exit.success() => finished,
            _ => command.run().map_err(failed)?,
        };
        let is_said = |cause: &&str| finished.stderr.text().contains(cause);
        match LACK_OF_ROOM.into_iter().find(is_said).filter(|_| !finished.exit.success()) {
            Some(cause) => Err(scratch::unusable(cause)),
            None => Ok(finished),
        }
    }

    /// Each command that has been run.
    pub fn into_commands(self) -> Vec<String> {
        self.commands.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
