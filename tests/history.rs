//! The run store, and `nurl-wb history`.

mod support;

use std::process::Stdio;

use serde_json::{Value, json};
use support::{NURL_WB, Project, knobs};

const COMMIT: &str =
    "git -c user.name=t -c user.email=t@example.org commit -qa --allow-empty -m next";

fn values(history: &Value, name: &str) -> Vec<f64> {
    let trend =
        history["trends"].as_array().unwrap().iter().find(|trend| trend["name"] == name).unwrap();
    trend["points"]
        .as_array()
        .unwrap()
        .iter()
        .map(|point| point["value"].as_f64().unwrap())
        .collect()
}

#[test]
fn a_trend_has_a_point_for_each_commit() {
    let project = knobs::project("");
    let leak = |bytes: &str| {
        project
            .wb(&[
                "leakgate",
                "./knobs",
                "--env",
                &format!("LEAK={bytes}"),
                "--save",
                "feature/x y",
            ])
            .exits(1)
    };
    project.wb(&["history"]).exits(2).says("no run is saved");
    project.sh(&format!("git init -q; git add knobs.c; {COMMIT}"));
    leak("10");
    leak("20");
    project.sh(COMMIT);
    leak("30");
    project.sh("echo >> knobs.c");
    leak("40");
    project
        .wb(&["leakgate", "./knobs", "--env", "LEAK=1", "--expect-exit", "9", "--save", "failed"])
        .exits(1);

    let history = project
        .wb(&["history", "--json", "-", "--html", "history.html"])
        .exits(0)
        .says("+100.00%")
        .json();
    assert_eq!(values(&history, "leaked"), [20.0, 30.0, 40.0]);
    let newest = &history["runs"][3];
    assert_eq!(
        (&newest["commit"], &newest["dirty"]),
        (&project.sh("git rev-parse HEAD").trim().into(), &true.into())
    );
    assert_eq!(newest["command"][3], "LEAK=...");
    assert!(project.read("history.html").contains("<circle"));
    assert_eq!(
        values(&project.wb(&["history", "--limit", "2", "--json", "-"]).json(), "leaked"),
        [40.0]
    );
    project.wb(&["merge", "@feature/x y"]).exits(1).says("40 bytes");
    project.wb(&["merge", "@feature_x_y"]).exits(2).says("no run is saved as");
    assert_eq!(project.sh("git status --porcelain .nurl-wb"), "");
}

#[test]
fn concurrent_and_killed_writers_lose_no_run() {
    let project = Project::new();
    let start = |name: &str| {
        project
            .command(NURL_WB)
            .args(["memgate", "true", "--budget", "1GiB", "--save", name])
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    let writers: Vec<_> = (0..8).map(|_| start("same")).collect();
    assert!(writers.into_iter().all(|mut writer| writer.wait().unwrap().success()));
    // The file size limit kills this one with SIGXFSZ in the middle of its write.
    let long_argument = "x".repeat(5000);
    project.sh(&format!("ulimit -c 0; ulimit -f 2; ! \"$WB\" memgate true --budget 1GiB --save same -- {long_argument}"));
    assert_eq!(project.sh("find .nurl-wb/runs -name '.*' -size 2 | wc -l").trim(), "1");

    let history = project.wb(&["history", "--json", "-"]).exits(0).json();
    assert_eq!((history["runs"].as_array().unwrap().len(), &history["skipped"]), (8, &json!([])));
}

#[test]
fn a_damaged_run_is_named_and_skipped_but_never_stood_in_for() {
    let project = Project::new();
    project.sh(r#"for run in 1 2; do "$WB" leakgate true --save a; done; truncate -s 40 "$(ls .nurl-wb/runs/* | tail -n 1)""#);
    project.write(".nurl-wb/runs/0-x-later.json", r#"{"format": 2, "kind": {}}"#);
    let damaged = project.sh("ls .nurl-wb/runs | tail -n 1");
    let ran = project
        .wb(&["history", "--json", "-"])
        .exits(0)
        .says(damaged.trim())
        .says("it has format 2");
    assert_eq!(ran.json()["runs"].as_array().unwrap().len(), 1);
    project.wb(&["merge", "@a"]).exits(2).says(damaged.trim());
}

/// `tests/stored/format-1` was written once and is never regenerated.
#[test]
fn format_1_keeps_opening() {
    let project = knobs::project("");
    project.sh(&format!(
        "cp -r '{}/tests/stored/format-1/.' .; mkdir .nurl-wb; mv runs .nurl-wb",
        env!("CARGO_MANIFEST_DIR")
    ));
    let history = project.wb(&["history", "--json", "-"]).exits(0).json();
    assert_eq!((values(&history, "leaked"), &history["skipped"]), (vec![77.0; 2], &json!([])));

    let merged =
        project.wb(&["merge", ".nurl-wb", "--json", "-", "--html", "all.html"]).exits(1).json();
    let checks = merged["checks"].as_array().unwrap();
    assert!(checks.iter().all(|check| check["outcome"] != "unmeasured"), "{merged:#}");
    for kind in ["crash", "sanitize", "coverage", "count", "compare", "mem", "memgate", "leakgate"]
    {
        assert!(checks.iter().any(|check| check["measurement"]["kind"] == kind), "{kind}");
    }
    project.wb(&["gate", "--gate", "memgate"]).exits(0).says("on the baseline");
}

#[test]
fn pruning_spares_named_runs_commits_and_the_baseline() {
    let project = Project::new();
    let config = "[target.t]\nprogram = 'true'\nmemgate = { max-growth = '900%' }\n";
    project.write("nurl-wb.toml", config).sh(&format!(
        "git init -q; git add .; {COMMIT}
         \"$WB\" gate --update-baseline; \"$WB\" gate --save gate; \"$WB\" gate --save kept; \"$WB\" gate
         echo >> nurl-wb.toml
         \"$WB\" gate; \"$WB\" gate; \"$WB\" gate"
    ));
    project.write(".nurl-wb/runs/20200101T000000000000Z-aaaaaa-gate.json", "{ damaged");
    let files =
        || -> Vec<String> { project.sh("ls .nurl-wb/runs").lines().map(Into::into).collect() };
    let (before, baseline) = (files(), project.read("nurl-wb.baseline.json"));

    project.wb(&["history", "--prune"]).exits(0).says("deleted 0 runs");
    project.wb(&["history", "--prune", "--keep", "2"]).exits(0).says("deleted 2 runs");
    // The damaged one, the two named ones, the commit's newest and the last two.
    assert_eq!(files(), [0, 2, 3, 4, 6, 7].map(|index| before[index].clone()));
    project.wb(&["history", "--prune", "--keep", "0"]).exits(0).says("deleted 1 run");
    assert_eq!(files().last(), before.last());
    assert_eq!(project.read("nurl-wb.baseline.json"), baseline);
}
