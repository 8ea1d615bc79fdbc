//! `perf compare`: two programs, saved runs, revisions, flags and split builds.

use serde_json::Value;

use crate::support::Project;
use crate::{LOOPS, function, helpers, loops, wb};

const NURL: &str = "\
@ step i n → i { ? == 0 % n 2 / n 2 + 1 * 3 n }
@ steps i start → i {
    : ~ i n start
    : ~ i count 0
    ~ > n 1 { = n ( step n ) = count + count 1 }
    ^ count
}
@ fib i n → i { ? < n 2 n + ( fib - n 1 ) ( fib - n 2 ) }
@ main → i {
    : ~ i total ( fib 15 )
    : ~ i start 1
    ~ < start 300 { = total + total ( steps start ) = start + start 1 }
    ( nurl_println_int total )
    ^ 0
}
";

#[test]
fn a_planted_regression_fails_with_the_guilty_function_first() {
    let project = loops();
    let compare = "perf compare ./base ./head --json - --sarif out.sarif --markdown out.md";
    let compared = wb(&project, &format!("{compare} --fail-over 0.5")).exits(1).json();
    assert_eq!(
        (&compared["kind"], &compared["head"]["kind"]),
        (&"compare".into(), &"count".into())
    );
    assert_eq!(
        (&compared["verdict"], &compared["outputs_differ"]),
        (&"fail".into(), &false.into())
    );
    assert!((1.0..1.02).contains(&compared["change_percent"].as_f64().unwrap()));
    assert_eq!(compared["functions"][0]["name"], "suspect");
    assert_eq!(compared["functions"][0]["base_self"], 2_000_001);
    assert_eq!(compared["functions"][0]["head_self"], 2_102_001);
    assert!(compared["base"]["peak_rss_bytes"].as_u64().unwrap() > 100_000);
    assert_eq!(compared["base"]["binary_bytes"], project.path("base").metadata().unwrap().len());
    assert!(project.read("out.sarif").contains("`suspect` runs 102,000 more instructions"));
    assert!(project.read("out.md").contains("| suspect | 2,000,001 | 2,102,001 | +102,000 |"));
    wb(&project, &format!("{compare} --fail-over 1.5")).exits(0);
}

/// The names are equally long, since libc's start-up searches the path for its last slash.
#[test]
fn an_unchanged_program_passes_with_no_margin_wherever_it_lies() {
    let project = loops();
    project.sh("mkdir a-much-longer-folder; cp base a-much-longer-folder/copy");
    let compare = "perf compare ./base a-much-longer-folder/copy --fail-over 0 --json -";
    assert_eq!(wb(&project, compare).exits(0).json()["change"], 0);
}

#[test]
fn saved_runs_are_compared_only_within_one_counter() {
    let project = loops();
    wb(&project, "perf count ./base --save before").exits(0).says("counter: exact").says("done");
    wb(&project, "perf count ./head --json after.json").exits(0);
    assert_eq!(
        wb(&project, "perf compare @before after.json --json -").exits(0).json()["change"],
        102_000
    );
    wb(&project, "perf compare @before ./base --fail-over 0").exits(0).says("as ./base (@before)");
    wb(&project, "perf compare @before").exits(2).says("needs a second run");
    wb(&project, "perf compare @before after.json --json after.json")
        .exits(2)
        .says("also an input");

    let mut other = project.json("after.json");
    other["counter"] = "pmu".into();
    project.write("other.json", other.to_string());
    wb(&project, "perf compare @before other.json")
        .exits(2)
        .says("base was counted by exact and head by pmu");
}

#[test]
fn a_comparison_says_why_and_draws_what_came_and_went() {
    let project = helpers();
    wb(&project, "perf compare ./inlined ./called --flamegraph diff.svg --html page.html")
        .exits(0)
        .says("`helper` is inlined in base and called 12,000 times in head");
    for file in ["diff.svg", "page.html"] {
        let drawn = project.read(file);
        assert!(
            ["<title>before [gone]", "<title>after [new]", "<title>main [+"]
                .iter()
                .all(|title| drawn.contains(title)),
            "{file}"
        );
    }
}

