//! Collects what a program prints.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, PipeReader, Read, Write};

/// How much [`Output::Tail`](crate::Output::Tail) keeps.
pub(crate) const TAIL_BYTES: usize = 256 << 10;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Captured {
    /// The whole output, or its end.
    pub bytes: Vec<u8>,
    pub total_bytes: u64,
    /// Covers the whole output, so that `==` does too.
    digest: u64,
}

impl Captured {
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }

    pub fn last_lines(&self, count: usize) -> String {
        let text = self.text();
        let lines: Vec<&str> = text.trim_end().lines().collect();
        lines[lines.len().saturating_sub(count)..].join("\n")
    }

    /// Reads to the end, keeping the last `keep` bytes and copying everything to `echo`.
    pub(crate) fn read(mut pipe: PipeReader, keep: usize, mut echo: impl Write) -> Self {
        let mut captured = Captured::default();
        let mut digest = DefaultHasher::new();
        let mut buffer = vec![0; 64 << 10];
        loop {
            let chunk = match pipe.read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => break,
                Ok(length) => &buffer[..length],
            };
            // The program must run to its end even when nobody reads our output any more.
            let _ = echo.write_all(chunk).and_then(|()| echo.flush());
            digest.write(chunk);
            captured.total_bytes += chunk.len() as u64;
            captured.bytes.extend_from_slice(chunk);
            if captured.bytes.len() / 2 > keep {
                captured.keep_last(keep);
            }
        }
        captured.keep_last(keep);
        captured.digest = digest.finish();
        captured
    }

    fn keep_last(&mut self, keep: usize) {
        self.bytes.drain(..self.bytes.len().saturating_sub(keep));
    }
}
