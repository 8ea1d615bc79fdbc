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

#[test]
fn an_else_if_chain_of_ten_thousand_arms_runs() {
    let arms: String = (0..10_000).map(|n| format!("? == n {n} {}\n", 3 * n)).collect();
    let folder = tempfile::tempdir().unwrap();
    let (source, program) = (folder.path().join("chain.nu"), folder.path().join("chain"));
    let main =
        "@ main → v { ( nurl_println_int ( triple 9999 ) ) ( nurl_println_int ( triple 10000 ) ) }";
    std::fs::write(&source, format!("@ triple i n → i {{ : i found {arms} -1 found }}\n{main}"))
        .unwrap();
    nurl_driver::build(
        &source,
        &program,
        &BuildOptions { opt_level: nurl_driver::OptLevel::O0, ..BuildOptions::default() },
    )
    .unwrap();
    assert_eq!(std::process::Command::new(program).output().unwrap().stdout, b"29997\n-1\n");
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
