//! Gives an action to the view in front, and does what that leaves.

use std::path::PathBuf;

use ratatui::buffer::Buffer;

use super::dialog::{Choice, Dialog, Purpose};
use super::{App, Errand, Message};
use crate::data::Place;
use crate::export::{self, Export};
use crate::keys::Action;
use crate::views::{Reply, Source, Tab};

impl App {
    pub(super) fn act(&mut self, action: Action) {
        if action == Action::Back && self.project.query.take().is_some() {
            return;
        }
        let (view, cx) = self.view();
        match view.act(action, &cx) {
            Reply::Done => {}
            Reply::Pass => self.act_anywhere(action),
            Reply::Instead(action) => self.act(action),
            Reply::Say(text) => self.message = Some(Message::Plain(text)),
            Reply::Source(place) => self.show_source(place),
            Reply::Choose(subject) => self.choose(subject),
        }
    }

    fn act_anywhere(&mut self, action: Action) {
        match action {
            Action::DoubleClick => self.act(Action::Open),
            Action::Open => self.place().into_iter().for_each(|place| self.show_source(place)),
            Action::Edit => self.edit(),
            Action::Back if self.source.is_some() => self.source = None,
            Action::Back if self.shows_failure() => self.is_failure_hidden = true,
            Action::Back => self.show(Tab::Overview),
            Action::Show(tab) => self.show(tab),
            Action::CycleTabs(direction) => {
                let next = direction.positions(self.tab as usize, Tab::ALL.len()).next();
                self.show(Tab::ALL[next.unwrap_or(0)]);
            }
            Action::Search => self.ask(Purpose::Search, ""),
            Action::Find(_) => {
                let missing =
                    |query: &crate::search::Query| format!("Nothing here matches {}", query.text());
                self.message = self.project.query.as_ref().map(missing).map(Message::Bad);
            }
            Action::ChangedLines if self.project.changed_since.take().is_some() => {}
            Action::ChangedLines => self.ask(Purpose::Revision, &self.revision.clone()),
            Action::ChooseSides => self.choose_base(),
            Action::OpenRun => self.choose_run(),
            Action::Measure(mode) => self.measure(self.project.current, mode),
            Action::Cancel => self.cancel(),
            Action::Watch => self.toggle_watch(),
            Action::Arguments => self.ask_for_arguments(),
            Action::Export => self.choose_export(),
            Action::Help => self.dialog = Some(Dialog::Help(0)),
            Action::Suspend => self.errand = Some(Errand::Suspend),
            Action::Quit => self.is_quitting = true,
            _ => {}
        }
    }

    pub(super) fn show(&mut self, tab: Tab) {
        (self.tab, self.source, self.project.query) = (tab, None, None);
    }

    /// That of the error below the view, unless the source covers the view.
    pub(super) fn error_place(&self) -> Option<Place> {
        let failure = self.project.subject().failure.as_ref()?;
        let (place, _) =
            failure.first.as_ref().filter(|_| self.shows_failure() && self.source.is_none())?;
        Some(place.clone())
    }

    fn place(&mut self) -> Option<Place> {
        let (view, cx) = self.view();
        let place = view.place(&cx).or_else(|| self.error_place());
        if place.is_none() {
            self.message = Some(Message::Plain("No line of source is known for this".into()));
        }
        place
    }

    fn show_source(&mut self, place: Place) {
        self.project.query = None;
        self.source = Some(Source::new(place, &self.project.context()));
    }

    fn edit(&mut self) {
        let Some(Place { path, line, .. }) = self.error_place().or_else(|| self.place()) else {
            return;
        };
        let sources = &self.project.subject().sources;
        match sources.on_disk(&path) {
            file if file.is_file() => self.errand = Some(Errand::Edit(file, line)),
            _ => {
                self.message =
                    Some(Message::Bad(format!("{} is not a file here", sources.short(&path))))
            }
        }
    }

    pub fn after_editing(&mut self, outcome: Result<(), String>) {
        self.project.subject().texts.forget();
        self.message = outcome.and_then(|()| self.read_config()).err().map(Message::Bad);
    }

    fn choose_export(&mut self) {
        let (screen, stem) =
            (self.screen_text(), format!("nurl-wb-{}", self.tab.title().to_lowercase()));
        let (view, cx) = self.view();
        let mut exports = view.exports(&cx);
        exports.push(Export::text("This screen as text", "txt", || Ok(screen)));
        let choice = |export: Export| {
            let name = export::free_name(&self.setup.folder, &stem, export.extension);
            Choice::new(export.label, name.display().to_string(), move |app| {
                app.export(export, name)
            })
        };
        self.dialog = Some(Dialog::menu("Export", exports.into_iter().map(choice).collect()));
    }

    fn screen_text(&mut self) -> String {
        let mut buffer = Buffer::empty(self.project.screen);
        self.paint(&mut buffer);
        crate::canvas::text_of(&buffer)
    }

    fn export(&mut self, export: Export, name: PathBuf) {
        let (path, write) = (self.setup.folder.join(&name), self.setup.write);
        self.exports_under_way += 1;
        self.message = Some(Message::Plain(format!("Writing {}…", name.display())));
        let work = move || {
            let mut bytes = Vec::new();
            (export.render)(&mut bytes).map_err(|error| error.to_string())?;
            write(&path, &bytes)
        };
        self.project.workers.then(work, move |app, written| {
            app.exports_under_way -= 1;
            let done = |()| Message::Good(format!("Wrote {}", name.display()));
            app.message = Some(written.map_or_else(Message::Bad, done));
        });
    }
}
