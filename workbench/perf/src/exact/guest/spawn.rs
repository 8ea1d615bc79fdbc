//! New threads and processes: `clone`, `clone3`, `fork` and `vfork`.

#![allow(non_upper_case_globals, reason = "the names of system calls")]

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use libc::{SYS_clone, SYS_clone3, SYS_fork, SYS_vfork};

use super::dispatch::Thread;
use super::emit::Reg;
use super::layout::window;
use super::refusal::Refusal;
use super::state::{State, nurl_wb_clone};
use super::sys::{self, Errno};
use super::syscall::Outcome;
use super::{Locked, Process, lock};

const CLONE_VM: u64 = libc::CLONE_VM as u64;
const CLONE_VFORK: u64 = libc::CLONE_VFORK as u64;
const CLONE_SIGHAND: u64 = libc::CLONE_SIGHAND as u64;
const CLONE_SETTLS: u64 = libc::CLONE_SETTLS as u64;
const CLONE_CLEAR_SIGHAND: u64 = 1 << 32;
const CHILD_STACK_BYTES: u64 = 1 << 20;

/// `struct clone_args`, as indices of words.
const FLAGS: usize = 0;
const STACK: usize = 5;
const STACK_BYTES: usize = 6;
const TLS: usize = 7;
const CLONE_ARGS_WORDS: usize = 11;

/// What the program asked for.
#[derive(Clone)]
struct Request {
    /// `clone`'s arguments, or else `clone3`'s.
    form: Result<[u64; 6], [u64; CLONE_ARGS_WORDS]>,
    flags: u64,
    stack_top: Option<u64>,
    tls: u64,
    /// The program's signal mask.
    mask: u64,
}

impl Request {
    fn read(number: i64, args: [u64; 6], mask: u64) -> Result<Self, Errno> {
        let args = match number {
            SYS_fork => [libc::SIGCHLD as u64, 0, 0, 0, 0, 0],
            SYS_vfork => [CLONE_VM | CLONE_VFORK | libc::SIGCHLD as u64, 0, 0, 0, 0, 0],
            SYS_clone => args,
            _ => {
                let mut bytes = [0; 8 * CLONE_ARGS_WORDS];
                sys::read(args[0], bytes.get_mut(..args[1] as usize).ok_or(Errno(libc::E2BIG))?)?;
                let words: [u64; CLONE_ARGS_WORDS] =
                    std::array::from_fn(|index| u64::from_le_bytes(bytes.as_chunks().0[index]));
                let stack_top =
                    (words[STACK] != 0).then(|| words[STACK].wrapping_add(words[STACK_BYTES]));
                return Ok(Request {
                    form: Err(words),
                    flags: words[FLAGS],
                    stack_top,
                    tls: words[TLS],
                    mask,
                });
            }
        };
        Ok(Request {
            form: Ok(args),
            flags: args[0] & 0xffff_ffff,
            stack_top: (args[1] != 0).then_some(args[1]),
            tls: args[4],
            mask,
        })
    }

    /// Makes the call with a stack of ours. The child keeps our `fs` and our signal handlers.
    fn issue(&self, stack_top: u64, call: impl FnOnce(i64, [u64; 6]) -> i64) -> i64 {
        let flags = self.flags & !(CLONE_SETTLS | CLONE_CLEAR_SIGHAND);
        match self.form {
            Ok(args) => call(SYS_clone, [flags, stack_top, args[2], args[3], 0, 0]),
            Err(mut words) => {
                let bytes = stack_top.min(CHILD_STACK_BYTES);
                (words[FLAGS], words[STACK], words[STACK_BYTES]) =
                    (flags, stack_top - bytes, bytes);
                call(SYS_clone3, [sys::address_of(&words), size_of_val(&words) as u64, 0, 0, 0, 0])
            }
        }
    }

    fn has(&self, flag: u64) -> bool {
        self.flags & flag != 0
    }

    /// In the child, before its first instruction.
    fn enter_child(&self, thread: &mut Thread, process: &mut Process) {
        thread.return_from_syscall(0);
        if let Some(top) = self.stack_top {
            thread.state.registers.set(Reg::RSP, top);
        }
        if self.has(CLONE_SETTLS) {
            thread.state.registers.fs.set(self.tls);
        }
        if self.has(CLONE_CLEAR_SIGHAND) {
            thread.actions(process).clear_handlers();
        }
    }
}

