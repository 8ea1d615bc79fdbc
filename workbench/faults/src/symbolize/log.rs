//! Copies a log, adding what each frame in it means. Nothing is removed or changed.

use std::io::{self, Write};
use std::sync::Arc;

use memchr::memmem;
use nurl_wb_symbols::Binary;

use super::addresses::{Format, parse_address, push_frames, write_addresses};
use super::load_address;
use super::modules::{Modules, Problem};
use super::references::{self, Form, Reference, path_candidates};
use crate::frame_text::{KnownModules, ModuleName};

/// A Rust backtrace is held back until it ends, or has this many lines.
const MAX_HELD_LINES: usize = 256;

#[derive(Default)]
pub struct LogFilter {
    modules: Modules,
    known: KnownModules,
    /// How to answer a line that is only an address; such a line is text where this is `None`.
    address_format: Option<Format>,
    /// The lines of a Rust backtrace, whose addresses mean something only together.
    held: Vec<Vec<u8>>,
    /// Which of the given binaries the last one fitted, and its load address.
    rust_placement: Option<(Arc<Binary>, u64)>,
    after_signal_return: bool,
    resolved: u64,
}

impl LogFilter {
    /// `given` are preferred to the files that the log names.
    pub fn new(given: Vec<Arc<Binary>>, address_format: Option<Format>) -> Self {
        Self { modules: Modules::new(given), address_format, ..Self::default() }
    }

