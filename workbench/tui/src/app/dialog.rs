//! What takes the keys for a moment: a menu, a line to type, or the help.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Widget};
use unicode_width::UnicodeWidthStr;

use super::App;
use crate::canvas::{Canvas, tail};
use crate::data::Input;
use crate::keys::{self, Action, Binding, Motion};
use crate::search::{Direction, Query};
use crate::theme::{ACCENT, BOLD, KEY, MUTED, PLAIN};
use crate::widgets::list::{Focus, List};
use crate::widgets::table::{Column, Table};

pub enum Dialog {
    Menu(Menu),
    Prompt(Prompt),
    /// With how many rows are scrolled out.
    Help(usize),
}

pub struct Menu {
    title: String,
    choices: Vec<Choice>,
    list: List,
}

pub struct Choice {
    label: String,
    detail: String,
    take: Box<dyn FnOnce(&mut App)>,
}

pub struct Prompt {
    purpose: Purpose,
    /// On either side of the cursor.
    before: String,
    after: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Search,
    Arguments,
    Revision,
    Path,
}

impl Choice {
    pub fn new(
        label: impl Into<String>,
        detail: impl Into<String>,
        take: impl FnOnce(&mut App) + 'static,
    ) -> Self {
        Choice { label: label.into(), detail: detail.into(), take: Box::new(take) }
    }
}

impl Dialog {
    pub fn menu(title: &str, choices: Vec<Choice>) -> Self {
        Dialog::Menu(Menu { title: title.to_owned(), choices, list: List::default() })
    }

    pub fn keys(&self) -> Vec<Binding> {
        let close = [("Esc", Action::Back), ("q", Action::Back), ("?", Action::Back)];
        let close = |hint| Binding::group("Esc", &close, "").hint(hint);
        let enter = |hint| Binding::new("Enter", Action::Open, "").hint(hint);
        let own = match self {
            Dialog::Menu(_) => vec![enter("choose"), close("cancel")],
            Dialog::Prompt(_) => vec![enter("accept"), close("cancel")],
            Dialog::Help(_) => vec![close("close")],
        };
        [own, keys::moving()].concat()
    }
}

impl App {
    pub(super) fn ask(&mut self, purpose: Purpose, suggestion: &str) {
        let prompt = Prompt { purpose, before: suggestion.to_owned(), after: String::new() };
        self.dialog = Some(Dialog::Prompt(prompt));
    }

    pub(super) fn press_in_dialog(&mut self, key: KeyEvent) {
        let Some(dialog) = &mut self.dialog else { return };
        if let Dialog::Prompt(prompt) = dialog
            && prompt.edit(key)
        {
            return self.search_as_typed();
        }
        keys::action(&dialog.keys(), key).into_iter().for_each(|action| self.act_in_dialog(action));
    }

    pub(super) fn paste(&mut self, text: &str) {
        if let Some(Dialog::Prompt(prompt)) = &mut self.dialog {
            prompt
                .before
                .extend(text.trim_end().chars().map(|c| if c.is_control() { ' ' } else { c }));
            self.search_as_typed();
        }
    }

    fn search_as_typed(&mut self) {
        if let Some(Dialog::Prompt(prompt @ Prompt { purpose: Purpose::Search, .. })) = &self.dialog
        {
            self.project.query = Query::new(&prompt.text());
            if self.project.query.is_some() {
                self.act(Action::Find(Direction::Here));
            }
        }
    }

    pub(super) fn act_in_dialog(&mut self, action: Action) {
        match (self.dialog.take(), action) {
            (Some(Dialog::Prompt(prompt)), Action::Back) if prompt.purpose == Purpose::Search => {
                self.project.query = None;
            }
            (_, Action::Back) | (Some(Dialog::Help(_)), Action::Open) => {}
            (Some(Dialog::Prompt(prompt)), Action::Open) => {
                self.accept(prompt.purpose, prompt.text())
            }
            (Some(Dialog::Menu(mut menu)), Action::Open | Action::DoubleClick) => {
                (menu.choices.swap_remove(menu.list.selected).take)(self);
            }
            (Some(Dialog::Menu(mut menu)), Action::Move(motion)) => {
                menu.list.apply(motion, menu.choices.len());
                self.dialog = Some(Dialog::Menu(menu));
            }
            (Some(Dialog::Help(top)), Action::Move(Motion::Rows(rows) | Motion::Pages(rows))) => {
                self.dialog = Some(Dialog::Help(top.saturating_add_signed(3 * rows)));
            }
            (dialog, _) => self.dialog = dialog,
        }
    }

