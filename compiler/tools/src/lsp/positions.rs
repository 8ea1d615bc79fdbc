//! The protocol's positions and addresses. It counts columns in UTF-16 units, where `→` is one and not three.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use gen_lsp_types::{Position, Range, Uri};
use nurl_syntax::{SourceFile, Span};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// As canonical as it can be: the file may not be saved yet. A buffer with no file lies in the current folder.
pub fn path_of(uri: &str) -> PathBuf {
    let written =
        uri.strip_prefix("file://").map_or(uri, |rest| rest.trim_start_matches("localhost"));
    let bytes: Vec<u8> = percent_decode_str(written).collect();
    let path = Path::new(OsStr::from_bytes(&bytes));
    let unsaved = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize()
        .ok()
        .or_else(unsaved)
        .or_else(|| std::path::absolute(path).ok())
        .unwrap_or_default()
}

pub fn uri_of(path: &Path) -> Uri {
    Uri(format!("file://{}", percent_encode(path.as_os_str().as_bytes(), ESCAPED)))
}

/// A position past the end of its line, or of the text, means that end.
pub fn offset(text: &str, position: Position) -> usize {
    let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
    let start = std::iter::once(0).chain(breaks).nth(position.line as usize).unwrap_or(text.len());
    let (line, mut units) = (text[start..].lines().next().unwrap_or_default(), 0);
    let mut past = line.char_indices().skip_while(|(_, character)| {
        units += character.len_utf16();
        units <= position.character as usize
    });
    start + past.next().map_or(line.len(), |(at, _)| at)
}

pub fn range(file: &SourceFile, span: Span) -> Range {
    let position = |offset| {
        let (line, start) = file.line_at(offset);
        Position::new(
            line - 1,
            file.text()[start..file.text().floor_char_boundary(offset)].encode_utf16().count()
                as u32,
        )
    };
    let bytes = file.range(span);
    Range::new(position(bytes.start), position(bytes.end.min(file.text().len())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf16_units() {
        let text = "a\r\n→😀b\nc";
        let offsets = [(0, 9), (1, 0), (1, 1), (1, 2), (1, 3), (1, 4), (2, 1), (7, 0)];
        assert_eq!(
            offsets.map(|(line, column)| offset(text, Position::new(line, column))),
            [1, 3, 6, 6, 10, 11, 13, 13]
        );
    }

    #[test]
    fn a_path_survives_its_uri() {
        let path = Path::new("/no such/é#?%.nu");
        assert_eq!(uri_of(path).0, "file:///no%20such/%C3%A9%23%3F%25.nu");
        assert_eq!(path_of(&uri_of(path).0), path);
    }
}
