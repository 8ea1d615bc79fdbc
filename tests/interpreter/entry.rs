//! `nurl run --entry`.

use crate::{interpret, project};

pub const FUNCTIONS: &str = include_str!("programs/functions.nu");

#[test]
fn a_function_gets_its_arguments_and_its_result_is_printed() {
    let project = project(FUNCTIONS);
    let tree = "Node [Leaf 3 Pair Point { 1 -2.5 `a \\n` } T Node []]";
    let calls: [(&[&str], &str); 11] = [
        (&["add", "2", "-3"], "-1"),
        (&["add", "--", "0x10"], "21"),
        (&["add", "-9223372036854775808", "0"], "-9223372036854775808"),
        (&["join", "--", "--a `b`", " é\\n"], "--a `b` é\\n"),
        (&["leaves", tree], "3"),
        (&["same", tree], tree),
        (&["same", "@ Tree { Leaf 255 }"], "Leaf 255"),
        (&["total", "[1 2 3]", "[7 7]"], "8"),
        (&["lift", "@ Point { 1 2 `p` }", "T 0.5"], "Point { 1 2.5 `p` }"),
        (&["__half", "18446744073709551614"], "T 9223372036854775807"),
        (&["__half", "3"], "F `odd`"),
    ];
    for (call, printed) in calls {
        let ran = interpret(&project, &[&["--entry"], call].concat()).exits(0);
        assert_eq!(ran.stdout, format!("{printed}\n"), "{call:?}");
    }
}

#[test]
fn it_works_on_each_back_end_and_leaks_nothing() {
    let project = project(FUNCTIONS);
    for flag in ["--backend=c", "--sanitize=address,leak"] {
        let ran =
            project.nurl(&["run", "-O0", flag, "--entry", "total", "app.nu", "[40]", "[0 0]"]);
        assert_eq!(ran.exits(0).stdout, "42\n");
    }
}

#[test]
fn a_call_that_does_not_fit_is_refused() {
    let project = project(FUNCTIONS);
    let calls: [(&[&str], &str); 8] = [
        (&["absent"], "app.nu has no function `absent`"),
        (&["add"], "it is `@ add i left i right`, but is given 0 arguments"),
        (&["add", "1", "2", "3"], "is given 3 arguments"),
        (&["add", "1.5"], "for `left`, expected an integer"),
        (
            &["divide", "1", "2147483648"],
            "for `bottom`, expected an integer from -2147483648 to 2147483647",
        ),
        (&["same", "Branch"], "expected one of Leaf, Node, Pair"),
        (&["total", "[1 2", "[]"], "found nothing"),
        (&["apply", "1"], "no `( @ i )` can be made"),
    ];
    for (call, message) in calls {
        interpret(&project, &[&["--entry"], call].concat()).exits(2).says(message);
    }
    project.write("app.nu", "@ broken → i { nothing }");
    interpret(&project, &["--entry", "broken"]).exits(1).says("app.nu:1:16: error");
}

#[test]
fn the_printing_code_takes_no_name_from_the_program() {
    // With the library's `String` in sight, it would be the payload of `Number`.
    let project =
        project("\u{feff}: | Kind { Number String Vec }\r\n@ last → i { # i Vec } // no line end");
    assert_eq!(interpret(&project, &["--entry", "last"]).exits(0).stdout, "2\n");
}
