//! Which words of a frame go to which registers, by the System V convention for x86-64.
//!
//! It shares nothing with the LLVM printer's, so that each checks the other.

use nurl_sema::{Ty, TyKind, Types};

use crate::code::{Link, Slot, WORD};
use crate::scalars::Width;

const INTEGERS: usize = 6;
const FLOATS: usize = 8;
pub const STACK_WORDS: usize = 64;
const TOO_MANY_ARGUMENTS: &str = "its arguments take more than 512 bytes of the stack";
const VECTOR: &str = "it takes or gives a vector";

/// The integer registers, the float registers, then the stack.
#[repr(C)]
pub struct Registers(pub [u64; INTEGERS + FLOATS + STACK_WORDS]);

/// rax, rdx, xmm0 and xmm1.
pub type Returned = [u64; 4];

impl Registers {
    pub const ON_STACK: usize = INTEGERS + FLOATS;

    pub fn new() -> Self {
        Self([0; _])
    }

    pub fn integers(&self) -> &[u64] {
        &self.0[..INTEGERS]
    }
}

/// One word of a value.
#[derive(Clone, Copy)]
struct Passage {
    offset: Slot,
    register: usize,
    /// C leaves rubbish above a narrow scalar.
    width: Width,
    is_pointer: bool,
}

#[derive(Default)]
pub struct Signature {
    arguments: Vec<Passage>,
    result: Vec<Passage>,
    /// The size of a result that the caller passes an address for.
    result_in_memory: Option<usize>,
    pub obstacle: Option<&'static str>,
}

/// Where each parameter lies in its frame, and where the last one ends.
pub fn parameter_slots(types: &Types, params: &[Ty]) -> (Vec<Slot>, u64) {
    let mut end = u64::from(Link::SIZE);
    let place = |&ty: &Ty| {
        let start = end;
        end += types.size(ty).next_multiple_of(WORD.into());
        start as Slot
    };
    (params.iter().map(place).collect(), end)
}

/// For each word of a value, whether it holds only floats; `None` for one that travels in memory.
fn classes(types: &Types, ty: Ty) -> Option<Vec<bool>> {
    let size = Some(types.size(ty)).filter(|&size| size <= 16)?;
    let mut only_floats = vec![true; size.div_ceil(8) as usize];
    let mut pending = vec![(0, ty)];
    while let Some((offset, ty)) = pending.pop() {
        if matches!(types[ty], TyKind::Enum(_)) || types.is_scalar(ty) && !ty.is_float() {
            only_floats[offset as usize / 8..(offset + types.size(ty)).div_ceil(8) as usize]
                .fill(false);
        } else {
            let fields = types.layout(ty).offsets.iter().zip(types.fields(ty));
            pending.extend(fields.map(|(at, field)| (offset + at, field.ty)));
        }
    }
    Some(only_floats)
}

fn holds_vector(types: &Types, ty: Ty) -> bool {
    matches!(types[ty], TyKind::Vector { .. })
        || types.fields(ty).iter().any(|field| holds_vector(types, field.ty))
}

impl Signature {
    pub fn new(types: &Types, params: &[Ty], result: Ty) -> Self {
        let passages = |ty: Ty, start: Slot, registers: Vec<usize>| {
            let (width, is_pointer) = (Width::of(ty), types.is_address(ty));
            (start..).step_by(8).zip(registers).map(move |(offset, register)| Passage {
                offset,
                register,
                width,
                is_pointer,
            })
        };
        let mut signature = Self::default();
        match classes(types, result).and_then(|classes| assign(&classes, &mut [0..2, 2..4])) {
            Some(registers) => signature.result.extend(passages(result, 0, registers)),
            None => signature.result_in_memory = Some(types.size(result) as usize),
        }
        let mut free = [
            usize::from(signature.result_in_memory.is_some())..INTEGERS,
            INTEGERS..Registers::ON_STACK,
        ];
        let mut stack = Registers::ON_STACK..Registers::ON_STACK + STACK_WORDS;
        for (&ty, start) in params.iter().zip(parameter_slots(types, params).0) {
            let words = types.size(ty).div_ceil(8) as usize;
            let registers = classes(types, ty)
                .and_then(|classes| assign(&classes, &mut free))
                .unwrap_or_else(|| stack.by_ref().take(words).collect());
            if registers.len() < words {
                signature.obstacle = Some(TOO_MANY_ARGUMENTS);
            }
            signature.arguments.extend(passages(ty, start, registers));
        }
        if signature.obstacle.is_none()
            && params.iter().chain([&result]).any(|&ty| holds_vector(types, ty))
        {
            signature.obstacle = Some(VECTOR);
        }
        signature
    }

    /// # Safety
    /// The frame holds the arguments.
    pub unsafe fn registers(&self, frame: *const u8, result: *mut u8) -> Registers {
        let mut registers = Registers::new();
        if self.result_in_memory.is_some() {
            registers.0[0] = result as u64;
        }
        for passage in &self.arguments {
            // SAFETY: the caller's promise.
            registers.0[passage.register] =
                unsafe { frame.add(passage.offset as usize).cast::<u64>().read() };
        }
        registers
    }

    /// Each word among the arguments, and whether its type says that it is an address.
    pub fn addresses(&self, registers: &Registers) -> impl Iterator<Item = (u64, bool)> {
        self.arguments.iter().map(|passage| (registers.0[passage.register], passage.is_pointer))
    }

    /// # Safety
    /// `result` has room for it, in whole words.
    pub unsafe fn receive(&self, returned: &Returned, result: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe { unpack(&self.result, |register| returned[register], result) }
    }

    /// The callee's side: puts the arguments in its frame, and gives its result in registers.
    ///
    /// # Safety
    /// `register` gives what C passed, and `run` leaves the result where it is told to.
    pub unsafe fn answer(
        &self,
        register: impl Fn(usize) -> u64,
        frame: *mut u8,
        run: impl FnOnce(*mut u8),
    ) -> Returned {
        let (mut words, mut returned) = ([0_u64; 2], [0; 4]);
        // SAFETY: the caller's promise.
        unsafe { unpack(&self.arguments, &register, frame) };
        if let Some(size) = self.result_in_memory {
            let mut whole_words = vec![0_u64; size.div_ceil(8)];
            returned[0] = register(0);
            run(whole_words.as_mut_ptr().cast());
            // SAFETY: C passed room for the result.
            unsafe { (returned[0] as *mut u8).copy_from(whole_words.as_ptr().cast(), size) };
        } else {
            run(words.as_mut_ptr().cast());
        }
        self.result.iter().zip(words).for_each(|(passage, word)| returned[passage.register] = word);
        returned
    }
}

unsafe fn unpack(passages: &[Passage], register: impl Fn(usize) -> u64, to: *mut u8) {
    for passage in passages {
        let word = passage.width.extend(register(passage.register));
        // SAFETY: the caller gives room for each word.
        unsafe { to.add(passage.offset as usize).cast::<u64>().write(word) };
    }
}

/// A value goes in registers only if all of its words can. `free` has the integer ones, then the float ones.
fn assign(classes: &[bool], free: &mut [std::ops::Range<usize>; 2]) -> Option<Vec<usize>> {
    let mut left = free.clone();
    let registers = classes
        .iter()
        .map(|&is_float| left[usize::from(is_float)].next())
        .collect::<Option<_>>()?;
    *free = left;
    Some(registers)
}
