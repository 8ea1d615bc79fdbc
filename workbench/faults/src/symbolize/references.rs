//! Finds the places in a line of text that name an address in a binary.

use std::ops::Range;

use crate::frame_text::{SourceText, hex};

#[derive(Debug, PartialEq, Eq)]
pub struct Reference<'a> {
    /// Where its text ends.
    pub end: usize,
    /// The module's name ends this text; where it starts is known only for `Form::Bracketed`.
    pub module: &'a str,
    pub form: Form<'a>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Form<'a> {
    /// `(MODULE+0x1f) (BuildId: 11f2)`, of the sanitizers and NURL.
    Bracketed { offset: u64, build_id: Option<&'a str> },
    /// `MODULE+0x1f`
    Bare { offset: u64 },
    /// glibc's `MODULE(SYMBOL+0x1f)[0x55d0]`, `MODULE(+0x1f)[0x55d0]` or `MODULE[0x40111f]`: a
    /// return address.
    Glibc { symbol: Option<&'a str>, offset: u64 },
}

pub fn find(line: &str) -> Vec<Reference<'_>> {
    let mut found: Vec<Reference> = Vec::new();
    for (at, _) in line.match_indices("0x") {
        let from = found.last().map_or(0, |last| last.end);
        if at >= from {
            found.extend(reference_at(line, from, number_at(line, at)));
        }
    }
    // What an earlier pass has resolved stays as it is.
    found.retain(|reference| !line[reference.end..].starts_with(" in "));
    found
}

/// `  12:     0x55d0c8a4f2b1 - NAME`: an address in the process, and where the name ends.
pub fn rust_frame(line: &str) -> Option<(u64, usize)> {
    line.match_indices("0x").find_map(|(at, _)| {
        let number = number_at(line, at);
        let index = line[..at].strip_suffix(' ')?.trim_end().strip_suffix(':')?;
        let name = line[number.end..].strip_prefix(" - ")?;
        let name_length = name.find(['\x1b', '\r', '\n']).unwrap_or(name.len());
        let is_frame = index.ends_with(|c: char| c.is_ascii_digit()) && !name.contains(" at ");
        Some((hex(&line[number]).filter(|_| is_frame)?, line.len() - name.len() + name_length))
    })
}

fn number_at(line: &str, at: usize) -> Range<usize> {
    at..at + 2 + line[at + 2..].bytes().take_while(u8::is_ascii_hexdigit).count()
}

fn reference_at(line: &str, from: usize, number: Range<usize>) -> Option<Reference<'_>> {
    let (before, after) = (&line[from..number.start], &line[number.end..]);
    let offset = hex(&line[number.clone()])?;
    if let Some(before) = before.strip_suffix('[').filter(|_| after.starts_with(']')) {
        let module = before.trim_end_matches(' ').trim_end_matches("()");
        let form = Form::Glibc { symbol: None, offset };
        return Some(Reference { end: number.end + 1, module, form });
    }
    let before = before.strip_suffix('+')?;
    let Some(after) = after.strip_prefix(')') else {
        return Some(Reference { end: number.end, module: before, form: Form::Bare { offset } });
    };
    let open = matching_bracket(before)?;
    let (outside, inside) = (&before[..open], &before[open + 1..]);
    let absolute = after.strip_prefix(' ').unwrap_or(after).strip_prefix("[0x");
    if let Some((_, rest)) = absolute.and_then(|digits| digits.split_once(']')) {
        let form = Form::Glibc { symbol: Some(inside).filter(|name| !name.is_empty()), offset };
        return Some(Reference { end: line.len() - rest.len(), module: outside, form });
    }
    // ThreadSanitizer gives the module even where it has the line.
    if SourceText::parse(outside.trim_end()).is_some() && outside.contains('#') {
        return None;
    }
    let identified = after.strip_prefix(" (BuildId: ").and_then(|rest| rest.split_once(')'));
    let (build_id, rest) = identified.map_or((None, after), |(id, rest)| (Some(id), rest));
    let form = Form::Bracketed { offset, build_id };
    Some(Reference { end: line.len() - rest.len(), module: inside, form })
}

/// The `(` that the end of the text lies inside; a path may have brackets of its own.
fn matching_bracket(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.bytes().rposition(|byte| {
        depth += i32::from(byte == b')') - i32::from(byte == b'(');
        depth < 0
    })
}

/// The ways to read the end of a text as a path, shortest first: it may have spaces.
pub fn path_candidates(text: &str) -> impl Iterator<Item = &str> {
    const MOST: usize = 8;
    let after_colour = text.rsplit_once('\x1b').and_then(|(_, code)| code.split_once('m'));
    let text = after_colour.map_or(text, |(_, rest)| rest);
    let starts = text
        .rmatch_indices([' ', '\t', '\r', '\u{feff}', '"', '\'', '=', '[', '<'])
        .map(|(at, mark)| at + mark.len());
    starts.chain([0]).map(|start| &text[start..]).filter(|path| !path.is_empty()).take(MOST)
}
