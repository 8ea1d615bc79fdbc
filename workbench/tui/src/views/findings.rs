//! Crashes, sanitizer reports and leaks, each frame with its source.

use nurl_wb_model::names::abbreviated;
use nurl_wb_model::report::Topic;
use nurl_wb_model::{Frame, units};
use nurl_wb_reports::faults::crash;
use nurl_wb_reports::text::module_place;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Context, Reply, View, draw_absence, preview_below};
use crate::canvas::{Canvas, marked, split_columns, split_rows, tail, wrap};
use crate::data::{Fault, Layer, Place};
use crate::export::{self, Export};
use crate::job::Mode;
use crate::keys::{Action, Binding, Motion};
use crate::theme::{BAD, BOLD, GOOD, MUTED, PLACE, PLAIN, WARN, sign};
use crate::widgets::list::{Focus, List};
use crate::widgets::table::{Column, Table};

const MODES: [Mode; 3] =
    [Mode::One(Topic::Crash), Mode::One(Topic::Sanitize), Mode::One(Topic::LeakGate)];
const FAULTS: usize = 0;
const STACK: usize = 1;
/// From this width on, a frame's source is beside it.
const WIDE: u16 = 130;

#[derive(Default)]
pub struct Findings {
    pane: usize,
    faults: List,
    stack: List,
    rows: Vec<Row>,
    /// The results' version, the fault and the width that `rows` are for.
    shown: Option<(u64, usize, u16)>,
    width: u16,
}

enum Row {
    Text(Line<'static>),
    Frame(usize, Frame),
    Source(Frame),
}

fn faults<'a>(cx: &'a Context) -> &'a [Fault] {
    cx.digest().map_or(&[], |digest| &digest.faults)
}

fn rows(fault: &Fault, width: u16) -> Vec<Row> {
    let text = |text: &str, style| {
        let lines = wrap(text, width.saturating_sub(2)).into_iter().take(6);
        lines.map(|line| Row::Text(Line::styled(line.to_owned(), style))).collect::<Vec<_>>()
    };
    let frame = |(index, frame): (usize, &Frame)| {
        let source = frame.location().filter(|_| width < WIDE).map(|_| Row::Source(frame.clone()));
        [Row::Frame(index, frame.clone())].into_iter().chain(source)
    };
    // The list has room for a short one.
    let detail =
        Some(fault.finding.detail()).filter(|detail| detail.len() > usize::from(width / 3));
    let mut rows = detail.map(|detail| text(detail, PLAIN)).unwrap_or_default();
    rows.extend(fault.remarks.iter().flat_map(|remark| text(remark, MUTED)));
    for (index, own) in fault.finding.stack.iter().enumerate() {
        rows.extend(frame((index, own)));
        let folds = fault.folds.iter().filter(|&&fold| crash::follows(fold, index));
        rows.extend(
            folds.flat_map(|&fold| text(&format!("     ⋯ {}", crash::describe(fold)), WARN)),
        );
    }
    for related in &fault.finding.related {
        rows.extend(text(&format!("{}:", related.label), BOLD));
        rows.extend(related.stack.iter().enumerate().flat_map(frame));
    }
    rows
}

impl Row {
    fn frame(&self) -> Option<&Frame> {
        if let Row::Frame(_, frame) = self { Some(frame) } else { None }
    }
}

impl Findings {
    fn draw_faults(&mut self, canvas: &mut Canvas, area: Rect, cx: &Context) {
        let faults = faults(cx);
        let title = units::plural(faults.len() as u64, "finding");
        let body = canvas.pane(area, title, checked(cx));
        let longest = faults.iter().map(|fault| fault.finding.kind.len()).max().unwrap_or(0);
        let columns = [
            Column::text("", longest.min(28) as u16 + 2),
            Column::stretch("", 4),
            Column::stretch("", 2).from(110),
            Column::stretch("", 2).from(60),
        ];
        let table = Table::new(area, columns);
        let query = cx.query.filter(|_| self.pane == FAULTS);
        self.faults.draw(
            canvas,
            body,
            faults.len(),
            Focus::of(FAULTS, self.pane),
            |canvas, cells, index| {
                let Fault { finding, culprit, .. } = &faults[index];
                let times =
                    if finding.count > 1 { format!("{}× ", finding.count) } else { String::new() };
                let place = culprit.as_ref().and_then(Frame::location).map(|place| cx.short(place));
                let texts = [
                    Line::styled(format!("✗ {}", finding.kind), BAD),
                    (times + finding.detail()).into(),
                    culprit.as_ref().map_or("", |frame| &frame.function).into(),
                    Line::styled(tail(&place.unwrap_or_default(), table.widths[3]), PLACE),
                ];
                table.row(canvas, cells, texts.map(|text| marked(text, query)));
            },
        );
    }

