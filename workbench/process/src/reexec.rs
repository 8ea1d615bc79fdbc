//! Hidden commands, which run in a fresh copy of the current executable.
//!
//! They start before `main`, so they work in every binary that links them, tests included, and
//! find the signal handlers as the kernel left them.

use std::ffi::{CStr, OsStr, OsString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;

use crate::Launch;

pub(crate) const MARKER: &str = "--nurl-internal";
/// Stays valid when the executable is replaced on disk.
pub(crate) const THIS_EXECUTABLE: &str = "/proc/self/exe";

/// A launch of the current executable, from its `main`.
pub fn again() -> Launch {
    Launch { arg0: std::env::args_os().next(), ..Launch::new(THIS_EXECUTABLE) }
}

/// A command declared with [`hidden_command!`](crate::hidden_command).
#[derive(Debug)]
pub struct HiddenCommand {
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub entry: fn(Vec<OsString>) -> i32,
}

impl HiddenCommand {
    /// A launch of this command. Arguments added to it reach the entry function.
    pub fn launch(&self) -> Launch {
        Launch::new(THIS_EXECUTABLE).args([MARKER, self.name])
    }

    /// Runs the command and exits, if the process was started for it.
    ///
    /// # Safety
    /// `argv` must point to `argc` C strings.
    #[doc(hidden)]
    pub unsafe fn run_if_named(&self, argc: c_int, argv: *const *const c_char) {
        let mut words = (1..argc as usize).map(|index| {
            // SAFETY: the index is below `argc`, and the caller vouches for the strings.
            OsStr::from_bytes(unsafe { CStr::from_ptr(*argv.add(index)) }.to_bytes())
        });
        if words.next() == Some(MARKER.as_ref()) && words.next() == Some(self.name.as_ref()) {
            std::process::exit((self.entry)(words.map(OsStr::to_owned).collect()));
        }
    }
}

/// Declares a hidden command: `hidden_command!(pub static COUNTER = "counter" => count_main);`.
///
/// The entry function takes the arguments and returns the exit status.
#[macro_export]
macro_rules! hidden_command {
    ($visibility:vis static $command:ident = $name:literal => $entry:path) => {
        $visibility static $command: $crate::reexec::HiddenCommand =
            $crate::reexec::HiddenCommand { name: $name, entry: $entry };

        const _: () = {
            use ::std::ffi::{c_char, c_int};

            unsafe extern "C" fn before_main(argc: c_int, argv: *const *const c_char) {
                // SAFETY: glibc hands every `.init_array` function the process's own arguments.
                unsafe { $command.run_if_named(argc, argv) }
            }

            #[used]
            #[unsafe(link_section = ".init_array")]
            static BEFORE_MAIN: unsafe extern "C" fn(c_int, *const *const c_char) = before_main;
        };
    };
}
