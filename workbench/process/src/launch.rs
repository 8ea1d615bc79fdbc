//! The description of one run of a program.

use std::ffi::OsString;
use std::io::PipeWriter;
use std::os::fd::RawFd;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::{Finished, Held, LaunchError, Replay, Running};

#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// A path, or a name on `PATH`.
    pub program: PathBuf,
    /// What the program is told its name is, where that is not `program`.
    pub arg0: Option<OsString>,
    pub args: Vec<OsString>,
    /// Changes to our own environment, in order. `None` removes the variable.
    pub env: Vec<(OsString, Option<OsString>)>,
    pub cwd: Option<PathBuf>,
    pub stdin: Input,
    pub stdout: Output,
    pub stderr: Output,
    pub timeout: Option<Duration>,
    /// Turns address-space randomisation off. The launch fails where a sandbox forbids that.
    pub fixed_addresses: bool,
    /// Descriptors of ours that the program inherits under the same numbers.
    pub pass_fds: Vec<RawFd>,
    /// Starts a session with no terminal, so that not even `/dev/tty` reaches ours.
    pub detached: bool,
    /// Lets what the program started live on after it exits, as an editor's window has to.
    pub spares_leftovers: bool,
    /// Spares the program SIGPIPE when the reader of our own output leaves.
    pub outlasts_reader: bool,
}

#[derive(Clone, Debug, Default)]
pub enum Input {
    #[default]
    Empty,
    Inherit,
    File(PathBuf),
    Replay(Arc<Replay>),
}

#[derive(Clone, Debug, Default)]
pub enum Output {
    /// Keeps all of it.
    #[default]
    Capture,
    /// Keeps its last 256 KiB.
    Tail,
    /// Like `Tail`, and copies it to our standard error as it comes.
    Echo,
    Inherit,
    /// Sends it straight to our standard error.
    Stderr,
    Discard,
    File(PathBuf),
    /// Its reader sees the end once the run is over and the launch is dropped.
    Pipe(Arc<PipeWriter>),
}

impl Launch {
    /// A launch with no input, whose output is captured.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Launch { program: program.into(), ..Launch::default() }
    }

    pub fn shell(command: impl Into<OsString>) -> Self {
        Launch::new("/bin/sh").arg("-c").arg(command)
    }

    pub fn arg(self, arg: impl Into<OsString>) -> Self {
        self.args([arg])
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.env.push((name.into(), Some(value.into())));
        self
    }

    pub fn env_remove(mut self, name: impl Into<OsString>) -> Self {
        self.env.push((name.into(), None));
        self
    }

    /// The value that the program will see.
    pub fn env_value(&self, name: &str) -> Option<OsString> {
        match self.env.iter().rfind(|(changed, _)| changed == name) {
            Some((_, value)) => value.clone(),
            None => std::env::var_os(name),
        }
    }

    pub fn cwd(self, folder: impl Into<PathBuf>) -> Self {
        Launch { cwd: Some(folder.into()), ..self }
    }

    pub fn stdin(self, stdin: Input) -> Self {
        Launch { stdin, ..self }
    }

    pub fn stdout(self, stdout: Output) -> Self {
        Launch { stdout, ..self }
    }

    pub fn stderr(self, stderr: Output) -> Self {
        Launch { stderr, ..self }
    }

    pub fn timeout(self, limit: Duration) -> Self {
        Launch { timeout: Some(limit), ..self }
    }

    /// Reads a limit as a user writes it.
    pub fn time_limit(seconds: &str) -> Result<Duration, &'static str> {
        let limit =
            seconds.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        limit.filter(|limit| !limit.is_zero()).ok_or("expected a number of seconds above 0")
    }

    /// The same run behind a tool such as valgrind: `TOOL TOOL_ARGS PROGRAM ARGS`.
    pub fn under(self, tool: Launch) -> Self {
        let tool = tool.arg(&self.program).args(&self.args);
        let env = [self.env.as_slice(), &tool.env].concat();
        Launch { program: tool.program, arg0: tool.arg0, args: tool.args, env, ..self }
    }

    pub fn run(&self) -> Result<Finished, LaunchError> {
        self.spawn()?.wait()
    }

    pub fn spawn(&self) -> Result<Running, LaunchError> {
        Running::start(self, false)
    }

    /// Stops just before `exec`, so that a tracer or a counter can attach to the process.
    pub fn spawn_held(&self) -> Result<Held, LaunchError> {
        Running::start(self, true).map(Held)
    }
}
