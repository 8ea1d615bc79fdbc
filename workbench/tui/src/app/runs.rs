//! Finds the subjects, and reads saved runs into them.

use std::path::PathBuf;

use nurl_wb_gates::Config;
use nurl_wb_model::history::{Entry, History};

use super::{App, Message};
use crate::Runnable;
use crate::data::{self, Checkout, Input, Loaded, Results, Subject};
use crate::job::Mode;
use crate::views::Tab;

/// As many as `nurl-wb history` lists.
const HISTORY_LIMIT: usize = 200;

impl App {
    pub(super) fn find_subjects(&mut self) {
        let here = Checkout::at(&self.setup.folder);
        match self.setup.target.clone() {
            None if !self.setup.inputs.is_empty() => return self.open(self.setup.inputs.clone()),
            Some(program @ Runnable::Program { .. }) => {
                self.project.subjects.push(Subject::runnable(program, here));
            }
            wanted => {
                self.project.config = Config::find(&self.setup.folder).ok();
                self.fatal = self.read_config().err();
                let mut subjects = self.project.subjects.iter();
                self.project.current = subjects.position(|one| one.runnable == wanted).unwrap_or(0);
            }
        }
        if self.project.subjects.is_empty() {
            self.discover();
        }
        self.read_history(|_| {});
        if let Some(mode) = self.setup.watch.filter(|_| !self.project.subjects.is_empty()) {
            self.tab = Tab::showing(mode);
            self.start_watching(mode);
        }
    }

    /// A target that is known already keeps its place and its results.
    pub(super) fn read_config(&mut self) -> Result<(), String> {
        let Some(path) = &self.project.config else { return Ok(()) };
        let config = Config::read(path).map_err(|error| error.to_string())?;
        for target in &config.targets {
            let new = Subject::configured(target, Checkout::at(config.folder()));
            match self.project.subjects.iter_mut().find(|known| known.runnable == new.runnable) {
                Some(known) => known.configure(target),
                None => self.project.subjects.push(new),
            }
        }
        Ok(())
    }

    fn discover(&mut self) {
        let folder = self.setup.folder.clone();
        self.project.searches += 1;
        self.project.workers.then(
            move || data::programs_in(&folder),
            |app, programs| {
                app.project.searches -= 1;
                let here = Checkout::at(&app.setup.folder);
                let subject = |path| {
                    Subject::runnable(Runnable::Program { path, args: Vec::new() }, here.clone())
                };
                app.project.subjects.extend(programs.into_iter().map(subject));
                app.load_pending(app.project.current);
            },
        );
    }

    /// Calls `then` once it has been read.
    pub(super) fn read_history(&self, then: fn(&mut App)) {
        let store = self.setup.store.clone();
        self.project.workers.then(
            move || History::read(&store, None, HISTORY_LIMIT),
            move |app, history| {
                let mut history = history.unwrap_or_else(|error| History {
                    skipped: vec![error.to_string()],
                    ..History::default()
                });
                if let Some(cause) = history.skipped.first().filter(|_| !app.project.has_history) {
                    app.message = Some(Message::Bad(format!("Skipped a saved run: {cause}")));
                }
                let meanwhile = std::mem::take(&mut app.project.history.runs);
                history.extend(meanwhile.into_iter().filter(|entry| entry.file.exists()));
                (app.project.history, app.project.has_history) = (history, true);
                let waiting = |index: &usize| {
                    *index == app.project.current
                        || !app.project.subjects[*index].pending.is_empty()
                };
                let waiting: Vec<usize> = (0..app.project.subjects.len()).filter(waiting).collect();
                waiting.into_iter().for_each(|subject| app.load_pending(subject));
                then(app);
            },
        );
    }

    pub(super) fn add_to_history(&self, file: PathBuf) {
        // If it cannot be read, loading it says so.
        self.project
            .workers
            .then(move || Entry::read(file), |app, entry| app.project.history.extend(entry));
    }

