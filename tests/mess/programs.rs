//! The measured program's own mess: it hangs, forks, reads standard input or prints without end.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::fd::FromRawFd;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::desk::Desk;
use crate::mishaps::Mishaps;
use crate::support::Ran;

/// Each measuring command, with the build that it takes.
const COMMANDS: [(&str, &str); 8] = [
    ("run", "plain"),
    ("perf count", "plain"),
    ("perf record", "plain"),
    ("mem", "plain"),
    ("memgate --budget 1GiB", "plain"),
    ("leakgate", "plain"),
    ("coverage --lcov lcov", "plain"),
    ("sanitize", "sanitized"),
];

/// Has both builds of `untidy.c` in `folder`.
fn untidy_in(folder: &str) -> Desk {
    let desk = Desk::new();
    desk.write(format!("{folder}/untidy.c"), include_str!("programs/untidy.c"));
    let build = "gcc -w -g --coverage untidy.c -o plain
        gcc -w -g -fsanitize=address untidy.c -o sanitized";
    Ran::of(desk.command("sh").args(["-ec", build]).current_dir(desk.path(folder))).exits(0);
    desk
}

fn untidy() -> Desk {
    untidy_in(".")
}

fn wb(desk: &Desk, words: &str) -> Ran {
    Ran::of(&mut desk.line(&format!("nurl-wb {words}")))
}

/// Each command succeeds, and sees `work` called twice. `finish` adds what follows the options.
fn assert_all_see_two_calls(desk: &Desk, finish: impl Fn(&mut Command, &str)) {
    for (words, build) in COMMANDS {
        let mut command = desk.command("nurl-wb");
        finish(command.args(words.split(' ')).args(["--json", "-"]), build);
        let document = Ran::of(&mut command).exits(0).json();
        let work = || {
            let functions = document["functions"].as_array().unwrap();
            functions.iter().find(|cost| cost["name"] == "work").unwrap_or(&Value::Null)
        };
        match words {
            "perf count" => assert_eq!(work()["calls"], 2, "{command:?}"),
            "perf record" => assert!(work()["total"].as_u64() > Some(0), "{command:?}"),
            "mem" => {
                let sites = document["allocation_sites"].as_array().unwrap();
                let site = sites.iter().find(|site| site["frame"]["function"] == "work");
                assert_eq!(site.unwrap()["allocations"], 2, "{command:?}");
            }
            "coverage --lcov lcov" => {
                assert!(desk.read("lcov").contains("FNDA:2,work"), "{command:?}")
            }
            _ => assert_eq!(document["verdict"], "pass", "{command:?}"),
        }
    }
    desk.nothing_is_left();
}

#[test]
fn a_program_that_forks_execs_closes_its_streams_or_changes_folder_is_measured_whole() {
    let desk = untidy();
    for how in ["fork", "exec", "close", "chdir"] {
        assert_all_see_two_calls(&desk, |command, build| {
            command.args([&format!("./{build}"), "--", how]);
        });
    }
    desk.write("script", "#!/bin/sh\n\"$1\" once\nexec \"$1\" once\n").sh("chmod +x script");
    assert_all_see_two_calls(&desk, |command, build| {
        command.args(["./script", "--", &format!("./{build}")]);
    });
}

#[test]
fn the_program_and_the_temporary_folder_may_have_any_name() {
    let folder = "-a b'c\"é:d,e(f)$g\nh";
    let desk = untidy_in(folder);
    desk.write(format!("{folder}/%p/.keep"), "");
    let tmp = desk.path(folder).join("%p");
    assert_all_see_two_calls(&desk, |command, build| {
        command.args([&format!("./{folder}/{build}"), "--", "chdir"]).env("TMPDIR", &tmp);
    });
    let mut leakgate = desk.command("nurl-wb");
    leakgate.args(["leakgate", &format!("./{folder}/sanitized"), "--", "chdir"]);
    Ran::of(leakgate.env("TMPDIR", &tmp)).exits(0).says("Checked by LeakSanitizer");
    assert_eq!(tmp.read_dir().unwrap().count(), 1);
}

#[test]
fn a_hang_is_ended_by_the_time_limit_or_by_ctrl_c() {
    let desk = untidy();
    let hanging = desk.path("hanging");
    for (words, build) in COMMANDS {
        let ran = wb(&desk, &format!("{words} ./{build} --timeout 0.05 -- hang"));
        assert!(matches!(ran.says("time limit").status, Some(1 | 2)), "{words}");
        desk.sh("rm -f hanging");
        let mut command = desk.line(&format!("nurl-wb {words} ./{build} -- hang"));
        assert_eq!(command.interrupted_when(|| hanging.exists()).status, None, "{words}");
        desk.nothing_is_left();
    }
    wb(&desk, "run ./plain --timeout 2 -- stop").exits(1).says("main at untidy.c");
}

#[test]
fn ctrl_c_at_any_moment_of_a_report_leaves_nothing() {
    let desk = untidy();
    for step in 0..10 {
        let mut report = desk.line("nurl-wb report ./plain -- fork");
        let ran = report.interrupted_after(Duration::from_millis(3 * step * step));
        assert!(matches!(ran.status, None | Some(0)) && !ran.stderr.contains("error"), "{ran:?}");
        desk.nothing_is_left();
    }
}

