//! The cache's files: one checksummed file for each entry, and a running total of their size.
//!
//! Readers take no lock, since an entry appears by renaming and is used only if its checksum holds. Writers take turns
//! at the total, so that no build has to list the whole cache to keep it within its limit.

use std::ffi::CString;
use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, FileExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::{Key, Kind};

/// A small file takes up a whole block.
const BLOCK_BYTES: u64 = 4096;
/// A build that is stopped while it writes must not hold up the others.
const PATIENCE: Duration = Duration::from_millis(500);
const TOTAL: &str = "total";
const INCOMING: &str = "incoming";

#[derive(Clone, Debug)]
pub(super) struct Store {
    pub folder: PathBuf,
    pub limit_bytes: u64,
}

pub(super) struct Entry {
    path: PathBuf,
    pub bytes: u64,
    used: SystemTime,
}

/// The locked file that holds the total.
struct Ledger(File);

impl Ledger {
    fn lock(folder: &Path) -> io::Result<Self> {
        let mut options = File::options();
        let file = options.read(true).write(true).create(true).open(folder.join(TOTAL))?;
        let give_up = Instant::now() + PATIENCE;
        loop {
            match file.try_lock() {
                Err(TryLockError::WouldBlock) if Instant::now() < give_up => {
                    std::thread::sleep(Duration::from_micros(200))
                }
                locked => return locked.map(|()| Self(file)).map_err(Into::into),
            }
        }
    }

    /// `None` if it is new or damaged.
    fn total(&self) -> Option<u64> {
        let mut words = [[0; 8]; 2];
        self.0.read_exact_at(words.as_flattened_mut(), 0).ok()?;
        let [total, inverse] = words.map(u64::from_le_bytes);
        (total == !inverse).then_some(total)
    }

    fn set_total(&self, total: u64) -> io::Result<()> {
        self.0.write_all_at([total, !total].map(u64::to_le_bytes).as_flattened(), 0)
    }
}

impl Drop for Ledger {
    fn drop(&mut self) {
        // Closing alone would leave the lock with any child that another thread has just forked.
        let _ = self.0.unlock();
    }
}

impl Store {
    fn path(&self, kind: Kind, key: Key) -> PathBuf {
        self.folder.join(kind.folder()).join(key.to_string())
    }

    pub fn get(&self, kind: Kind, key: Key) -> Option<Vec<u8>> {
        let mut file = File::open(self.path(kind, key)).ok()?;
        let (mut checksum, mut contents) = ([0; blake3::OUT_LEN], Vec::new());
        file.read_exact(&mut checksum).and_then(|()| file.read_to_end(&mut contents)).ok()?;
        (checksum == key.checksum(&contents)).then(|| {
            // A read-only cache still serves.
            let _ = file.set_modified(SystemTime::now());
            contents
        })
    }

    pub fn put(&self, kind: Kind, key: Key, contents: &[u8]) -> io::Result<()> {
        let bytes = ((blake3::OUT_LEN + contents.len()) as u64).next_multiple_of(BLOCK_BYTES);
        let room = self.limit_bytes.checked_sub(bytes).ok_or(io::ErrorKind::FileTooLarge)?;
        // Whoever can write here decides what gets linked.
        DirBuilder::new().recursive(true).mode(0o700).create(self.folder.join(kind.folder()))?;
        let ledger = Ledger::lock(&self.folder)?;
        let total = match ledger.total() {
            Some(total) if total <= room => total,
            // The slack spares the next builds a listing.
            Some(_) => self.shrink_to(room - room / 8),
            None => self.shrink_to(room),
        };
        // Counted before it is written, and also where it replaces another: too high a total only costs a listing.
        ledger.set_total(total + bytes)?;
        let incoming = self.folder.join(INCOMING);
        let written = File::create(&incoming).and_then(|mut file| {
            file.write_all(&key.checksum(contents))?;
            file.write_all(contents)?;
            // By the clock that readers use, which is finer than the kernel's.
            file.set_modified(SystemTime::now())?;
            fs::rename(&incoming, self.path(kind, key))
        });
        written.inspect_err(|_| drop(fs::remove_file(&incoming)))
    }

    /// Only what we named ourselves, so that nothing else in the folder is ever removed.
    pub fn entries(&self, kind: Kind) -> impl Iterator<Item = Entry> {
        let listing = fs::read_dir(self.folder.join(kind.folder())).into_iter().flatten().flatten();
        listing.filter(|entry| entry.file_name().to_str().is_some_and(Key::is_spelled)).filter_map(
            |entry| {
                let file = entry.metadata().ok()?;
                let bytes = file.len().next_multiple_of(BLOCK_BYTES);
                Some(Entry { path: entry.path(), bytes, used: file.modified().ok()? })
            },
        )
    }

    fn all_entries(&self) -> Vec<Entry> {
        Kind::ALL.into_iter().flat_map(|kind| self.entries(kind)).collect()
    }

    /// Removes the least recently used entries, and gives the size of the rest.
    fn shrink_to(&self, bytes: u64) -> u64 {
        let mut entries = self.all_entries();
        entries.sort_by_key(|entry| entry.used);
        let mut total = entries.iter().map(|entry| entry.bytes).sum();
        for entry in entries {
            if total > bytes && fs::remove_file(&entry.path).is_ok() {
                total -= entry.bytes;
            }
        }
        total
    }

    /// Of the folder, or of the nearest above it that exists.
    pub fn check_access(&self) -> io::Result<()> {
        let nearest = self.folder.ancestors().find(|folder| folder.exists());
        let nearest = CString::new(nearest.unwrap_or(&self.folder).as_os_str().as_bytes())?;
        // SAFETY: the path is a C string.
        match unsafe { libc::access(nearest.as_ptr(), libc::W_OK | libc::X_OK) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }

    pub fn clear(&self) -> io::Result<()> {
        if !self.folder.try_exists()? {
            return Ok(());
        }
        let ledger = Ledger::lock(&self.folder)?;
        self.all_entries().iter().try_for_each(|entry| fs::remove_file(&entry.path))?;
        ledger.set_total(0)
    }
}
