//! What every `nurl-wb` command shares: targets, run options, outputs, signals and saved runs.

mod support;

use std::io::{BufRead, BufReader};
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use support::{NURL_WB, Project};

/// The cheapest command that runs a target.
const MEASURE: [&str; 3] = ["memgate", "--budget", "1GiB"];

fn measure(project: &Project, args: &[&str]) -> support::Ran {
    project.wb(&[&MEASURE, args].concat())
}

#[test]
fn a_bad_target_is_named_with_its_cause() {
    let project = Project::new();
    project
        .write("notes.txt", "touch ran\n")
        .write("script", "#!/bin/sh\n")
        .sh("chmod +x notes.txt; mkdir folder");
    for (target, cause) in [
        ("absent", "neither on PATH nor in this folder"),
        ("absent.nu", "No such file"),
        ("./notes.txt", "not a .nu file, a Linux executable or a #! script"),
        ("./script", "no execute permission"),
        ("./folder", "it is a folder"),
    ] {
        measure(&project, &[target]).exits(2).says(target).says(cause);
    }
    assert!(!project.path("ran").exists());
    measure(&project, &["true", "--cwd", "notes.txt"]).exits(2).says("cannot run in notes.txt");
    measure(&project, &["true", "--stdin", "absent"]).exits(2).says("cannot read absent");
    measure(&project, &["\x1b[2J"]).exits(2).says("\\u{1b}[2J");
}

#[test]
fn run_options_reach_the_program() {
    let project = Project::new();
    project.write("in put", "typed\n").write("sub/.keep", "");
    let options = [
        "sh",
        "--stdin",
        "in put",
        "--env",
        "A=b=c",
        "--cwd",
        "sub",
        "--prepare",
        "echo \"$A\" > prepared",
    ];
    let script = ["--expect-exit", "3", "--", "-c", "cat - prepared; exit 3"];
    measure(&project, &[&options[..], &script].concat()).exits(0).says("typed\nb=c\n");
    measure(&project, &["true", "--prepare", "echo no disk; false"]).exits(2).says("no disk");
    assert_ne!(
        measure(&project, &["sleep", "--timeout", "0.1", "--", "60"])
            .says("time limit of 0.1 s")
            .status,
        Some(0)
    );
    assert_ne!(
        measure(&project, &["sh", "--expect-exit", "any", "--", "-c", "kill -ABRT $$"])
            .says("SIGABRT")
            .status,
        Some(0)
    );
}

#[test]
fn json_on_standard_output_is_alone_there() {
    let ran = measure(&Project::new(), &["echo", "--json", "-", "--", "chatter"]).exits(0);
    assert_eq!((&ran.json()["format"], &ran.json()["kind"]), (&1.into(), &"memgate".into()));
    assert!(ran.stderr.contains("chatter"));
}

#[test]
fn an_output_never_replaces_an_input_or_a_source() {
    let project = Project::new();
    project.write("data", "kept").write("main.nu", "kept").sh("ln data alias; ln -s main.nu link");
    for (output, cause) in [
        ("alias", "also an input"),
        ("link", "NURL source"),
        ("new.nu", "NURL source"),
        ("data/x", "not a folder"),
    ] {
        measure(&project, &["touch", "--json", output, "--", "data", "ran"]).exits(2).says(cause);
    }
    measure(&project, &["true", "--json", "same", "--html", "./same"]).exits(2).says("two outputs");
    project.wb(&["build", "main.nu", "-o", "main.nu"]).exits(2);
    assert_eq!([project.read("data"), project.read("main.nu")], ["kept", "kept"]);
    assert!(!project.path("ran").exists());
}

#[test]
fn pipes_links_and_permissions_survive_being_written_to() {
    let project = Project::new();
    let command = format!("\"$WB\" {} true", MEASURE.join(" "));
    project.sh(&format!("mkfifo pipe; cat pipe > piped & {command} --json pipe; wait"));
    assert!(project.path("pipe").metadata().unwrap().file_type().is_fifo());
    assert_eq!(project.json("piped")["verdict"], "pass");

    project.sh(&format!("echo old > real; chmod 640 real; ln -s real link; {command} --json link --html new/folder/page.html"));
    assert!(project.path("link").is_symlink());
    assert_eq!(project.path("real").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(project.json("real")["verdict"], "pass");

    project.sh(&format!("echo first > log; {command} --json /dev/fd/3 3>> log"));
    assert!(project.read("log").starts_with("first\n{"));
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_verdict() {
    let project = Project::new();
    for (budget, status) in [("1GiB", 0), ("1KiB", 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = support::Ran::of(
            project.command(NURL_WB).args(["memgate", "true", "--budget", budget]).stdout(writer),
        );
        assert_eq!(ran.exits(status).stderr, "");
    }
}

#[test]
fn colour_follows_the_option() {
    let project = Project::new();
    assert!(!measure(&project, &["true"]).stdout.contains('\x1b'));
    assert!(measure(&project, &["true", "--color", "always"]).stdout.contains('\x1b'));
    project.wb(&["completions", "bash"]).exits(0).says("leakgate");
}

#[test]
fn no_signal_leaves_a_child_behind() {
    let project = Project::new();
    let temporary = tempfile::tempdir().unwrap();
    for signal in [libc::SIGTERM, libc::SIGKILL] {
        let mut command = project.command(NURL_WB);
        command.args([
            "leakgate",
            "sh",
            "--json",
            "out.json",
            "--",
            "-c",
            "setsid sleep 100 & echo $!; wait",
        ]);
        let mut child =
            command.env("TMPDIR", temporary.path()).stdout(Stdio::piped()).spawn().unwrap();
        let grandchild =
            BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        project.sh(&format!("kill -{signal} {}", child.id()));
        assert_eq!(child.wait().unwrap().signal(), Some(signal));

        let give_up = Instant::now() + Duration::from_secs(20);
        while Path::new("/proc").join(&grandchild).exists() {
            assert!(Instant::now() < give_up, "process {grandchild} outlived signal {signal}");
            std::thread::sleep(Duration::from_millis(5));
        }
        assert!(!project.path("out.json").exists());
        if signal == libc::SIGTERM {
            assert_eq!(temporary.path().read_dir().unwrap().count(), 0);
        }
    }
}
