//! Reads the file that the preload library kept for one process.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::Path;

use crate::layout::{Header, LeakGroup, NODES_AT, Node, PATHS_AT, TRUNCATED};

pub struct Record {
    pub header: Box<Header>,
    /// A parent comes before its children.
    pub nodes: Vec<Node>,
    pub leak_groups: Vec<LeakGroup>,
    paths: Vec<u8>,
}

impl Record {
    /// The program could have overwritten its record, so nothing in it is taken on trust.
    pub fn read(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let header = Box::new(read_items::<Header>(&file, 0, 1)?[0]);
        let paths = read_items(&file, PATHS_AT, header.paths_len)?;
        let nodes: Vec<Node> = read_items(&file, NODES_AT, header.node_count)?;
        let leaks_at = NODES_AT + size_of_val(nodes.as_slice());
        let leak_groups: Vec<LeakGroup> = read_items(&file, leaks_at, header.leak_group_count)?;
        let is_tree = (0..).zip(&nodes).all(|(index, node)| node.parent < index.max(TRUNCATED));
        let in_tree = |group: &LeakGroup| (group.node.max(group.holder) as usize) < nodes.len();
        if !is_tree || !leak_groups.iter().all(in_tree) || header.tick_shift > 48 {
            return Err(io::ErrorKind::InvalidData.into());
        }
        Ok(Record { header, nodes, leak_groups, paths })
    }

    pub fn has(&self, flags: u64) -> bool {
        self.header.flags & flags != 0
    }

    /// The executable's is at 0.
    pub fn path(&self, at: u32) -> Option<&Path> {
        let path = self.paths.get(at as usize..)?.split(|&byte| byte == 0).next()?;
        (!path.is_empty()).then(|| Path::new(OsStr::from_bytes(path)))
    }
}

/// Types for which any bytes are a value, and that have no padding.
trait Plain: Copy {}

impl Plain for u8 {}
impl Plain for Header {}
impl Plain for Node {}
impl Plain for LeakGroup {}

fn read_items<T: Plain>(file: &File, offset: usize, count: u64) -> io::Result<Vec<T>> {
    if count.saturating_mul(size_of::<T>() as u64) > file.metadata()?.len() {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    // SAFETY: `T` is plain.
    let mut items = vec![unsafe { std::mem::zeroed::<T>() }; count as usize];
    // SAFETY: these are the items' own bytes, and `T` is plain.
    let bytes = unsafe {
        std::slice::from_raw_parts_mut(items.as_mut_ptr().cast(), size_of_val(items.as_slice()))
    };
    file.read_exact_at(bytes, offset as u64)?;
    Ok(items)
}
