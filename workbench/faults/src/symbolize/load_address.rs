//! Works out where an executable was loaded, for a trace that gives only a process's addresses.
//!
//! A load address is a whole number of pages, and a return address follows a call. One page in
//! tens passes that test by chance, so a few frames together leave a single answer.

use nurl_wb_symbols::Binary;
use object::{Object, ObjectKind, ObjectSection};
use rustc_hash::FxHashMap;

const PAGE: u64 = 4096;
/// How many distinct frames have to fit.
const MIN_FRAMES: usize = 5;
/// Rust's own short form of a trace stops here; more frames would only cost time.
const MAX_FRAMES: usize = 100;

/// What was added to the file's addresses; `None` unless one value explains every frame that it
/// places in the file's code.
pub fn infer(binary: &Binary, return_addresses: &[u64]) -> Option<u64> {
    let mut addresses = return_addresses[..return_addresses.len().min(MAX_FRAMES)].to_vec();
    addresses.sort_unstable();
    addresses.dedup();
    binary.with_elf(|file| {
        if file.kind() == ObjectKind::Executable {
            return Some(0);
        }
        let text = file.section_by_name(".text")?;
        let (start, code) = (text.address(), text.data().ok()?);
        let mut fits: FxHashMap<u64, usize> = FxHashMap::default();
        for &address in &addresses {
            let first = address.wrapping_sub(start) % PAGE;
            for offset in (first..code.len() as u64).step_by(PAGE as usize) {
                if ends_with_call(&code[..offset as usize]) {
                    *fits.entry(address.wrapping_sub(start.wrapping_add(offset))).or_default() += 1;
                }
            }
        }
        let placed = |bias: u64| {
            let offsets = addresses.iter().map(|a| a.wrapping_sub(bias).wrapping_sub(start));
            offsets.filter(|&offset| offset < code.len() as u64).count()
        };
        // One frame may have been interrupted by a signal rather than have made a call.
        let explains =
            |&(bias, count): &(u64, usize)| count >= MIN_FRAMES && count + 1 >= placed(bias);
        let mut answers = fits.into_iter().filter(explains);
        answers.next().filter(|_| answers.next().is_none()).map(|(bias, _)| bias)
    })
}

#[cfg(target_arch = "x86_64")]
fn ends_with_call(code: &[u8]) -> bool {
    let from_end = |length: usize| code.len().checked_sub(length).map(|start| &code[start..]);
    let is_indirect = |length| match from_end(length) {
        Some(&[0xff, modrm, ref rest @ ..]) if modrm >> 3 & 7 == 2 => {
            let (mode, base) = (modrm >> 6, modrm & 7);
            let has_index = mode != 3 && base == 4;
            let base = if has_index { rest.first().map_or(0, |sib| sib & 7) } else { base };
            let displacement = [if base == 5 { 4 } else { 0 }, 1, 4, 0][usize::from(mode)];
            rest.len() == usize::from(has_index) + displacement
        }
        _ => false,
    };
    from_end(5).is_some_and(|call| call[0] == 0xe8) || (2..=7).any(is_indirect)
}

#[cfg(target_arch = "aarch64")]
fn ends_with_call(code: &[u8]) -> bool {
    let instruction = code.last_chunk().copied().map_or(0, u32::from_le_bytes);
    instruction >> 26 == 0b10_0101 || instruction & 0xffff_fc1f == 0xd63f_0000
}
