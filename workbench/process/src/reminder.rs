//! A program that reads the terminal while its prompt is hidden looks as if it hung.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{fs, thread};

use crate::{Input, Launch, Output, descendants};

const INTERVAL: Duration = Duration::from_millis(300);
const TEXT: &str = "the program is waiting for input from the terminal, and its output is hidden; \
    type the input and Ctrl-D, or give --stdin FILE";

/// Says so once if a process below `supervisor` does that, until the result is dropped.
pub fn start(launch: &Launch, supervisor: u32) -> Option<Sender<()>> {
    let is_hidden = matches!((&launch.stdin, &launch.stdout), (Input::Inherit, Output::Tail));
    (is_hidden && io::stdin().is_terminal()).then_some(())?;
    let terminal = fs::read_link("/proc/self/fd/0").ok()?;
    let reads_terminal = move |pid: u32| {
        let call = fs::read_to_string(format!("/proc/{pid}/syscall")).unwrap_or_default();
        call.starts_with(&format!("{} 0x0 ", libc::SYS_read))
            && fs::read_link(format!("/proc/{pid}/fd/0")).is_ok_and(|input| input == terminal)
    };
    let (running, ended) = mpsc::channel();
    let watch = move || {
        while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
            if descendants(supervisor).into_iter().any(&reads_terminal) {
                return drop(writeln!(io::stderr(), "note: {TEXT}"));
            }
        }
    };
    thread::Builder::new().spawn(watch).ok().map(|_| running)
}
