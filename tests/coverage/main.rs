//! `nurl-wb coverage`, end to end.

#[path = "../support/mod.rs"]
mod support;

mod agreement;
mod bad_input;
mod merging;
mod nurl;
mod outputs;
mod running;
mod selection;

use std::collections::BTreeMap;

use serde_json::Value;
use support::Project;

const CLANG: &str = "clang-19";

/// Line 3 runs with an argument, and line 5 without.
const CHOICE: &str = "\
int main(int argc, char **argv) {
    if (argc > 1)
        argc = 0;
    else
        argc -= 1;
    return argc;
}
";

/// `CHOICE`, built as `build/choice` and not yet run.
fn choice(compiler: &str) -> Project {
    let project = Project::new();
    project.write("src/choice.c", CHOICE).sh(&format!(
        "mkdir build; cd build; {compiler} --coverage -c ../src/choice.c; {compiler} --coverage choice.o -o choice"
    ));
    project
}

/// The JSON of a coverage command that has to succeed.
#[track_caller]
fn measured(project: &Project, arguments: &[&str]) -> Value {
    let split = arguments.iter().position(|&word| word == "--").unwrap_or(arguments.len());
    let (ours, programs) = arguments.split_at(split);
    project.wb(&[&["coverage"], ours, &["--json", "-"], programs].concat()).exits(0).json()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap_or_else(|| panic!("not a list: {list}")).iter()
}

fn paths(coverage: &Value) -> Vec<&str> {
    items(&coverage["files"]).map(|file| file["path"].as_str().unwrap()).collect()
}

#[track_caller]
fn file<'a>(coverage: &'a Value, path: &str) -> &'a Value {
    let found = items(&coverage["files"]).find(|file| file["path"] == path);
    found.unwrap_or_else(|| panic!("no {path} in {:?}", paths(coverage)))
}

#[track_caller]
fn lines(coverage: &Value, path: &str) -> BTreeMap<u64, u64> {
    items(&file(coverage, path)["line_counts"])
        .map(|row| (number(&row[0]), number(&row[1])))
        .collect()
}

/// The counts of a line's branches.
#[track_caller]
fn branches(coverage: &Value, path: &str, line: u64) -> Vec<u64> {
    let rows = items(&file(coverage, path)["branch_counts"]);
    rows.filter(|row| row[0] == line).map(|row| number(&row[3])).collect()
}

/// How often `CHOICE` ran with an argument, and without.
#[track_caller]
fn choices(coverage: &Value) -> [u64; 2] {
    let lines = lines(coverage, "src/choice.c");
    [lines[&3], lines[&5]]
}

#[track_caller]
fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or_else(|| panic!("not a count: {value}"))
}
