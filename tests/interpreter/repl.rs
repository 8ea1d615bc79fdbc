//! `nurl repl`.

use std::fs::File;

use crate::project;
use crate::support::{NURL, Project, Ran};
use crate::terminal::{COLUMNS, Terminal};

const GUESTS: &str = "$ `stdlib/core/string.nu`
: Guest { String name }
% Drop Guest { @ drop Guest guest → v { ( nurl_println ( string_data . guest name ) ) } }
@ guest s name → Guest { @ Guest { ( string_from name ) } }
@ dismiss sink Guest guest → v {}
";

fn enter(project: &Project, files: &[&str], lines: &str) -> Ran {
    project.write("lines", lines);
    Ran::of(
        project
            .command(NURL)
            .arg("repl")
            .args(files)
            .stdin(File::open(project.path("lines")).unwrap()),
    )
}

/// What follows each `// =>` is a line that the session prints. Gives its standard error.
#[track_caller]
fn session(lines: &str) -> String {
    let ran = enter(&project(GUESTS), &["app.nu"], lines).exits(0);
    let expected = lines.split("// => ").skip(1).map(|rest| rest.lines().next().unwrap());
    let expected: Vec<_> = expected.flat_map(|line| line.split(" | ")).collect();
    assert_eq!(Vec::from_iter(ran.stdout.lines()), expected, "{}", ran.stderr);
    ran.stderr
}

#[test]
fn definitions_and_bindings_persist_and_effects_happen_once() {
    let said = session(
        ": i BASE 10
        : ~ i calls 0
        @ loud i n → i { = calls + calls 1 ( nurl_println `called` ) + n BASE }
        : ~ sum ( loud 1 )  // => called
        : ( @ v ) tick \\ → v { = sum + sum 1 }
        ( tick ) ( tick )
        [i | sum calls]  // => [13 1]
        : text ( string_from `a` )
        ( string_push_str text `b` )
        : Point { i x i y }
        : point @ Point { 1 2 }
        = . point y ( string_len text )
        : point @ ?Point { T point }
        point  // => T Point { 1 2 }
        : ~ s word `x`
        = word ( nurl_str_cat word ( string_data text ) )
        word  // => `xab`
        :type ( loud 1 )  // => i
        calls  // => 1",
    );
    assert_eq!(said, "");
}

#[test]
fn an_error_a_panic_or_a_crash_loses_nothing() {
    let said = session(
        ": numbers ( vec_iota 0 2 )
        ( vec_push [i] numbers missing )
        ( vec_push [i] numbers 7 ) ( nurl_println `before` ) / 1 - ( vec_len [i] numbers ) 3  // => before
        unsafe @ wild → i { . # *i 0 0 }
        ( wild )
        @ wild → i { `no number` }
        )
        ; { ( nurl_println `later` ) }
        numbers  // => [0 1]",
    );
    for part in [
        "<repl>:3:32: error: there is no binding, global or variant called `missing`",
        "nurl panic: division by zero\n  #0 <entry> at <repl>:4\nnote: the entry is undone\n",
        "null pointer at 0x0\n  #0 wild at <repl>:5\n  #1 <entry> at <repl>:6\nnote: the entry is undone\n",
        "<repl>:7:",
        "this `)` closes nothing",
        "cannot return or defer",
    ] {
        assert!(said.contains(part), "no {part:?} in:\n{said}");
    }
}

#[test]
fn ownership_is_as_in_a_file() {
    let said = session(
        ": first ( guest `Ada` )
        : second ( guest `Bo` )
        : ~ third ( guest `Cy` )
        ( dismiss second )  // => Bo
        second
        : renamed first
        : s view ( string_data . renamed name )
        ( string_push_str . renamed name `!` )
        view
        ( dismiss third )  // => Cy
        = third ( guest `Di` )
        = third ( guest `Ed` )  // => Di
        : fourth ( guest `Flo` )
        : fourth 4
        :quit
        // => Flo | Ada! | Ed",
    );
    assert!(
        said.contains("`second` is used after it was moved") && said.contains("[E0405]"),
        "{said}"
    );
    assert_eq!(said.matches("error:").count(), 2, "{said}");
}

#[test]
fn a_borrowed_binding_stays_an_alias_and_is_copied_where_it_is_kept() {
    let said = session(
        ": host ( guest `Ada` )
        : name . host name
        ( string_push_str name `!` )
        : factor + 1 2
        : ( @ i ) job \\ → i { * factor 2 }
        : jobs ( vec_new [( @ i )] )
        ( vec_push [( @ i )] jobs job )
        ~ each jobs { ( nurl_println_int + ( each ) ( job ) ) }  // => 12
        : s word `literal`
        @ eat sink s text → i { ( strlen text ) }
        ( eat word )  // => 7
        :nonsense
        // => Ada!",
    );
    assert_eq!(said, "error: there is no command `:nonsense`; :help lists them\n");
}

