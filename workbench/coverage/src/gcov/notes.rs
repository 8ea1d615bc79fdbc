//! Indexes a `.gcno` file by function, leaving each one's graph unread.

use super::words::{FileKind, Header, Words, tag};
use crate::error::FormatError;

/// The family of compilers whose format and counting rules an object follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Producer {
    Gcc,
    /// clang, and the NURL compiler.
    Llvm,
}

pub(crate) struct Notes<'a> {
    pub(super) header: Header,
    pub(super) producer: Producer,
    /// The compiler's working directory; empty before gcc 9, and empty or `.` from clang.
    pub directory: &'a [u8],
    pub(super) functions: Vec<FunctionNotes<'a>>,
}

pub(super) struct FunctionNotes<'a> {
    pub ident: u32,
    pub checksums: [u32; 2],
    pub name: &'a [u8],
    /// Made by the compiler, such as an implicit destructor.
    pub artificial: bool,
    pub file: &'a [u8],
    pub line: u32,
    pub column: u32,
    /// 0 where the layout has none.
    pub end_line: u32,
    /// The records of its graph.
    pub graph: Words<'a>,
}

impl<'a> Notes<'a> {
    pub fn index(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let mut words = Words::open(bytes, FileKind::Notes)?;
        let header = words.header;
        let directory = if header.major >= 9 { words.string()? } else { &[] };
        // clang 20 claims to be gcc 11.1, but only gcc says here that it marks unexecuted blocks.
        let is_gcc = header.major >= 8 && words.word()? != 0;
        let producer = if is_gcc { Producer::Gcc } else { Producer::Llvm };

        let mut functions: Vec<FunctionNotes> = Vec::new();
        loop {
            let unread = words.rest.len();
            let at_end = unread == 0 && producer == Producer::Gcc;
            let record = if at_end { None } else { words.record()? };
            if record.as_ref().is_some_and(|record| record.tag != tag::FUNCTION) {
                continue;
            }
            if let Some(FunctionNotes { graph, .. }) = functions.last_mut() {
                graph.rest = &graph.rest[..graph.rest.len() - unread];
            }
            match record {
                Some(record) => functions.push(FunctionNotes::read(record.body, words)?),
                None if words.rest.iter().all(|&byte| byte == 0) && words.rest.len() <= 4 => break,
                None => return Err(FormatError::Damaged("it goes on after its end mark")),
            }
        }
        Ok(Self { header, producer, directory, functions })
    }

    /// The files that define its functions.
    pub fn source_names(&self) -> Vec<&'a [u8]> {
        let mut names: Vec<_> = self.functions.iter().map(|function| function.file).collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}

impl<'a> FunctionNotes<'a> {
    fn read(mut body: Words<'a>, graph: Words<'a>) -> Result<Self, FormatError> {
        let has_span = body.header.major >= 8;
        Ok(Self {
            ident: body.word()?,
            checksums: [body.word()?, body.word()?],
            name: body.string()?,
            artificial: has_span && body.word()? != 0,
            file: body.string()?,
            line: body.word()?,
            column: if has_span { body.word()? } else { 0 },
            end_line: if has_span { body.word()? } else { 0 },
            graph,
        })
    }
}
