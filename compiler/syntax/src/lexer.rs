//! Text to tokens. A fault is reported and stepped over, so one run finds them all.

use crate::TokenKind::{self, *};
use crate::{Code, Diagnostic, Interner, SourceFile, Span, Symbol, Token, flat_name, sym};

/// The last token is always [`TokenKind::End`].
pub fn lex(
    file: &SourceFile,
    names: &mut Interner,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Token> {
    let text = file.text();
    let mut lexer = Lexer { text, base: file.start(), at: 0, names, diagnostics };
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let mut starts_line = true;
    loop {
        starts_line |= lexer.skip_blanks();
        let start = lexer.at;
        let Some((kind, symbol)) = lexer.token() else { continue };
        tokens.push(Token { kind, starts_line, symbol, span: lexer.span_from(start) });
        starts_line = false;
        if kind == End {
            return tokens;
        }
    }
}

struct Lexer<'a> {
    text: &'a str,
    base: u32,
    at: usize,
    names: &'a mut Interner,
    diagnostics: &'a mut Vec<Diagnostic>,
}

fn starts_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

fn continues_word(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

impl Lexer<'_> {
    fn peek(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        let (bytes, mut at) = (self.text.as_bytes(), self.at);
        while bytes.get(at).is_some_and(|&byte| wanted(byte)) {
            at += 1;
        }
        self.at = at;
    }

    fn span_from(&self, start: usize) -> Span {
        Span { start: self.base + start as u32, end: self.base + self.at as u32 }
    }

    /// Returns whether a line ended.
    fn skip_blanks(&mut self) -> bool {
        let mut line_ended = false;
        loop {
            self.skip_while(|byte| byte == b' ');
            match self.peek(0) {
                b'\t' | b'\r' => self.at += 1,
                b'\n' => {
                    line_ended = true;
                    self.at += 1;
                }
                b'/' if self.peek(1) == b'/' => self.skip_comment(),
                _ => return line_ended,
            }
        }
    }

    /// Where lines end in a lone CR, the first comment would hide the rest of the file.
    fn skip_comment(&mut self) {
        let (start, rest) = (self.at, &self.text.as_bytes()[self.at..]);
        let comment = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
        self.at += comment.len();
        if memchr::memchr(b'\r', comment.trim_ascii_end()).is_some() {
            let message = "this comment goes on past a lone CR, which ends no line";
            let error =
                Diagnostic::error(Code::StrayCharacter, self.span_from(start).sigil(), message);
            self.diagnostics.push(error.help("save the file with LF or CRLF line ends"));
        }
    }

    fn token(&mut self) -> Option<(TokenKind, Symbol)> {
        if starts_word(self.peek(0)) {
            return Some(self.word());
        }
        let (kind, length) = match (self.peek(0), self.peek(1)) {
            (0, _) if self.at == self.text.len() => (End, 0),
            (b'0'..=b'9', _) | (b'-', b'0'..=b'9') => (self.number(), 0),
            (b'`', _) => return Some((Str, self.string())),
            (b'.', b'.') if self.peek(2) == b'.' => (Ellipsis, 3),
            (0xe2, 0x86) if self.peek(2) == 0x92 => (Arrow, 3),
            (b'-' | b'=', b'>') => (self.ascii_arrow(), 0),
            (b'=', b'=') => (EqEq, 2),
            (b'!', b'=') => (NotEq, 2),
            (b'<', b'=') => (LessEq, 2),
            (b'>', b'=') => (GreaterEq, 2),
            (b'<', b'<') => (Shl, 2),
            (b'>', b'>') => (Shr, 2),
            (b'^', b'^') => (CaretCaret, 2),
            (b'?', b'?') => (QuestionQuestion, 2),
            (b'&', b'&') => (AmpAmp, 2),
            (b'|', b'|') => (PipePipe, 2),
            (first, _) => match punctuation(first) {
                Some(kind) => (kind, 1),
                None => return self.stray(),
            },
        };
        self.at += length;
        Some((kind, sym::EMPTY))
    }

    fn word(&mut self) -> (TokenKind, Symbol) {
        let start = self.at;
        self.skip_while(continues_word);
        let first_end = self.at;
        while self.peek(0) == b':' && self.peek(1) == b':' && starts_word(self.peek(2)) {
            self.at += 2;
            self.skip_while(continues_word);
        }
        let word = &self.text[start..self.at];
        let symbol = if self.at == first_end {
            self.names.intern(word)
        } else {
            self.names.intern(&flat_name(word))
        };
        let kind = match symbol {
            sym::TRUE | sym::FALSE => Bool,
            sym::SIZE => SizeOf,
            sym::PUB => Pub,
            sym::SIMD => Simd,
            sym::INLINE => Inline,
            sym::UNSAFE => Unsafe,
            sym::BREAK => Break,
            sym::CONTINUE => Continue,
            _ if symbol.is_type_keyword() => TypeKeyword,
            _ => Ident,
        };
        (kind, symbol)
    }

    fn number(&mut self) -> TokenKind {
        let start = self.at;
        self.at += usize::from(self.peek(0) == b'-');
        let radix = match (self.peek(0), self.peek(1)) {
            (b'0', b'x' | b'X') if self.peek(2).is_ascii_hexdigit() => 16,
            (b'0', b'b' | b'B') if matches!(self.peek(2), b'0' | b'1') => 2,
            _ => 10,
        };
        self.at += if radix == 10 { 0 } else { 2 };
        self.skip_while(|byte| char::from(byte).is_digit(radix));
        let mut kind = Int;
        if radix == 10 && self.peek(0) == b'.' && self.peek(1).is_ascii_digit() {
            kind = Float;
            self.at += 1;
            self.skip_while(|byte| byte.is_ascii_digit());
            let signed = usize::from(matches!(self.peek(1), b'+' | b'-'));
            if matches!(self.peek(0), b'e' | b'E') && self.peek(1 + signed).is_ascii_digit() {
                self.at += 1 + signed;
                self.skip_while(|byte| byte.is_ascii_digit());
            }
        }
        if continues_word(self.peek(0)) {
            self.skip_while(continues_word);
            // `1e9` is meant as a float, and a type error on top would mislead.
            if self.text[start..self.at].parse::<f64>().is_ok() {
                kind = Float;
            }
            let message = format!("`{}` is not a number", &self.text[start..self.at]);
            let help = "numbers have no `_` and no suffix, and a float has digits on both sides of its point: `1.0e9`";
            self.diagnostics.push(
                Diagnostic::error(Code::BadNumber, self.span_from(start), message).help(help),
            );
        }
        kind
    }

    fn string(&mut self) -> Symbol {
        let start = self.at;
        let rest = &self.text[start + 1..];
        let Some(length) = memchr::memchr(b'`', rest.as_bytes()) else {
            self.at = self.text.len();
            let opener = self.span_from(start).sigil();
            let error =
                Diagnostic::error(Code::UnclosedString, opener, "this string is never closed");
            self.diagnostics.push(error.help("end it with a backtick; a string cannot hold one"));
            return sym::EMPTY;
        };
        self.at += length + 2;
        let written = &rest[..length];
        match memchr::memchr2(b'\\', b'\r', written.as_bytes()) {
            Some(_) => self.names.intern(&unescape(written)),
            None => self.names.intern(written),
        }
    }

    fn ascii_arrow(&mut self) -> TokenKind {
        self.at += 2;
        let span = self.span_from(self.at - 2);
        let message = format!("`{}` is not an arrow", &self.text[self.at - 2..self.at]);
        let error = Diagnostic::error(Code::AsciiArrow, span, message);
        self.diagnostics.push(error.help("write `→`, or let `nurl fmt` do it").fix(span, "→"));
        Arrow
    }

    /// A character of another language. Quoted text stands in for the value that was meant.
    fn stray(&mut self) -> Option<(TokenKind, Symbol)> {
        let start = self.at;
        let found = self.text[start..].chars().next()?;
        self.at += found.len_utf8();
        let line = self.text[self.at..].lines().next().unwrap_or_default();
        let quoted =
            line.find(found).filter(|_| matches!(found, '"' | '\'')).map(|end| &line[..end]);
        self.at += quoted.map_or(0, |text| text.len() + 1);
        let span = self.span_from(start);
        let error = |message: &str| Diagnostic::error(Code::StrayCharacter, span, message);
        let (diagnostic, stand_in) = match (found, quoted) {
            ('\'', Some(text)) if text.len() == 1 => (
                error("there are no character literals").fix(span, text.as_bytes()[0].to_string()),
                Some(Int),
            ),
            (_, Some(text)) => {
                (error("strings stand between backticks").fix(span, format!("`{text}`")), Some(Str))
            }
            (',', _) => (error("there are no commas").help("spaces alone separate items"), None),
            _ => (error(&format!("{found:?} cannot stand outside a string or comment")), None),
        };
        self.diagnostics.push(diagnostic);
        stand_in.map(|kind| (kind, sym::EMPTY))
    }
}

