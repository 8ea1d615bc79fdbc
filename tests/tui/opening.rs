//! What the command line can name, and what it refuses.

use std::path::Path;

use crate::support::{NURL_WB, Project};
use crate::terminal::Terminal;

#[test]
fn without_a_terminal_it_points_to_the_report() {
    let project = Project::new();
    project.wb(&["tui"]).exits(2).says("needs a terminal").says("nurl-wb report");
    project.wb(&[]).exits(2).says("Usage:");
}

#[test]
fn bad_input_is_named_and_leaves_the_terminal_alone() {
    let project = Project::new();
    project.write("cut.json", r#"{"format": 1, "kind": "count", "instr"#);
    let refuses = |args: &[&str], parts: &[&str]| {
        let mut terminal = Terminal::workbench(&project, args);
        assert_eq!(terminal.ends_restored().code(), Some(2), "{args:?}");
        terminal.sees(parts);
    };
    refuses(&["tui", "cut.json"], &["cut.json", "not a complete"]);
    refuses(&["tui", "@none"], &["no run is saved as @none"]);
    refuses(&["tui", "missing.nu"], &["missing.nu", "No such file"]);
    refuses(&["tui", "--", "argument"], &["need a program"]);
    project.write("nurl-wb.toml", "[target.app]\nprogam = 1\n");
    let mut terminal = Terminal::workbench(&project, &[]);
    assert_eq!(terminal.ends_restored().code(), Some(2));
    assert!(terminal.raw().contains("nurl-wb.toml:2: unknown field `progam`"));
}

#[test]
fn every_kind_of_stored_run_opens() {
    let project = Project::new();
    let runs = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/format-1/runs");
    let views = [
        ("gate", "Gates"),
        ("leaks", "direct-leak"),
        ("crash", "innermost call first"),
        ("sanitize", "innermost call first"),
        ("coverage", "lines ran"),
        ("mem", "Resident: peak"),
        ("report", "Measurements"),
        ("count", "▏all: "),
        ("compare", "head"),
    ];
    for (name, heading) in views {
        let mut files = runs.read_dir().unwrap().map(|entry| entry.unwrap().path());
        let file = files.find(|file| file.to_str().unwrap().ends_with(&format!("-{name}.json")));
        Terminal::workbench(&project, &["tui", file.unwrap().to_str().unwrap()])
            .sees(&[heading])
            .quits();
    }
    Terminal::workbench(&project, &["tui", runs.to_str().unwrap()])
        .sees(&["Targets", "1 of"])
        .quits();
}

#[test]
fn two_runs_open_compared_and_a_build_folder_as_coverage() {
    let project = Project::new();
    project.write("loop.c", "int main(int argc, char **argv) {\n  for (volatile int i = 0; i < 9000 * argc; i++) {}\n  return 0;\n}\n");
    project.sh("mkdir build && cc -g --coverage -c loop.c -o build/loop.o && cc --coverage build/loop.o -o loop
        \"$WB\" perf count ./loop --save once && \"$WB\" perf count ./loop --save twice -- again");
    let mut terminal = Terminal::workbench(&project, &["tui", "@once", "@twice"]);
    terminal
        .sees(&["base", "@once"])
        .sees(&["head", "+", "@twice"])
        .press("v")
        .sees(&["+", "%", "main"])
        .quits();
    Terminal::workbench(&project, &["tui", "build"]).sees(&["loop.c", "100.0%"]).quits();
}

#[test]
fn no_color_sends_no_color() {
    let project = Project::new();
    let has_color = |no_color: &str, args: &[&str]| {
        let mut command = Terminal::command(&project, NURL_WB);
        let mut terminal = Terminal::start(command.env("NO_COLOR", no_color).args(args));
        terminal.sees(&["no program"]).quits();
        terminal.raw().contains("38;5;")
    };
    assert!(has_color("", &[]));
    assert!(!has_color("1", &[]));
    assert!(!has_color("", &["--no-color"]));
    assert!(has_color("1", &["tui", "--color", "always"]));
}
