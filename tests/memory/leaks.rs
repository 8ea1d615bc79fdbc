use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::Project;
use crate::{built, line_in, lines_marked, measured, number, numbers_after, wb};

/// The totals are valgrind's, and the lines are those that the source marks.
#[track_caller]
fn assert_leaks_as_valgrind(project: &Project, source: &str, gate: &Value) {
    // The loader keeps how many cycles it took, which is a number among valgrind's usual addresses.
    let log =
        project.sh("valgrind --aspace-minaddr=0x200000000 --leak-check=summary ./program 2>&1");
    let lost = ["definitely lost:", "indirectly lost:"].map(|label| numbers_after(&log, label));
    let leaks = gate["leaks"].as_array().unwrap();
    let ours = [true, false].map(|direct| {
        let of_kind = leaks.iter().filter(|leak| leak["direct"] == direct);
        ["bytes", "blocks"]
            .map(|field| of_kind.clone().map(|leak| number(&leak[field])).sum::<u64>())
            .to_vec()
    });
    assert_eq!(ours, lost, "{log}");
    assert_eq!(gate["leaked_bytes"], lost[0][0] + lost[1][0]);
    assert_eq!(gate["leaked_blocks"], lost[0][1] + lost[1][1]);
    let lines: BTreeSet<_> =
        leaks.iter().map(|leak| line_in(source, &leak["stack"]).unwrap()).collect();
    assert_eq!(Vec::from_iter(lines), lines_marked(&project.read(source), "LEAK"));
}

#[test]
fn c_leaks_are_those_of_valgrind_and_the_program_is_undisturbed() {
    let project = built("leaks.c", "gcc -g leaks.c -o program");
    let ran = wb(&project, "leakgate ./program --json leaks.json").exits(1);
    assert!(ran.stdout.starts_with("donedirect-leak"), "{}", ran.stdout);
    assert_leaks_as_valgrind(&project, "leaks.c", &project.json("leaks.json"));
}

#[test]
fn cpp_leaks_are_those_of_valgrind() {
    let project = built("leaks.cpp", "g++ -g leaks.cpp -o program");
    assert_leaks_as_valgrind(&project, "leaks.cpp", &measured(&project, "leakgate ./program", 1));
}

#[test]
fn rust_leaks_are_those_of_valgrind() {
    let project = built("leaks.rs", "rustc -g leaks.rs -o program");
    assert_leaks_as_valgrind(&project, "leaks.rs", &measured(&project, "leakgate ./program", 1));
}

#[test]
fn every_orderly_end_is_checked() {
    for build in ["gcc -g", "gcc -g -no-pie -fno-pie -fsanitize=undefined"] {
        let project = built("ends.c", &format!("{build} ends.c -o ends"));
        for how in ["return", "exit", "_exit", "thread", "pthread_exit", "busy", "fork"] {
            assert_eq!(
                measured(&project, &format!("leakgate ./ends -- {how}"), 0)["verdict"],
                "pass"
            );
            let gate = measured(&project, &format!("leakgate ./ends -- {how} leak"), 1);
            assert_eq!([&gate["leaked_bytes"], &gate["leaked_blocks"]], [24, 2], "{build}: {how}");
        }
    }
}

#[test]
fn a_check_that_did_not_happen_is_no_pass() {
    let project = built("ends.c", "gcc -g ends.c -o ends; gcc -static ends.c -o static");
    project.write(
        "own.c",
        "static char heap[1 << 20], *top = heap;
        void *malloc(unsigned long size) { return (top += size + 16) - size - 16; }
        void free(void *block) {}
        int main(void) { return !malloc(1); }",
    );
    project.write("private.c", "void _rjem_malloc(void) {} int main(void) {}");
    project.sh("gcc -w own.c -o own; gcc private.c -o private");
    for (command, cause) in [
        ("./ends -- syscall", "without passing through exit"),
        ("./ends -- abort", "SIGABRT"),
        ("./ends -- twice", "SIGABRT"),
        ("./ends --timeout 0.1 -- hang", "time limit"),
        ("./static -- return", "linked statically"),
        ("./private", "its own copy of jemalloc"),
        ("./own", "defines malloc itself"),
        ("env -- ./static return", "linked statically"),
        ("env -- -i ./ends return", "was not loaded"),
        ("env --only env -- ./ends return", "through exec"),
        ("./ends --only other -- return", "matches none"),
    ] {
        wb(&project, &format!("leakgate {command}")).exits(2).says(cause);
    }
    assert_eq!(
        measured(&project, "leakgate ./ends -- fail", 1)["failure"],
        "./ends exited with status 3"
    );
    wb(&project, "leakgate env -- ./ends return").exits(0);
    wb(&project, "leakgate ./ends -- errx").exits(0);
    project.sh("mkdir bin; cp static bin/true; cp ends bin/false");
    wb(&project, "leakgate env -- PATH=bin true return").exits(2).says("linked statically");
    wb(&project, "leakgate env -- PATH=bin false return").exits(0);
}

