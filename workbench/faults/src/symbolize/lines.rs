//! Reads a stream in batches of whole lines, as they arrive.

use std::io::{self, BufRead, BufReader, Read};

const READ_SIZE: usize = 2 << 20;
/// A longer line is passed on in pieces.
const MAX_LINE: usize = 16 << 20;

/// Yields whatever whole lines are at hand without waiting for more, so that a pipe is answered
/// at once.
pub struct Batches<R>(BufReader<R>);

impl<R: Read> Batches<R> {
    pub fn new(input: R) -> Self {
        Self(BufReader::with_capacity(READ_SIZE, input))
    }
}

impl<R: Read> Iterator for Batches<R> {
    type Item = io::Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut batch = Vec::new();
        if let Err(error) = (&mut self.0).take(MAX_LINE as u64).read_until(b'\n', &mut batch) {
            return Some(Err(error));
        }
        let whole = memchr::memrchr(b'\n', self.0.buffer()).map_or(0, |at| at + 1);
        batch.extend_from_slice(&self.0.buffer()[..whole]);
        self.0.consume(whole);
        (!batch.is_empty()).then_some(Ok(batch))
    }
}
