//! `nurl run --backend=interp`: limits, calls of C, and the fallback.

use std::os::unix::process::ExitStatusExt;

use crate::support::{NURL, Ran};
use crate::{interpret, project};

const COUNTING: &str = "@ main → i {
    : ~ i rounds 0
    ( nurl_println ( nurl_argv 1 ) )
    ~ < rounds 1000 { = rounds + rounds 1 }
    7
}";

#[test]
fn the_budget_stops_a_program_at_its_line() {
    let project = project(COUNTING);
    let stopped = project.nurl(&["run", "--max-steps=900", "app.nu", "--", "started"]).exits(124);
    assert_eq!(stopped.stdout, "started\n");
    stopped.says("nurl: app.nu:4: the program has used all of its 900 steps");
    interpret(&project, &["--max-steps=1100"]).exits(7);
    project.nurl(&["run", "--max-steps=900", "--backend=c", "app.nu"]).exits(2).says("--max-steps");
}

#[test]
fn with_no_compiler_at_all_a_program_still_runs() {
    let project = project(COUNTING);
    let nurl = |args: &[&str]| {
        Ran::of(
            project
                .command(NURL)
                .args(args)
                .env("PATH", project.root())
                .env_remove("CC")
                .env_remove("CLANG"),
        )
    };
    let ran = nurl(&["run", "app.nu", "--", "a word"]).exits(7).says("is interpreted");
    assert_eq!(ran.stdout, "a word\n");
    nurl(&["run", "--sanitize=address", "app.nu"]).exits(2).says("no C compiler");
    nurl(&["run", "--backend=llvm", "app.nu"]).exits(2).says("clang");
    nurl(&["build", "app.nu"]).exits(2).says("no C compiler");
}

#[test]
fn what_needs_a_compiled_program_is_refused() {
    let project = project(COUNTING);
    for flag in ["--coverage", "--sanitize=address", "--shared"] {
        interpret(&project, &[flag]).exits(2).says(flag.split('=').next().unwrap());
    }
    project.write("app.nu", "@ helper → v {}");
    interpret(&project, &[]).says("no `main`");
}

#[test]
fn a_crash_ends_as_it_would_natively_and_names_its_lines() {
    let project = project(
        "@ descend i depth → i { + 1 ( descend + depth 1 ) }
        unsafe @ null → i { . # *i 0 1 }
        unsafe @ in_c → i { # i ( fclose # s 8 ) }
        @ divide i by → i { / 1 by }",
    );
    let cases: [(&[&str], _, _); 4] = [
        (
            &["descend", "0"],
            libc::SIGSEGV,
            "stack overflow\n  #0 descend at app.nu:1\n     ... #0, ",
        ),
        (&["null"], libc::SIGSEGV, "through a null pointer at 0x8\n  #0 null at app.nu:2\n"),
        (&["in_c"], libc::SIGSEGV, "\n  #0 in_c at app.nu:3\n"),
        (
            &["divide", "0"],
            libc::SIGABRT,
            "nurl panic: division by zero\n  #0 divide at app.nu:4\n",
        ),
    ];
    for (call, signal, report) in cases {
        let mut command = project.command(NURL);
        let output =
            command.args(["run", "--backend=interp", "app.nu", "--entry"]).args(call).output();
        let (status, stderr) =
            output.map(|it| (it.status, String::from_utf8(it.stderr).unwrap())).unwrap();
        assert!(stderr.contains(report) && status.signal() == Some(signal), "{status}\n{stderr}");
    }
}

#[test]
fn a_call_that_cannot_be_made_is_named() {
    let project = project(
        "& `c` @ no_such_function → v
        & `absent` @ in_absent → v
        & `c` @ setjmp s buffer → i32
        & `c` @ abs v128 wide → i32
        unsafe @ unknown → v { ( no_such_function ) }
        unsafe @ unloaded → v { ( in_absent ) }
        unsafe @ jump → v { ( setjmp ( nurl_alloc 512 ) ) }
        unsafe @ vector → v { ( abs ( nurl_v128_zero ) ) }",
    );
    for (function, report) in [
        ("unknown", "app.nu:5: the interpreter cannot call `no_such_function`: no loaded library"),
        (
            "unloaded",
            "app.nu:6: the interpreter cannot call `in_absent`: its library does not load (libabsent.so",
        ),
        ("jump", "app.nu:7: the interpreter cannot call `setjmp`"),
        ("vector", "app.nu:8: the interpreter cannot call `abs`: it takes or gives a vector"),
    ] {
        interpret(&project, &["--entry", function]).exits(2).says(report);
    }
}

#[test]
fn c_calls_back_as_it_does_into_a_compiled_program() {
    let project = project(
        "& `calls` @ with_many *u code *u captures → f
        & `calls` @ release s block → v
        unsafe @ main → v {
            : i offset 100
            : ( @ f i8 f32 u16 i i i i i32 f ) sum \\ i8 a f32 b u16 c i d i e i g i h i32 k f x → f {
                + + # f + + + # i a # i c + + + + d e g h # i k offset # f b x
            }
            ( nurl_println ( nurl_str_float ( with_many # *u sum 0 # *u sum 1 ) ) )
            ( release ( nurl_alloc 9 ) )
        }",
    );
    project.write(
        "calls.c",
        "#include <stdlib.h>
        typedef double sum(void *, signed char, float, unsigned short, long, long, long, long, int, double);
        double with_many(sum *code, void *captures) { return code(captures, -1, 0.5f, 65535, 1, 2, 3, 4, -5, 0.25); }
        void release(void *block) { free(block); }",
    );
    project.sh("gcc -shared -fPIC calls.c -o libcalls.so");
    for backend in ["--backend=interp", "--backend=llvm"] {
        let mut command = project.command(NURL);
        command
            .args(["run", backend, "app.nu"])
            .env("LIBRARY_PATH", ".")
            .env("LD_LIBRARY_PATH", ".");
        assert_eq!(Ran::of(&mut command).exits(0).stdout, "65639.75\n", "{backend}");
    }
}

#[test]
fn a_library_that_the_program_opens_may_free_its_blocks() {
    let project = project(
        "& `c` @ dlopen s path i32 flags → s
        & `c` @ dlsym s library s name → s
        unsafe @ main → i {
            : s release ( dlsym ( dlopen `./libplugin.so` 1 ) `release` )
            : i block # i ( nurl_alloc 8 )
            ( nurl_recover release # s block )
            . # *i block 0
        }",
    );
    project.write("plugin.c", "#include <stdlib.h>\nvoid release(void *block) { free(block); }");
    project.sh("gcc -shared -fPIC plugin.c -o libplugin.so");
    interpret(&project, &[]).says("app.nu:7: use after free").says("was freed by main at app.nu:6");
}

#[test]
fn the_librarys_threads_and_fibers_work() {
    let tests = concat!(env!("CARGO_MANIFEST_DIR"), "/stdlib/tests/concurrency.nu");
    project("").nurl(&["run", "--backend=interp", tests]).exits(0).says(" checks, 0 failed\n");
}
