//! `coverage run` on C programs.

use serde_json::json;

use crate::{CLANG, choice, choices, file, lines, measured, paths};

#[test]
fn each_run_starts_from_zero_and_leaves_the_build_alone() {
    for compiler in ["gcc", CLANG] {
        let project = choice(compiler);
        project.sh("build/choice");
        let before = project.sh("cksum build/*");
        for _ in 0..2 {
            assert_eq!(choices(&measured(&project, &["build/choice", "--", "x"])), [1, 0]);
            assert_eq!(
                choices(&measured(&project, &["run", "build/choice", "--work", "work"])),
                [0, 1]
            );
        }
        assert_eq!(project.sh("cksum build/*"), before);
    }
}

#[test]
fn objects_serves_a_projects_own_test_command() {
    let project = choice("gcc");
    project.write("src/idle.c", "int idle(void) { return 1; }\n");
    project.write(
        "build/Makefile",
        "check: idle.o\n\t./choice\n\t./choice x\nidle.o:\n\tgcc --coverage -c ../src/idle.c\n",
    );
    project.sh("build/choice");
    let coverage =
        measured(&project, &["run", "make", "--objects", "build", "--", "-C", "build", "check"]);
    assert_eq!(choices(&coverage), [1, 1]);
    assert_eq!(lines(&coverage, "src/idle.c")[&1], 0);
}

#[test]
fn a_failing_program_keeps_its_counts_and_exits_1() {
    let project = choice("gcc");
    let arguments = ["coverage", "sh", "--json", "-", "--", "-c", "build/choice; exit 3"];
    assert_eq!(choices(&project.wb(&arguments).exits(1).says("status 3").json()), [0, 1]);
    measured(&project, &["sh", "--expect-exit", "3", "--", "-c", "build/choice; exit 3"]);
}

#[test]
fn a_program_without_counts_is_not_measured() {
    let project = choice("gcc");
    project.sh("build/choice; gcc src/choice.c -o plain");
    project
        .wb(&["coverage", "./plain", "--objects", "build"])
        .exits(2)
        .says("built with --coverage");
    let ran = project.wb(&["coverage", "./plain", "build/choice", "--json", "-"]).exits(2);
    assert_eq!(paths(&ran.says("./plain wrote no coverage counts").json()), ["src/choice.c"]);
}

#[test]
fn several_targets_say_which_reaches_a_line() {
    let project = choice("gcc");
    project.write("with.sh", "#!/bin/sh\nbuild/choice x\n").sh("chmod +x with.sh");
    let coverage = measured(&project, &["./with.sh", "build/choice"]);
    assert_eq!(coverage["tests"], json!(["./with.sh", "build/choice"]));
    let reach = json!([[1, 0], [1, 1], [2, 0], [2, 1], [3, 0], [5, 1], [6, 0], [6, 1]]);
    assert_eq!(file(&coverage, "src/choice.c")["line_tests"], reach);
}

#[test]
fn only_keeps_apart_the_counts_of_programs_that_share_an_object() {
    for (compiler, linking) in [("gcc", "-static"), (CLANG, "")] {
        let project = choice(compiler);
        project.sh(&format!("{compiler} {linking} --coverage build/choice.o -o build/test_choice"));
        let script = "build/choice; build/test_choice x; sh -c 'build/choice; build/test_choice x'";
        let only = |glob| choices(&measured(&project, &["sh", "--only", glob, "--", "-c", script]));
        assert_eq!([only("test_*"), only("choice"), only("*choice")], [[2, 0], [0, 2], [2, 2]]);
        let none = project.wb(&["coverage", "sh", "--only", "other", "--", "-c", script]);
        none.exits(2).says("matches none of the programs that ran");
    }
}
