//! `nurl-wb run` on C, C++ and Rust programs.

use serde_json::Value;

use crate::support::{NURL_WB, Project};
use crate::{marked, project_with};

fn crashes(compile: &str) -> Project {
    let project = project_with(&["crashes.c"]);
    project.sh(&format!("{compile} -pthread crashes.c -o crashes"));
    project
}

fn run(project: &Project, how: &str) -> Value {
    project.wb(&["run", "./crashes", "--json", "-", "--", how]).exits(1).json()
}

#[test]
fn each_way_to_die_is_named_at_its_line() {
    for compile in ["gcc -g -O2", "clang-19 -g -O0 -no-pie"] {
        let project = crashes(compile);
        for (how, reason, stack) in [
            ("null", "SIGSEGV: access through a null", "load@load null_read@null_read main@null"),
            (
                "reraise",
                "SIGSEGV: access through a null",
                "load@load null_read@null_read main@null",
            ),
            ("fork", "SIGSEGV", "load@load null_read@null_read main@fork"),
            ("thread", "SIGSEGV", "load@load null_read@null_read worker@worker"),
            (
                "handler",
                "SIGSEGV",
                "load@load null_read@null_read fault_in_handler@handler main@raise",
            ),
            ("divide", "SIGFPE: integer division by zero", "main@divide"),
            ("jump", "call of an address that holds no code", "main@jump"),
            ("strlen", "SIGSEGV", "main@strlen"),
            ("assert", "Assertion `argc == 99' failed", "main@assert"),
        ] {
            let json = run(&project, how);
            assert!(json["reason"].as_str().unwrap().contains(reason), "{how}: {json}");
            assert_eq!(marked(&project, &json["stack"]), stack, "{compile}: {how}");
            assert_eq!(json["crashes"][0]["thread"].is_string(), how == "thread");
        }
    }
}

#[test]
fn the_stack_is_the_one_that_gdb_shows() {
    let project = crashes("gcc -g -O0");
    let shown = project.sh("gdb -batch -nx -ex run -ex bt --args ./crashes null 2>&1");
    let frames = shown.lines().filter(|line| line.starts_with('#'));
    let expected: Vec<_> = frames.map(|line| line.rsplit(':').next().unwrap()).collect();
    let json = run(&project, "null");
    let lines: Vec<_> =
        json["stack"].as_array().unwrap().iter().map(|f| f["line"].to_string()).collect();
    assert_eq!(lines, expected);
    assert_eq!(json["stack"][0]["inlined"], true);
}

#[test]
fn an_overflow_is_called_one_and_folds() {
    let project = crashes("gcc -g -O2");
    let json = run(&project, "overflow");
    let crash = &json["crashes"][0];
    assert_eq!(crash["kind"], "stack-overflow");
    assert!(crash["folds"][0]["times"].as_u64().unwrap() > 10_000, "{crash}");
    let stack = marked(&project, &crash["stack"]);
    assert!(stack.ends_with("main@overflow") && stack.split(' ').count() <= 5, "{stack}");
}

#[test]
fn only_a_death_is_a_crash() {
    let project = crashes("gcc -g -O2");
    let recovered =
        project.wb(&["run", "./crashes", "--json", "-", "--", "recover"]).exits(0).json();
    assert_eq!(recovered["reason"], Value::Null);
    assert_eq!(run(&project, "fail")["reason"], "the program exited with status 3");
    project.wb(&["run", "./crashes", "--expect-exit", "3", "--", "fail"]).exits(0);
}

#[test]
fn a_time_limit_shows_where_the_program_was() {
    let project = crashes("gcc -g -O2");
    let args = ["run", "./crashes", "--timeout", "2", "--json", "-", "--", "hang"];
    let json = project.wb(&args).exits(1).json();
    assert_eq!(json["crashes"][0]["kind"], "timeout");
    assert_eq!(marked(&project, &json["stack"]), "main@hang");
}

#[test]
fn children_are_followed_and_only_picks_among_them() {
    let project = crashes("gcc -g -O2");
    project.sh("cp crashes other");
    let script = "./crashes null; ./other divide; exit 0";
    let all = project.wb(&["run", "sh", "--json", "-", "--", "-c", script]).exits(1).json();
    assert_eq!(all["crashes"].as_array().unwrap().len(), 2);
    let only = |glob| project.wb(&["run", "sh", "--only", glob, "--json", "-", "--", "-c", script]);
    assert_eq!(marked(&project, &only("other").exits(1).json()["stack"]), "main@divide");
    only("nothing").exits(2);
}

#[test]
fn the_terminal_and_the_page_show_the_source() {
    let project = crashes("gcc -g -O2");
    project
        .wb(&["run", "./crashes", "--html", "page.html", "--", "divide"])
        .exits(1)
        .says("argc / zero");
    assert!(project.read("page.html").contains("@divide"));
    project.sh("strip -g crashes");
    project
        .wb(&["run", "./crashes", "--", "null"])
        .exits(1)
        .says("null_read")
        .says("no debug info");
}

#[test]
fn a_rust_panic_is_the_one_that_ended_the_program() {
    let project = project_with(&["panics.rs"]);
    project.sh("rustc -g panics.rs");
    let json = project.wb(&["run", "./panics", "--json", "-"]).exits(1).json();
    assert_eq!(json["reason"], "panic: index out of bounds: the len is 3 but the index is 7");
    assert_eq!(marked(&project, &json["stack"]), "panics::pick@pick panics::main@main");
    assert_eq!(json["stack"].as_array().unwrap().len(), 2);
}

#[test]
fn an_uncaught_exception_is_shown_where_it_was_thrown() {
    let project = Project::new();
    let source =
        "#include <stdexcept>\nint main() {\n throw std::runtime_error(\"no <b>\"); // @throw\n}";
    project.write("a.cc", source).sh("g++ -g a.cc -o a");
    let json = project.wb(&["run", "./a", "--json", "-"]).exits(1).json();
    assert_eq!(json["reason"], "exception: uncaught std::runtime_error: no <b>");
    assert_eq!(json["stack"].as_array().unwrap().len(), 1);
    assert_eq!(marked(&project, &json["stack"]), "main@throw");
}

#[test]
fn a_sanitized_program_is_not_traced_and_its_report_is_the_crash() {
    let project = crashes("gcc -g -fsanitize=address");
    project.wb(&["run", "./crashes", "--", "well"]).exits(0);
    project.wb(&["run", "sh", "--", "-c", "./crashes well"]).exits(0);
    assert!(run(&project, "divide")["reason"].as_str().unwrap().starts_with("FPE"));
}

#[test]
fn where_it_cannot_trace_it_still_runs_the_program_and_says_so() {
    let project = crashes("gcc -g -O2");
    // A process has only one tracer, and the outer `run` is first.
    let inner = ["run", "./crashes", "--json", "inner.json", "--", "null"];
    project.wb(&[&["run", NURL_WB, "--"][..], &inner].concat()).exits(1).says("ptrace was refused");
    assert_eq!(project.json("inner.json")["crashes"][0]["kind"], "SIGSEGV");
}

#[test]
fn a_program_that_stops_itself_waits_to_be_continued() {
    let script = "(until grep -q '(sh) [tT]' /proc/$$/stat; do :; done; sleep 0.1; echo woken; kill -CONT $$) &
        kill -STOP $$; echo resumed";
    Project::new()
        .wb(&["run", "sh", "--timeout", "20", "--", "-c", script])
        .exits(0)
        .says("woken\nresumed");
}
