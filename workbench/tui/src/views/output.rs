//! What the last job printed. A line that names a place leads to it.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::{Context, Reply, View, draw_absence, preview_below};
use crate::canvas::{Canvas, marked};
use crate::data::{Place, place_in};
use crate::export::Export;
use crate::job::Mode;
use crate::keys::{Action, Binding};
use crate::search::Direction;
use crate::theme::{ACCENT, BAD, MUTED, PLAIN, WARN};
use crate::widgets::list::{Focus, List};

#[derive(Default)]
pub struct Output {
    list: List,
    /// The cursor has left the end, and so does not follow it.
    is_parked: bool,
    dropped: usize,
    shows_failure: bool,
    shift: usize,
}

pub fn style_of(line: &str) -> Style {
    match line {
        _ if line.starts_with("nurl-wb: ") => ACCENT,
        _ if line.starts_with("error") || line.contains(" error:") => BAD,
        _ if line.starts_with("warning") || line.contains(" warning:") => WARN,
        _ => PLAIN,
    }
}

impl Output {
    fn find(&mut self, direction: Direction, cx: &Context) -> bool {
        let log = cx.log.lock();
        let matches = |index: usize| {
            let line = log.lines[index].text();
            match cx.query {
                Some(query) => query.matches(&line),
                None => style_of(&line) != PLAIN && place_in(&line, &cx.subject.sources).is_some(),
            }
        };
        let found = self.list.find(direction, log.lines.len(), matches);
        self.is_parked |= found;
        found
    }
}

impl View for Output {
    fn update(&mut self, cx: &Context) {
        let (count, dropped) = {
            let log = cx.log.lock();
            (log.lines.len(), log.dropped)
        };
        let gone = dropped.saturating_sub(std::mem::replace(&mut self.dropped, dropped));
        self.list.selected = match self.is_parked {
            true => self.list.selected.saturating_sub(gone),
            false => count.saturating_sub(1),
        };
        let has_failed = cx.subject.failure.is_some();
        if !std::mem::replace(&mut self.shows_failure, has_failed) && has_failed {
            self.find(Direction::Forward, cx);
        }
    }

    fn keys(&self, _: &Context) -> Vec<Binding> {
        vec![
            Binding::source().hint("source"),
            Binding::next("Next error, previous error").hint("error"),
            Binding::sideways("Scroll sideways"),
        ]
    }

    fn act(&mut self, action: Action, cx: &Context) -> Reply {
        match action {
            Action::Move(motion) => {
                let count = cx.log.lock().lines.len();
                self.list.apply(motion, count);
                self.is_parked = self.list.selected + 1 < count;
            }
            Action::Left => self.shift = self.shift.saturating_sub(8),
            Action::Right => self.shift += 8,
            Action::Find(direction) => return Reply::done_if(self.find(direction, cx)),
            _ => return Reply::Pass,
        }
        Reply::Done
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect, cx: &Context) {
        let log = cx.log.lock();
        if log.lines.is_empty() {
            let modes = [Mode::One(nurl_wb_model::report::Topic::Crash), Mode::Everything];
            return draw_absence(
                canvas,
                area,
                "Nothing has run since the workbench started",
                &modes,
                cx,
            );
        }
        let dropped = nurl_wb_model::units::plural(log.dropped as u64, "earlier line");
        let remark = if log.dropped > 0 { format!("without {dropped}") } else { String::new() };
        let body = canvas.pane(area, "Output", Line::styled(remark, MUTED));
        self.list.draw(canvas, body, log.lines.len(), Focus::ONLY, |canvas, cells, index| {
            let line = log.lines[index].text();
            let shown: String = line.chars().skip(self.shift).collect();
            canvas.put(cells, marked(Span::styled(shown, style_of(&line)), cx.query));
        });
    }

    fn place(&self, cx: &Context) -> Option<Place> {
        let line = cx.log.lock().lines.get(self.list.selected)?.text();
        place_in(&line, &cx.subject.sources)
    }

    fn mode(&self, _: &Context) -> Mode {
        Mode::One(nurl_wb_model::report::Topic::Crash)
    }

    fn exports(&self, cx: &Context) -> Vec<Export> {
        let text: String = cx.log.lock().lines.iter().map(|line| line.text() + "\n").collect();
        vec![Export::text("All of the output", "log", || Ok(text))]
    }

    fn split(&self, area: Rect, cx: &Context) -> (Rect, Rect) {
        preview_below(
            area,
            cx.subject.failure.as_ref().is_some_and(|failure| failure.first.is_some()),
        )
    }
}
