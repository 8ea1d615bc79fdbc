//! The process that forks a program, keeps its time limit and ends what it leaves behind.
//!
//! It reads its orders from a socket and answers on it. When that socket closes, for whatever
//! reason, it kills the program: no child outlives us, even if we get SIGKILL.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::{Duration, Instant};

use libc::{SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, pid_t};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::family::Family;
use crate::{Exit, Launch, Usage, interrupt, sys};

crate::hidden_command!(pub static SUPERVISOR = "supervise" => main);

#[derive(Serialize, Deserialize)]
pub struct Orders {
    program: OsString,
    arg0: Option<OsString>,
    args: Vec<OsString>,
    env: Vec<(OsString, Option<OsString>)>,
    cwd: Option<OsString>,
    timeout: Option<Duration>,
    fixed_addresses: bool,
    own_group: bool,
    detached: bool,
    spares_leftovers: bool,
    held: bool,
    alarm: Option<RawFd>,
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    Started { pid: u32 },
    Failed { errno: i32 },
    Ended { exit: Exit, usage: Usage, leftovers: Vec<u32> },
}

impl Orders {
    pub fn new(launch: &Launch, own_group: bool, held: bool) -> Self {
        Orders {
            program: launch.program.clone().into(),
            arg0: launch.arg0.clone(),
            args: launch.args.clone(),
            env: launch.env.clone(),
            cwd: launch.cwd.clone().map(Into::into),
            timeout: launch.timeout,
            fixed_addresses: launch.fixed_addresses,
            own_group: own_group || launch.detached,
            detached: launch.detached,
            spares_leftovers: launch.spares_leftovers,
            held,
            alarm: interrupt::alarm_fd(),
        }
    }
}

pub fn send(mut channel: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    let body = serde_json::to_vec(message)?;
    channel.write_all(&[&body.len().to_ne_bytes()[..], &body].concat())
}

pub fn receive<T: DeserializeOwned>(mut channel: &UnixStream) -> io::Result<T> {
    let mut length = [0; size_of::<usize>()];
    channel.read_exact(&mut length)?;
    let mut body = vec![0; usize::from_ne_bytes(length)];
    channel.read_exact(&mut body)?;
    Ok(serde_json::from_slice(&body)?)
}

fn main(args: Vec<OsString>) -> i32 {
    let Some(fd) = args.first().and_then(|fd| fd.to_str()?.parse().ok()) else { return 2 };
    // SAFETY: the parent passed this descriptor for us alone.
    let channel = unsafe { UnixStream::from_raw_fd(fd) };
    let event = supervise(&channel).unwrap_or_else(|error| Event::Failed {
        errno: error.raw_os_error().unwrap_or(libc::EINVAL),
    });
    i32::from(send(&channel, &event).is_err())
}

fn supervise(channel: &UnixStream) -> io::Result<Event> {
    // Signals from the terminal are for our parent and the program; we wait to be told.
    sys::block_signals(&[SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE]);
    sys::restore_default_action(SIGCHLD);
    sys::adopt_orphans()?;
    let orders: Orders = receive(channel)?;
    for fd in orders.alarm.into_iter().chain([channel.as_raw_fd()]) {
        sys::set_close_on_exec(fd, true)?;
    }
    let child_ended = sys::signal_fd(&[SIGCHLD])?.into();
    let mut started = Instant::now();
    let pid = start(&orders, channel.try_clone()?)?;
    if orders.held {
        started = Instant::now();
    } else {
        // If nobody listens any more, the wait below notices and kills the program.
        let _ = send(channel, &Event::Started { pid: pid as u32 });
    }
    let mut family = Family::new(pid, orders.own_group, child_ended);

    let deadline = orders.timeout.and_then(|limit| started.checked_add(limit));
    let requests = [channel.as_raw_fd(), orders.alarm.unwrap_or(-1)];
    let [stopped, interrupted] = family.await_program(requests, deadline);
    let wall = started.elapsed();
    let exit = match (family.exit(), orders.timeout) {
        (Some(exit), _) => exit,
        (None, Some(limit)) if !stopped && !interrupted => Exit::TimedOut(limit),
        (None, _) => Exit::Stopped,
    };
    if orders.spares_leftovers && family.exit().is_some() {
        return Ok(Event::Ended { exit, usage: usage(wall), leftovers: Vec::new() });
    }
    let leftovers = if family.exit().is_some() { family.linger(requests) } else { Vec::new() };
    if !stopped {
        family.terminate(requests[0]);
    }
    family.kill();
    Ok(Event::Ended { exit, usage: usage(wall), leftovers })
}

fn start(orders: &Orders, mut channel: UnixStream) -> io::Result<pid_t> {
    let mut command = Command::new(&orders.program);
    command.arg0(orders.arg0.as_ref().unwrap_or(&orders.program)).args(&orders.args);
    for (name, value) in &orders.env {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    if let Some(folder) = &orders.cwd {
        command.current_dir(folder);
    }
    // A new session is a new group too, and a group's leader cannot start one.
    if orders.own_group && !orders.detached {
        command.process_group(0);
    }
    let Orders { fixed_addresses, held, detached, .. } = *orders;
    let before_exec = move || {
        if detached {
            sys::start_session()?;
        }
        if fixed_addresses {
            sys::disable_address_randomization()?;
        }
        // Every page of ours that the fork touches is a floor under the program's peak RSS.
        if held {
            send(&channel, &Event::Started { pid: std::process::id() })?;
            channel.read_exact(&mut [0])?;
        }
        sys::block_signals(&[]);
        Ok(())
    };
    // SAFETY: this process has one thread, so its fork may allocate. The hook also makes `spawn`
    // fork instead of sharing our memory, whose peak would count as the program's.
    unsafe { command.pre_exec(before_exec) };
    command.spawn().map(|child| child.id() as pid_t)
}

fn usage(wall: Duration) -> Usage {
    let used = sys::children_usage();
    let duration =
        |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    Usage {
        wall,
        user: duration(used.ru_utime),
        system: duration(used.ru_stime),
        peak_rss_bytes: used.ru_maxrss as u64 * 1024,
    }
}
