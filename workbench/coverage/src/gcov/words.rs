//! The container that notes and data share: a header, then tagged records of 32-bit words.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::FormatError;

pub(super) mod tag {
    pub const FUNCTION: u32 = 0x0100_0000;
    pub const BLOCKS: u32 = 0x0141_0000;
    pub const ARCS: u32 = 0x0143_0000;
    pub const LINES: u32 = 0x0145_0000;
    pub const CONDITIONS: u32 = 0x0147_0000;
    pub const ARC_COUNTERS: u32 = 0x01a1_0000;
    pub const CONDITION_COUNTERS: u32 = 0x01b1_0000;
    pub const OBJECT_SUMMARY: u32 = 0xa100_0000;
    pub const PROGRAM_SUMMARY: u32 = 0xa300_0000;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FileKind {
    Notes,
    Data,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Header {
    /// The gcc release whose layout the file has; clang 15 to 19 write that of gcc 4.8.
    pub(super) major: u8,
    big_endian: bool,
    /// Equal in the notes and the data of one compilation.
    stamp: u32,
}

impl Header {
    /// The header of a notes or data file, without reading the rest.
    pub fn of_file(path: &Path) -> Option<Self> {
        let mut start = [0; 16];
        File::open(path).ok()?.read_exact(&mut start).ok()?;
        let parsed = Words::open(&start, FileKind::Notes);
        Some(parsed.or_else(|_| Words::open(&start, FileKind::Data)).ok()?.header)
    }
}

/// A cursor over a file or the body of one record.
#[derive(Clone, Copy, Debug)]
pub(super) struct Words<'a> {
    pub rest: &'a [u8],
    pub header: Header,
}

pub(super) struct Record<'a> {
    pub tag: u32,
    pub body: Words<'a>,
}

impl<'a> Words<'a> {
    /// Checks the header and stops after it.
    pub fn open(bytes: &'a [u8], kind: FileKind) -> Result<Self, FormatError> {
        let (magic, name) = match kind {
            FileKind::Notes => (u32::from_be_bytes(*b"gcno"), ".gcno"),
            FileKind::Data => (u32::from_be_bytes(*b"gcda"), ".gcda"),
        };
        if bytes.is_empty() {
            return Err(FormatError::Empty);
        }
        let header = Header { major: 0, big_endian: false, stamp: 0 };
        let mut words = Self { rest: bytes, header };
        words.header.big_endian = match words.word()? {
            word if word == magic => false,
            word if word == magic.swap_bytes() => true,
            _ => return Err(FormatError::WrongKind(name)),
        };
        words.header.major = major_version(words.word()?.to_be_bytes())?;
        words.header.stamp = words.word()?;
        if words.header.major >= 12 {
            let _checksum = words.word()?;
        }
        Ok(words)
    }

    #[inline]
    pub fn word(&mut self) -> Result<u32, FormatError> {
        let Some((&bytes, rest)) = self.rest.split_first_chunk() else {
            return Err(FormatError::Truncated);
        };
        self.rest = rest;
        let word = u32::from_le_bytes(bytes);
        Ok(if self.header.big_endian { word.swap_bytes() } else { word })
    }

    /// The rest, as 64-bit counters.
    pub fn counters(self) -> impl Iterator<Item = u64> {
        self.rest.as_chunks().0.iter().map(move |&bytes| {
            // The low word comes first in either byte order.
            let counter = u64::from_le_bytes(bytes);
            if self.header.big_endian { counter.swap_bytes().rotate_left(32) } else { counter }
        })
    }

    /// A string, with its terminator and padding.
    #[inline]
    pub fn padded_string(&mut self) -> Result<&'a [u8], FormatError> {
        let length = self.word()?;
        self.take(length)
    }

    pub fn string(&mut self) -> Result<&'a [u8], FormatError> {
        self.padded_string().map(without_padding)
    }

    /// The next record, or `None` at the mark that ends a file.
    #[inline]
    pub fn record(&mut self) -> Result<Option<Record<'a>>, FormatError> {
        let tag = self.word()?;
        if tag == 0 {
            return Ok(None);
        }
        let length = self.word()?;
        // From gcc 11, a negative length stands for counters that are all zero.
        let is_counters = (tag::ARC_COUNTERS..0x0200_0000).contains(&tag);
        let all_zero = is_counters && (length as i32) < 0 && self.header.major >= 11;
        let rest = if all_zero { &[] } else { self.take(length)? };
        Ok(Some(Record { tag, body: Self { rest, header: self.header } }))
    }

    /// Lengths count words until gcc 11, and bytes from gcc 12.
    #[inline]
    fn take(&mut self, length: u32) -> Result<&'a [u8], FormatError> {
        let unit = if self.header.major >= 12 { 1 } else { 4 };
        let Some((taken, rest)) =
            self.rest.split_at_checked((length as usize).saturating_mul(unit))
        else {
            return Err(FormatError::Truncated);
        };
        self.rest = rest;
        Ok(taken)
    }
}

pub(super) fn without_padding(string: &[u8]) -> &[u8] {
    &string[..string.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}

/// `408*` is 4.8, `A85*` is 8.5 and `B22*` is 12.2.
fn major_version(version: [u8; 4]) -> Result<u8, FormatError> {
    match version {
        [b'4', b'0', b'8', _] => Ok(4),
        [b'A', ones @ b'8'..=b'9', ..] => Ok(ones - b'0'),
        [b'B', ones @ b'0'..=b'9', ..] => Ok(10 + ones - b'0'),
        _ => Err(FormatError::Version(version.escape_ascii().to_string())),
    }
}
