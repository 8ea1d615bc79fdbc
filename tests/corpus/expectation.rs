//! What a program's comments say it does. `compiler/tests/README.md` lists the forms.

use std::collections::BTreeSet;

use crate::modes::MODES;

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
    /// Each mode in which it does otherwise, with the reason.
    exemptions: Vec<(String, String)>,
}

impl Expectation {
    pub fn read(source: &str) -> Self {
        let mut expected = Self { is_refused: Self::is_of_refusal(source), ..Self::default() };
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
                "error" | "warning" => expected.marks.extend(words.map(|code| (number, code))),
                "args" => expected.args.extend(words),
                "flags" => expected.flags.extend(words),
                "exempt" => expected.exempt(value),
                _ => assert!(!key.bytes().all(|c| c.is_ascii_lowercase()), "unknown key `{key}`"),
            }
        }
        expected
    }

    /// Known without [`Self::read`], whose complaints belong to the program's own test.
    pub fn is_of_refusal(source: &str) -> bool {
        let is_mark = |line: &str| {
            line.rsplit_once("// ").is_some_and(|(_, comment)| comment.starts_with("error: "))
        };
        source.lines().any(is_mark)
    }

    fn exempt(&mut self, text: &str) {
        let (names, reason) = text.split_once(", since ").expect("an exemption has its reason");
        for name in names.split(' ') {
            assert!(MODES.iter().any(|mode| mode.name == name), "no mode is called `{name}`");
            self.exemptions.push((name.into(), reason.into()));
        }
    }

    pub fn exemption(&self, mode: &str) -> Option<&str> {
        self.exemptions.iter().find(|known| known.0 == mode).map(|known| &*known.1)
    }

    pub fn prints_nothing(&self) -> bool {
        self.stdout.is_empty() && self.stderr.is_empty() && self.panic.is_none()
    }
}
