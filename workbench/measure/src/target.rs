//! The program to measure, with its arguments and surroundings.

use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, mpsc};
use std::thread;

use nurl_driver::BuildOptions;
use nurl_wb_model::DeepCopy;
use nurl_wb_process::{Finished, Input, Launch, Output, Replay};

use crate::build::Builds;
use crate::options::QUOTED_LINES;
use crate::tests::Test;
use crate::{Executable, ExpectedExit, MeasureError, Mode, Program, ProgramOutput, RunOptions};

/// Clones share their builds.
#[derive(Clone, Debug)]
pub struct Target {
    /// As the user wrote it.
    pub name: String,
    pub program: Program,
    pub options: RunOptions,
    pub(crate) test: Option<Test>,
    builds: Arc<Builds>,
    repeated_input: Arc<OnceLock<Input>>,
    runs: Arc<AtomicU64>,
    copies: Arc<OnceLock<Vec<DeepCopy>>>,
}

impl Target {
    /// A bare name is looked up on `PATH`, as a shell does, and then in the current folder.
    pub fn resolve(name: impl AsRef<Path>, options: RunOptions) -> Result<Self, MeasureError> {
        Target::resolve_in(Path::new(""), name, options)
    }

    /// The same, for a name that is relative to `folder`.
    pub fn resolve_in(
        folder: &Path,
        name: impl AsRef<Path>,
        mut options: RunOptions,
    ) -> Result<Self, MeasureError> {
        let name = name.as_ref();
        let program = Program::resolve(folder, name)
            .map_err(|reason| MeasureError::Target { path: name.to_owned(), reason })?;
        options.only = options.only.or_else(|| program.behind_libtool_wrapper());
        if let Some(folder) = &options.cwd {
            std::fs::metadata(folder.join(".")).map_err(MeasureError::io("run in", folder))?;
        }
        if let Some(file) = &options.stdin {
            let metadata = file.metadata().map_err(MeasureError::io("read", file))?;
            if metadata.is_dir() {
                return Err(MeasureError::io("read", file)(
                    std::io::ErrorKind::IsADirectory.into(),
                ));
            }
        }
        Ok(Target {
            name: name.to_string_lossy().into_owned(),
            program,
            options,
            test: None,
            builds: Arc::default(),
            repeated_input: Arc::default(),
            runs: Arc::default(),
            copies: Arc::default(),
        })
    }

    pub(crate) fn as_test(&self, name: String, test: Test) -> Self {
        Target { name, test: Some(test), ..self.clone() }
    }

    /// The source file or the executable.
    pub fn path(&self) -> &Path {
        let (Program::Nurl(path) | Program::Executable(path)) = &self.program;
        path
    }

    pub fn is_nurl(&self) -> bool {
        matches!(self.program, Program::Nurl(_))
    }

