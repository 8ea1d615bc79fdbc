//! `nurl test`: finds tests, builds them, and runs each in a process of its own.

mod discover;
mod expected;
pub mod report;
mod run;

use std::path::PathBuf;

pub(crate) use discover::test_functions;
pub use discover::{defines_main, discover};
pub use expected::Expected;
use nurl_driver::{Generated, TestFunction};
pub use run::{Outcome, Run, Settings, Verdict, run};

/// The variable that picks a function in a build of tests.
pub const CHOICE: &str = "NURL_TEST";

/// The tests that one build serves.
#[derive(Default)]
pub struct Suite {
    /// The file that the build starts from.
    pub source: PathBuf,
    /// With none, it is an ordinary program.
    pub functions: Vec<TestFunction>,
    pub tests: Vec<Test>,
    /// Further flags of `nurl build`.
    pub flags: Vec<String>,
    /// The files that have been made of examples.
    pub generated: Vec<Generated>,
}

pub struct Test {
    pub file: String,
    /// Empty for a whole program.
    pub name: String,
    pub line: u32,
    /// Its place among the suite's functions.
    pub function: Option<usize>,
    /// Set for an example, which also runs in an empty folder.
    pub expected: Option<Expected>,
}

impl Test {
    /// `tests/math.nu::test_sum`
    pub fn title(&self) -> String {
        if self.name.is_empty() {
            self.file.clone()
        } else {
            format!("{}::{}", self.file, self.name)
        }
    }
}