#[test]
fn a_daemon_is_asked_to_end_and_what_it_could_not_record_is_named() {
    let desk = untidy();
    wb(&desk, "leakgate ./plain -- tidy-daemon").exits(1).says("77 bytes in 1 block");
    wb(&desk, "leakgate ./plain -- daemon").exits(2).says("still running a second after");
    wb(&desk, "coverage ./plain -- daemon").exits(0).says("outlived");
    desk.nothing_is_left();
}

#[test]
fn a_child_with_an_emptied_environment_is_not_passed_over() {
    let desk = untidy();
    for how in ["execle", "spawn"] {
        wb(&desk, &format!("leakgate ./plain -- {how}")).exits(2).says("without LD_PRELOAD");
    }
    wb(&desk, "leakgate ./plain -- execle-whole").exits(0);
    // File times are coarse.
    wb(&desk, "coverage sh -- -c './plain once; sleep 0.05; env -i ./plain once'")
        .exits(0)
        .says("without GCOV_PREFIX");
    assert!(!wb(&desk, "coverage ./plain -- once").exits(0).stderr.contains("GCOV_PREFIX"));
}

#[test]
fn every_run_reads_the_whole_input_and_a_wait_for_the_terminal_is_explained() {
    let desk = untidy();
    desk.sh("head -c 200000 /dev/zero | nurl-wb report ./plain -- read 200000");
    wb(&desk, "run ./plain -- read 0 <&-").exits(0);

    let (mut keyboard, terminal) = pseudo_terminal();
    let mut command = desk.line("nurl-wb mem ./plain --hide-output --timeout 60 -- read 3");
    command.stdin(terminal).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(notes.any(|note| note.contains("waiting for input from the terminal")));
    keyboard.write_all(b"ab\n\x04").unwrap();
    assert!(child.wait().unwrap().success());
}

fn pseudo_terminal() -> (File, File) {
    let (mut ours, mut theirs) = (0, 0);
    let (no_name, no_modes, no_size) = (std::ptr::null_mut(), std::ptr::null(), std::ptr::null());
    // SAFETY: the call writes two new descriptors, which nothing else owns.
    unsafe {
        assert_eq!(libc::openpty(&mut ours, &mut theirs, no_name, no_modes, no_size), 0);
        (File::from_raw_fd(ours), File::from_raw_fd(theirs))
    }
}

#[test]
fn our_memory_does_not_grow_with_the_output() {
    let desk = untidy();
    for shown in ["", "--hide-output"] {
        let [little, much] = [2, 64].map(|mebibytes| {
            let run = format!("nurl-wb run ./plain {shown} -- flood {mebibytes}");
            let printed = desk.sh(&format!("/usr/bin/time -o kib -f %M {run} 2>&1 | wc -c"));
            let whole = if shown.is_empty() { mebibytes } else { 0 };
            assert_eq!(printed.trim().parse::<u64>().unwrap() >> 20, whole);
            desk.read("kib").trim().parse::<u64>().unwrap()
        });
        assert!(much < little + (8 << 10), "{little} KiB, then {much}");
    }
}

#[test]
fn a_program_that_cannot_start_is_refused_with_the_reason() {
    let desk = Desk::new();
    desk.write("crlf", "#!/bin/sh\r\ntrue\r\n").write("orphan", "#! /no/shell -e\n");
    desk.write("a.c", "int main(void) {}");
    desk.sh("chmod +x crlf orphan; gcc a.c -o foreign -Wl,--dynamic-linker=/no/loader");
    for words in ["run", "perf count", "mem"] {
        wb(&desk, &format!("{words} ./crlf")).exits(2).says("ends in a carriage return");
        wb(&desk, &format!("{words} ./orphan")).exits(2).says("interpreter /no/shell does not");
        wb(&desk, &format!("{words} ./foreign")).exits(2).says("dynamic loader does not exist");
    }
}

#[test]
fn a_full_or_missing_temporary_folder_is_never_a_pass() {
    let desk = untidy();
    desk.write("overflow.c", "int main(int count) { volatile int sum = count + 2147483647; }");
    desk.sh("gcc -w -fsanitize=undefined overflow.c -o overflow");
    for words in ["sanitize ./overflow", "coverage ./plain -- once"] {
        let mut command = desk.line(&format!("nurl-wb {words}"));
        command.on_full_disk(10).exits(2).says("takes no more");
        Ran::of(desk.line(&format!("nurl-wb {words}")).env("TMPDIR", "/no/folder"))
            .exits(2)
            .says("/no/folder: No such file");
    }
    wb(&desk, "sanitize sh -- -c 'trap \"\" XFSZ; ulimit -f 0; ./overflow'")
        .exits(2)
        .says("could not write its report");
    let mut leakgate = desk.line("nurl-wb leakgate ./plain -- once");
    leakgate.on_full_disk(1 << 20).exits(2).says("ran out of memory or disk space");
    desk.nothing_is_left();
}

#[test]
fn what_the_program_locks_in_our_folder_is_removed_all_the_same() {
    let desk = untidy();
    let script = r#"./plain once; mkdir -p "$GCOV_PREFIX/a/b"; chmod 500 "$GCOV_PREFIX/a"
        stat -c %a "$GCOV_PREFIX" > mode"#;
    desk.wb(&["coverage", "sh", "--", "-c", script]).exits(0);
    assert_eq!(desk.read("mode"), "700\n");
    desk.nothing_is_left();
}
