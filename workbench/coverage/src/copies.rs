//! Finds copies of a notes file. CI shards and `GCOV_PREFIX` trees each carry one, and adding
//! their counters first leaves a single graph to solve.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::hash::Hash;
use std::io::Read;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::discover::Object;
use crate::gcov::Header;

/// Groups the objects whose notes have one name and size, the largest first.
pub(crate) fn by_name_and_size(objects: Vec<Object>) -> Vec<Vec<Object>> {
    let size = |object: &Object| fs::metadata(&object.notes).map_or(0, |metadata| metadata.len());
    let mut groups = Vec::from_iter(group_by(objects, |object| {
        (Reverse(size(object)), object.notes.file_name().map(ToOwned::to_owned))
    }));
    groups.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
    groups.into_iter().map(|(_, group)| group).collect()
}

/// Splits a group by the compilation that each came from.
pub(crate) fn by_stamp(group: Vec<Object>) -> Vec<Vec<Object>> {
    if group.len() == 1 {
        return vec![group];
    }
    group_by(group, |object| Header::of_file(&object.notes)).into_values().collect()
}

fn group_by<K: Hash + Eq + Send>(
    objects: Vec<Object>,
    key: impl Fn(&Object) -> K + Sync,
) -> FxHashMap<K, Vec<Object>> {
    let mut groups: FxHashMap<K, Vec<Object>> = FxHashMap::default();
    let keys: Vec<K> = objects.par_iter().with_min_len(32).map(&key).collect();
    keys.into_iter()
        .zip(objects)
        .for_each(|(key, object)| groups.entry(key).or_default().push(object));
    groups
}

/// Whether the file starts with `bytes`. An equal stamp is no proof: clang's leaves out the lines.
pub(crate) fn holds(path: &Path, bytes: &[u8]) -> bool {
    let Ok(mut file) = File::open(path) else { return false };
    let mut buffer = [0; 64 << 10];
    bytes.chunks(buffer.len()).all(|expected| {
        let piece = &mut buffer[..expected.len()];
        file.read_exact(piece).is_ok() && piece == expected
    })
}
