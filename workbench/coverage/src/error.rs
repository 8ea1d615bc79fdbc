//! What can go wrong.

use std::io;
use std::path::PathBuf;

use nurl_wb_model::coverage::Problem;

/// Nothing could be reported.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("bad pattern: {0}")]
    Pattern(#[from] globset::Error),
    #[error("no coverage data: found no .gcda file or lcov tracefile")]
    NothingFound,
    #[error(
        "no coverage data: found {0} .gcno file(s) but no .gcda file; a program writes those when \
         it exits, unless a signal or _exit ends it"
    )]
    NeverRan(usize),
    #[error("no usable coverage data:{}", .0.iter().map(|p| format!("\n  {p}")).collect::<String>())]
    NothingUsable(Vec<Problem>),
    #[error(
        "no line is left to report; check --include, --exclude and the exclusion markers, or give \
         --all for system and library files"
    )]
    NothingSelected,
    #[error("{0}")]
    Unreadable(Problem),
    #[error("cannot read the diff: {0}")]
    Patch(String),
}

impl ReadError {
    pub(crate) fn io(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.into(), cause }
    }
}

/// Why one input file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("the file is empty")]
    Empty,
    #[error("the file is truncated")]
    Truncated,
    #[error("not a {0} file")]
    WrongKind(&'static str),
    #[error(
        "format version `{0}` is not supported; gcc 8 to 16 and clang 15 onward write ones that are"
    )]
    Version(String),
    #[error("the file is damaged: {0}")]
    Damaged(&'static str),
    #[error(
        "stale: these counts come from another build than the .gcno file ({0}); delete the .gcda \
         files and run the program again"
    )]
    Stale(&'static str),
    #[error("found no .gcno file for these counts; name the folder that holds it too")]
    NoNotes,
    #[error("cannot read this {0} record")]
    Record(String),
}
