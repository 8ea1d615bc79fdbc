//! What a function's name says, and how to fit it on a line.

use std::borrow::Cow;

/// Libraries' spellings of what their users write.
const SPELLINGS: [(&str, &str); 4] = [
    ("std::__cxx11::", "std::"),
    ("std::__1::", "std::"),
    ("std::basic_string<char, std::char_traits<char>, std::allocator<char> >", "std::string"),
    ("std::basic_string<char, std::char_traits<char>, std::allocator<char>>", "std::string"),
];
/// They hold brackets that open or close nothing. A longer one comes before its start.
const NOT_BRACKETS: [&str; 11] = [
    "operator<=>",
    "operator<<",
    "operator>>",
    "operator<",
    "operator>",
    "operator()",
    "->",
    "(anonymous namespace)",
    "()",
    "<>",
    "=>",
];

/// At most `limit` characters. Parameters and template arguments give way first, innermost first,
/// since the end of a C++ or Rust name says most.
pub fn abbreviated(name: &str, limit: usize) -> Cow<'_, str> {
    let fits = |text: &str| text.chars().nth(limit).is_none();
    if fits(name) {
        return name.into();
    }
    let mut text =
        SPELLINGS.iter().fold(name.to_owned(), |text, (long, short)| text.replace(long, short));
    for depth in [2, 1, 0] {
        if !fits(&text) {
            text = folded(&text, depth);
        }
    }
    if fits(&text) {
        text.into()
    } else {
        text.chars().take(limit.saturating_sub(1)).chain(['…']).collect()
    }
}

/// With `…` for what stands inside more than `most` pairs of brackets.
fn folded(mut rest: &str, most: usize) -> String {
    let mut out = String::new();
    // For each open bracket, whether it counts. Rust's `<T as Trait>::f` is a path, and does not.
    let mut open: Vec<bool> = Vec::new();
    let mut depth = 0;
    while let Some(first) = rest.chars().next() {
        let whole = NOT_BRACKETS.into_iter().find(|text| rest.starts_with(text));
        let piece = whole.unwrap_or(&rest[..first.len_utf8()]);
        rest = &rest[piece.len()..];
        if matches!(piece, ">" | ")") {
            depth -= usize::from(open.pop().unwrap_or(false));
        }
        let shown = depth <= most;
        let is_path = piece == "<" && shown && (out.is_empty() || rest.starts_with("impl "));
        if shown {
            out += piece;
        }
        if matches!(piece, "<" | "(") {
            open.push(!is_path);
            depth += usize::from(!is_path);
            out.extend((shown && depth > most).then_some('…'));
        }
    }
    out
}

/// Whether the function is a project's stand-in for `malloc`, such as `xmalloc` or `g_strdup`. Its caller owns the block.
pub fn wraps_allocator(function: &str) -> bool {
    let name = function.split('(').next().unwrap_or(function).to_ascii_lowercase();
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit());
    ["malloc", "calloc", "realloc", "strdup", "strndup", "memdup"]
        .iter()
        .any(|end| name.ends_with(end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_keeps_the_function_and_its_class() {
        let string =
            "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >";
        let at = format!("std::map<{string}, int, std::less<{string} > >::at({string} const&)");
        let read = "std::basic_istream<char, std::char_traits<char> >& std::operator>><char>(std::basic_istream<char>&)";
        for (name, limit, expected) in [
            (
                at.as_str(),
                80,
                "std::map<std::string, int, std::less<std::string > >::at(std::string const&)",
            ),
            (&at, 70, "std::map<std::string, int, std::less<…> >::at(std::string const&)"),
            (&at, 30, "std::map<…>::at(…)"),
            (&at, 10, "std::map<…"),
            (read, 50, "std::basic_istream<…>& std::operator>><…>(…)"),
            (
                "(anonymous namespace)::Less::operator()(int, int) const",
                50,
                "(anonymous namespace)::Less::operator()(…) const",
            ),
            (
                "<alloc::vec::Vec<fn() -> u8> as Extend<Item>>::extend",
                45,
                "<alloc::vec::Vec<…> as Extend<…>>::extend",
            ),
            ("é)>>é<((", 7, "é)>>é<…"),
            ("f<int>(int)", 11, "f<int>(int)"),
        ] {
            assert_eq!(abbreviated(name, limit), expected);
        }
    }

    #[test]
    fn allocator_wrappers_are_known_by_their_ends() {
        assert!(
            ["xmalloc", "g_malloc0", "sqlite3Malloc", "util::xstrdup(char const*)"]
                .into_iter()
                .all(wraps_allocator)
        );
        assert!(!["malloc_table", "node_alloc", "main"].into_iter().any(wraps_allocator));
    }
}
