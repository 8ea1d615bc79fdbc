//! The file builtins, which programs call without importing `std/fs`.

use core::ffi::{c_char, c_void};
use core::ptr;

use crate::heap::{self, Text};
use crate::{c, lost_writes, output};

const CHUNK: usize = 1 << 16;

/// Reads up to `room` bytes, going on after a signal. `None` is an error.
///
/// # Safety
/// `file` is open and `data` has that much room.
pub unsafe fn read_some(file: *mut c::File, data: *mut u8, room: usize) -> Option<usize> {
    loop {
        // SAFETY: the caller's promise.
        unsafe {
            let count = c::fread(data, 1, room, file);
            if count > 0 || c::ferror(file) == 0 {
                return Some(count);
            }
            if c::errno() != c::EINTR {
                return None;
            }
            c::clearerr(file);
        }
    }
}

/// # Safety
/// `file` is open.
pub unsafe fn read_to_end(file: *mut c::File) -> Option<Text> {
    let mut text = Text::new();
    let mut failed = false;
    let mut fill = |data| {
        // SAFETY: the file is open, and `push_with` gives room for a chunk.
        let count = unsafe { read_some(file, data, CHUNK) };
        failed = count.is_none();
        count.unwrap_or(0)
    };
    while text.push_with(CHUNK, &mut fill) > 0 {}
    (!failed).then_some(text)
}

/// Ends the process because `what` could not be read, for the reason in `errno`.
pub fn exit_unreadable(what: &[u8]) -> ! {
    // SAFETY: `strerror` gives NUL-terminated text.
    let cause = unsafe { c::bytes_of(c::strerror(c::errno())) };
    let mut message = Text::new();
    [what, b": ", cause].iter().for_each(|part| message.push(part));
    output::print_error(c"nurl: cannot read ", message.bytes(), true);
    drop(message);
    c::exit(1)
}

fn or_empty(text: *const c_char) -> *const c_char {
    if text.is_null() { c"".as_ptr() } else { text }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn nurl_read_file(path: *const c_char) -> *mut c_char {
    // SAFETY: `path` is a NURL `s`, and the file is used only while it is open.
    unsafe {
        let file = c::fopen(or_empty(path), c"rbe".as_ptr());
        let text = if file.is_null() { None } else { read_to_end(file) };
        let text = text.unwrap_or_else(|| exit_unreadable(c::bytes_of(path)));
        c::fclose(file);
        text.into_owned()
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __nurl_close_file(file: *mut c::File) {
    // SAFETY: the library passes an open file, and uses it no more.
    if unsafe { c::fclose(file) } != 0 {
        lost_writes::note(c"the end of a file");
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn nurl_dir_list_open(path: *const c_char) -> *mut c_void {
    // SAFETY: `path` is a NURL `s`.
    unsafe { c::opendir(or_empty(path)) }
}

/// The next name other than `.` and `..`, owned, or null at the end.
#[unsafe(no_mangle)]
unsafe extern "C" fn nurl_dir_list_next(directory: *mut c_void) -> *mut c_char {
    if directory.is_null() {
        return ptr::null_mut();
    }
    loop {
        // SAFETY: the directory is open, and its entry lasts until the next `readdir`.
        match unsafe { c::bytes_of(nurl_dirent_name(c::readdir(directory))) } {
            b"" => return ptr::null_mut(),
            b"." | b".." => {}
            name => return heap::owned(name),
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn nurl_dir_list_close(directory: *mut c_void) {
    if !directory.is_null() {
        // SAFETY: the directory is open.
        unsafe { c::closedir(directory) };
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn nurl_dirent_name(entry: *const c::DirectoryEntry) -> *const c_char {
    if entry.is_null() {
        return ptr::null();
    }
    // SAFETY: `entry` came from `readdir`.
    unsafe { &raw const (*entry).name }.cast()
}
