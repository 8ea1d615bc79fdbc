//! The whole workbench on an in-memory screen, over a project whose figures are made up.

mod behaviour;
mod project;
mod screens;

use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crossterm::event::{self, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::Position;

use crate::Setup;
use crate::app::App;
use crate::canvas::text_of;
use crate::workers::{Event, Workers};

struct Session {
    app: App,
    events: Receiver<Event>,
    terminal: Terminal<TestBackend>,
    /// The last frame. The backend's own copy keeps what a wide character has covered.
    screen: Buffer,
}

impl Session {
    fn start(setup: Setup, (width, height): (u16, u16)) -> Self {
        let (sender, events) = mpsc::channel();
        let mut app = App::new(setup, Workers::new(sender));
        app.set_clock(project::now);
        let terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        let mut session = Session { app, events, terminal, screen: Buffer::default() };
        session.settle();
        session
    }

    /// Draws until no worker has anything to add.
    fn settle(&mut self) {
        let deadline = Instant::now() + Duration::from_secs(120);
        loop {
            self.screen = self.terminal.draw(|frame| self.app.draw(frame)).unwrap().buffer.clone();
            while self.app.workers().are_busy() {
                assert!(Instant::now() < deadline, "a worker hangs");
                std::thread::sleep(Duration::from_millis(1));
            }
            let events: Vec<Event> = self.events.try_iter().collect();
            if events.is_empty() {
                return;
            }
            for event in events {
                match event {
                    Event::Update(update) => update(&mut self.app),
                    Event::Panicked(panic) => std::panic::resume_unwind(panic),
                    Event::Input(..) => unreachable!(),
                }
            }
        }
    }

    /// Each word is a key's name, or text to type.
    fn press(&mut self, words: &str) -> &mut Self {
        for key in words.split_whitespace().flat_map(key_codes) {
            self.app.handle(event::Event::Key(key.into()));
            self.settle();
        }
        self
    }

    fn resize(&mut self, (width, height): (u16, u16)) {
        self.terminal.backend_mut().resize(width, height);
        self.settle();
    }

    fn mouse(&mut self, kind: MouseEventKind, Position { x: column, y: row }: Position) {
        let modifiers = KeyModifiers::NONE;
        self.app.handle(event::Event::Mouse(MouseEvent { kind, column, row, modifiers }));
        self.settle();
    }

    fn click(&mut self, text: &str) -> &mut Self {
        self.mouse(MouseEventKind::Down(MouseButton::Left), self.find(text));
        self
    }

    fn buffer(&self) -> &Buffer {
        &self.screen
    }

    fn text(&self) -> String {
        text_of(self.buffer())
    }

    /// Where `text` first is.
    #[track_caller]
    fn find(&self, text: &str) -> Position {
        let screen = self.text();
        let found = (0..).zip(screen.lines()).find_map(|(y, line)| {
            Some(Position::new(line[..line.find(text)?].chars().count() as u16, y))
        });
        found.unwrap_or_else(|| panic!("no {text:?} in:\n{screen}"))
    }

    /// Asserts that one line holds these, in this order.
    #[track_caller]
    fn shows(&mut self, parts: &[&str]) -> &mut Self {
        let holds = |line: &str| {
            parts.iter().try_fold(line, |rest, part| Some(rest.split_once(part)?.1)).is_some()
        };
        assert!(self.text().lines().any(holds), "no line with {parts:?} in:\n{}", self.text());
        self
    }

    #[track_caller]
    fn lacks(&mut self, text: &str) -> &mut Self {
        assert!(!self.text().contains(text), "{text:?} is in:\n{}", self.text());
        self
    }
}

fn key_codes(word: &str) -> Vec<KeyCode> {
    use KeyCode::*;
    let named = [Enter, Esc, Up, Down, Left, Right, Tab, BackTab, PageUp, PageDown, Backspace];
    match named.into_iter().find(|code| format!("{code:?}") == word) {
        Some(code) => vec![code],
        None if word == "Space" => vec![Char(' ')],
        None => word.chars().map(Char).collect(),
    }
}
