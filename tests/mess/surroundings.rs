//! Mess around `nurl-wb`: odd paths, missing rights, a full disk, a closed pipe and Ctrl-C.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use crate::desk::{Desk, suite_is_root};
use crate::mishaps::Mishaps;
use crate::support::Ran;

/// With an argument it prints more than a pipe holds, to each stream in turn.
const APP: &str = r#"#include <stdio.h>
int main(int argc, char **argv) {
    fclose(fopen("/dev/null", "r"));
    for (int line = 0; argc > 1 && line < 2000; line++)
        dprintf(1 + line % 2, "%099d\n", line);
    return 0;
}
"#;
const BUILD: &str = "gcc -g --coverage -fsanitize=undefined app.c -o app";
const CONFIG: &str = "[target.app]\nprogram = './app'\ninstructions = { max-growth = '50%' }\n";
const COMMIT: &str = "git -c user.name=t -c user.email=t@example.org commit -qm next";
const AGAINST_HEAD: &str = "perf compare app --base-rev HEAD --build 'gcc -g app.c -o app'";

const VERDICTS: &str = "markdown junit sarif";
const PROFILES: &str = "flamegraph folded callgrind pprof";
/// Each command that measures, with its output options besides `--json` and `--html`.
const COMMANDS: [(&str, &[&str]); 9] = [
    ("run ./app", &[VERDICTS]),
    ("sanitize ./app", &[VERDICTS]),
    ("coverage ./app", &[VERDICTS, "lcov cobertura"]),
    ("perf count ./app", &[PROFILES]),
    ("perf compare ./app ./app", &[VERDICTS, PROFILES]),
    ("mem ./app", &[PROFILES]),
    ("memgate ./app --budget 1GiB", &[VERDICTS]),
    ("leakgate ./app", &[VERDICTS, PROFILES]),
    ("report ./app --out \"$HOME/report\" --skip count,mem", &[VERDICTS]),
];

/// A repository with `app`, its source and a gate.
fn project() -> Desk {
    let desk = Desk::new();
    desk.write("app.c", APP).write("nurl-wb.toml", CONFIG).write(".gitignore", "/app\n*.gc*\n");
    desk.sh(&format!("{BUILD}; git init -q; git add .; {COMMIT}"));
    desk
}

fn wb(desk: &Desk, words: &str) -> Ran {
    Ran::of(&mut desk.line(&format!("nurl-wb {words}")))
}

fn options<'a>(groups: &'a [&str]) -> Vec<&'a str> {
    ["json", "html"].into_iter().chain(groups.iter().flat_map(|group| group.split(' '))).collect()
}

/// Each option writes the file of its own name in `folder`.
fn outputs(options: &[&str], folder: &str) -> String {
    options.iter().map(|option| format!(" --{option}={folder}/{option}")).collect()
}

#[track_caller]
fn assert_written(desk: &Desk, options: &[&str], folder: &str) {
    let mut expected = options.to_vec();
    expected.sort_unstable();
    let listed = desk.sh(&format!("ls -A {folder}; rm -r {folder}"));
    assert_eq!(Vec::from_iter(listed.lines()), expected);
}

#[test]
fn odd_paths_give_the_same_results() {
    let desk = project();
    let folder = desk.root().join(OsStr::from_bytes(b"-it's \"caf\xe9\" $x;*[a]"));
    let in_folder = |line: &str| Ran::of(desk.line(line).current_dir(&folder));
    desk.write(folder.join("app.c"), APP).write(folder.join("nurl-wb.toml"), CONFIG);
    in_folder(&format!("sh -ec '{BUILD}; git init -q; git add app.c; {COMMIT}'")).exits(0);

    for (command, groups) in COMMANDS {
        let options = options(groups);
        in_folder(&format!("nurl-wb {command} --save 'é t'{}", outputs(&options, "../-out")))
            .exits(0);
        assert_written(&desk, &options, "./-out");
    }
    in_folder("nurl-wb history").exits(0).says("@é t");
    in_folder("nurl-wb coverage ./app --uncovered").exits(0).says("dprintf(1 + line % 2");
    in_folder("sed -i 's/099d/098d/' app.c").exits(0);
    in_folder("nurl-wb coverage ./app --diff HEAD --fail-under 50").exits(1).says("(0/1)");
    let count = in_folder("nurl-wb perf count ./app --top 5000").exits(0);
    count.says("  app.c:3").says("fclose(fopen(");
    in_folder(&format!("nurl-wb {AGAINST_HEAD}")).exits(0);
    desk.nothing_is_left();
}

#[test]
fn a_word_in_the_wrong_place_is_told_where_it_goes() {
    let desk = Desk::new();
    desk.write("-app", "").write("tests/a.nu", "").write("crate/Cargo.toml", "package.name = 'x'");
    wb(&desk, "run -app").exits(2).says("'./-app'");
    wb(&desk, "mem true --json -out.json").exits(2).says("'./-out.json'");
    wb(&desk, "perf count true input.txt").exits(2).says("'TARGET -- input.txt'");
    wb(&desk, "coverage tests").exits(2).says("--tests FOLDER");
    wb(&desk, "perf count crate").exits(2).says("target/release/NAME");
    let gate = Ran::of(desk.line("nurl-wb gate").current_dir(desk.path("crate")));
    gate.exits(2).says("program = \"target/release/x\"");
}