#[test]
fn sanitized_programs_are_checked_by_a_leak_sanitizer_that_is_proven_live() {
    for build in ["gcc -fsanitize=address", "gcc -fsanitize=leak", "clang-19 -fsanitize=address"] {
        let project = built("ends.c", &format!("{build} -g ends.c -o ends"));
        let gate = measured(
            &project,
            "leakgate ./ends --env ASAN_OPTIONS=detect_leaks=0 -- return leak",
            1,
        );
        assert_eq!([&gate["leaked_bytes"], &gate["leaked_blocks"]], [24, 2], "{build}");
        assert_eq!(gate["leaks"][0]["stack"][0]["function"], "make_holder");
        assert_eq!(gate["checked"][0]["detector"], "lsan");
        wb(&project, "leakgate ./ends -- return").exits(0);
        wb(&project, "leakgate ./ends -- _exit leak").exits(2).says("made no leak check");
    }
    let project = Project::new();
    project.write("off.c", "int __lsan_is_turned_off(void) { return 1; } int main(void) {}");
    project.write("disabled.c", "void __lsan_disable(void); int main(void) { __lsan_disable(); }");
    for name in ["off", "disabled"] {
        project.sh(&format!("gcc -fsanitize=leak {name}.c -o program"));
        wb(&project, "leakgate ./program").exits(2);
    }
}

#[test]
fn a_suppression_covers_what_its_blocks_hold_and_unused_ones_are_named() {
    for build in ["gcc", "gcc -fsanitize=leak"] {
        let project = built("ends.c", &format!("{build} -g ends.c -o ends"));
        project.write("known", "\u{feff}# known\r\nleak:^make_hold*\r\n\r\nleak:gone\r\n");
        let command = "leakgate ./ends --suppressions known -- return leak";
        let rules = &measured(&project, command, 0)["suppressions"];
        assert!(number(&rules[0]["bytes"]) >= 16, "{build}: {rules}");
        assert_eq!(rules[1], json!({"pattern": "gone", "line": 4, "bytes": 0, "blocks": 0}));
        wb(&project, command).says("Unused suppression on line 4: leak:gone");

        project.write("known", "leak:gone\n");
        assert_eq!(measured(&project, command, 1)["leaked_bytes"], 24);
        project.write("known", "leak:gone\nleak:*\n");
        wb(&project, command).exits(2).says("known:2: this pattern would suppress every leak");
    }
}

#[test]
fn only_picks_the_tests_of_make_check() {
    let project = built("ends.c", "true");
    project.write("Makefile", "check: test_clean test_leaky helper\n\t./test_clean return\n\t./test_leaky return leak | cat\n\t./helper abort || true\n\
        test_clean helper: ends.c\n\tgcc -g $< -o $@\ntest_leaky: ends.c\n\tgcc -g -fsanitize=address $< -o $@\n");
    let gate = measured(&project, "leakgate make --only test_* -- check", 1);
    assert_eq!(gate["leaked_bytes"], 24);
    assert!(gate["leaks"][0]["executable"].as_str().unwrap().ends_with("/test_leaky"));
    assert_eq!(gate["checked"].as_array().unwrap().len(), 2);
    wb(&project, "leakgate make --only test_clean -- check").exits(0);
    wb(&project, "leakgate make --only helper -- check").exits(2);
}

#[test]
fn only_picks_the_tests_of_cargo_test() {
    let project = Project::new();
    project.write(
        "Cargo.toml",
        "[package]\nname = 'sample'\nedition = '2024'\n[lib]\ndoctest = false\n[workspace]\n",
    );
    project.write(
        "src/lib.rs",
        "#[test] fn holds() { std::hint::black_box(vec![1u8; 40 << 20]); }\n\
        #[test] fn leaks() { std::mem::forget(vec![1u8; 777]); }\n",
    );
    let cargo = "cargo --only deps/sample-* --env CARGO_TARGET_DIR=target";
    wb(&project, &format!("leakgate {cargo} -- test --offline holds")).exits(0);
    let gate = measured(&project, &format!("leakgate {cargo} -- test --offline"), 1);
    assert_eq!(
        (number(&gate["leaked_bytes"]), line_in("lib.rs", &gate["leaks"][0]["stack"])),
        (777, Some(2))
    );
    wb(&project, &format!("memgate --budget 20MiB {cargo} -- test --offline leaks")).exits(0);
    wb(&project, &format!("memgate --budget 20MiB {cargo} -- test --offline holds")).exits(1);
}

#[test]
fn nurl_leaks_are_those_of_valgrind_and_both_builds_are_checked() {
    let project = built("leaks.nu", r#""$WB" build --mode debug leaks.nu -o program"#);
    let gate = measured(&project, "leakgate leaks.nu", 1);
    assert_leaks_as_valgrind(&project, "leaks.nu", &gate);
    assert!(gate["builds"][0]["parts"] == 1 && number(&gate["builds"][1]["parts"]) > 1, "{gate}");
    wb(&project, "leakgate leaks.nu --flamegraph none.svg -- clean").exits(0);
}
