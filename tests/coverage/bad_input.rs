//! What is wrong is named, the rest is reported, and nothing is lost.

use std::fs;

use crate::support::Project;
use crate::{CHOICE, CLANG, choice, choices, lines, measured, paths};

#[test]
fn a_bad_file_is_named_and_the_rest_is_reported() {
    let project = choice("gcc");
    project.write("src/other.c", CHOICE);
    project
        .sh("cd build; ./choice; gcc --coverage -c ../src/other.c; gcc --coverage other.o; ./a.out
                mkdir ../good; cp other.gc* ../good");
    for (damage, message) in [
        ("truncate -s -9 other.gcda", "other.gcda: the file is truncated"),
        ("truncate -s -9 other.gcno", "other.gcno: the file is truncated"),
        (": > other.gcda", "other.gcda: the file is empty"),
        (": > other.gcno", "other.gcno: the file is empty"),
        ("echo some text > other.gcda", "other.gcda: not a .gcda file"),
        (
            "printf 'oncg*47A0000' > other.gcno",
            "other.gcno: format version `A74*` is not supported",
        ),
        ("cp choice.gcda other.gcda", "other.gcda: stale: these counts come from another build"),
    ] {
        project.sh(&format!("cd build; cp ../good/* .; {damage}"));
        let before = project.sh("cksum build/*");
        let coverage = project
            .wb(&["coverage", "report", "build", "--json", "-"])
            .exits(2)
            .says(message)
            .json();
        assert_eq!(paths(&coverage), ["src/choice.c"], "{damage}");
        assert_eq!(choices(&coverage), [0, 1]);
        project.wb(&["coverage", "report", "build", "--keep-going"]).exits(0).says(message);
        assert_eq!(project.sh("cksum build/*"), before);
    }
}

#[test]
fn counts_from_before_a_rebuild_are_called_stale() {
    let project = choice("gcc");
    project.sh("cd build; ./choice; mv choice.gcda old; gcc --coverage -c ../src/choice.c; mv old choice.gcda");
    project
        .wb(&["coverage", "report", "build", "--keep-going"])
        .exits(2)
        .says("from another build");
    project.wb(&["coverage", "gcov", "build/choice.gcda"]).exits(2).says("from another build");
}

#[test]
fn no_data_is_never_a_percentage() {
    let project = choice("gcc");
    project.write("old.info", "kept").write("blank.info", "").write("cut.json", "{");
    for (input, message) in [
        ("src", "found no .gcda file"),
        ("build", "1 .gcno file(s) but no .gcda file"),
        ("blank.info", "blank.info: the file is empty"),
        ("cut.json", "cut.json: not a complete"),
        ("missing", "missing: No such file"),
    ] {
        let ran = project
            .wb(&["coverage", "report", input, "--keep-going", "--lcov", "old.info"])
            .exits(2)
            .says(message);
        assert_eq!(ran.stdout, "");
        assert_eq!(project.read("old.info"), "kept");
    }
    project.sh("build/choice");
    project.wb(&["coverage", "report", "build", "--include", "nothing"]).exits(2).says("--include");
}

#[test]
fn an_output_never_replaces_an_input() {
    let project = choice("gcc");
    project.sh("build/choice; \"$WB\" coverage report build --lcov all.info");
    let before = project.sh("cksum build/* src/* all.info");
    for output in ["build/choice.gcda", "all.info", "src/choice.c"] {
        project
            .wb(&["coverage", "report", "build", "all.info", "--lcov", output])
            .exits(2)
            .says("also an input");
    }
    assert_eq!(project.sh("cksum build/* src/* all.info"), before);
}

#[test]
fn pipes_are_read_and_written_in_place() {
    let project = choice("gcc");
    project.sh(r#"build/choice; mkfifo pipe; cat pipe > received &
        "$WB" coverage report build --lcov - | "$WB" coverage report /dev/stdin --lcov pipe; wait; test -p pipe"#);
    assert!(project.read("received").contains("SF:src/choice.c\n"));
}

#[test]
fn a_negative_count_is_named_and_a_huge_one_is_kept() {
    let project = choice(CLANG);
    project.sh("build/choice");
    // After the header, the function's record and the counters' tag and length.
    let set_counters = |values: [i64; 2]| {
        let mut data = fs::read(project.path("build/choice.gcda")).unwrap();
        data.splice(40..56, values.into_iter().flat_map(i64::to_le_bytes));
        project.write("build/choice.gcda", data);
    };
    set_counters([5 << 32, 5 << 32]);
    assert_eq!(choices(&measured(&project, &["report", "build"])), [5 << 32, 5 << 32]);

    set_counters([-1, -1]);
    let ran = project.wb(&["coverage", "report", "build", "--json", "-"]).exits(0);
    assert_eq!(choices(&ran.says("src/choice.c:3: a negative count is read as 0").json()), [0, 0]);
}

#[test]
fn sources_may_be_read_only_and_not_utf8() {
    let project = Project::new();
    project.write("old.c", b"/* d\xe9j\xe0 vu */\r\nint main(int n) {\r\n  if (n > 5)\r\n    n = 1; /* \xff */\r\n  return 0; /* LCOV_EXCL_LINE */\r\n}\r\n");
    project.sh("gcc --coverage old.c; ./a.out; chmod a-w * .");
    let before = project.sh("ls -A");
    assert_eq!(
        Vec::from_iter(lines(&measured(&project, &["report", "."]), "old.c")),
        [(2, 1), (3, 1), (4, 0)]
    );
    project
        .wb(&["coverage", "report", ".", "--uncovered", "--html", "-"])
        .exits(0)
        .says("4 |     n = 1; /* \u{fffd} */\n");
    assert_eq!(project.sh("ls -A; chmod u+w ."), before);
}
