//! `NURL_ALLOC_CHECK`: level 1 poisons freed blocks and delays their reuse, and level 2 also ends
//! each block at a guard page.

mod heap;
pub mod redirect;
mod table;

use core::ffi::{CStr, c_int};
use core::ptr;
use core::sync::atomic::AtomicI32;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use heap::Heap;

use crate::crash::line::Line;
use crate::crash::{self, backtrace};
use crate::{c, sys};

/// Innermost first, padded with zeroes.
type Stack = [usize; 24];

static mut HEAP: Heap = Heap::new();
/// 1 while a thread holds `HEAP`.
static LOCK: AtomicI32 = AtomicI32::new(0);

/// Called once, before global initialisers and `main`.
pub fn install() {
    let guard_pages = match sys::variable(c"NURL_ALLOC_CHECK") {
        // The interpreter checks more than this does.
        _ if crate::host::current().is_some() => return,
        b"" | b"0" => return,
        b"1" => false,
        b"2" => true,
        other => {
            Line::new("nurl: NURL_ALLOC_CHECK is 0, 1 or 2, not ").text(other);
            c::exit(2)
        }
    };
    if !real::find() {
        Line::new("nurl: NURL_ALLOC_CHECK is ignored: this build has an allocator of its own");
        return;
    }
    with_heap(|heap| heap.guard_pages = guard_pages);
    c::pthread_atfork(Some(lock), Some(unlock), Some(unlock));
    sys::atexit(check_at_exit);
    let replacements: [(&CStr, usize); 5] = [
        (c"malloc", malloc as *const () as usize),
        (c"calloc", calloc as *const () as usize),
        (c"realloc", realloc as *const () as usize),
        (c"free", free as *const () as usize),
        (c"malloc_usable_size", usable_size as *const () as usize),
    ];
    // SAFETY: each keeps its namesake's contract, and passes on the blocks that it does not know.
    unsafe { redirect::redirect(&replacements) };
}

/// What an access that faulted did to a guarded block, if it touched one.
pub fn explain(address: usize) -> Option<Misuse> {
    // The check itself may be what faulted, so this does not wait for the lock for ever.
    (0..100).find(|_| try_lock() || sys::usleep(1000) > 0)?;
    unlock();
    with_heap(|heap| heap.explain(address))
}

/// A wrong use of one block.
pub struct Misuse {
    /// As AddressSanitizer spells it.
    kind: &'static str,
    size: usize,
    /// What was done, and at which offset.
    access: Option<(&'static str, usize)>,
    /// Keys of the heap's stacks.
    freed_by: usize,
    allocated_by: usize,
}

impl Misuse {
    pub fn describe(&self, line: &mut Line) {
        line.text(self.kind).text(": ");
        match self.access {
            Some((what, offset)) => line.text(what).text(" at offset ").number(offset),
            None => line.text("second free"),
        };
        line.text(" of a block of ").number(self.size).text(" bytes");
    }