    /// How many frames have been resolved.
    pub fn resolved(&self) -> u64 {
        self.resolved
    }

    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.modules.problems.iter()
    }

    /// Takes whole lines.
    pub fn feed(&mut self, mut text: &[u8], out: &mut dyn Write) -> io::Result<()> {
        let marks = ["+0x", "[0x", " 0x", "binary "].map(memmem::Finder::new);
        // Where each mark is next seen, counted from the end.
        let mut next_marks = [usize::MAX; 4];
        while !text.is_empty() {
            text = self.leading_addresses(text, out)?;
            if self.address_format.is_none() && self.held.is_empty() {
                // Most of a log has no frames, and is copied without a look at its lines.
                for (mark, from_end) in marks.iter().zip(&mut next_marks) {
                    if *from_end > text.len() {
                        *from_end = mark.find(text).map_or(0, |at| text.len() - at);
                    }
                }
                let next = text.len() - next_marks.into_iter().max().unwrap_or(0);
                let (plain, rest) =
                    text.split_at(memchr::memrchr(b'\n', &text[..next]).map_or(0, |at| at + 1));
                out.write_all(plain)?;
                text = rest;
            }
            let line;
            (line, text) = split_line(text);
            self.line(line, out)?;
        }
        Ok(())
    }

    pub fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.release_rust_trace(out)
    }

    fn leading_addresses<'t>(
        &mut self,
        mut text: &'t [u8],
        out: &mut dyn Write,
    ) -> io::Result<&'t [u8]> {
        let Some((format, binary)) = self.address_format.zip(self.modules.given.first().cloned())
        else {
            return Ok(text);
        };
        let mut addresses = Vec::new();
        while let (line, rest) = split_line(text)
            && let Some(address) = parse_address(line)
        {
            addresses.push(address);
            text = rest;
        }
        if !addresses.is_empty() {
            self.release_rust_trace(out)?;
            self.resolved += addresses.len() as u64;
            write_addresses(&binary, &addresses, format, out)?;
        }
        Ok(text)
    }

    fn line(&mut self, line: &[u8], out: &mut dyn Write) -> io::Result<()> {
        let text = same_length_text(line);
        let continues_trace = !self.held.is_empty() && is_rust_source_line(&text);
        if continues_trace || references::rust_frame(&text).is_some() {
            if self.held.len() >= MAX_HELD_LINES || text.contains(" 0: ") {
                self.release_rust_trace(out)?;
            }
            self.held.push(line.to_vec());
            return Ok(());
        }
        self.release_rust_trace(out)?;
        if let Some(at) = text.find("binary ") {
            self.known.learn(text[at..].split(['\x1b', '\r', '\n']).next().unwrap_or_default());
        }
        let mut copied = 0;
        for reference in references::find(&text) {
            if let Some((binary, address)) = self.locate(&reference) {
                out.write_all(&line[copied..reference.end])?;
                copied = reference.end;
                self.annotate(&binary, address, &text[copied..], out)?;
            }
        }
        out.write_all(&line[copied..])
    }

    fn locate(&mut self, reference: &Reference) -> Option<(Arc<Binary>, u64)> {
        let module = match reference.form {
            Form::Bracketed { build_id, .. } => self.known.complete(reference.module, build_id),
            Form::Bare { .. } | Form::Glibc { .. } => {
                let candidates = || path_candidates(reference.module);
                let is_glibc = matches!(reference.form, Form::Glibc { .. });
                let missing = || candidates().next().filter(|path| is_glibc && path.contains('/'));
                let path = candidates().find(|path| self.modules.knows(path)).or_else(missing)?;
                ModuleName { path: path.into(), build_id: None }
            }
        };
        let found = self.modules.find(&module);
        let was_interrupted = std::mem::take(&mut self.after_signal_return);
        // `(main+0x1f)` in a disassembly is no frame, and so no problem.
        let is_frame = module.build_id.is_some() || module.path.contains('/');
        let binary =
            found.map_err(|problem| is_frame && self.modules.problems.insert(problem)).ok()?;
        let address = match reference.form {
            Form::Bracketed { offset, .. } | Form::Bare { offset } => offset,
            Form::Glibc { symbol, offset } => {
                let address = symbol
                    .map_or(Some(0), |name| self.modules.function(&binary, name))?
                    .checked_add(offset)?;
                self.after_signal_return = binary.is_signal_return(address);
                address.checked_sub((!was_interrupted && !self.after_signal_return).into())?
            }
        };
        Some((binary, address))
    }

    /// `rest` is what follows on the line. Where it says something, the line is not broken.
    fn annotate(
        &mut self,
        binary: &Binary,
        address: u64,
        rest: &str,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let locations = binary.locations(address);
        if locations.is_empty() {
            if !binary.has_debug_info() {
                self.modules
                    .problems
                    .insert(Problem::Stripped(binary.path().display().to_string()));
            }
            return Ok(());
        }
        self.resolved += 1;
        let is_colour =
            |code: &str| code.split_once('m').is_some_and(|(_, text)| text.trim().is_empty());
        let mut pieces = rest.split('\x1b');
        let ends_line =
            pieces.next().unwrap_or_default().trim().is_empty() && pieces.all(is_colour);
        let separator = match (ends_line, rest.ends_with("\r\n")) {
            (false, _) => ", ",
            (true, false) => "\n        ",
            (true, true) => "\r\n        ",
        };
        let mut text = b" in ".to_vec();
        push_frames(&locations, separator.as_bytes(), &mut text);
        out.write_all(&text)
    }

    fn release_rust_trace(&mut self, out: &mut dyn Write) -> io::Result<()> {
        if self.held.is_empty() {
            return Ok(());
        }
        let lines = std::mem::take(&mut self.held);
        let texts: Vec<_> = lines.iter().map(|line| same_length_text(line)).collect();
        let frames: Vec<_> = texts.iter().map(|text| references::rust_frame(text)).collect();
        let has_source = |index: usize| frames.get(index + 1).is_some_and(Option::is_none);
        let is_wanted = (0..lines.len()).any(|index| frames[index].is_some() && !has_source(index));
        let addresses: Vec<_> = frames.iter().flatten().map(|&(address, _)| address).collect();
        let continued = self.rust_placement.take().filter(|_| !texts[0].contains(" 0: "));
        let place =
            |binary: &Arc<Binary>| Some((binary.clone(), load_address::infer(binary, &addresses)?));
        self.rust_placement = self.modules.given.iter().find_map(place).or(continued);
        let is_nameless = texts.iter().take(2).any(|text| text.contains("<unknown>"));
        if self.rust_placement.is_none() && is_wanted {
            self.modules.problems.extend(match self.modules.given.first() {
                Some(binary) => Some(Problem::RustDoesNotFit(binary.path().display().to_string())),
                None => is_nameless.then_some(Problem::RustWithoutExecutable),
            });
        }
        for (index, line) in lines.iter().enumerate() {
            let frame = frames[index].filter(|_| !has_source(index));
            let end = frame.map_or(0, |(_, end)| end);
            out.write_all(&line[..end])?;
            if let Some(((address, _), (binary, bias))) = frame.zip(self.rust_placement.clone())
                && let address = address.wrapping_sub(bias).wrapping_sub(1)
                && binary.symbol(address).is_some()
            {
                self.annotate(&binary, address, &texts[index][end..], out)?;
            }
            out.write_all(&line[end..])?;
        }
        Ok(())
    }
}

fn split_line(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(memchr::memchr(b'\n', text).map_or(text.len(), |at| at + 1))
}

/// The line as text in which every byte keeps its place.
fn same_length_text(line: &[u8]) -> String {
    line.utf8_chunks().fold(String::with_capacity(line.len()), |text, chunk| {
        text + chunk.valid() + &"?".repeat(chunk.invalid().len())
    })
}

/// The `at FILE:LINE` under a frame of a Rust backtrace.
fn is_rust_source_line(line: &str) -> bool {
    line.contains("            at ")
}
