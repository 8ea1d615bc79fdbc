//! One entry from C into interpreted code: `main`, a thread, a fiber or a callback.

use std::cell::Cell;
use std::ptr;

use crate::code::{Image, Link, Op};
use crate::memory::stacks::Stack;

/// As many as MIR may give each thread.
const THREAD_WORDS: usize = 64;

thread_local! {
    static CURRENT: Cell<*const Activation> = const { Cell::new(ptr::null()) };
    static WORDS: Cell<[u64; THREAD_WORDS]> = const { Cell::new([0; THREAD_WORDS]) };
}

pub struct Activation {
    pub stack: Stack,
    /// Where it last did something that can fail: the next operation, and the frame.
    position: Cell<(*const Op, *mut u8)>,
    outer: *const Activation,
}

impl Activation {
    pub fn enter<R>(work: impl FnOnce(&Activation) -> R) -> R {
        let outer = CURRENT.get();
        let stack = Stack::take((&raw const outer).addr());
        let activation = Self { stack, position: Cell::new((ptr::null(), ptr::null_mut())), outer };
        activation.make_current();
        let result = work(&activation);
        CURRENT.set(outer);
        activation.stack.give_back();
        result
    }

    /// Due after each call of C, which may have run other fibers meanwhile.
    pub fn make_current(&self) {
        CURRENT.set(self);
    }

    #[inline(always)]
    pub fn note(&self, next: *const Op, frame: *mut u8) {
        self.position.set((next, frame));
    }
}

/// The C function that this thread is in will not return. What runs next has no caller to show, and gets the stack's rest.
pub fn abandon_callers() {
    // SAFETY: an activation is current only while its `enter` runs.
    let Some(activation) = (unsafe { CURRENT.replace(ptr::null()).as_ref() }) else { return };
    let (next, frame) = activation.position.get();
    // SAFETY: an activation leaves for C only through an operation, which notes the one after it.
    if let Op::CallForeign { frame: arguments, .. } = unsafe { &*next.sub(1) } {
        activation.stack.give_back_from(frame.wrapping_add(*arguments as usize));
    }
}

pub fn thread_words() -> u64 {
    WORDS.with(|words| words.as_ptr() as u64)
}

/// Where each call of this thread goes on, innermost first.
pub fn calls() -> impl Iterator<Item = *const Op> {
    // SAFETY: an activation is current, or the outer one of another, only while its `enter` runs.
    let activation = |pointer: *const Activation| unsafe { pointer.as_ref() };
    std::iter::successors(activation(CURRENT.get()), move |inner| activation(inner.outer)).flat_map(
        |activation| {
            let (start, innermost) = (activation.stack.start(), activation.position.get());
            let caller = move |&(_, frame): &(*const Op, *mut u8)| {
                // SAFETY: the frame is in the stack, all of which is mapped.
                let link = (frame > start).then(|| unsafe { frame.cast::<Link>().read() })?;
                // A signal finds an old position, whose frames may have been overwritten.
                (start..frame).contains(&link.caller).then_some((link.resume, link.caller))
            };
            std::iter::successors(Some(innermost), caller).map(|position| position.0)
        },
    )
}

/// The innermost call in the program's own files, or null.
pub fn own_call() -> *const Op {
    /// Every allocation asks, so the search must not grow with the depth of the stack.
    const DEEPEST: usize = 32;
    let is_own = |&next: &*const Op| Image::locate(next).any(|location| location.is_own());
    calls().take(DEEPEST).find(is_own).unwrap_or(ptr::null())
}
