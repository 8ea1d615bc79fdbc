//! Points the process's calls of a library function at another, by rewriting the slots that the
//! dynamic loader filled in. A program that is not checked thus runs no code for the check.

use core::ffi::{CStr, c_char};
use core::ops::ControlFlow;
use core::slice;

use crate::crash::modules::Module;
use crate::sys::{self, Symbol};

const PT_DYNAMIC: u32 = 2;
const PT_GNU_RELRO: u32 = 0x6474_e552;
const DT_PLTRELSZ: usize = 2;
const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_RELA: usize = 7;
const DT_RELASZ: usize = 8;
const DT_JMPREL: usize = 23;

/// `Elf64_Rela`
#[repr(C)]
struct Relocation {
    slot: usize,
    kind: u32,
    symbol: u32,
    addend: usize,
}

/// # Safety
/// Each replacement must be able to stand in for its function, and no other thread may be running.
pub unsafe fn redirect(replacements: &[(&CStr, usize)]) {
    Module::each(|module| {
        protect_relocated_data(module, sys::PROT_READ_WRITE);
        for (name, slot) in imports(module) {
            if let Some(&(_, replacement)) = replacements.iter().find(|(old, _)| *old == name) {
                // SAFETY: the loader wrote the function's address there.
                unsafe { (slot as *mut usize).write_unaligned(replacement) };
            }
        }
        protect_relocated_data(module, sys::PROT_READ);
        ControlFlow::Continue(())
    });
}

fn protect_relocated_data(module: Module, protection: i32) {
    let page_of = |address: usize| address & !(sys::getpagesize() as usize - 1);
    for range in module.segments(PT_GNU_RELRO) {
        let (start, end) = (page_of(range.start), page_of(range.end));
        // SAFETY: these are the pages that the loader made read-only.
        unsafe { sys::mprotect(start, end - start, protection) };
    }
}

/// Each symbol that a module refers to, and the slot that holds its address.
fn imports(module: Module) -> impl Iterator<Item = (&'static CStr, usize)> {
    let dynamic = module.segments(PT_DYNAMIC).next().map_or(&[][..], |range| {
        // SAFETY: the segment is loaded, and is a list of tags with values.
        unsafe { slice::from_raw_parts(range.start as *const [usize; 2], range.len() / 16) }
    });
    let value = move |tag| dynamic.iter().find(|entry| entry[0] == tag).map(|entry| entry[1]);
    // glibc adds the bias to these in place, except in the vDSO.
    let address =
        move |tag| value(tag).map(|at| if at < module.bias() { at + module.bias() } else { at });
    let table = move |(start, size)| {
        let count = value(size)? / size_of::<Relocation>();
        // SAFETY: the dynamic section gives the table's place and size.
        Some(unsafe { slice::from_raw_parts(address(start)? as *const Relocation, count) })
    };
    let (symbols, names) = (address(DT_SYMTAB), address(DT_STRTAB));
    let tables = [(DT_RELA, DT_RELASZ), (DT_JMPREL, DT_PLTRELSZ)].into_iter().filter_map(table);
    tables.flatten().filter(|relocation| relocation.symbol != 0).filter_map(move |relocation| {
        // SAFETY: the loader has followed the same indices.
        let name = unsafe {
            let symbol = &*(symbols? as *const Symbol).add(relocation.symbol as usize);
            CStr::from_ptr((names? as *const c_char).add(symbol.name as usize))
        };
        Some((name, module.bias() + relocation.slot))
    })
}
