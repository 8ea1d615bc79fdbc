//! The menus of saved runs: one to open, or two to compare.

use std::path::PathBuf;
use std::sync::Arc;

use nurl_wb_model::history::Entry;
use nurl_wb_reports::history::cells;

use super::dialog::{Choice, Dialog, Purpose};
use super::{App, Message};
use crate::data::{self, Input, Results, Side, Subject};

const KINDS_WITH_PROFILES: [&str; 5] = ["count", "record", "compare", "mem", "leakgate"];

/// One side of a comparison.
#[derive(Clone)]
enum Pick {
    File(String, PathBuf),
    Open(Side),
}

impl App {
    fn with_history(&mut self, then: fn(&mut App)) {
        if self.project.has_history { then(self) } else { self.read_history(then) }
    }

    pub(super) fn choose_run(&mut self) {
        self.with_history(|app| {
            let saved = app.project.history.runs.iter().rev().map(|entry| {
                let (file, (label, detail)) = (entry.file.clone(), app.describe(entry));
                Choice::new(label, detail, move |app| app.open(vec![Input::Run(file)]))
            });
            let other =
                Choice::new("A file…", "such as a run from CI", |app| app.ask(Purpose::Path, ""));
            app.dialog =
                Some(Dialog::menu("Open a saved run", [other].into_iter().chain(saved).collect()));
        });
    }

    fn describe(&self, entry: &Entry) -> (String, String) {
        let [_, name, commit, _, subject, result] = cells(entry);
        let parts = [self.project.context().age(&entry.run), commit, result];
        let parts: Vec<String> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        (format!("{name}  {subject}"), parts.join(" · "))
    }

    pub(super) fn choose_base(&mut self) {
        self.with_history(|app| {
            let mut choices = app.picks(|app, base| app.choose_head(base));
            if app.project.subject().sides.is_some() {
                let forget = |app: &mut App| app.project.subject_mut().sides = None;
                choices.push(Choice::new("Neither", "back to the split build", forget));
            }
            match choices.is_empty() {
                true => {
                    app.message =
                        Some(Message::Plain("No saved run has a profile; P takes one".into()))
                }
                false => {
                    app.dialog =
                        Some(Dialog::menu("Compare: choose the base, the older run", choices))
                }
            }
        });
    }

    fn choose_head(&mut self, base: Pick) {
        let with = base.clone();
        let mut choices = self.picks(move |app, head| app.compare(with.clone(), Some(head)));
        if self.project.subject().runnable.is_some() {
            let latest = Choice::new("The latest measurement", "follows each new one", |app| {
                app.compare(base, None)
            });
            choices.insert(0, latest);
        }
        self.dialog = Some(Dialog::menu("Compare: choose the head, the newer run", choices));
    }

    fn picks(&self, then: impl Fn(&mut App, Pick) + Clone + 'static) -> Vec<Choice> {
        let opened = self.project.subjects.iter().filter(|subject| subject.runnable.is_none());
        let opened = opened.map(Subject::side).filter(|side| !side.profiles.is_empty());
        let opened = opened.map(|side| ((side.name.clone(), "open".to_owned()), Pick::Open(side)));
        let has_profile = |entry: &&Entry| {
            entry.parts.iter().any(|part| KINDS_WITH_PROFILES.contains(&&*part.name))
        };
        let saved = self.project.history.runs.iter().rev().filter(has_profile).map(|entry| {
            let [time, name, commit, _, subject, _] = cells(entry);
            let name =
                format!("{subject} ({name}, {time} UTC {commit}").trim_end().to_owned() + ")";
            (self.describe(entry), Pick::File(name, entry.file.clone()))
        });
        let choice = |((label, detail), pick): ((String, String), Pick)| {
            let then = then.clone();
            Choice::new(label, detail, move |app| then(app, pick))
        };
        opened.chain(saved).map(choice).collect()
    }

    fn compare(&mut self, base: Pick, head: Option<Pick>) {
        let subject = self.project.subject();
        let (index, target, sources) =
            (self.project.current, subject.name.clone(), Arc::clone(&subject.sources));
        let read = move |pick| match pick {
            Pick::Open(side) => Ok::<_, String>(side),
            Pick::File(name, file) => {
                // Of a run of gates, the current target's part counts, if it has one.
                let mut targets = data::load_saved(&file)?;
                targets.sort_by_key(|loaded| loaded.target.as_ref() != Some(&target));
                let profiles = targets.into_iter().map(|loaded| {
                    let mut results = Results::default();
                    results.absorb(loaded, &sources);
                    results.profiles()
                });
                Ok(Side {
                    name,
                    profiles: profiles
                        .into_iter()
                        .find(|found| !found.is_empty())
                        .unwrap_or_default(),
                })
            }
        };
        let both = move || Ok((read(base)?, head.map(&read).transpose()?));
        self.project.workers.then(both, move |app, sides: Result<_, String>| match sides {
            Ok(sides) => {
                let project = &mut app.project;
                project.subjects.get_mut(index).unwrap_or(&mut project.nobody).sides = Some(sides);
            }
            Err(cause) => app.message = Some(Message::Bad(cause)),
        });
    }
}
