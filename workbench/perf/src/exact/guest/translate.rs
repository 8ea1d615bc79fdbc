//! Writes a block into the cache, with its count and its way out.
//!
//! Only a count placed before an instruction that overwrites the flags may change them. Everything
//! else here is made of `mov`, `lea` and `jrcxz`, on `rax` and `rcx`.

use iced_x86::{Code, Decoder, DecoderOptions, Instruction};

use super::block::{self, Block, Ending, Operand};
use super::cache::{Cache, CallSite, Callee, Charge, Exit, Group, Key, Point};
use super::code_map::Mapping;
use super::emit::Width::{W32, W64};
use super::emit::{CALL, Emitter, JUMP, JUMP_IF_RCX_ZERO, Mem, Reg, SHORT_JUMP};
use super::layout::window;
use super::state::GS_NODE;
use super::tree::{GS_COUNTER_ROW, GS_LINK_ROW, RegionId, TOTALS_SCALE, Tree};
use crate::exact::ledger::{Entry, LANES, REPEATED_WORD};

const RAX: Reg = Reg::RAX;
const RCX: Reg = Reg::RCX;
const BOTH: u16 = RAX.bit() | RCX.bit();

/// The length of the door before an entered block.
pub const DOOR_BYTES: u32 = 13;

/// A direct call comes in here: the real `call` keeps the CPU's return predictor right, and the door
/// replaces what it pushed with the program's own return address, from `rcx`.
pub fn emit_door(code: &mut Emitter) {
    let start = code.position;
    code.store(W64, Mem::at(Reg::RSP, 0), RCX);
    code.unspill(RCX);
    debug_assert_eq!(code.position - start, DOOR_BYTES);
}

/// Loads the node that link `slot` of the node in `rcx` leads to, and makes it current. Returns the
/// end of the short jump that is taken instead where there is no link yet.
pub fn emit_follow(code: &mut Emitter, slot: u32) -> u32 {
    code.load(W32, RCX, Mem::gs_at(RCX, GS_LINK_ROW));
    code.load(W32, RCX, Mem::gs_at(RCX, window::LINKS + 4 * slot as i32));
    let missing = code.short_branch(JUMP_IF_RCX_ZERO);
    code.store(W32, Mem::gs(GS_NODE), RCX);
    missing
}

pub fn emit_load_node(code: &mut Emitter, register: Reg) {
    code.load(W32, register, Mem::gs(GS_NODE));
}

/// With `rcx` spilled: goes to a shared exit as an indirect branch to `target` would.
pub fn emit_as_indirect(code: &mut Emitter, target: u64, exit: u32) {
    code.spill(RAX);
    code.set(RAX, target);
    code.jump(exit);
}

/// Emits a decoded block at the cache's cursor.
pub fn translate(
    cache: &mut Cache,
    tree: &mut Tree,
    block: &mut Block,
    mapping: &Mapping,
    key: Key,
    region: RegionId,
) {
    let counter = tree.region(region).detailed.then(|| {
        let offset = (key.address - tree.region(region).range.start) as u32;
        tree.add_counter(
            region,
            &Entry::Block { region: region.0, offset, lengths: &block.lengths },
        )
    });
    let charge = Charge { key, counter, instructions: block.lengths.len() as u8 };
    let point = Point {
        offset: 0,
        block: cache.charges.len() as u32,
        bytes: 0,
        done: 0,
        counted: false,
        spilled: 0,
    };
    cache.charges.push(charge);
    let mut translator = Translator { cache, tree, block, mapping, region, charge, point };
    if mapping.volatile {
        translator.check_unchanged();
    }
    translator.body();
    translator.ending();
}

struct Translator<'a> {
    cache: &'a mut Cache,
    tree: &'a mut Tree,
    block: &'a mut Block,
    mapping: &'a Mapping,
    region: RegionId,
    charge: Charge,
    /// The state before the next instruction.
    point: Point,
}

