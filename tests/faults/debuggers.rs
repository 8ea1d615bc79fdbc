//! NURL programs under gdb and lldb, from both back ends, as one module and split.

use crate::support::Project;
use crate::{build, line_of, project_with};

/// With the places of the call of `area`, and of that function's first line.
fn inspect(parts: u32, backend: &str) -> (Project, String, String) {
    let project = project_with(&["inspect.nu", "geometry.nu"]);
    build(&project, parts, &[&format!("--backend={backend}"), "-O0", "--debug", "inspect.nu"]);
    let (call, product) =
        (place(&project, "inspect.nu", "call"), place(&project, "geometry.nu", "product"));
    (project, call, product)
}

fn place(project: &Project, file: &str, mark: &str) -> String {
    format!("{file}:{}", line_of(project, file, mark))
}

/// Runs the commands, and expects each one's text to follow the previous one's.
#[track_caller]
fn converse(project: &Project, debugger: &str, steps: &[(&str, &str)]) {
    project.write(
        "commands",
        steps.iter().map(|(command, _)| format!("{command}\n")).collect::<String>(),
    );
    let transcript =
        project.sh(&format!("LC_ALL=C.UTF-8 {debugger} commands ./inspect 2>&1 || true"));
    let mut rest = transcript.as_str();
    for (command, expected) in steps {
        let after = rest.split_once(expected).map(|(_, after)| after);
        rest =
            after.unwrap_or_else(|| panic!("`{command}` should show {expected:?}:\n{transcript}"));
    }
}

/// Stops at `call`, prints what both back ends show alike, and goes on with `steps`.
#[track_caller]
fn converse_with_gdb(project: &Project, call: &str, steps: &[(&str, &str)]) {
    project.sh("NURL_CACHE_DIR=cache \"$WB\" gdb-script > setup");
    let shared: &[(&str, &str)] = &[
        (&format!("break {call}"), "Breakpoint 1"),
        ("run", call),
        ("print ready", "= true"),
        ("print word", "\"plain\""),
        ("print origin", "= {x = 3, y = 1.5}"),
        ("print dot", "= Dot\n"),
        ("print circle", "= Circle(9)"),
        ("print label", "= Label({x = 1, y = 0.5}, true)"),
        ("print some", "= T(7)"),
        ("print failed", "\"no\")"),
        ("print name", "= \"päivää\""),
        ("print names", "= Vec[String] of length 2 = {\"ada\", \"bo\"}"),
        ("print halves", "= HashMap[i f] of length 1 = {[5] = 2.5}"),
    ];
    converse(project, "gdb -batch -nx -x setup -x", &[shared, steps].concat());
}

#[test]
fn gdb_breaks_steps_and_prints() {
    for parts in [0, 3] {
        let (project, call, product) = inspect(parts, "llvm");
        let entered =
            format!("area (width=42, height=2) at {}/{product}", project.root().display());
        let steps = [
            ("print count", "= 42"),
            ("whatis origin", "Point"),
            ("whatis circle", "Shape"),
            ("whatis some", "?i"),
            ("print none", "= F\n"),
            ("print odds", "= {1, 3, 5}"),
            ("step", &entered),
            ("next", "@return"),
            ("print product", "= 84"),
            ("break area", "Breakpoint 2"),
            ("delete 1", ""),
            ("run", &product),
            ("break vec_push[String]", "Breakpoint 3"),
            ("run", "Breakpoint 3, vec_push[String] ("),
            ("list", "@ vec_push [A]"),
        ];
        converse_with_gdb(&project, &call, &steps);
    }
}

#[test]
fn gdb_breaks_steps_and_prints_in_what_gcc_built() {
    for parts in [0, 3] {
        let (project, call, product) = inspect(parts, "c");
        let steps = [
            ("print count$$line8", "= 42"),
            ("print odds", "= [i of length 3 = {1, 3, 5}"),
            ("break area", "Breakpoint 2"),
            ("continue", "area (width=42, height=2)"),
            ("frame", &product),
            ("next", "@return"),
            ("print product", "= 84"),
        ];
        converse_with_gdb(&project, &call, &steps);
    }
}

#[test]
fn lldb_breaks_steps_and_prints() {
    for parts in [0, 3] {
        let (project, call, product) = inspect(parts, "llvm");
        converse(
            &project,
            "lldb-19 --batch --no-lldbinit --source",
            &[
                ("settings set target.disable-aslr false", ""),
                (&format!("b {call}"), "Breakpoint 1: where"),
                ("run", &call),
                ("frame variable count", "(i) count = 42"),
                ("frame variable origin", "(Point) origin = {\n  x = 3\n  y = 1.5\n}"),
                ("frame variable circle", "(Shape) circle"),
                ("frame variable circle.tag", "circle.tag = Circle"),
                ("frame variable circle.Circle._0", "circle.Circle._0 = 9"),
                ("frame variable some", "(?i) some = (tag = true, value = 7)"),
                ("step", &format!("area(width=42, height=2) at {product}")),
                ("next", &place(&project, "geometry.nu", "return")),
                ("frame variable product", "product = 84"),
                ("b area", &product),
            ],
        );
    }
}
