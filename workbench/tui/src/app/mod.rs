//! The state of the workbench.

mod actions;
mod chrome;
mod dialog;
mod help;
mod input;
mod jobs;
mod pickers;
mod runs;

use std::path::PathBuf;
use std::time::{Instant, SystemTime};

use nurl_wb_model::history::History;
use ratatui::layout::{Position, Rect};

use crate::Setup;
use crate::canvas::Hits;
use crate::data::{Checkout, Subject};
use crate::job::{Job, Mode, SharedLog};
use crate::search::Query;
use crate::views::{Context, Source, Tab, View};
use crate::workers::Workers;
use dialog::Dialog;
use jobs::Watch;

pub struct App {
    setup: Setup,
    project: Project,
    tab: Tab,
    views: [Box<dyn View>; Tab::ALL.len()],
    /// It covers the tab's view.
    source: Option<Source>,
    dialog: Option<Dialog>,
    /// It stays until the next key.
    message: Option<Message>,
    hits: Hits,
    last_click: Option<(Position, Instant)>,
    /// Starts once the running job has ended.
    next_job: Option<(usize, Mode)>,
    jobs_ended: usize,
    watch: Option<Watch>,
    /// The one that was last asked for.
    revision: String,
    is_failure_hidden: bool,
    exports_under_way: usize,
    is_quitting: bool,
    pub errand: Option<Errand>,
    /// Why there is nothing to show.
    pub fatal: Option<String>,
}

/// What the views see.
struct Project {
    workers: Workers,
    /// It only grows, so a position in it stays valid.
    subjects: Vec<Subject>,
    /// Stands in while there is none.
    nobody: Subject,
    current: usize,
    /// How many searches for subjects are under way.
    searches: usize,
    config: Option<PathBuf>,
    history: History,
    has_history: bool,
    job: Option<Job>,
    log: SharedLog,
    query: Option<Query>,
    changed_since: Option<String>,
    clock: fn() -> SystemTime,
    screen: Rect,
}

/// What needs the terminal for itself.
pub enum Errand {
    Suspend,
    Edit(PathBuf, u32),
}

enum Message {
    Plain(String),
    Good(String),
    Bad(String),
}

impl App {
    pub fn new(setup: Setup, workers: Workers) -> Self {
        let project = Project {
            workers,
            subjects: Vec::new(),
            nobody: Subject::new(String::new(), Checkout::at(&setup.folder)),
            current: 0,
            searches: 0,
            config: None,
            history: History::default(),
            has_history: false,
            job: None,
            log: SharedLog::default(),
            query: None,
            changed_since: setup.changed_since.clone(),
            clock: SystemTime::now,
            screen: Rect::ZERO,
        };
        let mut app = App {
            revision: setup.changed_since.clone().unwrap_or_else(|| "HEAD".to_owned()),
            setup,
            project,
            tab: Tab::Overview,
            views: Tab::ALL.map(Tab::view),
            source: None,
            dialog: None,
            message: None,
            hits: Hits::default(),
            last_click: None,
            next_job: None,
            jobs_ended: 0,
            watch: None,
            is_failure_hidden: false,
            exports_under_way: 0,
            is_quitting: false,
            errand: None,
            fatal: None,
        };
        app.find_subjects();
        app
    }

    pub fn is_finished(&self) -> bool {
        self.fatal.is_some() || self.is_quitting && self.exports_under_way == 0
    }

    pub fn is_measuring(&self) -> bool {
        self.project.job.is_some()
    }

    /// The view in front, up to date.
    fn view(&mut self) -> (&mut dyn View, Context<'_>) {
        let cx = self.project.context();
        let view: &mut dyn View = match &mut self.source {
            Some(source) => source,
            None => &mut *self.views[self.tab as usize],
        };
        view.update(&cx);
        (view, cx)
    }

    fn choose(&mut self, subject: usize) {
        if std::mem::replace(&mut self.project.current, subject) != subject {
            self.forget_views();
        }
        self.load_pending(subject);
    }

    /// The overview stays, since it is where subjects are chosen.
    fn forget_views(&mut self) {
        Tab::ALL.into_iter().skip(1).for_each(|tab| self.views[tab as usize] = tab.view());
        (self.source, self.is_failure_hidden) = (None, false);
    }

    pub fn workers(&self) -> &Workers {
        &self.project.workers
    }

    #[cfg(test)]
    pub fn set_clock(&mut self, clock: fn() -> SystemTime) {
        self.project.clock = clock;
    }
}

impl Project {
    fn subject(&self) -> &Subject {
        self.subjects.get(self.current).unwrap_or(&self.nobody)
    }

    fn subject_mut(&mut self) -> &mut Subject {
        self.subjects.get_mut(self.current).unwrap_or(&mut self.nobody)
    }

    fn context(&self) -> Context<'_> {
        Context {
            workers: &self.workers,
            subjects: &self.subjects,
            current: self.current,
            subject: self.subject(),
            is_discovering: self.searches > 0,
            config: self.config.as_deref(),
            history: &self.history,
            job: self.job.as_ref(),
            log: &self.log,
            query: self.query.as_ref(),
            changed_since: self.changed_since.as_deref(),
            now: (self.clock)(),
            screen: self.screen,
        }
    }
}