#[test]
fn a_redefinition_replaces_the_old_one() {
    let said = session(
        "@ scale i n → i { * n 2 }
        @ twice i n → i { ( scale ( scale n ) ) }
        : kept ( guest `Ada` )
        : before ( twice 1 )
        @ scale i n → i { * n 3 }
        @ twice i n i more → i { + more ( scale ( scale n ) ) }
        ( twice 1 before )  // => 13
        : Size { i bytes }
        : size @ Size { 1 }
        : Size { f bytes }
        size
        : ~ i level 1
        : ~ i level 2
        level  // => 2
        : moved kept
        ( dismiss moved )  // => Ada",
    );
    assert!(
        said.starts_with("note: `size` is forgotten, since its type `Size` has changed\n"),
        "{said}"
    );
    assert_eq!(said.matches("error:").count(), 1, "{said}");
}

#[test]
fn an_entry_goes_on_until_it_is_complete() {
    let said = session(
        "\u{feff}@ sign i n → s\r
        {\r
\r
            ? < n 0 `negative` `positive`\r
        }\r
        ( sign\r
          -1 )  // => `negative`
        + 1
          2  // => 3
        ? F { 1 }
            { 2 }  // => 2
        `two\nlines`  // => `two\\nlines`
        + 1

        4  // => 4
        ( sign",
    );
    assert!(
        said.contains("[E0107]") && said.ends_with("the input ends inside an entry\n"),
        "{said}"
    );
}

#[test]
fn threads_and_initialised_globals_last_between_entries() {
    let project = project(
        "$ `stdlib/std/channel.nu`
        @ open → ( Channel i ) { ( nurl_println `opened` ) ( chan_new [i] ) }
        : ( Channel i ) jobs ( open )",
    );
    let lines = ": answers ( chan_new [i] )
        : worker ( thread_spawn \\ → v { ?? ( chan_recv [i] jobs ) { T n → ( chan_send [i] answers * n 2 ) F → {} } } )
        : sent ( chan_send [i] jobs 21 )
        ( chan_recv [i] answers )
        ( nurl_exit 3 )
        ( nurl_println `too late` )";
    let ran = enter(&project, &["app.nu"], lines).exits(3);
    assert_eq!((&*ran.stdout, &*ran.stderr), ("opened\nT 42\n", ""));
    enter(&project, &["absent.nu"], "").exits(2).says("cannot read absent.nu");
}

fn on_a_terminal(project: &Project) -> Terminal {
    let mut command = Terminal::command(project, NURL);
    let mut terminal =
        Terminal::start(command.arg("repl").env("XDG_STATE_HOME", project.path("state")));
    terminal.sees(&["nurl> "]);
    terminal
}

#[test]
fn a_terminal_has_history_and_ctrl_c() {
    let project = Project::new();
    let mut terminal = on_a_terminal(&project);
    terminal.answers(": kept + 40 2\r", &["\n", "nurl> "]);
    terminal.answers("( nurl_println_int 1234 ) ~ T {}\r", &["1234\r\n"]);
    terminal.answers("\x03", &["the entry is undone", "nurl> "]);
    terminal.answers(
        "( nurl_print `open` )\r",
        &[&format!("open{:1$}\r", "", COLUMNS.into()), "nurl> "],
    );
    terminal.answers("( unfinished\r", &["  ... "]);
    terminal.answers("\x03", &["nurl> "]);
    terminal.answers("kept\r", &["42\r\n", "nurl> "]);
    terminal.answers("* 111\r", &["  ... "]);
    terminal.answers("3\r", &["333\r\n", "nurl> "]);
    assert!(terminal.press("\x04").ends_restored().success());

    let mut terminal = on_a_terminal(&project);
    terminal.answers("\x1b[A\r", &["333\r\n", "nurl> "]);
    assert!(terminal.press(":quit\r").ends_restored().success());
}

#[test]
fn an_entry_is_compiled_with_all_that_it_leads_to() {
    let project = Project::new();
    project.write("leaning.nu", "@ lean → i { ( support ) }");
    let lines = "@ support → i { 1 }
        $ `leaning.nu`
        : point { i x }
        $ `stdlib/core/string.nu`
        @ point_show point it → String { ( string_from `a point` ) }
        @ inner → i { 2 }
        @ outer → i { ( inner ) }
        : a ( outer )
        : c + a ( lean )
        @ unrelated → i { 9 }
        c
        @ point { c }
        @ inner i x → i { x }
        ( unrelatd )
    ";
    let ran = enter(&project, &[], lines).says("`unrelated`");
    assert_eq!(ran.stdout, "3\na point\n");
    assert!(ran.stderr.contains("<repl>:7:"), "`outer` is checked again: {}", ran.stderr);
}
