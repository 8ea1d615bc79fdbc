//! The screens. Each keeps only its cursor and choices; what it shows comes from the [`Context`].

mod compare;
mod coverage;
mod findings;
mod memory;
mod output;
mod overview;
mod profile;
mod source;
mod summary;
mod targets;

use std::path::Path;
use std::time::SystemTime;

use nurl_wb_model::history::History;
use nurl_wb_model::report::Topic;
use nurl_wb_model::store::RunInfo;
use nurl_wb_model::units;
use nurl_wb_reports::attention::Status;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

pub use output::style_of;
pub use source::Source;

use crate::canvas::{Canvas, inset, prose, row, split_bottom, wrap};
use crate::data::{Digest, Lookup, Note, Place, Subject};
use crate::export::Export;
use crate::job::{Job, Mode, SharedLog};
use crate::keys::{Action, Binding};
use crate::search::Query;
use crate::theme::{BOLD, KEY, MUTED, WARN};
use crate::workers::Workers;

/// From this height on, the selected row's source is shown below a view.
pub const TALL: u16 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Overview,
    Coverage,
    Profile,
    Compare,
    Memory,
    Findings,
    Output,
}

impl Tab {
    pub const ALL: [Tab; 7] = [
        Tab::Overview,
        Tab::Coverage,
        Tab::Profile,
        Tab::Compare,
        Tab::Memory,
        Tab::Findings,
        Tab::Output,
    ];

    pub fn title(self) -> String {
        format!("{self:?}")
    }

    pub fn view(self) -> Box<dyn View> {
        match self {
            Tab::Overview => Box::<overview::Overview>::default(),
            Tab::Coverage => Box::<coverage::CoverageView>::default(),
            Tab::Profile => Box::<profile::ProfileView>::default(),
            Tab::Compare => Box::<compare::CompareView>::default(),
            Tab::Memory => Box::<memory::MemoryView>::default(),
            Tab::Findings => Box::<findings::Findings>::default(),
            Tab::Output => Box::<output::Output>::default(),
        }
    }

    pub fn showing(mode: Mode) -> Self {
        match mode {
            Mode::Everything | Mode::Gates => Tab::Overview,
            Mode::Faults | Mode::One(Topic::Crash | Topic::Sanitize | Topic::LeakGate) => {
                Tab::Findings
            }
            Mode::One(Topic::Coverage) => Tab::Coverage,
            Mode::One(Topic::Count) | Mode::Samples => Tab::Profile,
            Mode::One(Topic::Compare) => Tab::Compare,
            Mode::One(Topic::Mem) => Tab::Memory,
        }
    }
}

pub enum Reply {
    Done,
    /// It is for the workbench as a whole.
    Pass,
    Instead(Action),
    Say(String),
    Source(Place),
    /// Makes another target the current one.
    Choose(usize),
}

impl Reply {
    fn done_if(done: bool) -> Self {
        if done { Reply::Done } else { Reply::Pass }
    }
}

pub trait View {
    /// Catches up with the results. It is called before each of the others.
    fn update(&mut self, _: &Context) {}
    fn keys(&self, cx: &Context) -> Vec<Binding>;
    /// For [`Action::Find`], a pass means that nothing matches.
    fn act(&mut self, action: Action, cx: &Context) -> Reply;
    fn draw(&mut self, canvas: &mut Canvas, area: Rect, cx: &Context);
    /// The selected line of source.
    fn place(&self, cx: &Context) -> Option<Place>;
    /// What `r` measures.
    fn mode(&self, cx: &Context) -> Mode;
    fn exports(&self, cx: &Context) -> Vec<Export>;

    /// Its own area, and that of a preview of [`View::place`].
    fn split(&self, area: Rect, cx: &Context) -> (Rect, Rect);
}

fn preview_below(area: Rect, wanted: bool) -> (Rect, Rect) {
    split_bottom(area, if wanted && area.height >= TALL { area.height * 2 / 5 } else { 0 })
}

pub struct Context<'a> {
    pub workers: &'a Workers,
    pub subjects: &'a [Subject],
    pub current: usize,
    pub subject: &'a Subject,
    pub is_discovering: bool,
    pub config: Option<&'a Path>,
    pub history: &'a History,
    pub job: Option<&'a Job>,
    pub log: &'a SharedLog,
    pub query: Option<&'a Query>,
    pub changed_since: Option<&'a str>,
    pub now: SystemTime,
    pub screen: Rect,
}

