//! Finds debug info that is kept outside the binary, in the places where gdb looks.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use object::Object;

use crate::elf::{Elf, Store};

const SYSTEM_DEBUG_DIR: &str = "/usr/lib/debug";

pub fn path_from_bytes(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The folder that really holds the file: links are relative to it, not to a symlink.
pub fn folder_of(elf: &Elf) -> PathBuf {
    let mut path = elf.path.canonicalize().unwrap_or_else(|_| elf.path.clone());
    path.pop();
    path
}

/// The file that `objcopy --only-keep-debug` made of this very build.
pub fn separate<'a>(binary: &Elf<'a>, store: &'a Store) -> Option<Elf<'a>> {
    (binary.build_id().and_then(|id| by_build_id(id, store)))
        .or_else(|| by_debuglink(binary, store))
        .or_else(|| embedded_symbols(binary, store))
}

/// The compressed symbol table that Fedora and its kin leave in stripped binaries.
fn embedded_symbols<'a>(binary: &Elf<'a>, store: &'a Store) -> Option<Elf<'a>> {
    let mut bytes = Vec::new();
    lzma_rs::xz_decompress(&mut binary.section(".gnu_debugdata", store), &mut bytes).ok()?;
    Elf::parse(&binary.path, store.bytes(bytes.into())).ok()
}

/// The file into which `dwz` moved what several binaries share.
pub fn supplementary<'a>(debug: &Elf<'a>, store: &'a Store) -> Option<Elf<'a>> {
    let (name, id) = debug.file.gnu_debugaltlink().ok()??;
    open_with_id(&folder_of(debug).join(path_from_bytes(name)), id, store)
        .or_else(|| by_build_id(id, store))
}

/// The folders of `NURL_WB_DEBUG_DIRS`, then the system's.
fn debug_dirs() -> Vec<PathBuf> {
    let configured = std::env::var_os("NURL_WB_DEBUG_DIRS");
    configured.iter().flat_map(std::env::split_paths).chain([SYSTEM_DEBUG_DIR.into()]).collect()
}

fn open_with_id<'a>(path: &Path, id: &[u8], store: &'a Store) -> Option<Elf<'a>> {
    Elf::open(path, store).ok().filter(|elf| elf.build_id() == Some(id))
}

/// Where the debug file of a build, given in hex, may be.
pub fn paths_for(id: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let (first, rest) = id.split_at_checked(2).unwrap_or_default();
    let name = format!(".build-id/{first}/{rest}.debug");
    debug_dirs().into_iter().map(move |dir| dir.join(&name))
}

fn by_build_id<'a>(id: &[u8], store: &'a Store) -> Option<Elf<'a>> {
    paths_for(&hex(id)).find_map(|path| open_with_id(&path, id, store))
}

fn by_debuglink<'a>(binary: &Elf<'a>, store: &'a Store) -> Option<Elf<'a>> {
    let (name, checksum) = binary.file.gnu_debuglink().ok()??;
    let folder = folder_of(binary);
    let below_root = folder.strip_prefix("/").unwrap_or(&folder);
    let mirrored = debug_dirs().into_iter().flat_map(|dir| [dir.join(below_root), dir]);
    [folder.clone(), folder.join(".debug")]
        .into_iter()
        .chain(mirrored)
        .filter_map(|dir| Elf::open(&dir.join(path_from_bytes(name)), store).ok())
        .filter(|debug| debug.has_section(".debug_info") || debug.has_section(".symtab"))
        .find(|debug| match (binary.build_id(), debug.build_id()) {
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => crc32fast::hash(debug.bytes) == checksum,
        })
}
