//! A thread's saved registers, and the assembly that moves between Rust and translated code.

use std::arch::global_asm;
use std::cell::Cell;
use std::mem::offset_of;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64};

use libc::{
    REG_CR2, REG_EFL, REG_ERR, REG_RIP, REG_TRAPNO, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP,
};

use super::cache::{Exit, Point};
use super::emit::Reg;
use super::layout::{CODE_BYTES, window};
use super::{refusal, sys};

/// The x87, SSE, AVX and AVX-512 registers: all that our own code can change.
const XSAVE_MASK: u32 = 0xe7;
pub const XSAVE_BYTES: usize = 2688;
const TRAP_FLAG: i64 = 0x100;
/// Direction and alignment checking, which Rust code needs clear.
const UNUSUAL_FLAGS: u32 = 0x4_0400;
pub const ARCH_SET_GS: u64 = 0x1001;

/// What the program has in its registers.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Registers {
    pub vector: Cell<[u8; XSAVE_BYTES]>,
    pub general: [Cell<u64>; 16],
    pub flags: Cell<u64>,
    pub fs: Cell<u64>,
}

/// A signal that waits for the dispatcher. Until it is delivered, all others are blocked.
#[derive(Clone, Copy, Default)]
pub struct Caught {
    pub info: [u64; 16],
    /// The program's own signal mask.
    pub mask: u64,
    /// The CPU's error code, trap number and faulting address.
    pub trap: [u64; 3],
}

/// Lies just below the `gs` base. All zeros is a valid one.
#[repr(C)]
pub struct State {
    pub registers: Registers,
    /// Where translated code keeps a register while it borrows it.
    spills: [Cell<u64>; 16],
    /// The current node of the call tree, as an offset into the node tables.
    pub node: Cell<u32>,
    /// Why translated code came back.
    exit: Cell<u32>,
    target: Cell<u64>,
    leave: Cell<u64>,
    base: Cell<u64>,
    code: Cell<u64>,
    host_stack: Cell<u64>,
    host_fs: Cell<u64>,
    points: Cell<(usize, usize)>,
    /// The index of the point at which a signal stopped the code.
    pub stopped_at: Cell<usize>,
    stepping: Cell<bool>,
    /// The number of the signal in `caught`, or 0.
    pub signal: AtomicU32,
    pub caught: Cell<Caught>,
    /// A thread still stands on this window's stack.
    pub occupied: AtomicU32,
}

// SAFETY: other threads read only `base` and `occupied`, under the process lock (invariant 1).
unsafe impl Sync for State {}
impl sys::Shared for State {}

macro_rules! gs {
    ($($field:tt)+) => { window::STATE + offset_of!(State, $($field)+) as i32 };
}

pub const GS_SPILLS: i32 = gs!(spills);
pub const GS_NODE: i32 = gs!(node);
pub const GS_EXIT: i32 = gs!(exit);
pub const GS_LEAVE: i32 = gs!(leave);
const _: () = assert!(size_of::<State>() <= -window::STATE as usize);

/// No system call returns this.
const PUT_OFF: i64 = i64::MIN;

global_asm!(
    r"
    .macro nurl_wb_label name
        .globl \name
        .hidden \name
        \name:
    .endm
    .macro nurl_wb_registers save
        .set nurl_wb_at, {general}
        .irp register, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
            .if \save
                mov gs:[nurl_wb_at], \register
            .else
                mov \register, gs:[nurl_wb_at]
            .endif
            .set nurl_wb_at, nurl_wb_at + 8
        .endr
    .endm

    nurl_wb_label nurl_wb_enter
        .irp register, rbx, rbp, r12, r13, r14, r15
            push \register
        .endr
        mov gs:[{host_stack}], rsp
        mov eax, {mask}
        xor edx, edx
        xrstor64 gs:[{vector}]
        mov rax, gs:[{fs}]
        wrfsbase rax
    nurl_wb_label nurl_wb_entering
        cmp dword ptr gs:[{signal}], 0
        jne 2f
        push qword ptr gs:[{flags}]
        popfq
        nurl_wb_registers 0
        jmp qword ptr gs:[{target}]

    nurl_wb_label nurl_wb_leave
        nurl_wb_registers 1
        mov rsp, gs:[{host_stack}]
        pushfq
        pop qword ptr gs:[{flags}]
        test dword ptr gs:[{flags}], {unusual_flags}
        jz 4f
        push 0
        popfq
    4:  mov eax, {mask}
        xor edx, edx
        xsave64 gs:[{vector}]
        rdfsbase rax
        mov gs:[{fs}], rax
    2:  mov rax, gs:[{host_fs}]
        wrfsbase rax
        .irp register, r15, r14, r13, r12, rbp, rbx
            pop \register
        .endr
        ret

    .macro nurl_wb_arguments
        mov rax, rdi
        mov rdi, [rsi]
        mov rdx, [rsi + 16]
        mov r10, [rsi + 24]
        mov r8, [rsi + 32]
        mov r9, [rsi + 40]
        mov rsi, [rsi + 8]
    .endm

    nurl_wb_label nurl_wb_syscall
        nurl_wb_arguments
    nurl_wb_label nurl_wb_syscall_check
        cmp dword ptr gs:[{signal}], 0
        jne nurl_wb_syscall_put_off
        syscall
    nurl_wb_label nurl_wb_syscall_done
        ret
    nurl_wb_label nurl_wb_syscall_put_off
        movabs rax, {put_off}
        ret

    nurl_wb_label nurl_wb_clone
        push r12
        push r13
        mov r12, rdx
        mov r13, rcx
        nurl_wb_arguments
        syscall
        test rax, rax
        jz 3f
        pop r13
        pop r12
        ret
    3:  mov rdi, r13
        call r12

    nurl_wb_label nurl_wb_exit_thread
        mov dword ptr gs:[{occupied}], 0
        mov eax, {exit}
        syscall

    nurl_wb_label nurl_wb_signal_return
        mov eax, {sigreturn}
        syscall
    ",
    general = const gs!(registers.general),
    vector = const gs!(registers.vector),
    flags = const gs!(registers.flags),
    fs = const gs!(registers.fs),
    host_stack = const gs!(host_stack),
    host_fs = const gs!(host_fs),
    signal = const gs!(signal),
    target = const gs!(target),
    occupied = const gs!(occupied),
    mask = const XSAVE_MASK,
    unusual_flags = const UNUSUAL_FLAGS,
    put_off = const PUT_OFF,
    exit = const libc::SYS_exit,
    sigreturn = const libc::SYS_rt_sigreturn,
);

