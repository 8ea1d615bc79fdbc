//! Which compiler builds, what the link keeps, and that the cache tells compilers apart.

use crate::support::{NURL, NURL_WB, Ran};
use crate::{Cached, FROM_THE_CACHE, printing};

#[test]
fn a_wrapper_is_run_and_an_edit_of_it_empties_the_cache() {
    let project = Cached::new();
    project.write("app.nu", printing(1));
    let build = || Ran::of(project.building(&["-O0", "app.nu"]).env("CLANG", "./wrapper"));
    let wrap = |log: &str| {
        let log = project.path(log);
        project.write(
            "wrapper",
            format!("#!/bin/sh\necho \"$*\" >> '{}'\nexec clang-19 \"$@\"\n", log.display()),
        );
        project.sh("chmod +x wrapper; touch -d 2020-01-01 wrapper");
    };
    for log in ["one", "two"] {
        wrap(log);
        build().exits(0).says("compiled 1");
        let runs = project.read(log);
        assert!(runs.contains(" -c ") && runs.contains("runtime.o"), "{runs}");
        build().exits(0).says(FROM_THE_CACHE);
        assert_eq!(project.read(log), runs);
    }
    assert_eq!(project.output_of("app"), "1");
}

#[test]
fn another_build_of_the_compiler_runs_its_own_front_end() {
    let project = Cached::new();
    project.write("app.nu", printing(1)).sh(&format!("cp -p '{NURL}' other"));
    project.build(&["-O0", "app.nu"]);
    let mut other = project.command_of(project.path("other"), &["--timings", "-O0", "app.nu"]);
    Ran::of(&mut other).exits(0).says("front end").says("compiled 0");
}

#[test]
fn without_clang_the_c_back_end_builds_and_says_so_once() {
    let project = Cached::new();
    project.write("app.nu", printing(7)).sh("mkdir bin; ln -s /bin/true bin");
    let run = |program, args: &[&str]| {
        let mut command = project.command_of(program, args);
        Ran::of(command.env("PATH", project.path("bin")).env_remove("CLANG").env_remove("CC"))
    };
    run(NURL, &["app.nu"]).exits(2).says("no clang 15").says("there is no C compiler");
    run(NURL, &["--backend=c", "app.nu"]).exits(2).says("no C compiler");

    project.write("bin/clang", "#!/bin/sh\necho 'Debian clang version 14.0.6'\n");
    project.sh("chmod +x bin/clang; for tool in cc as ld; do ln -s $(command -v $tool) bin; done");
    assert_eq!(run(NURL, &["app.nu"]).exits(0).stderr.matches("C back end").count(), 1);
    assert_eq!(project.output_of("app"), "7");
    assert_eq!(run(NURL, &["-O0", "app.nu"]).exits(0).stderr, "");
    run(NURL, &["--backend=llvm", "app.nu"]).exits(2).says("is clang 14");
    run(NURL_WB, &["doctor"]).says("by the C back end");
}

#[test]
fn cc_may_carry_arguments() {
    let project = Cached::new();
    project.write("app.nu", printing(3));
    for cc in ["gcc -DMARK", "clang-19 -DMARK"] {
        let mut command = project.building(&["--backend=c", "-O0", "-v", "app.nu"]);
        Ran::of(command.env("CC", cc)).exits(0).says("MARK").says("compiled 1");
        assert_eq!(project.output_of("app"), "3");
    }
    Ran::of(project.nurl(&["--backend=c", "app.nu"]).env("CC", "absent")).exits(2).says("CC is");
}

#[test]
fn kept_functions_outlast_the_optimiser_and_the_linker() {
    let project = Cached::new();
    let function = |name| format!("@ {name} i n → i {{ ( nurl_print_int n ) * n 3 }}\n");
    project.write("app.nu", function("spare") + &function("extra") + "@ main → v {}\n");
    let kept = |flags: &[&str]| {
        project.build(&[&["app.nu"], flags].concat());
        let symbols = project.sh("nm app");
        ["spare", "extra"].map(|name| symbols.lines().any(|line| line.ends_with(name)))
    };
    assert_eq!(kept(&[]), [false, false]);
    for backend in ["--backend=llvm", "--backend=c"] {
        assert_eq!(kept(&[backend, "--split=3", "--keep=spare"]), [true, false]);
        assert_eq!(kept(&[backend, "--split=3", "--no-dce"]), [true, true]);
    }
    assert_eq!(kept(&["--no-dce"]), [true, true]);
}
