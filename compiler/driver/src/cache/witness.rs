//! Records what a build learns from the file system, so that a later one can tell whether all of it is still so.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use nurl_syntax::SourceMap;
use serde::{Deserialize, Serialize};

use super::StoredPath;

/// Changes with any write to a file or replacement of it: the kernel alone sets the time of the last change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Stamp {
    inode: (u64, u64),
    bytes: u64,
    modified: (i64, i64),
    changed: (i64, i64),
}

impl Stamp {
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        let file = path.as_ref().metadata().ok()?;
        Some(Self {
            inode: (file.dev(), file.ino()),
            bytes: file.len(),
            modified: (file.mtime(), file.mtime_nsec()),
            changed: (file.ctime(), file.ctime_nsec()),
        })
    }
}

/// `None` says that nothing is there, which matters as much: a new file may shadow an import or a library.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Fact {
    /// The canonical path, and whether that is a folder.
    Resolves(Option<(StoredPath, bool)>),
    Digest(Option<String>),
    Stamped(Option<Stamp>),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Witness {
    facts: RefCell<BTreeSet<(StoredPath, Fact)>>,
    /// Something was used that cannot be checked again.
    is_incomplete: Cell<bool>,
}

fn resolution(canonical: &io::Result<PathBuf>) -> Fact {
    Fact::Resolves(canonical.as_ref().ok().map(|path| (StoredPath(path.clone()), path.is_dir())))
}

fn digest(text: &io::Result<String>) -> Fact {
    Fact::Digest(text.as_ref().ok().map(|text| blake3::hash(text.as_bytes()).to_string()))
}

/// One byte past the limit is enough for the front end to refuse the file.
fn read_source(path: &Path) -> io::Result<String> {
    io::read_to_string(File::open(path)?.take(SourceMap::MAX_BYTES as u64 + 1))
}

/// A pipe gives its text only once.
fn is_rereadable(path: &Path) -> bool {
    !path.metadata().is_ok_and(|file| !file.is_file())
}

impl Witness {
    fn note(&self, path: &Path, fact: Fact) {
        self.facts.borrow_mut().insert((StoredPath(path.to_owned()), fact));
    }

    pub fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        let canonical = path.canonicalize();
        self.note(path, resolution(&canonical));
        canonical
    }

    /// A source counts by its contents, whatever its size and times say.
    pub fn read(&self, path: &Path) -> io::Result<String> {
        if !is_rereadable(path) {
            self.give_up();
        }
        let text = read_source(path);
        self.note(path, digest(&text));
        text
    }

    /// For tools and libraries, which are too large to read at every build. Says whether the file exists.
    pub fn stamp(&self, path: &Path) -> bool {
        let stamp = Stamp::of(path);
        self.note(path, Fact::Stamped(stamp));
        stamp.is_some()
    }

    /// Keeps the result out of the cache.
    pub fn give_up(&self) {
        self.is_incomplete.set(true);
    }

    pub fn is_complete(&self) -> bool {
        !self.is_incomplete.get()
    }

    pub fn absorb(&self, other: Witness) {
        self.is_incomplete.set(!self.is_complete() || !other.is_complete());
        self.facts.borrow_mut().extend(other.facts.into_inner());
    }

    pub fn still_holds(&self) -> bool {
        self.facts.borrow().iter().all(|(StoredPath(path), fact)| match fact {
            Fact::Resolves(_) => *fact == resolution(&path.canonicalize()),
            Fact::Digest(_) => is_rereadable(path) && *fact == digest(&read_source(path)),
            Fact::Stamped(stamp) => *stamp == Stamp::of(path),
        })
    }
}