unsafe extern "sysv64" {
    fn nurl_wb_enter();
    fn nurl_wb_entering();
    fn nurl_wb_leave();
    fn nurl_wb_syscall(number: i64, args: &[u64; 6]) -> i64;
    fn nurl_wb_syscall_check();
    fn nurl_wb_syscall_done();
    fn nurl_wb_syscall_put_off();
    /// The child calls `entry(argument)` on the stack that `args` name.
    pub fn nurl_wb_clone(
        number: i64,
        args: &[u64; 6],
        entry: extern "sysv64" fn(usize) -> !,
        argument: usize,
    ) -> i64;
    fn nurl_wb_exit_thread(status: u64) -> !;
    fn nurl_wb_signal_return();
}

fn label(routine: unsafe extern "sysv64" fn()) -> u64 {
    routine as usize as u64
}

impl Registers {
    pub fn get(&self, register: Reg) -> u64 {
        self.general[register.index()].get()
    }

    pub fn set(&self, register: Reg, value: u64) {
        self.general[register.index()].set(value);
    }

    pub fn copy_from(&self, other: &Registers) {
        self.vector.set(other.vector.get());
        self.general.iter().zip(&other.general).for_each(|(ours, theirs)| ours.set(theirs.get()));
        self.flags.set(other.flags.get());
        self.fs.set(other.fs.get());
    }

    /// As a program or a signal handler finds them.
    pub fn reset_vector(&self) {
        let mut image = [0; XSAVE_BYTES];
        image[24..26].copy_from_slice(&0x1f80u16.to_le_bytes());
        self.vector.set(image);
    }
}

