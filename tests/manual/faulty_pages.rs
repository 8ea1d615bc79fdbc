//! Each kind of untruth that a page could hold has to be noticed.

use crate::page::Page;
use crate::{Faults, links, reader};

/// A page, and a part of its fault.
const CASES: &[(&str, &str)] = &[
    ("```zsh\nls\n```", "would go unchecked"),
    ("```\nls\n```", "would go unchecked"),
    ("    ls", "would go unchecked"),
    ("```text\n$ ls\n```", "would not be run"),
    ("```plain\nnurl-wb doctor\n```", "would not be run"),
    ("```sh\nfalse | cat\n```", "exits with Some(1)"),
    ("```sh\ntrue  # exits 1\n```", "exits with Some(0)"),
    ("```console\n$ echo a 1 b\na 2 b\n```", "no line"),
    ("```console varies\n$ echo a 1 b\na 2\n```", "no line"),
    ("```console\n$ seq 2\n2\n1\n```", "no line \"1\""),
    ("```console\n$ gdb\n(gdb) nonsense\n(gdb) help\n```", "exits with Some(1)"),
    ("```yaml\njob:\n  script:\n    - exit 3\n```", "exits with Some(3)"),
    ("| a |\n|---|\n| `nurl check missing.nu` |", "exits with Some(2)"),
    ("`no-such-tool now`", "exits with Some(127)"),
    ("`nurl tset PATH`", "no command `tset`"),
    ("`nurl-wb mem TARGET --budget SIZE`", "has no --budget"),
    ("`nurl-wb build --mode debug|fast FILE`", "invalid value 'fast'"),
    ("`--counter=guess`", "no command takes"),
    ("`cargo test --test missing`", "there is no missing"),
    ("`./build.sh nonsense`", "no such line"),
    ("`tests/missing.rs`", "has no tests/missing.rs"),
    ("[a](missing.md)", "leads nowhere"),
    ("[a](perf.md#missing)", "leads nowhere"),
];

pub fn unnoticed() -> Faults {
    let unnoticed = |(text, fault): &(&str, &str)| {
        let page = Page::parse("docs/faulty.md", text);
        let faults = [reader::follow(&page), links::broken(&page)].concat().join("\n");
        (!faults.contains(fault)).then(|| format!("{text:?} gives {faults:?}"))
    };
    CASES.iter().filter_map(unnoticed).collect()
}
