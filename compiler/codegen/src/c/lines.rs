//! A function's text, with the `#line` directives that tie it to its source.

use std::os::unix::ffi::OsStrExt;

use nurl_syntax::{SourceMap, Span};

use super::string_literal;

/// With directives, all that comes of one line of the source is one line of C.
pub(super) struct Lines<'a> {
    pub text: String,
    /// None without debug info.
    sources: Option<&'a SourceMap>,
    function: Span,
    /// Of the text's last line.
    written: u32,
    /// Of the next statement.
    wanted: u32,
}

impl<'a> Lines<'a> {
    pub fn new(sources: Option<&'a SourceMap>, function: Span) -> Self {
        let mut lines = Self { text: String::new(), sources, function, written: 1, wanted: 1 };
        lines.locate(function);
        lines.written = lines.wanted;
        lines
    }

    /// What goes before the function's first line.
    pub fn opening(&self) -> String {
        match self.sources {
            None => String::new(),
            Some(_) if self.function == Span::NONE => "#line 1 \"<generated>\"\n".into(),
            Some(sources) => {
                let path = sources[sources.file_of(self.function)].path.as_os_str().as_bytes();
                format!("#line {} {}\n", sources.line(self.function), string_literal(path))
            }
        }
    }

    /// A statement with no place in the function's file counts with the one before it.
    pub fn locate(&mut self, span: Span) {
        if let Some(sources) = self.sources
            && span != Span::NONE
            && self.function != Span::NONE
            && sources.file_of(span) == sources.file_of(self.function)
        {
            self.wanted = sources.line(span);
        }
    }

    pub fn push(&mut self, statement: std::fmt::Arguments) {
        match self.wanted {
            _ if self.sources.is_none() => self.text += "\n  ",
            line if line == self.written => self.text.push(' '),
            line if line == self.written + 1 => self.text += "\n  ",
            line => self.text += &format!("\n#line {line}\n  "),
        }
        self.written = self.wanted;
        let _ = std::fmt::Write::write_fmt(&mut self.text, statement);
    }
}
