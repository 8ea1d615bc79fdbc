//! Places in a program.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Frames, innermost first.
pub type Stack = Vec<Frame>;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Frame {
    /// Demangled; `??` where it is not known.
    pub function: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// The executable or shared library that holds the code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub module: Option<String>,
    /// The address within `module`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offset: Option<u64>,
    /// The function was inlined into the next frame outward.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub inlined: bool,
}

impl Frame {
    pub const UNKNOWN_FUNCTION: &str = "??";

    pub fn named(function: impl Into<String>) -> Self {
        Frame { function: function.into(), ..Frame::default() }
    }

    pub fn at(function: impl Into<String>, file: impl Into<String>, line: u32) -> Self {
        Frame { file: Some(file.into()), line: Some(line), ..Frame::named(function) }
    }

    /// gcc and clang put the set-up of their coverage counts and sanitizers on a line of the user's.
    pub fn is_instrumentation(&self) -> bool {
        ["_sub_D_", "_sub_I_", "__llvm_gcov_"]
            .iter()
            .any(|prefix| self.function.starts_with(prefix))
    }

    /// The file and line, where both are known.
    pub fn location(&self) -> Option<(&str, u32)> {
        self.file.as_deref().zip(self.line.filter(|&line| line > 0))
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.function)?;
        match (self.location(), &self.module) {
            (Some((file, line)), _) => write!(f, " at {file}:{line}"),
            (None, Some(module)) => write!(f, " in {module}"),
            (None, None) => Ok(()),
        }
    }
}
