//! Instruction counts, samples and comparisons.

pub mod callgrind;
pub mod chart;
pub mod differential;
pub mod folded;
pub mod pprof;
pub mod summary;

mod html;
mod markdown;
mod text;

pub use html::{compare_section, count_section, record_section};
pub use markdown::compare_markdown;
pub use text::{compare_text, count_text, record_text};
