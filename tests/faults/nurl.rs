//! What NURL programs say when they die, and what the workbench finds in them.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use serde_json::Value;

use crate::support::Project;
use crate::{build, line_of, marked, project_with};

/// The signal that ended a program, and its standard error.
fn death(project: &Project, program: &str, args: &[&str], check: &str) -> (Option<i32>, String) {
    let mut command = project.command(project.path(program));
    let output = command.args(args).env("NURL_ALLOC_CHECK", check).output().unwrap();
    assert!(output.status.code().is_none_or(|code| code == 0), "{output:?}");
    (output.status.signal(), String::from_utf8(output.stderr).unwrap())
}

/// The marks of the lines that `symbolize` finds in a report, in order.
fn resolved(project: &Project, file: &str, report: &str) -> String {
    let (log, source) = (project.write("log", report).sh("$WB symbolize log"), project.read(file));
    let mark = |place: &str| {
        let line: usize = place.split([':', '\n']).next()?.parse().ok()?;
        Some(source.lines().nth(line - 1)?.rsplit_once("// @").map_or("?", |(_, mark)| mark))
    };
    log.split(&format!("{file}:")).skip(1).filter_map(mark).collect::<Vec<_>>().join(" ")
}

const BUILDS: [(&str, u32); 4] =
    [("--backend=llvm", 0), ("--backend=llvm", 3), ("--backend=c", 0), ("--backend=c", 3)];

const DEATHS: [(&str, i32, &str, &str); 4] = [
    ("panic", libc::SIGABRT, "out of <cheese>", "main@panic"),
    ("bounds", libc::SIGABRT, "index", "pick@pick main@bounds"),
    ("divide", libc::SIGABRT, "division by zero", "share@share main@divide"),
    ("null", libc::SIGSEGV, "null pointer at 0x10", "peek@peek main@null"),
];

#[test]
fn an_optimised_program_reports_its_death_and_run_agrees() {
    for (back_end, parts) in BUILDS {
        let project = project_with(&["dies.nu"]);
        build(&project, parts, &[back_end, "-O2", "--debug", "dies.nu"]);
        for (how, signal, cause, stack) in DEATHS {
            let (ended_by, report) = death(&project, "dies", &[how], "");
            assert_eq!(ended_by, Some(signal));
            assert!(report.lines().next().unwrap().contains(cause), "{report}");
            let marks: Vec<_> =
                stack.split(' ').map(|frame| frame.split_once('@').unwrap().1).collect();
            assert_eq!(resolved(&project, "dies.nu", &report), marks.join(" "), "{report}");

            let json = project.wb(&["run", "./dies", "--json", "-", "--", how]).exits(1).json();
            assert!(json["reason"].as_str().unwrap().contains(cause), "{json}");
            assert_eq!(marked(&project, &json["stack"]), stack);
        }
    }
}

#[test]
fn a_build_without_debug_info_names_its_functions_and_nothing_else() {
    let project = project_with(&["dies.nu"]);
    build(&project, 0, &["-O0", "dies.nu"]);
    let functions = |report: &str| {
        let frames = report.lines().filter(|line| line.starts_with("  #"));
        frames.map(|line| line.split(' ').nth(3).unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(functions(&death(&project, "dies", &["divide"], "").1), "share main");
    for (how, place) in
        [("overflow", "the main thread"), ("thread", "in thread "), ("fiber", "in a fiber")]
    {
        let (signal, report) = death(&project, "dies", &[how], "");
        assert_eq!(signal, Some(libc::SIGSEGV));
        assert!(report.starts_with("nurl crash: SIGSEGV: stack overflow\n"), "{report}");
        assert!(report.contains(place) && report.contains("times in a row"), "{report}");
        assert!(functions(&report).contains("descend") && report.lines().count() < 14, "{report}");
    }
    project.sh("strip dies");
    project
        .wb(&["run", "./dies", "--", "panic"])
        .exits(1)
        .says("panic: out of <cheese>\n  in dies");
}

#[test]
fn run_builds_a_source_file_and_shows_the_stack_once() {
    let project = project_with(&["dies.nu"]);
    let ran = project.wb(&["run", "dies.nu", "--json", "run.json", "--", "divide"]).exits(1);
    assert_eq!(ran.says("/ total parts").stderr, "nurl panic: division by zero\n");
    let stack = &project.json("run.json")["stack"];
    assert_eq!((marked(&project, stack), stack.as_array().unwrap().len()), (DEATHS[2].3.into(), 2));
}

#[test]
fn a_crash_can_wait_for_a_debugger() {
    let project = project_with(&["dies.nu"]);
    build(&project, 0, &["-O0", "--debug", "dies.nu"]);
    let mut command = project.command(project.path("dies"));
    let mut child =
        command.arg("divide").env("NURL_CRASH_WAIT", "1").stderr(Stdio::piped()).spawn().unwrap();
    let invitation = format!("gdb -p {}", child.id());
    let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().ends_with(&invitation)));
    let shown = project.sh(&format!("{invitation} -batch -nx -ex bt -ex continue 2>&1"));
    assert!(
        shown.contains(&format!("dies.nu:{}", line_of(&project, "dies.nu", "share"))),
        "{shown}"
    );
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGABRT));
}

