//! This project's own `nurl-wb.toml` and baseline catch what they are there for.

mod support;

use serde_json::Value;
use support::Project;

const TOP: &str = env!("CARGO_MANIFEST_DIR");

/// `hoard` holds as much again as the whole self-compile. `dawdle` adds about a fifth, all in the library.
const FAULTS: &str = "unsafe @ leak → v {
    : String lost ( string_from `lost` )
    ( mem_forget lost )
}
@ hoard → String { ( string_repeat ( string_from `x` ) PEAK ) }
@ dawdle → v { ~ round ( vec_iota 0 / COUNT 1500 ) { ( nurl_str_int round ) } }
";

/// The summary of the gate, and the function and line in `faults.nu` of its first finding.
fn blame<'a>(run: &'a Value, gate: &str) -> (&'a str, &'a str, u64) {
    let check =
        run["checks"].as_array().unwrap().iter().find(|check| check["gate"] == gate).unwrap();
    assert_eq!(check["outcome"], "fail", "{gate}: {}", check["summary"]);
    let stack = check["findings"][0]["stack"].as_array().unwrap();
    let is_planted =
        |frame: &&Value| frame["file"].as_str().is_some_and(|it| it.ends_with("faults.nu"));
    let frame =
        stack.iter().find(is_planted).unwrap_or_else(|| panic!("{gate}: {:#}", check["findings"]));
    (
        check["summary"].as_str().unwrap(),
        frame["function"].as_str().unwrap(),
        frame["line"].as_u64().unwrap(),
    )
}

#[test]
fn a_planted_leak_doubling_and_slowdown_are_each_named() {
    let project = Project::new();
    project.sh(&format!(
        "mkdir compiler; cp -r '{TOP}/compiler/selfhost' compiler; cd '{TOP}'; cp -r stdlib nurl-wb.toml nurl-wb.baseline.json \"$OLDPWD\""
    ));
    let figures = &project.json("nurl-wb.baseline.json")["targets"]["self-compile"];
    let faults = FAULTS
        .replace("PEAK", &figures["peak_rss_bytes"].to_string())
        .replace("COUNT", &figures["instructions"]["exact"]["total"].to_string());
    let edit = |file: &str, from: &str, to: &str| {
        assert!(project.read(file).contains(from), "{file} has no {from}");
        project.write(file, project.read(file).replace(from, to));
    };
    project.write("compiler/selfhost/faults.nu", faults);
    edit("compiler/selfhost/main.nu", "$ `schedule.nu`", "$ `schedule.nu` $ `faults.nu`");
    edit(
        "compiler/selfhost/main.nu",
        "( load_files c )",
        "( leak ) : held ( hoard ) ( dawdle ) ( load_files c )",
    );
    // It would take one more build, and none of the faults bears on it.
    edit("nurl-wb.toml", ", max-split-penalty = \"0.5%\"", "");

    let run = project.wb(&["gate", "self-compile", "--json", "-"]).exits(1).json();
    for (gate, function, line) in
        [("leakgate", "leak", 2), ("memgate", "hoard", 5), ("instructions", "dawdle", 6)]
    {
        let (summary, found, found_line) = blame(&run, gate);
        println!("{gate}: {summary}");
        assert_eq!((found, found_line), (function, line), "{gate}: {summary}");
    }
}
