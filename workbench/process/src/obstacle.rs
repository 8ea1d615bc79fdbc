//! Why a program that exists does not start, where the kernel's error number misleads.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::sys;

/// How much of a `#!` line the kernel reads.
const FIRST_BYTES: u64 = 256;

/// `error` of an attempt to start `program` in `folder`, in better words where there are any.
pub fn explain(error: io::Error, program: &Path, folder: Option<&Path>) -> io::Error {
    let reason = match (error.kind(), folder.filter(|folder| !folder.exists())) {
        (ErrorKind::NotFound, Some(gone)) => {
            Some(format!("the folder {} does not exist", gone.display()))
        }
        // Any other path may have meant another file to the child.
        _ if !program.is_absolute() => None,
        (ErrorKind::NotFound, None) => missing_interpreter(program),
        (ErrorKind::PermissionDenied, _) if forbids_execution(program) => {
            let is_temporary = program.starts_with(std::env::temp_dir());
            let advice = if is_temporary { "; set TMPDIR to another folder" } else { "" };
            Some(format!("its file system is mounted noexec{advice}"))
        }
        _ => None,
    };
    match reason {
        Some(reason) => io::Error::new(error.kind(), reason),
        None => error,
    }
}

/// Whether the file or folder lies on a `noexec` mount.
pub fn forbids_execution(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| sys::mount_flags(&file) & libc::ST_NOEXEC != 0)
}

fn missing_interpreter(program: &Path) -> Option<String> {
    let mut start = Vec::new();
    File::open(program).ok()?.take(FIRST_BYTES).read_to_end(&mut start).ok()?;
    if start.starts_with(b"\x7fELF") {
        return Some(
            "its dynamic loader does not exist; it may be built for another C library".into(),
        );
    }
    let mut words = start.strip_prefix(b"#!")?.split(|byte| b" \t\n".contains(byte));
    let name = words.find(|word| !word.is_empty())?;
    let interpreter = Path::new(OsStr::from_bytes(name));
    Some(match name.ends_with(b"\r") {
        true => "its #! line ends in a carriage return; save it with Unix line ends".into(),
        false if interpreter.exists() => {
            format!("its interpreter {} cannot be started", interpreter.display())
        }
        false => format!("its interpreter {} does not exist", interpreter.display()),
    })
}
