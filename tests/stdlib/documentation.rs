//! The library's doc comments: their examples, and the reference page that is made from them.

use std::collections::HashSet;
use std::{env, fs};

use crate::support::{NURL, Project, Ran};
use crate::{STRICT_CC, root, sources_in};

const REFERENCE_HEADING: &str = "## Reference\n\n";

fn reference() -> String {
    Project::new().nurl(&["doc", "--brief", "stdlib"]).exits(0).stdout
}

/// In a project that has no folder of that name, `stdlib` is the embedded library.
pub fn run_examples(project: &Project, flags: &[&str]) {
    let mut command = project.command(NURL);
    command.env("CC", STRICT_CC).env("UBSAN_OPTIONS", "halt_on_error=1");
    let ran = Ran::of(command.args(["doctest", "--quiet", "stdlib"]).args(flags)).exits(0);
    let passed: u32 = ran.stdout.split_whitespace().next().unwrap().parse().unwrap();
    assert!(passed > 650, "{ran:?}");
}

#[test]
fn the_examples_hold_under_the_address_and_leak_sanitizers() {
    run_examples(&Project::new(), &["--sanitize=address,leak"]);
}

#[test]
fn every_public_function_is_documented_and_called_by_a_test() {
    let mut tests = Project::new().nurl(&["doc", "stdlib"]).exits(0).stdout;
    tests.extend(sources_in("tests").into_iter().map(|(_, text)| text));
    let called: HashSet<_> = tests.split("( ").filter_map(|it| it.split(' ').next()).collect();
    let reference = reference();
    let entries: Vec<_> = reference.lines().filter_map(|line| line.strip_prefix("- ")).collect();
    assert!(entries.len() > 900);
    let lacks_text = |entry: &&&str| entry.ends_with('`') || entry.ends_with("(unsafe)");
    assert_eq!(entries.iter().filter(lacks_text).collect::<Vec<_>>(), [&""; 0]);
    let names =
        entries.iter().filter_map(|entry| entry.trim_start_matches(['`', ' ']).split(' ').next());
    let uncalled = names.filter(|name| !matches!(*name, ":" | "%") && !called.contains(name));
    assert_eq!(uncalled.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_reference_page_is_what_nurl_doc_writes() {
    let path = root().join("../docs/library.md");
    let (page, expected) = (fs::read_to_string(&path).unwrap(), reference());
    let (introduction, listed) = page.split_once(REFERENCE_HEADING).unwrap();
    if env::var_os("UPDATE_EXPECTED").is_some() {
        fs::write(path, format!("{introduction}{REFERENCE_HEADING}{expected}")).unwrap();
    } else {
        assert!(listed == expected, "docs/library.md is out of date: run with UPDATE_EXPECTED=1");
    }
}
