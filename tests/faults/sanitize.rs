//! `nurl-wb sanitize` on C programs, with clang's runtimes and gcc's.

use serde_json::Value;

use crate::support::Project;
use crate::{line_of, marked, project_with};

fn findings(compile: &str) -> Project {
    let project = project_with(&["findings.c"]);
    project.sh(&format!("{compile} -g -w findings.c -o findings"));
    project
}

/// The one finding of the mistake, after checking that its twin is clean.
#[track_caller]
fn only_finding(project: &Project, what: &str) -> Value {
    project.wb(&["sanitize", "./findings", "--", what, "twin"]).exits(0).says("no findings");
    let json = project.wb(&["sanitize", "./findings", "--json", "-", "--", what]).exits(1).json();
    assert_eq!(json["findings"].as_array().unwrap().len(), 1, "{json}");
    json["findings"][0].clone()
}

#[test]
fn each_mistake_is_found_at_its_line_and_its_twin_is_clean() {
    for compiler in ["clang-19", "gcc"] {
        let project = findings(&format!("{compiler} -fsanitize=address,undefined"));
        for kind in [
            "heap-buffer-overflow",
            "global-buffer-overflow",
            "stack-use-after-scope",
            "double-free",
            "heap-use-after-free",
        ] {
            let finding = only_finding(&project, kind);
            assert_eq!(finding["kind"], kind);
            assert_eq!(marked(&project, &finding["stack"]), format!("main@{kind}"));
            if kind.ends_with("free") {
                let history = [0, 1].map(|at| marked(&project, &finding["related"][at]["stack"]));
                assert_eq!(history, ["main@free", "main@allocate"]);
            }
        }
        let overflow = only_finding(&project, "overflow");
        assert_eq!(overflow["kind"], "signed-integer-overflow", "{compiler}");
        assert_eq!(marked(&project, &overflow["stack"]), "main@overflow");
        let leak = only_finding(&project, "direct-leak");
        assert_eq!(marked(&project, &leak["stack"]), "lose@lose main@direct-leak");
    }
}

#[test]
fn a_race_has_both_accesses() {
    let project = findings("clang-19 -fsanitize=thread");
    let race = only_finding(&project, "race");
    assert_eq!(race["kind"], "data race");
    assert_eq!(marked(&project, &race["stack"]), "bump@bump");
    assert_eq!(marked(&project, &race["related"][0]["stack"]), "bump@bump");
}

#[test]
fn one_fault_in_many_processes_is_one_finding_even_where_the_runner_succeeds() {
    let project = findings("gcc -fsanitize=address");
    project.sh("cp findings other");
    let script = "for n in 1 2 3; do ./findings double-free; done; ./other double-free twin; true";
    let json = project.wb(&["sanitize", "sh", "--json", "-", "--", "-c", script]).exits(1).json();
    assert_eq!(json["findings"].as_array().unwrap().len(), 1);
    assert_eq!(json["findings"][0]["count"], 3);
    project.wb(&["sanitize", "sh", "--only", "other", "--", "-c", script]).exits(0);
}

#[test]
fn two_faults_inside_the_same_interceptor_stay_two() {
    let project = Project::new();
    let source = "#include <stdlib.h>\nint main(int n, char **v) { char *p = malloc(1); free(p);
        if (n > 1) free(p);
        else free(p); }";
    project.write("a.c", source).sh("clang-19 -g -fsanitize=address a.c -o a");
    let json =
        project.wb(&["sanitize", "sh", "--json", "-", "--", "-c", "./a; ./a 2"]).exits(1).json();
    assert_eq!(json["findings"].as_array().unwrap().len(), 2);
}

#[test]
fn a_run_without_a_working_sanitizer_is_never_clean() {
    let project = findings("gcc");
    project
        .wb(&["sanitize", "./findings", "--", "double-free"])
        .exits(2)
        .says("-fsanitize=address");
    project.wb(&["sanitize", "sh", "--", "-c", "./findings well"]).exits(2);
    project.sh("gcc -w -fsanitize=address findings.c -o findings");
    let preload = "LD_PRELOAD=libm.so.6";
    project
        .wb(&["sanitize", "./findings", "--env", preload, "--", "well"])
        .exits(2)
        .says("come first");
}

#[test]
fn the_users_own_options_still_work() {
    let project = findings("gcc -fsanitize=address");
    project.write("known.supp", "leak:lose\n");
    let options = "LSAN_OPTIONS=suppressions=known.supp";
    project.wb(&["sanitize", "./findings", "--env", options, "--", "direct-leak"]).exits(0);
    let args =
        ["sanitize", "./findings", "--env", "ASAN_OPTIONS=detect_leaks=0", "--", "direct-leak"];
    project.wb(&args).exits(0).says("(sanitizers: address)");
}

/// gcc's UBSan, beside its ASan, prints on standard error whatever the options say.
#[test]
fn undefined_behaviour_is_found_where_standard_error_is_hidden_and_spares_the_leak_check() {
    let project = findings("gcc -fsanitize=address,undefined");
    let script = "./findings overflow 2>hidden";
    let json = project.wb(&["sanitize", "sh", "--json", "-", "--", "-c", script]).exits(1).json();
    let [finding] = &json["findings"].as_array().unwrap()[..] else { panic!("{json}") };
    assert_eq!(finding["kind"], "signed-integer-overflow");
    assert_eq!(finding["stack"][0]["line"], line_of(&project, "findings.c", "overflow"));
    project.wb(&["leakgate", "./findings", "--", "overflow"]).exits(0);
}

#[test]
fn a_failed_assertion_is_shown_where_it_was_made() {
    let project = Project::new();
    project.write("a.c", "#include <assert.h>\nint main(int count) {\n assert(count == 9); }");
    project.sh("gcc -w -g -fsanitize=address a.c -o a");
    let json = project.wb(&["sanitize", "./a", "--json", "-"]).exits(1).json();
    assert_eq!(json["findings"][0]["message"], "the program aborted");
    assert_eq!(json["findings"][0]["stack"][0]["line"], 3);
}