impl Thread {
    /// With signals held; `mask` is the program's.
    pub fn spawn(
        &mut self,
        mut process: Locked,
        number: i64,
        args: [u64; 6],
        mask: u64,
    ) -> Result<(Locked, Outcome), Refusal> {
        let result = match Request::read(number, args, mask) {
            Err(errno) => Err(errno),
            Ok(request) if !request.has(CLONE_VM) => Ok(self.fork(&mut process, &request)?),
            Ok(request) if request.has(CLONE_VFORK) => {
                let result;
                (process, result) = self.vfork(process, &request);
                Ok(result)
            }
            Ok(request) => Ok(self.start_thread(&mut process, request)?),
        };
        sys::set_signal_mask(mask);
        Ok((process, result.into()))
    }

    /// The lock is held throughout, so the child's copy of our heap is whole.
    fn fork(&mut self, process: &mut Process, request: &Request) -> Result<i64, Refusal> {
        let result = request.issue(0, sys::syscall);
        if result == 0 {
            // The other threads' windows still lead to the parent's counters.
            std::mem::forget(std::mem::take(&mut process.idle));
            self.tree.journal.fork(self.state, process)?;
            self.tree.add_thread();
            request.enter_child(self, process);
        }
        Ok(result)
    }

    /// The child borrows this thread, which sleeps until the child has called `exec` or ended.
    fn vfork(&mut self, mut process: Locked, request: &Request) -> (Locked, i64) {
        extern "sysv64" fn child(argument: usize) -> ! {
            // SAFETY: `vfork` passed this pair, and the kernel suspends it for as long as we share its memory.
            let (thread, request) = unsafe { &mut *(argument as *mut (&mut Thread, &Request)) };
            let mut process = thread.lock();
            request.enter_child(thread, &mut process);
            drop(process);
            sys::set_signal_mask(request.mask);
            let status = thread.run();
            loop {
                sys::syscall(libc::SYS_exit, [status]);
            }
        }

        let saved = (self.state.registers.clone(), self.node(), self.next, self.signals.clone());
        if !request.has(CLONE_SIGHAND) {
            self.signals.own_actions = Some(Box::new(self.actions(&mut process).clone()));
        }
        let mut stack = Vec::<u128>::with_capacity(CHILD_STACK_BYTES as usize / 16);
        drop(process);
        let mut pair = (&mut *self, request);
        let argument = sys::address_of_mut(&mut pair) as usize;
        let result =
            request.issue(stack.as_mut_ptr() as u64 + CHILD_STACK_BYTES, |number, args| {
                // SAFETY: the stack and the pair outlive the child's use of our memory.
                unsafe { nurl_wb_clone(number, &args, child, argument) }
            });
        let process = self.lock();
        drop(stack);
        let (registers, node, next, signals) = saved;
        self.state.registers.copy_from(&registers);
        self.state.signal.store(0, Relaxed);
        self.set_node(node);
        self.go_to(next, super::tree::Transfer::Jump);
        self.signals = signals;
        (process, result)
    }

    fn start_thread(&mut self, process: &mut Process, request: Request) -> Result<i64, Refusal> {
        extern "sysv64" fn child(argument: usize) -> ! {
            // SAFETY: `start_thread` gave up this box, and uses it again only if there is no child.
            let start = unsafe { Box::from_raw(argument as *mut (Thread, Request)) };
            let mut process = lock(start.0.process);
            let (mut thread, request) = *{ start };
            thread.state.attach();
            request.enter_child(&mut thread, &mut process);
            drop(process);
            sys::set_signal_mask(request.mask);
            run_thread(thread)
        }

        let free = process.idle.iter().position(|idle| idle.state.occupied.load(SeqCst) == 0);
        let mut thread = match free {
            Some(index) => process.idle.swap_remove(index),
            None => Thread::new(self.process, process)?,
        };
        thread.begin(self.next.address);
        thread.state.registers.copy_from(&self.state.registers);
        if !request.has(CLONE_SIGHAND) {
            thread.signals.own_actions = Some(Box::new(self.actions(process).clone()));
        }
        let stack_top = thread.state.address(window::STACK_TOP);
        let start = Box::into_raw(Box::new((thread, request.clone())));
        // SAFETY: the window's stack is unoccupied, and the child owns `start` from here on.
        let result = request.issue(stack_top, |number, args| unsafe {
            nurl_wb_clone(number, &args, child, start as usize)
        });
        if result < 0 {
            // SAFETY: there is no child.
            process.idle.push(unsafe { Box::from_raw(start) }.0);
        }
        Ok(result)
    }
}

/// Runs an attached thread to its end, and leaves it for the next one.
pub fn run_thread(mut thread: Thread) -> ! {
    let status = thread.run();
    let state: &State = thread.state;
    lock(thread.process).idle.push(thread);
    state.exit_thread(status)
}
