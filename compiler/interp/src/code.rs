//! What MIR is translated to: operations on the bytes of a frame.
//!
//! A scalar has a word of the frame to itself, and is kept extended to 64 bits by its signedness. A caller writes the
//! arguments just past its own frame, where the callee's then starts.

use std::ops::Range;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use crate::foreign::{ForeignCall, Signature};
use crate::machine::MachineCall;
use crate::scalars::{Scalar, Width};

/// An offset into the frame.
pub type Slot = u32;
/// A distance in operations, from the one that follows.
pub type Jump = i32;

pub const WORD: u32 = 8;

/// What a frame starts with.
#[repr(C)]
pub struct Link {
    /// The operation after the call, or null where C called.
    pub resume: *const Op,
    pub caller: *mut u8,
    pub result: *mut u8,
    pub result_flag: u64,
}

impl Link {
    pub const SIZE: u32 = size_of::<Self>() as u32;
    pub const RESULT_FLAG: Slot = std::mem::offset_of!(Self, result_flag) as Slot;
}

/// The memory at `offset` from the address in a slot.
#[derive(Clone, Copy)]
pub struct Indirect {
    pub pointer: Slot,
    pub offset: u32,
}

#[derive(Clone, Copy)]
#[repr(u8)]
#[rustfmt::skip]
pub enum Op {
    Set { to: Slot, value: u64 },
    Move { to: Slot, from: Slot },
    /// Reads a narrow scalar into a word.
    Extend { width: Width, to: Slot, from: Slot },
    Copy { to: Slot, from: Slot, size: u32 },
    Clear { to: Slot, size: u32 },
    AddressOf { to: Slot, of: Slot },
    ThreadWords { to: Slot },

    Add { to: Slot, left: Slot, right: Slot },
    Subtract { to: Slot, left: Slot, right: Slot },
    Multiply { to: Slot, left: Slot, right: Slot },
    And { to: Slot, left: Slot, right: Slot },
    AddFloats { to: Slot, left: Slot, right: Slot },
    SubtractFloats { to: Slot, left: Slot, right: Slot },
    MultiplyFloats { to: Slot, left: Slot, right: Slot },
    MultiplyConstant { to: Slot, left: Slot, right: u64 },
    AndConstant { to: Slot, left: Slot, right: u64 },
    AddConstant { to: Slot, left: Slot, right: u64 },
    Apply { width: Width, to: Slot, left: Slot, right: Slot, function: Scalar },
    ApplyConstant { width: Width, to: Slot, left: Slot, right: u64, function: Scalar },
    Index { to: Slot, pointer: Slot, index: Slot, stride: u32 },
    Machine { to: Slot, args: Slot, call: &'static MachineCall },

    LoadWord { to: Slot, from: Indirect },
    LoadByte { to: Slot, from: Indirect },
    Load { to: Slot, from: Indirect, shape: &'static Shape },
    StoreWord { to: Indirect, from: Slot },
    StoreByte { to: Indirect, from: Slot },
    Store { to: Indirect, from: Slot, size: u32 },
    /// Says whether pointers may reach these bytes of the frame.
    Mark { state: u8, start: Slot, size: u32 },

    Jump { by: Jump },
    /// Each of these jumps if its test gives `when`.
    JumpIfEqual { when: bool, by: Jump, left: Slot, right: Slot },
    JumpIfLess { when: bool, by: Jump, left: Slot, right: Slot },
    JumpIfBelow { when: bool, by: Jump, left: Slot, right: Slot },
    /// Any comparison with a constant: whether the value lies from `low` to `low + span`, wrapping round.
    JumpIfWithin { when: bool, by: Jump, value: Slot, low: u64, span: u64 },
    /// The cases are sorted. With none that fits, it goes on.
    Switch { value: Slot, cases: &'static [(u64, Jump)] },

    Call { by: Jump, frame: Slot, result: Slot },
    CallPointer { code: Slot, frame: Slot, result: Slot, signature: &'static Signature },
    CallForeign { frame: Slot, result: Slot, call: &'static ForeignCall },
    Return { from: Slot, words: u32 },
    /// Spends one step of the budget.
    Step,
    Unreachable,
}

/// The bytes of a value.
pub struct Shape {
    pub size: u32,
    /// All but the padding.
    pub data: Box<[Range<u32>]>,
}

/// Where an operation comes from, by indices into its image.
#[derive(Clone, Copy)]
pub struct Site {
    pub function: u32,
    pub file: u32,
    /// 0 in code that the compiler wrote.
    pub line: u32,
    /// In inlined code, the number of its call, from 1.
    pub caller: u32,
}

pub struct File {
    pub name: String,
    pub is_library: bool,
}

/// One translated program.
pub struct Image {
    pub ops: Box<[Op]>,
    pub sites: Box<[Site]>,
    pub inlined_at: Box<[Site]>,
    pub functions: Box<[String]>,
    pub files: Box<[File]>,
    pub earlier: Option<&'static Image>,
}

static LATEST: AtomicPtr<Image> = AtomicPtr::new(ptr::null_mut());

#[derive(Clone, Copy)]
pub struct Location {
    pub function: &'static str,
    pub file: &'static File,
    pub line: u32,
}

impl Image {
    pub fn latest() -> Option<&'static Image> {
        // SAFETY: only `publish` sets it, to an image that is never freed.
        unsafe { LATEST.load(Ordering::Acquire).as_ref() }
    }

    pub fn publish(self) -> &'static Image {
        let image = crate::leak(self);
        LATEST.store(ptr::from_ref(image).cast_mut(), Ordering::Release);
        image
    }

    /// Where the operation before `next` comes from, then each call that it was inlined at. Nothing if `next` is in no
    /// image.
    pub fn locate(next: *const Op) -> impl Iterator<Item = Location> {
        let found =
            std::iter::successors(Self::latest(), |image| image.earlier).find_map(|image| {
                let index = next.addr().checked_sub(image.ops.as_ptr().addr())? / size_of::<Op>();
                Some((image, image.sites.get(index.checked_sub(1)?)?))
            });
        let caller = |&(image, site): &(&'static Image, &Site)| {
            Some((image, &image.inlined_at[site.caller.checked_sub(1)? as usize]))
        };
        std::iter::successors(found, caller).map(|(image, site)| Location {
            function: &image.functions[site.function as usize],
            file: &image.files[site.file as usize],
            line: site.line,
        })
    }
}

/// The same line of the same function.
impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.function, other.function) && self.line == other.line
    }
}

impl Location {
    /// Neither the compiler nor a tool wrote it.
    pub fn is_in_source(&self) -> bool {
        self.line != 0 && !self.function.starts_with("_harness")
    }

    pub fn is_own(&self) -> bool {
        !self.file.is_library && self.is_in_source()
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}", self.file.name, self.line)
    }
}
