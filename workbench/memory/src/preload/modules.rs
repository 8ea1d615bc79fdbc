//! The executable and the shared libraries that are loaded.

use core::ffi::{CStr, c_char, c_int, c_void};

use super::setup::weak;

#[derive(Clone, Copy)]
pub struct Module {
    /// As the loader has it: empty for the executable. It lasts while the module is loaded.
    pub name: &'static [u8],
    pub bias: usize,
    /// The address of `.eh_frame_hdr`, or 0.
    pub unwind_index: usize,
}

/// The public start of the loader's `link_map`, which is also what `dlopen` returns.
#[repr(C)]
pub struct LinkMap {
    bias: usize,
    name: *const c_char,
    /// An address within the module.
    pub dynamic_section: usize,
}

/// Before glibc 2.35 this takes the loader's lock, under which `free` is called, so the tracker's
/// lock must not be held.
pub fn holding(address: usize) -> Option<Module> {
    #[repr(C)]
    struct Found {
        flags_and_range: [usize; 3],
        link_map: *const LinkMap,
        unwind_index: usize,
        reserved: [usize; 7],
    }
    type FindObject = extern "C" fn(usize, *mut Found) -> c_int;
    // SAFETY: the symbol is that function, or 0.
    let find_object: Option<FindObject> = unsafe { core::mem::transmute(weak!("_dl_find_object")) };
    let Some(find_object) = find_object else { return search_list(address) };
    let mut found = core::mem::MaybeUninit::<Found>::zeroed();
    // SAFETY: on success the loader has filled it in, and the link map is a loaded module's.
    (find_object(address, found.as_mut_ptr()) == 0).then(|| unsafe {
        let Found { link_map, unwind_index, .. } = found.assume_init();
        let name = CStr::from_ptr((*link_map).name).to_bytes();
        Module { name, bias: (*link_map).bias, unwind_index }
    })
}

/// Whether one module holds both addresses.
pub fn same(one: usize, other: usize) -> bool {
    holding(one).map(|module| module.bias) == holding(other).map(|module| module.bias)
}

#[repr(C)]
struct LoadedObject {
    bias: usize,
    name: *const c_char,
    segments: *const Segment,
    segment_count: u16,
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

fn search_list(address: usize) -> Option<Module> {
    type Visit = extern "C" fn(&LoadedObject, usize, *mut c_void) -> c_int;
    #[allow(clashing_extern_declarations, reason = "the same function, with our own types")]
    unsafe extern "C" {
        fn dl_iterate_phdr(visit: Visit, search: *mut c_void) -> c_int;
    }
    extern "C" fn visit(object: &LoadedObject, _size: usize, search: *mut c_void) -> c_int {
        // SAFETY: it is the argument that is passed below.
        let (address, found) = unsafe { &mut *search.cast::<(usize, Option<Module>)>() };
        *found = object.if_holding(*address);
        found.is_some().into()
    }
    let mut search = (address, None::<Module>);
    // SAFETY: `visit` gets back this argument.
    unsafe { dl_iterate_phdr(visit, (&raw mut search).cast()) };
    search.1
}

impl LoadedObject {
    fn if_holding(&self, address: usize) -> Option<Module> {
        const PT_LOAD: u32 = 1;
        const PT_GNU_EH_FRAME: u32 = 0x6474_e550;
        // SAFETY: the loader gives this many program headers.
        let segments =
            unsafe { core::slice::from_raw_parts(self.segments, self.segment_count.into()) };
        let of_kind = |kind| segments.iter().filter(move |segment| segment.kind == kind);
        let start = |segment: &Segment| self.bias.wrapping_add(segment.address);
        of_kind(PT_LOAD).find(|load| address.wrapping_sub(start(load)) < load.memory_bytes)?;
        // SAFETY: the loader gives a C string.
        let name = unsafe { CStr::from_ptr(self.name) }.to_bytes();
        let unwind_index = of_kind(PT_GNU_EH_FRAME).next().map_or(0, start);
        Some(Module { name, bias: self.bias, unwind_index })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_for_older_loaders_finds_the_same_modules() {
        let fields = |module: Module| (module.name, module.bias, module.unwind_index);
        for address in [libc::qsort as *const () as usize, holding as *const () as usize] {
            assert_eq!(fields(search_list(address).unwrap()), fields(holding(address).unwrap()));
        }
        assert!(search_list(16).is_none() && holding(16).is_none());
    }
}
