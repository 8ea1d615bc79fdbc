//! `nurl test`, and the workbench's commands that take the same tests.

use serde_json::json;

use crate::support::{Project, Ran};

const MIXED: &str = "\
$ `stdlib/std/testing.nu`
: Point { i x s name }
: | Shape { Dot Line Point ?i }
: ~ i runs 0
@ test_first_is_alone → v { = runs + runs 1 ( assert_eq runs 1 ) }
@ test_second_is_alone → v { = runs + runs 1 ( assert_eq [i] runs 1 ) }
@ test_texts → v { ( assert_eq ( string_from `a` ) `a` ) ( assert_ne [s | `a b`] [s | `a` `b`] ) }
@ test_shapes → v {
    ( nurl_println `<&> \x1b[31mred` )
    ( assert_eq @ Shape { Line @ Point { -1 `a\\n` } @ ?i { T 2 } } Dot )
}
@ test_message → v { ( assert > 1 2 `one is less` ) }
@ test_near → v { ( assert_near 1.0 1.5 0.25 ) }
@ test_calm → v { ( assert_panics `zero` \\ → v {} ) }
@ test_false → b { F }
@ test_status → i { 256 }
@ test_error → !v s { @ !v s { F `why` } }
@ test_some → ?String { @ ?String { T ( string_from `a` ) } }
@ test_helper i n → v { ( panic `a helper is no test` ) }
@ main → i { ( panic `main is no test` ) }
";

fn verdicts(ran: &Ran) -> Vec<String> {
    let lines = ran.stdout.lines().take_while(|line| !line.is_empty());
    let mut verdicts: Vec<_> =
        lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    verdicts.sort();
    verdicts
}

