//! A program and everything that it started, as its supervisor sees them.

use std::fs::File;
use std::io::Read;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use libc::{SIGCONT, SIGKILL, SIGTERM, c_int, pid_t};

use crate::{Exit, descendants, sys};

/// How long processes get to end by themselves: after the program has exited, and after SIGTERM.
const GRACE: Duration = Duration::from_secs(1);

pub struct Family {
    pid: pid_t,
    own_group: bool,
    child_ended: File,
    /// The program's own, once it has ended.
    exit: Option<Exit>,
    extinct: bool,
}

impl Family {
    /// `child_ended` is a `signalfd` for SIGCHLD.
    pub fn new(pid: pid_t, own_group: bool, child_ended: File) -> Self {
        Family { pid, own_group, child_ended, exit: None, extinct: false }
    }

    pub fn exit(&self) -> Option<Exit> {
        self.exit
    }

    /// Returns early when one of `requests` is readable, and says which are.
    pub fn await_program(&mut self, requests: [RawFd; 2], deadline: Option<Instant>) -> [bool; 2] {
        self.wait(|family| family.exit.is_some(), requests, deadline)
    }

    /// Gives the others a moment to follow the program, and returns those that do not.
    pub fn linger(&mut self, requests: [RawFd; 2]) -> Vec<u32> {
        self.await_all(requests, GRACE);
        self.members()
    }

    /// Asks every member to end, so that it can clean up, and waits a moment or until `stop` is readable.
    pub fn terminate(&mut self, stop: RawFd) {
        self.signal(SIGTERM);
        // A stopped process would never see it.
        self.signal(SIGCONT);
        self.await_all([stop, -1], GRACE);
    }

    pub fn kill(&mut self) {
        // A process that changed its user, or that a tracer holds, cannot be ended from here.
        let give_up = Instant::now() + GRACE;
        while !self.extinct && Instant::now() < give_up {
            self.signal(SIGKILL);
            self.await_all([-1; 2], Duration::from_millis(10));
        }
    }

    fn await_all(&mut self, requests: [RawFd; 2], limit: Duration) {
        self.wait(|family| family.extinct, requests, Some(Instant::now() + limit));
    }

    /// Collects children until `done`, the deadline, or one of `requests` is readable; says which are.
    fn wait(
        &mut self,
        done: fn(&Self) -> bool,
        requests: [RawFd; 2],
        deadline: Option<Instant>,
    ) -> [bool; 2] {
        loop {
            self.reap();
            if done(self) || deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return [false; 2];
            }
            let [ended, first, second] =
                sys::readable([self.child_ended.as_raw_fd(), requests[0], requests[1]], deadline);
            if first || second {
                return [first, second];
            }
            if ended {
                let _ = self.child_ended.read_exact(&mut [0; size_of::<libc::signalfd_siginfo>()]);
            }
        }
    }

    fn reap(&mut self) {
        loop {
            match sys::reap() {
                Ok(Some((pid, status))) if pid == self.pid => {
                    let status = ExitStatus::from_raw(status);
                    self.exit = status.code().map(Exit::Code).or(status.signal().map(Exit::Signal));
                }
                Ok(Some(_)) => {}
                Ok(None) => return,
                Err(_) => return self.extinct = true,
            }
        }
    }

    fn members(&self) -> Vec<u32> {
        if self.extinct { Vec::new() } else { descendants(std::process::id()) }
    }

    fn signal(&self, signal: c_int) {
        let members = self.members();
        // A group's signal also reaches processes forked since the list was read.
        if signal == SIGKILL && self.own_group && self.exit.is_none() {
            sys::kill(-self.pid, signal);
        }
        members.iter().for_each(|&pid| sys::kill(pid as pid_t, signal));
    }
}
