//! The screen around a view: tabs, the job's output, the status line and the footer.

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::dialog::Dialog;
use super::{App, Message, help};
use crate::canvas::{
    Canvas, Hits, inset, prose, row, split_bottom, split_columns, split_rows, tail,
};
use crate::keys::{Action, Binding};
use crate::theme::{self, ACCENT, BAD, BOLD, GOOD, KEY, MUTED, PLAIN, SELECTED, WARN};
use crate::views::{Tab, style_of};
use crate::widgets::listing::Listing;

const SPINNER: [&str; 4] = ["◐", "◓", "◑", "◒"];

impl App {
    pub fn draw(&mut self, frame: &mut Frame) {
        self.project.workers.start_frame();
        if let Some(cursor) = self.paint(frame.buffer_mut()) {
            frame.set_cursor_position(cursor);
        }
    }

    /// Returns where the cursor is, if it shows.
    pub(super) fn paint(&mut self, buffer: &mut Buffer) -> Option<Position> {
        let screen = buffer.area;
        let mut canvas = Canvas { buffer, hits: Hits::default() };
        self.project.screen = screen;
        let (above, footer) = split_bottom(screen, u16::from(screen.height > 5));
        let (above, status) = split_bottom(above, u16::from(screen.height > 2));
        let (tabs, body) = split_rows(above, u16::from(screen.height > 3));
        self.draw_body(&mut canvas, body);
        self.draw_tabs(&mut canvas, tabs);
        let cursor = self.draw_status(&mut canvas, inset(status, 1));
        let bindings = self.bindings();
        let behind = split_bottom(screen, footer.height).0;
        match &mut self.dialog {
            Some(Dialog::Menu(menu)) => menu.draw(&mut canvas, behind),
            Some(Dialog::Help(top)) => help::draw(&mut canvas, behind, &bindings, top),
            Some(Dialog::Prompt(_)) | None => {}
        }
        match &self.dialog {
            Some(dialog) => draw_hints(&mut canvas, inset(footer, 1), &dialog.keys()),
            None => draw_footer(&mut canvas, inset(footer, 1), bindings.all()),
        }
        self.hits = canvas.hits;
        if !self.setup.color {
            theme::remove_color(buffer);
        }
        cursor
    }

    fn draw_body(&mut self, canvas: &mut Canvas, area: Rect) {
        let (area, drawer) = split_bottom(area, self.drawer_height(area));
        let (view, cx) = self.view();
        let (own, preview) = view.split(area, &cx);
        view.draw(canvas, own, &cx);
        match view.place(&cx).filter(|_| !preview.is_empty()) {
            Some(place) => Listing::at(place.line).draw(canvas, preview, &place, false, &cx),
            None => {
                let empty = canvas.pane(preview, Span::styled("Source", MUTED), "");
                canvas.notice(empty, &[Line::styled("No line of source is known for this", MUTED)]);
            }
        }
        self.draw_drawer(canvas, drawer);
    }

    pub(super) fn shows_failure(&self) -> bool {
        self.project.subject().failure.is_some()
            && !self.is_failure_hidden
            && self.tab != Tab::Output
    }

    fn drawer_height(&self, area: Rect) -> u16 {
        let subject = self.project.subject();
        let is_idle =
            self.source.is_none() && (self.tab == Tab::Overview || subject.results.is_empty());
        match &subject.failure {
            Some(failure) if self.shows_failure() => {
                (failure.text.lines().count() + 1).min((area.height / 2).into()) as u16
            }
            _ if self.project.job.is_some() && is_idle && self.tab != Tab::Output => {
                area.height * 2 / 5
            }
            _ => 0,
        }
    }

    /// The error of the last job, or the end of what the running one has printed.
    fn draw_drawer(&self, canvas: &mut Canvas, area: Rect) {
        let rows = usize::from(area.height.saturating_sub(1));
        let (title, lines): (_, Vec<String>) = match &self.project.subject().failure {
            Some(failure) if self.shows_failure() => {
                let lines = failure.text.lines();
                let first = lines.clone().position(|line| line.contains(" error")).unwrap_or(0);
                let skipped = first.min(lines.clone().count().saturating_sub(rows));
                (
                    Span::styled("Could not measure", BAD),
                    lines.skip(skipped).map(Into::into).collect(),
                )
            }
            _ => {
                let lines = &self.project.log.lock().lines;
                let last = lines.iter().skip(lines.len().saturating_sub(rows));
                ("Output".into(), last.map(|line| line.text()).collect())
            }
        };
        let edit = self.error_place().map(|_| ("e", " edit that line  "));
        let keys = edit.into_iter().chain([("7", " all of the output")]);
        let keys = keys.flat_map(|(key, what)| [Span::styled(key, KEY), Span::styled(what, MUTED)]);
        let body = canvas.pane(area, title, keys.collect::<Line>());
        for (y, line) in (0..body.height).zip(&lines) {
            canvas.put(inset(row(body, y), 1), Span::styled(line, style_of(line)));
        }
        canvas.on_click(area, [Action::Show(Tab::Output)]);
    }

