//! Runs the program's signal handlers, on frames laid out as the kernel's.

use std::sync::atomic::Ordering::Relaxed;

use libc::{
    SA_NODEFER, SA_ONSTACK, SA_RESETHAND, SIGFPE, SIGILL, SIGKILL, SIGSEGV, SIGSTOP, SIGTRAP,
    SS_DISABLE, SS_ONSTACK,
};

use super::Process;
use super::cache::Key;
use super::dispatch::Thread;
use super::emit::Reg;
use super::refusal::Refusal;
use super::state::{self, Caught, XSAVE_BYTES};
use super::sys::{self, Errno};
use super::tree::{NodeId, Transfer};

const SA_RESTORER: u64 = 0x0400_0000;
const RED_ZONE: u64 = 128;
const MIN_ALTERNATE_STACK: u64 = 2048;
/// The flags that a handler may change in its context, and those that it starts without.
const USER_FLAGS: u64 = 0x4_0cd5;
const DIRECTION_FLAG: u64 = 0x400;

/// `struct rt_sigframe`, as indices of words.
mod frame {
    pub const CONTEXT: usize = 1;
    pub const STACK: usize = 3;
    pub const REGISTERS: usize = 6;
    pub const REGISTER_ORDER: [u8; 16] = [8, 9, 10, 11, 12, 13, 14, 15, 7, 6, 5, 3, 2, 0, 1, 4];
    pub const RIP: usize = 22;
    pub const FLAGS: usize = 23;
    pub const SEGMENTS: usize = 24;
    pub const ERROR: usize = 25;
    pub const TRAP: usize = 26;
    pub const FAULT_ADDRESS: usize = 28;
    pub const VECTOR: usize = 29;
    pub const MASK: usize = 38;
    pub const INFO: usize = 39;
    pub const WORDS: usize = 55;
}

/// The kernel's `struct sigaction`.
#[derive(Clone, Copy, Default)]
struct Action {
    handler: u64,
    flags: u64,
    restorer: u64,
    mask: u64,
}

impl Action {
    fn from_words([handler, flags, restorer, mask]: [u64; 4]) -> Self {
        Action { handler, flags, restorer, mask }
    }

    fn words(self) -> [u64; 4] {
        [self.handler, self.flags, self.restorer, self.mask]
    }

    fn has_handler(self) -> bool {
        self.handler > libc::SIG_IGN as u64
    }

    fn has(self, flag: i32) -> bool {
        self.flags & u64::from(flag as u32) != 0
    }

    /// Gives it to the kernel as it is.
    fn install(self, signal: i32) {
        sys::syscall(libc::SYS_rt_sigaction, [signal as u64, sys::address_of(&self.words()), 0, 8]);
    }
}

/// The actions that the program has set. The kernel knows the others.
#[derive(Clone)]
pub struct Actions([Option<Action>; 65]);

impl Actions {
    pub fn inherited() -> Self {
        let mut actions = Actions([None; 65]);
        actions.set(SIGTRAP, actions.get(SIGTRAP));
        actions
    }

    fn get(&self, signal: i32) -> Action {
        self.0[signal as usize].unwrap_or_else(|| {
            let mut words = [0; 4];
            sys::syscall(
                libc::SYS_rt_sigaction,
                [signal as u64, 0, sys::address_of_mut(&mut words), 8],
            );
            Action::from_words(words)
        })
    }

    fn set(&mut self, signal: i32, action: Action) {
        self.0[signal as usize] = Some(action);
        // We single-step with SIGTRAP, so its handler is always ours.
        if action.has_handler() || signal == SIGTRAP {
            let [handler, restorer] = state::signal_handler();
            let kept =
                action.flags & (libc::SA_RESTART | libc::SA_NOCLDSTOP | libc::SA_NOCLDWAIT) as u64;
            Action {
                handler,
                flags: kept | (libc::SA_SIGINFO | SA_ONSTACK) as u64 | SA_RESTORER,
                restorer,
                mask: u64::MAX,
            }
            .install(signal);
        } else {
            action.install(signal);
        }
    }

    /// As `CLONE_CLEAR_SIGHAND` asks.
    pub fn clear_handlers(&mut self) {
        for signal in 1..self.0.len() {
            if self.0[signal].is_some_and(Action::has_handler) {
                self.set(signal as i32, Action::default());
            }
        }
    }
}

#[derive(Clone, Default)]
pub struct ThreadSignals {
    /// Of a child that shares our memory but not our handlers.
    pub own_actions: Option<Box<Actions>>,
    alternate_stack: std::ops::Range<u64>,
    /// The mask of the wait that the caught signal ended; its handler starts from that one.
    waiting_mask: Option<u64>,
}

fn bit(signal: i32) -> u64 {
    1 << (signal - 1)
}

impl Thread {
    pub fn actions<'a>(&'a mut self, process: &'a mut Process) -> &'a mut Actions {
        self.signals.own_actions.as_deref_mut().unwrap_or(&mut process.actions)
    }