impl Context<'_> {
    pub fn digest(&self) -> Option<&Digest> {
        let results = Some(&self.subject.results).filter(|results| !results.is_empty());
        results?.digest(self.workers, &self.subject.sources)
    }

    pub fn text(&self, path: &str) -> Lookup {
        self.subject.texts.get(path, &self.subject.sources, self.workers)
    }

    /// A line of source without its indentation, if it can be had.
    pub fn excerpt(&self, (path, line): (&str, u32)) -> Line<'static> {
        match self.text(path) {
            Lookup::Found(text) => text.excerpt(line).unwrap_or_default(),
            Lookup::Reading | Lookup::Missing => Line::default(),
        }
    }

    /// `src/main.c:12`
    pub fn short(&self, (path, line): (&str, u32)) -> String {
        format!("{}:{line}", self.subject.sources.short(path))
    }

    pub fn notes(&self, path: &str, line: u32) -> Vec<Note> {
        let error = self.subject.failure.as_ref().and_then(|failure| failure.first.as_ref());
        let error = error.filter(|(place, _)| place.path == path && place.line == line);
        let known = self.digest().and_then(|digest| digest.notes.get(path)?.get(&line));
        let error = error.map(|(_, message)| Note::Fault(message.clone()));
        error.into_iter().chain(known.into_iter().flatten().cloned()).collect()
    }

    /// Whether a job is taking this measurement of the current target.
    pub fn is_measuring(&self, mode: Mode) -> bool {
        let covers = |job: Mode| match mode {
            Mode::One(topic) => job.includes(topic),
            Mode::Gates => job == mode || job == Mode::Everything,
            _ => job == mode,
        };
        self.job.is_some_and(|job| job.subject == self.current && covers(job.mode))
    }

    /// `3 min ago`
    pub fn age(&self, run: &RunInfo) -> String {
        let Ok(saved) = humantime::parse_rfc3339(&run.saved_at) else { return String::new() };
        match self.now.duration_since(saved).unwrap_or_default().as_secs() / 60 {
            0 => "just now".to_owned(),
            minutes @ ..60 => format!("{minutes} min ago"),
            minutes @ ..1440 => format!("{} ago", units::plural(minutes / 60, "hour")),
            minutes => format!("{} ago", units::plural(minutes / 1440, "day")),
        }
    }
}

/// What a view shows while it has no measurement: why, and the keys that would get one.
fn draw_absence(canvas: &mut Canvas, area: Rect, title: &str, modes: &[Mode], cx: &Context) {
    if cx.subject.is_reading() || cx.subjects.is_empty() && cx.is_discovering {
        return canvas.waiting(area);
    }
    if modes.iter().any(|&mode| cx.is_measuring(mode)) {
        return canvas.notice(area, &[Line::styled("Measuring…", MUTED)]);
    }
    let mut lines = vec![Line::styled(title.to_owned(), BOLD), Line::default()];
    let omissions = modes.iter().filter_map(|&mode| cx.subject.results.omission(mode));
    for why in omissions.filter(|why| modes.len() == 1 || why.status == Status::Unmeasured).take(1)
    {
        lines.extend(wrap(&why.text, area.width.saturating_sub(8).min(90)).into_iter().map(prose));
        lines.push(Line::default());
    }
    let possible = modes.iter().filter(|&&mode| cx.subject.can_measure(mode));
    let offers = possible.map(|mode| (mode.key(), mode.purpose()));
    lines.extend(offer(offers.chain([("o", "Open a saved run")])));
    canvas.notice(area, &lines);
}

/// Draws remarks on a measurement at the foot of `area`, in a quarter of it at most. Returns the rest.
fn draw_notes(canvas: &mut Canvas, area: Rect, notes: &[String]) -> Rect {
    let notes: Vec<String> =
        notes.iter().map(|note| format!("▲ {}", note.replace('`', ""))).collect();
    let lines: Vec<&str> = notes.iter().flat_map(|note| wrap(note, inset(area, 1).width)).collect();
    let (rest, foot) = split_bottom(area, lines.len().min((area.height / 4).into()) as u16);
    for (y, line) in (0..foot.height).zip(lines) {
        canvas.put(inset(row(foot, y), 1), Span::styled(line, WARN));
    }
    rest
}

/// Lines of one width, so that they stay aligned when centred.
fn offer<'a>(keys: impl IntoIterator<Item = (&'a str, &'a str)>) -> impl Iterator<Item = Line<'a>> {
    let line =
        |(key, purpose)| vec![Span::styled(key, KEY), format!("  {purpose:<36}").into()].into();
    keys.into_iter().map(line)
}

/// The choice that `asked` names, or else the one after `current`.
fn chosen(asked: Option<usize>, current: usize, count: usize) -> usize {
    asked.unwrap_or(current + 1) % count.max(1)
}
