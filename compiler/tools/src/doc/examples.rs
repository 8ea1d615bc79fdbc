//! Finds the examples in a source, and what their comments expect of them.

use nurl_driver::{BuildError, BuildOptions};

use super::Source;
use crate::outline::{Block, Comment, Line};
use crate::testing::{Expected, test_functions};

const RESULT_OPENER: &str = "( _is ";

pub struct Example {
    pub name: String,
    /// Without comments. Each that has a result is wrapped in `_is`.
    pub lines: Vec<Line>,
    pub expected: Expected,
    pub flags: Vec<String>,
}

pub fn examples_of(source: &Source, options: &BuildOptions) -> Result<Vec<Example>, BuildError> {
    let mut found = Vec::new();
    if source.is_markdown() {
        let blocks = Comment::examples_in_markdown(&source.text()?);
        found.extend(blocks.into_iter().map(|lines| (None, lines)));
    } else {
        let outline = source.outline(options)?;
        let comments = outline.all_items().map(|item| (Some(item.name.clone()), &item.comment));
        for (name, comment) in [(None, &outline.summary)].into_iter().chain(comments) {
            found.extend(comment.blocks().into_iter().filter_map(|block| match block {
                Block::Example(lines) => Some((name.clone(), lines)),
                _ => None,
            }));
        }
    }
    found.retain(|example| !example.1.is_empty());
    let mut taken = std::collections::HashSet::new();
    let example = |(name, lines): (Option<String>, Vec<Line>)| {
        let line = lines[0].number;
        let name = match name {
            Some(name) if taken.insert(name.clone()) => name,
            Some(name) => format!("{name} at line {line}"),
            None => format!("line {line}"),
        };
        Example::read(name, lines).map_err(|(line, cause)| {
            BuildError::Rejected(format!("{}:{line}: error: {cause}\n", source.name))
        })
    };
    found.into_iter().map(example).collect()
}

impl Example {
    /// Takes in what the comments expect. An error has its line.
    fn read(name: String, lines: Vec<Line>) -> Result<Self, (u32, &'static str)> {
        let mut example = Example { name, lines, expected: Expected::default(), flags: Vec::new() };
        let (mut in_string, mut open_before) = (false, vec![0]);
        for at in 0..example.lines.len() {
            let line = &mut example.lines[at];
            let (comment, opened) = split_comment(&mut line.text, &mut in_string);
            let (number, open) = (line.number, open_before[at] + opened);
            open_before.push(open);
            let expected = &mut example.expected;
            if let Some(result) = comment.strip_prefix("=>") {
                // It may end an expression of several lines, or stand on the line below one.
                let last = (0..=at).rfind(|&at| !example.lines[at].text.trim().is_empty());
                let last = last.ok_or((number, "this result follows no expression"))?;
                let first = (0..=last).rfind(|&at| open_before[at] <= open).unwrap_or(last);
                if example.lines[first].text.trim_start().starts_with([':', ';', '$'])
                    || example.lines[first].text.trim_start().starts_with("= ")
                {
                    return Err((
                        number,
                        "a result follows an expression, which has a line to itself",
                    ));
                }
                expected.results.push((example.lines[first].number, result.trim().to_owned()));
                example.lines[first].prefix(RESULT_OPENER);
                example.lines[last].text += " )";
                continue;
            }
            match comment.split_once(": ") {
                Some(("out", text)) => {
                    *expected.output.get_or_insert_default() += &(text.replace(" | ", "\n") + "\n")
                }
                Some(("status", status)) => {
                    expected.status =
                        status.parse().map_err(|_| (number, "a status is a number"))?
                }
                Some(("panic", message)) => expected.panic = Some(message.into()),
                Some(("error", codes)) => {
                    expected.errors.extend(codes.split(' ').map(|code| (number, code.into())))
                }
                Some(("flags", flags)) => example.flags.extend(flags.split(' ').map(str::to_owned)),
                _ => {}
            }
        }
        Ok(example)
    }

    /// How many of its first lines are declarations, with a function or a type among them.
    pub fn declarations(&self) -> Option<usize> {
        (1..self.lines.len()).rfind(|&count| {
            self.lines[count - 1].text.trim_end().ends_with('}')
                && test_functions(code(&self.lines[..count])).is_some()
        })
    }

    pub fn can_share_a_build(&self) -> bool {
        self.flags.is_empty() && self.expected.errors.is_empty() && self.declarations().is_none()
    }
}

pub fn code(lines: &[Line]) -> String {
    lines.iter().flat_map(|line| [&line.text, "\n"]).collect()
}

/// Cuts off the line's comment and gives its text, with the count of brackets that the code leaves open.
fn split_comment(line: &mut String, in_string: &mut bool) -> (String, i32) {
    let mut opened = 0;
    for (at, byte) in line.bytes().enumerate() {
        match byte {
            b'`' => *in_string = !*in_string,
            _ if *in_string => {}
            b'(' | b'{' => opened += 1,
            b')' | b'}' => opened -= 1,
            b'/' if line[at..].starts_with("//") => {
                return (line.split_off(at)[2..].trim().to_owned(), opened);
            }
            _ => {}
        }
    }
    (String::new(), opened)
}

impl Line {
    /// Puts text before the code, in its margin as far as there is room.
    fn prefix(&mut self, text: &str) {
        let code = self.text.trim_start();
        self.margin = (self.margin + self.text.len() - code.len()).saturating_sub(text.len());
        self.text = format!("{text}{code}");
    }
}
