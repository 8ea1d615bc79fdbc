//! The machine code that crosses between the interpreter and C.

use super::abi::STACK_WORDS;
use super::{Registers, Returned};

/// The code at which C can call one interpreted function.
pub type Stub = [u8; 32];

/// `mov r10, callable; mov r11, enter; jmp r11`
pub fn stub(callable: u64) -> Stub {
    let enter = enter as *const () as u64;
    let (callable, enter) = (callable.to_le_bytes(), enter.to_le_bytes());
    let code = [&[0x49, 0xba][..], &callable, &[0x49, 0xbb], &enter, &[0x41, 0xff, 0xe3]].concat();
    std::array::from_fn(|index| code.get(index).copied().unwrap_or(0xcc))
}

pub fn callable_of(stub: &Stub) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|index| stub[2 + index]))
}

/// # Safety
/// `target` is a function that takes what the registers hold.
pub unsafe fn call(target: u64, registers: &Registers) -> Returned {
    let mut returned = [0; 4];
    // SAFETY: the caller's promise.
    unsafe { leave(target, registers, &mut returned) };
    returned
}

macro_rules! x86_64_code {
    ($($code:tt)*) => {
        cfg_select! {
            target_arch = "x86_64" => { std::arch::naked_asm!($($code)*) }
            _ => { unreachable!("no program loads on another architecture") }
        }
    };
}

#[cfg_attr(target_arch = "x86_64", unsafe(naked))]
unsafe extern "C" fn leave(_target: u64, _registers: &Registers, _returned: &mut Returned) {
    x86_64_code!(
        ".cfi_startproc",
        "push rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16",
        "mov rbp, rsp; .cfi_def_cfa_register rbp",
        "push rdx; push rdx; sub rsp, {stack}",
        "mov r11, rdi; mov r10, rsi; xor eax, eax",
        "2: movups xmm0, [r10 + rax + {on_stack}]; movups [rsp + rax], xmm0",
        "add eax, 16; cmp eax, {stack}; jne 2b",
        "mov rdi, [r10]; mov rsi, [r10 + 8]; mov rdx, [r10 + 16]",
        "mov rcx, [r10 + 24]; mov r8, [r10 + 32]; mov r9, [r10 + 40]",
        "movsd xmm0, [r10 + 48]; movsd xmm1, [r10 + 56]; movsd xmm2, [r10 + 64]",
        "movsd xmm3, [r10 + 72]; movsd xmm4, [r10 + 80]; movsd xmm5, [r10 + 88]",
        "movsd xmm6, [r10 + 96]; movsd xmm7, [r10 + 104]",
        // A variadic function is told how many float registers may be in use.
        "mov eax, 8; call r11",
        "mov rcx, [rbp - 8]",
        "mov [rcx], rax; mov [rcx + 8], rdx; movsd [rcx + 16], xmm0; movsd [rcx + 24], xmm1",
        "leave; .cfi_def_cfa rsp, 8; ret",
        ".cfi_endproc",
        stack = const 8 * STACK_WORDS,
        on_stack = const 8 * Registers::ON_STACK,
    )
}

/// Saves the argument registers, and hands them to the callable in r10.
#[cfg_attr(target_arch = "x86_64", unsafe(naked))]
unsafe extern "C" fn enter() {
    x86_64_code!(
        ".cfi_startproc",
        "push rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16",
        "mov rbp, rsp; .cfi_def_cfa_register rbp",
        "sub rsp, 144",
        "mov [rsp], rdi; mov [rsp + 8], rsi; mov [rsp + 16], rdx",
        "mov [rsp + 24], rcx; mov [rsp + 32], r8; mov [rsp + 40], r9",
        "movsd [rsp + 48], xmm0; movsd [rsp + 56], xmm1; movsd [rsp + 64], xmm2",
        "movsd [rsp + 72], xmm3; movsd [rsp + 80], xmm4; movsd [rsp + 88], xmm5",
        "movsd [rsp + 96], xmm6; movsd [rsp + 104], xmm7",
        "mov rdi, r10; mov rsi, rsp; lea rdx, [rbp + 16]; lea rcx, [rsp + 112]",
        "call {answer}",
        "mov rax, [rsp + 112]; mov rdx, [rsp + 120]",
        "movsd xmm0, [rsp + 128]; movsd xmm1, [rsp + 136]",
        "leave; .cfi_def_cfa rsp, 8; ret",
        ".cfi_endproc",
        answer = sym super::callbacks::answer,
    )
}
