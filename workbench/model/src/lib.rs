//! What a measurement is, and the store of runs.

pub mod coverage;
pub mod faults;
pub mod memory;
pub mod perf;

mod by_kind;
mod check;
mod deep_copy;
pub mod doctor;
pub mod document;
pub mod files;
mod finding;
mod frame;
pub mod gate;
pub mod history;
mod library;
mod measurement;
pub mod names;
pub mod profile;
pub mod report;
pub mod store;
pub mod units;
pub mod whole_run;

pub use check::{Check, Outcome, Verdict};
pub use deep_copy::DeepCopy;
pub use document::Document;
pub use finding::{Finding, RelatedStack};
pub use frame::{Frame, Stack};
pub use library::{is_library_source, is_system_program};
pub use measurement::Measurement;
pub use profile::{Profile, ProfileBuilder, Unit};
