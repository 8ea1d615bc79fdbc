//! What a job prints, as lines of plain text.

use std::collections::VecDeque;

use anstream::adapter::StripBytes;

const MAX_LINES: usize = 10_000;
const MAX_LINE_BYTES: usize = 2_000;

#[derive(Clone, Debug, Default)]
pub struct LogLine(Vec<u8>);

impl LogLine {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0).into_owned()
    }
}

#[derive(Debug, Default)]
pub struct Log {
    pub lines: VecDeque<LogLine>,
    /// How many earlier lines there were.
    pub dropped: usize,
    escapes: StripBytes,
    /// The last line has no end yet.
    is_open: bool,
    /// After a carriage return, more text replaces the line, as on a terminal.
    has_returned: bool,
}

impl Log {
    pub fn write(&mut self, chunk: &[u8]) {
        for piece in chunk.split_inclusive(|&byte| byte == b'\n' || byte == b'\r') {
            if !std::mem::replace(&mut self.is_open, true) {
                self.start_line();
            }
            let (text, end) = match piece {
                [text @ .., end @ (b'\n' | b'\r')] => (text, Some(*end)),
                text => (text, None),
            };
            let Some(LogLine(bytes)) = self.lines.back_mut() else { return };
            for plain in self.escapes.strip_next(text) {
                if std::mem::take(&mut self.has_returned) {
                    bytes.clear();
                }
                bytes.extend(plain.iter().take(MAX_LINE_BYTES.saturating_sub(bytes.len())));
            }
            self.has_returned |= end == Some(b'\r');
            if end == Some(b'\n') {
                // A sequence that is never closed must not swallow the rest of the output.
                (self.is_open, self.escapes) = (false, StripBytes::new());
            }
        }
    }

    fn start_line(&mut self) {
        if self.lines.len() == MAX_LINES {
            self.lines.pop_front();
            self.dropped += 1;
        }
        self.lines.push_back(LogLine::default());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_the_same_however_the_bytes_arrive() {
        let output = "\x1b[2J\x1b[31mé\x1b[0m\r\n10%\r99%\n\n\x1b]0;never closed\nlast".as_bytes();
        for size in 1..output.len() {
            let mut log = Log::default();
            output.chunks(size).for_each(|chunk| log.write(chunk));
            let lines: Vec<String> = log.lines.iter().map(LogLine::text).collect();
            assert_eq!(lines, ["é", "99%", "", "", "last"], "in chunks of {size}");
        }
    }

    #[test]
    fn a_flood_keeps_its_end() {
        let mut log = Log::default();
        log.write(&b"y\n".repeat(MAX_LINES + 5));
        log.write(&[b'x'; 3 * MAX_LINE_BYTES]);
        assert_eq!((log.lines.len(), log.dropped), (MAX_LINES, 6));
        assert_eq!(log.lines[MAX_LINES - 1].text(), "x".repeat(MAX_LINE_BYTES));
    }
}
