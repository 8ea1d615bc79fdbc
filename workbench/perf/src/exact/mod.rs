//! The exact counter: runs an unmodified x86-64 program from a copy of its code that counts itself.
//!
//! [`guest`] is the part inside the program's process. It writes the [`ledger`], and [`reader`]
//! turns that into profiles.

mod blocks;
mod description;
mod guest;
mod ledger;
mod reader;
mod stacks;

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd};

use nurl_wb_model::{Unit, units};
use nurl_wb_process::{Exit, Launch};

use self::ledger::Crowding;
use self::reader::Reader;
use crate::programs::Programs;
use crate::{Error, Run};

pub fn available() -> Result<(), String> {
    guest::unavailable().map_or(Ok(()), |reason| Err(reason.into()))
}

pub fn count(launch: Launch) -> Result<Run, Error> {
    let ledger = memory_file()?;
    ledger.set_len(ledger::LEDGER_BYTES)?;
    // A path, not a descriptor: the program must find its own as they would be without us.
    let path = format!("/proc/{}/fd/{}", std::process::id(), ledger.as_raw_fd());
    let finished = launch.under(guest::START.launch().arg(path)).run()?;

    let mut reader = Reader::new(&ledger);
    let (windows, refusal) = reader.header()?;
    if let Some(reason) = refusal {
        let never_began = windows == 0 && finished.exit == Exit::Code(ledger::CANNOT_START);
        return Err(if never_began { Error::Start(reason) } else { Error::Refused(reason) });
    }
    if windows == 0 {
        return Err(Error::Refused(format!(
            "the counter {} before the program began",
            finished.exit
        )));
    }
    let mut programs = Programs::new(Unit::Instructions);
    let windows = (0..windows)
        .map(|window| reader.add_window(window, &mut programs))
        .collect::<io::Result<Vec<_>>>()?;
    let mut notes = Vec::new();
    if let Some(crowding) = windows.iter().filter_map(|window| window.crowding).max() {
        let lost = match crowding {
            Crowding::NoSites => "the callers that were inlined",
            Crowding::NoCallers => "their callers",
        };
        let stacks = units::count(crowding.nodes() as u64);
        notes.push(format!("A thread had more than {stacks} call stacks. The later ones are counted without {lost}."));
    }
    if windows.iter().any(|window| window.lines_dropped) {
        let share = 100.0 / stacks::LIGHT as f64;
        notes.push(format!("In a program this large, stacks below {share}% have no line numbers. Each line's own count is still exact."));
    }
    Ok(Run { finished, programs: programs.finish(), notes })
}

fn memory_file() -> io::Result<File> {
    // SAFETY: the name is a C string, and a descriptor that the call returns is ours alone.
    match unsafe { libc::memfd_create(c"nurl-wb".as_ptr(), libc::MFD_CLOEXEC) } {
        ..0 => Err(io::Error::last_os_error()),
        // SAFETY: as above.
        fd => Ok(unsafe { File::from_raw_fd(fd) }),
    }
}
