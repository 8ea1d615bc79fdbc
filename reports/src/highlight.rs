//! Syntax colours for NURL and the C family, Rust included.

use std::ops::Range;

use crate::html::escape_into;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Comment,
    String,
    Number,
    Keyword,
}

impl Token {
    /// The HTML element that the page's style colours inside `.code`; short, as there are millions.
    fn element(self) -> &'static str {
        match self {
            Token::Comment => "i",
            Token::String => "q",
            Token::Number => "u",
            Token::Keyword => "b",
        }
    }
}

/// Takes a file's lines in order, since strings and comments run on from one to the next.
#[derive(Clone, Debug)]
pub struct Highlighter {
    nurl: bool,
    open: Option<(Token, &'static str)>,
}

impl Highlighter {
    pub fn for_path(path: &str) -> Self {
        Highlighter { nurl: path.ends_with(".nu"), open: None }
    }

    /// Calls `found` with the byte range of each coloured stretch of the line.
    pub fn line(&mut self, line: &str, mut found: impl FnMut(Token, Range<usize>)) {
        let mut at = 0;
        while at < line.len() {
            let (token, length) = self.next(&line.as_bytes()[at..]);
            if let Some(token) = token {
                found(token, at..at + length);
            }
            at += length;
        }
        // Only NURL's strings are taken to span lines, so that a stray quote spoils one line at most.
        self.open = self.open.filter(|&(_, closer)| closer != "\"");
    }

    /// Appends the line as escaped HTML, for an element of class `code`.
    pub fn html(&mut self, line: &str, out: &mut String) {
        let mut done = 0;
        self.line(line, |token, range| {
            escape_into(&line[done..range.start], out);
            out.extend(["<", token.element(), ">"]);
            done = range.end;
            escape_into(&line[range], out);
            out.extend(["</", token.element(), ">"]);
        });
        escape_into(&line[done..], out);
    }

    fn next(&mut self, rest: &[u8]) -> (Option<Token>, usize) {
        if let Some((token, closer)) = self.open {
            return self.enclosed(rest, 0, token, closer);
        }
        let word = |start: usize| {
            start
                + rest[start..]
                    .iter()
                    .take_while(|&&c| c.is_ascii_alphanumeric() || c == b'_')
                    .count()
        };
        match rest {
            [b'/', b'/', ..] => (Some(Token::Comment), rest.len()),
            [b'`', ..] if self.nurl => self.enclosed(rest, 1, Token::String, "`"),
            [0xe2, 0x86, 0x92, ..] if self.nurl => (Some(Token::Keyword), "→".len()),
            [b'@' | b'^' | b'?' | b'~' | b'$' | b':' | b';', ..] if self.nurl => {
                (Some(Token::Keyword), 1)
            }
            [b'/', b'*', ..] if !self.nurl => self.enclosed(rest, 2, Token::Comment, "*/"),
            [b'"', ..] if !self.nurl => self.enclosed(rest, 1, Token::String, "\""),
            [b'\'', b'\\', ..=0x7f, b'\'', ..] if !self.nurl => (Some(Token::String), 4),
            [b'\'', _, b'\'', ..] if !self.nurl => (Some(Token::String), 3),
            [b'#', b'a'..=b'z', ..] if !self.nurl => (Some(Token::Keyword), word(1)),
            [b'0'..=b'9', ..] => (Some(Token::Number), word(0)),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                (self.is_keyword(&rest[..word(0)]).then_some(Token::Keyword), word(0))
            }
            _ => (None, 1),
        }
    }

    fn enclosed(
        &mut self,
        rest: &[u8],
        mut at: usize,
        token: Token,
        closer: &'static str,
    ) -> (Option<Token>, usize) {
        while at < rest.len() {
            if rest[at..].starts_with(closer.as_bytes()) {
                self.open = None;
                return (Some(token), at + closer.len());
            }
            at += if closer == "\"" && rest[at] == b'\\' { 2 } else { 1 };
        }
        self.open = Some((token, closer));
        (Some(token), rest.len())
    }

    #[rustfmt::skip]
    fn is_keyword(&self, word: &[u8]) -> bool {
        if self.nurl {
            return matches!(word, b"T" | b"F" | b"Z" | b"pub" | b"simd" | b"inline" | b"unsafe" | b"break" | b"continue"
                | b"inout" | b"sink");
        }
        matches!(word, b"if" | b"else" | b"for" | b"while" | b"do" | b"loop" | b"switch" | b"case" | b"default" | b"match"
            | b"break" | b"continue" | b"return" | b"goto" | b"try" | b"catch" | b"throw" | b"new" | b"delete" | b"sizeof"
            | b"struct" | b"class" | b"union" | b"enum" | b"trait" | b"impl" | b"typedef" | b"template" | b"typename"
            | b"namespace" | b"using" | b"use" | b"mod" | b"fn" | b"let" | b"mut" | b"pub" | b"unsafe" | b"static" | b"const"
            | b"extern" | b"inline" | b"volatile" | b"auto" | b"void" | b"bool" | b"char" | b"short" | b"int" | b"long"
            | b"unsigned" | b"float" | b"double" | b"true" | b"false")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn html(path: &str, text: &str) -> String {
        let (mut highlighter, mut out) = (Highlighter::for_path(path), String::new());
        for line in text.lines() {
            highlighter.html(line, &mut out);
            out.push('|');
        }
        out
    }

    #[test]
    fn nurl_strings_span_lines_and_stay_text() {
        assert_eq!(
            html("a.nu", "^ `é<b>\n//` 12 // x"),
            "<b>^</b> <q>`é&lt;b&gt;</q>|<q>//`</q> <u>12</u> <i>// x</i>|"
        );
    }

    #[test]
    fn c_comments_span_lines_and_quotes_do_not() {
        assert_eq!(
            html("a.c", "/* a\nb */ if \"\\é\nx1"),
            "<i>/* a</i>|<i>b */</i> <b>if</b> <q>&quot;\\é</q>|x1|"
        );
    }
}
