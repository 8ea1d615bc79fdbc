//! Lines on standard error, without stdio's locks or the heap.

use crate::number::Digits;
use crate::sys;

/// Written when dropped. What does not fit is cut.
pub struct Line {
    bytes: [u8; 1024],
    length: usize,
}

impl Line {
    pub fn new(start: &str) -> Self {
        let mut line = Self { bytes: [0; 1024], length: 0 };
        line.text(start);
        line
    }

    pub fn text(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.push(text.as_ref())
    }

    /// The C back end writes `[` as `$5B`, and so on.
    pub fn symbol(&mut self, mut name: &[u8]) -> &mut Self {
        let digit = |byte: u8| char::from(byte).to_digit(16).map(|digit| digit as u8);
        loop {
            let (byte, rest) = match *name {
                [b'$', high, low, ref rest @ ..]
                    if let (Some(high), Some(low)) = (digit(high), digit(low)) =>
                {
                    (high << 4 | low, rest)
                }
                [byte, ref rest @ ..] => (byte, rest),
                [] => return self,
            };
            self.push(&[byte]);
            name = rest;
        }
    }

    pub fn number(&mut self, value: usize) -> &mut Self {
        self.push(Digits::of_int(value as i64).bytes())
    }

    pub fn address(&mut self, value: usize) -> &mut Self {
        let digits = (value | 1).ilog2() / 4 + 1;
        (0..digits).rev().fold(self.text("0x"), |line, at| line.nibble((value >> (4 * at)) as u8))
    }

    pub fn hex_bytes(&mut self, bytes: &[u8]) -> &mut Self {
        bytes.iter().fold(self, |line, &byte| line.nibble(byte >> 4).nibble(byte))
    }

    fn nibble(&mut self, value: u8) -> &mut Self {
        self.push(&[b"0123456789abcdef"[usize::from(value & 0xf)]])
    }

    #[inline(never)]
    fn push(&mut self, text: &[u8]) -> &mut Self {
        let room = self.bytes.len() - 1;
        for (slot, &byte) in self.bytes[..room].iter_mut().skip(self.length).zip(text) {
            *slot = if byte.is_ascii_control() { b'?' } else { byte };
            self.length += 1;
        }
        self
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        if let Some(end) = self.bytes.get_mut(self.length) {
            *end = b'\n';
            // SAFETY: the buffer holds that many bytes.
            unsafe { sys::write(2, self.bytes.as_ptr(), self.length + 1) };
        }
    }
}
