//! The memory of frames. Each thread, fiber and callback in progress has a stack of its own.

use std::collections::BTreeMap;

use super::{ARENA, ARENA_SIZE, heap};
use crate::fault::Fault;
use crate::lock::Lock;

/// A frame here is several times a compiled one, and a compiled thread has 8 MiB.
const STACK_SIZE: u64 = 128 << 20;
/// With the arguments of its calls.
pub const MAX_FRAME: u64 = 8 << 20;
pub const MAX_STACKS: u64 = (ARENA + ARENA_SIZE - heap::END) / STACK_SIZE;

pub struct Stacks {
    made: u64,
    spare: Vec<u64>,
    /// By the place on the native stack that uses each.
    in_use: BTreeMap<usize, u64>,
}

pub static STACKS: Lock<Stacks> =
    Lock::new(Stacks { made: 0, spare: Vec::new(), in_use: BTreeMap::new() });

pub struct Stack {
    start: u64,
    user: usize,
}

pub fn is_in_stack(address: u64) -> bool {
    (heap::END..ARENA + ARENA_SIZE).contains(&address)
}

impl Stack {
    /// `user` is an address on the native stack. A fiber never returns, so it never gives its stack back; but once
    /// another user has the same address, the first has ended.
    pub fn take(user: usize) -> Stack {
        let start = STACKS.with(|Stacks { made, spare, in_use }| {
            let start = in_use.get(&user).copied().or_else(|| spare.pop()).or_else(|| {
                *made += 1;
                (*made <= MAX_STACKS).then(|| heap::END + (*made - 1) * STACK_SIZE)
            })?;
            in_use.insert(user, start);
            Some(start)
        });
        Stack { start: start.unwrap_or_else(|| Fault::TooManyStacks.report()), user }
    }

    pub fn give_back(&self) {
        STACKS.with(|stacks| stacks.spare.extend(stacks.in_use.remove(&self.user)));
    }

    /// For a user that will never go on: the room from `unused` up becomes a stack for the next. A stack of its own
    /// would need page tables of its own, which each later `fork` would copy.
    pub fn give_back_from(&self, unused: *mut u8) {
        if unused as u64 - self.bottom() <= MAX_FRAME {
            STACKS.with(|stacks| stacks.spare.push(unused as u64));
        }
    }

    fn bottom(&self) -> u64 {
        self.start - (self.start - heap::END) % STACK_SIZE
    }

    pub fn start(&self) -> *mut u8 {
        self.start as *mut u8
    }

    /// The highest address at which any frame fits.
    pub fn last_frame(&self) -> *mut u8 {
        (self.bottom() + STACK_SIZE - MAX_FRAME) as *mut u8
    }
}
