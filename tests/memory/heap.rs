use std::collections::BTreeMap;

use serde_json::Value;

use crate::{built, measured, number, numbers_after, wb};

const OPTIMISED: &str = "gcc -g -O2 heap.c -o heap";

/// Each stack of a profile, outermost function first, with its weight and calls.
fn stacks(profile: &Value) -> BTreeMap<String, (u64, u64)> {
    let (mut names, mut stacks) = (Vec::<String>::new(), BTreeMap::<_, (u64, u64)>::new());
    for node in profile["nodes"].as_array().unwrap() {
        let callers =
            node[0].as_u64().map_or(String::new(), |parent| format!("{};", names[parent as usize]));
        let name =
            callers + profile["frames"][number(&node[1]) as usize]["function"].as_str().unwrap();
        let sums = stacks.entry(name.clone()).or_default();
        *sums = (sums.0 + number(&node[2]), sums.1 + number(&node[3]));
        names.push(name);
    }
    stacks.retain(|_, sums| *sums != (0, 0));
    stacks
}

#[test]
fn totals_are_those_of_valgrind_and_stacks_follow_from_the_source() {
    let project = built("heap.c", OPTIMISED);
    let mem = measured(&project, "mem ./heap", 0);
    let usage = numbers_after(&project.sh("valgrind ./heap 2>&1"), "total heap usage:");
    assert_eq!([&mem["allocations"], &mem["allocated_bytes"]], [usage[0], usage[2]]);

    assert_eq!(mem["peak_heap_bytes"], 100 * 1000 + 100 * 3000);
    let at_peak = [("main;from_left;allocate", 100_000), ("main;from_right;allocate", 300_000)];
    assert_eq!(
        stacks(&mem["at_peak"]),
        at_peak.map(|(stack, bytes)| (stack.to_owned(), (bytes, 0))).into()
    );
    assert_eq!(mem["short_lived_allocations"], 1 + 2 + 4096 + 1);

    let allocated = stacks(&mem["allocated"]);
    assert_eq!(allocated["main;realigned;allocate"], (2 * 77, 2));
    let of_tree = allocated.iter().filter(|(stack, _)| stack.starts_with("main;tree;"));
    assert_eq!(of_tree.map(|(_, sums)| sums.1).sum::<u64>(), 4096);
    assert!(mem["allocated"]["nodes"].as_array().unwrap().len() < 200, "recursion is folded");
    let (deep, _) = allocated.iter().find(|(_, sums)| **sums == (9, 1)).unwrap();
    assert!(
        deep.starts_with("[outer frames left out];") && deep.ends_with(";even;odd;allocate"),
        "{deep}"
    );
}

#[test]
fn threads_forks_and_libraries_that_come_and_go_are_followed() {
    let project = built("heap.c", OPTIMISED);
    project.sh(
        "for name in first other; do gcc -g -shared -fPIC -DPLUGIN=$name heap.c -o $name.so; done",
    );
    let mem = measured(&project, "mem ./heap -- everything", 0);
    let allocated = stacks(&mem["allocated"]);
    assert_eq!(allocated["churn"], (4 * 200_000, 4 * 20_000));
    assert_eq!(allocated["main;churn"], (200_000, 20_000));
    assert_eq!([allocated["main;plugin;first"], allocated["main;plugin;other"]], [(333, 1); 2]);
    assert_eq!(mem["processes"], 2);
}

#[test]
fn every_entry_point_counts_as_in_valgrind() {
    let project = built("leaks.cpp", "g++ -g -O1 leaks.cpp -o cpp");
    let c = built("leaks.c", "gcc -g leaks.c -o c");
    for (project, program) in [(project, "./cpp"), (c, "./c")] {
        let usage =
            numbers_after(&project.sh(&format!("valgrind {program} 2>&1")), "total heap usage:");
        assert_eq!(
            measured(&project, &format!("mem {program}"), 0)["allocations"],
            usage[0],
            "{program}"
        );
    }
}

#[test]
fn the_page_and_the_flame_graph_show_the_heap() {
    let project = built("heap.c", OPTIMISED);
    wb(&project, "mem ./heap --html page.html --flamegraph graph.svg --view short-lived")
        .exits(0)
        .says("heap.c:");
    let page = project.read("page.html");
    for part in [
        "class=\"plot\"",
        "Bytes at the peak",
        "Bytes allocated",
        "Short-lived allocations",
        "from_right",
    ] {
        assert!(page.contains(part), "{part}");
    }
    let folded = wb(&project, "mem ./heap --folded -").exits(0).stdout;
    assert_eq!(folded, "main;from_left;allocate 100000\nmain;from_right;allocate 300000\n");
    let graph = project.read("graph.svg");
    assert!(graph.contains("tree") && !graph.contains("from_left"));
}

#[test]
fn a_heap_that_cannot_be_seen_is_exit_2_with_the_rss() {
    let project =
        built("hold.c", "gcc -static hold.c -o static; gcc -fsanitize=address hold.c -o asan");
    for (program, cause) in
        [("static", "linked statically"), ("asan", "a sanitizer manages its heap")]
    {
        let mem = measured(&project, &format!("mem ./{program} --expect-exit any -- 10"), 2);
        assert!(number(&mem["peak_rss_bytes"]) > 10 << 20);
        assert!(mem["unmeasured"][0]["reason"].as_str().unwrap().contains(cause), "{mem}");
        assert_eq!(mem["peak_heap_bytes"], Value::Null);
    }
}
