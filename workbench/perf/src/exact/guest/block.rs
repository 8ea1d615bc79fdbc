//! Decodes a straight run of the program's instructions.

use iced_x86::{
    Code, Decoder, DecoderOptions, FlowControl, Instruction, InstructionInfoFactory, Mnemonic,
    OpAccess, OpKind, Register, RflagsBits,
};

use super::code_map::Mapping;
use super::emit::{FS, Mem, Reg};
use super::refusal::Refusal;
use super::sys;

/// With a PLT stub, a block's count stays below 128.
const MAX_INSTRUCTIONS: usize = 120;
const WINDOW: usize = 512;
const LONGEST_INSTRUCTION: usize = 15;
const STATUS_FLAGS: u32 = RflagsBits::OF
    | RflagsBits::SF
    | RflagsBits::ZF
    | RflagsBits::AF
    | RflagsBits::CF
    | RflagsBits::PF;

/// Reused from one translation to the next.
pub struct Block {
    pub start: u64,
    /// The address after the last instruction.
    pub end: u64,
    /// What is copied as it is.
    pub body: Vec<Copied>,
    pub ending: Ending,
    /// Of everything that the block counts; a PLT stub's instructions have length 0.
    pub lengths: Vec<u8>,
    bytes: [u8; WINDOW],
    info: InstructionInfoFactory,
}

pub struct Copied {
    pub instruction: Instruction,
    /// Where in its bytes a `rip`-relative displacement is.
    pub relative_at: Option<u8>,
}

#[derive(Clone, Copy)]
pub enum Ending {
    /// No instruction: the block just stops.
    FallThrough,
    Jump(u64),
    /// A condition code, as in the low half of the opcode.
    Conditional(u8, u64),
    /// `loop` or `jrcxz`, which have only a short form.
    Counted {
        opcode: u8,
        short_address: bool,
        target: u64,
    },
    Call(u64),
    IndirectJump(Operand),
    /// An indirect jump after a new stack pointer was loaded: `longjmp`, a catch or a coroutine switch.
    Unwind(Operand),
    IndirectCall(Operand),
    Return {
        extra_bytes: u16,
    },
    Syscall,
    Breakpoint,
}

#[derive(Clone, Copy)]
pub enum Operand {
    Register(Reg),
    Memory(Mem),
    Absolute(u64),
}

impl Block {
    pub fn new() -> Self {
        let (body, lengths, info) = (Vec::new(), Vec::new(), InstructionInfoFactory::new());
        Block {
            start: 0,
            end: 0,
            body,
            ending: Ending::FallThrough,
            lengths,
            bytes: [0; WINDOW],
            info,
        }
    }

    /// The bytes from `address` to the block's end.
    pub fn bytes_from(&self, address: u64) -> &[u8] {
        &self.bytes[(address - self.start) as usize..(self.end - self.start) as usize]
    }

    /// Decodes from `start`, up to `limit` at most.
    pub fn decode(&mut self, mapping: &Mapping, start: u64, limit: u64) -> Result<(), Refusal> {
        (self.start, self.end, self.ending) = (start, start, Ending::FallThrough);
        self.body.clear();
        self.lengths.clear();
        let bytes = sys::code_bytes(start..mapping.range.end, &mut self.bytes);
        let mut decoder = Decoder::with_ip(64, bytes, start, DecoderOptions::NONE);
        let mut loads_stack = false;
        while self.end < limit
            && self.body.len() < MAX_INSTRUCTIONS
            && decoder.position() + LONGEST_INSTRUCTION <= WINDOW
        {
            let instruction = decoder.decode();
            let ending = match classify(&instruction, loads_stack) {
                Ok(ending) => ending,
                // It may never be reached: the instruction before it can fault.
                Err(_) if !self.body.is_empty() => break,
                Err(what) => {
                    return Err(Refusal::Instruction { what, place: mapping.describe(start) });
                }
            };
            self.end = instruction.next_ip();
            self.lengths.push(instruction.len() as u8);
            if let Some(ending) = ending {
                self.ending = ending;
                break;
            }
            let relative_at = instruction
                .is_ip_rel_memory_operand()
                .then(|| decoder.get_constant_offsets(&instruction).displacement_offset() as u8);
            self.body.push(Copied { instruction, relative_at });
            loads_stack |= loads_stack_pointer(&instruction);
            // A store may change the very next instruction, which must then be checked again.
            if instruction.flow_control() != FlowControl::Next
                || mapping.writable && may_store(&mut self.info, &instruction)
            {
                break;
            }
        }
        self.absorb_plt_stub(mapping);
        Ok(())
    }

