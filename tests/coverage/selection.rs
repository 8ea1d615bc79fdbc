//! Which files and lines count.

use crate::support::Project;
use crate::{CLANG, branches, choice, choices, lines, measured, paths};

#[test]
fn globs_pick_files_and_libraries_need_all() {
    let project = Project::new();
    let files = ["/usr/include/stdio.h", "main.c", "src/a.c", "src/deep/b.h", "test/t.c"];
    project.write(
        "all.info",
        files.map(|path| format!("SF:{path}\nDA:1,1\nend_of_record\n")).concat(),
    );
    for (options, expected) in [
        (&[][..], &files[1..]),
        (&["--all"], &files[..]),
        (&["--include", "src/**"], &files[2..4]),
        (&["--include", "./src/", "--exclude", "*.h"], &files[2..3]),
        (&["--include", "deep", "--include", "t.c"], &files[3..]),
        (&["--exclude", "*/test/*"], &files[1..4]),
        // The project's own folder is called "projé t…".
        (&["--exclude", "*proj*"], &files[1..]),
    ] {
        assert_eq!(
            paths(&measured(&project, &[&["report", "all.info"], options].concat())),
            expected,
            "{options:?}"
        );
    }
    project.wb(&["coverage", "report", "all.info", "--include", "a[b"]).exits(2).says("a[b");
}

#[test]
fn sources_are_found_after_they_move() {
    let project = choice("gcc");
    project.sh("build/choice; mkdir new; mv src new");
    let map = format!("{}=new", project.root().display());
    assert_eq!(
        paths(&measured(&project, &["report", "build", "--path-map", &map])),
        ["new/src/choice.c"]
    );
    assert_eq!(
        choices(&measured(
            &project,
            &["report", "build", "--path-map", &map, "--source-dir", "new"]
        )),
        [0, 1]
    );
    // A whole tree that moves, as a CI artefact does, needs no option.
    project.sh("mv build new");
    assert_eq!(paths(&measured(&project, &["report", "new"])), ["new/src/choice.c"]);
}

#[test]
fn markers_exclude_lines_branches_and_functions() {
    let project = Project::new();
    project.write(
        "m.c",
        "int skipped(int n) { // GCOVR_EXCL_FUNCTION
             return n;
         }
         int main(int n, char **argv) {
             if (n > 5) n++; // LCOV_EXCL_LINE
             if (n > 6) n++; // GCOVR_EXCL_BR_LINE
             // LCOV_EXCL_START
             n *= 2;
             n -= 2; // LCOV_EXCL_STOP
             if (n > 7) n++; // LCOV_EXCL_BR_START
             // LCOV_EXCL_BR_STOP
             if (n > 8) n++; // GCOVR_EXCL_START, and MY_EXCL_LINE
             return 0;
         }\n",
    );
    project.sh(&format!("{CLANG} --coverage m.c; ./a.out"));
    let ran = project.wb(&["coverage", "report", ".", "--json", "-"]).exits(0);
    let coverage = ran.says("m.c:12: this exclusion marker is never stopped").json();
    assert_eq!(Vec::from_iter(lines(&coverage, "m.c").into_keys()), [4, 6, 9, 10, 12, 13]);
    assert_eq!([6, 10, 12].map(|line| branches(&coverage, "m.c", line).len()), [0, 0, 2]);
    assert_eq!(coverage["functions"]["total"], 1);
    assert_eq!(measured(&project, &["report", ".", "--no-markers"])["lines"]["total"], 10);
}

#[test]
fn a_marker_is_found_wherever_it_lies_in_a_long_file() {
    let project = Project::new();
    let mut tracefile = String::new();
    // These straddle the end of the first piece that is searched.
    for offset in (64 << 10) - 16..=64 << 10 {
        project.write(&format!("{offset}.c"), " ".repeat(offset) + "GCOVR_EXCL_LINE\n");
        tracefile += &format!("SF:{offset}.c\nDA:1,0\nDA:2,1\nend_of_record\n");
    }
    project.write("a.info", tracefile);
    assert_eq!(measured(&project, &["report", "a.info"])["lines"]["total"], 17);
}

#[test]
fn diff_counts_what_changed_since_the_branch_parted() {
    let project = Project::new();
    let numbered =
        |count: u32| (1..=count).map(|n| format!("line {n} of some length\n")).collect::<String>();
    let names = ["é \"b\".c", "moved.c", "new.c", "same.c"];
    let counted = "DA:1,1\nDA:2,0\nDA:3,1\nDA:9,1\nend_of_record\n";
    project.write("all.info", names.map(|name| format!("SF:{name}\n{counted}")).concat());
    project.write(names[0], numbered(9)).write("old.c", numbered(20)).write("same.c", numbered(8));
    project.sh("git init -q -b main; git config user.name t; git config user.email t@example.com
        git config diff.mnemonicPrefix true; git config diff.interHunkContext 9
        git add .; git commit -qm base; git checkout -qb topic
        git mv old.c moved.c; sed -i '3s/^/++ /' moved.c; git commit -qam move
        git checkout -q main; sed -i 1s/^/theirs/ same.c; git commit -qam later; git checkout -q topic");
    project
        .wb(&["coverage", "report", "all.info", "--diff", "HEAD", "--fail-under", "100"])
        .exits(0)
        .says("No code has changed");

    project.sh("sed -i '2s/^/x/; 5d' é*; touch new.c");
    let coverage = measured(&project, &["report", "all.info", "--diff", "main"]);
    assert_eq!(paths(&coverage), ["moved.c", "new.c", names[0]]);
    assert_eq!(Vec::from_iter(lines(&coverage, names[0])), [(2, 0)]);
    assert_eq!(Vec::from_iter(lines(&coverage, "moved.c")), [(3, 1)]);
    assert_eq!(lines(&coverage, "new.c").len(), 4);
    project
        .wb(&["coverage", "report", "all.info", "--diff", "main", "--fail-under", "70"])
        .exits(1)
        .says("66.66% (4/6)");
    project
        .wb(&["coverage", "report", "all.info", "--diff=--output=x"])
        .exits(2)
        .says("--output=x");
    assert!(!project.path("x").exists());
}

#[test]
fn a_pattern_may_start_from_the_current_folder_where_the_root_is_another() {
    let project = choice("gcc");
    project.sh("build/choice");
    for pattern in ["./src", "src", "src/*.c", "./choice.c"] {
        let options = ["report", "build", "--source-dir", "src", "--include", pattern];
        assert_eq!(paths(&measured(&project, &options)), ["choice.c"], "{pattern}");
    }
}
