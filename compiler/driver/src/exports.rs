//! Keeps a shared library from taking the place of a function of the system's.

use std::ffi::CString;

use nurl_mir::Module;
use nurl_syntax::{Code, Diagnostic};

/// An error for each exported name that is taken. Calls of the original, the library's own and its host's, would
/// come to the export.
pub(crate) fn clashes(module: &Module) -> Vec<Diagnostic> {
    let Some(library) = &module.library else { return Vec::new() };
    let added: Vec<_> = (library.handles.iter().map(|(_, name)| nurl_mir::Library::dropper(name)))
        .chain([library.last_panic(), library.free_text()])
        .collect();
    let clash = |export: &nurl_mir::Export| {
        let name = &export.symbol;
        let holder = match () {
            _ if added.contains(name) => "a function that is added to the library",
            _ if name.starts_with("nurl_") => "NURL's runtime",
            _ if name.starts_with('_') || is_in_c_library(name) => "the C library",
            _ => return None,
        };
        let message = format!("`{name}` cannot be exported: the name belongs to {holder}");
        let help = "rename it, or make it private by marking the functions for the host `pub`";
        Some(Diagnostic::error(Code::ExportClash, export.span, message).help(help))
    };
    library.exports.iter().filter_map(clash).collect()
}

fn is_in_c_library(name: &str) -> bool {
    let Ok(symbol) = CString::new(name) else { return false };
    // SAFETY: the name is a C string, and the address is not used.
    let is_loaded = unsafe { !libc::dlsym(libc::RTLD_DEFAULT, symbol.as_ptr()).is_null() };
    // The mathematical functions need not be loaded here.
    is_loaded || nurl_codegen::c::is_known_to_gcc(name)
}
