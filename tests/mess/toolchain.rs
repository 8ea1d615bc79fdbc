//! Mess around `nurl` and `nurlc`, and the programs that they build.

use std::ffi::OsStr;
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::Instant;

use crate::desk::Desk;
use crate::mishaps::Mishaps;
use crate::support::Ran;

const LIB: &str = "/// Doubles.
///     ( twice 2 )  // => 4
@ twice i x → i { * x 2 }

@ test_twice → b { == ( twice 2 ) 4 }
";
const MAIN: &str = "$ `lib.nu`\n\n@ main → v { ( nurl_println_int ( twice 21 ) ) }\n";
const PAGE: &str = "```nurl\n$ `lib.nu`\n( twice 3 )  // => 6\n```\n";
const UNTIDY: &str = "@ f →   i {  1 }\n";
const TIDY: &str = "@ f → i { 1 }\n";

/// Does what its argument says.
const UNRULY: &str = "$ `stdlib/std/fs.nu`
& `c` @ fork → i32
& `c` @ usleep i32 time → i32
& `c` @ signal i32 number i handler → i

@ asked s mode → b { != 0 ( nurl_str_eq ( nurl_argv 1 ) mode ) }

unsafe @ wait_for s file → v { ~ ! ( file_exists file ) { ( usleep # i32 1000 ) } }

unsafe @ main → i {
    ? ( asked `yes` ) { ~ T { ( nurl_println `y` ) } } {}
    ? ( asked `line` ) { ( nurl_println `one line` ) ^ 0 } {}
    ? ( asked `fail` ) { ( nurl_println `one line` ) ^ 7 } {}
    ? ( asked `cat` ) { ~ == 0 ( nurl_stdin_eof ) { ( nurl_print ( nurl_read_line ) ) } } {}
    ? ( asked `save` ) {
        ?? ( file_create `saved` ) { T file → { ( file_write_chunk file ( bytes_from_str `abc` ) ) } F _ → {} }
    } {}
    ? ( asked `daemon` ) {
        ? == 0 # i ( fork ) { ( wait_for `go` ) ( nurl_println `the child lives` ) } {}
    } {}
    ? ( asked `stubborn` ) { ( signal # i32 2 1 ) } {}
    ? | ( asked `stubborn` ) ( asked `hang` ) { ( write_file `ready` `` ) ( wait_for `go` ) ^ 5 } {}
    0
}
";

fn project() -> Desk {
    let desk = Desk::new();
    desk.write("lib.nu", LIB).write("main.nu", MAIN).write("page.md", PAGE);
    desk
}

impl Desk {
    fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.line(line))
    }
}

#[test]
fn any_bytes_may_name_a_folder_or_a_file() {
    let desk = Desk::new();
    let name = OsStr::from_bytes(b"-a b'\"\xc3\xa9`$\\\xff\n!");
    for (file, text) in [("lib.nu", LIB), ("main.nu", MAIN), ("page.md", PAGE), ("tmp/.keep", "")] {
        desk.write(std::path::Path::new(name).join(file), text);
    }
    let run = |script: &str| {
        let script =
            format!(r#"cd "./$F"; export TMPDIR="$PWD/tmp" NURL_CACHE_DIR="$PWD/.c"; {script}"#);
        Ran::of(desk.command("sh").args(["-ec", &script]).env("F", name)).exits(0)
    };
    run(r#"cp main.nu "./$F.nu"; nurl run -g -- "$F.nu""#).says("42\n");
    run(r#"nurl -g -- "$F.nu"; "./$F""#).says("42\n");
    run(r#"nurl run -g --backend=c "./$F.nu""#).says("42\n");
    run(
        r#"nurlc -- "$F.nu" > app.ll; test -f "$(nurl runtime-path)"; nurl fmt --check .; nurl check ."#,
    );
    run(r#"nurl test "$PWD/lib.nu""#).says("1 passed");
    run(r#"mv page.md "./$F.MD"; nurl doctest "$PWD/lib.nu" "./$F.MD""#).says("2 passed");
    run(r#"nurl types "$PWD/lib.nu"; nurl doc "$PWD""#).says("never panics").says("Doubles.");
    assert_eq!(run("ls tmp").stdout, "");

    let refused = desk.nurl(&["check", "\x1b[2J.nu"]).exits(2).says("cannot read \u{fffd}[2J.nu");
    assert!(!refused.stderr.contains('\x1b'));
}

#[test]
fn a_read_only_tree_behind_a_link_needs_no_home() {
    let desk = project();
    desk.write("untidy.nu", UNTIDY);
    desk.sh(
        "mkdir real; mv *.* real; ln -s real link; chmod 555 real \"$HOME\"; chmod 444 real/lib.nu",
    );
    desk.run("env -u HOME nurl run -O0 link/main.nu").exits(0).says("42\n");
    desk.run("nurl test link/lib.nu").exits(0).says("1 passed");
    desk.run("nurl -O0 link/main.nu").exits(2).says("link/main: its folder takes no new file");
    desk.run("nurl fmt --write link").exits(2).says("link/untidy.nu: its folder takes no new file");
    assert_eq!(desk.read("real/untidy.nu"), UNTIDY);

    desk.run("env -u HOME nurl doc stdlib/std/fs").exits(0).says("## `read_file`");
    desk.run("env -u HOME nurl stdlib-path").exits(2).says("HOME is not set");
    desk.run("nurl runtime-path").exits(2).says("Permission denied").says("NURL_CACHE_DIR");
    desk.run("nurl cache").exits(0).says("Builds cannot write to it: Permission denied");
    desk.run("env TMPDIR=real nurl run link/main.nu").exits(2).says("denied").says("TMPDIR");
    desk.nothing_is_left();
}

#[test]
fn a_full_disk_is_named_and_the_old_files_stay() {
    let desk = project();
    desk.write("untidy.nu", UNTIDY)
        .write("main", "old")
        .write("main.ll", "old")
        .write("results.xml", "old");
    // These limits stop our own first file, then the compiler's.
    for (backend, bytes) in [("llvm", 100), ("c", 100), ("llvm", 1200)] {
        let line = format!("env NURL_CACHE=0 nurl -O0 --backend={backend} main.nu");
        desk.line(&line).on_full_disk(bytes).exits(2).says("File too large").says("TMPDIR");
    }
    // gcc quotes its input as it says so, as it would for a fault in the generated code.
    let gcc = "#!/bin/sh\ncase \"$*\" in *-###*) exec cc \"$@\";; esac
        echo 'part.c:82:3: fatal error: error closing x.s: No space left on device' >&2; exit 1";
    desk.write("full-cc", gcc).sh("chmod +x full-cc");
    desk.run("env CC=./full-cc nurl --backend=c main.nu")
        .exits(2)
        .says("No space left")
        .says("TMPDIR");

    desk.line("nurl --emit-ir main.nu").on_full_disk(100).exits(2).says("main.ll: File too large");
    desk.line("nurl fmt --write").on_full_disk(5).exits(2).says("untidy.nu: File too large");
    assert_eq!(
        ["main", "main.ll", "untidy.nu"].map(|name| desk.read(name)),
        ["old", "old", UNTIDY]
    );

    for line in ["nurlc main.nu", "nurl fmt lib.nu", "nurl doc", "nurl test --junit results.xml"] {
        desk.run(&format!("{line} > /dev/full")).exits(2).says("standard output: No space left");
    }
    assert!(desk.read("results.xml").contains("test_twice"));
    desk.write("entries", "1\n")
        .run("nurl repl < entries > /dev/full")
        .exits(1)
        .says("No space left");
    desk.nothing_is_left();
}

#[test]
fn an_output_spares_the_file_behind_a_link_or_a_descriptor() {
    let desk = project();
    desk.write("other.nu", TIDY).write("log", "earlier\n").sh("ln -s other.nu out");
    desk.run("nurl -O0 main.nu out").exits(2).says("it is a link to a source file");
    desk.run("nurl test -q --junit /dev/fd/3 3>> log").exits(0);
    assert!(desk.read("log").starts_with("earlier\n<?xml"));
    assert_eq!(desk.read("other.nu"), TIDY);
}

#[test]
fn a_closed_pipe_is_quiet_and_a_source_may_come_through_one() {
    let desk = project();
    for line in ["nurlc main.nu", "nurl test", "nurl doc", "nurl explain", "nurl cache"] {
        assert_eq!(desk.line(line).with_closed_pipe().exits(0).stderr, "", "{line}");
    }
    assert_eq!(desk.sh("cat main.nu | nurl run --backend=interp /dev/stdin"), "42\n");
    assert_eq!(desk.sh("yes 1 | nurl repl | head -1"), "1\n");
    desk.run("nurl lsp").exits(1);
    desk.write("garbage", "hello\r\n\r\n").run("nurl lsp < garbage").exits(2).says("hello");
}

#[test]
fn ctrl_c_at_any_moment_leaves_whole_files_and_nothing_else() {
    let desk = project();
    let names: Vec<_> = (0..40).map(|number| format!("many/{number}.nu")).collect();
    let lines = ["nurl fmt --write many", "env NURL_CACHE=0 nurl doctest", "nurl stdlib-path"];
    for line in lines {
        let mut usual = None;
        for fifths in [5, 1, 2, 3, 4] {
            names.iter().for_each(|name| _ = desk.write(name, UNTIDY));
            desk.sh(r#"rm -rf "$HOME/.cache""#);
            let start = Instant::now();
            let ran = match usual {
                None => desk.run(line),
                Some(usual) => desk.line(line).interrupted_after(usual * fifths / 5),
            };
            usual.get_or_insert(start.elapsed());
            assert!(matches!(ran.status, None | Some(0)), "{line}: {ran:?}");
            assert!(names.iter().all(|name| [TIDY, UNTIDY].contains(&&*desk.read(name))));
            desk.nothing_is_left();
        }
    }
}

#[test]
fn a_program_tells_of_what_it_could_not_read_or_write() {
    let desk = Desk::new();
    desk.write("app.nu", UNRULY).write("input", "a\nb").run("nurl -O0 app.nu").exits(0);
    let lost = "nurl: cannot write standard output: No space left on device\n";
    for app in ["./app", "nurl run --backend=interp app.nu"] {
        assert_eq!(desk.run(&format!("{app} line > /dev/full")).exits(1).stderr, lost);
        desk.run(&format!("{app} cat < ."))
            .exits(1)
            .says("cannot read standard input: Is a directory");
    }
    assert_eq!(desk.run("./app fail > /dev/full").exits(7).stderr, lost);
    desk.line("./app save").on_full_disk(1).exits(1).says("the end of a file: File too large");
    assert_eq!(desk.run("./app cat < input").exits(0).stdout, "ab");
    for closed in ["./app line >&-", "./app cat 0> input"] {
        assert_eq!(desk.run(closed).exits(0).stderr, "");
    }
}

#[test]
fn nurl_run_leaves_signals_input_and_children_to_the_program() {
    let desk = Desk::new();
    desk.write("app.nu", UNRULY).write("input", "a\nb");
    let app = |mode: &str| desk.line(&format!("nurl run -O0 app.nu {mode}"));
    assert_eq!(Ran::of(&mut app("cat < input")).exits(0).stdout, "ab");
    assert_eq!(app("yes").with_closed_pipe().exits(128 + libc::SIGPIPE).stderr, "");

    let mut parent = app("daemon").stdout(Stdio::piped()).spawn().unwrap();
    let output = parent.stdout.take().unwrap();
    assert!(parent.wait().unwrap().success());
    desk.write("go", "");
    assert_eq!(BufReader::new(output).lines().next().unwrap().unwrap(), "the child lives");

    let is_ready = || fs::remove_file(desk.path("ready")).is_ok();
    desk.sh("rm go");
    assert_eq!(app("hang").interrupted_when(is_ready).status, None);
    for signal in [libc::SIGTERM, libc::SIGKILL] {
        desk.nothing_is_left();
        let mut nurl = app("hang").stdout(Stdio::piped()).spawn().unwrap();
        while !is_ready() {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        desk.sh(&format!("kill -{signal} {}", nurl.id()));
        // The pipe ends only when the program has.
        nurl.stdout.take().unwrap().read_to_end(&mut Vec::new()).unwrap();
        assert_eq!(nurl.wait().unwrap().signal(), Some(signal));
    }
    let release = || std::thread::sleep(std::time::Duration::from_millis(100));
    std::thread::scope(|scope| {
        let ready_then_go = || {
            is_ready() && {
                scope.spawn(|| (release(), desk.write("go", "")));
                true
            }
        };
        app("stubborn").interrupted_when(ready_then_go).exits(5);
    });
}

#[test]
fn an_unruly_test_costs_only_itself() {
    let desk = Desk::new();
    let tests = "& `c` @ fork → i32
        & `c` @ pause → i32
        @ test_floods → v { ~ T { ( nurl_println `yyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy` ) } }
        unsafe @ test_forks → v { ( fork ) ( pause ) }
        @ test_reads → b { == 0 ( nurl_read_int ) }";
    desk.write("unruly.nu", tests);
    for name in ["test_floods", "test_forks"] {
        let ran = desk.nurl(&["test", "--timeout", "0.2", "-f", name]).exits(1).says("time limit");
        assert!(ran.stdout.len() < 10_000);
    }
    desk.write("input", "7").run("nurl test -f test_reads < input").exits(0);

    let entries = "& `c` @ fork → i32
        unsafe @ split → v { ( fork ) }
        : ~ i count 0
        ( split )
        = count + count 1
        = count + count 1
        count\n";
    let ran = desk.write("entries", entries).run("nurl repl < entries").exits(0);
    assert_eq!((&*ran.stdout, &*ran.stderr), ("2\n", ""));
    desk.nothing_is_left();
}
