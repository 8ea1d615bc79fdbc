//! What someone types before they have read the manual.

use crate::support::Project;

#[test]
fn a_stray_word_is_taken_for_a_command() {
    let project = Project::new();
    project.write("app.nu", "");
    project.nurl(&["tset"]).exits(2).says("no command or file `tset`; did you mean `test`?");
    project.nurl(&["app"]).exits(2).says("did you mean `app.nu`?");
    project.nurl(&["new", "x"]).exits(2).says("`nurl --help` lists the commands");
}

#[test]
fn a_programs_arguments_need_no_dashes_before_them() {
    let project = Project::new();
    project.write(
        "app.nu",
        "@ main → v { ( nurl_print ( nurl_argv 1 ) ) ( nurl_print ( nurl_argv 2 ) ) }",
    );
    let ran = project.nurl(&["run", "app.nu", "a", "--backend=interp", "--", "-b"]);
    assert_eq!(ran.exits(0).stdout, "a-b");
    project
        .write("app.nu", "")
        .nurl(&["run", "--backend=interp", "app.nu"])
        .exits(1)
        .says("no `main`");
}

#[test]
fn check_takes_folders_and_goes_on_after_a_failure() {
    let project = Project::new();
    project.write("src/main.nu", "$ `part.nu`\n@ one → i { 1 }\n@ main → i { ( two ) }");
    project.write("src/part.nu", "@ two → i { + ( one ) 1 }").nurl(&["check", "."]).exits(0);
    project.write("src/alone.nu", "@ three → i { nothing }");
    project.nurl(&["check", "src"]).exits(1).says("src/alone.nu:1:15: error");
    project.nurl(&["check", "src", "absent.nu"]).exits(2).says("alone.nu").says("absent.nu");
}

#[test]
fn fmt_with_nothing_to_read_takes_the_folder() {
    let project = Project::new();
    project.write("app.nu", "@ f →   i { 1 }\n");
    project.nurl(&["fmt", "--check"]).exits(1).says("app.nu: not formatted");
    project.nurl(&["fmt", "--check", "-"]).exits(0);
    project.nurl(&["fmt", "--write"]).exits(0);
    assert_eq!(project.read("app.nu"), "@ f → i { 1 }\n");
}

#[test]
fn doc_finds_the_librarys_modules_and_functions_by_name() {
    let doc = |name| Project::new().nurl(&["doc", name]);
    let page = doc("stdlib/std/sort.nu").exits(0).says("# std/sort\n").stdout;
    assert_eq!([doc("std/sort").stdout, doc("sort").stdout], [&*page; 2]);
    let push = doc("vec_push").exits(0).says("# core/vec\n\n## `vec_push`\n").stdout;
    assert_eq!(push.matches("\n## ").count(), 1);
    doc("vec_shove").exits(2).says("no file, module or declaration is called `vec_shove`");
    doc("std/nothing").exits(2).says("the standard library has no stdlib/std/nothing");
}
