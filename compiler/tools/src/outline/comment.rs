//! The comments that describe a file or a declaration, and the examples in them.

use nurl_syntax::{SourceFile, Token, TokenKind};

const EXAMPLE_INDENT: &str = "    ";

#[derive(Default)]
pub struct Comment {
    lines: Vec<Line>,
    /// It is written with `///`. Only then does indented text mean code.
    is_doc: bool,
}

/// Text with its place in the file.
#[derive(Clone)]
pub struct Line {
    pub number: u32,
    /// How many characters stand before the text.
    pub margin: usize,
    pub text: String,
}

pub enum Block {
    /// A paragraph of Markdown.
    Prose(String),
    Example(Vec<Line>),
    /// What is set off, but is no NURL to run.
    Verbatim(Vec<Line>),
}

impl Comment {
    /// The comment lines that end directly above the token at `at`.
    pub(super) fn above(file: &SourceFile, tokens: &[Token], at: usize) -> Self {
        let start = at.checked_sub(1).map_or(0, |before| file.range(tokens[before].span).end);
        let end = file.range(tokens[at].span).start;
        let mut gap: Vec<_> =
            (file.line_at(start).0..).zip(file.text()[start..end].split('\n')).collect();
        gap.pop();
        // What follows the token before on its line is about that.
        let own_lines = gap.get(usize::from(at > 0)..).unwrap_or_default();
        let count = own_lines.iter().rev().take_while(|line| !line.1.trim().is_empty()).count();
        Self::of(&own_lines[own_lines.len() - count..])
    }

    /// The file's first comment, unless it belongs to the declaration below it.
    pub(super) fn opening(file: &SourceFile, first: Token) -> Self {
        let gap: Vec<_> =
            (1..).zip(file.text()[..file.range(first.span).start].split('\n')).collect();
        let is_skipped =
            |line: &&(u32, &str)| line.1.trim().is_empty() || line.1.starts_with("// nurl fmt:");
        let gap = &gap[gap.iter().take_while(is_skipped).count()..];
        let count = gap.iter().take_while(|line| !line.1.trim().is_empty()).count();
        let stands_apart =
            count + 1 < gap.len() || matches!(first.kind, TokenKind::Dollar | TokenKind::End);
        if stands_apart { Self::of(&gap[..count]) } else { Self::default() }
    }

    fn of(written: &[(u32, &str)]) -> Self {
        let is_doc_line = |line: &str| {
            line.trim_start().strip_prefix("///").is_some_and(|rest| !rest.starts_with('/'))
        };
        let is_doc = written.iter().any(|line| is_doc_line(line.1));
        let lines =
            written.iter().filter(|line| is_doc == is_doc_line(line.1)).map(|&(number, line)| {
                let text = line.trim_start().trim_start_matches('/');
                let text = text.strip_prefix(' ').unwrap_or(text);
                Line { number, margin: line.len() - text.len(), text: text.trim_end().to_owned() }
            });
        Comment { lines: lines.collect(), is_doc }
    }

    /// The NURL blocks of a Markdown page.
    pub fn examples_in_markdown(page: &str) -> Vec<Vec<Line>> {
        let page = page.strip_prefix('\u{feff}').unwrap_or(page);
        let lines = (1..).zip(page.lines()).map(|(number, text)| Line {
            number,
            margin: 0,
            text: text.into(),
        });
        let (lines, mut examples): (Vec<_>, _) = (lines.collect(), Vec::new());
        let mut rest = &lines[..];
        while !rest.is_empty() {
            let (language, inside, after) = fenced(rest).unwrap_or(("", &[], &rest[1..]));
            examples.extend((language == "nurl").then(|| inside.to_vec()));
            rest = after;
        }
        examples
    }

    pub fn blocks(&self) -> Vec<Block> {
        let is_indented =
            |line: &Line| line.text.starts_with(EXAMPLE_INDENT) || line.text.starts_with('\t');
        // A result that went unchecked for want of an indent would mislead.
        let is_code = |line: &Line| {
            is_indented(line) || line.text.contains(" // =>") && !line.text.contains("`// =>")
        };
        let code = |lines: &[Line], runs| {
            if runs { Block::Example(lines.to_vec()) } else { Block::Verbatim(lines.to_vec()) }
        };
        let (mut rest, mut blocks) = (&self.lines[..], Vec::new());
        while let Some(first) = rest.first() {
            if let Some((language, inside, after)) = fenced(rest) {
                blocks.push(code(inside, self.is_doc && matches!(language, "" | "nurl")));
                rest = after;
                continue;
            }
            let goes_on = |at: &usize| match &rest[*at..] {
                [line, next, ..] if line.text.is_empty() => is_code(first) && is_code(next),
                [line, ..] => {
                    !line.text.is_empty()
                        && is_code(line) == is_code(first)
                        && fence_of(line).is_none()
                }
                [] => false,
            };
            let count = if first.text.is_empty() {
                1
            } else {
                1 + (1..rest.len()).take_while(goes_on).count()
            };
            let (lines, after) = rest.split_at(count);
            if is_code(first) {
                blocks.push(code(lines, self.is_doc));
            } else if !first.text.is_empty() {
                blocks.push(Block::Prose(
                    lines.iter().map(|line| &*line.text).collect::<Vec<_>>().join("\n"),
                ));
            }
            rest = after;
        }
        blocks
    }
}

/// The run of backticks or tildes that makes a line a fence, and what follows it.
fn fence_of(line: &Line) -> Option<(&str, &str)> {
    let text = line.text.trim();
    let mark = text.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (fence, rest) = text.split_at(text.len() - text.trim_start_matches(mark).len());
    (fence.len() >= 3 && !rest.contains('`')).then_some((fence, rest.trim()))
}

/// If the first line opens a fence: its language, the lines inside, and those after it.
fn fenced(lines: &[Line]) -> Option<(&str, &[Line], &[Line])> {
    let (opener, language) = fence_of(lines.first()?)?;
    let closes = |line: &Line| {
        fence_of(line).is_some_and(|(fence, rest)| fence.starts_with(opener) && rest.is_empty())
    };
    let end = lines[1..].iter().position(closes).map_or(lines.len(), |inside| inside + 1);
    Some((language, &lines[1..end], lines.get(end + 1..).unwrap_or_default()))
}
