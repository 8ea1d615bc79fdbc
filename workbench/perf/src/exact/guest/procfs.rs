//! `/proc/self`: what it tells us, and what the program should see there instead.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Seek, Write};
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;

use super::refusal::Refusal;
use super::sys::{self, Errno};
use super::{Process, layout};

const MAPS: &str = "/proc/self/maps";

pub struct MapLine<'a> {
    pub text: &'a [u8],
    pub range: Range<u64>,
    pub readable: bool,
    pub writable: bool,
    pub executable: bool,
    pub shared: bool,
    pub offset: u64,
    pub path: &'a [u8],
}

pub fn read_maps() -> Result<Vec<u8>, Refusal> {
    // The process's own entry is empty once its first thread has ended.
    std::fs::read("/proc/thread-self/maps").map_err(Refusal::unreachable(MAPS))
}

pub fn parse_maps(maps: &[u8]) -> impl Iterator<Item = MapLine<'_>> {
    let hex = |digits: &[u8]| u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    maps.split(|&byte| byte == b'\n').filter_map(move |text| {
        let mut fields = text.splitn(6, |&byte| byte == b' ');
        let mut bounds = fields.next()?.split(|&byte| byte == b'-');
        let range = hex(bounds.next()?)?..hex(bounds.next()?)?;
        let [readable, writable, executable, shared] =
            <[u8; 4]>::try_from(fields.next()?).ok()?.map(|flag| b"rwxs".contains(&flag));
        let offset = hex(fields.next()?)?;
        let path = fields.nth(2).unwrap_or_default().trim_ascii_start();
        Some(MapLine { text, range, readable, writable, executable, shared, offset, path })
    })
}

/// The name of the file, where `path` is directly in this process's own folder.
pub fn own_file(path: &[u8]) -> Option<&[u8]> {
    let (folder, name) = str::from_utf8(path.strip_prefix(b"/proc/")?).ok()?.split_once('/')?;
    let own = matches!(folder, "self" | "thread-self") || folder.parse() == Ok(std::process::id());
    own.then_some(name.as_bytes())
}

impl Process {
    /// After the program has opened `path` as `fd`: puts its own view there, where the kernel's shows ours.
    pub fn correct_opened(&self, path: &[u8], fd: i64) -> Result<(), Errno> {
        let file = match own_file(path) {
            Some(b"exe") => File::open(&self.exec.executable)?,
            Some(b"maps") => in_memory(&program_maps())?,
            Some(b"cmdline") => in_memory(&terminated(&self.exec.argv))?,
            Some(b"environ") => in_memory(&terminated(&self.exec.envp))?,
            Some(b"auxv") => in_memory(&self.auxv)?,
            _ => return Ok(()),
        };
        let inherited = sys::syscall(libc::SYS_fcntl, [fd as u64, libc::F_GETFD as u64]) == 0;
        let flags = if inherited { 0 } else { libc::O_CLOEXEC };
        sys::syscall(libc::SYS_dup3, [file.as_raw_fd() as u64, fd as u64, flags as u64]);
        Ok(())
    }
}

/// Every Rust program parses this at start-up, so our own lines would change its count.
fn program_maps() -> Vec<u8> {
    let maps = read_maps().unwrap_or_else(|refusal| refusal.stop());
    let mut shown = Vec::new();
    for line in parse_maps(&maps).filter(layout::belongs_to_program) {
        let label = match &line.range {
            range if range.end == layout::STACK_TOP => "[stack]",
            range if range.start == layout::HEAP.start => "[heap]",
            _ => "",
        };
        shown.extend([line.text, label.as_bytes(), b"\n"].concat());
    }
    shown
}

pub fn terminated(strings: &[OsString]) -> Vec<u8> {
    strings.iter().flat_map(|string| string.as_bytes().iter().copied().chain([0])).collect()
}

fn in_memory(contents: &[u8]) -> std::io::Result<File> {
    let mut file = crate::exact::memory_file()?;
    file.write_all(contents)?;
    file.rewind()?;
    Ok(file)
}
