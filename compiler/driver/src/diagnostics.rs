//! A program's diagnostics as the text that the user reads.

use nurl_syntax::diagnostic::{counted, render_human, render_json};
use nurl_syntax::{Diagnostic, SourceMap};

use crate::{BuildOptions, ErrorFormat};

/// Later errors mostly follow from earlier ones.
const MAX_ERRORS: usize = 20;

/// In source order, each once.
pub fn in_order(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics.sort_by_key(|diagnostic| (diagnostic.span.start, diagnostic.code.as_str()));
    diagnostics.dedup_by(|later, earlier| {
        (later.span.start, later.code) == (earlier.span.start, earlier.code)
    });
    diagnostics
}

/// With a closing count if any is an error.
pub fn render(diagnostics: Vec<Diagnostic>, sources: &SourceMap, options: &BuildOptions) -> String {
    let (mut text, mut errors) = (String::new(), 0);
    for diagnostic in &in_order(diagnostics) {
        errors += usize::from(diagnostic.is_error());
        match options.error_format {
            ErrorFormat::Json => text += &render_json(diagnostic, sources),
            ErrorFormat::Human if errors <= MAX_ERRORS => {
                text += &render_human(diagnostic, sources, options.colour)
            }
            ErrorFormat::Human => {}
        }
    }
    if errors > 0 && options.error_format == ErrorFormat::Human {
        text += &format!("error: aborting due to {}\n", counted(errors, "previous error"));
    }
    text
}
