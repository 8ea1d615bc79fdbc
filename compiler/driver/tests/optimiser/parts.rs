//! What an edit does to the parts' texts, which are the keys of their objects.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use nurl_driver::Input;

use crate::{KERNELS, compiled, run, stdout};

fn generate(folder: &Path, lines: usize, more: &[&str]) -> PathBuf {
    let mut generator = Command::new("python3");
    generator.arg(Path::new(KERNELS).join("generate.py")).arg(lines.to_string());
    stdout(generator.arg(folder).args(more)).trim_end().into()
}

/// The program's own parts, and the library's.
fn texts(input: Input, flags: &[&str]) -> [HashSet<String>; 2] {
    compiled(input, flags, |compiled| {
        let partition = compiled.partition();
        [false, true].map(|is_library| {
            let parts = partition.parts.iter().filter(|part| part.is_library == is_library);
            parts.map(|part| compiled.llvm(&partition, part)).collect()
        })
    })
}

#[test]
fn an_edit_of_one_function_changes_one_part() {
    let folder = tempfile::tempdir().unwrap();
    // Each brings something that is numbered: a string, a closure with its table, or a variable with its scope.
    let additions = [
        "",
        "( nurl_print `a new string` )",
        ": ( @ i ) later \\ → i { + seed 1 } = total ( later )",
        ": f ratio # f seed ? > ratio 0.5 { = total 1 } {}",
    ];
    for flags in [&[][..], &["--split=5"], &["-O2", "-g"], &["-O0", "--split=5"]] {
        let main = generate(folder.path(), 2500, &[]);
        let [before, library] = texts(Input::File(&main), flags);
        assert!(before.len() >= 3, "{flags:?}");
        for (number, addition) in additions.iter().enumerate() {
            let file = folder.path().join(format!("mod{number:03}.nu"));
            let original = std::fs::read_to_string(&file).unwrap();
            // The longest, which is inlined nowhere.
            let tasks = original.match_indices("    & total 0xffffff").map(|found| found.0);
            let ends: Vec<_> = tasks.collect();
            let end = ends.windows(2).max_by_key(|pair| pair[1] - pair[0]).unwrap()[1];
            std::fs::write(
                &file,
                format!("{}{addition} = total + total 1{}", &original[..end], &original[end..]),
            )
            .unwrap();
            let [after, library_after] = texts(Input::File(&main), flags);
            assert_eq!(
                (after.difference(&before).count(), after.len()),
                (1, before.len()),
                "{flags:?} {addition}"
            );
            assert!(library_after == library, "{flags:?} {addition}");
            std::fs::write(&file, original).unwrap();
        }
    }
}

#[test]
fn programs_share_the_parts_of_the_library() {
    for flags in [&[][..], &["-O2", "-g"]] {
        let [words, text] = ["word_count.nu", "calculator.nu"].map(|name| {
            let [_, library] = texts(Input::File(&Path::new(KERNELS).join(name)), flags);
            library
        });
        assert!(text.len() > 5 && text.is_subset(&words), "{flags:?}");
    }
}

#[test]
fn a_generated_program_prints_the_same_however_it_is_built() {
    for more in [&[][..], &["--one-function"]] {
        let folder = tempfile::tempdir().unwrap();
        let main = generate(folder.path(), if more.is_empty() { 1000 } else { 300 }, more);
        let expected = run(&main, &["-O0", "--split=0"], &["3"]);
        assert_eq!(run(&main, &["-O2", "--split=12"], &["3"]), expected);
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_simd_function_stays_with_what_it_calls() {
    // Too long to stay with a caller for any other reason.
    let long = "= x + * x 3 ( strlen `text` ) ".repeat(400);
    let function =
        |name: &str, call: &str| format!("@ {name} i n → i {{ : ~ i x n {long} {call} }}\n");
    let source = [
        function("deepest", "x"),
        function("apart", "x"),
        function("deeper", "( deepest x )"),
        function("also_apart", "( apart x )"),
        "simd @ wide i n → i { + ( deeper n ) ( deeper 2 ) }\n@ main → i { ( wide ( also_apart 1 ) ) }".into(),
    ]
    .concat();
    let [parts, _] = texts(Input::Text(Path::new("simd.nu"), &source), &["--split=20"]);
    let defines = |part: &str, name: &str| {
        part.lines()
            .any(|line| line.starts_with("define") && line.contains(&format!("\"nu.{name}\"")))
    };
    let home = parts.iter().find(|part| defines(part, "wide{x86-64-v3}")).unwrap();
    let found = ["deeper", "deepest", "apart", "also_apart"].map(|name| defines(home, name));
    assert_eq!(found, [true, true, false, false]);
}
