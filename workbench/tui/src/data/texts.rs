//! Source files, read and coloured by workers.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::SystemTime;

use nurl_wb_reports::highlight::Highlighter;
use nurl_wb_reports::{SourceFile, Sources};
use ratatui::text::{Line, Span};
use rustc_hash::FxHashMap;

use crate::canvas::first_chars;
use crate::search::{Direction, Query};
use crate::theme;
use crate::workers::{Later, Workers};

const MAX_FILES: usize = 256;
/// The highlighter's state is kept, and a search looks, once for this many lines.
const BLOCK: u32 = 32;
const TAB_STOP: usize = 4;
/// More than anyone scrolls to.
const MAX_COLUMNS: usize = 2_000;

type Slot = Later<Option<Arc<Text>>>;

#[derive(Default)]
pub struct Texts(RefCell<FxHashMap<String, Rc<Slot>>>);

pub enum Lookup {
    Found(Arc<Text>),
    Reading,
    Missing,
}

pub struct Text {
    pub file: SourceFile,
    pub modified: Option<SystemTime>,
    path: String,
    states: Later<Vec<Highlighter>>,
}

impl Texts {
    pub fn get(&self, path: &str, sources: &Arc<Sources>, workers: &Workers) -> Lookup {
        let mut files = self.0.borrow_mut();
        if files.len() >= MAX_FILES && !files.contains_key(path) {
            files.clear();
        }
        let (path, sources) = (path.to_owned(), sources.clone());
        let read = files.entry(path.clone()).or_default().get(workers, move || {
            let modified = sources.on_disk(&path).metadata().and_then(|file| file.modified()).ok();
            Some(Arc::new(Text {
                file: sources.read(&path)?,
                modified,
                path,
                states: Later::default(),
            }))
        });
        match read {
            Some(Some(text)) => Lookup::Found(text.clone()),
            Some(None) => Lookup::Missing,
            None => Lookup::Reading,
        }
    }

    /// After the files may have changed.
    pub fn forget(&self) {
        self.0.borrow_mut().clear();
    }
}

impl Text {
    /// The lines from `first` on. Until a worker has been through a long file, they are coloured as
    /// if it began there.
    pub fn lines<'a>(
        self: &'a Arc<Self>,
        first: u32,
        workers: &Workers,
    ) -> impl Iterator<Item = Line<'static>> + use<'a> {
        let (this, block) = (self.clone(), first.saturating_sub(1) / BLOCK);
        let states = self.states.get(workers, move || this.states());
        let known = states.and_then(|states| states.get(block as usize)).cloned();
        let mut highlighter = known.unwrap_or_else(|| Highlighter::for_path(&self.path));
        for line in (block * BLOCK + 1..first).map_while(|number| self.file.line(number)) {
            highlighter.line(line, |_, _| {});
        }
        let lines = (first..=u32::MAX).map_while(|number| self.file.line(number));
        lines.map(move |line| colored(line, &mut highlighter))
    }

    /// One line without its indentation.
    pub fn excerpt(&self, number: u32) -> Option<Line<'static>> {
        let line = first_chars(self.file.line(number)?.trim_start(), MAX_COLUMNS);
        Some(colored(line, &mut Highlighter::for_path(&self.path)))
    }

    pub fn find(&self, query: &Query, from: u32, direction: Direction) -> Option<u32> {
        let mut judged = (u32::MAX, false);
        let count = self.file.line_count() as usize;
        let lines = direction.positions(from.saturating_sub(1) as usize, count);
        lines.map(|index| index as u32 + 1).find(|&number| {
            let block = (number - 1) / BLOCK;
            if judged.0 != block {
                judged = (block, query.matches(self.block(block)));
            }
            judged.1 && self.file.line(number).is_some_and(|line| query.matches(line))
        })
    }

    fn block(&self, block: u32) -> &str {
        let text = self.file.text();
        let start = |block: u32| {
            let line = self.file.line(block * BLOCK + 1);
            line.map_or(text.len(), |line| line.as_ptr().addr() - text.as_ptr().addr())
        };
        &text[start(block)..start(block + 1)]
    }

    fn states(&self) -> Vec<Highlighter> {
        let mut highlighter = Highlighter::for_path(&self.path);
        let at_start = |block| {
            let before = highlighter.clone();
            self.block(block).lines().for_each(|line| highlighter.line(line, |_, _| {}));
            before
        };
        (0..self.file.line_count().div_ceil(BLOCK)).map(at_start).collect()
    }
}

fn colored(line: &str, highlighter: &mut Highlighter) -> Line<'static> {
    let shown = first_chars(line, MAX_COLUMNS).len();
    let (mut spans, mut done, mut column) = (Vec::new(), 0, 0);
    let mut push = |end: usize, style| {
        let mut text = String::new();
        for letter in line[done..end.min(shown)].chars() {
            let copies = if letter == '\t' { TAB_STOP - column % TAB_STOP } else { 1 };
            text.extend(std::iter::repeat_n(if letter == '\t' { ' ' } else { letter }, copies));
            column += copies;
        }
        done = end.min(shown);
        spans.extend((!text.is_empty()).then(|| Span::styled(text, style)));
    };
    highlighter.line(line, |token, range| {
        push(range.start, theme::PLAIN);
        push(range.end, theme::token(token));
    });
    push(line.len(), theme::PLAIN);
    spans.into()
}
