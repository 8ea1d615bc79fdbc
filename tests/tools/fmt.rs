//! `nurl fmt`. The rules themselves are tested beside the formatter.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::{NURL, Project, Ran};

const ROUGH: &str = "@ main→i{\n  (nurl_println `é`)// hello\n\n\n0}";
const CANONICAL: &str = "@ main → i {\n    ( nurl_println `é` )  // hello\n\n    0 }\n";

#[test]
fn a_file_or_standard_input_is_printed_and_left_alone() {
    let project = Project::new();
    project.write("a b.nu", ROUGH);
    assert_eq!(project.nurl(&["fmt", "a b.nu"]).exits(0).stdout, CANONICAL);
    assert_eq!(project.read("a b.nu"), ROUGH);
    for args in [&["fmt"][..], &["fmt", "-"], &["fmt", "--stdin"]] {
        let input = File::open(project.path("a b.nu")).unwrap();
        assert_eq!(Ran::of(project.command(NURL).args(args).stdin(input)).stdout, CANONICAL);
    }
}

#[test]
fn check_names_what_write_then_mends() {
    let project = Project::new();
    project.write("good.nu", CANONICAL).write("src/rough.nu", ROUGH).write("notes.txt", ROUGH);
    project.write("deps/theirs.nu", ROUGH).write(".hidden/old.nu", ROUGH);
    project.write("mine.nu", format!("// nurl fmt: off\n{ROUGH}"));
    let ran = project.nurl(&["fmt", "--check", "."]).exits(1);
    assert_eq!((&*ran.stdout, &*ran.stderr), ("", "src/rough.nu: not formatted\n"));
    project.nurl(&["fmt", "--write", "."]).exits(0);
    project.nurl(&["fmt", "--check", "."]).exits(0);
    assert_eq!(project.read("src/rough.nu"), CANONICAL);
    for untouched in ["notes.txt", "deps/theirs.nu", ".hidden/old.nu", "mine.nu"] {
        assert!(project.read(untouched).ends_with(ROUGH));
    }
}

#[test]
fn writing_keeps_a_files_mode_and_links_to_it() {
    let project = Project::new();
    project.write("real.nu", ROUGH);
    fs::set_permissions(project.path("real.nu"), Permissions::from_mode(0o700)).unwrap();
    symlink("real.nu", project.path("link.nu")).unwrap();
    project.nurl(&["fmt", "--write", "link.nu"]).exits(0);
    assert_eq!(project.read("real.nu"), CANONICAL);
    assert!(project.path("link.nu").is_symlink());
    assert_eq!(project.path("real.nu").metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn a_bad_file_is_named_and_untouched_and_the_others_are_formatted() {
    let project = Project::new();
    let unclosed = "@ main→v{ `oops }";
    project.write("a.nu", unclosed).write("b.nu", b"// caf\xe9\n").write("c.nu", ROUGH);
    let ran = project.nurl(&["fmt", "--write", "."]).exits(2);
    ran.says("a.nu:1:11: error: this string is never closed").says("cannot read b.nu: ");
    assert_eq!((project.read("a.nu"), project.read("c.nu")), (unclosed.into(), CANONICAL.into()));
    assert_eq!(project.nurl(&["fmt", "a.nu"]).exits(2).stdout, "");
    project.nurl(&["fmt", "--check", "missing.nu"]).exits(2).says("missing.nu");
    project.write("empty/readme", "").nurl(&["fmt", "--check", "empty"]).exits(2).says("no .nu");
}
