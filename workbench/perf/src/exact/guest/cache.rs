//! A thread's translated code, and the tables that describe it.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::emit::{Emitter, JUMP, Mem, Reg, Width};
use super::layout::{CODE_BYTES, window};
use super::refusal::Refusal;
use super::state::{GS_EXIT, GS_LEAVE};
use super::tree::RegionId;

/// Code that leads only to the dispatcher starts here, out of the way of code that runs often.
const COLD: u32 = (CODE_BYTES / 4 * 3) as u32;
/// More than one block can need.
const MARGIN: u32 = 1 << 16;
const TABLE_ENTRIES: u32 = 1 << 16;
const MAX_GROUPS: u32 = (window::TABLES_BYTES / 2 / 8) as u32;

/// A block of the program. One that was `entered` also counts a call of its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub address: u64,
    pub entered: bool,
}

impl Key {
    pub fn plain(address: u64) -> Self {
        Key { address, entered: false }
    }
}

#[derive(Clone, Copy)]
pub struct Translation {
    pub offset: u32,
    pub region: RegionId,
}

/// What a block adds to the count, so that an interrupted one can take some of it back.
#[derive(Clone, Copy)]
pub struct Charge {
    pub key: Key,
    pub counter: Option<u32>,
    pub instructions: u8,
}

/// A place in the cache where the program is about to run one of its own instructions.
#[derive(Clone, Copy)]
pub struct Point {
    pub offset: u32,
    /// An index into [`Cache::charges`].
    pub block: u32,
    /// How far into the block the instruction is, in bytes and in instructions.
    pub bytes: u16,
    pub done: u8,
    pub counted: bool,
    /// The registers whose values are in their spill slots, as bits.
    pub spilled: u16,
}

/// Why translated code came back. In the first five, `rax` holds the target and it and `rcx` are spilled.
#[derive(Clone, Copy)]
pub enum Exit {
    /// The shadow stack did not expect this return.
    Return,
    Unwind,
    /// A jump has no gate or no link yet.
    Jump,
    /// So has a call, whose return address is still to be pushed.
    Call,
    /// The same, with room for the return address made.
    GatedCall,
    NotEntered,
    Signal,
    /// A direct branch that ends at `end` has not been aimed yet.
    Branch {
        key: Key,
        end: u32,
    },
    /// A block's bytes have changed; `rax` and `rcx` are spilled.
    Changed(Key),
    Syscall {
        block: u32,
        next: u64,
    },
    Breakpoint {
        next: u64,
    },
}

impl Exit {
    const SHARED: [Exit; 7] = [
        Exit::Return,
        Exit::Unwind,
        Exit::Jump,
        Exit::Call,
        Exit::GatedCall,
        Exit::NotEntered,
        Exit::Signal,
    ];
    pub const NOT_ENTERED: u32 = 5;
    pub const SIGNAL: u32 = 6;
}

/// The stubs of the shared exits. `unexpected_return` is at 0, where an empty shadow entry leads.
pub struct Shared {
    pub unexpected_return: u32,
    pub unwind: u32,
    pub jump: u32,
    pub call: u32,
    pub gated_call: u32,
}

#[derive(Clone, Copy)]
pub struct CallSite {
    pub return_address: u64,
    pub callee: Callee,
}

#[derive(Clone, Copy)]
pub enum Callee {
    /// `check` ends the short jump that leads to the dispatcher; it is unconditional until the call is aimed.
    Direct {
        check: u32,
        slot: u32,
    },
    Indirect(Group),
}

/// Indirect branches that share their gates: one call site, or all the jumps of one region.
///
/// Groups hash one target to different entries, so a gate that finds its target has found its group.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Group {
    table: i32,
    salt: u16,
}

impl Group {
    fn new(tables: i32, number: u32) -> Self {
        if number >= MAX_GROUPS {
            Refusal::Limit("4 million functions or indirect calls in one thread").stop();
        }
        // An odd factor permutes the salts.
        Group {
            table: tables + (number / TABLE_ENTRIES * TABLE_ENTRIES * 8) as i32,
            salt: (number as u16).wrapping_mul(40503),
        }
    }

    pub fn jumps_of(region: RegionId) -> Self {
        Group::new(window::JUMP_TABLES, region.0)
    }

    /// The offset from `gs` of the first gate for `target`.
    pub fn entry(self, target: u64) -> i32 {
        self.table + 8 * i32::from((target as u16).wrapping_add(self.salt))
    }

    /// Loads the first gate for the target in `rax` into `rcx`.
    pub fn emit_lookup(self, code: &mut Emitter) {
        code.lea(Width::W32, Reg::RCX, Mem::at(Reg::RAX, self.salt.into()));
        code.bytes(&[0x0f, 0xb7, 0xc9]); // movzx ecx, cx
        code.load(Width::W64, Reg::RCX, Mem { index: Some((Reg::RCX, 8)), ..Mem::gs(self.table) });
    }
}

