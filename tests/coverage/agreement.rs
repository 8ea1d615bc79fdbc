//! Every count against gcov's and llvm-cov's.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use crate::support::Project;
use crate::{CLANG, branches, items, measured, number};

const OBJECTS: [&str; 3] = ["flow.gcda", "shapes.gcda", "catching.gcda"];
const LLVM_COV: &str = "llvm-cov-19 gcov";

/// By file name: each line's count, its branches' counts in order of size, and each function's calls.
#[derive(Debug, Default, PartialEq)]
pub struct Counts {
    lines: BTreeMap<(String, u64), u64>,
    branches: BTreeMap<(String, u64), Vec<u64>>,
    functions: BTreeMap<(String, String), u64>,
}

impl Counts {
    fn add_line(&mut self, path: &str, line: u64, count: u64) {
        *self.lines.entry((name_of(path), line)).or_default() += count;
    }

    fn add_branch(&mut self, path: &str, line: u64, count: u64) {
        let counts = self.branches.entry((name_of(path), line)).or_default();
        counts.push(count);
        counts.sort_unstable();
    }

    fn add_function(&mut self, path: &str, name: &str, count: u64) {
        *self.functions.entry((name_of(path), name.to_owned())).or_default() += count;
    }

    fn of_gcov(project: &Project, object: &str) -> Self {
        let report: Value =
            serde_json::from_str(&project.sh(&format!("gcov -t -j -b {object}"))).unwrap();
        let mut counts = Counts::default();
        for file in items(&report["files"]) {
            let path = file["file"].as_str().unwrap();
            for function in items(&file["functions"]) {
                counts.add_function(
                    path,
                    function["name"].as_str().unwrap(),
                    number(&function["execution_count"]),
                );
            }
            for line in items(&file["lines"]) {
                let at = number(&line["line_number"]);
                counts.add_line(path, at, number(&line["count"]));
                items(&line["branches"])
                    .for_each(|branch| counts.add_branch(path, at, number(&branch["count"])));
            }
        }
        counts
    }

    pub fn of_llvm_cov(project: &Project, object: &str) -> Self {
        let (mut counts, mut path, mut at) = (Counts::default(), String::new(), 0);
        for row in project.sh(&format!("{LLVM_COV} -t -b -c {object}")).lines() {
            match (
                &row.split_whitespace().collect::<Vec<_>>()[..],
                &row.splitn(3, ':').collect::<Vec<_>>()[..],
            ) {
                (["function", name, "called", calls, ..], _) => {
                    counts.add_function(&path, name, calls.parse().unwrap())
                }
                (["branch", _, _, taken], _) => {
                    counts.add_branch(&path, at, taken.parse().unwrap_or(0))
                }
                (_, [count, line, text]) => {
                    at = line.trim().parse().unwrap();
                    match (count.trim(), text.strip_prefix("Source:")) {
                        ("-", Some(source)) if at == 0 => path = source.to_owned(),
                        ("-", _) => {}
                        (count, _) => counts.add_line(&path, at, count.parse().unwrap_or(0)),
                    }
                }
                _ => panic!("unexpected from llvm-cov: {row}"),
            }
        }
        counts
    }

    /// Read with nothing on `PATH`, so with no gcov of any version.
    pub fn of_workbench(project: &Project, object: &str) -> Self {
        let json = project
            .sh(&format!("PATH= \"$WB\" coverage report {object} --all --per-instance --json -"));
        let report: Value = serde_json::from_str(&json).unwrap();
        let mut counts = Counts::default();
        for file in items(&report["files"]) {
            let path = file["path"].as_str().unwrap();
            items(&file["line_counts"])
                .for_each(|row| counts.add_line(path, number(&row[0]), number(&row[1])));
            items(&file["branch_counts"])
                .for_each(|row| counts.add_branch(path, number(&row[0]), number(&row[3])));
            for function in items(&file["function_counts"]) {
                counts.add_function(
                    path,
                    function["name"].as_str().unwrap(),
                    number(&function["count"]),
                );
            }
        }
        assert!(!counts.branches.is_empty(), "{object} has no branches to compare");
        counts
    }
}

