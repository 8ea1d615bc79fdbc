//! The diagnostics: each code's explanation is true, and the forms in which they are reported.

#[path = "corpus/markdown.rs"]
mod markdown;
mod support;

use std::fs::File;

use nurl_syntax::Code;
use serde_json::{Value, json};
use support::{NURL, NURLC, Project, Ran};

const EXPLANATIONS: &str = include_str!("../compiler/syntax/src/diagnostic/explanations.md");
const LINTS: [Code; 4] =
    [Code::UnusedBinding, Code::NeedlessMutable, Code::RedundantFree, Code::SkippedDestructor];

/// An example is `main.nu`, unless `// file: NAME` lines cut it into several.
fn project_of(example: &str) -> Project {
    let project = Project::new();
    project.write("main.nu", example);
    for file in example.split("// file: ").skip(1) {
        let (name, text) = file.split_once('\n').unwrap();
        project.write(name, text);
    }
    project
}

fn check(project: &Project, flags: &[&str]) -> Ran {
    Ran::of(project.command(NURLC).args(["--check", "main.nu"]).args(flags))
}

fn diagnostics(ran: &Ran) -> Vec<Value> {
    let parse = |line| serde_json::from_str(line).unwrap_or_else(|_| panic!("{}", ran.stderr));
    ran.stderr.lines().map(parse).collect()
}

fn fields(diagnostics: &[Value], names: &[&str]) -> Value {
    let pick =
        |diagnostic: &Value| Value::from_iter(names.iter().map(|name| diagnostic[name].clone()));
    diagnostics.iter().map(pick).collect()
}

/// Goes as far as it takes to meet `code`.
fn compile_for(code: Code, project: &Project) -> Ran {
    let json = "--error-format=json";
    match code {
        Code::ForeignMissing => Ran::of(project.command(NURL).args(["main.nu", json])),
        Code::OutsideSandbox => check(project, &[json, "--sandbox"]),
        Code::ExportClash | Code::NotExported => {
            Ran::of(project.command(NURL).args(["--shared", "main.nu", json]))
        }
        _ if LINTS.contains(&code) => check(project, &[json, "--lint"]),
        _ => check(project, &[json]),
    }
}

/// The line above the caret comment, and the columns where its carets start and end.
fn marked(source: &str) -> (usize, usize, usize) {
    let is_mark =
        |line: &str| line.starts_with("//") && line[2..].trim_matches([' ', '^']).is_empty();
    let (above, mark) = source.lines().enumerate().find(|(_, line)| is_mark(line)).expect("a mark");
    (above, mark.find('^').expect("a caret") + 1, mark.len() + 1)
}

fn explained() -> impl Iterator<Item = (Code, &'static str, &'static str)> {
    markdown::sections(EXPLANATIONS).map(|(title, examples)| {
        let code = title.split_once(": ").and_then(|(code, _)| Code::parse(code));
        let [faulty, mended] = examples[..] else { panic!("{title}: not two examples") };
        (code.expect(title), faulty, mended)
    })
}

#[test]
fn every_code_has_one_section() {
    assert_eq!(explained().map(|(code, ..)| code).collect::<Vec<_>>(), Code::ALL);
}