    /// A call through the PLT becomes one through the GOT, with the stub's instructions as the caller's.
    fn absorb_plt_stub(&mut self, mapping: &Mapping) {
        let (Ending::Call(stub) | Ending::Jump(stub)) = self.ending else { return };
        if !mapping.is_plt(stub) || !mapping.range.contains(&stub) || mapping.is_plt(self.start) {
            return;
        }
        let mut buffer = [0; 16];
        let bytes = sys::code_bytes(stub..mapping.range.end, &mut buffer);
        let decoder = Decoder::with_ip(64, bytes, stub, DecoderOptions::NONE);
        let Some((skipped, jump)) = decoder
            .into_iter()
            .enumerate()
            .find(|(_, instruction)| instruction.code() != Code::Endbr64)
        else {
            return;
        };
        if jump.code() == Code::Jmp_rm64 && jump.is_ip_rel_memory_operand() {
            let entry = Operand::Absolute(jump.ip_rel_memory_address());
            self.ending = if matches!(self.ending, Ending::Call(_)) {
                Ending::IndirectCall(entry)
            } else {
                Ending::IndirectJump(entry)
            };
            self.lengths.extend(std::iter::repeat_n(0, skipped + 1));
        }
    }

    /// The instruction before which counting is cheapest, and a register that it overwrites.
    /// `None` where the flags may be needed throughout.
    pub fn place_to_count(&self) -> Option<(usize, Option<Reg>)> {
        let mut live = STATUS_FLAGS;
        let mut place = None;
        for (index, Copied { instruction, .. }) in self.body.iter().enumerate().rev() {
            live = (live & !flags_surely_written(instruction) | instruction.rflags_read())
                & STATUS_FLAGS;
            if live == 0 {
                match overwritten_register(instruction) {
                    Some(register) => return Some((index, Some(register))),
                    None => place = Some((index, None)),
                }
            }
        }
        place
    }

    /// The general registers that an instruction reads or writes, as bits.
    pub fn registers_used(&mut self, instruction: &Instruction) -> u16 {
        let used = self.info.info(instruction).used_registers().iter();
        used.filter_map(|used| Reg::of(used.register()))
            .fold(0, |bits, register| bits | register.bit())
    }
}

/// How the instruction ends a block; `None` for one that is copied, and an error for one that is refused.
fn classify(instruction: &Instruction, loads_stack: bool) -> Result<Option<Ending>, &'static str> {
    let code = instruction.code();
    let sets_gs = instruction.op0_register() == Register::GS
        || matches!(
            instruction.mnemonic(),
            Mnemonic::Rdgsbase | Mnemonic::Wrgsbase | Mnemonic::Lgs
        );
    if sets_gs
        || instruction.segment_prefix() == Register::GS && instruction.mnemonic() != Mnemonic::Nop
    {
        return Err("the gs segment");
    }
    if instruction.memory_base() == Register::EIP {
        return Err("eip-relative addressing");
    }
    let target = instruction.near_branch_target();
    let counted = |opcode, short_address| Ending::Counted { opcode, short_address, target };
    Ok(Some(match code {
        Code::INVALID => return Err("an instruction that cannot be decoded"),
        _ if instruction.flow_control() == FlowControl::Next => return Ok(None),
        _ if code.is_jcc_short_or_near() => {
            Ending::Conditional(instruction.condition_code() as u8 - 1, target)
        }
        Code::Jmp_rel8_64 | Code::Jmp_rel32_64 => Ending::Jump(target),
        Code::Call_rel32_64 => Ending::Call(target),
        Code::Retnq => Ending::Return { extra_bytes: 0 },
        Code::Retnq_imm16 => Ending::Return { extra_bytes: instruction.immediate16() },
        Code::Jmp_rm64 if loads_stack => Ending::Unwind(operand(instruction)),
        Code::Jmp_rm64 => Ending::IndirectJump(operand(instruction)),
        Code::Call_rm64 => Ending::IndirectCall(operand(instruction)),
        Code::Loopne_rel8_64_RCX | Code::Loopne_rel8_64_ECX => {
            counted(0xe0, code == Code::Loopne_rel8_64_ECX)
        }
        Code::Loope_rel8_64_RCX | Code::Loope_rel8_64_ECX => {
            counted(0xe1, code == Code::Loope_rel8_64_ECX)
        }
        Code::Loop_rel8_64_RCX | Code::Loop_rel8_64_ECX => {
            counted(0xe2, code == Code::Loop_rel8_64_ECX)
        }
        Code::Jrcxz_rel8_64 | Code::Jecxz_rel8_64 => counted(0xe3, code == Code::Jecxz_rel8_64),
        Code::Syscall => Ending::Syscall,
        Code::Int3 => Ending::Breakpoint,
        Code::Sysenter | Code::Int_imm8 => {
            return Err("a 32-bit system call or a software interrupt");
        }
        _ if instruction.flow_control() == FlowControl::Exception => return Ok(None),
        _ if instruction.flow_control() == FlowControl::XbeginXabortXend => {
            return Err("hardware transactional memory");
        }
        _ => return Err("a far or privileged control transfer"),
    }))
}

