//! The oracle: single-steps a native process with ptrace, and keeps its stack by the stack pointer.

use std::collections::BTreeMap;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::ptr::null_mut;

use iced_x86::{Decoder, FlowControl, Instruction};
use nurl_wb_process::Launch;
use nurl_wb_symbols::{AddressSpace, Binaries, Mapping};
use object::{Object, ObjectSection};

/// How often each stack of addresses, outermost first, ran an instruction.
pub struct Trace {
    pub stacks: BTreeMap<Vec<u64>, u64>,
    pub space: AddressSpace,
}

struct Tracee {
    pid: i32,
    memory: File,
}

impl Tracee {
    fn request(&self, request: u32, data: usize) {
        // SAFETY: the one request that writes, GETREGS, is given a whole `user_regs_struct`.
        assert_eq!(unsafe { libc::ptrace(request, self.pid, null_mut::<()>(), data) }, 0);
    }

    fn registers(&self) -> libc::user_regs_struct {
        // SAFETY: the struct is plain integers.
        let mut registers = unsafe { std::mem::zeroed() };
        self.request(libc::PTRACE_GETREGS, &raw mut registers as usize);
        registers
    }

    /// The signal that stopped it, with the ptrace event above it.
    fn wait(&self) -> i32 {
        let mut status = 0;
        // SAFETY: `status` is a valid place to write.
        assert_eq!(unsafe { libc::waitpid(self.pid, &mut status, libc::__WALL) }, self.pid);
        status >> 8
    }

    fn instruction(&self, address: u64) -> Instruction {
        let mut bytes = [0; 15];
        let length = self.memory.read_at(&mut bytes, address).unwrap();
        Decoder::with_ip(64, &bytes[..length], address, 0).decode()
    }
}

pub fn trace(launch: &Launch) -> Trace {
    let held = Launch { fixed_addresses: true, ..launch.clone() }.spawn_held().unwrap();
    let pid = held.pid();
    let memory = || File::open(format!("/proc/{pid}/mem")).unwrap();
    let mut tracee = Tracee { pid: pid as i32, memory: memory() };
    tracee.request(
        libc::PTRACE_SEIZE,
        (libc::PTRACE_O_TRACEEXEC | libc::PTRACE_O_TRACEEXIT) as usize,
    );
    let running = held.release();
    tracee.wait();
    tracee.memory = memory();
    // This step only finishes the `execve`.
    tracee.request(libc::PTRACE_SINGLESTEP, 0);
    tracee.wait();

    let binaries = Binaries::default();
    let current_space =
        || AddressSpace::with_mappings(binaries.clone(), &Mapping::of_process(pid).unwrap());
    let mut space = current_space();
    let mut stacks = BTreeMap::new();
    let mut decoded = BTreeMap::new();
    // Each caller's address, and the stack slot that its frame ends above.
    let mut callers: Vec<(u64, u64)> = Vec::new();
    // While in a PLT stub: the stack of the call or jump that it is counted with.
    let mut stub_owner: Option<Vec<u64>> = None;
    let mut before = tracee.registers();
    loop {
        let instruction =
            *decoded.entry(before.rip).or_insert_with(|| tracee.instruction(before.rip));
        let stack = stub_owner
            .clone()
            .unwrap_or_else(|| callers.iter().map(|caller| caller.0).chain([before.rip]).collect());
        tracee.request(libc::PTRACE_SINGLESTEP, 0);
        let stop = tracee.wait();
        if stop >> 8 == libc::PTRACE_EVENT_EXIT {
            *stacks.entry(stack).or_default() += 1;
            break;
        }
        if stop != libc::SIGTRAP {
            tracee.request(libc::PTRACE_SINGLESTEP, stop as usize);
            tracee.wait();
            let handler = tracee.registers();
            callers.push((before.rip, handler.rsp + 8));
            before = handler;
            continue;
        }
        let after = tracee.registers();
        let flow = instruction.flow_control();
        if after.rip != before.rip || !instruction.is_string_instruction() {
            *stacks.entry(stack.clone()).or_default() += 1;
        }
        if instruction.is_call_near() || instruction.is_call_near_indirect() {
            callers.push((before.rip, after.rsp));
        }
        if flow != FlowControl::Next {
            // `longjmp` and the unwinder load the stack pointer a little before they jump.
            while callers.last().is_some_and(|caller| caller.1 < after.rsp) {
                callers.pop();
            }
            if space.locate(after.rip).is_none() {
                space = current_space();
            }
            let direct = instruction.is_call_near() || instruction.is_jmp_short_or_near();
            stub_owner = (direct && in_plt(&space, after.rip) && !in_plt(&space, before.rip))
                .then_some(stack);
        }
        before = after;
    }
    let space = current_space();
    tracee.request(libc::PTRACE_DETACH, 0);
    assert!(running.wait().unwrap().exit.success());
    Trace { stacks, space }
}

fn in_plt(space: &AddressSpace, address: u64) -> bool {
    space.locate(address).is_some_and(|(binary, address)| {
        binary.with_elf(|elf| {
            let mut around = elf.sections().filter(|section| {
                (section.address()..section.address() + section.size()).contains(&address)
            });
            around.any(|section| section.name().unwrap().contains("plt"))
        })
    })
}
