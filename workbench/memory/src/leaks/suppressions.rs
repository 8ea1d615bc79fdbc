//! LeakSanitizer's suppression files: one `leak:PATTERN` a line.

use std::path::Path;

use nurl_wb_model::Frame;
use nurl_wb_model::memory::Suppression;

use crate::Error;

/// Each rule, with nothing counted against it yet.
pub fn read(path: &Path) -> Result<Vec<Suppression>, Error> {
    let text = std::fs::read_to_string(path).map_err(Error::io("read", path))?;
    parse(&text).map_err(|(line, problem)| Error::Suppression {
        path: path.to_owned(),
        line,
        problem,
    })
}

fn parse(text: &str) -> Result<Vec<Suppression>, (usize, &'static str)> {
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    let lines = (1..).zip(lines.map(str::trim));
    let rule = |(line, text): (usize, &str)| {
        let pattern = text
            .strip_prefix("leak:")
            .ok_or((line, "expected `leak:PATTERN`, or a comment after `#`"))?;
        let pattern = pattern.trim_start();
        if pattern.trim_matches(['*', '^', '$']).is_empty() {
            return Err((line, "this pattern would suppress every leak"));
        }
        Ok(Suppression { pattern: pattern.to_owned(), line, bytes: 0, blocks: 0 })
    };
    lines.filter(|(_, text)| !text.is_empty() && !text.starts_with('#')).map(rule).collect()
}

/// The first rule that matches a function, source file or module of the stack, innermost frame first.
pub fn first_match(rules: &[Suppression], stack: &[Frame]) -> Option<usize> {
    let names = stack
        .iter()
        .flat_map(|frame| [frame.module.as_ref(), Some(&frame.function), frame.file.as_ref()]);
    names.flatten().find_map(|name| rules.iter().position(|rule| matches(&rule.pattern, name)))
}

/// A pattern matches anywhere, unless `^` or `$` ties it to an end. `*` stands for any text.
fn matches(pattern: &str, name: &str) -> bool {
    let open_end = |tied: Option<_>| if tied.is_some() { "" } else { "*" };
    let (before, after) =
        (open_end(pattern.strip_prefix('^')), open_end(pattern.strip_suffix('$')));
    let whole = [before, pattern.trim_start_matches('^').trim_end_matches('$'), after].concat();
    let pieces: Vec<&str> = whole.split('*').collect();
    let [first, middle @ .., last] = pieces.as_slice() else { return whole == name };
    let inner = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inner
        .and_then(|inner| {
            middle.iter().try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1))
        })
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_inside_a_name_unless_tied_to_an_end() {
        for pattern in ["make", "^make_node$", "^make", "node$", "m*_n*e", "^m*e$", "*node*"] {
            assert!(matches(pattern, "make_node"), "{pattern}");
        }
        for pattern in ["^node", "make$", "^make$", "node*make", "Make", "^make_node*e$"] {
            assert!(!matches(pattern, "make_node"), "{pattern}");
        }
    }

    #[test]
    fn line_ends_spaces_and_a_byte_order_mark_change_nothing() {
        let clean = parse("# known\n\nleak:one\nleak:two\n").unwrap();
        assert_eq!(
            clean.iter().map(|rule| (rule.line, &*rule.pattern)).collect::<Vec<_>>(),
            [(3, "one"), (4, "two")]
        );
        assert_eq!(parse("\u{feff}# known\r\n \r\n  leak:one \r\nleak: two").unwrap(), clean);
        assert_eq!(parse("# known\r\rleak:one\rleak:two\r").unwrap(), clean);
    }

    #[test]
    fn other_kinds_of_rule_and_rules_for_everything_are_refused_with_their_line() {
        for text in ["leak:a\nrace:b", "leak:a\nb", "leak:a\nleak:*", "leak:a\nleak:"] {
            assert_eq!(parse(text).unwrap_err().0, 2, "{text}");
        }
    }
}
