//! What a stopped thread was doing.

use std::fs;
use std::path::PathBuf;

use libc::{c_int, pid_t};
use nurl_runtime::crash::{Fault, PANIC_SECTION};
use nurl_wb_symbols::{AddressSpace, Binaries, Binary, Mapping, UnwindCache};
use object::{Object, ObjectSection};

use super::ptrace;

const PAGE: u64 = 4096;
/// Longer messages are cut.
const MAX_MESSAGE: usize = 4096;

pub struct Snapshot {
    pub thread: pid_t,
    pub thread_name: String,
    pub program: PathBuf,
    /// `None` at a Rust panic.
    pub fault: Option<Fault>,
    pub space: AddressSpace,
    pub stack: Vec<u64>,
    pub last_words: Option<LastWords>,
}

/// The message of an abort, read from the process itself.
pub enum LastWords {
    NurlPanic(String),
    /// A failed `assert`, or a complaint of `malloc`.
    Glibc(String),
}

impl Snapshot {
    pub fn take(thread: pid_t, signal: Option<c_int>, binaries: &Binaries) -> Option<Self> {
        let registers = ptrace::registers(thread).ok()?;
        let (code, address) = ptrace::signal_details(thread).ok()?;
        let (pc, sp) = (registers.pc as usize, registers.sp as usize);
        let sp_is_readable = !ptrace::read(thread, registers.sp, 1).is_empty();
        let fault = signal.map(|signal| Fault { signal, code, address, pc, sp, sp_is_readable });
        let mappings = Mapping::of_process(thread as u32).ok()?;
        let space = AddressSpace::with_mappings(binaries.clone(), &mappings);
        let stack: Vec<_> =
            space.unwind(registers, &mut UnwindCache::default(), paged_reader(thread)).collect();
        let aborted = signal == Some(libc::SIGABRT);
        let name = fs::read(format!("/proc/{thread}/comm")).unwrap_or_default();
        Some(Self {
            thread,
            thread_name: String::from_utf8_lossy(name.trim_ascii_end()).into(),
            program: fs::read_link(format!("/proc/{thread}/exe")).unwrap_or_default(),
            fault,
            last_words: aborted.then(|| last_words(thread, &space, &stack)).flatten(),
            space,
            stack,
        })
    }

    /// Whether this is only a handler's answer to an earlier signal, which is the real cause.
    pub fn follows_from(&self, earlier: &Snapshot) -> bool {
        self.thread == earlier.thread
            && self.fault.is_some_and(|fault| !fault.is_from_hardware())
            && earlier.fault.is_some()
            && self.stack.ends_with(&earlier.stack)
    }
}

/// A walk moves steadily up the stack, so one page serves many reads.
fn paged_reader(thread: pid_t) -> impl FnMut(u64) -> Option<u64> {
    let (mut start, mut page) = (u64::MAX, Vec::new());
    move |address| {
        if address - address % PAGE != start {
            start = address - address % PAGE;
            page = ptrace::read(thread, start, PAGE as usize + 8);
        }
        page.get((address - start) as usize..)?.first_chunk().copied().map(u64::from_le_bytes)
    }
}

fn last_words(thread: pid_t, space: &AddressSpace, stack: &[u64]) -> Option<LastWords> {
    let text = |address, length: usize| {
        let bytes = ptrace::read(thread, address, length.min(MAX_MESSAGE));
        let bytes = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
        String::from_utf8_lossy(bytes).trim_end().to_owned()
    };
    // A variable of one of the binaries whose code led to the abort.
    let variable = |find: fn(&Binary) -> Option<u64>, depth| {
        stack.iter().take(depth).find_map(|&pc| {
            let (binary, in_file) = space.locate(pc)?;
            Some(find(binary)?.wrapping_add(pc.wrapping_sub(in_file)))
        })
    };
    let pointer_at = |address| ptrace::read_word(thread, address).filter(|&pointer| pointer != 0);
    let nurl = || {
        let section = |binary: &Binary| {
            binary.with_elf(|file| Some(file.section_by_name(PANIC_SECTION)?.address()))
        };
        let record = variable(section, 8)?;
        let length = ptrace::read_word(thread, record.checked_add(8)?)?;
        Some(LastWords::NurlPanic(text(pointer_at(record)?, length as usize)))
    };
    let glibc = || {
        // It points to a 32-bit size, and then the text.
        let record = pointer_at(variable(|binary| binary.address_of("__abort_msg"), 1)?)?;
        Some(LastWords::Glibc(text(record.checked_add(4)?, MAX_MESSAGE)))
    };
    nurl().or_else(glibc)
}
