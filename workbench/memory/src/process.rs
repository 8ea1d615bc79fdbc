//! One program of a run, and whether we could see its heap.

use std::path::PathBuf;

use nurl_wb_model::memory::Unmeasured;
use object::{Object, ObjectSymbol};

use crate::Session;
use crate::layout::flags;
use crate::record::Record;

pub struct Process {
    pub executable: PathBuf,
    /// 0 where it left no record.
    pub pid: u32,
    /// It went on as another program, through `exec`.
    pub replaced: bool,
    /// It outlived the program, and we ended it.
    pub(crate) left_over: bool,
    pub(crate) record: Option<Record>,
}

impl Process {
    pub(crate) fn recorded(record: Record) -> Option<Self> {
        let executable = record.path(0)?.to_owned();
        Some(Process {
            executable,
            pid: record.header.pid as u32,
            replaced: false,
            left_over: false,
            record: Some(record),
        })
    }

    pub(crate) fn unseen(executable: PathBuf) -> Self {
        Process { executable, pid: 0, replaced: false, left_over: false, record: None }
    }

    pub fn is_fork(&self) -> bool {
        self.has(flags::FORKED)
    }

    pub(crate) fn has(&self, flags: u64) -> bool {
        self.record.as_ref().is_some_and(|record| record.has(flags))
    }

    pub(crate) fn name(&self) -> String {
        self.executable.display().to_string()
    }

    pub(crate) fn unmeasured(&self, reason: impl Into<String>) -> Unmeasured {
        Unmeasured { executable: self.name(), reason: reason.into() }
    }

    /// The record, or why there is none.
    pub(crate) fn record(&self, session: &Session) -> Result<&Record, Unmeasured> {
        self.record.as_ref().ok_or_else(|| {
            let is_static = session.binaries.get(&self.executable).is_some_and(|binary| {
                binary.with_elf(|elf| elf.section_by_name(".interp").is_none())
            });
            self.unmeasured(if is_static {
                "it is linked statically, so no library can be preloaded into it"
            } else {
                "our library was not loaded into it: it may have been started without LD_PRELOAD, \
                 be set-user-ID, or use another C library"
            })
        })
    }

    /// The record, where it tells of the program's whole heap.
    pub(crate) fn heap(&self, session: &Session) -> Result<&Record, Unmeasured> {
        let record = self.record(session)?;
        let blind_spots = [
            (flags::SANITIZED, "a sanitizer manages its heap"),
            (flags::OWN_MALLOC, "it defines malloc itself"),
            (flags::EXHAUSTED, "the recording ran out of memory or disk space"),
        ];
        let reason = if let Some((_, reason)) =
            blind_spots.into_iter().find(|&(flag, _)| record.has(flag))
        {
            reason.to_owned()
        } else if let Some(name) = session.private_allocator(&self.executable) {
            format!("it allocates through its own copy of {name}")
        } else if record.has(flags::FOREIGN_MALLOC) && self.imports_new(session) {
            "its allocator library serves C++'s new without calling malloc".to_owned()
        } else {
            return Ok(record);
        };
        Err(self.unmeasured(reason))
    }

    fn imports_new(&self, session: &Session) -> bool {
        session.binaries.get(&self.executable).is_some_and(|binary| {
            binary.with_elf(|elf| {
                elf.dynamic_symbols().any(|symbol| matches!(symbol.name(), Ok("_Znwm" | "_Znam")))
            })
        })
    }
}
