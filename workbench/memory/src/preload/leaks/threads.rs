//! The registers and the live part of the stack of every thread, at exit.

use core::arch::asm;
use core::ffi::c_int;
use core::sync::atomic::{AtomicUsize, Ordering};

use crate::preload::cfi::{self, CALLEE_SAVED};
use crate::preload::collections::{PageVec, Table};
use crate::preload::modules;
use crate::preload::setup::{Next, now};
use crate::preload::sys::{self, File, number};

/// The signal with which glibc changes every thread's user, and which it lets no thread block.
const SIGSETXID: usize = 33;
/// A thread that has not stopped by then, such as an io_uring worker, has all its stack scanned.
const PATIENCE_NS: u64 = 2_000_000_000;
/// A function may keep data this far below the stack pointer.
const RED_ZONE: usize = 128;
const GENERAL_REGISTERS: usize = 16;
const VECTOR_WORDS: usize = 32;

#[derive(Clone, Copy)]
pub struct Thread {
    pub descriptor: usize,
    /// The stack is dead below this address.
    pub live_from: usize,
    pub registers: [usize; GENERAL_REGISTERS + VECTOR_WORDS],
}

impl Thread {
    /// This thread as it was when it called `function`. The frames since then have gaps that still
    /// hold what earlier calls left there, and a pointer in one would hide a leak.
    #[inline(never)]
    pub fn above(function: usize) -> Self {
        let mut registers = [0; GENERAL_REGISTERS + VECTOR_WORDS];
        let mut pc: usize;
        // SAFETY: it stores seven registers within the array, each at its DWARF number.
        unsafe {
            asm!("mov [rdi + 24], rbx; mov [rdi + 48], rbp; mov [rdi + 56], rsp",
                "mov [rdi + 96], r12; mov [rdi + 104], r13; mov [rdi + 112], r14; mov [rdi + 120], r15",
                "lea rax, [rip]", in("rdi") registers.as_mut_ptr(), out("rax") pc);
        }
        while let Some(module) = modules::holding(pc - 1) {
            let (rsp, rbp) = (registers[cfi::RSP], registers[cfi::RBP]);
            // SAFETY: the module holds a live frame, whose registers these are.
            unsafe {
                let Some(row) = cfi::row(module.unwind_index, pc - 1) else { break };
                let Some(cfa) = row.cfa.locate(rsp, rbp) else { break };
                for register in CALLEE_SAVED {
                    registers[register] =
                        row.saved[register].restore(registers[register], cfa, rbp);
                }
                registers[cfi::RSP] = cfa;
                pc = row.saved[cfi::RETURN_ADDRESS].restore(0, cfa, rbp);
                if row.function == function || pc == 0 {
                    break;
                }
            }
        }
        Thread { descriptor: sys::thread(), live_from: registers[cfi::RSP], registers }
    }

    /// # Safety
    /// `context` is the `ucontext` of a signal that this thread is handling.
    unsafe fn interrupted(context: usize) -> Self {
        const GENERAL_AT: usize = 40;
        const VECTORS_POINTER_AT: usize = 224;
        const VECTORS_AT: usize = 160;
        // SAFETY: the kernel has written the general registers there.
        let general = |index: usize| unsafe { sys::word_at(context + GENERAL_AT + 8 * index) };
        // SAFETY: and an `fxsave` area, which the context points to.
        let vector = |index: usize| unsafe {
            sys::word_at(sys::word_at(context + VECTORS_POINTER_AT) + VECTORS_AT + 8 * index)
        };
        // `syscall` leaves its return address in `rcx`. A thread that waits in one has called a
        // function, so its vector registers and its red zone hold only leftovers.
        let [rcx, rsp, rip] = [14, 15, 16].map(general);
        let is_waiting = rcx == rip || rcx == rip + 2;
        let registers = core::array::from_fn(|index| match index.checked_sub(GENERAL_REGISTERS) {
            None => general(index),
            Some(_) if is_waiting => 0,
            Some(index) => vector(index),
        });
        let live_from = if is_waiting { rsp } else { rsp - RED_ZONE };
        Thread { descriptor: sys::thread(), live_from, registers }
    }
}

