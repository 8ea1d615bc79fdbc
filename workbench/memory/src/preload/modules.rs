//! The executable and the shared libraries that are loaded.

use core::ffi::{CStr, c_char, c_int};

#[derive(Clone, Copy)]
pub struct Module {
    /// As the loader has it: empty for the executable. It lasts while the module is loaded.
    pub name: &'static [u8],
    pub bias: usize,
    /// The address of `.eh_frame_hdr`, or 0.
    pub unwind_index: usize,
}

#[repr(C)]
struct LoadedObject {
    bias: usize,
    name: *const c_char,
    segments: *const Segment,
    segment_count: u16,
    loads: u64,
    unloads: u64,
}

#[repr(C)]
struct Segment {
    kind: u32,
    flags: u32,
    offset: usize,
    address: usize,
    physical_address: usize,
    file_bytes: usize,
    memory_bytes: usize,
    alignment: usize,
}

const PT_LOAD: u32 = 1;
const PT_GNU_EH_FRAME: u32 = 0x6474_e550;

type Visitor<'a> = &'a mut dyn FnMut(&LoadedObject) -> bool;

#[allow(improper_ctypes, reason = "the visitor is only handed back")]
unsafe extern "C" {
    fn dl_iterate_phdr(
        visit: extern "C" fn(&LoadedObject, usize, &mut Visitor) -> c_int,
        visitor: &mut Visitor,
    ) -> c_int;
}

/// Visits objects until `visitor` returns true. It takes the loader's lock, under which `free` is
/// called, so the tracker's lock must not be held.
fn visit(mut visitor: Visitor) {
    extern "C" fn each(object: &LoadedObject, _size: usize, visitor: &mut Visitor) -> c_int {
        visitor(object).into()
    }
    // SAFETY: `each` gets back the argument that is passed here.
    unsafe { dl_iterate_phdr(each, &mut visitor) };
}

pub fn holding(address: usize) -> Option<Module> {
    let mut found = None;
    visit(&mut |object| {
        // SAFETY: the loader gives this many program headers.
        let segments =
            unsafe { core::slice::from_raw_parts(object.segments, object.segment_count.into()) };
        let of_kind = |kind| segments.iter().filter(move |segment| segment.kind == kind);
        let start = |segment: &Segment| object.bias.wrapping_add(segment.address);
        if of_kind(PT_LOAD).any(|load| address.wrapping_sub(start(load)) < load.memory_bytes) {
            // SAFETY: the loader gives a C string.
            let name = unsafe { CStr::from_ptr(object.name) }.to_bytes();
            let unwind_index = of_kind(PT_GNU_EH_FRAME).next().map_or(0, start);
            found = Some(Module { name, bias: object.bias, unwind_index });
        }
        found.is_some()
    });
    found
}

/// Whether one module holds both addresses.
pub fn same(one: usize, other: usize) -> bool {
    holding(one).map(|module| module.bias) == holding(other).map(|module| module.bias)
}

/// How many modules have been unloaded so far.
pub fn unloads() -> u64 {
    let mut unloads = 0;
    visit(&mut |object| {
        unloads = object.unloads;
        true
    });
    unloads
}
