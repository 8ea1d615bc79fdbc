//! A cursor in a list of any length. Only the visible rows are ever drawn.

use ratatui::layout::Rect;

use crate::canvas::{Canvas, inset, row};
use crate::keys::{Action, Motion};
use crate::search::Direction;
use crate::theme::{ACCENT, MUTED, SELECTED};

/// Rows that stay visible beyond the cursor.
const MARGIN: usize = 2;

#[derive(Clone, Copy, Debug, Default)]
pub struct List {
    pub selected: usize,
    top: usize,
    height: usize,
    centers: bool,
}

/// Which of a view's panes a list is, and whether it has the keys.
#[derive(Clone, Copy)]
pub struct Focus {
    pub pane: usize,
    pub is_held: bool,
}

impl Focus {
    pub const ONLY: Focus = Focus { pane: 0, is_held: true };

    pub fn of(pane: usize, holder: usize) -> Self {
        Focus { pane, is_held: pane == holder }
    }
}

impl List {
    pub fn apply(&mut self, motion: Motion, len: usize) {
        let page = self.height.saturating_sub(1).max(1) as isize;
        let wanted = match motion {
            Motion::Rows(rows) => self.selected.saturating_add_signed(rows),
            Motion::Pages(pages) => {
                self.top = self.top.saturating_add_signed(pages * page);
                self.selected.saturating_add_signed(pages * page)
            }
            Motion::First => 0,
            Motion::Last => usize::MAX,
            Motion::To(index) => index,
        };
        self.selected = wanted.min(len.saturating_sub(1));
    }

    /// The same, passing over rows such as headings.
    pub fn apply_among(&mut self, motion: Motion, len: usize, is_stop: impl Fn(usize) -> bool) {
        let before = self.selected;
        self.apply(motion, len);
        let on = (self.selected..len).find(|&index| is_stop(index));
        let back = (0..len.min(self.selected + 1)).rfind(|&index| is_stop(index));
        self.selected = if self.selected < before { back.or(on) } else { on.or(back) }.unwrap_or(0);
    }

    /// Selects a row that may be far away, and shows what is around it.
    pub fn jump(&mut self, index: usize) {
        (self.selected, self.centers) = (index, true);
    }

    /// Says whether any row matches.
    pub fn find(&mut self, direction: Direction, len: usize, is: impl Fn(usize) -> bool) -> bool {
        let found = direction.positions(self.selected, len).find(|&index| is(index));
        found.map(|index| self.jump(index)).is_some()
    }

    /// Scrolls to the cursor, and returns each visible row with its area, less a margin on either side.
    pub fn rows(&mut self, area: Rect, len: usize) -> impl Iterator<Item = (usize, Rect)> + use<> {
        self.height = area.height.into();
        self.selected = self.selected.min(len.saturating_sub(1));
        let margin = MARGIN.min(self.height.saturating_sub(1) / 2);
        let highest = (self.selected + margin + 1).saturating_sub(self.height.max(1));
        let lowest = self.selected.saturating_sub(margin);
        let middle = self.top + self.height / 5..self.top + self.height * 3 / 4;
        if std::mem::take(&mut self.centers) && !middle.contains(&self.selected) {
            self.top = self.selected.saturating_sub(self.height * 2 / 5);
        }
        self.top = self.top.max(highest).min(lowest).min(len.saturating_sub(self.height));
        (self.top..len).zip((0..area.height).map(move |y| inset(row(area, y), 1)))
    }

    /// Draws the rows, the cursor and a scroll bar. `paint` may add clicks of its own.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        area: Rect,
        len: usize,
        focus: Focus,
        mut paint: impl FnMut(&mut Canvas, Rect, usize),
    ) {
        canvas.on_click(area, [Action::Focus(focus.pane)]);
        for (index, cells) in self.rows(area, len) {
            let whole = Rect { y: cells.y, height: 1, ..area };
            canvas.on_click(whole, [Action::Focus(focus.pane), Action::Move(Motion::To(index))]);
            paint(canvas, cells, index);
            if index == self.selected && focus.is_held {
                canvas.style(whole, SELECTED);
            } else if index == self.selected {
                canvas.fill(Rect { width: whole.width.min(1), ..whole }, "▌", ACCENT);
            }
        }
        self.scroll_bar(canvas, area, len);
    }

    pub fn scroll_bar(&self, canvas: &mut Canvas, area: Rect, len: usize) {
        if len > self.height && area.width > 1 && self.height > 0 {
            let size = (self.height * self.height / len).max(1);
            let start = (self.height - size) * self.top / (len - self.height);
            let thumb = Rect::new(area.right() - 1, area.y + start as u16, 1, size as u16);
            canvas.fill(thumb, "┃", MUTED);
        }
    }
}
