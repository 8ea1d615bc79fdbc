//! The loop that runs operations.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::activation::{Activation, thread_words};
use crate::code::{Indirect, Link, Op, Slot};
use crate::fault::Fault;
use crate::foreign::{self, Callable};
use crate::memory::{self, READABLE, WRITABLE};

static BUDGET: AtomicU64 = AtomicU64::new(u64::MAX);
static STEPS: AtomicU64 = AtomicU64::new(0);

pub fn set_budget(steps: Option<u64>) {
    BUDGET.store(steps.unwrap_or(u64::MAX), Relaxed);
    restart_count();
}

pub extern "C" fn restart_count() {
    STEPS.store(0, Relaxed);
}

/// Most values are small, and for them a call of `memmove` costs more than the copy. The ranges are the same or apart.
#[inline(always)]
unsafe fn copy(to: *mut u8, from: *const u8, size: usize) {
    /// From both ends, with an overlap in the middle.
    #[inline(always)]
    unsafe fn ends<const N: usize>(to: *mut u8, from: *const u8, size: usize) {
        // SAFETY: there are at least `N` bytes.
        unsafe {
            to.copy_from(from, N);
            to.add(size - N).copy_from(from.add(size - N), N);
        }
    }
    // SAFETY: the caller gives that many bytes at both.
    unsafe {
        match size {
            2..4 => ends::<2>(to, from, size),
            4..8 => ends::<4>(to, from, size),
            8..=16 => ends::<8>(to, from, size),
            17..=32 => ends::<16>(to, from, size),
            33..=64 => ends::<32>(to, from, size),
            _ => to.copy_from(from, size),
        }
    }
}

