//! What the counter cannot follow, and how it says so.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::{layout, sys};
use crate::exact::ledger::{CANNOT_START, Header, LEDGER_BYTES};

static HEADER: OnceLock<&'static Header> = OnceLock::new();

const REFUSED: i32 = 125;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("cannot start {}: {cause}", program.display())]
    Start { program: PathBuf, cause: io::Error },
    #[error("{} {reason}", program.display())]
    Program { program: PathBuf, reason: &'static str },
    #[error("the program uses {what}, at {place}")]
    Instruction { what: &'static str, place: String },
    #[error("the program {0}")]
    Behaviour(&'static str),
    #[error("the program has more than {0}")]
    Limit(&'static str),
    #[error("a process cannot open {}, perhaps after changing its user or its namespace: {cause}", path.display())]
    Unreachable { path: PathBuf, cause: io::Error },
    #[error("cannot reserve address space: {0}")]
    Memory(io::Error),
}

impl Refusal {
    pub fn unreachable(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        move |cause| Refusal::Unreachable { path: path.into(), cause }
    }

    pub fn stop(self) -> ! {
        let status = if matches!(self, Refusal::Start { .. }) { CANNOT_START } else { REFUSED };
        exit(&self.to_string(), status)
    }
}

pub fn open_ledger(path: &Path) -> Result<File, Refusal> {
    let open = || {
        // In another PID namespace the path could name any file.
        let is_ledger = path.metadata()?.len() == LEDGER_BYTES;
        if is_ledger {
            File::options().read(true).write(true).open(path)
        } else {
            Err(io::ErrorKind::NotFound.into())
        }
    };
    open().map_err(Refusal::unreachable(path))
}

/// Maps the ledger's header, which is where refusals go from now on.
pub fn open(ledger: &Path) -> Result<(), Refusal> {
    let file = open_ledger(ledger)?;
    let header = sys::map_header(layout::HEADER, &file).map_err(Refusal::Memory)?;
    HEADER.get_or_init(|| header);
    std::panic::set_hook(Box::new(|panic| stop(&format!("a bug in nurl-wb: {panic}"))));
    Ok(())
}

/// The number of a window that no other thread has.
pub fn claim_window() -> u64 {
    HEADER.get().map_or(u64::MAX, |header| header.windows.fetch_add(1, SeqCst))
}

/// Ends the process. Safe in a signal handler.
pub fn stop(reason: &str) -> ! {
    exit(reason, REFUSED)
}

fn exit(reason: &str, status: i32) -> ! {
    match HEADER.get() {
        Some(header) if header.refusals.fetch_add(1, SeqCst) == 0 => {
            header
                .reason
                .iter()
                .zip(reason.bytes())
                .for_each(|(cell, byte)| cell.store(byte, Relaxed));
        }
        Some(_) => {}
        None => eprintln!("nurl-wb: {reason}"),
    }
    loop {
        sys::syscall(libc::SYS_exit_group, [status as u64]);
    }
}
