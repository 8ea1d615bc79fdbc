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
    if symbol.starts_with("_Z") || symbol.starts_with("_R") {
        return addr2line::demangle_auto(symbol.into(), None);
    }
    symbol.into()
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
            ("f", "f"),
            ("_Zap", "_Zap"),
        ] {
            assert_eq!(demangle(symbol), name);
        }
    }
}
