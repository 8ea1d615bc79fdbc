//! Lists the programs that the process starts. One that we are not loaded into leaves no record,
//! and only this list tells of it.

use core::arch::naked_asm;
use core::ffi::{CStr, c_char};

use super::setup::{self, Next, libc};
use super::sys::{self, File, PATH_MAX};
use super::tracker;
use crate::layout::{LAUNCHES_FILE, flags};

/// Exports each function as a stub that notes the path in `$register`, and goes on to the real one
/// with every argument in place, which also serves the variadic ones.
macro_rules! launchers {
    ($($name:ident: $symbol:literal, $register:literal, $searches:literal;)*) => {
        $(mod $name {
            use super::*;

            pub static NEXT: Next = Next::new($symbol);

            #[cfg_attr(embedded, unsafe(no_mangle))]
            #[unsafe(naked)]
            unsafe extern "C" fn $name() {
                naked_asm!(
                    "push rdi; push rsi; push rdx; push rcx; push r8; push r9; push rax",
                    concat!("mov rdi, ", $register),
                    "mov esi, {searches}; lea rdx, [rip + {next}]; call {note}; mov r11, rax",
                    "pop rax; pop r9; pop r8; pop rcx; pop rdx; pop rsi; pop rdi; jmp r11",
                    searches = const $searches as u8, next = sym NEXT, note = sym note_launch,
                )
            }
        })*

        /// `dlsym` is not safe in the child of a `vfork`.
        pub fn resolve() {
            $($name::NEXT.address();)*
        }
    };
}

launchers! {
    execve: c"execve", "rdi", false;
    execv: c"execv", "rdi", false;
    execl: c"execl", "rdi", false;
    execle: c"execle", "rdi", false;
    execvp: c"execvp", "rdi", true;
    execvpe: c"execvpe", "rdi", true;
    execlp: c"execlp", "rdi", true;
    posix_spawn: c"posix_spawn", "rsi", false;
    posix_spawnp: c"posix_spawnp", "rsi", true;
}

extern "C" fn note_launch(path: *const c_char, searches: bool, next: &Next) -> usize {
    let mut buffer = [0; PATH_MAX];
    let list = sys::join(&mut buffer, &[setup::get().folder, LAUNCHES_FILE.as_bytes()]);
    let is_set_up = !setup::get().folder.is_empty() && !path.is_null();
    if let Some(list) = list.filter(|_| is_set_up).and_then(|list| File::open(list, File::APPEND)) {
        // SAFETY: the program passes a C string.
        let path = unsafe { CStr::from_ptr(path) }.to_bytes_with_nul();
        // SAFETY: the name is a C string, and so is the value, if there is one.
        let search_path =
            unsafe { libc::getenv(c"PATH".as_ptr()).as_ref().map(|at| CStr::from_ptr(at)) };
        let search_path = search_path.filter(|_| searches && !path.contains(&b'/')).unwrap_or(c"");
        let folder = sys::current_folder(&mut buffer);
        sys::write_all(list.0, &[folder, b"\0", search_path.to_bytes_with_nul(), path]);
    }
    if let Some(mut tracker) = tracker::has_record().then(tracker::lock).flatten() {
        tracker.note_usage();
        if next.name.to_bytes().starts_with(b"exec") {
            tracker.record.header().flags |= flags::CALLED_EXEC;
        }
    }
    next.address()
}
