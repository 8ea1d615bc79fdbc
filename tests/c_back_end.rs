//! The printed C, and the workbench on a machine that has only gcc. The corpus checks what the programs do.

mod support;

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::Value;
use support::{NURL, NURL_WB, NURLC, Project, Ran};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/examples/logstat");

fn emit(project: &Project, flags: &[&str]) -> String {
    let mut command = project.command(NURLC);
    Ran::of(command.arg("--emit=c").args(flags).arg(format!("{EXAMPLE}/main.nu"))).exits(0).stdout
}

#[test]
fn the_text_is_the_same_each_time_and_silences_no_warning() {
    let text = emit(&Project::new(), &[]);
    assert!(text == emit(&Project::new(), &[]));
    assert!(text.contains(&format!(" \"{EXAMPLE}/route.nu\"\n")), "no #line");
    assert!(!text.to_lowercase().contains("pragma") && !text.contains("#include"));
}

#[test]
fn each_part_compiles_alone_and_they_link_by_hand() {
    let project = Project::new();
    emit(&project, &["--split=3", "--split-out=part"]);
    let script = format!(
        "clang-19 -O2 -Wall -Wextra -Werror -fsyntax-only part.*.c
        for part in part.*.c; do gcc -Wall -Wextra -Werror -c $part; done
        gcc part.*.o \"$('{NURL}' runtime-path)\" -lm -o logstat
        ./logstat '{EXAMPLE}/access.jsonl'"
    );
    assert_eq!(project.sh(&script), include_str!("../docs/examples/logstat/expected.txt"));
    assert!(project.path("part.2.o").exists());
}

#[test]
fn a_compiler_that_lays_structs_out_otherwise_is_refused() {
    let project = Project::new();
    project.write("whole.c", emit(&project, &[]));
    let mut gcc = project.command("gcc");
    Ran::of(gcc.args(["-fpack-struct", "-fsyntax-only", "whole.c"]))
        .exits(1)
        .says("static assertion failed: \"the layout of ")
        .says("static assertion failed: \"the offset of value in ");
}

/// Every program on PATH, but for LLVM's.
fn hide_clang(project: &Project) {
    fs::create_dir(project.path("bin")).unwrap();
    let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect();
    for program in folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten() {
        let name = program.file_name().to_string_lossy().into_owned();
        let link = project.path("bin").join(&name);
        if !["clang", "lld", "llvm"].iter().any(|part| name.contains(part)) && !link.is_symlink() {
            symlink(program.path(), link).unwrap();
        }
    }
}

#[test]
fn without_clang_the_report_on_the_example_finds_the_same() {
    let (project, main, input) =
        (Project::new(), format!("{EXAMPLE}/main.nu"), format!("{EXAMPLE}/access.jsonl"));
    let program = ["--", &input, "--leak"];
    let with_llvm =
        project.wb(&[&["coverage", &main, "--json", "-"], &program[..]].concat()).json();

    hide_clang(&project);
    let mut command = project.command(NURL_WB);
    command.env("PATH", project.path("bin")).env_remove("CLANG").env_remove("CC");
    command.env("NURL_CACHE_DIR", project.path("cache")).args(["report", &main]).args(program);
    Ran::of(&mut command).exits(1).says("C back end").says("leak.nu:6").says("find_endpoint");
    let report = project.json("nurl-wb-report/report.json");
    assert_eq!(report["omitted"], Value::Array(Vec::new()));
    assert!(with_llvm["lines"]["covered"].as_u64() > Some(100));
    assert_eq!(report["coverage"]["files"], with_llvm["files"]);
    let functions = report["count"]["functions"].as_array().unwrap();
    let names: Vec<_> =
        functions.iter().map(|function| function["name"].as_str().unwrap()).collect();
    assert!(names.iter().any(|name| name.starts_with("vec_push[")), "{names:?}");
    assert!(names.iter().all(|name| !name.contains('$')), "{names:?}");
}
