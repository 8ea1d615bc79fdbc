use crate::support::{Project, Ran};
use crate::{built, line_in, lines_marked, measured, number, wb};

const MIB: u64 = 1 << 20;

fn hold() -> Project {
    built("hold.c", "gcc -g hold.c -o hold")
}

#[test]
fn every_way_to_the_peak_is_within_a_mebibyte_of_gnu_time_from_a_large_parent() {
    let project = hold();
    let parent = std::hint::black_box(vec![1u8; 200 << 20]);
    for mebibytes in [4, 60] {
        let expected: u64 = project
            .sh(&format!("/usr/bin/time -f %M ./hold {mebibytes} 2>&1"))
            .trim()
            .parse()
            .unwrap();
        for command in [
            "memgate ./hold --budget 1GiB",
            "memgate ./hold --budget 1GiB --only hold",
            "mem ./hold",
        ] {
            let peak = number(
                &measured(&project, &format!("{command} -- {mebibytes}"), 0)["peak_rss_bytes"],
            );
            assert!(
                peak.abs_diff(expected * 1024) < MIB,
                "{command}: {peak} against {expected} KiB"
            );
        }
    }
    drop(parent);
}

#[test]
fn over_the_budget_fails_and_explain_names_the_line() {
    let project = hold();
    let gate =
        measured(&project, "memgate ./hold --budget 16MiB --explain --html page.html -- 20", 1);
    assert_eq!((&gate["verdict"], &gate["budget_bytes"]), (&"fail".into(), &(16 * MIB).into()));
    let holder = &gate["explanation"]["peak_sites"][0];
    assert_eq!(holder["weight"], 20 * MIB);
    assert_eq!(
        Vec::from_iter(line_in("hold.c", &holder["stack"])),
        lines_marked(&project.read("hold.c"), "HELD")
    );
    assert!(project.read("page.html").contains("<svg"));
    let highest =
        gate["rss_timeline"].as_array().unwrap().iter().map(|point| number(&point[1])).max();
    assert!(highest > Some(19 * MIB));
}

#[test]
fn children_that_are_over_the_budget_together_fail() {
    let gate = measured(&hold(), "memgate ./hold --budget 30MiB -- 16 3", 1);
    assert!(number(&gate["peak_rss_bytes"]) < 20 * MIB);
    assert!((48 * MIB..54 * MIB).contains(&number(&gate["together_peak_bytes"])), "{gate}");
}

#[test]
fn growth_is_judged_against_a_saved_run() {
    let project = hold();
    wb(&project, "memgate ./hold --save base -- 40").exits(0);
    wb(&project, "memgate ./hold --baseline @base -- 40").exits(0);
    wb(&project, "memgate ./hold --baseline @base --max-growth 5% -- 44")
        .exits(1)
        .says("on the baseline");
    wb(&project, "memgate ./hold --baseline @base --max-growth 20% -- 44").exits(0);
    wb(&project, "memgate ./hold --baseline @base --tolerance 8MiB -- 44").exits(0);
    wb(&project, "memgate ./hold --baseline @missing -- 40").exits(2);
}

#[test]
fn a_runaway_program_is_stopped_and_still_shows_its_heap() {
    let project = hold();
    let gate = measured(&project, "memgate ./hold --limit 30MiB -- 4000", 1);
    assert_eq!(gate["stopped"], true);
    assert!((30 * MIB..2000 * MIB).contains(&number(&gate["peak_rss_bytes"])));
    let mem = measured(&project, "mem ./hold --limit 30MiB -- 4000", 1);
    assert_eq!(mem["peak_sites"][0]["frame"]["function"], "hold");
}

#[test]
fn a_gate_needs_a_clear_limit_and_a_program_that_works() {
    let project = hold();
    let with_variable = |value| {
        let mut command = project.command(crate::support::NURL_WB);
        Ran::of(command.args(["memgate", "./hold", "--", "8"]).env("NURL_RSS_BUDGET_MB", value))
    };
    with_variable("64").exits(0);
    with_variable("4").exits(1);
    with_variable("lots").exits(2).says("not a number of MiB");
    with_variable("").exits(2).says("could not fail");
    wb(&project, "memgate ./hold --budget 64M -- 1").exits(2).says("ambiguous");
    wb(&project, "memgate ./hold --budget 1GiB").exits(1).says("SIGSEGV");
    wb(&project, "memgate ./missing --budget 1GiB").exits(2);
}

#[test]
fn only_judges_the_tests_of_make_check_and_not_their_helpers() {
    let project =
        built("hold.c", "gcc hold.c -o helper; cp helper test_small; gcc -static hold.c -o static");
    project.write("Makefile", "check:\n\t./helper 50\n\t./test_small 5\n\t./static 50\n");
    let gate = measured(&project, "memgate make --only test_* --budget 10MiB -- check", 0);
    assert!(number(&gate["peak_rss_bytes"]) > 5 * MIB);
    wb(&project, "memgate make --only helper --budget 10MiB -- check").exits(1);
    wb(&project, "memgate make --only static --budget 10MiB -- check")
        .exits(2)
        .says("linked statically");
    wb(&project, "memgate ./static --budget 10MiB -- 50").exits(1);
}