    fn draw_stack(&mut self, canvas: &mut Canvas, area: Rect, cx: &Context) {
        let kind = faults(cx).get(self.faults.selected).map_or("", |fault| &fault.finding.kind);
        let body =
            canvas.pane(area, Span::styled(kind, BAD), Line::styled("innermost call first", MUTED));
        let query = cx.query.filter(|_| self.pane == STACK);
        let is_own = |frame: &Frame| {
            let own_files = cx.digest().map(|digest| &digest.own_files);
            own_files.zip(frame.file.as_ref()).is_some_and(|(own, file)| own.contains(file))
        };
        let excerpt = |frame: &Frame| {
            let mut code = frame.location().map(|place| cx.excerpt(place)).unwrap_or_default();
            code.spans.iter_mut().filter(|_| !is_own(frame)).for_each(|span| span.style = MUTED);
            code
        };
        let columns = [
            Column::figure("", 3),
            Column::stretch("", 3),
            Column::stretch("", 3),
            Column::stretch("", 6).from(WIDE),
        ];
        let table = Table::new(area, columns);
        self.stack.draw(
            canvas,
            body,
            self.rows.len(),
            Focus::of(STACK, self.pane),
            |canvas, cells, index| match &self.rows[index] {
                Row::Text(line) => _ = canvas.put(cells, line.clone()),
                Row::Source(frame) => {
                    let rest = canvas.put(split_columns(cells, 5).1, Span::styled("│ ", MUTED));
                    canvas.put(rest, excerpt(frame));
                    canvas.on_click(
                        cells,
                        [Action::Focus(STACK), Action::Move(Motion::To(index - 1))],
                    );
                }
                Row::Frame(number, frame) => {
                    let module = || Some(module_place(frame.module.as_ref()?, frame.offset));
                    let place = frame.location().map(|place| cx.short(place)).or_else(module);
                    let (name, location) =
                        if is_own(frame) { (BOLD, PLACE) } else { (MUTED, MUTED) };
                    let function = abbreviated(&frame.function, table.widths[1].into());
                    let mut function = marked(Span::styled(function, name), query);
                    function.spans.extend(frame.inlined.then(|| Span::styled(" (inlined)", MUTED)));
                    let texts = [
                        Line::styled(number.to_string(), MUTED),
                        function,
                        Line::styled(tail(&place.unwrap_or_default(), table.widths[2]), location),
                        if area.width >= WIDE { excerpt(frame) } else { Line::default() },
                    ];
                    table.row(canvas, cells, texts);
                }
            },
        );
    }
}

/// Which of the three checks have been made.
fn checked(cx: &Context) -> Line<'static> {
    let headlines = cx.digest().into_iter().flat_map(|digest| &digest.headlines);
    let made = headlines.filter(|(mode, _)| MODES.contains(mode));
    made.flat_map(|(mode, headline)| {
        [sign(headline.status), Span::styled(format!(" {} ", mode.title()), MUTED)]
    })
    .collect()
}

fn draw_clean(canvas: &mut Canvas, area: Rect, cx: &Context) {
    let Some(digest) = cx.digest() else { return canvas.waiting(area) };
    let state = |mode: Mode| {
        let measured = digest.headlines.iter().find(|(own, _)| *own == mode).map(|(_, one)| one);
        let (sign, text) = match measured.or(cx.subject.results.omission(mode)) {
            Some(headline) => (sign(headline.status), headline.text.clone()),
            None if cx.subject.can_measure(mode) => {
                (" ".into(), format!("Not checked; {} does it", mode.key()))
            }
            None => (" ".into(), "Not checked".to_owned()),
        };
        let text = nurl_wb_reports::text::shortened(&text, 56);
        Line::from(vec![
            sign,
            Span::styled(format!("  {:<12}", mode.title()), BOLD),
            format!("{text:<56}").into(),
        ])
    };
    let heading = [Line::styled("Nothing was found", GOOD.patch(BOLD)), Line::default()];
    canvas.notice(area, &heading.into_iter().chain(MODES.map(state)).collect::<Vec<_>>());
}

