//! One run with the preload library in it.

use std::collections::BTreeSet;
use std::ffi::{CString, OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use nurl_wb_process::{Finished, Launch, Scratch, find_program};
use nurl_wb_symbols::Binaries;

use crate::layout::{Job, LAUNCHES_FILE, RECORD_PREFIX, flags};
use crate::record::Record;
use crate::{Error, Process};

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/preload.so"));

pub struct Session {
    folder: Scratch,
    library: PathBuf,
    pub(crate) binaries: Binaries,
}

impl Session {
    pub fn new(job: Job) -> Result<Self, Error> {
        if LIBRARY.is_empty() {
            return Err(Error::Unsupported);
        }
        let folder = Scratch::new().map_err(Error::io("make a folder in", std::env::temp_dir()))?;
        if let Some(reason) = unusable(folder.path()) {
            return Err(Error::TemporaryFolder { folder: std::env::temp_dir(), reason });
        }
        let library = folder.path().join(job.file_name());
        fs::write(&library, LIBRARY).map_err(Error::io("write", &library))?;
        Ok(Session { folder, library, binaries: Binaries::default() })
    }

    pub fn preload(&self, launch: Launch) -> Launch {
        let mut libraries = OsString::from(&self.library);
        if let Some(users) = launch.env_value("LD_PRELOAD") {
            libraries.extend([OsStr::new(":"), &users]);
        }
        // gcc's ASan wants to be the first library. In its process we only pass calls on.
        with_options(launch, "ASAN_OPTIONS", "verify_asan_link_order=0")
            .env("LD_PRELOAD", libraries)
    }

    /// Every program that ran, in the order of their starts, and then those that left no record.
    pub fn processes(&self, launch: &Launch, finished: &Finished) -> Result<Vec<Process>, Error> {
        let mut processes: Vec<Process> = Vec::new();
        for path in self.files_named(RECORD_PREFIX)? {
            let record = match Record::read(&path) {
                Ok(record) => record,
                // A process that is killed at its very start leaves an empty file.
                Err(_) if path.metadata().is_ok_and(|file| file.len() == 0) => continue,
                Err(cause) => return Err(Error::Io { action: "read", path, cause }),
            };
            processes.extend(Process::recorded(record));
        }
        let mut later_pids = BTreeSet::new();
        for process in processes.iter_mut().rev() {
            let has_successor = !later_pids.insert(process.pid);
            process.replaced = process.has(flags::CALLED_EXEC)
                && !process.has(flags::ENDED)
                && (has_successor || process.has(flags::FORKED));
        }

        let recorded: BTreeSet<&Path> =
            processes.iter().map(|process| &*process.executable).collect();
        let mut unseen: BTreeSet<PathBuf> = self.launched();
        unseen.retain(|path| !recorded.contains(&**path) && self.binaries.get(path).is_some());
        if !later_pids.contains(&finished.pid) {
            unseen.insert(fs::canonicalize(&launch.program).unwrap_or(launch.program.clone()));
        }
        processes.extend(unseen.into_iter().map(Process::unseen));
        Ok(processes)
    }

    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn library(&self) -> &Path {
        &self.library
    }

    fn files_named(&self, prefix: &str) -> Result<BTreeSet<PathBuf>, Error> {
        let entries = fs::read_dir(self.folder()).map_err(Error::io("read", self.folder()))?;
        let named = entries
            .flatten()
            .filter(|entry| entry.file_name().as_bytes().starts_with(prefix.as_bytes()));
        Ok(named.map(|entry| entry.path()).collect())
    }

    /// The executable files that some process tried to start.
    fn launched(&self) -> BTreeSet<PathBuf> {
        let list = fs::read(self.folder().join(LAUNCHES_FILE)).unwrap_or_default();
        let fields: Vec<&OsStr> = list.split(|&byte| byte == 0).map(OsStr::from_bytes).collect();
        let distinct: BTreeSet<&[&OsStr; 2]> = fields.as_chunks().0.iter().collect();
        let is_executable = |path: &PathBuf| {
            path.metadata().is_ok_and(|file| file.permissions().mode() & 0o111 != 0)
        };
        let locate = |&[folder, path]: &[&OsStr; 2]| {
            if folder.is_empty() { find_program(path) } else { Some(Path::new(folder).join(path)) }
        };
        distinct
            .into_iter()
            .filter_map(locate)
            .flat_map(fs::canonicalize)
            .filter(is_executable)
            .collect()
    }
}

/// Adds to a sanitizer's options. The last value of an option counts.
pub(crate) fn with_options(launch: Launch, variable: &str, options: impl AsRef<OsStr>) -> Launch {
    let mut all = launch.env_value(variable).unwrap_or_default();
    all.extend([OsStr::new(":"), options.as_ref()]);
    launch.env(variable, all)
}

fn unusable(folder: &Path) -> Option<&'static str> {
    let bytes = folder.as_os_str().as_bytes();
    if bytes.iter().any(|byte| b" :$'".contains(byte)) {
        return Some(
            "LD_PRELOAD cannot name a path with a space, a colon, a quote or a dollar sign",
        );
    }
    let path = CString::new(bytes).ok()?;
    // SAFETY: `statvfs` is plain data, which the call fills in.
    let mount_flags = unsafe {
        let mut info: libc::statvfs = std::mem::zeroed();
        libc::statvfs(path.as_ptr(), &mut info);
        info.f_flag
    };
    (mount_flags & libc::ST_NOEXEC != 0).then_some("it is mounted noexec")
}
