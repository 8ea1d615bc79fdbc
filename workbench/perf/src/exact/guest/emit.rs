//! Encodes the few instructions that the counter adds to a program.

use super::layout::window::SHADOW_SKEW;
use super::state::GS_SPILLS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg(pub u8);

impl Reg {
    pub const RAX: Reg = Reg(0);
    pub const RCX: Reg = Reg(1);
    pub const RDX: Reg = Reg(2);
    pub const RSP: Reg = Reg(4);
    pub const RSI: Reg = Reg(6);
    pub const RDI: Reg = Reg(7);
    pub const R11: Reg = Reg(11);

    /// The 64-bit register that holds `register`, if it is a general one.
    pub fn of(register: iced_x86::Register) -> Option<Reg> {
        register.is_gpr().then(|| Reg(register.full_register().number() as u8))
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    pub const fn bit(self) -> u16 {
        1 << self.0
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Mem {
    /// A prefix byte.
    pub segment: Option<u8>,
    /// The address is cut to 32 bits before the segment's base is added.
    pub short: bool,
    pub base: Option<Reg>,
    /// With its scale.
    pub index: Option<(Reg, u32)>,
    pub displacement: i32,
}

pub const FS: u8 = 0x64;
const GS: u8 = 0x65;

impl Mem {
    pub fn at(base: Reg, displacement: i32) -> Self {
        Mem { base: Some(base), displacement, ..Mem::default() }
    }

    pub fn sum(base: Reg, index: Reg) -> Self {
        Mem { index: Some((index, 1)), ..Mem::at(base, 0) }
    }

    pub fn gs(displacement: i32) -> Self {
        Mem { segment: Some(GS), displacement, ..Mem::default() }
    }

    pub fn gs_at(base: Reg, displacement: i32) -> Self {
        Mem { base: Some(base), ..Mem::gs(displacement) }
    }

    /// The shadow of the stack, this far from its top.
    pub fn shadow(displacement: i32) -> Self {
        Mem { short: true, ..Mem::gs_at(Reg::RSP, SHADOW_SKEW + displacement) }
    }

    pub fn spill(register: Reg) -> Self {
        Mem::gs(GS_SPILLS + 8 * i32::from(register.0))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Width {
    W32,
    W64,
}

pub const JUMP: u8 = 0xe9;
pub const CALL: u8 = 0xe8;
pub const SHORT_JUMP: u8 = 0xeb;
/// The one conditional jump that neither reads nor needs the flags.
pub const JUMP_IF_RCX_ZERO: u8 = 0xe3;

/// A cursor in the code cache. Positions are offsets from its start.
pub struct Emitter {
    code: &'static mut [u8],
    pub position: u32,
}

impl Emitter {
    pub fn new(code: &'static mut [u8]) -> Self {
        Emitter { code, position: 0 }
    }

    pub fn address(&self, position: u32) -> u64 {
        self.code.as_ptr() as u64 + u64::from(position)
    }

    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.patch(self.position, bytes);
        self.position += bytes.len() as u32;
    }

    #[inline]
    pub fn patch(&mut self, position: u32, bytes: &[u8]) {
        self.code[position as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    pub fn byte_at(&self, position: u32) -> u8 {
        self.code[position as usize]
    }

    /// Emits somewhere else, and returns where that ended.
    pub fn elsewhere(&mut self, position: u32, emit: impl FnOnce(&mut Self)) -> u32 {
        let here = std::mem::replace(&mut self.position, position);
        emit(self);
        std::mem::replace(&mut self.position, here)
    }

    /// Writes past its own end, so it is only for the end of the code.
    #[inline(always)]
    pub fn instruction(&mut self, width: Width, opcode: &[u8], register: Reg, memory: Mem) {
        // Gathered in a register, which is much faster than a store for each byte.
        let (mut encoded, mut length) = (0u128, 0);
        let mut push = |value: u32, bytes: u32| {
            encoded |= u128::from(value) << (8 * length);
            length += bytes;
        };
        let (index, scale) = memory.index.unwrap_or((Reg::RSP, 1));
        let base = memory.base.map_or(5, |base| base.0);
        let rex = u8::from(width == Width::W64) << 3
            | register.0 >> 3 << 2
            | index.0 >> 3 << 1
            | base >> 3;
        let (mode, displacement, displacement_bytes) = match memory.displacement {
            any if memory.base.is_none() => (0x00, any as u32, 4),
            0 if base & 7 != 5 => (0x00, 0, 0),
            small @ -128..=127 => (0x40, u32::from(small as u8), 1),
            large => (0x80, large as u32, 4),
        };
        let has_sib = memory.base.is_none() || memory.index.is_some() || base & 7 == 4;
        let modrm = mode | (register.0 & 7) << 3 | if has_sib { 4 } else { base & 7 };
        let sib = (scale.trailing_zeros() as u8) << 6 | (index.0 & 7) << 3 | base & 7;
        for prefix in
            [memory.segment, memory.short.then_some(0x67), (rex != 0).then_some(0x40 | rex)]
                .into_iter()
                .flatten()
        {
            push(prefix.into(), 1);
        }
        opcode.iter().for_each(|&byte| push(byte.into(), 1));
        push(modrm.into(), 1);
        if has_sib {
            push(sib.into(), 1);
        }
        push(displacement, displacement_bytes);
        self.patch(self.position, &encoded.to_le_bytes());
        self.position += length;
    }

    pub fn load(&mut self, width: Width, register: Reg, memory: Mem) {
        self.instruction(width, &[0x8b], register, memory);
    }

    pub fn store(&mut self, width: Width, memory: Mem, register: Reg) {
        self.instruction(width, &[0x89], register, memory);
    }

    pub fn lea(&mut self, width: Width, register: Reg, memory: Mem) {
        self.instruction(width, &[0x8d], register, memory);
    }

    /// Returns the position of the value.
    pub fn store_constant(&mut self, memory: Mem, value: u32) -> u32 {
        self.instruction(Width::W32, &[0xc7], Reg(0), memory);
        self.bytes(&value.to_le_bytes());
        self.position - 4
    }

    /// Changes the flags. `value` is below 128.
    pub fn add_constant(&mut self, memory: Mem, value: u8) {
        self.instruction(Width::W64, &[0x83], Reg(0), memory);
        self.bytes(&[value]);
    }

    pub fn set(&mut self, register: Reg, value: u64) {
        if let Ok(value) = i32::try_from(value as i64) {
            self.bytes(&[0x48 | register.0 >> 3, 0xc7, 0xc0 | register.0 & 7]);
            self.bytes(&value.to_le_bytes());
        } else {
            self.bytes(&[0x48 | register.0 >> 3, 0xb8 | register.0 & 7]);
            self.bytes(&value.to_le_bytes());
        }
    }

    pub fn copy(&mut self, to: Reg, from: Reg) {
        self.bytes(&[
            0x48 | from.0 >> 3 << 2 | to.0 >> 3,
            0x89,
            0xc0 | (from.0 & 7) << 3 | to.0 & 7,
        ]);
    }

    pub fn spill(&mut self, register: Reg) {
        self.store(Width::W64, Mem::spill(register), register);
    }

    pub fn unspill(&mut self, register: Reg) {
        self.load(Width::W64, register, Mem::spill(register));
    }

    /// A jump or call with a 32-bit displacement. Returns its end, by which [`Emitter::aim`] knows it.
    pub fn branch(&mut self, opcode: &[u8], target: u32) -> u32 {
        self.bytes(opcode);
        self.position += 4;
        self.aim(self.position, target);
        self.position
    }

    pub fn jump(&mut self, target: u32) -> u32 {
        self.branch(&[JUMP], target)
    }

    pub fn aim(&mut self, end: u32, target: u32) {
        self.patch(end - 4, &target.wrapping_sub(end).to_le_bytes());
    }

    /// A jump with an 8-bit displacement, to be aimed with [`Emitter::aim_short`].
    pub fn short_branch(&mut self, opcode: u8) -> u32 {
        self.bytes(&[opcode, 0]);
        self.position
    }

    pub fn aim_short(&mut self, end: u32, target: u32) {
        self.patch(end - 1, &[target.wrapping_sub(end) as u8]);
    }

    /// Jumps to `otherwise` unless `rax` holds `expected`, without touching the flags; `rcx` is lost.
    /// `aside` may emit code that nothing falls into, within reach of short jumps.
    pub fn expect_rax<T>(
        &mut self,
        expected: u64,
        otherwise: u32,
        aside: impl FnOnce(&mut Self) -> T,
    ) -> T {
        match i32::try_from(expected.wrapping_neg() as i64) {
            Ok(negated) => self.lea(Width::W64, Reg::RCX, Mem::at(Reg::RAX, negated)),
            Err(_) => {
                self.set(Reg::RCX, expected.wrapping_neg());
                self.lea(Width::W64, Reg::RCX, Mem::sum(Reg::RCX, Reg::RAX));
            }
        }
        let equal = self.short_branch(JUMP_IF_RCX_ZERO);
        self.jump(otherwise);
        let result = aside(self);
        self.aim_short(equal, self.position);
        result
    }
}
