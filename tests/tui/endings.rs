//! However it ends, the terminal is restored and nothing lives on. A program cannot reach the screen.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;

use nurl_wb_model::store::Store;
use nurl_wb_process::{Launch, hidden_command, interrupt};
use nurl_wb_tui::{Runnable, Setup};

use crate::support::{NURL_WB, Project};
use crate::terminal::{CTRL_C, ENTER, Terminal, wait_until};

/// It leaves a child in another session, and notes both.
const LINGERS: &str = "#!/bin/sh\nsetsid sleep 600 &\necho $$ $! >pids\necho started >&2\nwait\n";

fn lingering() -> Project {
    let project = Project::new();
    project.write("lingers", LINGERS).sh("chmod +x lingers && mkdir tmp");
    project
}

fn running(project: &Project) -> Terminal {
    let mut command = Terminal::command(project, NURL_WB);
    let mut terminal =
        Terminal::start(command.args(["tui", "./lingers"]).env("TMPDIR", project.path("tmp")));
    terminal.sees(&["not measured"]).press("R").sees(&["started"]);
    assert_ne!(project.path("tmp").read_dir().unwrap().count(), 0);
    terminal
}

#[track_caller]
fn assert_nothing_is_left(project: &Project) {
    for pid in project.read("pids").split_whitespace() {
        assert!(!Path::new("/proc").join(pid).exists(), "{pid} lives");
    }
    assert_eq!(project.path("tmp").read_dir().unwrap().count(), 0);
    assert!(!project.path(".nurl-wb").exists());
}

#[test]
fn quit_and_ctrl_c() {
    for keys in ["q".to_owned(), CTRL_C.to_owned(), format!("/typing{CTRL_C}")] {
        let project = lingering();
        assert_eq!(running(&project).press(&keys).ends_restored().code(), Some(0));
        assert_nothing_is_left(&project);
    }
}

#[test]
fn signals() {
    for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
        let project = lingering();
        let mut terminal = running(&project);
        // SAFETY: takes no pointers.
        unsafe { libc::kill(terminal.pid(), signal) };
        assert_eq!(terminal.ends_restored().signal(), Some(signal));
        assert_nothing_is_left(&project);
    }
}

#[test]
fn cancel() {
    let project = lingering();
    let mut terminal = running(&project);
    terminal.press("x").sees(&["Cancelled"]);
    assert_nothing_is_left(&project);
    terminal.quits();
}

hidden_command!(static FAULTY = "faulty-workbench" => faulty_workbench);

/// The workbench with two faults: an export panics on a worker, and a second job on the main thread.
fn faulty_workbench(_: Vec<OsString>) -> i32 {
    interrupt::install().unwrap();
    let run = || {
        nurl_wb_tui::run(Setup {
            folder: std::env::current_dir().unwrap(),
            store: Store::at(".nurl-wb"),
            target: Some(Runnable::Program { path: "./lingers".into(), args: Vec::new() }),
            inputs: Vec::new(),
            color: true,
            watch: None,
            changed_since: None,
            job_command: Box::new(|_, _| {
                assert!(!Path::new("pids").exists(), "a planted fault");
                Launch::new("./lingers")
            }),
            write: |_, _| panic!("a planted fault"),
        })
    };
    if std::panic::catch_unwind(run).is_err() { 101 } else { 0 }
}

#[test]
fn a_panic() {
    for keys in ["E\r", "R"] {
        let project = lingering();
        let mut command = Terminal::command(&project, std::env::current_exe().unwrap());
        let mut terminal = Terminal::start(command.args(FAULTY.launch().args));
        terminal.sees(&["not measured"]).press("R").sees(&["started"]).press(keys);
        assert_eq!(terminal.ends_restored().code(), Some(101));
        terminal.sees(&["a planted fault"]);
        assert_nothing_is_left(&project);
    }
}

#[test]
fn escape_sequences_of_a_program_stay_off_the_terminal() {
    let project = Project::new();
    let name = "./odd\x1b[41mname";
    let script = r#"#!/bin/sh
paint='\033[2J\033[1;1HPAINTED\033]0;TITLE\007\033[?1049l\302\2332J\n'
printf "$paint"
printf "$paint" >&2
printf "THROUGH-TTY$paint" >/dev/tty
echo done
"#;
    project.write(name, script).sh("chmod +x odd*");
    let mut terminal = Terminal::workbench(&project, &["tui", name]);
    terminal.sees(&["odd\\u{1b}[41mname"]).press("7R").sees(&["Measured in"]).sees(&["done"]);
    terminal.sees(&["PAINTED"]).sees(&["1 Overview", "7 Output"]).press(ENTER);
    let raw = terminal.raw();
    for sequence in
        ["\x1b[41m", "\x1b]", "\x07", "\x1b[?1049l", "\u{9b}", "[1;1HPAINTED", "THROUGH-TTY"]
    {
        assert!(!raw.contains(sequence), "{sequence:?} reached the terminal");
    }
    terminal.quits();
}

#[test]
fn an_idle_workbench_is_never_woken() {
    let project = Project::new();
    let mut terminal = Terminal::workbench(&project, &["tui", "true", "--watch=crash"]);
    terminal.sees(&["Measured in"]);
    let switches = || {
        let status = project.sh(&format!("cat /proc/{}/task/*/status || true", terminal.pid()));
        status.lines().filter(|line| line.contains("ctxt_switches")).collect::<String>()
    };
    let sleeps_through = || {
        let before = switches();
        std::thread::sleep(std::time::Duration::from_millis(1200));
        !before.is_empty() && switches() == before
    };
    wait_until(sleeps_through, || "it keeps waking".into());
    terminal.quits();
}
