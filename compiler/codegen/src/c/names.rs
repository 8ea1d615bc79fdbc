//! NURL names as C identifiers and assembler symbols.
//!
//! A character that neither allows is `$` and its code: `vec_push[i]` is `vec_push$5Bi$5D`. What follows `$$` only
//! keeps a name apart from others. The workbench, its gdb script and the runtime's backtraces undo both.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// With the macros that compilers predefine.
const KEYWORDS: &str = "
    alignas alignof asm auto bool break case char const constexpr continue default do double else enum extern
    false float for goto if inline int linux long nullptr register restrict return short signed sizeof static
    static_assert struct switch thread_local true typedef typeof typeof_unqual union unix unsigned void
    volatile while";

/// What the prelude defines, and the one function whose type C prescribes.
const PRELUDE: &str = "AT HAS_LAYOUT HAS_OFFSET IN_MEMORY LANE_MASK LOAD STORE address f32 f64 i16 i32 i64 i8 u16 u32 u64 u8 v128 main";

fn words(text: &'static str) -> FxHashSet<&'static str> {
    text.split_whitespace().collect()
}

pub(super) fn is_keyword(name: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| words(KEYWORDS));
    WORDS.contains(name)
}

fn escape(name: &str, keeps_dots: bool) -> String {
    let mut text = String::with_capacity(name.len());
    for byte in name.bytes() {
        if byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.' && keeps_dots {
            text.push(byte.into());
        } else {
            text += &format!("${byte:02X}");
        }
    }
    text
}

/// Names that start with `_` are the C compiler's, or our temporaries'.
pub(super) fn identifier(name: &str) -> String {
    static OURS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| words(PRELUDE));
    let is_taken = name.starts_with('_') || is_keyword(name) || OURS.contains(name);
    escape(name, false) + if is_taken { "$$" } else { "" }
}

/// gcc warns of any function, even a `static` one, that is named like one of the C library's but typed otherwise.
pub fn is_known_to_gcc(name: &str) -> bool {
    const ENDINGS: &str = " f l _r f_r l_r _unlocked f16 f32 f64 f128 f32x f64x d32 d64 d128";
    static STEMS: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| words(include_str!("library_names.txt")));
    ENDINGS
        .split(' ')
        .filter_map(|ending| name.strip_suffix(ending))
        .any(|stem| STEMS.contains(stem))
}

pub(super) fn function_identifier(name: &str, symbol: &str) -> String {
    let plain = unique_identifier(name, symbol);
    if is_known_to_gcc(&plain) { variant(name, "") } else { plain }
}

/// An identifier that no plain name has.
pub(super) fn variant(name: &str, suffix: impl std::fmt::Display) -> String {
    format!("{}$${suffix}", escape(name, false))
}

/// The identifier for what has this symbol, which ends in `#2` for the second of one name.
pub(super) fn unique_identifier(name: &str, symbol: &str) -> String {
    match symbol.rsplit_once('#').and_then(|(_, count)| count.parse::<u32>().ok()) {
        Some(count) => variant(name, count),
        None => identifier(name),
    }
}

/// gcc writes a symbol into its assembly unquoted.
pub(super) fn symbol(symbol: &str) -> String {
    escape(symbol, true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_as_it_is_wherever_c_allows() {
        assert_eq!(identifier("area"), "area");
        assert_eq!(identifier("default"), "default$$");
        assert_eq!(identifier("__LINE__"), "__LINE__$$");
        assert_eq!(identifier("map_get[i *u]"), "map_get$5Bi$20$2Au$5D");
        assert_eq!(unique_identifier("area", "nu.area#2"), "area$$2");
        assert_eq!(unique_identifier("f{closure#1}", "nu.f{closure#1}"), "f$7Bclosure$231$7D");
        assert_eq!(function_identifier("roundf", "nu.roundf"), "roundf$$");
        assert_eq!(symbol("nu.gen.drop[?i]"), "nu.gen.drop$5B$3Fi$5D");
    }
}
