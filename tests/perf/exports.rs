//! Profiles as other tools and viewers read them.

use crate::support::Project;
use crate::{figure, function, helpers, wb};

#[test]
fn other_tools_read_the_exports() {
    let project = helpers();
    let outputs =
        "--folded out.folded --callgrind out.callgrind --pprof out.pb.gz --flamegraph out.svg";
    let count = wb(&project, &format!("perf count ./inlined --json - {outputs}")).exits(0).json();
    let (total, helper, work) =
        (&count["instructions"], function(&count, "helper"), function(&count, "work"));

    let folded = project.read("out.folded");
    let weights =
        folded.lines().map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap());
    assert_eq!(*total, weights.sum::<u64>());
    assert!(folded.contains(&format!(";main;work;helper {}\n", helper["self"])));
    assert!(project.read("out.svg").contains("<title>helper ("));

    let annotated = project.sh("callgrind_annotate out.callgrind 2>&1");
    assert_eq!(*total, figure(&annotated, "PROGRAM TOTALS"));
    assert_eq!(helper["self"], figure(&annotated, "helper.c:helper "));
    assert_eq!(
        work["total"],
        figure(&project.sh("callgrind_annotate --inclusive=yes out.callgrind"), "helper.c:work ")
    );

    let top = project.sh("go tool pprof -top -symbolize=none out.pb.gz");
    assert!(top.contains(&format!("of {total} total")), "{top}");
    assert_eq!(helper["self"], figure(&top, " helper"));
}

#[test]
fn a_function_s_name_stays_text_in_every_view() {
    let project = Project::new();
    let source = r#"void odd(void) __asm__("\"<script>a;b&\033[2J 12\"");
        void odd(void) { for (volatile int n = 0; n < 50000; n++); }
        int main(void) { odd(); }"#;
    project.write("odd.c", source).sh("gcc odd.c -o odd");
    let views = "--html page.html --flamegraph graph.svg --folded stacks --color always";
    for command in ["count ./odd", "compare true ./odd"] {
        let ran = wb(&project, &format!("perf {command} {views}")).exits(0).says("<script>a;b&");
        assert!(!ran.stdout.contains("\x1b[2J"));
        for file in ["page.html", "graph.svg"] {
            assert!(
                project.read(file).contains("&lt;script&gt;a")
                    && !project.read(file).contains("<script>a"),
                "{file}"
            );
        }
        let stacks = project.read("stacks");
        let stack = stacks.lines().find(|line| line.contains("<script>")).unwrap();
        assert_eq!(stack.split(";main;").nth(1).unwrap().split([';', ' ']).count(), 2, "{stack}");
    }
}
