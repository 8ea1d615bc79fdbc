//! `nurl-wb report` and `doctor` on C programs, checked against callgrind, GNU time and gcov.

mod support;

use serde_json::Value;
use support::{NURL_WB, Project, Ran, knobs, oracles};

fn report(project: &Project, options: &[&str], status: i32) -> (Ran, Value) {
    let ran = project.wb(&[&["report", "./knobs", "--out", "out"], options].concat()).exits(status);
    (ran, project.json("out/report.json"))
}

fn omission<'a>(report: &'a Value, kind: &str) -> &'a Value {
    assert!(report[kind].is_null());
    report["omitted"].as_array().unwrap().iter().find(|omission| omission["kind"] == kind).unwrap()
}

#[test]
fn the_figures_agree_with_callgrind_gnu_time_and_gcov() {
    let project = knobs::project("");
    project.sh("clang-19 -gdwarf-4 --coverage -c knobs.c; clang-19 --coverage knobs.o -o knobs");
    let (_, report) = report(&project, &["--env", "MIB=24"], 0);

    assert!(!project.path("knobs.gcda").exists(), "the report's runs added to the user's counts");

    let command = "env MIB=24 ./knobs";
    oracles::assert_peak_rss(&project, command, &report["mem"]);
    oracles::assert_own_instructions(
        &project,
        command,
        &report["count"],
        &[("steady", "steady"), ("extra", "extra")],
    );
    project.sh(&format!("rm knobs.gcda; {command}"));
    oracles::assert_line_coverage(&project, "knobs.gcda", &report["coverage"]);
}

#[test]
fn a_leak_leads_the_summary_and_sections_that_do_not_apply_say_why() {
    let project = knobs::project("");
    let (ran, report) = report(&project, &["--env", "LEAK=77", "--prepare", "echo >> runs"], 1);
    assert!(ran.stdout.lines().nth(2).unwrap().starts_with("problem   Leaks"), "{}", ran.stdout);
    ran.says(&format!("lose at knobs.c:{}", knobs::line("LEAK"))).says("out/index.html");
    assert_eq!(
        (&report["kind"], &report["verdict"], &report["leakgate"]["leaked_bytes"]),
        (&"report".into(), &"fail".into(), &77.into())
    );
    assert_eq!(report["runs"], project.read("runs").len());

    let page = project.read("out/index.html");
    for (kind, advice) in
        [("coverage", "--coverage"), ("sanitize", "-fsanitize"), ("compare", "NURL")]
    {
        assert!(omission(&report, kind)["reason"].as_str().unwrap().contains(advice));
        let row =
            page.split(&format!("<div id=\"{kind}\">")).nth(1).unwrap().lines().next().unwrap();
        assert!(row.contains(advice), "{row}");
    }
    assert!(!page.contains("src=") && !page.contains("href=\"http"));
}

#[test]
fn a_log_shows_progress_and_a_saved_report_is_drawn_again_with_its_trend() {
    let project = knobs::project("");
    let options = ["--skip", "sanitize,coverage,compare", "--save", "nightly", "--env"];
    let (ran, _) = report(&project, &[&options[..], &["LEAK=5"]].concat(), 1);
    ran.says("measuring 1 of 4: run\n").says("measuring 4 of 4: instructions\n");
    report(&project, &[&options[..], &["LEAK=9"]].concat(), 1);
    let page = project.read("out/index.html");
    assert!(page.contains("5 B to 9 B"));

    project.sh("rm knobs");
    project.wb(&["report", "@nightly", "--out", "again"]).exits(1).says("9 bytes in 1 block");
    assert_eq!(project.read("again/index.html"), page);
    project.wb(&["report", "out/report.json", "--out", "out"]).exits(1);
    project.wb(&["report", "out/report.json", "--json", "out/report.json"]).exits(2);
}

#[test]
fn coverage_is_narrowed_to_the_changed_lines() {
    let project = Project::new();
    project.write("a.c", "int main(void) {\n  return 0;\n}\n");
    project.sh("git init -q; git add a.c; git -c user.name=t -c user.email=t@t commit -qm a");
    project.write("a.c", "int main(void) {\n  volatile int added = 1;\n  return 0;\n}\n");
    project.sh("gcc --coverage a.c -o a");
    let skip = "leakgate,count,mem";
    let ran = project.wb(&["report", "./a", "--skip", skip, "--diff", "HEAD"]);
    ran.exits(0).says("of lines changed since HEAD ran (1/1)");
}