#[test]
fn each_test_has_its_own_process_and_a_failure_shows_its_line_and_values() {
    let project = Project::new();
    project.write("a é.nu", MIXED);
    let ran = project.nurl(&["test", "--junit", "out.xml"]).exits(1).says("4 passed, 7 failed");
    let passed = verdicts(&ran)
        .into_iter()
        .filter_map(|it| Some(it.strip_prefix("ok a é.nu::test_")?.to_owned()));
    assert_eq!(passed.collect::<Vec<_>>(), ["first_is_alone", "second_is_alone", "some", "texts"]);
    assert!(!ran.stdout.contains('\x1b') && !ran.stdout.contains("__test_entry"), "{ran:?}");
    ran.says("a é.nu:10:5: assertion failed: ( assert_eq @ Shape")
        .says("left: Line Point { -1 `a\\n` } T 2\n      right: Dot\n")
        .says("a é.nu:12:22: assertion failed: one is less")
        .says("left: 1\n      right: 1.5")
        .says("it did not panic")
        .says("returned 256")
        .says("returned F `why`");
    let query =
        |path: &str| project.sh(&format!("xmllint --xpath '{path}' out.xml")).trim().to_owned();
    assert_eq!(
        [query("count(//testcase)"), query("count(//failure)"), query("string(/*/@failures)")],
        ["11", "7", "7"]
    );
    assert_eq!(query(r#"string(//testcase[@name="test_shapes"][@line=8]/system-out)"#), "<&> red");

    let ran = project.nurl(&["test", "-f", "alone", "-f", "texts", "--skip", "second"]).exits(0);
    assert_eq!(verdicts(&ran), ["ok a é.nu::test_first_is_alone", "ok a é.nu::test_texts"]);
    ran.says("2 passed, 0 failed, 9 filtered out");
    assert_eq!(
        project.nurl(&["test", "--list", "--exact", "-f", "test_some"]).stdout,
        "a é.nu::test_some\n"
    );
    project.nurl(&["test", "--exact", "-f", "some"]).exits(2).says("none of the 11");
    project.nurl(&["test", "--junit", "a é.nu"]).exits(2).says("will not write");
}

#[test]
fn tests_run_side_by_side_and_one_that_hangs_is_stopped() {
    let project = Project::new();
    let source = "$ `stdlib/std/fs.nu`
        @ meet s mine s theirs → v { ( write_file mine `` ) ~ ! ( file_exists theirs ) {} }
        @ test_one → v { ( meet `one` `two` ) }
        @ test_two → v { ( meet `two` `one` ) }";
    project.write("meet.nu", source);
    let ran = project.nurl(&["test", "--jobs", "1", "--timeout", "0.5", "-f", "one"]).exits(1);
    ran.says("ran past its time limit of 0.5 s");
    project.sh("rm -f one");
    project.nurl(&["test", "--jobs", "2"]).exits(0).says("2 passed");
}

#[test]
fn programs_are_tests_in_a_tests_folder_or_where_they_are_asked_for() {
    let project = Project::new();
    project
        .write("server.nu", "@ main → i { 1 }")
        .write("tests/helper.nu", "@ test_part → i { 1 }");
    project.write(
        "tests/calls.nu",
        "$ `helper.nu`\n@ test_own → i { 1 }\n@ main → i { - ( test_own ) ( test_part ) }",
    );
    assert_eq!(verdicts(&project.nurl(&["test"]).exits(0)), ["ok tests/calls.nu"]);
    assert_eq!(
        verdicts(&project.nurl(&["test", "."]).exits(1)),
        ["FAIL server.nu", "ok tests/calls.nu"]
    );
    project
        .write("lib/plain.nu", "@ one → i { 1 }")
        .nurl(&["test", "lib"])
        .exits(2)
        .says("there is no test in lib");
}

#[test]
fn a_module_is_tested_within_its_program_private_names_and_all() {
    let project = Project::new();
    project
        .write("src/main.nu", "$ `stdlib/core/string.nu`\n$ `text/size.nu` size\n@ main → i { 1 }");
    let module = "pub @ of s text → i { ( string_len ( string_from text ) ) }\n@ test_of → b { == ( of `ab` ) 2 }";
    project.write("src/text/size.nu", module);
    assert_eq!(verdicts(&project.nurl(&["test"]).exits(0)), ["ok src/text/size.nu::test_of"]);
}

#[test]
fn a_file_that_does_not_compile_fails_its_tests_and_no_others() {
    let project = Project::new();
    project
        .write("good.nu", "\u{feff}@ test_good → v {}\r\n")
        .write("unclosed.nu", "@ test_open → v {\n");
    project.write(
        "opaque.nu",
        "$ `stdlib/std/testing.nu`\n@ test_same → v { ( assert_eq \\ → v {} \\ → v {} ) }",
    );
    let ran = project
        .nurl(&["test", "--junit", "-"])
        .exits(1)
        .says("1 passed, 0 failed, 2 could not run");
    assert!(
        ran.stdout.starts_with("<?xml") && ran.stdout.matches("<error ").count() == 2,
        "{ran:?}"
    );
    ran.says("unclosed.nu:1:17: error")
        .says("opaque.nu:2:31: error: values of type `( @ v )` cannot be compared");
}

#[test]
fn the_workbench_takes_the_same_tests() {
    let project = Project::new();
    project.write(
        "src/sign.nu",
        "@ sign i n → i {\n    ? < n 0 {\n        ^ -1\n    } {}\n    1\n}\n",
    );
    let tests = "$ `../src/sign.nu`
        @ test_negative → b { == ( sign -5 ) -1 }
        @ test_positive → b { == ( sign 5 ) 1 }
        unsafe @ test_leaky → v { = . # *u ( malloc 24 ) 0 1 }";
    project.write("tests/sign.nu", tests);
    let run = |command: &[&str], status| {
        project.wb(&[command, &["--tests", "tests", "--json", "-"]].concat()).exits(status).json()
    };

    let coverage =
        run(&["coverage", "--include", "src/**", "--work", "kept", "--fail-under", "100"], 0);
    let names = ["negative", "positive", "leaky"].map(|name| format!("tests/sign.nu::test_{name}"));
    assert_eq!(coverage["tests"], json!(names));
    assert!(coverage["files"][0]["line_tests"].as_array().unwrap().contains(&json!([3, 0])));
    let kept = project
        .wb(&["coverage", "report", "kept", "--include", "src/**", "--json", "-"])
        .exits(0)
        .json();
    assert_eq!(kept["lines"], coverage["lines"]);

    let leaks = run(&["leakgate"], 1);
    assert_eq!(
        (&leaks["leaked_bytes"], &leaks["checked"][0]["processes"]),
        (&json!(24), &json!(3))
    );
    assert!(
        leaks["leaks"][0]["stack"]
            .as_array()
            .unwrap()
            .iter()
            .any(|frame| frame["function"] == "test_leaky")
    );
    let findings = &run(&["sanitize"], 1)["findings"];
    assert_eq!(findings.as_array().unwrap().len(), 1);
    assert_eq!(
        findings[0]["message"],
        "24 byte(s) leaked in 1 object(s), in tests/sign.nu::test_leaky"
    );

    project.write(
        "tests/sign.nu",
        "@ test_wrong → b { F }\n@ test_panics → i { / 1 - ( nurl_argc ) 1 }",
    );
    for command in ["sanitize", "leakgate", "coverage"] {
        project
            .wb(&[command, "--tests", "tests"])
            .exits(1)
            .says("::test_wrong")
            .says("::test_panics");
    }
}