#[test]
fn each_faulty_example_gives_its_code_at_the_marked_place() {
    let mut wrong = Vec::new();
    for (code, faulty, _) in explained() {
        let project = project_of(faulty);
        let (line, column, end) = marked(&project.read("main.nu"));
        let ran = compile_for(code, &project);
        let place = ["code", "file", "line", "column", "end_line", "end_column"];
        let found = (ran.status, fields(&diagnostics(&ran), &place));
        let status = i32::from(code.as_str().starts_with('E'));
        let expected = (Some(status), json!([[code.as_str(), "main.nu", line, column, line, end]]));
        if found != expected {
            wrong.push(format!("expected {}, found {} and {:?}", expected.1, found.1, found.0));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_mended_example_is_accepted_without_a_warning() {
    for (code, _, mended) in explained() {
        assert_eq!(compile_for(code, &project_of(mended)).exits(0).stderr, "", "{code:?}");
    }
}

#[test]
fn a_bom_and_crlf_change_no_diagnostic() {
    for (code, faulty, _) in explained() {
        let project = project_of(faulty);
        let report = || [check(&project, &[]).stderr, compile_for(code, &project).stderr];
        let plain = report();
        project.write("main.nu", as_saved_on_windows(&project.read("main.nu")));
        assert_eq!(report(), plain);
    }
}

#[test]
fn a_bom_and_crlf_change_no_output() {
    let source = "@ main → v {  // greets\n    ( nurl_print `two\nlines\\r` )\n}\n";
    let project = project_of(&as_saved_on_windows(source));
    let ran = Ran::of(project.command(NURL).args(["run", "-O0", "main.nu"])).exits(0);
    assert_eq!(ran.stdout, "two\nlines\r");
}

fn as_saved_on_windows(source: &str) -> String {
    format!("\u{feff}{}", source.replace('\n', "\r\n"))
}

#[test]
fn explain_prints_one_section_or_lists_all() {
    let project = Project::new();
    let explain = |args: &[&str]| Ran::of(project.command(NURL).arg("explain").args(args));
    let section = explain(&["e0401"]).exits(0).says("E0401: use of a moved value").says("Mended:");
    assert!(!section.stdout.contains("E0402"));
    assert_eq!(explain(&[]).exits(0).stdout.lines().count(), Code::ALL.len());
    assert_ne!(explain(&["E9999"]).says("E9999").status, Some(0));
}

#[test]
fn one_run_reports_an_error_from_each_declaration() {
    let project = project_of(
        "$ `stdlib/core/string.nu`
@ grouped → i { ( + 1 2 ) }
@ mistyped → f { 1 }
@ sound → i { 1 }
@ misspelt → i { ( suond ) }
@ moved sink String t → i { ( string_free t ) ( string_len t ) }
",
    );
    let found = diagnostics(&check(&project, &["--error-format=json"]).exits(1));
    assert_eq!(
        fields(&found, &["line", "code"]),
        json!([[2, "E0109"], [3, "E0301"], [5, "E0204"], [6, "E0401"]])
    );
    let ran = check(&project, &[]).says("main.nu:3:18: error: ").says("`sound`");
    assert!(ran.stderr.ends_with("error: aborting due to 4 previous errors\n"), "{}", ran.stderr);
}

#[test]
fn at_most_twenty_errors_are_shown() {
    let source: String = (0..30).map(|n| format!("@ wrong{n} → f {{ 1 }}\n")).collect();
    let ran = check(&project_of(&source), &[]).exits(1);
    assert_eq!(ran.stderr.lines().filter(|line| line.starts_with("main.nu:")).count(), 20);
}

#[test]
fn json_holds_the_cause_and_a_fix_that_works() {
    let source = "@ half f x → f { / x 2.0 }\n@ one → f { ( half 2 ) }\n";
    let project = project_of(source);
    let found = diagnostics(&check(&project, &["--error-format=json"]).exits(1));
    assert_eq!(
        fields(&found, &["format", "kind", "severity", "line", "column"]),
        json!([[1, "diagnostic", "error", 2, 20]])
    );
    let labels = found[0]["labels"].as_array().unwrap();
    assert_eq!(fields(labels, &["file", "line", "column"]), json!([["main.nu", 1, 10]]));
    let fix = [found[0]["fix"].clone()];
    assert_eq!(
        fields(&fix, &["line", "column", "end_column", "replacement"]),
        json!([[2, 20, 21, "2.0"]])
    );
    project.write("main.nu", source.replace("half 2", "half 2.0"));
    check(&project, &[]).exits(0);
}

#[test]
fn stdin_stands_in_for_the_named_file() {
    let project = Project::new();
    project
        .write("src/app.nu", "not NURL")
        .write("src/limits.nu", ": i LIMIT 3\n")
        .write("unsaved", "$ `limits.nu`\n@ limit → f { LIMIT }\n");
    let mut command = project.command(NURLC);
    command.args(["--check", "--stdin", "src/app.nu", "--error-format=json"]);
    let ran = Ran::of(command.stdin(File::open(project.path("unsaved")).unwrap())).exits(1);
    assert_eq!(
        fields(&diagnostics(&ran), &["file", "line", "code"]),
        json!([["src/app.nu", 2, "E0301"]])
    );
}

#[test]
fn lints_are_silent_unless_asked_for() {
    for (code, faulty, _) in explained().filter(|(code, ..)| LINTS.contains(code)) {
        assert_eq!(check(&project_of(faulty), &[]).exits(0).stderr, "", "{code:?}");
    }
}

#[test]
fn nesting_is_accepted_up_to_its_limit() {
    let nested = |depth| project_of(&format!("@ deep i n → i {{ {}n }}\n", "+ 1 ".repeat(depth)));
    check(&nested(19_990), &[]).exits(0);
    check(&nested(20_001), &[]).exits(1).says("E0113");
}
