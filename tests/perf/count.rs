//! `perf count` with the counters that need no hardware.

use crate::support::Project;
use crate::{figure, function, helpers, loops, wb};

#[test]
fn both_counters_agree_with_callgrind_on_the_program_s_own_code() {
    let project = helpers();
    let reference = project.sh("valgrind -q --tool=callgrind --callgrind-out-file=out ./called; callgrind_annotate --threshold=100 out");
    for counter in ["exact", "valgrind"] {
        let count = project
            .wb(&["perf", "count", "./called", "--counter", counter, "--json", "-"])
            .exits(0)
            .json();
        assert_eq!(count["counter"], counter);
        for name in ["helper", "work", "after"] {
            assert_eq!(
                function(&count, name)["self"],
                figure(&reference, &format!("helper.c:{name} ")),
                "{counter}: {name}"
            );
        }
        assert_eq!(function(&count, "helper")["calls"], 12_000);
        let line =
            count["lines"].as_array().unwrap().iter().find(|cost| cost["line"] == 3).unwrap();
        assert_eq!(line["self"], figure(&reference, "return n * sink + 1;"));
    }
}

/// Each level calls the next from two lines, which gives the last one 2^15 different stacks.
#[test]
fn a_large_tree_keeps_exact_lines_and_calls() {
    let project = Project::new();
    let level = |n: u32| format!("void f{n}(void) {{\n f{0}();\n f{0}();\n}}\n", n - 1);
    let levels: String = (1..=15).map(level).collect();
    let leaf = "void f0(void) {\n __asm__(\"nop; jmp 1f; 1: nop\");\n}\n";
    project
        .write("wide.c", format!("{leaf}{levels}int main(void) {{ f15(); }}\n"))
        .sh("gcc -g wide.c -o wide");
    let count =
        wb(&project, "perf count ./wide --json -").exits(0).says("have no line numbers").json();
    assert_eq!(function(&count, "f0")["calls"], 1 << 15);
    let line = count["lines"].as_array().unwrap().iter().find(|cost| cost["line"] == 2).unwrap();
    assert_eq!(line["self"], 3 << 15);
}

#[test]
fn a_program_that_cannot_start_is_not_a_count() {
    let project = Project::new();
    project
        .write("script", "#!/no/such/shell\n")
        .sh("head -c 3000 /bin/sh > cut; chmod +x script cut");
    let ran = wb(&project, "perf count ./script").exits(2).says("cannot start");
    assert!(!ran.stderr.contains("--counter"));
    wb(&project, "perf count ./cut").exits(2).says("cut is not an intact x86-64 executable");
}

#[test]
fn children_are_followed_and_only_picks_among_them() {
    let project = loops();
    for counter in ["exact", "valgrind"] {
        let count = |only: &str| {
            project.wb(&[
                "perf",
                "count",
                "sh",
                "--counter",
                counter,
                "--only",
                only,
                "--json",
                "-",
                "--",
                "-c",
                "./base; ./head; ./base",
            ])
        };
        let picked = count("base").exits(0).json();
        assert_eq!(function(&picked, "suspect")["self"], 2 * 2_000_001, "{counter}");
        assert_eq!(picked["programs"][0]["processes"], 2);
    }
    wb(&project, "perf count ./base --only absent").exits(2).says("matches none");
}
