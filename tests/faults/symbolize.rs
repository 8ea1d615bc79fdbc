//! `nurl-wb symbolize`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::support::{NURL_WB, Project};
use crate::{line_of, marked, project_with};

#[track_caller]
fn assert_names(project: &Project, log: &str, file: &str, frames: &[(&str, &str)]) {
    for (function, mark) in frames {
        let (path, line) = (project.path(file), line_of(project, file, mark));
        let expected = format!("{function} at {}:{line}:", path.display());
        assert!(log.contains(&expected), "no {expected} in:\n{log}");
    }
}

const TRACE: [(&str, &str); 3] =
    [("in load", "load"), ("into fetch", "fetch"), ("in main", "main")];

#[test]
fn glibc_traces_resolve_in_executables_and_libraries() {
    let project = project_with(&["traces.c"]);
    for build in [
        "gcc -g -O2 traces.c -o app",
        "gcc -g -O2 -no-pie traces.c -o app",
        "gcc -g -O2 -rdynamic traces.c -o app",
        r#"gcc -g -O2 -shared -fPIC traces.c -o libt.so; gcc -L. -lt -Wl,-rpath,"$PWD" -o app"#,
    ] {
        let log = project.sh(&format!(r#"{build}; "$PWD/app" > log; "$WB" symbolize log"#));
        assert_names(&project, &log, "traces.c", &TRACE);
    }
}

#[test]
fn a_log_keeps_every_byte_that_it_had() {
    let project = project_with(&["traces.c"]);
    let trace = project.sh("gcc -g -O2 traces.c -o app; ./app");
    let mut log = b"\xef\xbb\xbfMy crash\r\n\r\ncaf\xe9 at 0x10, (main+0x4) [0x1]\n".to_vec();
    log.extend(trace.lines().flat_map(|l| format!("12:00 \x1b[31m{l}\x1b[0m\r\n").into_bytes()));
    log.extend(b"no newline");
    project
        .write("log", &log)
        .sh("\"$WB\" symbolize < log > once; \"$WB\" symbolize once > twice; cmp once twice");
    let resolved = std::fs::read(project.path("once")).unwrap();
    assert_names(&project, &String::from_utf8_lossy(&resolved), "traces.c", &TRACE);
    let mut rest = resolved.iter();
    assert!(log.iter().all(|byte| rest.any(|kept| kept == byte)));
    assert!(resolved.starts_with(&log[..45]) && resolved.ends_with(b"\x1b[0m\r\nno newline"));
}

#[test]
fn a_line_of_json_stays_one_line() {
    let project = project_with(&["traces.c"]);
    let trace = project.sh("gcc -g -O2 traces.c -o app; ./app");
    project.write(
        "log",
        serde_json::json!({ "trace": trace.lines().collect::<Vec<_>>() }).to_string(),
    );
    let json = project.wb(&["symbolize", "log"]).exits(0).json();
    assert_names(&project, &json.to_string(), "traces.c", &TRACE);
}

#[test]
fn a_sanitizer_log_needs_the_same_build_wherever_that_is_kept() {
    let project = project_with(&["findings.c"]);
    project.sh("clang-19 -g -fsanitize=address findings.c -o app
        ASAN_OPTIONS=symbolize=0 ./app double-free 2> log || true");
    let frames = [("main", "double-free"), ("main", "free"), ("main", "allocate")];
    assert_names(&project, &project.sh("$WB symbolize log"), "findings.c", &frames);

    project.sh("mv app kept; clang-19 -g -O1 findings.c -o app");
    let refused = project.wb(&["symbolize", "log"]).exits(2).says("another build");
    assert!(!refused.stdout.contains("findings.c"));
    assert_names(&project, &project.sh("$WB symbolize --exe kept log"), "findings.c", &frames);
    let by_id = project.sh(r#"id=$(readelf -n kept | sed -n 's/.*Build ID: \(..\)/\1\//p')
        mkdir -p "store/.build-id/${id%/*}"; objcopy --only-keep-debug kept "store/.build-id/$id.debug"
        NURL_WB_DEBUG_DIRS=store "$WB" symbolize log"#);
    assert_names(&project, &by_id, "findings.c", &frames);
}

#[test]
fn a_stripped_rust_trace_resolves_against_the_unstripped_copy() {
    let project = project_with(&["panics.rs"]);
    project.sh(
        "rustc -g panics.rs; strip panics -o shipped; RUST_BACKTRACE=full ./shipped 2> log || true",
    );
    let log = project.sh("$WB symbolize --exe panics log");
    assert_names(
        &project,
        &log,
        "panics.rs",
        &[("panics::pick", "pick"), ("panics::main", "main")],
    );
    project.wb(&["symbolize", "log"]).exits(2).says("--exe");
    project.wb(&["symbolize", "--exe", "/bin/bash", "log"]).exits(2).says("does not fit");
}

#[test]
fn the_addr2line_format_is_that_of_binutils() {
    let project = project_with(&["crashes.c"]);
    project.sh(r"gcc -g -O2 crashes.c -o app
        objdump -d --disassemble=main --disassemble=null_read app | sed -n 's/^ *\([0-9a-f]*\):\t.*/\1/p' > list
        objdump -d --disassemble=main app | sed -n 's/^ *\([0-9a-f]*\):\t.*/0x\1/p' >> list
        echo 0xffffff >> list");
    let expected = project.sh("addr2line -a -f -i -C -e app < list");
    assert!(expected.contains("discriminator") && expected.contains("\nload\n"));
    assert_eq!(project.sh("$WB symbolize --exe app --format addr2line < list"), expected);
    assert_eq!(project.sh("$WB symbolize --exe app --format addr2line $(cat list)"), expected);
}

#[test]
fn addresses_are_answered_as_they_come_and_as_json() {
    let project = project_with(&["crashes.c"]);
    let address = project.sh("gcc -g -O0 crashes.c -o app; nm app | sed -n 's/ T ping//p'");
    let mut command = project.command(NURL_WB);
    command.args(["symbolize", "--exe", "app"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(address.as_bytes()).unwrap();
    let answer = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert!(answer.contains(" in ping at "), "{answer}");
    assert!(child.wait().unwrap().success());

    let json =
        project.wb(&["symbolize", "--exe", "app", "--json", "-", address.trim()]).exits(0).json();
    assert_eq!(marked(&project, &json["addresses"][0]["stack"]), "ping@?");
}

#[test]
fn bad_input_is_named() {
    let project = project_with(&["crashes.c"]);
    project.wb(&["symbolize", "absent.log"]).exits(2).says("absent.log");
    project.wb(&["symbolize", "."]).exits(2).says("cannot read .");
    project.wb(&["symbolize", "0x10"]).exits(2).says("--exe");
    project.wb(&["symbolize", "--exe", "crashes.c", "0x10"]).exits(2).says("crashes.c is not");
    project
        .wb(&["symbolize", "--exe", "/bin/sh", "0x10", "zz"])
        .exits(2)
        .says("zz is not an address");
    project
        .write("log", "#0 0x1 (/gone/app+0x10)\n")
        .wb(&["symbolize", "log"])
        .exits(2)
        .says("/gone/app");
}
