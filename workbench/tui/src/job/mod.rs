//! A measurement in the background: another process, started by the launcher.

mod log;
mod mode;
pub mod watch;

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use nurl_wb_process::{Launch, Output, Running};
use serde::{Deserialize, Serialize};

pub use log::Log;
pub use mode::Mode;

use crate::app::App;
use crate::workers::Workers;

/// How long a job gets to end its programs and remove its files; it gives up after three seconds.
const GRACE: Duration = Duration::from_secs(4);

/// What a job tells the workbench.
#[derive(Debug, Serialize, Deserialize)]
pub enum News {
    Step(String),
    /// A path; as such it could not be sent unless it were UTF-8.
    Saved(OsString),
    Failed(String),
}

impl News {
    pub fn send(&self) {
        // If the workbench has gone, its supervisor is already ending us.
        let _ = serde_json::to_string(self).map(|line| writeln!(io::stdout(), "{line}"));
    }
}

#[derive(Clone, Default)]
pub struct SharedLog(Arc<Mutex<Log>>);

impl SharedLog {
    pub fn lock(&self) -> MutexGuard<'_, Log> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Job {
    /// The position of its target in the list.
    pub subject: usize,
    pub mode: Mode,
    pub started: Instant,
    pub step: String,
    pub failure: Option<String>,
    pub is_cancelled: bool,
    running: Option<Running>,
}

impl Job {
    /// Its news go to [`App::hear`], and then its end to [`App::end_job`].
    pub fn start(
        launch: Launch,
        subject: usize,
        mode: Mode,
        log: SharedLog,
        workers: &Workers,
    ) -> io::Result<Self> {
        let ((news, news_end), (mut output, output_end)) = (io::pipe()?, io::pipe()?);
        let [stdout, stderr] = [news_end, output_end].map(|end| Output::Pipe(end.into()));
        let running = Launch { stdout, stderr, detached: true, ..launch }.spawn();
        let running = Some(running.map_err(io::Error::other)?);
        workers.spawn(move |mailbox| {
            std::thread::scope(|scope| {
                scope.spawn(|| {
                    let mut chunk = vec![0; 16 << 10];
                    while let Ok(length @ 1..) = output.read(&mut chunk) {
                        log.lock().write(&chunk[..length]);
                    }
                });
                let lines = BufReader::new(news).lines().map_while(Result::ok);
                for news in lines.filter_map(|line| serde_json::from_str(&line).ok()) {
                    mailbox.post(|app| app.hear(news));
                }
            });
            mailbox.post(App::end_job);
        });
        let (started, step) = (Instant::now(), "starting".to_owned());
        Ok(Job { subject, mode, started, step, failure: None, is_cancelled: false, running })
    }

    pub fn cancel(&mut self) {
        self.is_cancelled = true;
        self.running.iter().for_each(Running::terminate);
    }

    /// Call it once the job's output has ended.
    pub fn finish(mut self) -> Result<(), String> {
        let ended = self.running.take().map(Running::wait).transpose();
        match (self.failure.take(), ended.map_err(|error| error.to_string())?) {
            (Some(failure), _) => Err(failure),
            (None, Some(ended)) if !ended.exit.success() => Err(format!("nurl-wb {}", ended.exit)),
            (None, _) => Ok(()),
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        // Dropping `running` kills whatever is left.
        self.cancel();
        self.running.iter().for_each(|running| _ = running.ends_within(GRACE));
    }
}
