//! A mapped ELF file, and the store that keeps what lookups borrow from.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use elsa::sync::FrozenVec;
use memmap2::Mmap;
use object::{Object, ObjectSection};

use crate::Error;

/// Append-only storage, so that tables built on demand can hold plain references.
#[derive(Default)]
pub struct Store {
    maps: FrozenVec<Box<Mmap>>,
    buffers: FrozenVec<Vec<u8>>,
    texts: FrozenVec<String>,
}

impl Store {
    pub fn map(&self, path: &Path) -> io::Result<&[u8]> {
        let file = File::open(path)?;
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        // SAFETY: the mapping is only read. Linkers replace their output rather than write into it.
        let map = unsafe { Mmap::map(&file) }?;
        Ok(self.maps.push_get(Box::new(map)))
    }

    pub fn bytes<'a>(&'a self, bytes: Cow<'a, [u8]>) -> &'a [u8] {
        match bytes {
            Cow::Borrowed(bytes) => bytes,
            Cow::Owned(bytes) => self.buffers.push_get(bytes),
        }
    }

    pub fn text<'a>(&'a self, text: Cow<'a, str>) -> &'a str {
        match text {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => self.texts.push_get(text),
        }
    }
}

pub struct Elf<'a> {
    pub path: PathBuf,
    pub bytes: &'a [u8],
    pub file: object::File<'a>,
}

impl<'a> Elf<'a> {
    pub fn open(path: &Path, store: &'a Store) -> Result<Self, Error> {
        let bytes = store.map(path).map_err(|cause| Error::Read { path: path.into(), cause })?;
        Self::parse(path, bytes)
    }

    pub fn parse(path: &Path, bytes: &'a [u8]) -> Result<Self, Error> {
        let path = path.to_owned();
        if !bytes.starts_with(&object::elf::ELFMAG) {
            return Err(Error::NotElf { path });
        }
        match object::File::parse(bytes) {
            Ok(file) if file.is_little_endian() => Ok(Self { path, bytes, file }),
            Ok(_) => Err(Error::NotElf { path }),
            Err(cause) => Err(Error::Damaged { path, cause }),
        }
    }

    pub fn build_id(&self) -> Option<&'a [u8]> {
        self.file.build_id().ok().flatten()
    }

    pub fn has_section(&self, name: &str) -> bool {
        self.file.section_by_name(name).and_then(|section| section.file_range()).is_some()
    }

    /// The section's contents, decompressed; empty where it is missing or damaged.
    pub fn section(&self, name: &str, store: &'a Store) -> &'a [u8] {
        let contents = self.file.section_by_name(name).and_then(|s| s.uncompressed_data().ok());
        contents.map_or(&[], |contents| store.bytes(contents))
    }
}
