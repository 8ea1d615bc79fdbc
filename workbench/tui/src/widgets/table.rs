//! Columns that share a width, and give way when it runs out.

use ratatui::layout::{Alignment, Rect};
use ratatui::text::Line;

use crate::canvas::{Canvas, below, inset, row};
use crate::keys::Action;
use crate::theme::{MUTED, TITLE};

const GAP: u16 = 2;

#[derive(Clone, Copy)]
pub struct Column<'a> {
    title: &'a str,
    /// In cells; or for a column that stretches, its share of what the others leave.
    width: u16,
    stretches: bool,
    alignment: Alignment,
    /// It is left out of a narrower table.
    needs: u16,
}

impl<'a> Column<'a> {
    pub fn text(title: &'a str, width: u16) -> Self {
        Column { title, width, stretches: false, alignment: Alignment::Left, needs: 0 }
    }

    pub fn figure(title: &'a str, width: u16) -> Self {
        let width = width.max(title.len() as u16);
        Column { alignment: Alignment::Right, ..Column::text(title, width) }
    }

    pub fn stretch(title: &'a str, share: u16) -> Self {
        Column { stretches: true, ..Column::text(title, share) }
    }

    pub fn from(self, table_width: u16) -> Self {
        Column { needs: table_width, ..self }
    }
}

pub struct Table<'a, const N: usize> {
    columns: [Column<'a>; N],
    pub widths: [u16; N],
}

impl<'a, const N: usize> Table<'a, N> {
    /// `area` is that of the list, margins included.
    pub fn new(area: Rect, columns: [Column<'a>; N]) -> Self {
        let shown = || columns.iter().filter(|column| column.needs <= area.width);
        let taken: u16 = shown().map(|c| GAP + if c.stretches { 0 } else { c.width }).sum();
        let mut shares: u32 = shown().filter(|c| c.stretches).map(|c| u32::from(c.width)).sum();
        let mut left = u32::from((inset(area, 1).width + GAP).saturating_sub(taken));
        let widths = columns.map(|column| match column {
            Column { needs, .. } if needs > area.width => 0,
            Column { stretches: true, width: share, .. } => {
                let width = left * u32::from(share) / shares;
                (left, shares) = (left - width, shares - u32::from(share));
                width as u16
            }
            Column { width, .. } => width,
        });
        Table { columns, widths }
    }

    /// Draws the titles, and returns the area below them.
    pub fn head(&self, canvas: &mut Canvas, area: Rect) -> Rect {
        let titles = self.columns.map(|column| Line::styled(column.title, MUTED));
        self.row(canvas, inset(row(area, 0), 1), titles);
        below(area, 1)
    }

    /// The same, where a click on a title sorts. `orders` has the order that each column stands for.
    pub fn sorted_head(
        &self,
        canvas: &mut Canvas,
        area: Rect,
        orders: [Option<usize>; N],
        (order, descending): (usize, bool),
    ) -> Rect {
        let rest = self.head(canvas, area);
        let cells = self.cells(inset(row(area, 0), 1));
        for ((cell, column), own) in cells.into_iter().zip(&self.columns).zip(orders) {
            if own.is_some() {
                canvas.on_click(cell, [Action::Sort(own)]);
            }
            if own == Some(order) && !cell.is_empty() {
                let title = format!("{}{}", column.title, if descending { '↓' } else { '↑' });
                let cell = Rect { width: cell.width + 1, ..cell };
                canvas.put(cell, Line::styled(title, TITLE).alignment(column.alignment));
            }
        }
        rest
    }

    pub fn row(&self, canvas: &mut Canvas, area: Rect, texts: [Line; N]) {
        for ((cell, column), text) in self.cells(area).into_iter().zip(&self.columns).zip(texts) {
            canvas.put(cell, text.alignment(column.alignment));
        }
    }

    pub fn cells(&self, area: Rect) -> [Rect; N] {
        let mut x = area.x;
        self.widths.map(|width| {
            let cell = Rect { x, width: width.min(area.right().saturating_sub(x)), ..area };
            x = x.saturating_add(if width > 0 { width + GAP } else { 0 });
            cell
        })
    }
}

/// How wide the figures of a column are, given the greatest.
pub fn width_of(greatest: &str) -> u16 {
    greatest.chars().count().min(200) as u16
}
