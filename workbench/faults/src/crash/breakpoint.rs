//! A breakpoint where a Rust program starts to unwind: its panics raise no signal.

use libc::pid_t;
use nurl_wb_symbols::Binary;
use object::{Object, ObjectSection, ObjectSymbol};

use super::ptrace;

/// The instruction, the bits of a word that it takes, and how far past it a trap leaves the pc.
#[cfg(target_arch = "x86_64")]
const TRAP: (u64, u64, u64) = (0xcc, 0xff, 1);
#[cfg(target_arch = "aarch64")]
const TRAP: (u64, u64, u64) = (0xd420_0000, 0xffff_ffff, 0);

#[derive(Clone, Copy)]
pub struct Breakpoint {
    address: u64,
    original: u64,
}

/// Where a breakpoint goes in an executable.
#[derive(Clone, Copy)]
pub struct Site {
    offset_from_entry: u64,
    original: u64,
}

impl Site {
    /// The function that Rust's library keeps for debuggers to stop in.
    pub fn of_rust_panic(binary: &Binary) -> Option<Self> {
        let is_it = |name: &[u8]| name == b"rust_panic" || name.ends_with(b"___rustc10rust_panic");
        let (address, entry) = binary.with_elf(|file| {
            memchr::memmem::find(file.section_by_name(".comment")?.data().ok()?, b"rustc version")?;
            let mut functions =
                file.symbols().filter(|symbol| file.is_64() && symbol.is_definition());
            Some((functions.find(|f| f.name_bytes().is_ok_and(is_it))?.address(), file.entry()))
        })?;
        let original = u64::from_le_bytes(*binary.bytes_at(address)?.first_chunk()?);
        Some(Self { offset_from_entry: address.wrapping_sub(entry), original })
    }

    pub fn loaded_in(self, thread: pid_t) -> Option<Breakpoint> {
        let vector = std::fs::read(format!("/proc/{thread}/auxv")).ok()?;
        let pairs = vector.as_chunks::<8>().0.as_chunks::<2>().0;
        let [_, entry] =
            pairs.iter().find(|[key, _]| u64::from_ne_bytes(*key) == libc::AT_ENTRY)?;
        let address = u64::from_ne_bytes(*entry).wrapping_add(self.offset_from_entry);
        Some(Breakpoint { address, original: self.original })
    }
}

impl Breakpoint {
    pub fn arm(self, thread: pid_t) {
        ptrace::write_word(thread, self.address, self.original & !TRAP.1 | TRAP.0).ok();
    }

    /// If the thread has just hit it, readies the thread to step over the original instruction.
    pub fn take_hit(self, thread: pid_t) -> bool {
        ptrace::registers(thread).is_ok_and(|registers| registers.pc == self.address + TRAP.2)
            && ptrace::write_word(thread, self.address, self.original).is_ok()
            && ptrace::set_pc(thread, self.address).is_ok()
    }
}