pub struct Cache {
    pub code: Emitter,
    pub shared: Shared,
    pub blocks: FxHashMap<Key, Translation>,
    pub charges: Vec<Charge>,
    /// In the order of their offsets.
    pub points: Vec<Point>,
    pub exits: Vec<Exit>,
    /// By where the call returns to in the cache.
    pub calls: FxHashMap<u32, CallSite>,
    pub gates: FxHashSet<(Group, u64)>,
    cold: u32,
    call_groups: u32,
}

impl Cache {
    pub fn new(memory: &'static mut [u8]) -> Self {
        let mut code = Emitter::new(memory);
        let [unexpected_return, unwind, jump, call, gated_call] = std::array::from_fn(|exit| {
            let start = code.position;
            emit_exit(&mut code, exit as u32);
            start
        });
        Cache {
            code,
            shared: Shared { unexpected_return, unwind, jump, call, gated_call },
            blocks: FxHashMap::default(),
            charges: Vec::new(),
            points: Vec::new(),
            exits: Exit::SHARED.to_vec(),
            calls: FxHashMap::default(),
            gates: FxHashSet::default(),
            cold: COLD,
            call_groups: 0,
        }
    }

    pub fn check_room(&self) -> Result<(), Refusal> {
        let fits = self.code.position + MARGIN < COLD && self.cold + MARGIN < CODE_BYTES as u32;
        if fits { Ok(()) } else { Err(Refusal::Limit("384 MiB of translated code in one thread")) }
    }

    pub fn new_call_group(&mut self) -> Group {
        self.call_groups += 1;
        Group::new(window::CALL_TABLES, self.call_groups)
    }

    /// Emits code that seldom runs, and returns its start.
    pub fn cold(&mut self, emit: impl FnOnce(&mut Emitter)) -> u32 {
        let end = self.code.elsewhere(self.cold, emit);
        std::mem::replace(&mut self.cold, end)
    }

    pub fn stub(&mut self, exit: Exit) -> u32 {
        let number = self.exits.len() as u32;
        self.exits.push(exit);
        self.cold(|code| emit_exit(code, number))
    }

    /// Emits a branch that asks the dispatcher for its target the first time.
    pub fn unaimed_branch(&mut self, opcode: &[u8], key: Key) {
        let end = self.code.position + opcode.len() as u32 + 4;
        let stub = self.stub(Exit::Branch { key, end });
        self.code.branch(opcode, stub);
    }

    /// Makes the branch that ends at `end` lead to the code that is emitted next: where it is the last
    /// thing in the cache, by falling through.
    pub fn aim_at_next(&mut self, end: u32) {
        let position = self.code.position;
        let is_conditional = |end: u32| {
            self.code.byte_at(end - 6) == 0x0f && self.code.byte_at(end - 5) & 0xf0 == 0x80
        };
        let last = self.exits.len() - 1;
        match self.exits[last] {
            _ if end == position && self.code.byte_at(end - 5) == JUMP => self.code.position -= 5,
            // `jcc taken; jmp other` becomes `jncc other`.
            Exit::Branch { key, end: other }
                if other == position
                    && end + 5 == other
                    && is_conditional(end)
                    && self.unaimed(other) =>
            {
                self.code.patch(end - 5, &[self.code.byte_at(end - 5) ^ 1]);
                self.code.position = end;
                let stub = self.stub(Exit::Branch { key, end });
                self.code.aim(end, stub);
            }
            _ => self.code.aim(end, position),
        }
    }

    fn unaimed(&self, end: u32) -> bool {
        let displacement = u32::from_le_bytes(std::array::from_fn(|index| {
            self.code.byte_at(end - 4 + index as u32)
        }));
        self.code.byte_at(end - 5) == JUMP && end.wrapping_add(displacement) >= COLD
    }

    /// Sends everything that still leads to these blocks to the dispatcher.
    pub fn discard(&mut self, range: &Range<u64>) {
        let gone: Vec<_> = self.blocks.extract_if(|key, _| range.contains(&key.address)).collect();
        gone.into_iter().for_each(|(key, translation)| self.redirect(key, translation));
    }

    pub fn redirect(&mut self, key: Key, translation: Translation) {
        let stub = self.stub(Exit::Branch { key, end: translation.offset + 5 });
        self.code.elsewhere(translation.offset, |code| _ = code.jump(stub));
    }
}

fn emit_exit(code: &mut Emitter, number: u32) {
    code.store_constant(Mem::gs(GS_EXIT), number);
    code.instruction(Width::W32, &[0xff], Reg(4), Mem::gs(GS_LEAVE)); // jmp
}