/// The size of the stack that glibc maps for a new thread; 0 where the program brings its own.
///
/// # Safety
/// `attributes` is 0 or points to a `pthread_attr_t`.
pub unsafe fn own_stack_bytes(attributes: usize) -> usize {
    static GET_STACK: Next = Next::new(c"pthread_attr_getstack");
    static GET_SIZE: Next = Next::new(c"pthread_attr_getstacksize");
    let defaults = [0usize; 8];
    let attributes = if attributes == 0 { defaults.as_ptr() as usize } else { attributes };
    let (mut bottom, mut size) = (0usize, 0usize);
    // SAFETY: all zero are the default attributes, and the other arguments are places for results.
    unsafe {
        GET_STACK.call([attributes, &raw mut bottom as usize, &raw mut size as usize]);
        if bottom.wrapping_add(size) != 0 {
            return 0;
        }
        GET_SIZE.call([attributes, &raw mut size as usize]);
    }
    size
}

pub fn has_other_threads() -> bool {
    let mut found = false;
    for_other_threads(|_| found = true);
    found
}

/// A stopped thread's link in a list. It lives on that thread's stack, below the live part.
struct Stopped {
    next: usize,
    id: usize,
    thread: Thread,
}

static STOPPED: AtomicUsize = AtomicUsize::new(0);

fn stopped() -> impl Iterator<Item = &'static Stopped> {
    // SAFETY: a link is complete when it is published, and its thread never returns.
    let at = |address: usize| unsafe { (address as *const Stopped).as_ref() };
    core::iter::successors(at(STOPPED.load(Ordering::Acquire)), move |link| at(link.next))
}

/// Stops them for good.
pub fn stop_others() -> Option<PageVec<Thread>> {
    const SIGINFO_RESTORER: usize = 0x0400_0004;
    let deadline = now() + PATIENCE_NS;
    let mut has_stopped = Table::<bool>::default();
    loop {
        stopped().try_for_each(|link| has_stopped.insert(link.id as u64, true))?;
        let mut running = false;
        for_other_threads(|id| match has_stopped.get(id as u64) {
            Some(&has_stopped) => running |= !has_stopped,
            None => {
                let action = [on_stop as *const () as usize, SIGINFO_RESTORER, 0, !0];
                // SAFETY: `action` is a `sigaction` whose handler never returns.
                let _ = unsafe {
                    sys::call(number::RT_SIGACTION, [SIGSETXID, action.as_ptr() as usize, 0, 8])
                };
                sys::ask(number::TGKILL, [sys::pid(), id, SIGSETXID]);
                has_stopped.insert(id as u64, false);
                running = true;
            }
        })?;
        if !running || now() > deadline {
            let mut threads = PageVec::default();
            stopped().try_for_each(|link| threads.push(link.thread))?;
            return Some(threads);
        }
        sys::sleep_micros(100);
    }
}

extern "C" fn on_stop(_signal: c_int, _info: usize, context: usize) -> ! {
    // SAFETY: the kernel passes a `ucontext`.
    let thread = unsafe { Thread::interrupted(context) };
    let mut link = Stopped { next: 0, id: sys::ask(number::GETTID, []), thread };
    let address = &raw mut link;
    let _ = STOPPED.fetch_update(Ordering::Release, Ordering::Relaxed, |first| {
        // SAFETY: no other thread knows of the link yet.
        unsafe { (*address).next = first };
        Some(address as usize)
    });
    loop {
        sys::sleep_micros(1_000_000);
    }
}

fn for_other_threads(mut each: impl FnMut(usize)) -> Option<()> {
    const NAME_AT: usize = 19;
    let folder = File::open(c"/proc/self/task", File::READ)?;
    // A main thread that has exited stays in the list, but no longer has an executable.
    let exited = sys::read_link(c"/proc/self/exe", &mut [0]).is_empty().then(sys::pid);
    let this = sys::ask(number::GETTID, []);
    let mut buffer = [0; 1024];
    loop {
        let len = folder.fill(number::GETDENTS, &mut buffer, 0)?;
        if len == 0 {
            return Some(());
        }
        let mut entries = &buffer[..len];
        while !entries.is_empty() {
            let (entry, rest) =
                entries.split_at(u16::from_le_bytes([entries[16], entries[17]]).into());
            let id = sys::parse_number(entry[NAME_AT..].split(|&byte| byte == 0).next()?, 10);
            id.filter(|&id| id != this && Some(id) != exited).into_iter().for_each(&mut each);
            entries = rest;
        }
    }
}