impl View for Findings {
    fn update(&mut self, cx: &Context) {
        let faults = faults(cx);
        self.faults.apply(Motion::Rows(0), faults.len());
        let fault = faults.get(self.faults.selected);
        let shown = fault.map(|_| (cx.subject.results.version, self.faults.selected, self.width));
        if std::mem::replace(&mut self.shown, shown) != shown {
            self.rows = fault.map(|fault| rows(fault, self.width)).unwrap_or_default();
            let culprit = fault.and_then(|fault| fault.culprit.as_ref());
            self.stack = List::default();
            self.stack.selected =
                self.rows.iter().position(|row| row.frame() == culprit).unwrap_or(0);
        }
    }

    fn keys(&self, cx: &Context) -> Vec<Binding> {
        let other = if self.pane == FAULTS { "stack" } else { "findings" };
        let keys = [
            Binding::source().hint("source"),
            Binding::sideways("Go to findings, to the stack").hint(other),
            Binding::next("Next finding, previous one"),
        ];
        keys.into_iter().filter(|_| !faults(cx).is_empty()).collect()
    }

    fn act(&mut self, action: Action, cx: &Context) -> Reply {
        let (faults, rows) = (faults(cx), &self.rows);
        match (action, cx.query) {
            (Action::Focus(pane), _) => self.pane = pane,
            (Action::Left | Action::Right, _) => {
                self.pane = if self.pane == STACK { FAULTS } else { STACK }
            }
            (Action::Back, _) if self.pane == STACK => self.pane = FAULTS,
            (Action::Move(motion), _) if self.pane == FAULTS && faults.len() > 1 => {
                self.faults.apply(motion, faults.len());
            }
            (Action::Move(Motion::To(_)), _) if self.pane == FAULTS => {}
            (Action::Move(motion), _) => {
                self.pane = STACK;
                self.stack.apply_among(motion, rows.len(), |index| rows[index].frame().is_some());
            }
            (Action::Find(direction), None) => {
                _ = self.faults.find(direction, faults.len(), |_| true)
            }
            (Action::Find(direction), Some(query)) => {
                let in_frame = |frame: &Frame| query.matches(&frame.to_string());
                let in_fault = |index: usize| {
                    let finding = &faults[index].finding;
                    query.matches(&finding.kind)
                        || query.matches(&finding.message)
                        || finding.stack.iter().any(in_frame)
                };
                return Reply::done_if(match self.pane {
                    FAULTS => self.faults.find(direction, faults.len(), in_fault),
                    _ => self.stack.find(direction, rows.len(), |index| {
                        rows[index].frame().is_some_and(in_frame)
                    }),
                });
            }
            _ => return Reply::Pass,
        }
        Reply::Done
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect, cx: &Context) {
        if MODES.iter().all(|&mode| cx.subject.results.get(mode).is_none()) {
            return draw_absence(canvas, area, "Nothing has been checked", &MODES, cx);
        }
        let count = faults(cx).len();
        if count == 0 {
            return draw_clean(canvas, area, cx);
        }
        self.width = area.width;
        self.update(cx);
        let (top, bottom) = split_rows(area, 1 + count.min((area.height / 4).max(1).into()) as u16);
        self.draw_faults(canvas, top, cx);
        self.draw_stack(canvas, bottom, cx);
    }

    fn place(&self, _: &Context) -> Option<Place> {
        Some(Layer::Plain.at(self.rows.get(self.stack.selected)?.frame()?.location()?))
    }

    fn mode(&self, _: &Context) -> Mode {
        Mode::Faults
    }

    fn exports(&self, cx: &Context) -> Vec<Export> {
        let parts = MODES.into_iter().filter_map(|mode| cx.subject.results.get(mode));
        export::of_measurements(parts.map(|part| part.measurement.clone()).collect(), cx.subject)
    }

    fn split(&self, area: Rect, cx: &Context) -> (Rect, Rect) {
        preview_below(area, !faults(cx).is_empty())
    }
}
