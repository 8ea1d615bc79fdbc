//! The bundled example prints what an independent computation gave, and the report finds its planted flaws.

mod support;

use support::{Project, Ran};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/examples/logstat");

#[test]
fn logstat_prints_its_summary() {
    let printed = Project::new().sh(&format!(
        "'{}' run -O0 '{EXAMPLE}/main.nu' -- '{EXAMPLE}/access.jsonl'",
        env!("CARGO_BIN_EXE_nurl")
    ));
    assert_eq!(printed, include_str!("../docs/examples/logstat/expected.txt"));
}

/// The library is no code of the user's, also when it is read from a folder.
#[test]
fn the_report_finds_each_planted_flaw() {
    let (project, main, input) =
        (Project::new(), format!("{EXAMPLE}/main.nu"), format!("{EXAMPLE}/access.jsonl"));
    let mut command = project.command(env!("CARGO_BIN_EXE_nurl-wb"));
    command.env("NURL_STDLIB", env!("CARGO_MANIFEST_DIR")).args([
        "report",
        &main,
        "--skip",
        "compare,mem,sanitize",
        "--",
        &input,
        "--leak",
    ]);
    Ran::of(&mut command).exits(1).says("leak.nu:6").says("find_endpoint").says("report.nu");
    let coverage = project.json("nurl-wb-report/report.json")["coverage"].to_string();
    assert!(coverage.contains("report.nu") && !coverage.contains("vec.nu"));
}
