//! One object's counts, in the detail that gcov's annotated listing shows.

use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Listing {
    pub notes: PathBuf,
    /// `None` for an object that never ran.
    pub data: Option<PathBuf>,
    pub runs: u32,
    /// Only the layout of clang 15 to 19 counts programs.
    pub programs: Option<u32>,
    pub sources: Vec<ListedSource>,
}

#[derive(Clone, Debug)]
pub struct ListedSource {
    /// As the compiler wrote it.
    pub name: String,
    /// Where its text is.
    pub path: PathBuf,
    pub lines: Vec<ListedLine>,
    /// Functions that share their first line with another, by line and column.
    pub instances: Vec<Instance>,
}

#[derive(Clone, Debug)]
pub struct Instance {
    pub name: String,
    pub line: u32,
    pub end_line: u32,
    pub lines: Vec<ListedLine>,
}

#[derive(Clone, Copy, Debug)]
pub struct ListedLine {
    pub number: u32,
    pub count: u64,
    /// Only an exception leads here.
    pub exceptional: bool,
    pub has_unexecuted_block: bool,
}
