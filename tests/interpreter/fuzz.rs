//! `nurl fuzz --differential`.

use crate::project;
use crate::support::{NURL, Project, Ran};

fn fuzz(project: &Project, args: &[&str]) -> Ran {
    project.nurl(&[&["fuzz", "--differential", "-O0", "--runs=40", "app.nu"], args].concat())
}

#[test]
fn sound_functions_agree_and_a_seed_repeats() {
    let project = project(crate::entry::FUNCTIONS);
    let ran = fuzz(&project, &[]).exits(0).says("ok       same: 40 calls alike\n");
    let ran =
        ran.says("skipped  apply: no `( @ i )` can be made").says("8 ok, 0 failed, 1 skipped");
    let divisions =
        |ran: &Ran| ran.stdout.lines().find(|it| it.contains("divide")).map(String::from);
    assert!(divisions(&ran).unwrap().ends_with("of them in a panic"), "{ran:?}");
    assert_eq!(divisions(&fuzz(&project, &["--function=divide"]).exits(0)), divisions(&ran));
}

#[test]
fn a_miscompilation_is_found_and_shrunk() {
    let project = project(
        "$ `stdlib/core/vec.nu`
        @ count_large ( Vec i32 ) numbers s unused → i {
            : ~ i count 0
            ~ number numbers { ? > number 12345 { = count + count 1 } {} }
            count
        }",
    );
    // This compiler gets the limit wrong.
    project.write(
        "faulty",
        "#!/bin/sh\nfor word; do case $word in *.c) sed -i s/12345/2000000000/ \"$word\";; esac; done\nexec gcc \"$@\"\n",
    );
    project.sh("chmod +x faulty");
    let mut command = project.command(NURL);
    command.args(["fuzz", "--differential", "--backend=c", "-O0", "app.nu"]);
    let ran = Ran::of(command.env("CC", project.path("faulty")).env("NURL_CACHE", "0")).exits(1);
    ran.says(
        "FAILED   count_large: the two sides disagree on ( count_large [12346] `` )
  interpreted:
    1
  native:
    0
  to repeat it: nurl run --backend interp --entry count_large app.nu -- '[12346]' ''\n",
    );
}

#[test]
fn a_misuse_of_memory_is_shrunk_to_a_command_that_repeats_it() {
    let project = project(
        "unsafe @ nth u size u at → u { ? <= at size . # *u ( nurl_zalloc size ) at # u 0 }",
    );
    let ran = fuzz(&project, &["--function", "nth"]).exits(1).says("goes wrong on ( nth 0 0 )");
    let command = ran.says("app.nu:1: out of bounds").stdout;
    let command = command.split("to repeat it: nurl ").nth(1).and_then(|rest| rest.lines().next());
    project.nurl(&Vec::from_iter(command.unwrap().split(' '))).says("app.nu:1: out of bounds");
}

#[test]
fn what_cannot_be_compared_safely_is_left_out() {
    let project = project(
        "$ `stdlib/std/fs.nu`
        $ `stdlib/std/time.nu`
        @ remove_it → v { ( file_delete `precious` ) }
        @ indirectly i n → v { : ( @ v ) later \\ → v { ( remove_it ) } ( later ) }
        @ forever i n → v { ~ T {} }
        @ deep u n → i { + 1 ( deep n ) }
        @ clock → i { ( monotonic_ns ) }",
    );
    project.write("precious", "data");
    fuzz(&project, &["--max-steps=5000"])
        .exits(2)
        .says("skipped  remove_it: it can reach outside the process, through `unlink`")
        .says("skipped  indirectly: it can reach outside")
        .says("skipped  forever: no call ended within the limits")
        .says("skipped  deep: no call ended within the limits")
        .says("skipped  clock: it gives different results for the same arguments")
        .says("no function of app.nu could be compared");
    assert_eq!(project.read("precious"), "data");
    fuzz(&project, &["--allow-effects", "--function=remove_it"]).exits(0);
    assert!(!project.path("precious").exists());
}
