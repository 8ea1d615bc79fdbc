//! Resident memory, the heap and leaks.

mod heap;
mod leaks;
mod rss;
mod size;

use std::fmt;

pub use heap::{Heap, Mem, Site};
pub use leaks::{BuildLeaks, Checked, Detector, Leak, LeakGate, Leaks, Suppression, amount};
pub use rss::{Bound, Growth, MemGate, MemLimits, ProgramPeak, Rss};
use serde::{Deserialize, Serialize};
pub use size::{ByteSize, SizeError};

/// In order of time.
pub type Timeline = Vec<Point>;

/// Written as `[seconds, bytes]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "(f64, u64)", into = "(f64, u64)")]
pub struct Point {
    /// Since the program started.
    pub seconds: f64,
    pub bytes: u64,
}

impl From<(f64, u64)> for Point {
    fn from((seconds, bytes): (f64, u64)) -> Self {
        Point { seconds, bytes }
    }
}

impl From<Point> for (f64, u64) {
    fn from(point: Point) -> Self {
        ((point.seconds * 1e6).round() / 1e6, point.bytes)
    }
}

/// A program that ran, and that a measurement does not cover.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Unmeasured {
    pub executable: String,
    pub reason: String,
}

impl fmt::Display for Unmeasured {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", file_name(&self.executable), self.reason)
    }
}

pub fn file_name(executable: &str) -> &str {
    executable.rsplit('/').next().unwrap_or(executable)
}