impl State {
    /// The state in a freshly mapped window.
    pub fn new(base: u64, code: u64) -> &'static Self {
        let state: &State =
            &sys::shared(base.wrapping_add_signed(window::STATE.into()), size_of::<State>() as u64)
                [0];
        state.base.set(base);
        state.code.set(code);
        state.leave.set(label(nurl_wb_leave));
        state
    }

    /// An address in this thread's window.
    pub fn address(&self, offset: impl Into<i64>) -> u64 {
        self.base.get().wrapping_add_signed(offset.into())
    }

    pub fn start_program(&self, stack_pointer: u64) {
        self.registers.set(Reg::RSP, stack_pointer);
        self.registers.flags.set(0x202);
        self.registers.reset_vector();
    }

    /// Makes this the calling thread's state.
    pub fn attach(&self) {
        const ARCH_GET_FS: u64 = 0x1003;
        self.occupied.store(1, SeqCst);
        sys::syscall(libc::SYS_arch_prctl, [ARCH_SET_GS, self.base.get()]);
        sys::syscall(libc::SYS_arch_prctl, [ARCH_GET_FS, self.host_fs.as_ptr() as u64]);
        let stack = [self.address(window::SIGNAL_STACK), 0, window::SIGNAL_STACK_BYTES];
        sys::syscall(libc::SYS_sigaltstack, [sys::address_of(&stack), 0]);
    }

    /// Runs translated code from `offset` in the cache until it needs the dispatcher.
    pub fn run(&self, offset: u32, points: &[Point]) -> u32 {
        self.target.set(self.code.get() + u64::from(offset));
        self.points.set((points.as_ptr().expose_provenance(), points.len()));
        self.exit.set(Exit::NOT_ENTERED);
        // SAFETY: this state is attached, `offset` is a block's entry, and the cache keeps invariants 3 to 6.
        unsafe { nurl_wb_enter() };
        self.exit.get()
    }

    /// Gives the program back the registers that translated code had borrowed.
    pub fn unspill(&self, registers: impl IntoIterator<Item = Reg>) {
        registers
            .into_iter()
            .for_each(|register| self.registers.set(register, self.spills[register.index()].get()));
    }

    /// Makes a system call for the program; `None` where a signal must be handled first.
    pub fn syscall(&self, number: i64, args: [u64; 6]) -> Option<i64> {
        // SAFETY: the program asked for this call, and those that would disturb us never get here.
        Some(unsafe { nurl_wb_syscall(number, &args) }).filter(|&result| result != PUT_OFF)
    }

    /// Ends the thread, and frees the window for another.
    pub fn exit_thread(&self, status: u64) -> ! {
        // SAFETY: the routine touches no memory after it has cleared `occupied`.
        unsafe { nurl_wb_exit_thread(status) }
    }

    /// Each 8 bytes of stack have a word here: the caller's node, then where in the cache it goes on.
    pub fn shadow(&self, slot: u64) -> [&'static AtomicU32; 2] {
        let words = sys::shared::<AtomicU32>(self.base.get(), window::SHADOW_BYTES);
        let index = (slot as u32).wrapping_add_signed(window::SHADOW_SKEW) as usize / 4;
        [&words[index], &words[index + 1]]
    }

    pub fn table_entry(&self, offset: i32) -> &'static AtomicU64 {
        &sys::shared(self.address(offset), 8)[0]
    }

    /// Sends the thread's next indirect branch to its dispatcher. Any thread may call this.
    pub fn wipe_tables(&self) {
        let start = self.address(window::JUMP_TABLES);
        sys::advise(start..start + window::TABLES_BYTES, libc::MADV_DONTNEED);
    }
}

/// The handler and the restorer of every signal that the program handles.
pub fn signal_handler() -> [u64; 2] {
    [on_signal as *const () as u64, label(nurl_wb_signal_return)]
}

/// Keeps the signal for the dispatcher, and steers the thread there. In the middle of one of our own
/// sequences it single-steps to the next point. The program's `fs` may be live: no thread-locals.
extern "C" fn on_signal(signal: i32, info: &libc::siginfo_t, context: &mut libc::ucontext_t) {
    let state: &State;
    let mask = (&raw mut context.uc_sigmask).cast::<u64>();
    // SAFETY: signals stay blocked until a thread is attached, so `gs` leads to its state.
    unsafe {
        let base: u64;
        std::arch::asm!("mov {}, gs:[{}]", out(reg) base, const gs!(base), options(nostack, readonly));
        state = &*(base.wrapping_add_signed(window::STATE.into()) as *const State);
    }
    let registers = &mut context.uc_mcontext.gregs;
    let at = registers[REG_RIP as usize] as u64;
    let offset = at.wrapping_sub(state.code.get());
    let point = (offset < CODE_BYTES).then(|| {
        let (start, length) = state.points.get();
        // SAFETY: the thread was in translated code, so `State::run` still borrows the points.
        let points = unsafe { std::slice::from_raw_parts(start as *const Point, length) };
        points.binary_search_by_key(&(offset as u32), |point| point.offset).ok()
    });

    if !(state.stepping.replace(false) && signal == SIGTRAP) {
        let raised_by_cpu =
            info.si_code > 0 && [SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP].contains(&signal);
        if raised_by_cpu && signal == SIGTRAP {
            refusal::stop("the program single-steps itself");
        }
        if raised_by_cpu && point.flatten().is_none() {
            refusal::stop("a fault happened in the counter's own code");
        }
        let trap = [REG_ERR, REG_TRAPNO, REG_CR2].map(|index| registers[index as usize] as u64);
        // SAFETY: the kernel wrote 128 bytes of information, and a mask of 8.
        state.caught.set(unsafe { Caught { info: *(&raw const *info).cast(), mask: *mask, trap } });
        state.signal.store(signal as u32, Relaxed);
    }

    let mut blocked = u64::MAX;
    registers[REG_EFL as usize] &= !TRAP_FLAG;
    if let Some(Some(index)) = point {
        state.stopped_at.set(index);
        state.exit.set(Exit::SIGNAL);
        registers[REG_RIP as usize] = label(nurl_wb_leave) as i64;
    } else if point.is_some() || (label(nurl_wb_entering)..label(nurl_wb_leave)).contains(&at) {
        state.stepping.set(true);
        registers[REG_EFL as usize] |= TRAP_FLAG;
        blocked &= !(1 << (SIGTRAP - 1));
    } else if (label(nurl_wb_syscall_check)..label(nurl_wb_syscall_done)).contains(&at) {
        // Either it has not begun, or the kernel has rewound it for a restart.
        registers[REG_RIP as usize] = label(nurl_wb_syscall_put_off) as i64;
    }
    // SAFETY: as above.
    unsafe { *mask = blocked };
}
