//! What CI systems read, and the merging of shards.

mod support;

use support::{NURL_WB, Project, Ran, knobs};

const MARKUP: &str = "a|b <i>&\"*x*\" 50%,:";

/// One gate that passes, one that fails and one that cannot measure.
fn mixed_project() -> Project {
    let project = knobs::project("");
    let config = format!(
        "[target.'{MARKUP}']\nprogram = \"./knobs\"\nenv = {{ LEAK = 77 }}\nmemgate = {{ budget = \"1GiB\" }}\nleakgate = {{}}\nsanitize = {{}}\n"
    );
    project.write("nurl-wb.toml", config);
    project
}

#[test]
fn reports_are_written_when_gates_fail() {
    let project = mixed_project();
    project
        .wb(&[
            "gate",
            "--junit",
            "j.xml",
            "--sarif",
            "s.sarif",
            "--markdown",
            "m.md",
            "--html",
            "p.html",
        ])
        .exits(2);

    let xpath = |query: &str| {
        project.sh(&format!("xmllint --xpath 'string({query})' j.xml")).trim_end().to_owned()
    };
    assert_eq!(
        ["tests", "failures", "errors"].map(|name| xpath(&format!("/testsuites/@{name}"))),
        ["3", "1", "1"]
    );
    assert_eq!(
        [xpath("//failure/../@name"), xpath("//error/../@name"), xpath("//testsuite/@name")],
        ["leakgate", "sanitize", MARKUP]
    );
    assert!(xpath("//failure").contains(&format!("lose at knobs.c:{}", knobs::line("LEAK"))));

    let run = &project.json("s.sarif")["runs"][0];
    let place = &run["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(
        (&place["artifactLocation"]["uri"], &place["region"]["startLine"]),
        (&"knobs.c".into(), &knobs::line("LEAK").into())
    );
    assert_eq!(run["results"][0]["ruleId"], run["tool"]["driver"]["rules"][0]["id"]);
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);

    let markdown = project.read("m.md");
    assert!(
        markdown.starts_with("### nurl-wb: 1 of 3 gates failed, 1 could not measure"),
        "{markdown}"
    );
    assert!(markdown.contains(r#"| a\|b \<i\>\&"\*x\*" 50%,: | leakgate |"#), "{markdown}");
    assert!(!project.read("p.html").contains("a|b <i>"));
}

#[test]
fn a_sarif_fingerprint_survives_moved_lines() {
    let project = mixed_project();
    let result = || {
        project.wb(&["gate", "--gate", "leakgate", "--sarif", "-"]).exits(1).json()["runs"][0]["results"][0].clone()
    };
    let before = result();
    project.sh("sed -i '1i // moved' knobs.c; gcc -g knobs.c -o knobs");
    let after = result();
    assert_ne!(before["locations"], after["locations"]);
    assert_eq!(before["partialFingerprints"], after["partialFingerprints"]);
}

#[test]
fn github_gets_annotations_from_the_top_of_the_repository_and_a_summary() {
    let project = mixed_project();
    project
        .write("summary.md", "an earlier step\n")
        .sh("git init -q; mkdir app; mv knobs.c nurl-wb.toml app; cd app; gcc -g knobs.c -o knobs");
    let mut command = project.command(NURL_WB);
    command
        .arg("gate")
        .current_dir(project.path("app"))
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_STEP_SUMMARY", "../summary.md");
    let ran = Ran::of(&mut command).exits(2);
    let annotations: Vec<&str> = ran.stdout.lines().filter(|line| line.starts_with("::")).collect();
    let title = "title=a|b <i>&\"*x*\" 50%25%2C%3A";
    assert_eq!(annotations.len(), 2, "{annotations:?}");
    assert!(
        annotations[0]
            .starts_with(&format!("::error file=app/nurl-wb.toml,line=6,{title} sanitize::")),
        "{annotations:?}"
    );
    assert!(annotations[1].starts_with(&format!(
        "::error file=app/knobs.c,line={},{title} leakgate::",
        knobs::line("LEAK")
    )));
    assert!(project.read("summary.md").starts_with("an earlier step\n### nurl-wb"));
}

#[test]
fn merged_shards_equal_the_whole_run_and_a_missing_one_is_no_pass() {
    let project = mixed_project();
    let outcomes = |run: serde_json::Value| -> Vec<String> {
        run["checks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|check| format!("{} {}", check["gate"], check["outcome"]))
            .collect()
    };
    for (shard, status) in [("3/3", 2), ("1/3", 0), ("2/3", 1)] {
        project
            .wb(&["gate", "--shard", shard, "--json", &format!("shards/{}.json", &shard[..1])])
            .exits(status);
    }
    let from_store = outcomes(project.wb(&["merge", ".nurl-wb", "--json", "-"]).exits(2).json());
    let from_files = outcomes(
        project.wb(&["merge", "shards", "--json", "-", "--html", "merged.html"]).exits(2).json(),
    );
    let whole = outcomes(project.wb(&["gate", "--json", "-"]).json());
    assert_eq!([&from_store, &from_files], [&whole; 2]);
    assert!(project.read("merged.html").contains("77 bytes"));

    project
        .wb(&["merge", "shards/1.json"])
        .exits(2)
        .says("the shard that runs this gate is missing");
    project.sh("head -c 200 shards/2.json > cut.json");
    project
        .wb(&["merge", "shards", "cut.json"])
        .exits(2)
        .says("cannot use cut.json")
        .says("77 bytes");
    project.wb(&["merge", "shards", "--json", "shards/1.json"]).exits(2).says("also an input");
    project.wb(&["gate", "--shard", "4/4"]).exits(2).says("would be empty");
    project.wb(&["gate", "--shard", "0/2"]).exits(2).says("I from 1 to N");
}

#[test]
fn runs_of_different_commits_are_not_merged() {
    let project = Project::new();
    let commit = "git -c user.name=t -c user.email=t@example.org commit -q --allow-empty -m";
    project.sh(&format!(
        "git init -q; for name in a b; do {commit} $name; \"$WB\" leakgate true --save $name; done"
    ));
    project.wb(&["merge", "@a"]).exits(0);
    project.wb(&["merge", "@a", "@b"]).exits(2).says("only runs of one commit");
}

#[test]
fn the_coverage_of_shards_is_judged_together() {
    let project = knobs::project("--coverage");
    project.sh(r#""$WB" coverage ./knobs --env LEAK=1 --save a; "$WB" coverage ./knobs --env OVERFLOW=1 --save b"#);
    project.wb(&["merge", "@a", "--fail-under", "95"]).exits(1);
    project.wb(&["merge", "@a", "@b", "--fail-under", "95", "--lcov", "all.info"]).exits(0);
    let never_ran: Vec<String> = project
        .read("all.info")
        .lines()
        .filter(|line| line.starts_with("DA:") && line.ends_with(",0"))
        .map(Into::into)
        .collect();
    assert_eq!(never_ran, [format!("DA:{},0", knobs::line("CRASH"))]);
}

#[test]
fn a_page_of_many_gates_draws_the_worst_in_full() {
    let project = Project::new();
    project.sh(r#""$WB" memgate true --budget 1GiB --json 0.json; for n in $(seq 59); do cp 0.json $n.json; done
        ! "$WB" memgate true --budget 3KiB --json last.json"#);
    project.wb(&["merge", ".", "--html", "page.html"]).exits(1).says("1 of 61 gates failed");
    let page = project.read("page.html");
    assert_eq!(page.matches("<svg class=\"plot\"").count(), 50);
    assert_eq!(page.matches("<strong>true: memgate</strong> <span class=\"badge").count(), 61);
    assert!(page.contains("<dt>budget</dt><dd>3.0 KiB</dd>"));
}