/// Runs from `next` until the frame at the start of the activation's stack returns.
///
/// # Safety
/// That frame holds its link and arguments, and `next` is in its function.
pub unsafe fn execute(activation: &Activation, mut next: *const Op) {
    let (mut frame, last_frame) = (activation.stack.start(), activation.stack.last_frame());
    // SAFETY: translation keeps each slot in its frame, and each jump in the image. An access through a pointer is
    // checked where it is to the interpreter's memory, and elsewhere is the program's own promise.
    unsafe {
        macro_rules! slot {
            ($slot:expr) => {
                frame.add($slot as usize)
            };
        }
        macro_rules! get {
            ($slot:expr) => {
                slot!($slot).cast::<u64>().read_unaligned()
            };
        }
        macro_rules! float {
            ($slot:expr) => {
                f64::from_bits(get!($slot))
            };
        }
        macro_rules! set {
            ($slot:expr, $value:expr) => {{
                let value = $value;
                slot!($slot).cast::<u64>().write_unaligned(value)
            }};
        }
        macro_rules! noting {
            ($work:expr) => {{
                activation.note(next, frame);
                $work
            }};
        }
        macro_rules! address {
            ($at:expr) => {{
                let Indirect { pointer, offset } = $at;
                get!(pointer).wrapping_add(offset.into())
            }};
        }
        macro_rules! checked {
            ($at:expr, $size:literal, $right:ident, $check:path) => {{
                let address = address!($at);
                if !memory::plainly_allows::<$size>(address, $right) {
                    noting!($check(address, $size));
                }
                address as *mut u8
            }};
        }
        macro_rules! jump_if {
            ($holds:expr, $when:expr, $by:expr) => {{
                let holds: bool = $holds;
                if holds == $when {
                    // Keeps this a branch: a conditional move would make the next dispatch wait for the test.
                    std::arch::asm!("", options(nomem, nostack, preserves_flags));
                    next = next.offset($by as isize)
                }
            }};
        }
        macro_rules! call {
            ($entry:expr, $frame:expr, $result:expr) => {{
                let (callee, result): (*mut u8, Slot) = (slot!($frame), $result);
                if callee > last_frame {
                    noting!(Fault::StackOverflow.report());
                }
                let link = callee.cast::<Link>();
                ((*link).resume, (*link).caller, (*link).result) = (next, frame, slot!(result));
                (next, frame) = ($entry, callee);
            }};
        }
        loop {
            let op = &*next;
            next = next.add(1);
            match *op {
                Op::Set { to, value } => set!(to, value),
                Op::Move { to, from } => set!(to, get!(from)),
                Op::Extend { width, to, from } => set!(to, width.extend(get!(from))),
                Op::Copy { to, from, size } => copy(slot!(to), slot!(from), size as usize),
                Op::Clear { to, size } => slot!(to).write_bytes(0, size as usize),
                Op::AddressOf { to, of } => set!(to, slot!(of) as u64),
                Op::ThreadWords { to } => set!(to, thread_words()),

                Op::Add { to, left, right } => set!(to, get!(left).wrapping_add(get!(right))),
                Op::Subtract { to, left, right } => set!(to, get!(left).wrapping_sub(get!(right))),
                Op::Multiply { to, left, right } => set!(to, get!(left).wrapping_mul(get!(right))),
                Op::And { to, left, right } => set!(to, get!(left) & get!(right)),
                Op::AddFloats { to, left, right } => {
                    set!(to, (float!(left) + float!(right)).to_bits())
                }
                Op::SubtractFloats { to, left, right } => {
                    set!(to, (float!(left) - float!(right)).to_bits())
                }
                Op::MultiplyFloats { to, left, right } => {
                    set!(to, (float!(left) * float!(right)).to_bits())
                }
                Op::MultiplyConstant { to, left, right } => {
                    set!(to, get!(left).wrapping_mul(right))
                }
                Op::AndConstant { to, left, right } => set!(to, get!(left) & right),
                Op::AddConstant { to, left, right } => set!(to, get!(left).wrapping_add(right)),
                Op::Apply { width, to, left, right, function } => {
                    set!(to, function(get!(left), get!(right), width))
                }
                Op::ApplyConstant { width, to, left, right, function } => {
                    set!(to, function(get!(left), right, width))
                }
                Op::Index { to, pointer, index, stride } => {
                    let base = get!(pointer);
                    let element = base.wrapping_add(get!(index).wrapping_mul(stride.into()));
                    if memory::heap::are_apart(base, element) {
                        noting!(memory::check_distant(base, element, stride as usize));
                    }
                    set!(to, element)
                }
                Op::Machine { to, args, call } => noting!(call.run(slot!(to), slot!(args))),

                Op::LoadWord { to, from } => {
                    let from = checked!(from, 8, READABLE, memory::check_read);
                    set!(to, from.cast::<u64>().read_unaligned())
                }
                Op::LoadByte { to, from } => {
                    set!(to, checked!(from, 1, READABLE, memory::check_read).read().into())
                }
                Op::Load { to, from, shape } => {
                    let (address, size) = (address!(from), shape.size as usize);
                    if !memory::plainly_allows_all(address, size, READABLE) {
                        noting!(memory::check_value(address, shape));
                    }
                    copy(slot!(to), address as *const u8, size)
                }
                Op::StoreWord { to, from } => checked!(to, 8, WRITABLE, memory::check_write)
                    .cast::<u64>()
                    .write_unaligned(get!(from)),
                Op::StoreByte { to, from } => {
                    checked!(to, 1, WRITABLE, memory::check_write).write(slot!(from).read())
                }
                Op::Store { to, from, size } => {
                    let (address, size) = (address!(to), size as usize);
                    if !memory::plainly_allows_all(address, size, WRITABLE) {
                        noting!(memory::check_write(address, size));
                    }
                    copy(address as *mut u8, slot!(from), size)
                }
                Op::Mark { state, start, size } => {
                    memory::mark(slot!(start) as u64, size as usize, state)
                }

                Op::Jump { by } => next = next.offset(by as isize),
                Op::JumpIfEqual { when, by, left, right } => {
                    jump_if!(get!(left) == get!(right), when, by)
                }
                Op::JumpIfLess { when, by, left, right } => {
                    jump_if!((get!(left) as i64) < get!(right) as i64, when, by)
                }
                Op::JumpIfBelow { when, by, left, right } => {
                    jump_if!(get!(left) < get!(right), when, by)
                }
                Op::JumpIfWithin { when, by, value, low, span } => {
                    jump_if!(get!(value).wrapping_sub(low) <= span, when, by)
                }
                Op::Switch { value, cases } => {
                    if let Ok(found) = cases.binary_search_by_key(&get!(value), |case| case.0) {
                        next = next.offset(cases[found].1 as isize)
                    }
                }

                Op::Call { by, frame: callee, result } => {
                    call!(next.offset(by as isize), callee, result)
                }
                Op::CallPointer { code, frame: callee, result, signature } => {
                    match Callable::at(get!(code)) {
                        Some(callable) => call!(callable.entry(), callee, result),
                        None => {
                            let (args, result) = (slot!(callee), slot!(result));
                            noting!(foreign::call(get!(code), signature, args, result));
                            activation.make_current()
                        }
                    }
                }
                Op::CallForeign { frame: args, result, call } => {
                    noting!(call.run(slot!(args), slot!(result)));
                    activation.make_current()
                }
                Op::Return { from, words } => {
                    let Link { resume, caller, result, .. } = *frame.cast::<Link>();
                    match words {
                        0 => {}
                        1 => result.cast::<u64>().write(get!(from)),
                        _ => copy(result, slot!(from), words as usize * 8),
                    }
                    if resume.is_null() {
                        return;
                    }
                    (next, frame) = (resume, caller);
                }
                Op::Step => {
                    let budget = BUDGET.load(Relaxed);
                    if STEPS.fetch_add(1, Relaxed) >= budget {
                        noting!(Fault::OutOfSteps(budget).report());
                    }
                }
                Op::Unreachable => noting!(Fault::Unreachable.report()),
            }
        }
    }
}
