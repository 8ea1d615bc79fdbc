//! `nurl types` and `nurl explain FILE`. What is expected follows from the rules in docs/language.md.

use crate::support::Project;

const PROGRAM: &str = "\
$ `stdlib/core/string.nu`
$ `stdlib/std/rc.nu`
: Person { String name ( Rc i ) age }
@ name_of Person p → String { . p name }
@ keep [A] ( Vec A ) all A one → v { ( vec_push [A] all one ) }
@ eat String text → v { ( string_free text ) }
@ half i n i by → i { / n by }
@ main → v {
    : Person ada @ Person { ( string_from `Ada` ) ( rc_new [i] 36 ) }
    : ( Vec String ) names ( vec_new [String] )
    ( keep [String] names . ada name )
    : ~ String other ( mem_dup . ada name )
    = other ( string_new )
    ( eat other )
    ( keep [( Rc i )] ( vec_new [( Rc i )] ) . ada age )
    : i plain + 1 2
}
";

#[test]
fn types_adds_what_was_inferred_to_each_signature() {
    let project = Project::new();
    let ran = project.write("a.nu", PROGRAM).nurl(&["types", "a.nu"]).exits(0);
    ran.says("a.nu:4: @ name_of Person p → String\n    borrows `p`; result lent from `p`; never panics\n")
        .says("    keep[String]: borrows `all`; keeps `one`; may panic (line 5)\n")
        .says("@ eat String text → v\n    consumes `text`; never panics\n")
        .says("@ half i n i by → i\n    may panic (line 7)\n");
    let half = &project.nurl(&["types", "--json", "a.nu"]).json()["functions"][3];
    assert!(half["name"] == "half" && half["instances"][0]["may_panic"] == true);
}

#[test]
fn explain_lists_what_happens_on_each_line() {
    let project = Project::new();
    project.write("a.nu", PROGRAM);
    let explained = project.nurl(&["explain", "--json", "a.nu"]).exits(0).json();
    let on = |line: u64| {
        let events =
            explained["events"].as_array().unwrap().iter().filter(|event| event["line"] == line);
        events
            .map(|it| format!("{} {}", it["event"].as_str().unwrap(), it["text"].as_str().unwrap()))
            .collect::<Vec<_>>()
    };
    assert_eq!(on(11), ["copy deep copy of `. ada name` (String)"]);
    assert_eq!(on(12), ["alloc `mem_dup` copies `. ada name` (String)"]);
    assert!(on(13).contains(&"drop the old value of `other` (String)".into()));
    assert_eq!(on(14), ["move `other` (String)"]);
    assert!(on(15).contains(&"share `. ada age` (Rc i)".into()));
    assert_eq!([on(16), on(17)].concat(), ["drop `names` (Vec String)", "drop `ada` (Person)"]);
    let copies = project.nurl(&["explain", "--copies", "a.nu"]).stdout;
    let expected = "a.nu:11: ( keep [String] names . ada name )\n    copy  deep copy of `. ada name` (String)\n1 hidden deep copy\n";
    assert_eq!(copies, expected);
    project.write("bad.nu", "@ f → i { x }").nurl(&["explain", "bad.nu"]).exits(1).says("[E0204]");
    project.nurl(&["explain", "none.nu"]).exits(2).says("cannot read none.nu");
}

/// The oracle is a copy hook, which says its line whenever the running program really makes a copy.
#[test]
fn the_lines_with_a_hidden_copy_are_those_that_copy_when_run() {
    let steps = [
        ": Held held @ Held { ( fresh ) }",
        ": Spy lent . held spy",
        ": Held second @ Held { lent }",
        ": ( Vec Spy ) all ( vec_new [Spy] )",
        "( vec_push [Spy] all ( fresh ) )",
        "( vec_push [Spy] all . held spy )",
        ": Spy own ( fresh ) ( vec_push [Spy] all own )",
        "~ spy all { : Held each @ Held { spy } }",
        "~ spy all { ( look spy ) }",
        "= . second spy ( vec_at [Spy] all 0 )",
        ": ?Spy maybe @ ?Spy { T . second spy }",
    ];
    let head = "$ `stdlib/core/vec.nu`
        : ~ i line 0  : Spy { i live }  : Held { Spy spy }
        @ Spy_drop sink Spy spy → v {}  @ fresh → Spy { @ Spy { 1 } }  @ look Spy spy → v {}
        @ Spy_clone Spy spy → Spy { ( nurl_println_int line ) @ Spy { 1 } }
        @ main → v {\n";
    let body: String =
        (6..).zip(steps).map(|(line, step)| format!("= line {line} {step}\n")).collect();
    let project = Project::new();
    project.write("spy.nu", format!("{head}{body}}}"));
    let mut copied: Vec<_> =
        project.nurl(&["run", "-O0", "spy.nu"]).exits(0).stdout.lines().map(String::from).collect();
    copied.dedup();
    let events = project.nurl(&["explain", "--copies", "--json", "spy.nu"]).json();
    let told: Vec<_> = events["events"]
        .as_array()
        .unwrap()
        .iter()
        .map(|event| event["line"].to_string())
        .collect();
    assert!(copied.len() >= 4 && copied.len() < steps.len(), "{copied:?}");
    assert_eq!(told, copied);
}
