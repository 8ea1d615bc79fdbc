//! Switching stacks. The scheduler itself is `stdlib/std/async_ffi.nu`.

use core::arch::naked_asm;

/// Lays out a frame below `top`, which is 16-byte aligned, so that switching to the result calls
/// `entry(argument)`. `entry` must never return.
#[unsafe(no_mangle)]
unsafe extern "C" fn __nurl_fiber_prepare(
    top: *mut usize,
    entry: usize,
    argument: usize,
) -> *mut usize {
    let mut frame = [0; FRAME_WORDS];
    frame[ENTRY] = entry;
    frame[ARGUMENT] = argument;
    frame[RETURN_ADDRESS] = __nurl_fiber_start as *const () as usize;
    // SAFETY: the caller owns the stack below `top`.
    unsafe {
        let stack = top.sub(FRAME_WORDS);
        stack.cast::<[usize; FRAME_WORDS]>().write(frame);
        stack
    }
}

#[cfg(target_arch = "x86_64")]
use x86_64::*;

#[cfg(target_arch = "x86_64")]
mod x86_64 {
    /// r15, r14, r13, r12, rbx, rbp, the return address, and padding to 16 bytes above it.
    pub const FRAME_WORDS: usize = 9;
    pub const ARGUMENT: usize = 3;
    pub const ENTRY: usize = 4;
    pub const RETURN_ADDRESS: usize = 6;

    /// Saves the running stack in `save` and resumes `stack`.
    #[unsafe(naked)]
    #[unsafe(no_mangle)]
    unsafe extern "C" fn __nurl_fiber_switch(save: *mut *mut usize, stack: *mut usize) {
        super::naked_asm!(
            "push rbp; push rbx; push r12; push r13; push r14; push r15",
            "mov [rdi], rsp",
            "mov rsp, rsi",
            "pop r15; pop r14; pop r13; pop r12; pop rbx; pop rbp",
            "ret",
        )
    }

    /// The outermost frame of a fiber: unwinders stop here.
    #[unsafe(naked)]
    #[unsafe(no_mangle)]
    pub unsafe extern "C" fn __nurl_fiber_start() {
        super::naked_asm!(
            ".cfi_startproc; .cfi_undefined rip",
            "mov rdi, r12",
            "call rbx",
            "ud2",
            ".cfi_endproc",
        )
    }
}

#[cfg(target_arch = "aarch64")]
use aarch64::*;

#[cfg(target_arch = "aarch64")]
mod aarch64 {
    /// x19 to x30, then d8 to d15.
    pub const FRAME_WORDS: usize = 20;
    pub const ARGUMENT: usize = 0;
    pub const ENTRY: usize = 1;
    pub const RETURN_ADDRESS: usize = 11;

    /// Saves the running stack in `save` and resumes `stack`.
    #[unsafe(naked)]
    #[unsafe(no_mangle)]
    unsafe extern "C" fn __nurl_fiber_switch(save: *mut *mut usize, stack: *mut usize) {
        super::naked_asm!(
            "stp x19, x20, [sp, -160]!; stp x21, x22, [sp, 16]; stp x23, x24, [sp, 32]",
            "stp x25, x26, [sp, 48]; stp x27, x28, [sp, 64]; stp x29, x30, [sp, 80]",
            "stp d8, d9, [sp, 96]; stp d10, d11, [sp, 112]",
            "stp d12, d13, [sp, 128]; stp d14, d15, [sp, 144]",
            "mov x2, sp; str x2, [x0]",
            "mov sp, x1",
            "ldp d12, d13, [sp, 128]; ldp d14, d15, [sp, 144]",
            "ldp d8, d9, [sp, 96]; ldp d10, d11, [sp, 112]",
            "ldp x25, x26, [sp, 48]; ldp x27, x28, [sp, 64]; ldp x29, x30, [sp, 80]",
            "ldp x21, x22, [sp, 16]; ldp x23, x24, [sp, 32]; ldp x19, x20, [sp], 160",
            "ret",
        )
    }

    /// The outermost frame of a fiber: unwinders stop here.
    #[unsafe(naked)]
    #[unsafe(no_mangle)]
    pub unsafe extern "C" fn __nurl_fiber_start() {
        super::naked_asm!(
            ".cfi_startproc; .cfi_undefined x30",
            "mov x0, x19",
            "blr x20",
            "brk 0",
            ".cfi_endproc",
        )
    }
}
