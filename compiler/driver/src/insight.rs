//! What the compiler inferred and decided, for tools that show it beside the source.

use std::path::{Path, PathBuf};

use nurl_mir::{EventKind, Insight};
use nurl_sema::Program;

use crate::{BuildError, BuildOptions, Input, load, render};

/// A deep copy that the program did not ask for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct HiddenCopy {
    /// Canonical.
    pub path: PathBuf,
    pub line: u32,
    pub column: u32,
    /// Such as "deep copy of `name` (String)".
    pub what: String,
}

/// Checks a program, and hands over an insight into each of its own functions.
pub fn inspect<T>(
    input: Input,
    options: &BuildOptions,
    finish: impl FnOnce(&Program, Vec<Insight>) -> T,
) -> Result<T, BuildError> {
    load(input, options, |program| {
        program.check();
        match nurl_mir::explain(program) {
            Some(insights) => Ok(finish(program, insights)),
            None => Err(BuildError::Rejected(render(
                program.diagnostics.clone(),
                &program.sources,
                options,
            ))),
        }
    })
}

/// Those in all of a program's own files, sorted.
pub fn hidden_copies(main: &Path, options: &BuildOptions) -> Result<Vec<HiddenCopy>, BuildError> {
    inspect(Input::File(main), options, |program, insights| {
        let events = insights.into_iter().flat_map(|insight| insight.events);
        let copies = events.filter(|event| event.kind == EventKind::Copy).map(|event| {
            let at = program.sources.position(event.span);
            let path = program.sources[at.file].path.clone();
            HiddenCopy { path, line: at.line, column: at.column, what: event.text }
        });
        copies.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    })
}
