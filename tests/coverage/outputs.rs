//! The reports, read back by the tools that they are for.

use crate::choice;
use crate::support::Project;

/// Four of its five lines ran, and one of its two branches.
fn ran_once() -> Project {
    let project = choice("gcc");
    project.sh("build/choice");
    project
}

#[test]
fn the_terminal_shows_a_table_and_the_gaps() {
    let shown = ran_once().wb(&["coverage", "report", "build", "--uncovered"]).exits(0).stdout;
    let expected = "\
src/choice.c:2
~      2 |     if (argc > 1)  <- 1 of 2 branches taken
-      3 |         argc = 0;

file          lines       branches       functions       not run
src/choice.c  80.0%  4/5     50.0%  1/2     100.0%  1/1  3
total         80.0%  4/5     50.0%  1/2     100.0%  1/1
";
    assert_eq!(shown, expected);
}

#[test]
fn thresholds_gate_and_the_reports_are_still_written() {
    let project = ran_once();
    let gate =
        |options: &[&str]| project.wb(&[&["coverage", "report", "build", "-q"], options].concat());
    assert_eq!(gate(&["--fail-under", "80", "--fail-under-branches", "50%"]).exits(0).stdout, "");
    gate(&["--fail-under-branches", "51"]).exits(1).says("branch coverage is 50% (1/2), under 51%");
    gate(&["--fail-under", "101"]).exits(2).says("from 0 to 100");
    gate(&[
        "--fail-under",
        "80.01",
        "--sarif",
        "s.sarif",
        "--junit",
        "j.xml",
        "--markdown",
        "m.md",
    ])
    .exits(1);

    let place =
        &project.json("s.sarif")["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "src/choice.c");
    assert_eq!(place["region"]["startLine"], 3);
    assert_eq!(project.sh("xmllint --xpath 'count(//failure)' j.xml").trim(), "1");
    assert!(project.read("m.md").contains("| 80.0% (4/5) | 50.0% (1/2) | 100.0% (1/1) | 3 |"));

    project.write("lines.info", "SF:a.c\nDA:1,1\nend_of_record\n");
    project
        .wb(&["coverage", "report", "lines.info", "--fail-under-branches", "1"])
        .exits(2)
        .says("no branch counts");
}

#[test]
fn genhtml_reads_the_tracefile() {
    let summary = ran_once().sh("\"$WB\" coverage report build -q --lcov all.info; genhtml --branch-coverage all.info -o site");
    for figure in ["(4 of 5 lines)", "(1 of 1 function)", "(1 of 2 branches)"] {
        assert!(summary.contains(figure), "{summary}");
    }
}

#[test]
fn cobertura_has_each_line_and_method_once() {
    let project = Project::new();
    project.write("a<&>.h", "struct A {\n  virtual ~A() {}\n};\ntemplate <class T> T sign(T n) { return n < 0 ? -1 : 1; }\n");
    project.write("one.cc", "#include \"a<&>.h\"\nint one() { A a; return sign(1); }\n");
    project.write("two.cc", "#include \"a<&>.h\"\nint one();\nint main() { A a; return one() + sign(1) + 2 * sign(-1L); }\n");
    project
        .sh("g++ --coverage one.cc two.cc; ./a.out; \"$WB\" coverage report . --cobertura c.xml");
    let query = |path: &str| {
        project.sh(&format!("xmllint --nonet --xpath '{path}' c.xml")).trim().to_owned()
    };
    let header = r#"//class[@filename="a<&>.h"]"#;
    assert_eq!(query(&format!("count({header}//line)")), "2");
    assert_eq!(query(&format!("count({header}//method)")), "3");
    assert_eq!(query(&format!(r#"string({header}//line[@number="4"]/@hits)"#)), "3");
    assert_eq!(
        query(&format!(r#"string({header}//line[@number="4"]/@condition-coverage)"#)),
        "100% (2/2)"
    );
    assert_eq!(query("string(/coverage/@lines-valid)"), query("count(//line)"));
}

#[test]
fn markup_and_escape_codes_stay_text() {
    let project = Project::new();
    let (name, attack) = ("<img src=x>|*a*\u{1b}[2J.c", "</script><img src=x><!--\u{1b}[2J");
    project.write(name, format!("{attack}\n"));
    project.write("a.info", format!("SF:{name}\nFN:1,{attack}\nDA:1,0\nend_of_record\n"));
    let arguments = [
        "coverage",
        "report",
        "a.info",
        "--uncovered",
        "--color=always",
        "--html",
        "h",
        "--markdown",
        "m",
    ];
    assert!(!project.wb(&arguments).exits(0).stdout.contains("\u{1b}[2J"));
    let page = project.read("h");
    assert!(page.contains("&lt;/script&gt;&lt;img"));
    assert!(!page.contains("<img") && !page.contains("<!--"));
    assert!(!project.read("m").contains("|*a*"));
}

#[test]
fn the_pages_memory_does_not_grow_with_the_project() {
    let project = Project::new();
    project.write("text", format!("// {}\n", "x".repeat(996)).repeat(50));
    let peak_kib = |files: usize| {
        let record = |n| {
            let _ = std::fs::hard_link(project.path("text"), project.path(&format!("{n}.c")));
            format!("SF:{n}.c\nDA:1,1\nend_of_record\n")
        };
        project.write("a.info", (0..files).map(record).collect::<String>());
        let script = "env time -f %M -o peak \"$WB\" coverage report a.info -q --html - | wc -c";
        assert!(project.sh(script).trim().parse::<usize>().unwrap() > files * 50_000);
        project.read("peak").trim().parse::<u64>().unwrap()
    };
    // Ten times the files add 31 MB of source.
    let (small, large) = (peak_kib(70), peak_kib(700));
    assert!(large < small + 10_000, "{small} KiB, then {large} KiB");
}
