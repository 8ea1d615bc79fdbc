//! The lcov tracefile, in the form that lcov 1 and 2 both read.

use std::io::{self, Write};

use nurl_wb_model::coverage::{Branch, Coverage, FileCoverage, Ratio};

const FLUSH_BYTES: usize = 64 << 10;

pub fn write(out: &mut dyn Write, coverage: &Coverage) -> io::Result<()> {
    let mut tracefile = Tracefile { out, pending: Vec::with_capacity(2 * FLUSH_BYTES) };
    coverage.files.iter().try_for_each(|file| tracefile.file(file))?;
    tracefile.out.write_all(&tracefile.pending)
}

/// Formats into a plain buffer: `write!` through `dyn Write` would take longer than the reading.
struct Tracefile<'a> {
    out: &'a mut dyn Write,
    pending: Vec<u8>,
}

impl Tracefile<'_> {
    fn file(&mut self, file: &FileCoverage) -> io::Result<()> {
        let summary = file.summary();
        self.text("TN:\nSF:").name(&file.path).end()?;

        let functions = file.functions_by_line();
        for function in &functions {
            self.text("FN:").number(function.line).text(",").name(&function.name).end()?;
        }
        for function in &functions {
            self.text("FNDA:").number(function.count).text(",").name(&function.name).end()?;
        }
        self.totals("FN", summary.functions)?;

        let mut lines = file.lines.iter().peekable();
        for &Branch { site, count, .. } in &file.branches {
            while lines.next_if(|line| line.number < site.line).is_some() {}
            let was_reached = count > 0 || lines.peek().is_some_and(|line| line.count > 0);
            self.text("BRDA:").number(site.line).text(",").number(site.block).text(",");
            self.number(site.index).text(",");
            if was_reached { self.number(count) } else { self.text("-") }.end()?;
        }
        self.totals("BR", summary.branches)?;

        for condition in &file.conditions {
            for (term, value, seen) in condition.outcomes() {
                self.text("MCDC:").number(condition.site.line).text(",").number(condition.terms);
                self.text(if value { ",t," } else { ",f," }).number(u8::from(seen));
                self.text(",").number(term).text(",").number(term).end()?;
            }
        }
        if summary.conditions.total > 0 {
            self.totals("MC", summary.conditions)?;
        }

        for line in &file.lines {
            self.text("DA:").number(line.number).text(",").number(line.count).end()?;
        }
        self.totals("L", summary.lines)?;
        self.text("end_of_record").end()
    }

    fn totals(&mut self, kind: &str, ratio: Ratio) -> io::Result<()> {
        self.text(kind).text("F:").number(ratio.total).end()?;
        self.text(kind).text("H:").number(ratio.covered).end()
    }

    #[inline(always)]
    fn text(&mut self, text: &str) -> &mut Self {
        self.pending.extend_from_slice(text.as_bytes());
        self
    }

    /// The format has no way to escape a line break.
    fn name(&mut self, name: &str) -> &mut Self {
        self.pending
            .extend(name.bytes().map(|b| if matches!(b, b'\n' | b'\r') { b'?' } else { b }));
        self
    }

    /// Copies a fixed width and cuts it back, since a copy of varying length is a call to `memcpy`.
    #[inline(always)]
    fn number(&mut self, number: impl Into<u64>) -> &mut Self {
        match number.into() {
            digit @ ..10 => self.pending.push(b'0' + digit as u8),
            mut rest @ ..100_000_000 => {
                let (mut digits, mut end) = (0u64, self.pending.len());
                while rest > 0 {
                    (digits, rest, end) =
                        ((digits << 8) + u64::from(b'0') + rest % 10, rest / 10, end + 1);
                }
                self.pending.extend_from_slice(&digits.to_le_bytes());
                self.pending.truncate(end);
            }
            large => drop(self.text(itoa::Buffer::new().format(large))),
        }
        self
    }

    #[inline(always)]
    fn end(&mut self) -> io::Result<()> {
        self.pending.push(b'\n');
        if self.pending.len() >= FLUSH_BYTES {
            self.out.write_all(&self.pending)?;
            self.pending.clear();
        }
        Ok(())
    }
}
