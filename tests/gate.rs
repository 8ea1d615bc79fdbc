//! `nurl-wb gate`: each gate passes, fails, and refuses to judge what it cannot measure.

mod support;

use serde_json::Value;
use support::{NURL_WB, Project, Ran, knobs};

fn configure(project: &Project, keys: &str) {
    project.write("nurl-wb.toml", format!("[target.app]\nprogram = \"./knobs\"\n{keys}\n"));
}

/// The only check of a run that ends with `status`.
#[track_caller]
fn judged(project: &Project, keys: &str, status: i32) -> Value {
    configure(project, keys);
    let run = project.wb(&["gate", "--json", "-"]).exits(status).json();
    assert_eq!(run["verdict"], ["pass", "fail", "unmeasured"][status as usize]);
    run["checks"][0].clone()
}

#[track_caller]
fn assert_blames(check: &Value, mark: &str) {
    let stack = check["findings"][0]["stack"].as_array().unwrap();
    let own = stack
        .iter()
        .find(|frame| frame["file"].as_str().is_some_and(|file| file.ends_with("knobs.c")));
    assert_eq!(own.unwrap()["line"], knobs::line(mark), "{check:#}");
}

#[track_caller]
fn assert_summary(check: &Value, text: &str) {
    assert!(check["summary"].as_str().unwrap().contains(text), "{}", check["summary"]);
}

#[test]
fn memgate_explains_a_broken_budget() {
    let project = knobs::project("");
    judged(&project, "memgate = { budget = \"16MiB\" }", 0);
    assert_blames(
        &judged(&project, "env = { MIB = 20 }\nmemgate = { budget = \"16MiB\" }", 1),
        "HOLD",
    );
    assert_summary(
        &judged(&project, "only = \"absent\"\nmemgate = { budget = \"16MiB\" }", 2),
        "matches none",
    );
}

#[test]
fn memory_growth_needs_a_baseline_of_the_same_command() {
    let project = knobs::project("");
    let keys = |mebibytes: u32| {
        format!("env = [\"MIB={mebibytes}\"]\nmemgate = {{ max-growth = \"10%\" }}")
    };
    assert_summary(&judged(&project, &keys(40), 2), "--update-baseline");
    project.wb(&["gate", "--update-baseline"]).exits(0).says("nurl-wb.baseline.json");
    let recorded = project.read("nurl-wb.baseline.json");
    judged(&project, &keys(42), 0);
    judged(&project, &keys(48), 1);
    assert_summary(
        &judged(&project, &format!("args = [\"other\"]\n{}", keys(40)), 2),
        "the baseline is of `./knobs`",
    );

    configure(&project, "env = { CRASH = 1 }\nmemgate = { max-growth = \"10%\" }");
    project.wb(&["gate", "--update-baseline"]).exits(1);
    assert_eq!(project.read("nurl-wb.baseline.json"), recorded);
    project
        .write("nurl-wb.baseline.json", "<<<<<<< HEAD\n")
        .wb(&["gate"])
        .exits(2)
        .says("nurl-wb.baseline.json")
        .says("delete it and run");
}

#[test]
fn leakgate_names_the_line() {
    let project = knobs::project("");
    judged(&project, "leakgate = {}", 0);
    let check = judged(&project, "env = { LEAK = 77 }\nleakgate = {}", 1);
    assert_eq!(check["measurement"]["leaked_bytes"], 77);
    assert_blames(&check, "LEAK");
    project.write("known.supp", "leak:lose\n");
    judged(&project, "env = { LEAK = 77 }\nleakgate = { suppressions = \"known.supp\" }", 0);
    assert_summary(
        &judged(&project, "build = \"gcc -static knobs.c -o knobs\"\nleakgate = {}", 2),
        "static",
    );
}

#[test]
fn sanitize_needs_an_instrumented_program() {
    let project = knobs::project("-fsanitize=address");
    judged(&project, "sanitize = {}", 0);
    assert_blames(&judged(&project, "env = { OVERFLOW = 1 }\nsanitize = {}", 1), "OVERFLOW");
    assert_summary(
        &judged(&project, "build = \"gcc knobs.c -o knobs\"\nsanitize = {}", 2),
        "-fsanitize",
    );
}

#[test]
fn instruction_growth_names_the_function() {
    let project = knobs::project("");
    let keys = |rounds: u32| {
        format!("env = {{ ROUNDS = \"{rounds:05}\" }}\ninstructions = {{ max-growth = \"0.5%\" }}")
    };
    judged(&project, &keys(0), 2);
    project.wb(&["gate", "--update-baseline"]).exits(0);
    judged(&project, &keys(0), 0);
    assert_eq!(judged(&project, &keys(2500), 1)["findings"][0]["stack"][0]["function"], "extra");
    assert_summary(
        &judged(&project, "instructions = { max-growth = \"50%\", counter = \"valgrind\" }", 2),
        "valgrind counter",
    );
    assert_summary(&judged(&project, "instructions = { budget = 200_000 }", 1), "over the budget");
    assert_summary(&judged(&project, "instructions = { max-split-penalty = \"1%\" }", 2), "NURL");
}

