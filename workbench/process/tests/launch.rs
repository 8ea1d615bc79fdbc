use std::ffi::OsString;
use std::io::Write;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::time::{Duration, Instant};

use nurl_wb_process::{Exit, Input, Launch, LaunchError, Output, Replay, Scratch, hidden_command};

hidden_command!(static TOUCH_MEMORY = "test-touch-memory" => touch_memory);

fn touch_memory(args: Vec<OsString>) -> i32 {
    let mebibytes: usize = args[0].to_str().unwrap().parse().unwrap();
    std::hint::black_box(vec![1u8; mebibytes << 20]);
    7
}

fn alive(pid: &str) -> bool {
    Path::new("/proc").join(pid.trim()).exists()
}

#[test]
fn passes_input_environment_and_folder() {
    let scratch = Scratch::new().unwrap();
    let input = scratch.path().join("in put é");
    std::fs::write(&input, "typed\n").unwrap();
    let launch = Launch::shell("cat; echo \"$A${HOME-unset}\"; pwd >&2; exit 3")
        .env("A", "1 ")
        .env_remove("HOME");
    let finished = launch.stdin(Input::File(input)).cwd("/usr").run().unwrap();
    assert_eq!(
        (finished.exit, &*finished.stdout.text(), &*finished.stderr.text()),
        (Exit::Code(3), "typed\n1 unset\n", "/usr\n")
    );
}

#[test]
fn the_program_inherits_no_descriptor_of_ours_and_no_blocked_signal() {
    let plain = std::process::Command::new("ls").arg("/proc/self/fd").output().unwrap();
    assert_eq!(Launch::new("ls").arg("/proc/self/fd").run().unwrap().stdout.bytes, plain.stdout);
    let mask = Launch::new("grep").args(["SigBlk", "/proc/self/status"]).run().unwrap();
    assert_eq!(mask.stdout.text(), "SigBlk:\t0000000000000000\n");
}

#[test]
fn names_a_signal_and_a_missing_program() {
    assert_eq!(
        Launch::shell("kill -SEGV $$").run().unwrap().exit.to_string(),
        "was killed by SIGSEGV"
    );
    let error = Launch::new("/no/such/program").run().unwrap_err();
    assert!(
        matches!(error, LaunchError::Start { cause, .. } if cause.kind() == std::io::ErrorKind::NotFound)
    );
}

#[test]
fn a_time_limit_ends_children_that_left_the_group_and_ignore_sigterm() {
    let limit = Duration::from_millis(500);
    let finished = Launch::shell("trap '' TERM; setsid sleep 100 & echo $!; wait")
        .timeout(limit)
        .run()
        .unwrap();
    assert_eq!(finished.exit, Exit::TimedOut(limit));
    assert!(!alive(&finished.stdout.text()));
}

#[test]
fn a_daemon_does_not_outlive_the_run() {
    let finished = Launch::shell("setsid sleep 100 & echo $!").run().unwrap();
    assert_eq!(finished.exit, Exit::Code(0));
    assert_eq!(finished.leftovers, [finished.stdout.text().trim().parse::<u32>().unwrap()]);
    assert!(!alive(&finished.stdout.text()));
}

#[test]
fn stopping_or_dropping_kills() {
    let started = Instant::now();
    let running = Launch::new("sleep").arg("100").spawn().unwrap();
    assert!(!running.ends_within(Duration::from_millis(10)));
    assert_eq!(running.processes(), [running.pid()]);
    running.stop();
    assert_eq!(running.wait().unwrap().exit, Exit::Stopped);

    let pid = Launch::new("sleep").arg("100").spawn_held().unwrap().pid();
    assert!(!alive(&pid.to_string()));
    assert!(started.elapsed() < Duration::from_secs(50));
}

#[test]
fn a_held_process_has_not_yet_become_the_program() {
    let held = Launch::shell("echo $$").spawn_held().unwrap();
    let pid = held.pid();
    assert_eq!(
        std::fs::read_link(format!("/proc/{pid}/exe")).unwrap(),
        std::env::current_exe().unwrap()
    );
    assert_eq!(held.release().wait().unwrap().stdout.text(), format!("{pid}\n"));
}

#[test]
fn peak_rss_is_the_programs_own_whatever_our_size() {
    let ballast = std::hint::black_box(vec![1u8; 200 << 20]);
    let small = Launch::new("true").run().unwrap().usage.peak_rss_bytes;
    let large = TOUCH_MEMORY.launch().arg("40").run().unwrap();
    drop(ballast);
    assert!(small < 4 << 20, "{small}");
    assert_eq!(large.exit, Exit::Code(7));
    assert!((40 << 20..46 << 20).contains(&large.usage.peak_rss_bytes), "{:?}", large.usage);
}

#[test]
fn a_tail_is_bounded_yet_tells_whole_outputs_apart() {
    let tail = |first: &str| {
        Launch::shell(format!("echo {first}; seq 200000"))
            .stdout(Output::Tail)
            .run()
            .unwrap()
            .stdout
    };
    let (a, b) = (tail("a"), tail("b"));
    assert_eq!((a.bytes.len(), a.last_lines(2)), (256 << 10, "199999\n200000".to_owned()));
    assert_eq!(a.bytes, b.bytes);
    assert_ne!(a, b);
    assert_eq!(a, tail("a"));
}

#[test]
fn a_pipe_that_stays_open_is_replayed_to_each_run() {
    let (reader, mut writer) = std::io::pipe().unwrap();
    let input = Input::Replay(Replay::new(OwnedFd::from(reader).into()).unwrap());
    let output =
        |script: &str| Launch::shell(script).stdin(input.clone()).run().unwrap().stdout.bytes;
    writer.write_all(b"one\n").unwrap();
    assert_eq!(output("head -n 1"), b"one\n");
    assert_eq!(output("true"), b"");
    writer.write_all(b"two\n").unwrap();
    drop(writer);
    assert_eq!(output("cat"), b"one\ntwo\n");
}

#[test]
fn fixed_addresses_repeat() {
    let maps = || {
        Launch { fixed_addresses: true, ..Launch::new("cat").arg("/proc/self/maps") }
            .run()
            .unwrap()
            .stdout
    };
    assert_eq!(maps(), maps());
}
