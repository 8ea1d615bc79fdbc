//! Symbols to the names that people wrote.

use std::borrow::Cow;

/// What the NURL compiler's own functions start with. It stays in the name, and marks them.
pub const GENERATED_PREFIX: &str = "nu.gen.";

/// The source-level name of a NURL, Rust or C++ symbol; any other symbol is its own name.
pub fn demangle(symbol: &str) -> Cow<'_, str> {
    if let Some(name) = symbol.strip_prefix("nu.") {
        // ThinLTO renames the internal functions that another module imports.
        let plain = if symbol.starts_with(GENERATED_PREFIX) { symbol } else { name };
        return plain.split_once(".llvm.").map_or(plain, |(plain, _)| plain).into();
    }
    // Without the prefix test, a C function named `f` would read as the C++ type `float`.
    if !symbol.starts_with("_Z") && !symbol.starts_with("_R") {
        return symbol.into();
    }
    addr2line::demangle(symbol, gimli::DW_LANG_Rust)
        .or_else(|| addr2line::demangle(symbol, gimli::DW_LANG_C_plus_plus).map(with_literal_suffixes))
        .map_or(symbol.into(), Cow::Owned)
}

/// `array<int, 4ul>`, as gdb, binutils and LLVM write it, for `array<int, (unsigned long)4>`.
fn with_literal_suffixes(mut name: String) -> String {
    const SUFFIXES: [(&str, &str); 5] = [
        ("(unsigned int)", "u"),
        ("(long)", "l"),
        ("(unsigned long)", "ul"),
        ("(long long)", "ll"),
        ("(unsigned long long)", "ull"),
    ];
    for (cast, suffix) in SUFFIXES {
        let mut end = name.len();
        while let Some(start) = name[..end].rfind(cast) {
            let after = &name[start + cast.len()..];
            let digits = after.bytes().take_while(|&b| b == b'-' || b.is_ascii_digit()).count();
            if digits > 0 {
                name.insert_str(start + cast.len() + digits, suffix);
                name.drain(start..start + cast.len());
            }
            end = start;
        }
    }
    name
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
            ("_ZN3app5parseEPKci", "app::parse(char const*, int)"),
            ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
            ("_RNvC3app5parse", "app::parse"),
            ("_Z1fILm4ELln2EEvm", "void f<4ul, -2l>(unsigned long)"),
            ("f", "f"),
            ("_Zap", "_Zap"),
        ] {
            assert_eq!(demangle(symbol), name);
        }
    }
}
