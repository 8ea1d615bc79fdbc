//! One run with the preload library in it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use nurl_wb_process::{Finished, Launch, Scratch, check_room, obstacle};
use nurl_wb_symbols::Binaries;
use object::{Object, ObjectSymbol};

use crate::layout::{Job, RECORD_PREFIX, flags};
use crate::record::Record;
use crate::{Error, Process, launches};

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/preload.so"));

/// An entry point of each allocator, and its name.
const PRIVATE_ALLOCATORS: [(&str, &str); 6] = [
    ("_rjem_malloc", "jemalloc"),
    ("_rjem_mallocx", "jemalloc"),
    ("je_malloc", "jemalloc"),
    ("mi_malloc_aligned", "mimalloc"),
    ("sn_rust_alloc", "snmalloc"),
    ("rpmalloc", "rpmalloc"),
];

pub struct Session {
    scratch: Scratch,
    library: PathBuf,
    pub(crate) binaries: Binaries,
    private_allocators: RefCell<BTreeMap<PathBuf, Option<&'static str>>>,
}

impl Session {
    pub fn new(job: Job) -> Result<Self, Error> {
        if LIBRARY.is_empty() {
            return Err(Error::Unsupported);
        }
        let scratch =
            Scratch::new().map_err(Error::io("make a folder in", std::env::temp_dir()))?;
        if obstacle::forbids_execution(scratch.path()) {
            return Err(Error::NoExec { folder: std::env::temp_dir() });
        }
        // A process that has changed its user still loads the library. Records are private files.
        fs::set_permissions(scratch.path(), Permissions::from_mode(0o711))
            .map_err(Error::io("open up", scratch.path()))?;
        let library = scratch.plain_path().join(job.file_name());
        fs::write(&library, LIBRARY).map_err(Error::io("write into", scratch.path()))?;
        Ok(Session {
            scratch,
            library,
            binaries: Binaries::default(),
            private_allocators: RefCell::default(),
        })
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
        check_room(self.folder())?;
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
            process.left_over = finished.leftovers.contains(&process.pid);
        }

        let recorded: BTreeSet<&Path> =
            processes.iter().map(|process| &*process.executable).collect();
        let mut unseen: BTreeSet<PathBuf> = (launches::read(self.folder()).into_iter())
            .filter(|launched| !(launched.preloads && recorded.contains(&*launched.executable)))
            .map(|launched| launched.executable)
            .filter(|executable| self.binaries.get(executable).is_some())
            .collect();
        if !later_pids.contains(&finished.pid) {
            unseen.insert(fs::canonicalize(&launch.program).unwrap_or(launch.program.clone()));
        }
        processes.extend(unseen.into_iter().map(Process::unseen));
        Ok(processes)
    }

    pub(crate) fn folder(&self) -> &Path {
        self.scratch.plain_path()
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

    /// The allocator that an executable has linked in under another name than `malloc`.
    pub(crate) fn private_allocator(&self, executable: &Path) -> Option<&'static str> {
        let search = || {
            self.binaries.get(executable)?.with_elf(|elf| {
                let mut names = elf.symbols().filter_map(|symbol| symbol.name_bytes().ok());
                names.find_map(|name| {
                    PRIVATE_ALLOCATORS.iter().find(|(entry, _)| entry.as_bytes() == name)
                })
            })
        };
        let mut known = self.private_allocators.borrow_mut();
        *known.entry(executable.to_owned()).or_insert_with(|| search().map(|&(_, name)| name))
    }
}

/// Adds to a sanitizer's options. The last value of an option counts.
pub(crate) fn with_options(launch: Launch, variable: &str, options: impl AsRef<OsStr>) -> Launch {
    let mut all = launch.env_value(variable).unwrap_or_default();
    all.extend([OsStr::new(":"), options.as_ref()]);
    launch.env(variable, all)
}