    pub fn print_history(&self, printer: &mut backtrace::Printer) {
        for (label, key) in [("freed here:", self.freed_by), ("allocated here:", self.allocated_by)]
        {
            let Some(stack) = with_heap(|heap| heap.stack(key)) else { continue };
            Line::new(label);
            printer.print(stack.split(|&address| address == 0).next().unwrap_or_default());
        }
    }
}

fn try_lock() -> bool {
    LOCK.compare_exchange(0, 1, Acquire, Relaxed).is_ok()
}

extern "C" fn lock() {
    while !try_lock() {
        sys::usleep(20);
    }
}

extern "C" fn unlock() {
    LOCK.store(0, Release);
}

fn with_heap<T>(work: impl FnOnce(&mut Heap) -> T) -> T {
    lock();
    let heap = &raw mut HEAP;
    // SAFETY: the lock is held.
    let result = work(unsafe { &mut *heap });
    unlock();
    result
}

fn or_abort<T>(result: Result<T, Misuse>) -> T {
    result.unwrap_or_else(|misuse| crash::abort_with(&misuse))
}

fn stack_here() -> Stack {
    let mut stack = Stack::default();
    let mut slots = stack.iter_mut();
    backtrace::walk(|address, _| slots.next().map(|slot| *slot = address).is_some());
    stack
}

extern "C" fn check_at_exit() {
    or_abort(with_heap(Heap::check_all));
}

extern "C" fn malloc(size: usize) -> usize {
    const ENOMEM: c_int = 12;
    let stack = stack_here();
    with_heap(|heap| heap.allocate(size, &stack)).unwrap_or_else(|| {
        c::set_errno(ENOMEM);
        0
    })
}

extern "C" fn calloc(count: usize, each: usize) -> usize {
    let size = count.saturating_mul(each);
    let block = malloc(size);
    if block != 0 {
        // SAFETY: the block has that size.
        unsafe { ptr::write_bytes(block as *mut u8, 0, size) };
    }
    block
}

/// Always moves, so that a pointer kept across a growth is caught every time.
unsafe extern "C" fn realloc(old: usize, size: usize) -> usize {
    if old == 0 {
        return malloc(size);
    }
    // SAFETY: the caller passes a block. The copy fits both blocks.
    unsafe {
        let kept = usable_size(old).min(size);
        let new = if size == 0 { 0 } else { malloc(size) };
        if new != 0 {
            ptr::copy_nonoverlapping(old as *const u8, new as *mut u8, kept);
        }
        if new != 0 || size == 0 {
            free(old);
        }
        new
    }
}

unsafe extern "C" fn free(block: usize) {
    if block != 0 {
        let (errno, stack) = (c::errno(), stack_here());
        or_abort(with_heap(|heap| heap.free(block, &stack)));
        c::set_errno(errno);
    }
}

unsafe extern "C" fn usable_size(block: usize) -> usize {
    // SAFETY: a block that is not the check's is the real allocator's.
    or_abort(with_heap(|heap| heap.size_of(block)))
        .unwrap_or_else(|| unsafe { real::size_of(block) })
}

/// The allocator that the process had.
mod real {
    use core::ffi::CStr;
    use core::mem::transmute;
    use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use crate::sys;

    static FUNCTIONS: [AtomicUsize; 3] = [const { AtomicUsize::new(0) }; 3];

    /// False where the executable is static or defines `malloc` itself, as a sanitizer does:
    /// its calls then go through no slot that could be redirected.
    pub fn find() -> bool {
        const RTLD_DEFAULT: isize = 0;
        const RTLD_NEXT: isize = -1;
        // SAFETY: the name is a C string.
        let look_up = |scope, name: &CStr| unsafe { sys::dlsym(scope, name.as_ptr()) };
        [c"malloc", c"free", c"malloc_usable_size"].iter().zip(&FUNCTIONS).all(|(name, slot)| {
            let function = look_up(RTLD_NEXT, name);
            slot.store(function, Relaxed);
            function != 0 && function == look_up(RTLD_DEFAULT, name)
        })
    }

    pub fn allocate(size: usize) -> Option<usize> {
        // SAFETY: `find` stored `malloc` there before any call was redirected.
        let malloc = unsafe {
            transmute::<usize, extern "C" fn(usize) -> usize>(FUNCTIONS[0].load(Relaxed))
        };
        Some(malloc(size)).filter(|&block| block != 0)
    }

    pub unsafe fn free(block: usize) {
        // SAFETY: `find` stored `free` there, and the caller vouches for the block.
        unsafe { transmute::<usize, extern "C" fn(usize)>(FUNCTIONS[1].load(Relaxed))(block) }
    }

    pub unsafe fn size_of(block: usize) -> usize {
        // SAFETY: `find` stored `malloc_usable_size` there, and the caller vouches for the block.
        unsafe {
            transmute::<usize, extern "C" fn(usize) -> usize>(FUNCTIONS[2].load(Relaxed))(block)
        }
    }
}
