//! `--sandbox` as its users meet it. The routes that it closes are in `compiler/tests/sandbox`.

mod support;

use support::Project;

const COPIER: &str = "$ `stdlib/std/fs.nu`
$ `stdlib/ext/env.nu`
@ save s text → v { ( write_file `copy.txt` text ) }
@ main → v { ( save ( string_data ( env_var_or `NO SUCH VARIABLE` `unset` ) ) ) }
";

#[test]
fn a_refusal_has_the_users_line_the_chain_and_the_flag_that_allows_it() {
    let project = Project::new();
    project.write("copier.nu", COPIER);
    let ran = (project.nurl(&["check", "--sandbox=os", "copier.nu"]).exits(1))
        .says("copier.nu:3:21: error: `write_file` needs `files`, which the sandbox does not allow")
        .says("reached by main → save → write_file → ")
        .says("--sandbox=files,os");
    assert!(!ran.stderr.contains("needs `os`"), "{}", ran.stderr);
}

#[test]
fn a_refused_program_runs_in_no_mode_and_not_from_the_cache() {
    let project = Project::new();
    project.write("copier.nu", COPIER).nurl(&["copier.nu", "unchecked"]).exits(0);
    for mode in ["-O2", "-O0", "--backend=c", "--backend=interp", "--coverage", "--no-dce"] {
        project.nurl(&["run", "--sandbox", mode, "copier.nu"]).exits(1).says("E0215");
    }
    project.nurl(&["--sandbox=files", "copier.nu"]).exits(1).says("needs `os`");
    assert!(!project.path("copy.txt").exists() && !project.path("copier").exists());
    project.nurl(&["run", "--sandbox=files,os", "copier.nu"]).exits(0);
    assert_eq!(project.read("copy.txt"), "unset");
}

#[test]
fn a_package_is_held_to_it_and_cannot_pose_as_the_library() {
    let project = Project::new();
    let peek = "unsafe @ peek i at → i { . # *i at 0 }";
    for module in ["deps/peek.nu", "stdlib/std/peek.nu"] {
        project
            .write(module, peek)
            .write("main.nu", format!("$ `{module}`\n@ main → i {{ ( peek 8 ) }}"));
        project.nurl(&["check", "--sandbox", "main.nu"]).exits(1).says(&format!("{module}:1:10"));
    }
}

#[test]
fn the_programs_own_declaration_also_needs_what_the_function_does() {
    let project = Project::new();
    project
        .write("main.nu", "& `c` @ unlink s path → i32\nunsafe @ main → v { ( unlink `x` ) {} }");
    project.nurl(&["check", "--sandbox=ffi", "main.nu"]).exits(1).says("`unlink` needs `files`");
    project.nurl(&["check", "--sandbox=ffi,files", "main.nu"]).exits(0);
}

#[test]
fn an_import_cannot_show_a_file_that_is_no_source() {
    let project = Project::new();
    project.write("secret.txt", "the password").write("main.nu", "$ `secret.txt`\n@ main → v {}");
    project.nurl(&["check", "main.nu"]).exits(1).says("the password");
    let ran = project.nurl(&["check", "--sandbox", "main.nu"]).exits(1).says("cannot find");
    assert!(!ran.stderr.contains("password"), "{}", ran.stderr);
}

#[test]
fn each_function_that_a_library_exports_is_a_start() {
    let project = Project::new();
    project.write("plugin.nu", "@ unused → s { ( nurl_read_file `a` ) }\npub @ used → i { 1 }");
    project.nurl(&["--shared", "--sandbox", "plugin.nu"]).exits(0);
    project.write("plugin.nu", "@ load → s { ( nurl_read_file `a` ) }");
    project.nurl(&["--shared", "--sandbox", "plugin.nu"]).exits(1).says("load → nurl_read_file");
}

#[test]
fn an_unknown_capability_is_wrong_usage() {
    let project = Project::new();
    project.nurl(&["check", "--sandbox=file", "main.nu"]).exits(2).says("files, net, ffi, os");
}

#[test]
fn tests_run_in_it_and_an_example_cannot_widen_it() {
    let project = Project::new();
    project.write("sum_test.nu", "@ test_sum → b { == 2 + 1 1 }");
    project.nurl(&["test", "--sandbox", "sum_test.nu"]).exits(0).says("1 passed");
    for (flags, program) in [
        ("--sandbox=os", "@ main → v { ( getenv `HOME` ) {} }"),
        ("--keep=getuid", "@ getuid → i { 0 }\n@ main → v {}"),
    ] {
        project.write("page.md", format!("```nurl\n// flags: {flags}\n{program}\n```\n"));
        project.nurl(&["doctest", "page.md"]).exits(0);
        assert_ne!(
            project.nurl(&["doctest", "--sandbox", "page.md"]).says("E0215").status,
            Some(0)
        );
    }
}
