//! Source files, and positions in them.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::{Index, Range};
use std::path::PathBuf;

use cranelift_entity::{PrimaryMap, entity_impl};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);
entity_impl!(FileId, "file");

/// A range of bytes. All files share one offset space, in which 0 belongs to none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub const NONE: Span = Span { start: 0, end: 0 };

    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }

    /// The one-byte sigil that opens a construct.
    pub fn sigil(self) -> Span {
        Span { start: self.start, end: self.start + 1 }
    }

    /// The one-byte bracket that closes a construct.
    pub fn closer(self) -> Span {
        Span { start: self.end - 1, end: self.end }
    }
}

/// Line and column count from 1; the column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub file: FileId,
    pub line: u32,
    pub column: u32,
}

pub struct SourceFile {
    /// As diagnostics show it.
    pub name: String,
    /// Absolute, as debug info and coverage notes give it.
    pub path: PathBuf,
    pub is_library: bool,
    text: Cow<'static, str>,
    start: u32,
    line_starts: OnceCell<Vec<u32>>,
}

impl SourceFile {
    /// The text, less any byte order mark.
    pub fn text(&self) -> &str {
        self.text.strip_prefix('\u{feff}').unwrap_or(&self.text)
    }

    pub fn start(&self) -> u32 {
        self.start
    }

    pub fn range(&self, span: Span) -> Range<usize> {
        (span.start - self.start) as usize..(span.end - self.start) as usize
    }

    /// The line of an offset into `text`, and the offset at which that line starts.
    pub fn line_at(&self, offset: usize) -> (u32, usize) {
        let starts = self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text().as_bytes());
            std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect()
        });
        let line = starts.partition_point(|&start| start as usize <= offset);
        (line as u32, starts[line - 1] as usize)
    }
}

#[derive(Default)]
pub struct SourceMap {
    files: PrimaryMap<FileId, SourceFile>,
}

impl SourceMap {
    /// Limit on the bytes of all sources together.
    pub const MAX_BYTES: usize = 1 << 30;

    /// Returns `None` past [`Self::MAX_BYTES`].
    pub fn add(
        &mut self,
        name: String,
        path: PathBuf,
        text: Cow<'static, str>,
        is_library: bool,
    ) -> Option<FileId> {
        let start =
            self.files.last().map_or(0, |(_, last)| last.start as usize + last.text.len()) + 1;
        (start + text.len() <= Self::MAX_BYTES).then(|| {
            let line_starts = OnceCell::new();
            self.files.push(SourceFile {
                name,
                path,
                is_library,
                text,
                start: start as u32,
                line_starts,
            })
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        self.files.iter()
    }

    pub fn file_of(&self, span: Span) -> FileId {
        let after = self.files.as_values_slice().partition_point(|file| file.start <= span.start);
        FileId::from_u32(after.saturating_sub(1) as u32)
    }

    pub fn in_library(&self, span: Span) -> bool {
        self[self.file_of(span)].is_library
    }

    pub fn text(&self, span: Span) -> &str {
        let file = &self[self.file_of(span)];
        &file.text()[file.range(span)]
    }

    pub fn line(&self, span: Span) -> u32 {
        let file = &self[self.file_of(span)];
        file.line_at(file.range(span).start).0
    }

    pub fn position(&self, span: Span) -> Position {
        let file = self.file_of(span);
        let source = &self[file];
        let offset = source.range(span).start;
        let (line, line_start) = source.line_at(offset);
        let before = &source.text().as_bytes()[line_start..offset];
        let characters = before.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
        Position { file, line, column: characters as u32 + 1 }
    }
}

impl Index<FileId> for SourceMap {
    type Output = SourceFile;

    fn index(&self, file: FileId) -> &SourceFile {
        &self.files[file]
    }
}