#[test]
fn a_crash_is_a_finding_and_keeps_what_could_be_measured() {
    let project = knobs::project("");
    let (ran, report) = report(&project, &["--env", "CRASH=1", "--env", "MIB=8"], 1);
    ran.says("SIGSEGV");
    assert_eq!(report["crash"]["stack"][0]["line"], knobs::line("CRASH"));
    assert_eq!(report["mem"]["peak_heap_bytes"], (8 << 20) + 1);
    assert_eq!(omission(&report, "count")["outcome"], "fail");
}

#[test]
fn a_hang_is_waited_for_once() {
    let report = Project::new()
        .wb(&["report", "sleep", "--timeout", "0.2", "--json", "-", "--", "60"])
        .exits(1)
        .json();
    assert_eq!(report["runs"], 1);
}

#[test]
fn one_section_that_cannot_measure_is_exit_2_and_loses_no_other() {
    let project = knobs::project("");
    let second_run_fails = "echo >> runs; test $(wc -l < runs) != 2 || { echo disk full; false; }";
    let (ran, report) =
        report(&project, &["--prepare", second_run_fails, "--skip", "sanitize,coverage"], 2);
    ran.says("disk full");
    assert_eq!(omission(&report, "leakgate")["outcome"], "unmeasured");
    assert!(report["count"]["instructions"].as_u64() > Some(200_000) && report["mem"].is_object());
}

#[test]
fn static_and_sanitized_programs_get_what_applies() {
    for (flags, absent, present) in
        [("-static", "leakgate", "count"), ("-fsanitize=address", "coverage", "sanitize")]
    {
        let (_, report) = report(&knobs::project(flags), &[], 0);
        assert_eq!(omission(&report, absent)["outcome"], "pass");
        assert!(report[present].is_object() && report["mem"]["peak_rss_bytes"].is_u64());
    }
}

#[test]
fn every_run_reads_the_whole_of_a_piped_input() {
    let project = Project::new();
    project.write("data", "1\n2\n3\n");
    for feed in ["cat data |", "< data"] {
        project.sh(&format!("rm -f seen; {feed} \"$WB\" report tee --out out -- -a seen"));
        let runs = project.json("out/report.json")["runs"].as_u64().unwrap() as usize;
        assert!(runs > 1);
        assert_eq!(project.read("seen"), project.read("data").repeat(runs));
    }
}

#[test]
fn markup_in_names_and_source_stays_text() {
    let project = Project::new();
    let source = "#include <stdlib.h>\nvoid *volatile p;\nint main(void) { p = malloc(5); p = 0; } /* </script><xss>\x1b[2J */\n";
    project.write("<xss a=\"'>.c", source).sh("gcc -g --coverage ./*.c -o '<xss>'");
    let ran = project.wb(&["report", "./<xss>", "--out", "out", "--", "<xss>\x1b[2J"]).exits(1);
    let page = project.read("out/index.html");
    assert!(page.contains("&lt;/script&gt;&lt;xss&gt;") && !page.contains("<xss"));
    assert!(!ran.stdout.contains('\x1b') && !ran.stderr.contains('\x1b'));
}

#[test]
fn doctor_finds_each_gap_and_its_cure() {
    let project = Project::new();
    let ability = |diagnosis: &Value, name: &str| {
        diagnosis["abilities"]
            .as_array()
            .unwrap()
            .iter()
            .find(|ability| ability["name"] == name)
            .unwrap()
            .clone()
    };
    project.sh("mkdir bin; ln -s /bin/true bin/true; ln -s /bin/true bin/apt-get");
    let mut bare = project.command(NURL_WB);
    let bare = Ran::of(
        bare.args(["doctor", "--json", "-"]).env("PATH", project.path("bin")).env_remove("CLANG"),
    )
    .exits(1)
    .json();
    assert!(
        ability(&bare, "NURL builds")["fix"]
            .as_str()
            .unwrap()
            .starts_with("sudo apt-get install clang-19")
    );
    assert_eq!(ability(&bare, "valgrind counter")["fix"], "sudo apt-get install valgrind");
    assert_eq!(ability(&bare, "leak checks")["works"], true);
    assert_eq!(
        ability(&project.wb(&["doctor", "--json", "-"]).json(), "valgrind counter")["works"],
        true
    );
}
