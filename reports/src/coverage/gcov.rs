//! The annotated listing, as `gcov -t` or `llvm-cov gcov -t` prints it.

use std::io::{self, Write};

use nurl_wb_model::coverage::{ListedLine, ListedSource, Listing};

use crate::text::inert;
use crate::{SourceFile, Sources};

const SEPARATOR: &str = "------------------";

pub fn write(out: &mut dyn Write, listing: &Listing, sources: &Sources) -> io::Result<()> {
    let data = listing.data.as_ref().map_or("-".into(), |data| data.to_string_lossy());
    for source in &listing.sources {
        let mut headers = vec![
            format!("Source:{}", source.name),
            format!("Graph:{}", listing.notes.display()),
            format!("Data:{data}"),
            format!("Runs:{}", listing.runs),
        ];
        headers.extend(listing.programs.map(|programs| format!("Programs:{programs}")));
        headers.iter().try_for_each(|header| row(out, "-", 0, header))?;
        let text = sources.read(&source.path.to_string_lossy()).unwrap_or(SourceFile::new(""));
        write_source(out, source, &text)?;
    }
    Ok(())
}

/// After the lines of functions that start together, each of them is listed on its own.
fn write_source(out: &mut dyn Write, source: &ListedSource, text: &SourceFile) -> io::Result<()> {
    let mut listed = 0;
    for group in source.instances.chunk_by(|a, b| a.line == b.line) {
        let end_line = group.iter().map(|instance| instance.end_line).max().unwrap_or(listed);
        if group[0].line <= listed {
            continue;
        }
        // gcov shows no instances of a function that ends after the file's last line of code.
        if source.lines.last().is_none_or(|last| last.number < end_line) {
            break;
        }
        write_lines(out, &source.lines, listed + 1, end_line, text)?;
        listed = end_line;
        for instance in group {
            writeln!(out, "{SEPARATOR}\n{}:", inert(&instance.name))?;
            write_lines(out, &instance.lines, instance.line, instance.end_line, text)?;
        }
        writeln!(out, "{SEPARATOR}")?;
    }
    write_lines(out, &source.lines, listed.saturating_add(1), u32::MAX, text)
}

/// Past the end of the text, only the lines that hold code.
fn write_lines(
    out: &mut dyn Write,
    lines: &[ListedLine],
    first: u32,
    last: u32,
    text: &SourceFile,
) -> io::Result<()> {
    let from = &lines[lines.partition_point(|line| line.number < first)..];
    let mut counted = from.iter().take_while(|line| line.number <= last).peekable();
    for number in first..=last.min(text.line_count()) {
        let count = counted.next_if(|line| line.number == number).map(count_of);
        row(out, count.as_deref().unwrap_or("-"), number, text.line(number).unwrap_or_default())?;
    }
    counted.try_for_each(|line| row(out, &count_of(line), line.number, "/*EOF*/"))
}

fn count_of(line: &ListedLine) -> String {
    match line.count {
        0 if line.exceptional => "=====".into(),
        0 => "#####".into(),
        count if line.has_unexecuted_block => format!("{count}*"),
        count => count.to_string(),
    }
}

/// Tabs stay, as in gcov's listing; what could drive a terminal does not.
fn row(out: &mut dyn Write, count: &str, number: u32, text: &str) -> io::Result<()> {
    const SPACES: &str = "         ";
    for (field, width) in [(count, 9), (itoa::Buffer::new().format(number), 5)] {
        let padding = &SPACES[field.len().min(width)..width];
        [padding, field, ":"].iter().try_for_each(|piece| out.write_all(piece.as_bytes()))?;
    }
    if text.bytes().fold(true, |plain, byte| plain & matches!(byte, b'\t' | b' '..=b'~')) {
        out.write_all(text.as_bytes())?;
    } else {
        out.write_all(Vec::from_iter(text.split('\t').map(inert)).join("\t").as_bytes())?;
    }
    out.write_all(b"\n")
}