fn name_of(path: &str) -> String {
    Path::new(path).file_name().unwrap().to_string_lossy().into_owned()
}

/// Builds the sample programs, and runs them.
fn ran(c: &str, cpp: &str, flags: &str) -> Project {
    let project = Project::new();
    let programs = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/coverage/programs");
    for name in ["flow.c", "shapes.hpp", "shapes.cpp", "catching.cpp"] {
        project.write(name, std::fs::read(programs.join(name)).unwrap());
    }
    project.sh(&format!(
        "{c} --coverage {flags} -c flow.c; {c} --coverage flow.o -o flow; ./flow; ./flow 7
         {cpp} --coverage {flags} -c shapes.cpp catching.cpp
         {cpp} --coverage shapes.o catching.o -o catching; ./catching"
    ));
    project
}

#[test]
fn gcc_counts_and_listings_equal_gcovs() {
    for flags in ["-O0", "-O2"] {
        let project = ran("gcc", "g++", flags);
        for object in OBJECTS {
            assert_eq!(
                Counts::of_workbench(&project, object),
                Counts::of_gcov(&project, object),
                "{flags}"
            );
            project.sh(&format!(
                "gcov -t {object} > theirs; \"$WB\" coverage gcov {object} | diff theirs -"
            ));
        }
    }
}

#[test]
fn clang_counts_and_listings_equal_llvm_covs() {
    // The second layout is the one that clang 20 onward writes.
    for flags in ["-O0", "-O1 -Xclang '-coverage-version=B11*'"] {
        let project = ran(CLANG, "clang++-19", flags);
        for object in OBJECTS {
            assert_eq!(
                Counts::of_workbench(&project, object),
                Counts::of_llvm_cov(&project, object),
                "{flags}"
            );
            project.sh(&format!(
                "{LLVM_COV} -t {object} > theirs; \"$WB\" coverage gcov {object} | diff theirs -"
            ));
        }
    }
}

#[test]
fn instances_fold_and_exception_edges_can_be_left_out() {
    let project = ran("gcc", "g++", "-O0");
    let folded = measured(&project, &["report", "."]);
    // `a < b` holds for larger(1, 2) and larger(25, 100), and not for larger(3, 2) and larger(2.0, 1.0).
    assert_eq!(branches(&folded, "shapes.hpp", 6), [2, 2]);
    let mut apart =
        branches(&measured(&project, &["report", ".", "--per-instance"]), "shapes.hpp", 6);
    apart.sort_unstable();
    assert_eq!(apart, [0, 1, 1, 2]);
    // Two functions from one macro are no instances of each other.
    assert_eq!(
        branches(&folded, "flow.c", 6).len(),
        branches(&measured(&project, &["report", ".", "--per-instance"]), "flow.c", 6).len()
    );

    // halve returns three times and throws twice; push_back never throws.
    assert_eq!(branches(&folded, "catching.cpp", 10), [3, 2, 3, 0]);
    let without = measured(&project, &["report", ".", "--no-exception-branches"]);
    assert_eq!(branches(&without, "catching.cpp", 10), [0u64; 0]);
    assert_eq!(branches(&without, "catching.cpp", 8), [5, 1]);
}

#[test]
fn functions_may_start_on_one_line_and_end_on_different_ones() {
    let project = Project::new();
    project.write(
        "case.cpp",
        "#define TEST(name) struct name { name() {} virtual ~name() {} void body(int n); }; void name::body(int n)
         TEST(Halving) {
             while (n > 1)
                 n /= 2;
         }
         int main() { Halving().body(8); }\n",
    );
    project.sh("g++ --coverage -c case.cpp; g++ --coverage case.o; ./a.out");
    assert_eq!(Counts::of_workbench(&project, "case.gcda"), Counts::of_gcov(&project, "case.gcda"));
}
