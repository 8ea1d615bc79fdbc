//! Runs, builds, prefix trees, shards and tracefiles add up.

use crate::support::Project;
use crate::{CLANG, branches, choice, choices, file, lines, measured, paths};

#[test]
fn data_in_another_tree_finds_its_notes() {
    for compiler in ["gcc", CLANG] {
        let project = choice(compiler);
        project.sh("build/choice; GCOV_PREFIX=$PWD/deep build/choice x
                    GCOV_PREFIX=$PWD/flat GCOV_PREFIX_STRIP=99 build/choice x");
        assert_eq!(choices(&measured(&project, &["report", "build", "deep", "flat"])), [2, 1]);
        assert_eq!(
            choices(&measured(&project, &["report", ".", "build", "build/choice.gcda"])),
            [2, 1]
        );
        project
            .wb(&["coverage", "report", "flat"])
            .exits(2)
            .says("choice.gcda: found no .gcno file");
    }
}

#[test]
fn namesakes_are_told_apart_by_their_folders() {
    let project = Project::new();
    // clang gives these two the same stamp.
    project
        .write("a/util.c", "int a(void) { return 1; }\n")
        .write("b/util.c", "int b(void) { return 1; }\n");
    project
        .write("main.c", "int a(void), b(void);\nint main(void) { return a() + a() - b() - 1; }\n");
    project.sh(&format!(
        "for part in a b; do (cd $part; {CLANG} --coverage -c util.c); done
         {CLANG} --coverage main.c a/util.o b/util.o; GCOV_PREFIX=$PWD/run ./a.out"
    ));
    let coverage = measured(&project, &["report", "."]);
    assert_eq!([lines(&coverage, "a/util.c")[&1], lines(&coverage, "b/util.c")[&1]], [2, 1]);
}

#[test]
fn copies_of_notes_merge_only_where_they_mean_the_same_source() {
    let project = choice(CLANG);
    project.sh("build/choice; cp -r build shard; build/choice x; mkdir fork; cp -r build src fork");
    let coverage = measured(&project, &["report", "."]);
    assert_eq!(choices(&coverage), [1, 2]);
    assert_eq!(lines(&coverage, "fork/src/choice.c")[&2], 2);
}

#[test]
fn tracefiles_and_saved_runs_merge_with_counts() {
    let project = choice("gcc");
    project.sh(r#"build/choice
        lcov -q -c -d build --rc lcov_branch_coverage=1 -o theirs.info
        LC_ALL=C sed -i 's|^SF:.*/src/|SF:src/|' theirs.info # lcov 1 garbles the accent in the path
        "$WB" coverage report build --lcov ours.info --json shard.json --save first
        rm build/*.gcda; build/choice x"#);
    let all = measured(
        &project,
        &["report", "build", "theirs.info", "ours.info", "shard.json", "@first"],
    );
    assert_eq!(choices(&all), [1, 4]);
    assert_eq!(branches(&all, "src/choice.c", 2), [1, 4]);
    assert_eq!(file(&all, "src/choice.c")["function_counts"][0]["count"], 5);
    // The tracefiles in a folder that has counts were made from those.
    assert_eq!(choices(&measured(&project, &["report", "."])), [1, 0]);

    let elsewhere = Project::new();
    elsewhere.write("src/choice.c", crate::CHOICE).write("shard.json", project.read("shard.json"));
    elsewhere.write("shards/ours.info", project.read("ours.info"));
    assert_eq!(choices(&measured(&elsewhere, &["report", "shards", "shard.json"])), [0, 2]);
}

#[test]
fn a_function_that_ifdef_moves_is_one_function() {
    let project = Project::new();
    project.write(
        "f.c",
        "#ifdef FAST\nint f(void) { return 0; }\n#else\nint f(void) { return 0; }\n#endif\nint main(void) { return f(); }\n",
    );
    project.sh(
        "gcc --coverage -DFAST f.c -o fast; gcc --coverage f.c -o slow; ./fast; ./slow; ./slow",
    );
    let coverage = measured(&project, &["report", "."]);
    assert_eq!(Vec::from_iter(lines(&coverage, "f.c")), [(2, 1), (4, 2), (6, 3)]);
    assert_eq!(coverage["functions"]["total"], 2);
    assert_eq!(file(&coverage, "f.c")["function_counts"][0]["count"], 3);
}

#[test]
fn an_object_that_never_ran_counts_as_not_run() {
    let project = choice("gcc");
    project.write("src/idle.c", "int idle(void) {\n    return 1;\n}\n");
    project.sh("cd build; gcc --coverage -c ../src/idle.c; ./choice");
    let coverage = measured(&project, &["report", "build"]);
    assert_eq!(Vec::from_iter(lines(&coverage, "src/idle.c")), [(1, 0), (2, 0)]);
}

#[test]
fn hundreds_of_objects_are_all_read() {
    let project = choice(CLANG);
    project.sh("build/choice");
    for copy in 0..400 {
        project.write(&format!("{copy}/src/choice.c"), crate::CHOICE);
        for name in ["build/choice.gcno", "build/choice.gcda"] {
            project.write(&format!("{copy}/{name}"), std::fs::read(project.path(name)).unwrap());
        }
    }
    let coverage = measured(&project, &["report", "."]);
    assert_eq!(paths(&coverage).len(), 401);
    assert_eq!(coverage["branches"], serde_json::json!({"total": 802, "covered": 401}));
}