#[test]
fn growth_inside_a_library_is_blamed_on_its_caller() {
    let project = Project::new();
    let build = |rounds: u32| {
        let source = format!(
            "#include <stdlib.h>
            void steady(void) {{ for (int i = 0; i < 9000; i++) free(malloc(8)); }}
            void churn(void) {{ for (int i = 0; i < {rounds}; i++) free(malloc(8)); }}
            int main(void) {{ steady(); churn(); }}"
        );
        project.write("churn.c", source).sh("gcc -g -fno-builtin churn.c -o knobs");
    };
    let keys = "instructions = { max-growth = \"5%\" }";
    build(1);
    configure(&project, keys);
    project.wb(&["gate", "--update-baseline"]).exits(0);
    build(3000);
    let findings = &judged(&project, keys, 1)["findings"];
    let frame = &findings[0]["stack"][0];
    assert_eq!((&frame["function"], &frame["line"]), (&"churn".into(), &3.into()));
    assert_eq!(findings.as_array().unwrap().len(), 1, "{findings:#}");

    let listing = project.wb(&["perf", "count", "./knobs"]).exits(0).stdout;
    let (_, charged) = listing.split_once("your function").expect("a table of own functions");
    let rows: Vec<_> = charged.lines().skip(1).take(2).collect();
    assert!(rows[0].contains("steady") && rows[1].contains("churn"), "{listing}");

    project.sh("strip --strip-debug knobs");
    assert_summary(&judged(&project, keys, 1), "With debug info");
}

#[test]
fn a_program_s_output_can_be_hidden() {
    let project = knobs::project("");
    let shows_output = |flags: &[&str]| {
        let ran = project.wb(&[&["perf", "count", "./knobs"], flags].concat()).exits(0);
        ran.stdout.lines().any(|line| line == "done")
    };
    assert!(shows_output(&[]) && !shows_output(&["--hide-output"]));
}

#[test]
fn coverage_is_of_this_run_alone() {
    let project = knobs::project("--coverage");
    judged(&project, "env = { LEAK = 1 }\ncoverage = { fail-under = 75 }", 0);
    let check = judged(&project, "coverage = { fail-under = \"75%\", include = [\"*.c\"] }", 1);
    assert_eq!(check["findings"][0]["kind"], "uncovered-lines");
    assert_summary(
        &judged(&project, "build = \"gcc knobs.c -o knobs\"\ncoverage = { fail-under = 50 }", 2),
        "--coverage",
    );
}

#[test]
fn every_gate_judges_only_the_tests_under_make_check() {
    let project = knobs::project("");
    project.write(
        "Makefile",
        "test_plain: ; gcc -g --coverage knobs.c -o $@\n\
         test_asan: ; gcc -g -fsanitize=address knobs.c -o $@\n\
         check: ; LEAK=9 MIB=80 ./knobs && ./$(TEST)\n",
    );
    let config = |env: &str| {
        let target = |name: &str| {
            format!(
                "[target.{name}]\nbuild = \"make test_{name}\"\nprogram = \"make\"\nargs = [\"check\", \"TEST=test_{name}\"]\nonly = \"test_*\"\nenv = {{ {env} }}\n"
            )
        };
        let plain = "memgate = { budget = \"16MiB\" }\nleakgate = {}\ninstructions = { budget = 3_000_000 }\ncoverage = { objects = \".\", fail-under = 50 }\n";
        format!("{}{plain}{}sanitize = {{}}\n", target("plain"), target("asan"))
    };
    project.write("nurl-wb.toml", config("")).wb(&["gate"]).exits(0).says("5 gates passed");
    project.write(
        "nurl-wb.toml",
        config("LEAK = 5, MIB = 20, ROUNDS = 500000").replace("= 50 ", "= 99 "),
    );
    project.wb(&["gate"]).exits(1).says("5 of 5 gates failed");
}

