//! Stack walking by call frame information, on framehop.

use std::ops::Range;
use std::sync::Arc;

use framehop::{
    CacheNative, ExplicitModuleSectionInfo, FrameAddress, MayAllocateDuringUnwind, Module,
    UnwindRegsNative, Unwinder as _, UnwinderNative,
};

use crate::{AddressSpace, Binary};
pub use arch::SIGNAL_RETURN;

/// The registers that a walk starts from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers {
    pub pc: u64,
    pub sp: u64,
    /// `rbp`, or `x29`.
    pub fp: u64,
    /// The link register; unused on x86-64.
    pub lr: u64,
}

/// Remembers unwind rules between walks. Keep one for each thread that unwinds.
#[derive(Default)]
pub struct UnwindCache(CacheNative<MayAllocateDuringUnwind>);

type Section = Arc<[u8]>;

/// The unwind tables of one binary, at its own addresses.
pub type Tables = ExplicitModuleSectionInfo<Section>;

pub fn read_tables(binary: &Binary) -> Tables {
    let section = |name| binary.section(name).map(|(range, bytes)| (range, bytes.into())).unzip();
    let (eh_frame_svma, eh_frame) = section(".eh_frame");
    let (eh_frame_hdr_svma, eh_frame_hdr) = section(".eh_frame_hdr");
    let debug_frame = eh_frame.is_none().then(|| section(".debug_frame").1).flatten();
    Tables {
        eh_frame_svma,
        eh_frame,
        eh_frame_hdr_svma,
        eh_frame_hdr,
        debug_frame,
        ..Tables::default()
    }
}

#[derive(Clone, Default)]
pub struct Unwinder(UnwinderNative<Section, MayAllocateDuringUnwind>);

impl Unwinder {
    pub fn add(&mut self, binary: &Binary, range: Range<u64>, bias: u64) {
        self.0.add_module(Module::new(String::new(), range, bias, binary.unwind_tables().clone()));
    }

    pub fn remove(&mut self, start: u64) {
        self.0.remove_module(start);
    }

    pub fn walk<'s>(
        &'s self,
        space: &'s AddressSpace,
        start: Registers,
        cache: &'s mut UnwindCache,
        mut read_word: impl FnMut(u64) -> Option<u64> + 's,
    ) -> impl Iterator<Item = u64> + 's {
        let mut registers = arch::native(start);
        let mut previous: Option<FrameAddress> = None;
        let step = move || {
            let frame = match previous {
                None => FrameAddress::InstructionPointer(start.pc),
                // A call through a wild pointer has not touched the stack yet.
                Some(FrameAddress::InstructionPointer(pc))
                    if space.locate(pc).is_none()
                        && let Some(caller) =
                            arch::return_address_at_entry(&registers, &mut read_word)
                        && space.locate(caller).is_some() =>
                {
                    arch::pop_return_address(&mut registers);
                    FrameAddress::from_return_address(caller)?
                }
                Some(frame) => {
                    let mut read = |address| read_word(address).ok_or(());
                    match self.0.unwind_frame(frame, &mut registers, &mut cache.0, &mut read) {
                        Ok(Some(caller)) => FrameAddress::from_return_address(caller)?,
                        _ => return None,
                    }
                }
            };
            // framehop cannot evaluate the rules of a signal frame.
            let code = space.locate(frame.address());
            let frame = if code.is_some_and(|(binary, address)| binary.is_signal_return(address)) {
                let interrupted = arch::interrupted(registers.sp(), &mut read_word)?;
                registers = arch::native(interrupted);
                FrameAddress::InstructionPointer(interrupted.pc)
            } else {
                frame
            };
            previous = Some(frame);
            Some(frame.address_for_lookup())
        };
        std::iter::from_fn(step).fuse().take(MAX_DEPTH)
    }
}

/// Ends a walk that a corrupt stack has sent in a circle: 256 MiB of the smallest frames.
const MAX_DEPTH: usize = 1 << 24;

#[cfg(target_arch = "x86_64")]
mod arch {
    use super::{Registers, UnwindRegsNative};

    /// `mov $15, %rax; syscall`
    pub const SIGNAL_RETURN: &[u8] = b"\x48\xc7\xc0\x0f\0\0\0\x0f\x05";

    pub fn native(registers: Registers) -> UnwindRegsNative {
        UnwindRegsNative::new(registers.pc, registers.sp, registers.fp)
    }

    pub fn return_address_at_entry(
        registers: &UnwindRegsNative,
        read_word: &mut impl FnMut(u64) -> Option<u64>,
    ) -> Option<u64> {
        read_word(registers.sp())
    }

    pub fn pop_return_address(registers: &mut UnwindRegsNative) {
        registers.set_sp(registers.sp().wrapping_add(8));
    }

    /// Reads the `ucontext_t` that the kernel left at the trampoline's stack pointer.
    pub fn interrupted(sp: u64, read: &mut impl FnMut(u64) -> Option<u64>) -> Option<Registers> {
        const GREGS: u64 = 40;
        let mut register = |index: u64| read(sp.wrapping_add(GREGS + 8 * index));
        Some(Registers { fp: register(10)?, sp: register(15)?, pc: register(16)?, lr: 0 })
    }
}

#[cfg(target_arch = "aarch64")]
mod arch {
    use super::{Registers, UnwindRegsNative};

    /// `mov x8, #139; svc #0`
    pub const SIGNAL_RETURN: &[u8] = b"\x68\x11\x80\xd2\x01\0\0\xd4";

    pub fn native(registers: Registers) -> UnwindRegsNative {
        let mask = framehop::aarch64::PtrAuthMask(u64::MAX >> 16);
        UnwindRegsNative::new_with_ptr_auth_mask(mask, registers.lr, registers.sp, registers.fp)
    }

    pub fn return_address_at_entry(
        registers: &UnwindRegsNative,
        _: &mut impl FnMut(u64) -> Option<u64>,
    ) -> Option<u64> {
        Some(registers.lr())
    }

    pub fn pop_return_address(_: &mut UnwindRegsNative) {}

    /// Reads the `ucontext_t` that follows the `siginfo_t` at the trampoline's stack pointer.
    pub fn interrupted(sp: u64, read: &mut impl FnMut(u64) -> Option<u64>) -> Option<Registers> {
        const REGS: u64 = 128 + 184;
        let mut register = |index: u64| read(sp.wrapping_add(REGS + 8 * index));
        Some(Registers {
            fp: register(29)?,
            lr: register(30)?,
            sp: register(31)?,
            pc: register(32)?,
        })
    }
}