    pub fn sigaction(
        &mut self,
        process: &mut Process,
        [signal, new, old, mask_bytes, ..]: [u64; 6],
    ) -> Result<i64, Errno> {
        let signal = signal as i32;
        if mask_bytes != 8
            || !(1..=64).contains(&signal)
            || new != 0 && [SIGKILL, SIGSTOP].contains(&signal)
        {
            return Err(Errno(libc::EINVAL));
        }
        let actions = self.actions(process);
        let before = actions.get(signal);
        if new != 0 {
            let action = Action::from_words(sys::read_words(new)?);
            actions.set(
                signal,
                Action { mask: action.mask & !(bit(SIGKILL) | bit(SIGSTOP)), ..action },
            );
        }
        if old != 0 {
            sys::write_words(old, &before.words())?;
        }
        Ok(0)
    }

    pub fn sigaltstack(&mut self, [new, old, ..]: [u64; 6]) -> Result<i64, Errno> {
        let before = self.alternate_stack();
        if new != 0 {
            let [start, flags, bytes] = sys::read_words(new)?;
            self.signals.alternate_stack = match flags as i32 {
                _ if before[1] == SS_ONSTACK as u64 => return Err(Errno(libc::EPERM)),
                SS_DISABLE => 0..0,
                0 | SS_ONSTACK if bytes < MIN_ALTERNATE_STACK => return Err(Errno(libc::ENOMEM)),
                0 | SS_ONSTACK => start..start.saturating_add(bytes),
                _ => return Err(Errno(libc::EINVAL)),
            };
        }
        if old != 0 {
            sys::write_words(old, &before)?;
        }
        Ok(0)
    }

    /// As a `stack_t`.
    fn alternate_stack(&self) -> [u64; 3] {
        let stack = &self.signals.alternate_stack;
        let in_use = stack.contains(&self.state.registers.get(Reg::RSP).wrapping_sub(1));
        let flags = if stack.is_empty() { SS_DISABLE } else { i32::from(in_use) * SS_ONSTACK };
        [stack.start, flags as u64, stack.end - stack.start]
    }

    /// Blocks every signal and returns the mask before; `None` if one has been caught already.
    pub fn hold_signals(&self) -> Option<u64> {
        let mask = sys::set_signal_mask(u64::MAX);
        (self.state.signal.load(Relaxed) == 0).then_some(mask)
    }

    /// After a system call that a signal ended: some wait under a mask of their own.
    pub fn note_interrupted(&mut self, number: i64, args: [u64; 6]) {
        let word = |address| sys::read_words(address).ok().map(|[word]| word);
        let address = match number {
            _ if self.state.signal.load(Relaxed) == 0 => None,
            libc::SYS_rt_sigsuspend => Some(args[0]),
            libc::SYS_ppoll => Some(args[3]),
            libc::SYS_epoll_pwait | libc::SYS_epoll_pwait2 => Some(args[4]),
            libc::SYS_pselect6 => word(args[5]),
            _ => None,
        };
        self.signals.waiting_mask = address.and_then(word);
    }

    /// The program has jumped to memory that is not executable.
    pub fn fetch_fault(&mut self, process: &mut Process) {
        const PAGE_FAULT: u64 = 14;
        let address = self.next.address;
        let code = if sys::read(address, &mut [0]).is_ok() { 2 } else { 1 }; // SEGV_ACCERR, SEGV_MAPERR
        self.raise(process, SIGSEGV, [SIGSEGV as u64, code, address], [0x14, PAGE_FAULT, address]);
    }

    pub fn breakpoint(&mut self, process: &mut Process) {
        self.raise(process, SIGTRAP, [SIGTRAP as u64, libc::SI_KERNEL as u64, 0], [0, 3, 0]);
    }

    /// Raises what the CPU would have. Such a signal can be neither blocked nor ignored.
    fn raise(&mut self, process: &mut Process, signal: i32, info_start: [u64; 3], trap: [u64; 3]) {
        let Some(mask) = self.hold_signals() else { return };
        if mask & bit(signal) != 0 || !self.actions(process).get(signal).has_handler() {
            die(signal);
        }
        let mut caught = Caught { info: [0; 16], mask, trap };
        caught.info[..3].copy_from_slice(&info_start);
        self.state.caught.set(caught);
        self.state.signal.store(signal as u32, Relaxed);
    }

