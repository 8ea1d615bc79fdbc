//! `nurl-wb report`, `build`, `gate` and `doctor` on a NURL program.

mod support;

use support::{NURL_WB, Project, Ran, line_of, oracles};

const SOURCE: &str = include_str!("programs/primes.nu");

fn project() -> Project {
    let project = Project::new();
    project.write("primes.nu", SOURCE);
    project
}

fn line(mark: &str) -> usize {
    line_of(SOURCE, &format!("// {mark}"))
}

#[test]
fn the_figures_agree_with_callgrind_gnu_time_and_gcov() {
    let project = project();
    project
        .wb(&["report", "primes.nu", "--out", "out"])
        .exits(0)
        .says("in `ballast` and the libraries that it calls");
    let report = project.json("out/report.json");
    assert_eq!(report["omitted"], serde_json::json!([]));
    assert_eq!(report["compare"]["base"]["parts"], 1);
    assert!(report["compare"]["head"]["parts"].as_u64() > Some(1));
    assert_eq!(report["count"]["instructions"], report["compare"]["head"]["instructions"]);
    assert_eq!(project.sh("ls"), "out\nprimes.nu\n");

    project.sh(r#""$WB" build --mode perf primes.nu -o fast; "$WB" build --mode coverage primes.nu -o covered"#);
    assert_eq!(project.sh("./covered"), "168\n1\n");
    oracles::assert_line_coverage(&project, "covered.gcda", &report["coverage"]);
    oracles::assert_peak_rss(&project, "./fast", &report["mem"]);
    oracles::assert_own_instructions(&project, "./fast", &report["count"], &[("nu.main", "main")]);
}

#[test]
fn a_leak_and_a_panic_are_reported_at_their_lines() {
    let project = project();
    let leak = project
        .wb(&[
            "report",
            "primes.nu",
            "--skip",
            "compare,count,mem",
            "--json",
            "-",
            "--",
            "a",
            "b",
            "c",
        ])
        .exits(1)
        .json();
    assert_eq!(
        (&leak["leakgate"]["leaked_bytes"], &leak["leakgate"]["leaks"][0]["stack"][0]["line"]),
        (&77.into(), &line("LEAK").into())
    );

    assert_eq!(leak["sanitize"]["findings"], serde_json::json!([]), "the leak is reported twice");

    let panic = project.wb(&[
        "report",
        "primes.nu",
        "--skip",
        "compare,count,mem,leakgate",
        "--json",
        "-",
        "--",
        "a",
        "b",
        "c",
        "d",
    ]);
    let panic = panic
        .exits(1)
        .says("too many")
        .says(&format!("main at primes.nu:{}", line("PANIC")))
        .json();
    assert!(panic["coverage"]["lines"]["covered"].as_u64() > Some(0));
}

#[test]
fn a_program_that_does_not_compile_gets_its_diagnostic_once() {
    let project = Project::new();
    project.write("bad.nu", "@ main → i { ( absent ) }\n");
    let ran = project.wb(&["report", "bad.nu", "--out", "out"]).exits(2);
    assert_eq!(ran.stderr.matches("bad.nu:1:").count(), 1, "{}", ran.stderr);
    assert!(!project.path("out").exists());
    project.wb(&["build", "bad.nu"]).exits(2).says("bad.nu:1:");
}

#[test]
fn a_mode_that_does_not_build_costs_only_its_own_section() {
    let project = project();
    let no_sanitizers = "#!/bin/sh\ncase $* in *-fsanitize*) echo no runtime >&2; exit 1;; esac\nexec clang-19 \"$@\"\n";
    project.write("clang", no_sanitizers).sh("chmod +x clang");
    let mut command = project.command(NURL_WB);
    command.args(["report", "primes.nu", "--skip", "compare,count,mem,leakgate", "--json", "-"]);
    let ran = Ran::of(command.env("CLANG", project.path("clang")));
    let report = ran.exits(2).says("building side by side: 0 of 3").says("no runtime").json();
    assert_eq!(report["omitted"][0]["kind"], "sanitize");
    assert_eq!(report["crash"]["verdict"], "pass");
    assert!(report["coverage"]["lines"]["covered"].as_u64() > Some(0));
}

#[test]
fn every_gate_judges_a_nurl_target() {
    let project = project();
    let config = |args: &str, least: u32| {
        format!(
            "[target.primes]\nprogram = \"primes.nu\"\nargs = [{args}]\nmemgate = {{ budget = \"{least}MiB\" }}\nleakgate = {{}}\nsanitize = {{}}\n\
             instructions = {{ budget = 100_000_000, max-split-penalty = \"1000%\" }}\n[target.tests]\ncoverage = {{ tests = \".\", fail-under = {} }}\n",
            100 - least / 2
        )
    };
    project
        .write("nurl-wb.toml", config("", 80))
        .wb(&["gate"])
        .exits(0)
        .says("5 gates passed")
        .says("splitting costs");
    project.write("nurl-wb.toml", config(r#""a", "b", "c""#, 8).replace("100_000_000", "1_000"));
    project
        .wb(&["gate"])
        .exits(1)
        .says("5 of 5 gates failed")
        .says(&format!("lose at primes.nu:{}", line("LEAK")));
}

#[test]
fn doctor_builds_and_runs_nurl() {
    let diagnosis = Project::new().wb(&["doctor", "--json", "-"]).json();
    for ability in &diagnosis["abilities"].as_array().unwrap()[..2] {
        assert_eq!(ability["works"], true, "{ability}");
    }
}