fn operand(instruction: &Instruction) -> Operand {
    if let Some(register) = Reg::of(instruction.op0_register()) {
        return Operand::Register(register);
    }
    if instruction.is_ip_rel_memory_operand() {
        return Operand::Absolute(instruction.ip_rel_memory_address());
    }
    let (base, index) = (instruction.memory_base(), instruction.memory_index());
    Operand::Memory(Mem {
        segment: (instruction.segment_prefix() == Register::FS).then_some(FS),
        short: base.is_gpr32() || index.is_gpr32(),
        base: Reg::of(base),
        index: Reg::of(index).map(|index| (index, instruction.memory_index_scale())),
        displacement: instruction.memory_displacement32() as i32,
    })
}

/// Unlike an epilogue, which adds a constant to `rsp` or takes it from `rbp`.
fn loads_stack_pointer(instruction: &Instruction) -> bool {
    instruction.op0_register() == Register::RSP
        && match instruction.mnemonic() {
            Mnemonic::Lea => instruction.memory_index() != Register::None,
            Mnemonic::Mov | Mnemonic::Add | Mnemonic::Xchg => {
                matches!(instruction.op1_kind(), OpKind::Register | OpKind::Memory)
            }
            mnemonic => mnemonic == Mnemonic::Pop,
        }
}

fn may_store(info: &mut InstructionInfoFactory, instruction: &Instruction) -> bool {
    let reads_only =
        |access| matches!(access, OpAccess::Read | OpAccess::CondRead | OpAccess::NoMemAccess);
    info.info(instruction)
        .used_memory()
        .iter()
        .any(|memory| !reads_only(memory.access()) && memory.base() != Register::RSP)
}

/// Shifts and repeated comparisons leave the flags alone when their count is 0, so only these are trusted.
fn flags_surely_written(instruction: &Instruction) -> u32 {
    use Mnemonic::*;
    match instruction.mnemonic() {
        Add | Sub | Cmp | Test | And | Or | Xor | Neg | Inc | Dec | Imul | Mul | Ucomisd
        | Ucomiss | Comisd | Comiss | Vucomisd | Vucomiss | Vcomisd | Vcomiss | Popcnt | Bsf
        | Bsr | Tzcnt | Lzcnt | Andn => instruction.rflags_modified(),
        Shl | Shr | Sar
            if instruction.op1_kind() == OpKind::Immediate8
                && instruction.immediate8() & 31 != 0 =>
        {
            instruction.rflags_modified()
        }
        _ => 0,
    }
}

/// A register that the instruction replaces whole, without reading it.
fn overwritten_register(instruction: &Instruction) -> Option<Reg> {
    let destination = instruction.op0_register();
    let register =
        Reg::of(destination).filter(|&register| destination.size() >= 4 && register != Reg::RSP)?;
    let sources =
        [instruction.op1_register(), instruction.memory_base(), instruction.memory_index()];
    let independent = match instruction.mnemonic() {
        Mnemonic::Mov
        | Mnemonic::Movzx
        | Mnemonic::Movsx
        | Mnemonic::Movsxd
        | Mnemonic::Lea
        | Mnemonic::Pop => sources.into_iter().all(|source| Reg::of(source) != Some(register)),
        Mnemonic::Xor => instruction.op1_register() == destination,
        _ => false,
    };
    independent.then_some(register)
}

/// Whether the instruction can fault, and so show its registers to a handler.
pub fn touches_memory(instruction: &Instruction) -> bool {
    instruction.mnemonic() == Mnemonic::Pop
        || instruction.op1_kind() == OpKind::Memory && instruction.mnemonic() != Mnemonic::Lea
}

/// `rep movs` or `rep stos`, which count once however much they write.
pub fn is_repeated_store(instruction: &Instruction) -> bool {
    instruction.has_rep_prefix()
        && instruction.op0_kind() == OpKind::MemoryESRDI
        && instruction.rflags_written() == 0
}
