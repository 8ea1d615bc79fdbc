//! Building blocks of terminal output. Styles are always written; the CLI strips them where unwanted.

use std::borrow::Cow;
use std::fmt::{Display, Write};

use anstyle::{AnsiColor, Style};
use nurl_wb_model::{Finding, Frame, Outcome, names};
use unicode_width::UnicodeWidthStr;

use crate::Sources;

/// In a stack. The JSON has all of it.
pub(crate) const LONGEST_NAME: usize = 100;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const PLACE: Style = AnsiColor::Cyan.on_default();

/// One line of a user's text with its control characters spelt out, so that it cannot drive the terminal.
pub fn inert(text: &str) -> Cow<'_, str> {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let active = |c: char| c.is_control() || reorders(c);
    if !text.contains(active) {
        return text.into();
    }
    let mut shown = String::new();
    for c in text.chars() {
        match c {
            '\t' => shown.push_str("    "),
            _ if active(c) => shown.extend(c.escape_default()),
            _ => shown.push(c),
        }
    }
    shown.into()
}

/// Like [`inert`], keeping the line breaks.
pub fn inert_lines(text: &str) -> String {
    text.lines().map(inert).collect::<Vec<_>>().join("\n")
}

/// At most `limit` characters, with an ellipsis where some were cut.
pub fn shortened(text: &str, limit: usize) -> Cow<'_, str> {
    match text.chars().nth(limit) {
        Some(_) => text.chars().take(limit.saturating_sub(1)).chain(['…']).collect(),
        None => text.into(),
    }
}

/// Inert text in a style.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", inert(&text.to_string()))
}

/// `pass`, `FAIL` or `ERROR`, in colour.
pub fn outcome(outcome: Outcome) -> String {
    match outcome {
        Outcome::Pass => paint(GOOD, "pass"),
        Outcome::Fail => paint(BAD.bold(), "FAIL"),
        Outcome::Unmeasured => paint(WARN.bold(), "ERROR"),
    }
}

/// One numbered line for each frame.
pub fn stack(frames: &[Frame], sources: &Sources) -> String {
    let mut out = String::new();
    for (index, frame) in frames.iter().enumerate() {
        let place = match (frame.location(), &frame.module) {
            (Some((file, line)), _) => {
                format!(" at {}", paint(PLACE, format!("{}:{line}", sources.short(file))))
            }
            (None, Some(module)) => {
                paint(DIM, format!(" in {}", module_place(module, frame.offset)))
            }
            (None, None) => String::new(),
        };
        let inlined = if frame.inlined { paint(DIM, " (inlined)") } else { String::new() };
        let _ = writeln!(
            out,
            "  {} {}{place}{inlined}",
            paint(DIM, format!("{index:>3}")),
            inert(&names::abbreviated(&frame.function, LONGEST_NAME))
        );
    }
    out
}

/// `libc.so.6+0x1a2b`
pub fn module_place(module: &str, offset: Option<u64>) -> String {
    let name = module.rsplit('/').next().unwrap_or(module);
    offset.map_or_else(|| name.to_owned(), |offset| format!("{name}+{offset:#x}"))
}

/// The frame's line, marked, with `context` lines either side. Empty when the source is missing.
pub fn excerpt(frame: &Frame, context: u32, sources: &Sources) -> String {
    let mut out = String::new();
    let Some((path, marked)) = frame.location() else { return out };
    let Some(file) = sources.get(path).filter(|file| file.line(marked).is_some()) else {
        return out;
    };
    for number in marked.saturating_sub(context)..=marked.saturating_add(context) {
        let Some(line) = file.line(number) else { continue };
        let (mark, style) =
            if number == marked { (paint(BAD, ">"), BOLD) } else { (" ".into(), PLAIN) };
        let _ = writeln!(
            out,
            "    {mark} {} {}",
            paint(DIM, format!("{number:>5} |")),
            paint(style, line)
        );
    }
    out
}

/// A finding with its stacks, and the source of the frame to blame in each.
pub fn finding(finding: &Finding, sources: &Sources) -> String {
    let explained = |frames: &[Frame], culprit: Option<&Frame>| {
        let source = culprit.map(|frame| excerpt(frame, 1, sources));
        stack(frames, sources) + &source.unwrap_or_default()
    };
    let times = if finding.count > 1 {
        paint(DIM, format!(" ({} times)", finding.count))
    } else {
        String::new()
    };
    let mut out =
        format!("{}: {}{times}\n", paint(BAD.bold(), &finding.kind), inert(finding.detail()));
    if finding.has_places() {
        out += &explained(&finding.stack, sources.blamed(finding));
    }
    for related in &finding.related {
        let _ = write!(
            out,
            "  {}\n{}",
            paint(BOLD, format!("{}:", related.label)),
            explained(&related.stack, sources.culprit(&related.stack))
        );
    }
    out
}

/// Aligned columns. Cells are made inert.
#[derive(Debug)]
pub struct Table {
    right_aligned: Vec<bool>,
    rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Debug)]
pub struct Cell(Style, String);

impl Cell {
    pub fn new(style: Style, text: impl Display) -> Self {
        Cell(style, inert(&text.to_string()).into_owned())
    }
}

impl<T: AsRef<str>> From<T> for Cell {
    fn from(text: T) -> Self {
        Cell::new(PLAIN, text.as_ref())
    }
}

impl Table {
    /// A heading that starts with `>` makes its column right-aligned. Empty headings print no line.
    pub fn new(headings: &[&str]) -> Self {
        let titles: Vec<Cell> = headings
            .iter()
            .map(|heading| Cell::new(BOLD, heading.trim_start_matches('>')))
            .collect();
        let rows =
            if titles.iter().all(|title| title.1.is_empty()) { Vec::new() } else { vec![titles] };
        Table {
            right_aligned: headings.iter().map(|heading| heading.starts_with('>')).collect(),
            rows,
        }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Into<Cell>>) {
        self.rows.push(cells.into_iter().map(Into::into).collect());
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let width = |column| {
            self.rows
                .iter()
                .filter_map(|row| row.get(column))
                .map(|cell: &Cell| cell.1.width())
                .max()
        };
        let widths: Vec<usize> =
            (0..self.right_aligned.len()).map(|column| width(column).unwrap_or(0)).collect();
        for row in &self.rows {
            let mut gap = 0;
            for ((Cell(style, text), width), &right) in
                row.iter().zip(&widths).zip(&self.right_aligned)
            {
                let padding = width - text.width();
                if text.is_empty() {
                    gap += padding + 2;
                    continue;
                }
                let before = gap + if right { padding } else { 0 };
                write!(f, "{}{style}{text}{style:#}", " ".repeat(before))?;
                gap = 2 + if right { 0 } else { padding };
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
