//! Starts, follows and cancels measurements, by a key or at a save.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nurl_wb_model::store::{RunInfo, Store};
use nurl_wb_model::units;

use super::dialog::Purpose;
use super::{App, Message};
use crate::Runnable;
use crate::data::Subject;
use crate::job::watch::Watcher;
use crate::job::{Job, Mode, News, SharedLog};
use crate::views::Tab;

pub struct Watch {
    subject: usize,
    pub mode: Mode,
    /// The watcher ends once this is dropped.
    _alive: Arc<()>,
}

impl App {
    /// A running job is cancelled first.
    pub(super) fn measure(&mut self, subject: usize, mode: Mode) {
        let Some(Subject { runnable: Some(runnable), .. }) = self.project.subjects.get(subject)
        else {
            return;
        };
        if let Some(watch) = self.watch.as_mut().filter(|watch| watch.subject == subject) {
            watch.mode = mode;
        }
        if let Some(job) = &mut self.project.job {
            self.next_job = Some((subject, mode));
            return job.cancel();
        }
        let (launch, log) = ((self.setup.job_command)(runnable, mode), SharedLog::default());
        match Job::start(launch, subject, mode, log.clone(), &self.project.workers) {
            Ok(job) => {
                (self.project.job, self.project.log, self.message) = (Some(job), log, None);
                self.project.subjects[subject].failure = None;
                self.views[Tab::Output as usize] = Tab::Output.view();
            }
            Err(error) => self.message = Some(Message::Bad(error.to_string())),
        }
    }

    pub(super) fn cancel(&mut self) {
        self.next_job = None;
        self.project.job.iter_mut().for_each(Job::cancel);
    }

    pub fn hear(&mut self, news: News) {
        let Some(job) = &mut self.project.job else { return };
        match news {
            News::Step(step) => job.step = step,
            News::Failed(cause) => job.failure = Some(cause),
            News::Saved(file) => {
                let (subject, file) = (job.subject, PathBuf::from(file));
                self.project.subjects[subject].pending.push(file.clone());
                self.load_pending(subject);
                self.add_to_history(file);
            }
        }
    }

    pub fn end_job(&mut self) {
        let Some(job) = self.project.job.take() else { return };
        let (subject, is_cancelled, time) = (job.subject, job.is_cancelled, job.started.elapsed());
        let outcome = job.finish();
        // The job has read the file as it is now, and has said what is wrong with it.
        let _ = self.read_config();
        self.message = Some(match outcome {
            Ok(()) => Message::Good(format!("Measured in {}", units::duration(time))),
            Err(_) if is_cancelled => Message::Plain("Cancelled".into()),
            Err(cause) => {
                let log = self.project.log.lock();
                let failed = &mut self.project.subjects[subject];
                failed.fail(cause, log.lines.iter().map(|line| line.text()));
                self.is_failure_hidden = false;
                Message::Bad(format!("Could not measure {}", failed.name))
            }
        });
        if self.jobs_ended.is_multiple_of(Store::USUALLY_KEPT) {
            self.prune();
        }
        self.jobs_ended += 1;
        self.next_job.take().into_iter().for_each(|(subject, mode)| self.measure(subject, mode));
    }

    fn prune(&self) {
        let store = self.setup.store.clone();
        let prune = move || store.prune(Some(RunInfo::INTERACTIVE), Store::USUALLY_KEPT);
        self.project.workers.then(prune, |app, pruned| match pruned {
            Ok((0, _)) => {}
            Ok(_) => app.read_history(|_| {}),
            Err(error) => app.message = Some(Message::Bad(error.to_string())),
        });
    }

    pub(super) fn toggle_watch(&mut self) {
        if self.watch.take().is_none() {
            let (view, cx) = self.view();
            let mode = view.mode(&cx);
            self.start_watching(mode);
        }
    }

    pub(super) fn start_watching(&mut self, mode: Mode) {
        let (subject, alive) = (self.project.current, Arc::new(()));
        let (roots, executables) = watched(self.project.subject());
        let is_wanted = Arc::downgrade(&alive);
        self.project.workers.spawn(move |mailbox| {
            let follow = || -> std::io::Result<()> {
                let mut watcher = Watcher::new(&roots, executables)?;
                // The first measurement starts only now, so that no save can fall between.
                while is_wanted.strong_count() > 0 {
                    mailbox.post(App::measure_watched);
                    watcher.wait_for_save()?;
                }
                Ok(())
            };
            if let Err(cause) = follow() {
                mailbox.post(move |app| {
                    (app.watch, app.message) =
                        (None, Some(Message::Bad(format!("Cannot watch: {cause}"))));
                });
            }
        });
        self.watch = Some(Watch { subject, mode, _alive: alive });
    }

    fn measure_watched(&mut self) {
        if let Some(Watch { subject, mode, .. }) = self.watch {
            self.project.subject().texts.forget();
            self.measure(subject, mode);
        }
    }

    pub(super) fn ask_for_arguments(&mut self) {
        if self.is_measuring() || self.project.subject().is_reading() {
            self.message =
                Some(Message::Plain("Wait for the measurement, or cancel it with x".into()));
        } else if let Some(Runnable::Program { args, .. }) = &self.project.subject().runnable {
            let words = shlex::bytes::try_join(args.iter().map(|arg| arg.as_bytes()));
            self.ask(Purpose::Arguments, &String::from_utf8_lossy(&words.unwrap_or_default()));
        }
    }

    /// With other arguments it is another subject, with results and trends of its own.
    pub(super) fn set_arguments(&mut self, words: &str) {
        let Some(words) = shlex::bytes::split(words.as_bytes()) else {
            self.message = Some(Message::Bad("A quote is not closed".into()));
            return self.ask(Purpose::Arguments, words);
        };
        let old = self.project.subject();
        let Some(Runnable::Program { path, .. }) = old.runnable.clone() else { return };
        let runnable =
            Runnable::Program { path, args: words.into_iter().map(OsString::from_vec).collect() };
        let (new, is_unused) =
            (Subject::runnable(runnable, old.checkout.clone()), old.results.is_empty());
        let subjects = &mut self.project.subjects;
        let position = match subjects.iter().position(|known| known.runnable == new.runnable) {
            Some(known) => known,
            None if is_unused
                && self.project.job.is_none()
                && !subjects[self.project.current].is_reading() =>
            {
                subjects[self.project.current] = new;
                self.project.current
            }
            None => {
                subjects.push(new);
                subjects.len() - 1
            }
        };
        self.choose(position);
    }
}

/// The folders whose sources count, and the executables that someone else builds.
fn watched(subject: &Subject) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let root = &subject.checkout.root;
    let (mut roots, mut executables) = (vec![root.clone()], Vec::new());
    let program = subject.program.as_ref().map(|program| root.join(program));
    // The program may not have been built yet, but its folder has to be there.
    let real = |path: &Path| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    match program.as_deref().and_then(real) {
        Some(source) if source.extension().is_some_and(|extension| extension == "nu") => {
            roots.extend(
                source.parent().filter(|folder| !folder.starts_with(root)).map(Path::to_owned),
            );
        }
        Some(executable) if !subject.has_build_command => executables.push(executable),
        _ => {}
    }
    (roots, executables)
}
