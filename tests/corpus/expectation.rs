//! What a program's comments say it does. `compiler/tests/README.md` lists the forms.

use std::collections::BTreeSet;

/// A diagnostic's line and code.
pub type Mark = (u64, String);

#[derive(Default)]
pub struct Expectation {
    pub stdout: String,
    pub stderr: String,
    pub status: i32,
    pub panic: Option<String>,
    pub marks: BTreeSet<Mark>,
    pub is_refused: bool,
    pub stdin: String,
    pub args: Vec<String>,
    pub flags: Vec<String>,
    pub only_optimised: bool,
}

impl Expectation {
    pub fn read(source: &str) -> Self {
        let mut expected = Self::default();
        for (number, line) in (1..).zip(source.lines()) {
            let Some((_, comment)) = line.rsplit_once("// ") else { continue };
            let Some((key, value)) = comment.split_once(": ") else { continue };
            let lines = || value.replace(" | ", "\n") + "\n";
            let words = value.split(' ').map(str::to_owned);
            match key {
                "out" => expected.stdout += &lines(),
                "err" => expected.stderr += &lines(),
                "in" => expected.stdin += &lines(),
                "status" => expected.status = value.parse().expect("a status is a number"),
                "panic" => expected.panic = Some(value.to_owned()),
                "error" | "warning" => {
                    expected.is_refused |= key == "error";
                    expected.marks.extend(words.map(|code| (number, code)));
                }
                "args" => expected.args.extend(words),
                "flags" => expected.flags.extend(words),
                "only" if value == "optimised" => expected.only_optimised = true,
                _ => assert!(!key.bytes().all(|c| c.is_ascii_lowercase()), "unknown key `{key}`"),
            }
        }
        let ends_oddly = expected.status != 0 || expected.panic.is_some();
        assert!(
            expected.is_refused || ends_oddly || !expected.stdout.is_empty(),
            "the program expects nothing"
        );
        expected
    }
}
