//! Symbols to the names that people wrote.

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr::{NonNull, null_mut};
use std::sync::LazyLock;

/// What the NURL compiler's own functions start with. It stays in the name, and marks them.
pub const GENERATED_PREFIX: &str = "nu.gen.";

/// The source-level name of a NURL, Rust or C++ symbol; any other symbol is its own name.
pub fn demangle(symbol: &str) -> Cow<'_, str> {
    if let Some(name) = symbol.strip_prefix("nu.") {
        // Compilers add suffixes such as `.llvm.123` and `.isra.0`. NURL's names have no dots.
        let own = symbol.strip_prefix(GENERATED_PREFIX).unwrap_or(name);
        let suffix = own.find('.').map_or(0, |dot| own.len() - dot);
        let plain = if symbol.starts_with(GENERATED_PREFIX) { symbol } else { name };
        return unescape(&plain[..plain.len() - suffix]);
    }
    // Without the prefix test, a C function named `f` would read as the C++ type `float`.
    if !symbol.starts_with("_Z") && !symbol.starts_with("_R") {
        return unescape(symbol);
    }
    addr2line::demangle(symbol, gimli::DW_LANG_Rust)
        .or_else(|| by_libstdcxx(symbol))
        .or_else(|| addr2line::demangle(symbol, gimli::DW_LANG_C_plus_plus))
        .map_or(symbol.into(), Cow::Owned)
}

/// NURL's C back end writes `[` as `$5B`, and so on, and keeps like names apart by what follows `$$`.
pub(crate) fn unescape(name: &str) -> Cow<'_, str> {
    let mut pieces = name.split_once("$$").map_or(name, |(own, _)| own).split('$');
    let mut text = Cow::Borrowed(pieces.next().unwrap_or_default());
    for piece in pieces {
        let code = piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        match code.filter(|&code| code == b' ' || code.is_ascii_punctuation()) {
            Some(code) => {
                text.to_mut().extend([char::from(code)].into_iter().chain(piece[2..].chars()))
            }
            None => return name.into(),
        }
    }
    text
}

/// The demangler that gdb and binutils use. It comes first because `cpp_demangle` misprints
/// parameter packs; it refuses symbols of over a kilobyte, which that one then takes.
fn by_libstdcxx(symbol: &str) -> Option<String> {
    type Demangle =
        unsafe extern "C" fn(*const c_char, *mut c_char, *mut usize, *mut c_int) -> *mut c_char;
    static FUNCTION: LazyLock<Option<Demangle>> = LazyLock::new(|| {
        // SAFETY: the names are C strings, the library stays loaded, and the C++ ABI fixes the
        // function's type.
        unsafe {
            let library = libc::dlopen(c"libstdc++.so.6".as_ptr(), libc::RTLD_LAZY);
            let function =
                (!library.is_null()).then(|| libc::dlsym(library, c"__cxa_demangle".as_ptr()))?;
            std::mem::transmute::<*mut libc::c_void, Option<Demangle>>(function)
        }
    });
    let (function, symbol) = ((*FUNCTION)?, CString::new(symbol).ok()?);
    // SAFETY: given no buffer, it returns null or a C string from `malloc`, which is ours to free.
    unsafe {
        let text = NonNull::new(function(symbol.as_ptr(), null_mut(), null_mut(), &mut 0))?;
        let name = CStr::from_ptr(text.as_ptr()).to_string_lossy().into_owned();
        libc::free(text.as_ptr().cast());
        Some(name)
    }
}

#[cfg(test)]
mod tests {
    use super::demangle;

    #[test]
    fn each_language_gets_its_own_spelling() {
        for (symbol, name) in [
            ("nu.vec_push[String]", "vec_push[String]"),
            ("nu.main{closure#1}.llvm.8812", "main{closure#1}"),
            ("nu.gen.drop[String]", "nu.gen.drop[String]"),
            ("nu.map_get$5Bi$20f$5D.isra.0", "map_get[i f]"),
            ("nu.gen.drop$5BString$5D.shared", "nu.gen.drop[String]"),
            ("nu$2Egen$2Edrop$5BString$5D", "nu.gen.drop[String]"),
            ("main$$", "main"),
            ("sys$open", "sys$open"),
            ("cost$41", "cost$41"),
            ("_ZN3app5parseEPKci", "app::parse(char const*, int)"),
            ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
            ("_RNvC3app5parse", "app::parse"),
            ("_Z1fILm4ELln2EEvm", "void f<4ul, -2l>(unsigned long)"),
            ("_Z1fIJEEviDpOT_", "void f<>(int)"),
            ("f", "f"),
            ("_Zap", "_Zap"),
        ] {
            assert_eq!(demangle(symbol), name);
        }
    }
}
