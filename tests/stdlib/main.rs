//! The standard library: its programs in stdlib/tests, its examples and its reference page.

mod documentation;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::{Path, PathBuf};

use support::{NURL, NURLC, Project, Ran};

const STRICT_CC: &str = "gcc -Wall -Wextra -Werror";
const PROGRAMS: [&str; 4] = ["containers", "system", "concurrency", "oracle"];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("stdlib")
}

/// Each NURL file's path from the library's root, and its text.
fn sources_in(folder: &str) -> Vec<(String, String)> {
    let paths = fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let sources = paths.filter(|path| path.extension().is_some_and(|extension| extension == "nu"));
    let name = |path: &Path| format!("{folder}/{}", path.file_name().unwrap().display());
    sources.map(|path| (name(&path), fs::read_to_string(path).unwrap())).collect()
}

/// A project with the test programs in `tests/`.
fn project() -> Project {
    let project = Project::new();
    for (name, text) in sources_in("tests") {
        project.write(&name, text);
    }
    project
}

fn build(project: &Project, name: &str, flags: &[&str]) -> PathBuf {
    let source = format!("tests/{name}.nu");
    let mut command = project.command(NURL);
    Ran::of(command.env("CC", STRICT_CC).args(flags).args([&source, name])).exits(0);
    project.path(name)
}

fn passes(project: &Project, name: &str, flags: &[&str]) {
    let program = build(project, name, flags);
    let mut command =
        project.command(if name == "oracle" { "python3".into() } else { program.clone() });
    if name == "oracle" {
        command.arg(root().join("tests/oracle.py")).arg(program);
    }
    let folder = project.path(&format!("{name} files"));
    fs::create_dir(&folder).unwrap();
    let ran = Ran::of(command.current_dir(folder)).exits(0);
    assert!(!ran.stderr.contains("runtime error"), "{}", ran.stderr);
    assert!(ran.stdout.ends_with(" checks, 0 failed\n"), "{ran:?}");
}

#[test]
fn programs_are_clean_under_the_address_and_leak_sanitizers() {
    let project = project();
    for name in PROGRAMS {
        passes(&project, name, &["-O0", "--sanitize=address,leak"]);
    }
}

#[test]
fn threads_and_fibers_are_clean_under_the_thread_sanitizer() {
    passes(&project(), "concurrency", &["-O1", "--sanitize=thread"]);
}

#[test]
fn the_raw_core_is_right_when_optimised() {
    passes(&project(), "containers", &["-O2"]);
}

#[test]
fn programs_are_clean_as_c_under_the_undefined_behaviour_sanitizer() {
    let project = project();
    for name in PROGRAMS {
        passes(&project, name, &["--backend=c", "-O0", "--sanitize=undefined"]);
    }
    documentation::run_examples(&project, &["--backend=c", "--sanitize=undefined"]);
}

#[test]
fn the_address_sanitizer_guards_the_spare_capacity_of_a_vec() {
    let project = Project::new();
    let source = "$ `stdlib/core/vec.nu`
        unsafe @ main → i {
            : ( Vec i ) xs ( vec_iota 0 5 )
            . ( vec_data [i] xs ) + ( nurl_argc ) 3
        }";
    project.write("tests/spare.nu", source);
    let program = build(&project, "spare", &["-O0", "--sanitize=address"]);
    Ran::of(&mut project.command(&program)).exits(4);
    Ran::of(project.command(&program).arg("one further")).says("container-overflow");
}

#[test]
fn the_checker_refuses_each_misuse_of_the_raw_core() {
    let project = project();
    let misuses = project.read("tests/refused.nu").matches("\n@ ").count() - 1;
    let mut check = project.command(NURLC);
    let ran = Ran::of(check.args(["--check", "tests/refused.nu"])).exits(1);
    assert_eq!(ran.stderr.matches(" [E04").count(), misuses, "{}", ran.stderr);
}
