//! Turns keys and clicks into actions.

use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyEvent, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::App;
use crate::Runnable;
use crate::job::Mode;
use crate::keys::{self, Action, Binding, Motion};

const DOUBLE_CLICK: Duration = Duration::from_millis(400);
const WHEEL_ROWS: isize = 3;

/// In the order in which they get a key.
pub struct Bindings {
    pub view: Vec<Binding>,
    pub measuring: Vec<Binding>,
    pub general: Vec<Binding>,
}

impl Bindings {
    pub fn all(self) -> Vec<Binding> {
        [self.view, self.measuring, self.general].concat()
    }
}

impl App {
    pub fn handle(&mut self, event: Event) {
        self.project.workers.start_frame();
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.press(key),
            Event::Mouse(mouse) => self.point(mouse),
            Event::Paste(text) => self.paste(&text),
            _ => {}
        }
    }

    fn press(&mut self, key: KeyEvent) {
        self.message = None;
        if keys::name(key) == "Ctrl-c" {
            self.act(Action::Quit);
        } else if self.dialog.is_some() {
            self.press_in_dialog(key);
        } else if let Some(action) = keys::action(&self.bindings().all(), key) {
            self.act(action);
        }
    }

    fn point(&mut self, mouse: MouseEvent) {
        let position = Position::new(mouse.column, mouse.row);
        let mut actions = self.hits.at(position).to_vec();
        let mut scroll = |action| {
            actions.retain(|action| matches!(action, Action::Focus(_)));
            actions.push(action);
        };
        match mouse.kind {
            MouseEventKind::ScrollDown => scroll(Action::Move(Motion::Rows(WHEEL_ROWS))),
            MouseEventKind::ScrollUp => scroll(Action::Move(Motion::Rows(-WHEEL_ROWS))),
            MouseEventKind::Down(MouseButton::Right) => actions = vec![Action::Back],
            MouseEventKind::Down(MouseButton::Left) => {
                let last = self.last_click.replace((position, Instant::now()));
                let repeats =
                    last.is_some_and(|(at, time)| at == position && time.elapsed() < DOUBLE_CLICK);
                // The first click may have scrolled another row under the pointer.
                if repeats && matches!(actions.last(), Some(Action::Move(_))) {
                    (actions, self.last_click) = (vec![Action::DoubleClick], None);
                }
            }
            _ => return,
        }
        self.message = None;
        for action in actions {
            if self.dialog.is_some() { self.act_in_dialog(action) } else { self.act(action) }
        }
    }

    pub(super) fn bindings(&mut self) -> Bindings {
        let is_watching = self.watch.is_some();
        let (view, cx) = self.view();
        let (subject, mut measuring) = (cx.subject, Vec::new());
        if cx.job.is_some() {
            measuring
                .push(Binding::new("x", Action::Cancel, "Cancel the measurement").hint("cancel"));
        }
        if subject.runnable.is_some() {
            let mode = view.mode(&cx);
            let hint = if mode == Mode::Everything { "measure all" } else { "measure" };
            let watch = if is_watching { "stop watching" } else { "watch" };
            measuring.extend([
                Binding::new("r", Action::Measure(mode), "Measure what this view shows").hint(hint),
                Binding::new("w", Action::Watch, "Do so at every save, or stop").hint(watch),
            ]);
            if let Some(Runnable::Program { .. }) = subject.runnable {
                let arguments =
                    Binding::new("a", Action::Arguments, "Change the program's arguments");
                measuring.push(if subject.results.is_empty() {
                    arguments.hint("arguments")
                } else {
                    arguments
                });
            }
            let modes = Mode::ALL.into_iter().filter(|&mode| subject.can_measure(mode));
            measuring.extend(
                modes.map(|mode| Binding::new(mode.key(), Action::Measure(mode), mode.purpose())),
            );
        }
        let has_place = view.place(&cx).is_some();
        let mut view = view.keys(&cx);
        let mut general = [keys::moving(), keys::everywhere()].concat();
        for binding in &mut general {
            let is_of_use = match binding.action() {
                Action::Edit => has_place,
                Action::Search | Action::Export => !view.is_empty(),
                _ => true,
            };
            binding.hint.take_if(|_| !is_of_use);
        }
        if cx.query.is_some() {
            view.retain(|binding| !matches!(binding.action(), Action::Find(_) | Action::Back));
            view.insert(0, Binding::next("Next match, previous match").hint("match"));
            view.insert(1, Binding::new("Esc", Action::Back, "End the search").hint("clear"));
        }
        Bindings { view, measuring, general }
    }
}
