//! The binaries that are mapped into one process.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nurl_wb_model::Frame;
use object::{Object, ObjectSegment};

use crate::debug_file::path_from_bytes;
use crate::unwind::{Registers, UnwindCache, Unwinder};
use crate::{Binaries, Binary};

pub const VDSO: &str = "[vdso]";

/// A line of `/proc/PID/maps`, or a perf `mmap` event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mapping {
    pub range: Range<u64>,
    pub file_offset: u64,
    pub executable: bool,
    /// Empty for anonymous memory; a name in brackets for the kernel's own.
    pub path: PathBuf,
}

impl Mapping {
    pub fn of_process(pid: u32) -> io::Result<Vec<Self>> {
        let maps = std::fs::read(format!("/proc/{pid}/maps"))?;
        Ok(maps.split(|&byte| byte == b'\n').filter_map(Self::parse).collect())
    }

    /// The last field of a line of `maps`, where the kernel writes a newline as `\012`.
    pub fn path_in_maps(mut field: &[u8]) -> PathBuf {
        const NEWLINE: &[u8] = br"\012";
        let mut path = Vec::new();
        while let Some(at) = memchr::memmem::find(field, NEWLINE) {
            path.extend(field[..at].iter().chain(b"\n"));
            field = &field[at + NEWLINE.len()..];
        }
        path.extend(field);
        path_from_bytes(&path).into()
    }

    fn parse(line: &[u8]) -> Option<Self> {
        let mut fields = line.splitn(6, |&byte| byte == b' ');
        let mut field = || str::from_utf8(fields.next()?).ok();
        let hex = |digits| u64::from_str_radix(digits, 16).ok();
        let (start, end) = field()?.split_once('-')?;
        let (permissions, offset) = (field()?, field()?);
        Some(Self {
            range: hex(start)?..hex(end)?,
            file_offset: hex(offset)?,
            executable: permissions.contains('x'),
            path: Self::path_in_maps(fields.nth(2).unwrap_or_default().trim_ascii_start()),
        })
    }
}

/// The kernel gives every 64-bit process the same vDSO, so ours serves for all.
pub fn own_vdso() -> Option<Binary> {
    let mappings = Mapping::of_process(std::process::id()).ok()?;
    let range = mappings.into_iter().find(|mapping| mapping.path == *VDSO)?.range;
    let mut bytes = vec![0; (range.end - range.start) as usize];
    File::open("/proc/self/mem").ok()?.read_exact_at(&mut bytes, range.start).ok()?;
    Binary::from_bytes(Path::new(VDSO), bytes).ok()
}

#[derive(Clone)]
struct Module {
    range: Range<u64>,
    /// What the loader added to the file's addresses.
    bias: u64,
    binary: Arc<Binary>,
}

/// Turns a process's addresses into frames, and its registers into a stack. Clone it at a fork.
#[derive(Clone, Default)]
pub struct AddressSpace {
    binaries: Binaries,
    /// Sorted, and without overlaps.
    modules: Vec<Module>,
    unwinder: Unwinder,
}

impl AddressSpace {
    pub fn new(binaries: Binaries) -> Self {
        Self { binaries, ..Self::default() }
    }

    pub fn with_mappings(binaries: Binaries, mappings: &[Mapping]) -> Self {
        let mut space = Self::new(binaries);
        mappings.iter().for_each(|mapping| space.map(mapping));
        space
    }

    /// Adds an executable mapping, in place of those that it overlaps. Others are ignored.
    pub fn map(&mut self, mapping: &Mapping) {
        if !mapping.executable {
            return;
        }
        let range = mapping.range.clone();
        let overlaps =
            |old: &mut Module| old.range.start < range.end && range.start < old.range.end;
        for old in self.modules.extract_if(.., overlaps) {
            self.unwinder.remove(old.range.start);
        }
        let Some(binary) = self.binaries.get(&mapping.path) else { return };
        let Some(bias) = load_bias(&binary, mapping) else { return };
        self.unwinder.add(&binary, range.clone(), bias);
        let index = self.modules.partition_point(|module| module.range.start < range.start);
        self.modules.insert(index, Module { range, bias, binary });
    }

    /// The binary that holds an address of the process, and the address in that file.
    pub fn locate(&self, address: u64) -> Option<(&Arc<Binary>, u64)> {
        let after = self.modules.partition_point(|module| module.range.start <= address);
        let module = self.modules[..after].last().filter(|last| last.range.contains(&address))?;
        Some((&module.binary, address.wrapping_sub(module.bias)))
    }

    /// As [`Binary::frames`]. An address outside every binary has no module.
    pub fn frames(&self, address: u64) -> Vec<Frame> {
        match self.locate(address) {
            Some((binary, address)) => binary.frames(address),
            None => vec![Frame { offset: Some(address), ..Frame::named(Frame::UNKNOWN_FUNCTION) }],
        }
    }

    /// Walks a stack by its call frame information, innermost first. Each address is ready to look
    /// up: a return address has been moved back into its call. `read_word` reads eight bytes of
    /// the process's stack.
    pub fn unwind<'s>(
        &'s self,
        registers: Registers,
        cache: &'s mut UnwindCache,
        read_word: impl FnMut(u64) -> Option<u64> + 's,
    ) -> impl Iterator<Item = u64> + 's {
        self.unwinder.walk(self, registers, cache, read_word)
    }
}

fn load_bias(binary: &Binary, mapping: &Mapping) -> Option<u64> {
    let length = mapping.range.end.saturating_sub(mapping.range.start);
    let mapped = mapping.file_offset..mapping.file_offset.saturating_add(length);
    // Segments can share a page of the file, so the offset alone does not tell which is mapped.
    let (offset, address) = binary.with_elf(|file| {
        let mut code = file.segments().filter(|segment| segment.permissions().executable());
        code.find_map(|segment| {
            let (offset, size) = segment.file_range();
            let overlaps = offset < mapped.end && mapped.start < offset.saturating_add(size);
            overlaps.then(|| (offset, segment.address()))
        })
    })?;
    Some(mapping.range.start.wrapping_add(offset.wrapping_sub(mapped.start)).wrapping_sub(address))
}