    /// The files that the run is known to read, which no report may overwrite.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.options.inputs().chain([self.path().to_owned()]).collect()
    }

    /// Builds a NURL target; any other is used as it is.
    pub fn build(&self, mode: Mode) -> Result<Executable, MeasureError> {
        self.build_with(&mode.options())
    }

    pub fn build_with(&self, options: &BuildOptions) -> Result<Executable, MeasureError> {
        let tests = self.test.iter().flat_map(|test| &*test.functions).cloned().collect();
        match &self.program {
            Program::Nurl(source) => {
                self.builds.get(source, &BuildOptions { tests, ..options.clone() })
            }
            Program::Executable(path) => Ok(Executable { path: path.clone(), built: None }),
        }
    }

    /// Makes as many builds at once as there are cores, and hands over each as it is done.
    pub fn build_all(
        &self,
        builds: &[BuildOptions],
        done: impl FnMut(Result<Executable, MeasureError>),
    ) {
        // Not rayon's threads: the driver needs those, and they must not sit waiting for a build.
        let (next, (sender, results)) = (&AtomicUsize::new(0), mpsc::channel());
        thread::scope(|scope| {
            let cores = thread::available_parallelism().map_or(1, usize::from);
            for sender in vec![sender; cores.min(builds.len())] {
                scope.spawn(move || {
                    while let Some(options) = builds.get(next.fetch_add(1, Ordering::Relaxed)) {
                        let _ = sender.send(self.build_with(options));
                    }
                });
            }
            results.iter().for_each(done);
        });
    }

    /// The hidden copies in a NURL target's own source. A program that does not compile has none.
    pub(crate) fn copies(&self) -> Vec<DeepCopy> {
        let Program::Nurl(source) = &self.program else { return Vec::new() };
        let find = || {
            let copies = nurl_driver::hidden_copies(source, &Mode::Debug.options());
            let copies = copies.unwrap_or_default().into_iter().map(|copy| DeepCopy {
                file: copy.path.to_string_lossy().into_owned(),
                line: copy.line,
                message: copy.what,
            });
            copies.collect()
        };
        self.copies.get_or_init(find).clone()
    }

    /// Makes every run read the same input, even from a pipe. Call it before the first of several runs.
    pub fn repeat_input(&self) -> Result<(), MeasureError> {
        if self.repeated_input.get().is_some() {
            return Ok(());
        }
        let path = self.options.stdin.as_deref().unwrap_or(Path::new("/dev/stdin"));
        let repeatable = || {
            let mut source = match &self.options.stdin {
                Some(path) => File::open(path)?,
                None => io::stdin().as_fd().try_clone_to_owned()?.into(),
            };
            match source.metadata()?.file_type() {
                kind if kind.is_char_device() => Ok(self.input()),
                kind if kind.is_file() && source.stream_position()? == 0 => {
                    Ok(Input::File(path.to_owned()))
                }
                _ => Replay::new(source).map(Input::Replay),
            }
        };
        let input = repeatable().map_err(MeasureError::io("read", path))?;
        self.repeated_input.get_or_init(|| input);
        Ok(())
    }

    /// Tests run side by side, so they cannot share ours.
    fn input(&self) -> Input {
        let unnamed = if self.test.is_some() { Input::Empty } else { Input::Inherit };
        self.options.stdin.clone().map_or(unnamed, Input::File)
    }

    /// Runs `--prepare`, and describes one run of `executable`. Call it once for each run.
    pub fn launch(&self, executable: &Executable) -> Result<Launch, MeasureError> {
        if let Some(command) = &self.options.prepare {
            self.options.run_command(command)?;
        }
        self.runs.fetch_add(1, Ordering::Relaxed);
        let (stdout, stderr) = match self.options.output {
            ProgramOutput::Shown => (Output::Inherit, Output::Inherit),
            ProgramOutput::ToStderr => (Output::Stderr, Output::Inherit),
            ProgramOutput::Live => (Output::Echo, Output::Echo),
            ProgramOutput::Hidden => (Output::Tail, Output::Tail),
        };
        let stdin = self.repeated_input.get().cloned().unwrap_or_else(|| self.input());
        let launch = self.options.surround(Launch::new(&executable.path)).args(&self.options.args);
        let choice = self.test.as_ref().and_then(|test| test.index);
        let launch = choice.iter().fold(launch, |launch, index| {
            launch.env(nurl_tools::testing::CHOICE, index.to_string())
        });
        Ok(Launch {
            stdin,
            stdout,
            stderr,
            timeout: self.options.timeout,
            outlasts_reader: true,
            ..launch
        })
    }

    /// How many runs have been launched.
    pub fn runs(&self) -> u64 {
        self.runs.load(Ordering::Relaxed)
    }

    /// An error unless the program ended as `--expect-exit` says.
    pub fn check_exit(&self, finished: &Finished) -> Result<(), MeasureError> {
        if self.options.expect_exit.allows(finished.exit) {
            return Ok(());
        }
        let expected = match self.options.expect_exit {
            ExpectedExit::Code(code) => Some(code.into()),
            ExpectedExit::Any => None,
        };
        let output =
            if finished.stderr.bytes.is_empty() { &finished.stdout } else { &finished.stderr };
        let output = output.last_lines(QUOTED_LINES);
        Err(MeasureError::ProgramFailed {
            name: self.name.clone(),
            exit: finished.exit,
            expected,
            output,
        })
    }

    /// Keeps the items whose executable `--only` picks: all of them, without that option.
    pub fn select<T>(
        &self,
        items: Vec<T>,
        executable: impl Fn(&T) -> &Path,
    ) -> Result<Vec<T>, MeasureError> {
        match &self.options.only {
            Some(only) => only.select(items, executable),
            None => Ok(items),
        }
    }
}
