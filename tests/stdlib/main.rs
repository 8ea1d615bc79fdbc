//! The standard library: its programs in stdlib/tests, its examples and its reference page.

mod api;
#[path = "../support/mod.rs"]
mod support;

use std::collections::HashSet;
use std::path::PathBuf;
use std::{env, fs};

use support::{Project, Ran};

const NURL: &str = env!("CARGO_BIN_EXE_nurl");
const PROGRAMS: [&str; 5] = ["examples", "containers", "system", "concurrency", "oracle"];
const REFERENCE_HEADING: &str = "## Reference\n";

/// A project with the test programs in `tests/`, the examples among them.
fn project() -> Project {
    let project = Project::new();
    for (name, text) in api::sources_in("tests") {
        project.write(&format!("{name}.nu"), text);
    }
    project.write("tests/examples.nu", api::examples_program(&api::modules()));
    project
}

fn build(project: &Project, name: &str, flags: &[&str]) -> PathBuf {
    let source = format!("tests/{name}.nu");
    let mut command = project.command(NURL);
    Ran::of(command.env("CC", "gcc -Wall -Wextra -Werror").args(flags).args([&source, name]))
        .exits(0);
    project.path(name)
}

fn passes(project: &Project, name: &str, flags: &[&str]) {
    let program = build(project, name, flags);
    let mut command =
        project.command(if name == "oracle" { "python3".into() } else { program.clone() });
    if name == "oracle" {
        command.arg(api::root().join("tests/oracle.py")).arg(program);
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
}

#[test]
fn nine_tenths_of_the_lines_run() {
    let project = project();
    for name in PROGRAMS {
        passes(&project, name, &["-O0", "--coverage"]);
    }
    let library = ["--all", "--include", "/nurl/stdlib/**", "--fail-under", "90"];
    project.wb(&[&["coverage", "report", "."][..], &library].concat()).exits(0).says("json.nu");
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
    let mut check = project.command(env!("CARGO_BIN_EXE_nurlc"));
    let ran = Ran::of(check.args(["--check", "tests/refused.nu"])).exits(1);
    assert_eq!(ran.stderr.matches(" [E04").count(), misuses, "{}", ran.stderr);
}

#[test]
fn every_public_function_is_documented_and_called_by_a_test() {
    let modules = api::modules();
    let mut tests = api::examples_program(&modules);
    tests.extend(api::sources_in("tests").into_iter().map(|(_, text)| text));
    let called: HashSet<_> = tests.split("( ").filter_map(|it| it.split(' ').next()).collect();
    let items = || modules.iter().flat_map(|module| &module.items);
    let names = |wanted: &dyn Fn(&api::Item) -> bool| -> Vec<_> {
        items().filter(|item| wanted(item)).map(|item| &item.name).collect()
    };
    assert!(items().count() > 900);
    assert_eq!(names(&|item| item.description.is_empty()), [""; 0]);
    assert_eq!(names(&|item| item.is_function && !called.contains(item.name.as_str())), [""; 0]);
}

#[test]
fn the_reference_page_lists_exactly_the_public_names() {
    let path = api::root().join("../docs/library.md");
    let page = fs::read_to_string(&path).unwrap();
    let (introduction, listed) = page.split_once(REFERENCE_HEADING).unwrap();
    let expected = api::reference(&api::modules());
    if env::var_os("UPDATE_EXPECTED").is_some() {
        fs::write(path, format!("{introduction}{REFERENCE_HEADING}{expected}")).unwrap();
    } else {
        assert!(listed == expected, "docs/library.md is out of date: run with UPDATE_EXPECTED=1");
    }
}
