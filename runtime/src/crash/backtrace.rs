//! Walks the stack, and prints it in the form that `nurl-wb symbolize` resolves.

use core::ffi::{c_int, c_void};

use super::line::Line;
use super::modules::{File, Module};
use super::repeats::{self, SHOWN_AT_EACH_END};
use crate::sys;

/// Calls `visit` with each frame's address, innermost first, until it returns false. A return
/// address is moved back into its call. The flag marks a frame that a signal interrupted.
pub fn walk<F: FnMut(usize, bool) -> bool>(mut visit: F) {
    unsafe extern "C" fn relay<F: FnMut(usize, bool) -> bool>(
        frame: *mut c_void,
        visit: *mut c_void,
    ) -> c_int {
        const END_OF_STACK: c_int = 5;
        let mut interrupted = 0;
        // SAFETY: libgcc passes its frame, and the pointer to the closure below.
        let go_on = unsafe {
            let address = sys::_Unwind_GetIPInfo(frame, &mut interrupted);
            let interrupted = interrupted != 0;
            address != 0 && (*visit.cast::<F>())(address - usize::from(!interrupted), interrupted)
        };
        if go_on { 0 } else { END_OF_STACK }
    }
    // SAFETY: the closure outlives the call.
    unsafe { sys::_Unwind_Backtrace(relay::<F>, (&raw mut visit).cast()) };
}

struct Frame {
    module: Option<Module>,
    offset: usize,
    symbol: &'static [u8],
}

impl Frame {
    fn in_library(&self) -> bool {
        self.module.is_some_and(|module| !module.name().is_empty())
    }

    fn is_noise(&self) -> bool {
        const PREFIXES: [&str; 6] =
            ["nu.gen.", "nurl_", "__nurl_", "_ZN12nurl_runtime", "_ZN4core", "_R"];
        PREFIXES.iter().any(|prefix| self.symbol.starts_with(prefix.as_bytes()))
            || super::is_panic_function(self.name())
            || matches!(self.symbol, b"_start" | b"abort" | b"raise")
    }

    fn name(&self) -> &'static [u8] {
        let name = self.symbol.strip_prefix(b"nu.").unwrap_or(self.symbol);
        // Compilers add suffixes such as `.llvm.123` and `.cold`; NURL's names have no dots.
        name.split(|&byte| byte == b'.').next().filter(|name| !name.is_empty()).unwrap_or(b"??")
    }
}

/// Prints stacks, naming each binary before its first frame.
#[derive(Default)]
pub struct Printer {
    /// By load bias.
    files: [Option<(usize, File)>; 16],
    introduced: [Option<usize>; 16],
    number: usize,
}

impl Printer {
    pub fn is_on_fiber(&mut self, stack: &[usize]) -> bool {
        stack.last().is_some_and(|&outermost| self.frame(outermost).symbol == b"__nurl_fiber_start")
    }

    pub fn print(&mut self, stack: &[usize]) {
        let stack = self.trimmed(stack);
        if matches!(*stack, [only] if self.frame(only).symbol.starts_with(b"__libc_start")) {
            Line::new("  after main returned");
            return;
        }
        let total: usize = repeats::fold(stack).map(|(calls, _)| calls.len()).sum();
        let hidden = SHOWN_AT_EACH_END..total.saturating_sub(SHOWN_AT_EACH_END);
        let (mut position, mut skipped) = (0, 0);
        for (calls, _) in repeats::fold(stack) {
            if !hidden.contains(&position) {
                calls.iter().for_each(|&address| self.introduce(address));
            }
            position += calls.len();
        }
        (self.number, position) = (0, 0);
        for (calls, times) in repeats::fold(stack) {
            if hidden.contains(&position) {
                skipped += calls.len() * times;
            } else {
                if skipped > 0 {
                    Line::new("     ... ")
                        .number(core::mem::take(&mut skipped))
                        .text(" more calls");
                }
                self.print_cycle(calls, times);
            }
            position += calls.len();
        }
    }

    fn print_cycle(&mut self, calls: &[usize], times: usize) {
        let first = self.number;
        calls.iter().for_each(|&address| self.print_frame(address));
        if times > 1 && self.number > first {
            let mut line = Line::new("     ... #");
            line.number(first);
            if self.number > first + 1 {
                line.text(" to #").number(self.number - 1);
            }
            line.text(", ").number(times).text(" times in a row");
        }
    }

    /// Without the runtime's and the C library's inner workings, and what runs before `main`.
    fn trimmed<'s>(&mut self, mut stack: &'s [usize]) -> &'s [usize] {
        // Of a library's frames, only the function that the program called is of use.
        while let [innermost, caller, ..] = *stack {
            let frame = self.frame(innermost);
            if !(frame.is_noise() || frame.in_library() && self.frame(caller).in_library()) {
                break;
            }
            stack = &stack[1..];
        }
        while let [.., callee, outermost] = *stack {
            let frame = self.frame(outermost);
            let is_entry = frame.symbol == b"main" && self.frame(callee).name() == b"main";
            if !(frame.is_noise() || frame.in_library() || is_entry) {
                break;
            }
            stack = &stack[..stack.len() - 1];
        }
        stack
    }

    fn frame(&mut self, address: usize) -> Frame {
        let module = Module::holding(address);
        let offset = address.wrapping_sub(module.map_or(0, Module::bias));
        let file = module.and_then(|module| {
            let is_its_slot = |slot: &&mut Option<_>| slot.is_none_or(|(b, _)| b == module.bias());
            let slot = self.files.iter_mut().find(is_its_slot)?;
            Some(slot.get_or_insert_with(|| (module.bias(), module.file())).1)
        });
        Frame { module, offset, symbol: file.and_then(|f| f.function_at(offset)).unwrap_or(b"") }
    }

    fn introduce(&mut self, address: usize) {
        let Some(module) = Module::holding(address) else { return };
        let bias = Some(module.bias());
        let slot = self.introduced.iter_mut().find(|slot| slot.is_none() || **slot == bias);
        if slot.is_some_and(|slot| core::mem::replace(slot, bias).is_none()) {
            let mut line = Line::new("  binary ");
            line.text(module.path(&mut [0; 900]));
            if let Some(id) = module.build_id() {
                line.text(" (BuildId: ").hex_bytes(id).text(")");
            }
        }
    }

    fn print_frame(&mut self, address: usize) {
        let frame = self.frame(address);
        if frame.is_noise() {
            return;
        }
        let mut line = Line::new("  #");
        line.number(self.number).text(" ");
        self.number += 1;
        let Some(module) = frame.module else {
            line.address(address);
            return;
        };
        let mut buffer = [0; 900];
        let file_name = module.path(&mut buffer).rsplit(|&byte| byte == b'/').next();
        line.symbol(frame.name()).text(" (").text(file_name.unwrap_or_default());
        line.text("+").address(frame.offset).text(")");
    }
}