#[test]
fn every_gate_judges_only_what_it_is_told_to_under_cargo_test() {
    let project = knobs::project("-fsanitize=address");
    project.write(
        "Cargo.toml",
        "[package]\nname = \"unit\"\nedition = \"2021\"\n[lib]\ndoctest = false\n[workspace]\n",
    );
    project.write(
        "src/lib.rs",
        r#"#[test]
        fn test() {
            if std::env::var_os("OVERFLOW").is_some() {
                std::hint::black_box(vec![1u8; 40 << 20]);
                (0..1_000_000).for_each(|round| drop(std::hint::black_box(round)));
                std::mem::forget(vec![1u8; 77]);
            }
            std::env::var("CHILD").map(|child| std::process::Command::new(child).status()).ok();
        }"#,
    );
    project.sh("gcc --coverage knobs.c -o covered");
    let config = |env: &str, least: u32| {
        let cargo = "build = \"cargo test --no-run\"\nprogram = \"cargo\"\nargs = [\"test\"]";
        let env = format!("CARGO_TARGET_DIR = \"target\", {env}");
        format!(
            "[target.rust]\n{cargo}\nonly = \"unit-*\"\nenv = {{ {env} }}\n\
             memgate = {{ budget = \"16MiB\" }}\nleakgate = {{}}\ninstructions = {{ budget = 5_000_000 }}\n\
             [target.asan]\n{cargo}\nonly = \"knobs\"\nenv = {{ {env}, CHILD = \"./knobs\" }}\nsanitize = {{}}\n\
             [target.gcov]\n{cargo}\nonly = \"covered\"\nenv = {{ {env}, CHILD = \"./covered\" }}\ncoverage = {{ fail-under = {least} }}\n"
        )
    };
    project
        .write("nurl-wb.toml", config("UNUSED = 1", 50))
        .wb(&["gate"])
        .exits(0)
        .says("5 gates passed");
    project.write("nurl-wb.toml", config("OVERFLOW = 1", 99));
    project
        .wb(&["gate"])
        .exits(1)
        .says("5 of 5 gates failed")
        .says("77 bytes")
        .says("src/lib.rs:6");

    let tests = project.sh("find target/debug/deps -name 'unit-*' -perm -u+x");
    let report = project.wb(&["report", tests.trim_end(), "--skip", "count,mem,leakgate"]).exits(0);
    report.says("RUSTFLAGS=-Zsanitizer=address").says("cargo llvm-cov");
}

#[test]
fn a_broken_build_stops_only_its_own_target() {
    let project = knobs::project("");
    configure(
        &project,
        "build = \"echo no compiler; false\"\nleakgate = {}\n[target.other]\nprogram = \"knobs\"\nleakgate = {}",
    );
    project.write("sub/.keep", "");
    let ran = Ran::of(
        project.command(NURL_WB).args(["gate", "--json", "-"]).current_dir(project.path("sub")),
    );
    assert!(
        ran.stderr.contains("building app: echo no compiler; false\nno compiler\n"),
        "{}",
        ran.stderr
    );
    let run = ran.exits(2).json();
    assert_eq!(
        [&run["checks"][0]["outcome"], &run["checks"][1]["outcome"]],
        ["unmeasured", "pass"]
    );
    project.wb(&["gate", "other"]).exits(0);
    project.wb(&["gate", "oter"]).exits(2).says("app, other");
    project.wb(&["gate", "--gate", "coverage"]).exits(2).says("has a `coverage` gate");
    project.wb(&["gate", "--junit", "nurl-wb.toml"]).exits(2).says("also an input");
}

#[test]
fn a_mistake_in_the_file_is_an_error_with_its_line() {
    let project = Project::new();
    project.wb(&["gate"]).exits(2).says("no nurl-wb.toml");
    for (keys, line, cause) in [
        ("memgat = {}", 3, "unknown field `memgat`"),
        ("[target.app.memgate]\n\nbugdet = \"1MiB\"", 5, "unknown field `bugdet`"),
        ("memgate = { budget = \"64M\" }", 3, "ambiguous"),
        ("memgate = { budget = 64 }", 3, "no unit"),
        ("memgate = { max-growth = 0.05 }", 3, "fraction or a percentage"),
        ("memgate = { limit = \"1GiB\" }", 3, "could never fail"),
        ("\ninstructions = {}", 4, "could never fail"),
        ("coverage = {}", 3, "could never fail"),
        ("coverage = { fail-under = 0.9 }", 3, "fraction or a percentage"),
        ("coverage = { fail-under = 101 }", 3, "0 to 100"),
        ("coverage = { fail-under = 90, include = [\"[\"] }", 3, "glob"),
        ("leakgate = true", 3, "a table such as"),
        ("leakgate = {}\ntimeout = -1", 4, "seconds above 0"),
        ("leakgate = {}\n[target.b]\nleakgate = {}", 5, "no `program`"),
        ("", 1, "has no gate"),
    ] {
        configure(&project, keys);
        project
            .wb(&["gate", "--junit", "junit.xml"])
            .exits(2)
            .says(&format!("nurl-wb.toml:{line}: "))
            .says(cause);
        assert!(project.read("junit.xml").contains(cause), "{keys}");
    }
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let project = Project::new();
    project.write(
        "nurl-wb.toml",
        "\u{feff}# Gates\r\n\r\n[target.\"é t\"]\r\nprogram = \"true\"\r\nleakgate = {}\r\n",
    );
    let run = project.wb(&["gate", "--json", "-"]).exits(0).json();
    assert_eq!(
        (&run["checks"][0]["target"], &run["checks"][0]["defined_at"][1]),
        (&"é t".into(), &5.into())
    );
}
