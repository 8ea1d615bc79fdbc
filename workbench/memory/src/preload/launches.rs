//! Lists the programs that the process starts. One that we are not loaded into leaves no record,
//! and only this list tells of it.

use core::arch::naked_asm;
use core::ffi::{CStr, c_char};

use super::setup::{self, Next, libc};
use super::sys::{self, File, PATH_MAX};
use super::tracker;
use crate::layout::{LAUNCHES_FILE, flags};

/// How a function that starts a program takes its arguments.
struct Launcher {
    next: Next,
    path_at: usize,
    searches: bool,
    environment: Environment,
}

enum Environment {
    Inherited,
    At(usize),
    /// After the null pointer that ends the program's arguments.
    Last,
}

/// Exports each function as a stub that notes the launch, and goes on to the real one with every
/// argument in place, which also serves the variadic ones.
macro_rules! launchers {
    ($($name:ident: $symbol:literal, $path_at:literal, $searches:literal, $environment:expr;)*) => {
        $(mod $name {
            use super::*;

            pub static LAUNCHER: Launcher = Launcher {
                next: Next::new($symbol),
                path_at: $path_at,
                searches: $searches,
                environment: $environment,
            };

            #[cfg_attr(embedded, unsafe(no_mangle))]
            #[unsafe(naked)]
            unsafe extern "C" fn $name() {
                naked_asm!(
                    "push rax; push r9; push r8; push rcx; push rdx; push rsi; push rdi",
                    "mov rdi, rsp; lea rsi, [rip + {launcher}]; call {note}; mov r11, rax",
                    "pop rdi; pop rsi; pop rdx; pop rcx; pop r8; pop r9; pop rax; jmp r11",
                    launcher = sym LAUNCHER, note = sym note_launch,
                )
            }
        })*

        /// `dlsym` is not safe in the child of a `vfork`.
        pub fn resolve() {
            $($name::LAUNCHER.next.address();)*
        }
    };
}

launchers! {
    execve: c"execve", 0, false, Environment::At(2);
    execv: c"execv", 0, false, Environment::Inherited;
    execl: c"execl", 0, false, Environment::Inherited;
    execle: c"execle", 0, false, Environment::Last;
    execvp: c"execvp", 0, true, Environment::Inherited;
    execvpe: c"execvpe", 0, true, Environment::At(2);
    execlp: c"execlp", 0, true, Environment::Inherited;
    posix_spawn: c"posix_spawn", 1, false, Environment::At(5);
    posix_spawnp: c"posix_spawnp", 1, true, Environment::At(5);
}

/// Where a stub has pushed the six argument registers. Above them lie `rax`, the return address
/// and the other arguments.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Arguments(usize);

impl Arguments {
    /// # Safety
    /// The call has this argument.
    unsafe fn at(self, index: usize) -> usize {
        // SAFETY: the caller's promise.
        unsafe { sys::word_at(self.0 + 8 * if index < 6 { index } else { index + 2 }) }
    }
}

extern "C" fn note_launch(arguments: Arguments, launcher: &Launcher) -> usize {
    if !setup::get().folder.is_empty() {
        // SAFETY: they are the arguments of the program's own call.
        unsafe { launcher.add_to_list(arguments) };
    }
    if let Some(mut tracker) = tracker::has_record().then(tracker::lock).flatten() {
        tracker.note_usage();
        if launcher.next.name.to_bytes().starts_with(b"exec") {
            tracker.record.header().flags |= flags::CALLED_EXEC;
        }
    }
    launcher.next.address()
}

impl Launcher {
    /// # Safety
    /// The arguments are valid for this function.
    unsafe fn add_to_list(&self, arguments: Arguments) -> Option<()> {
        let mut buffer = [0; PATH_MAX];
        let list = sys::join(&mut buffer, &[setup::get().folder, LAUNCHES_FILE.as_bytes()])?;
        let list = File::open(list, File::APPEND)?;
        // SAFETY: the caller's promise, and `getenv` gives a C string or null.
        let (path, search_path, preloads) = unsafe {
            let search_path = c_string(libc::getenv(c"PATH".as_ptr()) as usize);
            (c_string(arguments.at(self.path_at))?, search_path, self.preloads(arguments))
        };
        // To our reader, `/proc/self/exe` would be another file.
        let (folder, name) = match path.to_bytes() {
            link if link.starts_with(b"/proc/") => (&[][..], sys::read_link(path, &mut buffer)),
            name => (sys::current_folder(&mut buffer), name),
        };
        let search_path = search_path.filter(|_| self.searches && !name.contains(&b'/'));
        let search_path = search_path.unwrap_or_default().to_bytes_with_nul();
        let preloads: &[u8] = if preloads { b"\x001\0" } else { b"\0\0" };
        sys::write_all(list.0, &[folder, b"\0", search_path, name, preloads]);
        Some(())
    }

    /// Whether the new program's environment names our library.
    ///
    /// # Safety
    /// The arguments are valid for this function.
    unsafe fn preloads(&self, arguments: Arguments) -> bool {
        let folder = setup::get().folder;
        let names_us = |entry: &CStr| {
            let libraries = entry.to_bytes().strip_prefix(b"LD_PRELOAD=").unwrap_or_default();
            libraries.windows(folder.len()).any(|part| part == folder)
        };
        // SAFETY: the caller's promise. An environment is null, or C strings up to a null pointer.
        unsafe {
            let list = match self.environment {
                Environment::Inherited => libc::environ as usize,
                Environment::At(index) => arguments.at(index),
                Environment::Last => {
                    let listed = (1..).take_while(|&index| arguments.at(index) != 0).count();
                    arguments.at(listed + 2)
                }
            };
            let entry = |address| c_string(sys::word_at(address));
            list != 0 && (list..).step_by(8).map_while(entry).any(names_us)
        }
    }
}

/// # Safety
/// `address` is 0, or that of a C string which outlives the result.
unsafe fn c_string<'a>(address: usize) -> Option<&'a CStr> {
    // SAFETY: the caller's promise.
    (address != 0).then(|| unsafe { CStr::from_ptr(address as *const c_char) })
}
