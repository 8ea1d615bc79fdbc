//! `execve`: finds what the kernel would run, and starts the counter afresh on it.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::refusal::Refusal;
use super::sys::{self, Errno};
use super::{LOAD, layout, loader, procfs};

/// The kernel's limits on `#!` lines.
const FIRST_BYTES: u64 = 256;
const MAX_INTERPRETERS: usize = 5;

pub struct Exec {
    /// The path as it was asked for.
    pub name: OsString,
    /// The ELF file, after any `#!` lines and links.
    pub executable: PathBuf,
    pub argv: Vec<OsString>,
    pub envp: Vec<OsString>,
}

pub enum ExecError {
    /// The kernel would fail in the same way.
    Fails(Errno),
    Refused(Refusal),
}

impl<E: Into<Errno>> From<E> for ExecError {
    fn from(error: E) -> Self {
        ExecError::Fails(error.into())
    }
}

impl ExecError {
    pub fn or_refusal(self, refuse: impl FnOnce(io::Error) -> Refusal) -> Refusal {
        match self {
            ExecError::Fails(Errno(errno)) => refuse(io::Error::from_raw_os_error(errno)),
            ExecError::Refused(refusal) => refusal,
        }
    }
}

impl Exec {
    pub fn resolve(
        name: OsString,
        mut argv: Vec<OsString>,
        envp: Vec<OsString>,
    ) -> Result<Self, ExecError> {
        if argv.is_empty() {
            argv.push(OsString::new());
        }
        let mut path = PathBuf::from(&name);
        for _ in 0..=MAX_INTERPRETERS {
            let refuse =
                |reason| ExecError::Refused(Refusal::Program { program: path.clone(), reason });
            check_permission(&path)?;
            let file = File::open(&path).map_err(|_| refuse("can be run, but not read"))?;
            let mut start = Vec::new();
            (&file).take(FIRST_BYTES).read_to_end(&mut start)?;
            if let Some(line) = start.strip_prefix(b"#!") {
                let words = interpreter_words(line).ok_or(Errno(libc::ENOEXEC))?;
                let script = std::mem::replace(&mut path, words[0].clone().into());
                argv.splice(..1, words.into_iter().chain([script.into()]));
                continue;
            }
            if !start.starts_with(b"\x7fELF") {
                return Err(Errno(libc::ENOEXEC).into());
            }
            let image = loader::Image::read(&file)
                .ok_or_else(|| refuse("is not an intact x86-64 executable"))?;
            image.interpreter.as_deref().map(check_permission).transpose()?;
            if changes_identity(&file.metadata()?) {
                return Err(refuse("runs as another user or group"));
            }
            let executable =
                path.canonicalize().map_err(|_| refuse("has no name in the file system"))?;
            return Ok(Exec { name, executable, argv, envp });
        }
        Err(Errno(libc::ELOOP).into())
    }

    pub fn command(&self, ledger: &Path) -> Command {
        let launch = LOAD.launch();
        let stack_limit = sys::stack_limit();
        let ours = [ledger.into(), self.name.clone(), self.executable.clone().into()];
        let numbers = [stack_limit.to_string().into(), self.argv.len().to_string().into()];
        let words =
            [&[launch.program.into()], &launch.args[..], &ours, &numbers, &self.argv, &self.envp]
                .concat();
        let text = procfs::terminated(&words);
        let mut next = sys::address_of(text.as_slice());
        let mut pointers: Vec<u64> = words
            .iter()
            .map(|word| {
                let start = next;
                next += word.len() as u64 + 1;
                start
            })
            .collect();
        pointers.push(0);
        Command { _text: text, pointers, stack_limit }
    }

    /// The other end of [`Exec::command`].
    pub fn from_command(words: Vec<OsString>) -> Option<(PathBuf, Self)> {
        let [ledger, name, executable, stack_limit, argc, rest @ ..] = words.as_slice() else {
            return None;
        };
        sys::set_stack_limit(stack_limit.to_str()?.parse().ok()?);
        let (argv, envp) = rest.split_at_checked(argc.to_str()?.parse().ok()?)?;
        Some((
            ledger.into(),
            Exec {
                name: name.clone(),
                executable: executable.into(),
                argv: argv.to_vec(),
                envp: envp.to_vec(),
            },
        ))
    }
}

/// The arguments of an `execve` of this executable.
pub struct Command {
    _text: Vec<u8>,
    pointers: Vec<u64>,
    stack_limit: u64,
}

impl Command {
    /// Returns only if the call failed or was put off. Allocates nothing.
    pub fn run(&self, syscall: impl FnOnce(i64, [u64; 6]) -> Option<i64>) -> Option<i64> {
        // A larger limit would make the kernel start our mappings below the program's.
        sys::set_stack_limit(self.stack_limit.min(layout::MAX_STACK));
        let no_environment = sys::address_of(&self.pointers[self.pointers.len() - 1]);
        let result = syscall(
            libc::SYS_execve,
            [self.pointers[0], sys::address_of(self.pointers.as_slice()), no_environment, 0, 0, 0],
        );
        sys::set_stack_limit(self.stack_limit);
        result
    }
}

fn check_permission(path: &Path) -> Result<(), Errno> {
    let terminated = procfs::terminated(&[path.into()]);
    let may_run = || {
        sys::syscall(libc::SYS_access, [sys::address_of(terminated.as_slice()), libc::X_OK as u64])
            == 0
    };
    if path.metadata()?.is_file() && may_run() { Ok(()) } else { Err(Errno(libc::EACCES)) }
}

fn changes_identity(file: &std::fs::Metadata) -> bool {
    let differs = |bit: u32, owner: u32, ours: i64| {
        file.mode() & bit != 0 && i64::from(owner) != sys::syscall(ours, [])
    };
    differs(libc::S_ISUID, file.uid(), libc::SYS_geteuid)
        || differs(libc::S_ISGID, file.gid(), libc::SYS_getegid)
}

/// The interpreter, and the rest of the line as one argument.
fn interpreter_words(after_marker: &[u8]) -> Option<Vec<OsString>> {
    let blank = |byte: &u8| matches!(byte, b' ' | b'\t');
    let line = after_marker.split(|byte| matches!(byte, b'\n' | 0)).next()?;
    let line = &line[line.iter().position(|byte| !blank(byte))?
        ..=line.iter().rposition(|byte| !blank(byte))?];
    let (interpreter, rest) = line.split_at(line.iter().position(blank).unwrap_or(line.len()));
    let argument = rest.iter().position(|byte| !blank(byte)).map(|start| &rest[start..]);
    Some(
        [interpreter]
            .into_iter()
            .chain(argument)
            .map(|word| OsStr::from_bytes(word).to_owned())
            .collect(),
    )
}