#[test]
fn a_side_that_fails_is_refused_and_other_output_is_pointed_out() {
    let project = Project::new();
    wb(&project, "perf compare true false --json out.json")
        .exits(1)
        .says("false exited with status 1");
    assert!(!project.path("out.json").exists());
    wb(&project, "perf compare true").exits(2).says("only a NURL program can be split");
    project.write("lines", "1\n2\n");
    assert!(project.sh(r#"cat lines | "$WB" perf compare cat tac"#).contains("outputs differ"));
    assert!(!project.sh(r#"cat lines | "$WB" perf compare cat head"#).contains("outputs differ"));
}

#[test]
fn a_git_revision_is_built_without_touching_the_working_tree() {
    let project = Project::new();
    project.write("src/loops.c", LOOPS).write("src/extra.h", "#define EXTRA 0\n");
    project.sh(
        "git init -q; git add .; git -c user.name=t -c user.email=t@example.org commit -qm first",
    );
    project.write("src/extra.h", "#include \"new.h\"\n").write("src/new.h", "#define EXTRA 500\n");
    let state =
        || project.sh("git --no-optional-locks status --short --ignored; ls -R; cksum .git/index");
    let before = state();
    let command = r#"cd src; "$WB" perf compare app --base-rev HEAD --build 'gcc -g -include extra.h loops.c -o app' --json -"#;
    let compared: Value = serde_json::from_str(&project.sh(command)).unwrap();
    assert_eq!(compared["change"], 1000);
    assert!(compared["head"]["build_seconds"].as_f64().unwrap() > 0.0);
    assert_eq!(
        function(&compared["head"], "main")["file"],
        project.path("src/loops.c").to_str().unwrap()
    );
    assert_eq!(state(), before);
    wb(&project, "perf compare app --base-rev HEAD").exits(2).says("--build COMMAND");
    wb(&project, "perf compare app --base-rev nowhere --build true").exits(2).says("nowhere");
}

#[test]
fn a_small_nurl_program_is_split_and_charted() {
    let project = Project::new();
    project.write("main.nu", NURL);
    let compared =
        wb(&project, "perf compare main.nu --sweep 2,3 --chart parts.svg --json -").exits(0).json();
    assert_eq!(
        (&compared["base"]["parts"], &compared["outputs_differ"]),
        (&1.into(), &false.into())
    );
    let parts: Vec<u64> = compared["sweep"]
        .as_array()
        .unwrap()
        .iter()
        .map(|point| point["parts"].as_u64().unwrap())
        .collect();

    assert!(parts.starts_with(&[1, 2, 3]) && compared["head"]["parts"].as_u64() > Some(1));
    assert!(compared["head"]["build_seconds"].as_f64().unwrap() > 0.0);
    assert!(function(&compared["head"], "step")["file"].as_str().unwrap().ends_with("/main.nu"));
    assert!(
        ["instructions", "build time"]
            .iter()
            .all(|series| project.read("parts.svg").contains(series))
    );
}

#[test]
fn a_nurl_program_is_compared_across_flags_and_revisions() {
    let project = Project::new();
    project.write("main.nu", NURL);
    // fib(n) makes 2 fib(n + 1) - 1 calls.
    let flags = wb(&project, "perf compare main.nu --base-flags -O0 --head-flags -O2 --json -");
    let flags =
        flags.exits(0).says("`step` is called").says("times in base and inlined in head").json();
    assert_eq!(function(&flags["base"], "main")["calls"], 1);
    assert_eq!(function(&flags["base"], "fib")["calls"], 2 * 987 - 1);
    wb(&project, "perf compare main.nu --head-flags --fast").exits(2).says("--fast");

    project.sh(
        "git init -q; git add .; git -c user.name=t -c user.email=t@example.org commit -qm first",
    );
    let against_commit = ["perf", "compare", "main.nu", "--base-rev", "HEAD", "--fail-over", "0"];
    project.wb(&against_commit).exits(0).says("runs the same");
    project.write("main.nu", NURL.replace("fib 15", "fib 18"));
    project.wb(&against_commit).exits(1).says("outputs differ");
}

#[test]
fn the_default_build_is_told_from_the_sweep_s_build_in_as_many_parts() {
    let project = Project::new();
    project.write("main.nu", include_str!("../programs/primes.nu"));
    let compared = wb(&project, "perf compare main.nu --sweep 2").exits(0);
    compared.says("main.nu in its default 2 parts runs").says("none of them is head");
}
