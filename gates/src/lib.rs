//! Judges measurements against nurl-wb.toml.

mod baseline;
pub mod config;
mod instructions;
mod judge;
mod merge;
mod plan;

use std::io;
use std::path::PathBuf;

use nurl_wb_model::gate::Shard;
use nurl_wb_model::store::StoreError;

pub use baseline::Baseline;
pub use config::Config;
pub use judge::Growth;
pub use merge::{Merged, merge, run_files};
pub use plan::{Plan, Progress, Selection};

#[derive(Debug, thiserror::Error)]
pub enum GateError {
    #[error("there is no nurl-wb.toml in {} or above it; start with\n\n{example}", folder.display())]
    NoConfig { folder: PathBuf, example: String },
    #[error("{0}\nTake it from git again, or delete it and run `nurl-wb gate --update-baseline`")]
    DamagedBaseline(StoreError),
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("{}:{line}: {message}", path.display())]
    Config { path: PathBuf, line: u32, message: String },
    #[error("there is no target `{name}`; the targets are {}", known.join(", "))]
    UnknownTarget { name: String, known: Vec<String> },
    #[error("none of the chosen targets has a `{0}` gate")]
    UnusedGate(String),
    #[error("shard {shard} would be empty: the number of gates is {gates}")]
    EmptyShard { shard: Shard, gates: usize },
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("there is no saved run in {}", .0.display())]
    NoRuns(PathBuf),
    #[error("{} is of commit {} and {} of commit {}; only runs of one commit can be merged", .0[0].0.display(), .0[0].1, .0[1].0.display(), .0[1].1)]
    MixedCommits(Box<[(PathBuf, String); 2]>),
}
