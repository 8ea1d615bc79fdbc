//! Our side of a supervised program.

use std::fs::File;
use std::io::{self, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::Sender;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::capture::TAIL_BYTES;
use crate::interrupt::Awaited;
use crate::reexec::{MARKER, THIS_EXECUTABLE};
use crate::relay::Relays;
use crate::supervisor::{self, Event, Orders, SUPERVISOR};
use crate::{
    Captured, Finished, Input, Launch, LaunchError, Output, interrupt, obstacle, reminder, sys,
};

/// A program that has started. Dropping it kills the program and all its descendants.
#[derive(Debug)]
pub struct Running {
    program: PathBuf,
    cwd: Option<PathBuf>,
    pid: u32,
    supervisor: Child,
    channel: UnixStream,
    stdin: Input,
    stdout: Option<JoinHandle<Captured>>,
    stderr: Option<JoinHandle<Captured>>,
    _reminder: Option<Sender<()>>,
    _awaited: Awaited,
}

/// A process that waits before its `exec`.
///
/// It is our grandchild: trace it with `PTRACE_SEIZE`. A tracer's `waitpid(-1)` may also collect
/// the supervisor, which does no harm.
#[derive(Debug)]
pub struct Held(pub(crate) Running);

impl Held {
    pub fn pid(&self) -> u32 {
        self.0.pid
    }

    pub fn release(self) -> Running {
        // If the process is gone, `wait` says so.
        let _ = (&self.0.channel).write_all(&[1]);
        self.0
    }
}

impl Running {
    pub(crate) fn start(launch: &Launch, held: bool) -> Result<Self, LaunchError> {
        let cannot_start = |cause| LaunchError::Start { program: launch.program.clone(), cause };
        let (channel, far_end) = UnixStream::pair().map_err(cannot_start)?;
        // Outside the terminal's foreground group, a prompt would hang and Ctrl-Z would miss the program.
        let own_group = File::open("/dev/tty").is_err();
        let orders = Orders::new(launch, own_group, held);
        let mut passed = launch.pass_fds.clone();
        passed.push(far_end.as_raw_fd());
        passed.extend(interrupt::alarm_fd());

        let mut command = Command::new(THIS_EXECUTABLE);
        command.arg0("nurl-supervisor").args([MARKER, SUPERVISOR.name]);
        let mut relays = Relays::default();
        let (stdout_end, stdout) = connect(&launch.stdout, io::stdout(), launch, &mut relays)?;
        let (stderr_end, stderr) = connect(&launch.stderr, io::stderr(), launch, &mut relays)?;
        command.arg(far_end.as_raw_fd().to_string());
        command.stdin(open_input(&launch.stdin)?).stdout(stdout_end).stderr(stderr_end);
        if own_group {
            command.process_group(0);
        }
        // SAFETY: `fcntl` is async-signal-safe, and the closure allocates nothing.
        unsafe {
            command.pre_exec(move || {
                passed.iter().try_for_each(|&fd| sys::set_close_on_exec(fd, false))
            })
        };
        let _awaited = Awaited::begin();
        let supervisor = command.spawn().map_err(cannot_start)?;
        drop((command, far_end));

        let mut running = Running {
            program: launch.program.clone(),
            cwd: launch.cwd.clone(),
            pid: 0,
            _reminder: reminder::start(launch, supervisor.id()),
            _awaited,
            supervisor,
            channel,
            stdin: launch.stdin.clone(),
            stdout,
            stderr,
        };
        supervisor::send(&running.channel, &orders).map_err(cannot_start)?;
        match running.next_event()? {
            Event::Started { pid } => running.pid = pid,
            _ => return Err(running.lost()),
        }
        Ok(running)
    }

    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// The program and its live descendants, orphans included.
    pub fn processes(&self) -> Vec<u32> {
        crate::descendants(self.supervisor.id())
    }

    /// Waits at most `limit`, and says whether the run is over.
    pub fn ends_within(&self, limit: Duration) -> bool {
        sys::readable([self.channel.as_raw_fd()], Instant::now().checked_add(limit))[0]
    }

    /// Sends the program SIGTERM, so that it can clean up.
    pub fn terminate(&self) {
        if !self.ends_within(Duration::ZERO) {
            sys::kill(self.pid as libc::pid_t, libc::SIGTERM);
        }
    }

    /// Kills the program and its descendants at once; `wait` then gives [`Exit::Stopped`](crate::Exit::Stopped).
    pub fn stop(&self) {
        let _ = self.channel.shutdown(Shutdown::Write);
    }

    pub fn wait(mut self) -> Result<Finished, LaunchError> {
        let event = self.next_event();
        if interrupt::requested() {
            // An interrupted run is no result, so the caller never gets to record it.
            drop(self);
            interrupt::die();
        }
        if let Input::Replay(replay) = &self.stdin
            && let Some(cause) = replay.failure()
        {
            return Err(LaunchError::Replay(cause));
        }
        let Event::Ended { exit, usage, leftovers } = event? else {
            return Err(self.lost());
        };
        let collect = |reader: Option<JoinHandle<Captured>>| {
            reader.and_then(|reader| reader.join().ok()).unwrap_or_default()
        };
        let (stdout, stderr) = (collect(self.stdout.take()), collect(self.stderr.take()));
        Ok(Finished { pid: self.pid, exit, usage, leftovers, stdout, stderr })
    }

    fn next_event(&self) -> Result<Event, LaunchError> {
        match supervisor::receive(&self.channel).map_err(|_| self.lost())? {
            Event::Failed { errno } => {
                let error = io::Error::from_raw_os_error(errno);
                let cause = obstacle::explain(error, &self.program, self.cwd.as_deref());
                Err(LaunchError::Start { program: self.program.clone(), cause })
            }
            event => Ok(event),
        }
    }

    fn lost(&self) -> LaunchError {
        LaunchError::Lost { program: self.program.clone() }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.stop();
        // This fails only where a tracer has collected the supervisor already.
        let _ = self.supervisor.wait();
    }
}

fn open_input(input: &Input) -> Result<Stdio, LaunchError> {
    Ok(match input {
        Input::Empty => Stdio::null(),
        Input::Inherit => Stdio::inherit(),
        Input::Replay(replay) => replay.clone().open().map_err(LaunchError::Replay)?.into(),
        Input::File(path) => File::open(path)
            .map_err(|cause| LaunchError::Open { path: path.clone(), cause })?
            .into(),
    })
}

/// The program's end of an output, and the thread that reads ours.
fn connect(
    output: &Output,
    inherited: impl AsFd,
    launch: &Launch,
    relays: &mut Relays,
) -> Result<(Stdio, Option<JoinHandle<Captured>>), LaunchError> {
    let capture = |keep: usize, echo: Box<dyn Write + Send>| {
        let (reader, writer) = io::pipe()?;
        let reader = thread::Builder::new().spawn(move || Captured::read(reader, keep, echo))?;
        Ok((writer.into(), Some(reader)))
    };
    match output {
        Output::Capture => capture(usize::MAX, Box::new(io::sink())),
        Output::Tail => capture(TAIL_BYTES, Box::new(io::sink())),
        Output::Echo => capture(TAIL_BYTES, Box::new(io::stderr())),
        Output::Inherit if launch.outlasts_reader => relays.connect(inherited),
        Output::Stderr if launch.outlasts_reader => relays.connect(io::stderr()),
        Output::Inherit => Ok((Stdio::inherit(), None)),
        Output::Stderr => Ok((io::stderr().into(), None)),
        Output::Pipe(pipe) => pipe.try_clone().map(|pipe| (pipe.into(), None)),
        Output::Discard => Ok((Stdio::null(), None)),
        Output::File(path) => {
            let file = File::create(path)
                .map_err(|cause| LaunchError::Open { path: path.clone(), cause })?;
            Ok((file.into(), None))
        }
    }
    .map_err(|cause| LaunchError::Start { program: launch.program.clone(), cause })
}
