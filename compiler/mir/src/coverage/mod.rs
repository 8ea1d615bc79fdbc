//! Coverage: a graph of each function's source lines and decisions, with a counter on every arc.
//!
//! gcov leaves some arcs uncounted and derives them from the others, which goes wrong as soon as control leaves a
//! function by a panic, an exit or a signal. Counting them all needs no such assumption.

mod files;
mod instrument;
mod outline;

use std::path::PathBuf;

use nurl_sema::Program;
use nurl_syntax::Span;

pub(crate) use files::{data_template, notes};
pub(crate) use instrument::instrument;
pub use outline::outline;

/// What a coverage build is asked for.
#[derive(Clone, Debug)]
pub struct Coverage {
    /// Where the program writes its counts.
    pub data_path: PathBuf,
    /// Functions from outside the program, which count as never run.
    pub others: Vec<Graph>,
}

/// One function as gcov sees it. Node 0 is the entry and node 1 the exit.
#[derive(Clone, Debug)]
pub struct Graph {
    name: String,
    pub file: PathBuf,
    line: u32,
    /// The source line of each node, if it has one.
    lines: Vec<Option<u32>>,
    /// In rising order of their sources, as their counters are.
    arcs: Vec<(u32, u32)>,
}

const ENTRY: u32 = 0;
const EXIT: u32 = 1;

impl Graph {
    fn new(program: &Program, name: String, span: Span) -> Self {
        let file = program.sources[program.sources.file_of(span)].path.clone();
        Self {
            name,
            file,
            line: program.sources.line(span),
            lines: vec![None; 2],
            arcs: Vec::new(),
        }
    }

    fn node(&mut self, line: Option<u32>) -> u32 {
        self.lines.push(line);
        self.lines.len() as u32 - 1
    }

    pub(crate) fn counter_count(&self) -> u32 {
        self.arcs.len() as u32
    }
}