    fn accept(&mut self, purpose: Purpose, text: String) {
        match (purpose, text.trim()) {
            (Purpose::Arguments, words) => self.set_arguments(words),
            (Purpose::Search, _) | (_, "") => {}
            (Purpose::Revision, revision) => {
                self.revision = revision.to_owned();
                self.project.changed_since = Some(self.revision.clone());
            }
            (Purpose::Path, path) => self.open(vec![Input::Run(path.into())]),
        }
    }
}

impl Prompt {
    fn text(&self) -> String {
        format!("{}{}", self.before, self.after)
    }

    /// Says whether the key was one for editing.
    fn edit(&mut self, key: KeyEvent) -> bool {
        let Prompt { before, after, .. } = self;
        let mut take_next = || (!after.is_empty()).then(|| after.remove(0));
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Char('u'), true) => before.clear(),
            (KeyCode::Char('w'), true) => {
                before.truncate(before.trim_end().rfind(' ').map_or(0, |at| at + 1))
            }
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => _ = before.pop(),
            (KeyCode::Delete, _) => _ = take_next(),
            (KeyCode::Right, _) => before.extend(take_next()),
            (KeyCode::Left, _) => {
                before.pop().into_iter().for_each(|letter| after.insert(0, letter))
            }
            (KeyCode::Home, _) | (KeyCode::Char('a'), true) => {
                after.insert_str(0, &std::mem::take(before))
            }
            (KeyCode::End, _) | (KeyCode::Char('e'), true) => {
                before.push_str(&std::mem::take(after))
            }
            (KeyCode::Char(letter), false) => before.push(letter),
            _ => return false,
        }
        true
    }

    /// Returns where the cursor is, and what is left of the line.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect) -> (Position, Rect) {
        let label = match self.purpose {
            Purpose::Search => "Search: ",
            Purpose::Arguments => "Arguments: ",
            Purpose::Revision => "Lines changed since the git revision: ",
            Purpose::Path => "Path of a run's JSON, or @NAME: ",
        };
        let rest = canvas.put(area, Span::styled(label, KEY));
        let rest = canvas.put(rest, tail(&self.before, rest.width.saturating_sub(1)));
        (rest.as_position(), canvas.put(rest, self.after.as_str()))
    }
}

impl Menu {
    pub fn draw(&mut self, canvas: &mut Canvas, screen: Rect) {
        let widest = |text: fn(&Choice) -> &str| {
            self.choices.iter().map(|choice| text(choice).width()).max().unwrap_or(0).min(200)
                as u16
        };
        let (labels, details) = (widest(|choice| &choice.label), widest(|choice| &choice.detail));
        let width = (labels + details + 4).max(self.title.width() as u16 + 4);
        let area = frame(canvas, screen, &self.title, width, self.choices.len());
        let table = Table::new(
            area,
            [Column::text("", labels.min(area.width * 3 / 5)), Column::stretch("", 1)],
        );
        self.list.draw(canvas, area, self.choices.len(), Focus::ONLY, |canvas, cells, index| {
            let Choice { label, detail, .. } = &self.choices[index];
            table.row(canvas, cells, [label.as_str().into(), Line::styled(detail, MUTED)]);
            canvas.on_click(cells, [Action::Move(Motion::To(index)), Action::Open]);
        });
    }
}

/// Clears a box in the middle of the screen, and returns its inside. A click outside it goes back.
pub fn frame(canvas: &mut Canvas, screen: Rect, title: &str, width: u16, rows: usize) -> Rect {
    let width = width.saturating_add(2).min(screen.width);
    let height = (rows + 2).min(screen.height.into()) as u16;
    let (x, y) = (screen.x + (screen.width - width) / 2, screen.y + (screen.height - height) / 3);
    let area = Rect::new(x, y, width, height);
    for position in screen.positions() {
        let symbol = canvas.buffer[position].symbol().to_owned();
        canvas.buffer[position].reset();
        canvas.buffer[position].set_symbol(&symbol).set_style(MUTED);
    }
    canvas.on_click(screen, [Action::Back]);
    canvas.on_click(area, []);
    canvas.fill(area, " ", PLAIN);
    let border = Block::bordered().border_type(BorderType::Rounded).border_style(ACCENT);
    let inside = border.inner(area);
    border.render(area, canvas.buffer);
    canvas
        .put(crate::canvas::inset(area, 2), Span::styled(format!(" {title} "), BOLD.patch(ACCENT)));
    inside
}
