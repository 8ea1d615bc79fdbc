//! The name of a cache entry.

use std::fmt;
use std::hash::{Hash, Hasher};

/// BLAKE3 of everything that an entry depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key(blake3::Hash);

struct Blake3(blake3::Hasher);

impl Hasher for Blake3 {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("a key takes the whole digest")
    }
}

impl Key {
    /// `Hash` delimits each string and list, so different values never give the same bytes.
    pub fn of(inputs: impl Hash) -> Self {
        let mut hasher = Blake3(blake3::Hasher::new());
        inputs.hash(&mut hasher);
        Self(hasher.0.finalize())
    }

    /// Ties the contents to this key, so that neither a damaged entry nor a misplaced one passes.
    pub fn checksum(self, contents: &[u8]) -> [u8; blake3::OUT_LEN] {
        blake3::keyed_hash(self.0.as_bytes(), contents).into()
    }

    pub fn is_spelled(name: &str) -> bool {
        blake3::Hash::from_hex(name).is_ok()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&self.0.to_hex())
    }
}