#[test]
fn the_allocation_check_finds_each_misuse_and_passes_its_twin() {
    for parts in [0, 3] {
        let project = project_with(&["misuse.nu"]);
        build(&project, parts, &["-O0", "--debug", "misuse.nu"]);
        for (level, kind, lines) in [
            ("1", "double-free", "release double-free release free obtain allocate"),
            ("2", "double-free", "release double-free release free obtain allocate"),
            ("1", "heap-use-after-free", "release free obtain allocate"),
            ("2", "heap-use-after-free", "store heap-use-after-free release free obtain allocate"),
            ("1", "heap-buffer-overflow", "release free obtain allocate"),
            ("2", "heap-buffer-overflow", "store heap-buffer-overflow obtain allocate"),
        ] {
            assert_eq!(death(&project, "misuse", &[kind, "twin"], level), (None, String::new()));
            let (signal, report) = death(&project, "misuse", &[kind], level);
            assert!(
                signal.is_some() && report.starts_with(&format!("nurl alloc check: {kind}")),
                "{report}"
            );
            assert_eq!(resolved(&project, "misuse.nu", &report), lines, "{report}");
        }
        let args =
            ["run", "./misuse", "--env", "NURL_ALLOC_CHECK=1", "--json", "-", "--", "double-free"];
        let crash = &project.wb(&args).exits(1).json()["crashes"][0];
        assert_eq!(crash["kind"], "double-free");
        assert_eq!(marked(&project, &crash["related"][0]["stack"]), "release@release main@free");
    }
}

#[track_caller]
fn only_finding(project: &Project, kind: &str) -> Value {
    project.wb(&["sanitize", "./misuse", "--", kind, "twin"]).exits(0);
    let json = project.wb(&["sanitize", "./misuse", "--json", "-", "--", kind]).exits(1).json();
    assert_eq!(json["findings"].as_array().unwrap().len(), 1, "{json}");
    assert_eq!(json["findings"][0]["kind"], kind);
    json["findings"][0].clone()
}

#[test]
fn the_sanitizers_find_each_misuse_and_pass_its_twin() {
    for (back_end, parts) in BUILDS {
        let project = project_with(&["misuse.nu"]);
        build(
            &project,
            parts,
            &[back_end, "-O0", "--debug", "--sanitize=address,undefined,leak", "misuse.nu"],
        );
        for (kind, inner) in [
            ("heap-buffer-overflow", "store@store"),
            ("heap-use-after-free", "store@store"),
            ("double-free", "release@release"),
            ("direct-leak", "obtain@obtain"),
            ("stack-use-after-scope", "show@show after_scope@after_scope"),
            ("container-overflow", "show@show past_length@past_length"),
        ] {
            let stack = marked(&project, &only_finding(&project, kind)["stack"]);
            assert_eq!(stack, format!("{inner} main@{kind}"));
        }
        build(&project, parts, &[back_end, "-O0", "--debug", "--sanitize=thread", "misuse.nu"]);
        let race = only_finding(&project, "data race");
        for stack in [&race["stack"], &race["related"][0]["stack"]] {
            assert!(marked(&project, stack).starts_with("store@store"), "{race}");
        }
    }
}

#[test]
fn sanitize_builds_a_source_file_and_counts_a_panic() {
    let project = project_with(&["dies.nu"]);
    let json = project
        .wb(&["sanitize", "dies.nu", "--parts", "2", "--json", "-", "--", "divide"])
        .exits(1)
        .json();
    assert_eq!(json["sanitizers"], serde_json::json!(["address", "leak"]));
    assert_eq!(json["findings"][0]["kind"], "panic");
    assert_eq!(marked(&project, &json["findings"][0]["stack"]), DEATHS[2].3);
}

#[test]
fn a_fatal_signal_keeps_the_coverage_counts() {
    let project = project_with(&["dies.nu"]);
    build(&project, 0, &["-O0", "--coverage", "dies.nu"]);
    assert_eq!(death(&project, "dies", &["null"], "").0, Some(libc::SIGSEGV));
    let listing = project.sh("$WB coverage gcov dies.gcda");
    let count = |mark| listing.lines().find(|line| line.ends_with(mark))?.split(':').next();
    assert_eq!(
        ["@peek", "@share"].map(|mark| count(mark).map(str::trim)),
        [Some("1"), Some("#####")]
    );
}

#[test]
fn a_programs_own_backtrace_has_nurl_names_through_the_c_back_end() {
    let project = Project::new();
    let source = "@ round [A] A n → A { / n - n n }
        @ main → v { ( nurl_println_int ( round [i] ( nurl_argc ) ) ) }";
    build(project.write("main.nu", source), 2, &["--backend=c", "-O0", "main.nu"]);
    let report = death(&project, "main", &[], "").1;
    let frames = report.lines().filter(|line| line.starts_with("  #"));
    let names: Vec<_> = frames.map(|line| line.split(' ').nth(3).unwrap()).collect();
    assert_eq!(names, ["round[i]", "main"], "{report}");
}