    /// Reads a subject's new runs, and the first time its latest saved ones. One load goes at a
    /// time, so that an older run never replaces a newer.
    pub(super) fn load_pending(&mut self, index: usize) {
        let project = &mut self.project;
        let Some(subject) = project.subjects.get_mut(index) else { return };
        if !project.has_history || subject.is_loading || subject.runnable.is_none() {
            return;
        }
        let mut files = std::mem::take(&mut subject.pending);
        if !std::mem::replace(&mut subject.is_restored, true) {
            let latest = project.history.latest(|part| part.subject == subject.name);
            files.extend(latest.map(|entry| entry.file.clone()));
        }
        // A file's name starts with its time.
        files.sort();
        files.dedup();
        if files.is_empty() {
            return;
        }
        subject.is_loading = true;
        let read = move || files.iter().map(|file| data::load_saved(file)).collect::<Vec<_>>();
        project.workers.then(read, move |app, runs| {
            let subject = &mut app.project.subjects[index];
            subject.is_loading = false;
            for run in runs {
                let targets = run.map_err(|cause| app.message = Some(Message::Bad(cause)));
                for loaded in targets.into_iter().flatten() {
                    if loaded.target.as_ref().is_none_or(|target| *target == subject.name) {
                        subject.absorb(loaded);
                    }
                }
            }
            app.load_pending(index);
        });
    }

    /// Each becomes a subject, or one for each of its targets.
    pub(super) fn open(&mut self, inputs: Vec<Input>) {
        let here = self.setup.folder.clone();
        self.project.searches += 1;
        let read =
            move || inputs.iter().map(|input| (input.name(), data::load(input, &here))).collect();
        self.project.workers.then(read, |app, runs: Vec<_>| {
            app.project.searches -= 1;
            let (first, count) = (app.project.subjects.len(), runs.len());
            let mut causes = Vec::new();
            for (name, run) in runs {
                run.map_or_else(
                    |cause| causes.push(cause),
                    |targets| app.add_opened(&name, targets),
                );
            }
            let causes = (!causes.is_empty()).then(|| causes.join("\n"));
            match app.project.subjects.len() - first {
                0 if first == 0 && !app.setup.inputs.is_empty() => app.fatal = causes,
                0 => app.message = causes.map(Message::Bad),
                added => {
                    app.message = causes.map(Message::Bad);
                    app.show_opened(first, added == 2 && count == 2);
                }
            }
        });
    }

    fn add_opened(&mut self, name: &str, targets: Vec<Loaded>) {
        let is_stored = self.setup.folder.join(name).starts_with(self.setup.store.folder());
        for loaded in targets {
            let file = match &loaded.run {
                Some(run) if is_stored => format!("@{}", run.name),
                _ => name.to_owned(),
            };
            let target = loaded.target.as_ref().or(loaded.run.as_ref().map(|run| &run.subject));
            let name = target.map_or(file.clone(), |target| format!("{target} ({file})"));
            let checkout = Checkout {
                recorded_in: loaded.recorded_in.clone(),
                ..Checkout::at(&self.setup.folder)
            };
            let mut subject = Subject::new(name, checkout);
            subject.absorb(loaded);
            self.project.subjects.push(subject);
        }
    }

    /// One measurement opens in its view, and two runs with profiles in the comparison.
    fn show_opened(&mut self, first: usize, is_pair: bool) {
        let tab = match &mut self.project.subjects[first..] {
            [base, head]
                if is_pair
                    && [&base, &head].iter().all(|one| !one.results.profiles().is_empty()) =>
            {
                head.sides = Some((base.side(), Some(head.side())));
                Tab::Compare
            }
            [Subject { results: Results { parts, gates, .. }, .. }]
                if parts.len() == 1 && gates.is_empty() =>
            {
                Tab::showing(Mode::of(&parts[0].measurement))
            }
            _ => Tab::Overview,
        };
        self.choose(first + usize::from(is_pair && tab == Tab::Compare));
        // At the start, a key that came first has chosen already.
        if first > 0 || self.tab == Tab::Overview {
            self.show(tab);
        }
    }
}