#[test]
fn a_tree_and_a_temporary_folder_may_be_reached_by_symbolic_links() {
    let desk = project();
    desk.sh(r#"ln -s "$PWD" ~/tree; ln -s "$TMPDIR" ~/tmp"#);
    let linked = |words: &str| {
        desk.sh(&format!(r#"cd ~/tree; export TMPDIR=~/tmp; {BUILD}; nurl-wb {words}"#))
    };
    assert!(linked("coverage ~/tree/app --save linked").contains("\napp.c "));
    wb(&desk, "history").exits(0).says("@linked");
    linked("perf compare ~/tree/app --base-rev HEAD --build 'gcc -g app.c -o app' --json c.json");
    let functions = desk.json("c.json")["base"]["functions"].as_array().unwrap().clone();
    let main = functions.iter().find(|function| function["name"] == "main").unwrap();
    assert_eq!(main["file"], desk.path("app.c").canonicalize().unwrap().to_str().unwrap());
    desk.nothing_is_left();
}

#[test]
fn a_read_only_tree_is_measured_with_no_home_and_what_cannot_be_kept_is_refused_first() {
    let desk = project();
    wb(&desk, "gate --update-baseline").exits(0);
    desk.sh("rm -r .nurl-wb; echo kept > ~/locked; chmod -R a-w . ~/locked");
    let homeless = |words: &str| Ran::of(desk.line(&format!("nurl-wb {words}")).env_remove("HOME"));
    homeless("gate").exits(0).says("warning: cannot save a run").says("NURL_WB_DIR");
    homeless(AGAINST_HEAD).exits(0);
    homeless("coverage ./app --diff HEAD").exits(0);

    let ran = desk.home().join("ran");
    for (command, _) in COMMANDS {
        wb(&desk, &format!("{command} --save x --prepare 'touch ~/ran'"))
            .exits(2)
            .says("NURL_WB_DIR");
    }
    wb(&desk, "mem ./app --json ~/locked --prepare 'touch ~/ran'").exits(2).says("it is read-only");
    assert!(!ran.exists());
    assert_eq!(desk.sh("cat ~/locked"), "kept\n");
    assert_eq!(wb(&desk, "gate --update-baseline").exits(2).says("baseline.json").stdout, "");
    desk.sh("export NURL_WB_DIR=~/runs; nurl-wb leakgate ./app --save x; nurl-wb merge @x");
    desk.nothing_is_left();
}

#[test]
fn what_git_refuses_is_passed_on_whole() {
    let desk = project();
    desk.sh("git clone -q --depth 1 \"file://$PWD\" ~/clone");
    for words in ["perf compare app --build true --base-rev HEAD~", "coverage true --diff HEAD~"] {
        let mut shallow = desk.line(&format!("nurl-wb {words}"));
        Ran::of(shallow.current_dir(desk.home().join("clone"))).exits(2).says("fetch-depth: 0");
    }

    if suite_is_root() {
        std::os::unix::fs::chown(desk.path(".git"), Some(0), Some(0)).unwrap();
    }
    // Only root can give a folder away, so for any other user git is told to pretend.
    let foreign = |words: &str| {
        let pretence = (!suite_is_root()).then_some(("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"));
        Ran::of(
            desk.line(&format!("nurl-wb {words}")).envs(pretence).env("GIT_CONFIG_NOSYSTEM", "1"),
        )
    };
    foreign(AGAINST_HEAD).exits(2).says("dubious ownership").says("safe.directory");
    foreign("coverage ./app --diff HEAD").exits(2).says("dubious ownership");
    foreign("run ./app --save x").exits(0).says("will name no commit").says("dubious ownership");
}

#[test]
fn a_closed_pipe_changes_neither_the_verdict_nor_the_files() {
    let desk = project();
    for (command, groups) in COMMANDS {
        let options = options(groups);
        let line = format!("nurl-wb {command}{} -- loud 2>&1", outputs(&options, "out"));
        desk.line(&line).with_closed_pipe().exits(0);
        assert_written(&desk, &options, "out");
    }
    desk.line("nurl-wb memgate ./app --budget 1KiB -- loud").with_closed_pipe().exits(1);
    for words in ["gate --update-baseline", "history", "merge @gate --json -", "completions bash"] {
        assert!(
            !desk
                .line(&format!("nurl-wb {words}"))
                .with_closed_pipe()
                .exits(0)
                .stderr
                .contains("error")
        );
    }
    assert!(desk.path("nurl-wb.baseline.json").exists());

    let both = wb(&desk, "perf count ./app -- loud 2>&1").exits(0).stdout;
    let printed: String = (0..2000).map(|line| format!("{line:099}\n")).collect();
    assert!(both.strip_prefix(&printed).is_some_and(|rest| rest.contains("instructions")));
    desk.nothing_is_left();
}

#[test]
fn a_program_that_prints_for_ever_into_a_closed_pipe_is_explained() {
    let desk = Desk::new();
    let endless = "nurl-wb run sh --timeout 3 -- -c 'while echo more; do sleep 0.1; done'";
    desk.line(endless).with_closed_pipe().exits(1).says("nothing reads the program's output");
}

#[test]
fn outputs_that_fail_are_all_named_and_cost_no_other() {
    let desk = project();
    let full = || File::options().write(true).open("/dev/full").unwrap();
    let gates = [("gate --update-baseline", &[VERDICTS][..]), ("merge @x", &[VERDICTS])];
    for (command, groups) in COMMANDS.into_iter().chain(gates) {
        let options = options(groups);
        let line = format!(
            "nurl-wb {command} --save x --json /dev/fd/3{} 3>&1",
            outputs(&options[1..], "out")
        );
        let ran = Ran::of(desk.line(&line).stdout(full())).exits(2);
        ran.says("cannot print the result: No space").says("cannot write /dev/fd/3");
        assert_written(&desk, &options[1..], "out");
    }
    assert_eq!(desk.sh("ls .nurl-wb/runs | wc -l; ls *.json"), "11\nnurl-wb.baseline.json\n");
}

#[test]
fn a_full_disk_is_named_and_leaves_what_was_there() {
    let desk = project();
    desk.write("old.json", "old")
        .write("nurl-wb.baseline.json", "{\"format\":1,\"kind\":\"baseline\",\"targets\":{}}");
    desk.write("nurl-wb.toml", "[target.t]\nprogram = 'true'\nmemgate = { max-growth = '50%' }");
    let contents = || desk.sh("cat *.json; ls -A . .nurl-wb/runs | grep nurl-wb- || true");
    desk.sh("mkdir -p .nurl-wb/runs");
    let before = contents();
    let full = |words: &str| desk.line(&format!("nurl-wb {words}")).on_full_disk(0).exits(2);

    let ran = full("gate --update-baseline --json old.json --save x");
    for loss in ["cannot write old.json", "cannot save a run", "baseline.json: File too large"] {
        assert!(ran.stderr.contains(loss), "{}", ran.stderr);
    }
    assert_eq!((contents(), desk.sh("ls -A .nurl-wb/runs")), (before, ".gitignore\n".into()));
    wb(&desk, "run true --save x").exits(0);
    assert_eq!(desk.sh("git status --porcelain .nurl-wb"), "");

    // Neither gcov's runtime nor a sanitizer's says that it could not write.
    for words in ["coverage ./app", "sanitize ./app", "mem ./app", "leakgate ./app"] {
        full(words).says("File too large").says(desk.tmp().to_str().unwrap());
    }
    full(AGAINST_HEAD).says("cannot take the base from git");
    desk.nothing_is_left();
}

#[test]
fn an_interrupt_at_any_moment_of_a_comparison_with_git_leaves_nothing() {
    let desk = project();
    (0..300).for_each(|file| _ = desk.write(format!("data/{}/{file}", file % 30), "x"));
    let state = || desk.sh("git status --porcelain --ignored; git worktree list; ls .git");
    let before = state();
    let compare = |build: &str| {
        desk.line(&format!("nurl-wb perf compare app --base-rev HEAD --build '{build}'"))
    };
    let entries = || fs::read_dir(desk.tmp()).unwrap().flatten();
    let copying = || entries().any(|copy| copy.path().join("tree/data").exists());
    let building = || desk.home().join("building").exists();
    let moments: [&dyn Fn() -> bool; 3] = [&|| entries().count() > 0, &copying, &building];
    for moment in moments {
        assert_eq!(compare("touch ~/building; sleep 60").interrupted_when(moment).status, None);
        desk.nothing_is_left();
        desk.sh("rm -f ~/building");
    }
    assert_eq!(state(), before);
}

#[test]
fn an_interrupt_at_any_moment_leaves_the_old_baseline_or_the_new() {
    let desk = Desk::new();
    let config =
        |name| format!("[target.{name}]\nprogram = 'true'\nmemgate = {{ max-growth = '5%' }}");
    desk.write("nurl-wb.toml", config("old"));
    wb(&desk, "gate --update-baseline").exits(0);
    let old = desk.read("nurl-wb.baseline.json");
    desk.write("nurl-wb.toml", config("new"));
    // Ever later, until a run gets to its end.
    for delay in (0..).map(|step| Duration::from_secs_f64(0.002 * 1.3f64.powi(step))) {
        desk.write("nurl-wb.baseline.json", &old);
        let ran =
            desk.line("nurl-wb gate --update-baseline --html page.html").interrupted_after(delay);
        let is_new = desk.json("nurl-wb.baseline.json")["targets"]["new"].is_object();
        assert!(is_new || ran.status.is_none() && desk.read("nurl-wb.baseline.json") == old);
        assert_eq!(desk.sh("find . -type f -name '.?*' ! -name .gitignore"), "");
        if ran.status.is_some() {
            ran.exits(0);
            break;
        }
    }
    assert_eq!(wb(&desk, "history --json -").exits(0).json()["skipped"], serde_json::json!([]));
    desk.nothing_is_left();
}