    fn draw_tabs(&self, canvas: &mut Canvas, area: Rect) {
        let cx = self.project.context();
        // The count is worth no work of its own where a run has no such checks.
        let has_checks = cx
            .subject
            .results
            .parts
            .iter()
            .any(|part| Tab::showing(crate::job::Mode::of(&part.measurement)) == Tab::Findings);
        let faults =
            has_checks.then(|| cx.digest()).flatten().map_or(0, |digest| digest.faults.len());
        let mut rest = area;
        if area.width >= 96 {
            rest = canvas.put(rest, Span::styled(" nurl-wb  ", KEY));
        }
        for tab in Tab::ALL {
            let (number, name) = match tab == self.tab {
                true => (SELECTED, SELECTED.patch(BOLD)),
                false => (KEY, PLAIN),
            };
            let mut label = vec![Span::styled(format!(" {}", tab as usize + 1), number)];
            if area.width >= 80 || tab == self.tab {
                label.push(Span::styled(format!(" {}", tab.title()), name));
            }
            if tab == Tab::Findings && faults > 0 {
                let count = if area.width >= 110 { faults.to_string() } else { String::new() };
                label.push(Span::styled(
                    format!(" ✗{count}"),
                    if tab == self.tab { name } else { BAD },
                ));
            }
            label.push(Span::styled(" ", name));
            rest = canvas.button(rest, label, Action::Show(tab));
        }
    }

    fn draw_status(&self, canvas: &mut Canvas, area: Rect) -> Option<Position> {
        let cx = self.project.context();
        let message = self.message.as_ref().map(|message| match message {
            Message::Plain(text) => prose(text),
            Message::Good(text) => prose(&format!("✓ {text}")).style(GOOD),
            Message::Bad(text) => prose(&format!("✗ {}", text.replace('\n', " "))).style(BAD),
        });
        if let Some(Dialog::Prompt(prompt)) = &self.dialog {
            let (cursor, rest) = prompt.draw(canvas, area);
            canvas.remark(
                rest,
                message.map_or_else(Line::default, |_| Line::styled("no match", BAD)),
            );
            return (!area.is_empty()).then_some(cursor);
        }
        let progress = cx.job.map(|job| {
            let elapsed = job.started.elapsed();
            let turn = (elapsed.as_millis() / 200) as usize % SPINNER.len();
            let step = if job.is_cancelled { "cancelling" } else { &job.step };
            let time = Span::styled(format!("  {:.1} s", elapsed.as_secs_f64()), MUTED);
            Line::from(vec![Span::styled(format!("{} {step}", SPINNER[turn]), ACCENT), time])
        });
        let reading = (cx.subject.is_reading()).then(|| Line::styled("Reading…", MUTED));
        let search = cx.query.map(|query| Line::styled(format!("Search: {}", query.text()), MUTED));
        let left = match cx.job {
            Some(_) => message.or(progress),
            None => reading.or(message).or(search),
        };
        let rest = split_columns(canvas.put(area, left.unwrap_or_default()), 2).1;

        let mut right = Line::default();
        if let Some(watch) = &self.watch {
            right.push_span(Span::styled(
                format!("● watching: {}  ", watch.mode.title().to_lowercase()),
                WARN,
            ));
        }
        let age = cx.subject.results.run.as_ref().map(|run| format!(" · {}", cx.age(run)));
        let age = age.filter(|_| rest.width > 50).unwrap_or_default();
        let room = usize::from(rest.width).saturating_sub(right.width() + age.width());
        // The overview names the target itself.
        if room > 8 && (self.tab != Tab::Overview || self.source.is_some()) {
            let name = nurl_wb_reports::text::shortened(&cx.subject.name, room);
            let name = if cx.subject.runnable.is_some() {
                name.into()
            } else {
                tail(&cx.subject.name, room as u16)
            };
            right.push_span(Span::styled(name + &age, MUTED));
        }
        canvas.put(rest, right.right_aligned());
        None
    }
}

/// Help and quit are always there, and the view's own keys come before the others.
fn draw_footer(canvas: &mut Canvas, area: Rect, bindings: Vec<Binding>) {
    let fixed = [
        Binding::new("?", Action::Help, "").hint("help"),
        Binding::new("q", Action::Quit, "").hint("quit"),
    ];
    let (left, right) =
        split_columns(area, area.width.saturating_sub("? help  q quit".len() as u16));
    draw_hints(canvas, Rect { width: left.width.saturating_sub(2), ..left }, &bindings);
    draw_hints(canvas, right, &fixed);
}

fn draw_hints(canvas: &mut Canvas, mut area: Rect, bindings: &[Binding]) {
    for (binding, hint) in bindings.iter().filter_map(|one| Some((one, one.hint.as_ref()?))) {
        let key = binding.shown.split(' ').next().unwrap_or_default();
        let line = Line::from(vec![Span::styled(key, KEY), format!(" {hint}").into()]);
        if line.width() > area.width.into() {
            return;
        }
        area = split_columns(canvas.button(area, line, binding.action()), 2).1;
    }
}
