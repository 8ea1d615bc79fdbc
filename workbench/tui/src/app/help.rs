//! The list of keys.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::dialog::frame;
use super::input::Bindings;
use crate::canvas::{Canvas, inset, row, split_columns};
use crate::keys::{Action, Binding};
use crate::theme::{BOLD, KEY, MUTED};

const GAP: u16 = 2;

/// `top` is how many rows are scrolled out, where the screen is too small for all.
pub fn draw(canvas: &mut Canvas, screen: Rect, bindings: &Bindings, top: &mut usize) {
    let mut general = bindings.general.clone();
    general.retain(|binding| bindings.view.iter().all(|own| own.shown != binding.shown));
    general.retain(|binding| binding.action() != Action::Help);
    let mouse = ["", "A click selects, a double click", "opens, a right click goes back"];
    let mouse = mouse.map(|line| Line::styled(line, MUTED)).into();
    let sections = [
        section("In this view", &bindings.view),
        section("Everywhere", &general),
        section("Measuring", &bindings.measuring),
        mouse,
    ];
    let join = |sections: &[Vec<Line<'static>>]| {
        let shown = sections.iter().filter(|lines| !lines.is_empty());
        shown.cloned().collect::<Vec<_>>().concat()
    };
    let width = |lines: &Vec<Line>| lines.iter().map(Line::width).max().unwrap_or(0) as u16;
    let total = |columns: &[Vec<Line>]| columns.iter().map(|lines| width(lines) + GAP).sum::<u16>();
    let mut columns = vec![join(&sections[..2]), join(&sections[2..])];
    if total(&columns) + 2 > screen.width {
        columns = vec![join(&sections)];
    }
    let rows = columns.iter().map(Vec::len).max().unwrap_or(0);
    let scrolls = rows + 2 > screen.height.into();
    let mut area = inset(
        frame(
            canvas,
            screen,
            if scrolls { "Keys (↓ for more)" } else { "Keys" },
            total(&columns),
            rows,
        ),
        1,
    );
    *top = (*top).min(rows.saturating_sub(area.height.into()));
    for lines in columns {
        let (column, rest) = split_columns(area, width(&lines) + GAP);
        for (y, line) in (0..area.height).zip(lines.into_iter().skip(*top)) {
            canvas.put(row(column, y), line);
        }
        area = rest;
    }
}

fn section(title: &'static str, bindings: &[Binding]) -> Vec<Line<'static>> {
    let Some(width) = bindings.iter().map(|binding| binding.shown.width()).max() else {
        return Vec::new();
    };
    let line = |binding: &Binding| {
        Line::from(vec![
            Span::styled(format!("{:>width$} ", binding.shown), KEY),
            binding.help.clone().into(),
        ])
    };
    [Line::styled(title, BOLD)].into_iter().chain(bindings.iter().map(line)).collect()
}