fn punctuation(byte: u8) -> Option<TokenKind> {
    Some(match byte {
        b'+' => Plus,
        b'-' => Minus,
        b'*' => Star,
        b'/' => Slash,
        b'%' => Percent,
        b'<' => Less,
        b'>' => Greater,
        b'=' => Eq,
        b'!' => Bang,
        b'?' => Question,
        b'&' => Amp,
        b'|' => Pipe,
        b'^' => Caret,
        b'~' => Tilde,
        b'\\' => Backslash,
        b':' => Colon,
        b';' => Semicolon,
        b'@' => At,
        b'#' => Hash,
        b'.' => Dot,
        b'$' => Dollar,
        b'(' => OpenParen,
        b')' => CloseParen,
        b'{' => OpenBrace,
        b'}' => CloseBrace,
        b'[' => OpenBracket,
        b']' => CloseBracket,
        _ => return None,
    })
}

/// A line end inside a string is LF however the file was saved.
fn unescape(written: &str) -> String {
    let mut text = String::with_capacity(written.len());
    let mut characters = written.chars().peekable();
    while let Some(character) = characters.next() {
        let escaped = match (character, characters.peek()) {
            ('\\', Some('n')) | ('\r', Some('\n')) => Some('\n'),
            ('\\', Some('t')) => Some('\t'),
            ('\\', Some('r')) => Some('\r'),
            ('\\', Some('\\')) => Some('\\'),
            _ => None,
        };
        if escaped.is_some() {
            characters.next();
        }
        text.push(escaped.unwrap_or(character));
    }
    text
}
