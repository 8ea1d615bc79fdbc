//! Finds a foreign function by its name, as the linker would.

use std::ffi::{CStr, CString, OsString};
use std::os::unix::ffi::OsStringExt;

use rustc_hash::FxHashMap;

use super::checked;

/// Each would come back into a frame of the interpreter's that has moved on.
const RETURNS_TWICE: [&str; 8] = [
    "setjmp",
    "_setjmp",
    "sigsetjmp",
    "__sigsetjmp",
    "longjmp",
    "siglongjmp",
    "vfork",
    "getcontext",
];

pub struct Symbols {
    /// Why a library could not be opened.
    absent: FxHashMap<String, String>,
}

fn open(file: OsString) -> Result<(), String> {
    let file = CString::new(file.into_vec()).map_err(|error| error.to_string())?;
    // SAFETY: the name is a C string, as is the message after a failure. The program asked for the library's code.
    unsafe {
        if libc::dlopen(file.as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL).is_null() {
            return Err(CStr::from_ptr(libc::dlerror()).to_string_lossy().into_owned());
        }
    }
    Ok(())
}

impl Symbols {
    /// Symbols are resolved by name alone, so a library that is not there may not be needed.
    pub fn open<'a>(libraries: impl IntoIterator<Item = &'a str>) -> Self {
        let folders = std::env::var_os("LIBRARY_PATH").unwrap_or_default();
        let mut absent = FxHashMap::default();
        absent.extend(open("libm.so.6".into()).err().map(|cause| ("m".into(), cause)));
        for library in libraries {
            let name = format!("lib{library}.so");
            let mut files = std::env::split_paths(&folders).map(|folder| folder.join(&name));
            let file = files.find(|file| file.exists()).map_or(name.clone().into(), OsString::from);
            absent.extend(open(file).err().map(|cause| (library.into(), cause)));
        }
        Self { absent }
    }

    /// The address, or why there is none.
    pub fn find(&self, name: &str, library: Option<&str>) -> Result<u64, String> {
        if RETURNS_TWICE.contains(&name) {
            return Err("it belongs to a call that returns twice".into());
        }
        let in_libraries = || {
            // SAFETY: the name is a C string.
            let found =
                unsafe { libc::dlsym(libc::RTLD_DEFAULT, CString::new(name).ok()?.as_ptr()) };
            (!found.is_null()).then_some(found.cast_const().cast())
        };
        let found = checked::replacement(name)
            .or_else(|| nurl_runtime::host::function(name))
            .or_else(|| linked_statically(name))
            .or_else(in_libraries);
        found.map(|address| address as u64).ok_or_else(|| {
            match library.and_then(|library| self.absent.get(library)) {
                Some(cause) => format!("its library does not load ({cause})"),
                None => "no loaded library has it".into(),
            }
        })
    }
}

/// glibc keeps these out of its shared library.
fn linked_statically(name: &str) -> Option<*const ()> {
    Some(match name {
        "atexit" => libc::atexit as *const (),
        "pthread_atfork" => libc::pthread_atfork as *const (),
        _ => return None,
    })
}