    /// Calls the handler of the caught signal, as if from the instruction at `next`.
    pub fn deliver_signal(&mut self, process: &mut Process) {
        let signal = self.state.signal.swap(0, Relaxed) as i32;
        let mut caught = self.state.caught.get();
        let blocked = self.signals.waiting_mask.take().unwrap_or(caught.mask);
        let action = self.actions(process).get(signal);
        self.next.entered = false;
        if !action.has_handler() {
            if action.handler == libc::SIG_DFL as u64 {
                action.install(signal);
                send_to_self(signal);
            }
            sys::set_signal_mask(caught.mask);
            return;
        }
        if [SIGILL, SIGFPE].contains(&signal) && caught.info[1] as i32 > 0 {
            caught.info[2] = self.next.address;
        }
        let Ok(frame) = self.push_frame(action, &caught) else { die(SIGSEGV) };

        // The handler returns to a restorer that nothing called; `sigreturn` finds the node above that.
        self.state.shadow(frame).iter().for_each(|word| word.store(0, Relaxed));
        let [node, landing] = self.state.shadow(frame + 8);
        node.store(self.node().offset(), Relaxed);
        landing.store(0, Relaxed);
        let registers = &self.state.registers;
        let [context, info] = [frame::CONTEXT, frame::INFO].map(|index| frame + 8 * index as u64);
        for (register, value) in [
            (Reg::RSP, frame),
            (Reg::RDI, signal as u64),
            (Reg::RSI, info),
            (Reg::RDX, context),
            (Reg::RAX, 0),
        ] {
            registers.set(register, value);
        }
        registers.flags.set(registers.flags.get() & !DIRECTION_FLAG);
        registers.reset_vector();
        self.go_to(Key { address: action.handler, entered: true }, Transfer::Call(0));
        if action.has(SA_RESETHAND) {
            self.actions(process).set(signal, Action { handler: libc::SIG_DFL as u64, ..action });
        }
        sys::set_signal_mask(
            blocked | action.mask | if action.has(SA_NODEFER) { 0 } else { bit(signal) },
        );
    }

    fn push_frame(&self, action: Action, caught: &Caught) -> Result<u64, Errno> {
        let registers = &self.state.registers;
        let alternate = self.alternate_stack();
        let top = match alternate {
            [start, 0, bytes] if action.has(SA_ONSTACK) => start + bytes,
            _ => registers.get(Reg::RSP).wrapping_sub(RED_ZONE),
        };
        let vector = top.wrapping_sub(XSAVE_BYTES as u64) & !63;
        let start = (vector.wrapping_sub(8 * frame::WORDS as u64) & !15).wrapping_sub(8);
        let mut words = [0; frame::WORDS];
        words[0] = action.restorer;
        words[frame::STACK..][..3].copy_from_slice(&alternate);
        words[frame::REGISTERS..][..16]
            .copy_from_slice(&frame::REGISTER_ORDER.map(|register| registers.get(Reg(register))));
        words[frame::RIP] = self.next.address;
        words[frame::FLAGS] = registers.flags.get();
        words[frame::SEGMENTS] = 0x002b_0000_0000_0033;
        [words[frame::ERROR], words[frame::TRAP], words[frame::FAULT_ADDRESS]] = caught.trap;
        words[frame::VECTOR] = vector;
        words[frame::MASK] = caught.mask;
        words[frame::INFO..].copy_from_slice(&caught.info);
        sys::write(vector, &registers.vector.get())?;
        sys::write_words(start, &words)?;
        Ok(start)
    }

    /// With signals held.
    pub fn sigreturn(&mut self, process: &mut Process) -> Result<(), Refusal> {
        let registers = &self.state.registers;
        let context = registers.get(Reg::RSP);
        let Ok(words) = sys::read_words::<{ frame::INFO }>(context.wrapping_sub(8)) else {
            die(SIGSEGV)
        };
        let mut vector = [0; XSAVE_BYTES];
        match words[frame::VECTOR] {
            0 => registers.reset_vector(),
            address if sys::read(address, &mut vector).is_ok() => registers.vector.set(vector),
            _ => die(SIGSEGV),
        }
        frame::REGISTER_ORDER
            .iter()
            .zip(&words[frame::REGISTERS..])
            .for_each(|(&register, &value)| registers.set(Reg(register), value));
        registers.flags.set(registers.flags.get() & !USER_FLAGS | words[frame::FLAGS] & USER_FLAGS);

        let interrupted = NodeId::from_offset(self.state.shadow(context)[0].load(Relaxed));
        self.set_node(interrupted);
        let target = words[frame::RIP];
        let mapping = process.code.find(target)?;
        if mapping.is_some_and(|mapping| {
            self.tree.region_around(&mapping, target) == self.tree.region_of(interrupted)
        }) {
            self.go_to(Key::plain(target), Transfer::Jump);
        } else {
            self.unwind_to(process, target)?;
        }
        sys::set_signal_mask(words[frame::MASK]);
        Ok(())
    }
}

fn send_to_self(signal: i32) {
    let [process, thread] =
        [libc::SYS_getpid, libc::SYS_gettid].map(|number| sys::syscall(number, []) as u64);
    sys::syscall(libc::SYS_tgkill, [process, thread, signal as u64]);
}

fn die(signal: i32) -> ! {
    loop {
        Action::default().install(signal);
        send_to_self(signal);
        sys::set_signal_mask(!bit(signal));
    }
}
