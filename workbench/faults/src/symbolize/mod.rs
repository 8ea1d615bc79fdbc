//! Resolves the frames in a log, and lists of addresses.

mod addresses;
mod lines;
mod load_address;
mod log;
mod modules;
mod references;

pub use addresses::{Format, parse_address, write_addresses};
pub use lines::Batches;
pub use log::LogFilter;
pub use modules::Problem;