impl Translator<'_> {
    fn mark_point(&mut self, spilled: u16) {
        self.cache.points.push(Point { offset: self.cache.code.position, spilled, ..self.point });
    }

    fn spill_both(&mut self) {
        self.cache.code.spill(RAX);
        self.cache.code.spill(RCX);
    }

    fn unspill_both(&mut self) {
        self.cache.code.unspill(RAX);
        self.cache.code.unspill(RCX);
    }

    fn check_unchanged(&mut self) {
        let changed = self.cache.stub(Exit::Changed(self.charge.key));
        self.spill_both();
        let mut address = self.block.start;
        while address < self.block.end {
            // Aligned, since the program may have alignment checking on.
            let bytes = self.block.bytes_from(address);
            let size = 1 << bytes.len().min(8).ilog2().min(address.trailing_zeros());
            let code = &mut self.cache.code;
            code.set(RAX, address);
            match size {
                8 => code.load(W64, RAX, Mem::at(RAX, 0)),
                4 => code.load(W32, RAX, Mem::at(RAX, 0)),
                _ => code.instruction(W32, &[0x0f, 0xb5 + size as u8], RAX, Mem::at(RAX, 0)), // movzx
            }
            let expected =
                bytes[..size].iter().rfold(0, |value, &byte| value << 8 | u64::from(byte));
            code.expect_rax(expected, changed, |_| ());
            address += size as u64;
        }
        self.unspill_both();
    }

    fn body(&mut self) {
        let place = self.block.place_to_count();
        for index in 0..self.block.body.len() {
            let (instruction, relative_at) =
                (self.block.body[index].instruction, self.block.body[index].relative_at);
            let mut spilled = 0;
            match place {
                // A fault handler may want the value that the instruction was about to overwrite.
                Some((at, Some(dead))) if at == index => {
                    if block::touches_memory(&instruction) {
                        self.cache.code.spill(dead);
                        spilled = dead.bit();
                    }
                    self.count(dead, false);
                }
                Some((at, None)) if at == index => {
                    self.cache.code.spill(RCX);
                    self.count(RCX, false);
                    self.cache.code.unspill(RCX);
                }
                _ => {}
            }
            if block::is_repeated_store(&instruction) {
                self.count_repeats();
            }
            match relative_at {
                Some(at) => self.copy_relative(&instruction, at.into(), spilled),
                None => {
                    self.mark_point(spilled);
                    self.cache
                        .code
                        .bytes(&self.block.bytes_from(instruction.ip())[..instruction.len()]);
                }
            }
            self.point.bytes += instruction.len() as u16;
            self.point.done += 1;
        }
    }

    /// Adds the block to the current node. `node` is lost, and with `keep_flags` so is `rax`.
    fn count(&mut self, node: Reg, keep_flags: bool) {
        let add = |code: &mut Emitter, counter: Mem, amount: u8| {
            if keep_flags {
                code.load(W64, RAX, counter);
                code.lea(W64, RAX, Mem::at(RAX, amount.into()));
                code.store(W64, counter, RAX);
            } else {
                code.add_constant(counter, amount);
            }
        };
        let total = |word: usize| Mem {
            index: Some((node, TOTALS_SCALE)),
            ..Mem::gs(window::TOTALS + 8 * word as i32)
        };
        let code = &mut self.cache.code;
        emit_load_node(code, node);
        if self.charge.key.entered {
            add(code, total(0), 1);
        }
        let counter =
            self.charge.counter.map_or(total(1 + self.point.block as usize % LANES), |slot| {
                code.load(W64, node, Mem::gs_at(node, GS_COUNTER_ROW));
                Mem::at(node, 8 * slot as i32)
            });
        add(code, counter, self.charge.instructions);
        self.point.counted = true;
    }

    /// For a block that had no place for a cheaper count; `rax` and `rcx` are spilled, and lost.
    fn count_late(&mut self) -> bool {
        let needed = !self.point.counted;
        if needed {
            self.count(RCX, true);
        }
        needed
    }

    fn count_repeats(&mut self) {
        let (code, total) =
            (&mut self.cache.code, Mem::gs(window::TOTALS + 8 * REPEATED_WORD as i32));
        code.spill(Reg::RDX);
        code.load(W64, Reg::RDX, total);
        code.lea(W64, Reg::RDX, Mem::sum(Reg::RDX, RCX));
        code.store(W64, total, Reg::RDX);
        code.unspill(Reg::RDX);
    }

    /// Copies an instruction whose operand is relative to `rip`, with its displacement at `at`.
    fn copy_relative(&mut self, instruction: &Instruction, at: usize, spilled: u16) {
        let mut buffer = [0; 15];
        let bytes = &mut buffer[..instruction.len()];
        bytes.copy_from_slice(&self.block.bytes_from(instruction.ip())[..instruction.len()]);
        let target = instruction.ip_rel_memory_address();
        let end = self.cache.code.address(self.cache.code.position) + bytes.len() as u64;
        if let Ok(displacement) = i32::try_from(target.wrapping_sub(end) as i64) {
            bytes[at..at + 4].copy_from_slice(&displacement.to_le_bytes());
            self.mark_point(spilled);
            return self.cache.code.bytes(bytes);
        }
        if let (Code::Lea_r64_m, Some(destination)) =
            (instruction.code(), Reg::of(instruction.op0_register()))
        {
            self.mark_point(spilled);
            return self.cache.code.set(destination, target);
        }
        // Out of reach: address it through a register that the instruction does not use. Which one a
        // ModRM byte names depends on the prefixes, so the decoder is asked.
        let used = self.block.registers_used(instruction);
        bytes[at..at + 4].fill(0);
        let base = [6, 7, 3, 5, 2, 1, 0].into_iter().find_map(|field| {
            bytes[at - 1] = bytes[at - 1] & 0x38 | 0x80 | field;
            Reg::of(Decoder::new(64, bytes, DecoderOptions::NONE).decode().memory_base())
                .filter(|base| used & base.bit() == 0)
        });
        let base = base.expect("no instruction uses seven general registers");
        self.cache.code.spill(base);
        self.cache.code.set(base, target);
        self.mark_point(spilled | base.bit());
        self.cache.code.bytes(bytes);
        self.cache.code.unspill(base);
    }

    fn ending(&mut self) {
        let next = self.block.end;
        match self.block.ending {
            Ending::Call(target)
                if self.mapping.range.contains(&target) && !self.mapping.volatile =>
            {
                self.direct_call(target)
            }
            Ending::Call(target) => self.indirect_call(|translator| {
                translator.spill_both();
                translator.count_late();
                translator.cache.code.set(RAX, target);
            }),
            Ending::IndirectCall(operand) => {
                self.indirect_call(|translator| translator.load_target(operand))
            }
            Ending::IndirectJump(operand) => {
                self.load_target(operand);
                let code = &mut self.cache.code;
                Group::jumps_of(self.region).emit_lookup(code);
                code.bytes(&[JUMP_IF_RCX_ZERO, 2, 0xff, 0xe1]); // over `jmp rcx`
                code.jump(self.cache.shared.jump);
            }
            Ending::Unwind(operand) => {
                self.load_target(operand);
                self.cache.code.jump(self.cache.shared.unwind);
            }
            Ending::Return { extra_bytes: 0 } => self.plain_return(),
            Ending::Return { extra_bytes } => {
                self.load_target(Operand::Memory(Mem::at(Reg::RSP, 0)));
                self.cache.code.lea(W64, Reg::RSP, Mem::at(Reg::RSP, 8 + i32::from(extra_bytes)));
                self.cache.code.jump(self.cache.shared.unexpected_return);
            }
            Ending::FallThrough => {
                self.finish_count();
                self.branch_to(&[JUMP], next);
            }
            Ending::Jump(target) => {
                self.settle();
                self.branch_to(&[JUMP], target);
            }
            Ending::Conditional(condition, target) => {
                self.settle();
                self.branch_to(&[0x0f, 0x80 | condition], target);
                self.branch_to(&[JUMP], next);
            }
            Ending::Counted { opcode, short_address, target } => {
                self.settle();
                self.cache.code.bytes(&[0x67, opcode, 5][usize::from(!short_address)..]);
                self.branch_to(&[JUMP], next);
                self.branch_to(&[JUMP], target);
            }
            Ending::Syscall => self.leave(Exit::Syscall { block: self.point.block, next }),
            Ending::Breakpoint => self.leave(Exit::Breakpoint { next }),
        }
    }

    fn finish_count(&mut self) {
        if !self.point.counted {
            self.spill_both();
            self.count_late();
            self.unspill_both();
        }
    }

    /// Gives a block with no body a point, so that a signal can stop even `jmp .`.
    fn settle(&mut self) {
        if self.block.body.is_empty() {
            self.mark_point(0);
        }
        self.finish_count();
    }

    fn leave(&mut self, exit: Exit) {
        self.finish_count();
        let stub = self.cache.stub(exit);
        self.cache.code.jump(stub);
    }

    fn branch_to(&mut self, opcode: &[u8], address: u64) {
        match self.cache.blocks.get(&Key::plain(address)) {
            Some(known) if known.region == self.region => {
                _ = self.cache.code.branch(opcode, known.offset)
            }
            _ => self.cache.unaimed_branch(opcode, Key::plain(address)),
        }
    }

    /// Spills `rax` and `rcx`, finishes the count, and loads an indirect branch's target into `rax`.
    fn load_target(&mut self, operand: Operand) {
        self.spill_both();
        if self.count_late() && !matches!(operand, Operand::Absolute(_)) {
            self.unspill_both();
        }
        self.mark_point(BOTH);
        let code = &mut self.cache.code;
        match operand {
            Operand::Register(register) => code.copy(RAX, register),
            Operand::Memory(memory) => code.load(W64, RAX, memory),
            Operand::Absolute(address) => {
                code.bytes(&[0x48, 0xa1]); // mov rax, [address]
                code.bytes(&address.to_le_bytes());
            }
        }
    }

    /// Touches the slot that the call will push to, so that a stack overflow happens at a point. Then
    /// puts the current node, which it leaves in `rcx`, in that slot's shadow. Returns where the
    /// landing's offset goes.
    fn push_shadow(&mut self, spilled: u16) -> u32 {
        self.mark_point(spilled);
        self.cache.code.store(W32, Mem::at(Reg::RSP, -8), RCX);
        let code = &mut self.cache.code;
        emit_load_node(code, RCX);
        code.store(W32, Mem::shadow(-8), RCX);
        code.store_constant(Mem::shadow(-4), 0)
    }

    fn direct_call(&mut self, target: u64) {
        let callee = self.tree.region_around(self.mapping, target);
        let transfer = self.tree.call_transfer(self.region, self.block.end, callee, target);
        let slot = self.tree.slot(self.region, transfer, callee);
        self.cache.code.spill(RCX);
        if !self.point.counted {
            self.cache.code.spill(RAX);
            self.count_late();
            self.cache.code.unspill(RAX);
        }
        let landing_field = self.push_shadow(RCX.bit());
        let known = self
            .cache
            .blocks
            .get(&Key { address: target, entered: true })
            .filter(|known| known.region == callee);
        let door = known.map(|known| known.offset - DOOR_BYTES);
        let code = &mut self.cache.code;
        let check = emit_follow(code, slot);
        if door.is_none() {
            code.patch(check - 2, &[SHORT_JUMP]);
        }
        code.set(RCX, self.block.end);
        code.branch(&[CALL], door.unwrap_or(0));
        let exit = self.cache.shared.call;
        let missing = self.cache.cold(|code| emit_as_indirect(code, target, exit));
        self.landing(landing_field, check, missing, Callee::Direct { check, slot });
    }

    fn indirect_call(&mut self, load_target: impl FnOnce(&mut Self)) {
        load_target(self);
        let landing_field = self.push_shadow(BOTH);
        let group = self.cache.new_call_group();
        let code = &mut self.cache.code;
        group.emit_lookup(code);
        let check = code.short_branch(JUMP_IF_RCX_ZERO);
        code.bytes(&[0xff, 0xd1]); // call rcx
        self.landing(landing_field, check, self.cache.shared.call, Callee::Indirect(group));
    }

    /// Where a return comes back to, with the address that the program popped in `rax`.
    fn landing(&mut self, landing_field: u32, check: u32, missing: u32, callee: Callee) {
        let (code, return_address) = (&mut self.cache.code, self.block.end);
        self.cache.calls.insert(code.position, CallSite { return_address, callee });
        code.patch(landing_field, &code.position.to_le_bytes());
        code.expect_rax(return_address, self.cache.shared.unexpected_return, |code| {
            code.aim_short(check, code.position);
            code.jump(missing);
        });
        code.load(W32, RCX, Mem::shadow(-8));
        code.store(W32, Mem::gs(GS_NODE), RCX);
        self.unspill_both();
        self.branch_to(&[JUMP], return_address);
    }

    fn plain_return(&mut self) {
        self.spill_both();
        self.count_late();
        let code = &mut self.cache.code;
        code.load(W32, RCX, Mem::shadow(4));
        code.branch(&[0x48, 0x8d, 0x05], 0); // lea rax, [start of the cache]
        code.lea(W64, RCX, Mem::sum(RCX, RAX));
        self.mark_point(BOTH);
        let code = &mut self.cache.code;
        code.load(W64, RAX, Mem::at(Reg::RSP, 0));
        code.store(W64, Mem::at(Reg::RSP, 0), RCX);
        code.bytes(&[0xc3]); // ret
    }
}
