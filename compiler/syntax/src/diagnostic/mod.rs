//! Errors and warnings, as values.

mod code;
mod grouping;
mod human;
mod json;

pub use code::Code;
pub use grouping::grouping;
pub use human::{inert, render_human};
pub use json::render_json;

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn word(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

/// Boxed, so that a `Result` that holds one stays small.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Details {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    /// Where the symptom is.
    pub span: Span,
    /// Other places that explain it.
    pub labels: Vec<(Span, String)>,
    pub notes: Vec<String>,
    pub help: Option<String>,
    /// Text to put in place of a span.
    pub fix: Option<(Span, String)>,
}

impl std::ops::Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl Diagnostic {
    pub fn error(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            severity: Severity::Error,
            code,
            message: message.into(),
            span,
            labels: Vec::new(),
            notes: Vec::new(),
            help: None,
            fix: None,
        }))
    }

    pub fn warning(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self::error(code, span, message).as_warning()
    }

    pub fn as_warning(mut self) -> Self {
        self.0.severity = Severity::Warning;
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        if span != Span::NONE {
            self.0.labels.push((span, text.into()));
        }
        self
    }

    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.0.notes.push(text.into());
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.0.help = Some(text.into());
        self
    }

    pub fn fix(mut self, span: Span, replacement: impl Into<String>) -> Self {
        let replacement = replacement.into();
        self.0.help.get_or_insert_with(|| format!("write {}", quoted(&replacement)));
        self.0.fix = Some((span, replacement));
        self
    }

    /// Makes `span` the symptom's place, and keeps the old one as a label.
    pub fn moved_to(mut self, span: Span, old_place: impl Into<String>) -> Self {
        let old = std::mem::replace(&mut self.0.span, span);
        self.label(old, old_place)
    }
}

/// Source text inside a message. A NURL string brings its own backticks.
pub fn quoted(source: &str) -> String {
    if source.contains('`') { source.to_owned() } else { format!("`{source}`") }
}

/// `1 operand`, `2 operands`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
