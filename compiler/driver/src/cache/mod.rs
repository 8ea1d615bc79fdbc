//! What builds keep for later ones. The cache only ever saves time: whatever goes wrong with it counts as a miss.

mod key;
mod store;
mod stored_path;
mod witness;

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use self::key::Key;
use self::store::Store;
pub(crate) use self::stored_path::StoredPath;
pub(crate) use self::witness::{Stamp, Witness};
use crate::BuildError;
use crate::environment::{named_in, switch, variable};
use crate::error::unwritable;

const DEFAULT_LIMIT_MIB: u64 = 1024;
/// Its number changes with the form of the files.
const STORE_FOLDER: &str = "store-1";

/// What an entry holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Build,
    Part,
    Library,
    Probe,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Build, Self::Part, Self::Library, Self::Probe];

    fn folder(self) -> &'static str {
        match self {
            Self::Build => "builds",
            Self::Part => "parts",
            Self::Library => "library",
            Self::Probe => "probes",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Cache {
    /// `None` without a home folder.
    store: Option<Store>,
    is_on: bool,
}

/// Where the toolchain keeps its files.
pub(crate) fn folder() -> Result<PathBuf, BuildError> {
    let named = |name| named_in(name).map(PathBuf::from);
    let shared = named("XDG_CACHE_HOME").or_else(|| Some(named("HOME")?.join(".cache")));
    let folder = named("NURL_CACHE_DIR").or_else(|| Some(shared?.join("nurl")));
    let folder = folder.ok_or_else(|| {
        BuildError::Usage(
            "HOME is not set; name a folder for the toolchain's files in NURL_CACHE_DIR".into(),
        )
    })?;
    std::path::absolute(&folder).map_err(unwritable(&folder))
}

impl Cache {
    pub fn from_env() -> Result<Self, BuildError> {
        let limit = variable("NURL_OBJ_CACHE_MB", "a count of MiB", |value| value.parse().ok())?;
        let limit_bytes = limit.unwrap_or(DEFAULT_LIMIT_MIB).saturating_mul(1 << 20);
        let store = |folder: PathBuf| Store { folder: folder.join(STORE_FOLDER), limit_bytes };
        Ok(Self { store: folder().ok().map(store), is_on: switch("NURL_CACHE")?.unwrap_or(true) })
    }

    pub fn folder(&self) -> Option<&Path> {
        self.store.as_ref()?.folder.parent()
    }

    /// `None` if builds do not use the cache.
    pub fn limit_bytes(&self) -> Option<u64> {
        self.active().map(|store| store.limit_bytes)
    }

    /// Why builds cannot add to it, if that is for lack of permission.
    pub fn obstacle(&self) -> Option<std::io::Error> {
        self.active()?.check_access().err()
    }

    /// The count of entries, and their bytes.
    pub fn usage(&self, kind: Kind) -> (usize, u64) {
        let entries = self.store.iter().flat_map(|store| store.entries(kind));
        entries.fold((0, 0), |(count, bytes), entry| (count + 1, bytes + entry.bytes))
    }

    pub fn clear(&self) -> Result<(), BuildError> {
        self.store.iter().try_for_each(|store| store.clear().map_err(unwritable(&store.folder)))
    }

    fn active(&self) -> Option<&Store> {
        self.store.as_ref().filter(|_| self.is_on)
    }

    pub(crate) fn get(&self, kind: Kind, key: Key) -> Option<Vec<u8>> {
        self.active()?.get(kind, key)
    }

    pub(crate) fn put(&self, kind: Kind, key: Key, contents: &[u8]) {
        let _ = self.active().map(|store| store.put(kind, key, contents));
    }

    /// A value with the bytes that go with it, from the cache if the files that `make` looked at are as they were.
    /// `witness` then comes to depend on those files too.
    pub(crate) fn remembered<T: Serialize + DeserializeOwned>(
        &self,
        kind: Kind,
        key: Key,
        witness: &Witness,
        make: impl FnOnce(&Witness) -> Result<(T, Vec<u8>), BuildError>,
    ) -> Result<(T, Vec<u8>), BuildError> {
        // Every build of the compiler is another file, even where the version number stays.
        let ourselves = Stamp::of("/proc/self/exe");
        let key = Key::of((key, ourselves));
        if let Some((seen, value, bytes)) = self.recall(kind, key) {
            witness.absorb(seen);
            return Ok((value, bytes));
        }
        let seen = Witness::default();
        let (value, bytes) = make(&seen)?;
        if let Ok(head) = serde_json::to_vec(&(&seen, &value))
            && seen.is_complete()
            && ourselves.is_some()
        {
            self.put(kind, key, &[&head, &b"\n"[..], &bytes].concat());
        }
        witness.absorb(seen);
        Ok((value, bytes))
    }

    fn recall<T: DeserializeOwned>(&self, kind: Kind, key: Key) -> Option<(Witness, T, Vec<u8>)> {
        let mut entry = self.get(kind, key)?;
        let head = entry.iter().position(|&byte| byte == b'\n')?;
        let (seen, value): (Witness, T) = serde_json::from_slice(&entry[..head]).ok()?;
        entry.drain(..=head);
        seen.still_holds().then_some((seen, value, entry))
    }
}
