//! The ELF objects in this process, and the names of their functions.

use core::ffi::{CStr, c_int, c_void};
use core::ops::{ControlFlow, Range};
use core::slice;

use crate::sys::{self, LoadedObject, Segment, Symbol};

const PT_LOAD: u32 = 1;
const PT_NOTE: u32 = 4;
const SHT_SYMTAB: usize = 2;
const SHT_DYNSYM: usize = 11;
const STT_FUNC: u8 = 2;

#[derive(Clone, Copy)]
pub struct Module(LoadedObject);

impl Module {
    /// Visits the executable, then each shared library.
    pub fn each<F: FnMut(Module) -> ControlFlow<()>>(mut visit: F) {
        unsafe extern "C" fn relay<F: FnMut(Module) -> ControlFlow<()>>(
            object: *mut LoadedObject,
            _: usize,
            visit: *mut c_void,
        ) -> c_int {
            // SAFETY: the loader passes a valid record, and the pointer to the closure below.
            unsafe { (*visit.cast::<F>())(Module(*object)).is_break().into() }
        }
        // SAFETY: the closure outlives the call.
        unsafe { sys::dl_iterate_phdr(relay::<F>, (&raw mut visit).cast()) };
    }

    pub fn holding(address: usize) -> Option<Module> {
        let mut found = None;
        Self::each(|module| {
            found =
                module.segments(PT_LOAD).any(|range| range.contains(&address)).then_some(module);
            if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        found
    }

    /// What the loader added to the file's addresses.
    pub fn bias(self) -> usize {
        self.0.bias
    }

    /// Empty for the executable.
    pub fn name(self) -> &'static CStr {
        // SAFETY: the loader keeps the name while the object is loaded.
        unsafe { CStr::from_ptr(self.0.name) }
    }

    pub fn path(self, buffer: &mut [u8]) -> &[u8] {
        if !self.name().is_empty() {
            return self.name().to_bytes();
        }
        // SAFETY: the size is the buffer's.
        let length =
            unsafe { sys::readlink(EXECUTABLE.as_ptr(), buffer.as_mut_ptr(), buffer.len()) };
        buffer.get(..length as usize).unwrap_or(b"??")
    }

    /// Where the segments of a kind are in memory.
    pub fn segments(self, kind: u32) -> impl Iterator<Item = Range<usize>> {
        // SAFETY: the loader keeps the program headers mapped.
        let all: &[Segment] =
            unsafe { slice::from_raw_parts(self.0.segments, self.0.segment_count.into()) };
        all.iter().filter(move |segment| segment.kind == kind).map(move |segment| {
            let start = self.0.bias.wrapping_add(segment.address);
            start..start + segment.size
        })
    }

    pub fn build_id(self) -> Option<&'static [u8]> {
        const TYPE_AND_OWNER: &[u8] = b"\x03\0\0\0GNU\0";
        self.segments(PT_NOTE).find_map(|range| {
            // SAFETY: notes lie in a loaded segment.
            let mut notes = unsafe { slice::from_raw_parts(range.start as *const u8, range.len()) };
            loop {
                let (name_size, size) = (number::<4>(notes, 0)?, number::<4>(notes, 4)?);
                let contents = notes.get(12 + name_size.next_multiple_of(4)..)?;
                if notes.get(8..16) == Some(TYPE_AND_OWNER) {
                    return contents.get(..size);
                }
                notes = contents.get(size.next_multiple_of(4)..)?;
            }
        })
    }

    /// Maps the object's file, for good: only a dying process asks.
    pub fn file(self) -> File {
        let file = sys::open_to_read(if self.name().is_empty() { EXECUTABLE } else { self.name() });
        let size = sys::lseek(file, 0, sys::SEEK_END) as usize;
        // SAFETY: the descriptor is ours, and a successful mapping has `size` readable bytes.
        unsafe {
            let start = sys::mmap(0, size, sys::PROT_READ, sys::MAP_PRIVATE, file, 0);
            sys::close(file);
            File(if start < 0 { &[] } else { slice::from_raw_parts(start as *const u8, size) })
        }
    }
}

const EXECUTABLE: &CStr = c"/proc/self/exe";

#[derive(Clone, Copy)]
pub struct File(&'static [u8]);

impl File {
    /// The symbol of the function at one of the file's addresses.
    pub fn function_at(self, address: usize) -> Option<&'static [u8]> {
        [SHT_SYMTAB, SHT_DYNSYM].into_iter().find_map(|kind| {
            let (table, names) = self.symbol_table(kind)?;
            // SAFETY: any bytes are a valid `Symbol`.
            let (_, symbols, _) = unsafe { table.align_to::<Symbol>() };
            let holds = |symbol: &&Symbol| {
                symbol.info & 0xf == STT_FUNC && address.wrapping_sub(symbol.address) < symbol.size
            };
            let name = |symbol: &Symbol| {
                names.get(symbol.name as usize..)?.split(|&byte| byte == 0).next()
            };
            // Of `free` and its alias `__libc_free`, the short one is the familiar one.
            symbols.iter().filter(holds).filter_map(name).min_by_key(|name| name.len())
        })
    }

    /// The symbols, and the strings that name them.
    fn symbol_table(self, kind: usize) -> Option<(&'static [u8], &'static [u8])> {
        const HEADER_SIZE: usize = 64;
        let (headers, count) = (self.0.get(number::<8>(self.0, 40)?..)?, number::<2>(self.0, 60)?);
        let header = |index: usize| headers.get(index * HEADER_SIZE..);
        let contents =
            |header| self.0.get(number::<8>(header, 24)?..)?.get(..number::<8>(header, 32)?);
        let table = (0..count).filter_map(header).find(|h| number::<4>(h, 4) == Some(kind))?;
        Some((contents(table)?, contents(header(number::<4>(table, 40)?)?)?))
    }
}

/// A little-endian field of `N` bytes.
fn number<const N: usize>(bytes: &[u8], at: usize) -> Option<usize> {
    let field = bytes.get(at..)?.first_chunk::<N>()?;
    Some(field.iter().rfold(0, |value, &byte| value << 8 | usize::from(byte)))
}
