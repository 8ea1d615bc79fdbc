//! Very deep and very long programs compile, or are refused by a diagnostic.

use std::path::Path;

use nurl_driver::{BuildError, BuildOptions, Input};

fn verdict(source: &str) -> Result<usize, String> {
    let options = BuildOptions { debug_info: true, ..BuildOptions::default() };
    nurl_driver::compile(Input::Text(Path::new("deep.nu"), source), &options, None, |compiled| {
        Ok(compiled.whole_llvm().len())
    })
    .map_err(|error| match error {
        BuildError::Rejected(text) => text.lines().next().unwrap().to_owned(),
        other => panic!("{other}"),
    })
}

fn refusal(source: &str) -> String {
    verdict(source).expect_err("it should be refused")
}

fn output_of(text: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let (source, program) = (folder.path().join("long.nu"), folder.path().join("long"));
    std::fs::write(&source, text).unwrap();
    let options = BuildOptions { opt_level: nurl_driver::OptLevel::O0, ..BuildOptions::default() };
    nurl_driver::build(&source, &program, &options).unwrap();
    String::from_utf8(std::process::Command::new(program).output().unwrap().stdout).unwrap()
}

#[test]
fn an_else_if_chain_of_ten_thousand_arms_runs() {
    let arms: String = (0..10_000).map(|n| format!("? == n {n} {}\n", 3 * n)).collect();
    let main =
        "@ main → v { ( nurl_println_int ( triple 9999 ) ) ( nurl_println_int ( triple 10000 ) ) }";
    let source = format!("@ triple i n → i {{ : i found {arms} -1 found }}\n{main}");
    assert_eq!(output_of(&source), "29997\n-1\n");
}

#[test]
fn every_kind_of_nesting_has_a_limit() {
    let forms = [
        ("+ 1 ", ""),
        ("{ ", " }"),
        ("( f ", " )"),
        ("# i ", ""),
        ("? T 1 ", ""),
        ("?? 1 { _ → ", " }"),
        ("{ ~ F { ", " } 1 }"),
    ];
    for (open, close) in forms {
        let nested = |depth| {
            format!(
                "@ f i n → i {{ n }}\n@ main → i {{ {}1{} }}",
                open.repeat(depth),
                close.repeat(depth)
            )
        };
        assert!(verdict(&nested(3000)).is_ok(), "{open}");
        assert!(refusal(&nested(25_000)).ends_with("[E0113]"), "{open}");
    }
    assert!(refusal(&format!("@ f {} i x → v {{}}", "* ".repeat(100_000))).ends_with("[E0113]"));
}

#[test]
fn endless_generics_are_refused() {
    assert!(
        refusal("@ f [A] → v { ( f [?A] ) ( f [*A] ) }\n@ main → v { ( f [i] ) }")
            .ends_with("[E0211]")
    );
    assert!(
        refusal(": S [A] { *( S ?A ) a  *( S *A ) b }\n@ main → i { Z ( S i ) }")
            .ends_with("[E0211]")
    );
}

#[test]
fn a_value_that_doubles_forty_times_is_refused() {
    let structs: String = (1..40).map(|n| format!(": S{n} {{ S{0} a S{0} b }}\n", n - 1)).collect();
    assert!(
        refusal(&format!(": S0 {{ i n }}\n{structs}@ main → i {{ Z S39 }}")).ends_with("[E0211]")
    );
}

#[test]
fn a_long_chain_of_calls_compiles() {
    let functions: String =
        (1..10_000).map(|n| format!("@ f{n} → i {{ + 1 ( f{} ) }}\n", n - 1)).collect();
    assert!(verdict(&format!("@ f0 → i {{ 0 }}\n{functions}@ main → i {{ ( f9999 ) }}")).is_ok());
}

/// A function in which `middle` follows hundreds of borrows, so that the check forgets those that are finished.
fn after_many_borrows(first: &str, middle: &str) -> String {
    let borrows: String = (0..200)
        .map(|n| {
            format!(
                ": s view{n} ( string_data other ) ? ( coin ) {{ ( nurl_print view{n} ) }} {{}}\n"
            )
        })
        .collect();
    format!(
        "$ `stdlib/core/string.nu`\n@ coin → b {{ T }}\n: Tag {{ s label }}\n\
         % Drop Tag {{ @ drop Tag tag → v {{ ( nurl_print . tag label ) }} }}\n\
         @ main → v {{ : String other ( string_new ) : String text ( string_new )\n{first}\n{borrows}{middle} }}"
    )
}

#[test]
fn a_long_function_remembers_what_it_still_uses() {
    let (view, grow) = (": s view ( string_data text )", "( string_push_char text 1 )");
    assert!(verdict(&after_many_borrows(view, grow)).is_ok());
    let cases = [
        (view, format!("{grow} ( nurl_print view )"), "[E0405]"),
        (&format!("{view} ~ ( coin ) {{ ( nurl_print view )"), format!("{grow} }}"), "[E0405]"),
        (
            &format!("{view} : show \\ → v {{ ( nurl_print view ) }}"),
            format!("{grow} ( show )"),
            "[E0405]",
        ),
        (": Tag tag @ Tag { ( string_data text ) }", grow.to_owned(), "[E0414]"),
        ("( string_free text )", grow.to_owned(), "[E0401]"),
    ];
    for (first, last, code) in cases {
        let found = refusal(&after_many_borrows(first, &last));
        assert!(found.ends_with(code), "{first} … {last}: {found}");
    }
}

#[test]
fn returns_among_many_owners_drop_each_once_and_stay_linear() {
    let program = |owners: usize| {
        let steps: String = (0..owners)
            .map(|n| format!(": Guard g{n} @ Guard {{ {n} }} ? == stop {n} {{ ^ g0 }} {{}}\n"))
            .collect();
        format!(
            ": Guard {{ i id }}\n% Drop Guard {{ @ drop Guard g → v {{ ( nurl_println_int . g id ) }} }}\n\
             @ walk i stop → Guard {{\n{steps} @ Guard {{ -1 }} }}\n\
             @ main → v {{ ( walk 5 ) ( walk 40 ) ( walk 50 ) }}"
        )
    };
    let size = |owners| verdict(&program(owners)).unwrap();
    assert!(size(2000) < 12 * size(200));

    let dropped = (0..=5).rev().chain((0..=40).rev()).chain((-1..50).rev());
    let expected: String = dropped.map(|id| format!("{id}\n")).collect();
    assert_eq!(output_of(&program(50)), expected);
}
