//! From a key to a measurement, and on to the line that matters.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::support::{NURL_WB, Project, line_of};
use crate::terminal::{DOWN, ENTER, Terminal, wait_until};

const PRIMES: &str = include_str!("../programs/primes.nu");

const CONFIG: &str = r#"[target.greet]
build = "cc -g --coverage greet.c -o greet"
program = "./greet"
memgate = { budget = "64MiB" }
coverage = { fail-under = 90 }
"#;

const GREET: &str = r#"#include <stdio.h>
int main(int argc, char **argv) {
    if (argc > 1)
        puts(argv[1]);
    puts("hello");
    return 0;
}
"#;

#[test]
fn run_gap_zoom_compare_leak_and_quit() {
    let project = Project::new();
    project
        .write("primes.nu", PRIMES)
        .write("editor", "#!/bin/sh\nread -r note\necho \"$note $*\" >edited\n");
    let mut command = Terminal::command(&project, NURL_WB);
    let mut terminal = Terminal::start(command.env("EDITOR", "sh editor"));

    terminal
        .sees(&["primes.nu", "not measured"])
        .press("aa 'b c' d\r")
        .sees(&["primes.nu a b c d"]);
    terminal.press("r").sees(&["Measured in"]).sees(&["Leak", "77 bytes"]);
    // There are 550 primes below 4,000.
    terminal.press("7/550\r").sees(&["Search: 550"]);
    wait_until(|| terminal.text().lines().any(|line| line.trim() == "550"), || terminal.text());
    terminal.sees_no("Nothing here");

    terminal.press("2").sees(&["primes.nu", "%"]).press("n").sees(&["◐ 1/2", "( nurl_argc ) 4"]);
    let panic = line_of(PRIMES, "PANIC");
    terminal.press("nn").sees(&[&format!("primes.nu:{panic}")]).sees(&["0 ✗", "panic"]);

    terminal.press("3").sees(&["▏primes_below"]).sees(&["▏ballast"]).press("/is_prime\rz");
    terminal.sees_no("▏ballast").sees(&["▏is_prime"]).press(ENTER).sees(&["%", "% n divisor"]);

    terminal.press("4").sees(&["base", "as one module"]).sees(&["head", "primes.nu in"]);
    terminal.press("5").sees(&["Heap: peak 16.0 MiB"]);

    let leak = line_of(PRIMES, "LEAK");
    terminal.press("6").sees(&["direct-leak", "77 bytes", &format!("primes.nu:{leak}")]);
    terminal
        .sees(&["malloc 77"])
        .press("e")
        .sees_no("Findings")
        .press("typed\r")
        .sees(&["Findings"]);
    let source = project.path("primes.nu").canonicalize().unwrap();
    assert_eq!(project.read("edited"), format!("typed +{leak} {}\n", source.display()));

    for _ in 0..10 {
        terminal.resize(1, 1).press("5").resize(28, 110).press("3").sees(&["Top-down"]);
        terminal.press("1").sees(&["Needs attention"]);
    }
    terminal.quits();

    let mut again = Terminal::workbench(&project, &["tui", "primes.nu", "--", "a", "b c", "d"]);
    again.sees(&["Leak", "77 bytes"]).quits();
    project.wb(&["history"]).exits(0).says("@tui");
}

#[test]
fn watching_shows_a_build_error_and_then_the_mended_program() {
    let project = Project::new();
    project.write("nurl-wb.toml", CONFIG).write("greet.c", GREET);
    project.sh("git init -q && git add . && git -c user.name=n -c user.email=e@x commit -qm first");
    let mut terminal = Terminal::workbench(&project, &[]);
    terminal.sees(&["greet", "· memgate", "· coverage"]).press("V");
    terminal.sees(&["greet", "✓ memgate", "✗ coverage"]).press("2w").sees(&["watching: coverage"]);
    terminal.sees(&["Measured in"]).sees(&["4/5 lines ran"]);

    project.write("greet.c", GREET.replace("return 0", "return nothing"));
    terminal.sees(&["greet.c:6:", "error"]).sees(&["4/5 lines ran"]);

    // As an editor saves: beside the file, and then over it.
    project.write(".swap", GREET.replace("    return", "    puts(\"again\");\n    return"));
    std::fs::rename(project.path(".swap"), project.path("greet.c")).unwrap();
    terminal.sees(&["5/6 lines ran"]).sees_no("Could not measure");
    terminal.press("c\r").sees(&["changed since HEAD", "1/1 lines ran"]);
    terminal
        .press("1")
        .press(&DOWN.repeat(30))
        .sees(&["lines covered", "83.3%", "+3.3 points"])
        .quits();
}

#[test]
fn a_hidden_copy_is_marked_in_the_source() {
    let project = Project::new();
    let source = include_str!("../browser/copies.nu");
    project.write("copies.nu", source);
    let mut terminal = Terminal::workbench(&project, &["tui", "copies.nu", "--watch=coverage"]);
    terminal.sees(&["copies.nu", "100.0%"]).press(ENTER);
    terminal.sees(&[&line_of(source, "COPY").to_string(), "◆", "COPY", "◆", "copy"]).quits();
}

#[test]
fn a_project_is_measured_where_its_store_takes_no_run() {
    let project = Project::new();
    let temporary = project.root().join(OsStr::from_bytes(b"caf\xe9"));
    std::fs::create_dir(&temporary).unwrap();
    let mut command = Terminal::command(&project, NURL_WB);
    // Not even root can write there.
    command.args(["tui", "true"]).env("NURL_WB_DIR", "/proc/nurl-wb").env("TMPDIR", &temporary);
    let mut terminal = Terminal::start(&mut command);
    terminal.sees(&["not measured"]).press("R").sees(&["No crash"]);
    terminal.press("7").sees(&["only until you quit"]);
    terminal.quits();
    assert_eq!(temporary.read_dir().unwrap().count(), 0);
}
