//! Debugging a program that gcc built from the C back end's text.

use crate::build;
use crate::debuggers::{converse, inspect_with, place};
use crate::nurl::death;
use crate::support::Project;

#[test]
fn gdb_breaks_steps_and_prints() {
    for parts in [0, 3] {
        let project = inspect_with(parts, &["--backend=c"]);
        let (call, product) =
            (place(&project, "inspect.nu", "call"), place(&project, "geometry.nu", "product"));
        project.sh("NURL_CACHE_DIR=cache $WB gdb-script > setup");
        converse(
            &project,
            "gdb -batch -nx -x setup -x",
            &[
                (&format!("break {call}"), "Breakpoint 1"),
                ("run", &call),
                ("print count$$line8", "= 42"),
                ("print ready", "= true"),
                ("print word", "\"plain\""),
                ("print origin", "= {x = 3, y = 1.5}"),
                ("print dot", "= Dot\n"),
                ("print circle", "= Circle(9)"),
                ("print label", "= Label({x = 1, y = 0.5}, true)"),
                ("print some", "= T(7)"),
                ("print failed", "\"no\")"),
                ("print odds", "= [i of length 3 = {1, 3, 5}"),
                ("print name", "= \"päivää\""),
                ("print names", "= Vec[String] of length 2 = {\"ada\", \"bo\"}"),
                ("print halves", "= HashMap[i f] of length 1 = {[5] = 2.5}"),
                ("break area", "Breakpoint 2"),
                ("continue", "area (width=42, height=2)"),
                ("frame", &product),
                ("next", "@return"),
                ("print product", "= 84"),
            ],
        );
    }
}

#[test]
fn a_programs_own_backtrace_has_nurl_names() {
    let project = Project::new();
    let source = "@ round [A] A n → A { / n - n n }
        @ main → v { ( nurl_println_int ( round [i] ( nurl_argc ) ) ) }";
    build(project.write("main.nu", source), 2, &["--backend=c", "-O0", "main.nu"]);
    let report = death(&project, "main", &[], "").1;
    let frames = report.lines().filter(|line| line.starts_with("  #"));
    let names: Vec<_> = frames.map(|line| line.split(' ').nth(3).unwrap()).collect();
    assert_eq!(names, ["round[i]", "main"], "{report}");
}
