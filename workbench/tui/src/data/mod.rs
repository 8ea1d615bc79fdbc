//! What there is to show: targets, their latest results, and what is derived from those.

mod difference;
mod digest;
mod discover;
mod load;
mod relocate;
mod results;
mod subject;
mod texts;
mod weights;

pub use difference::Difference;
pub use digest::{Digest, Fault, Note};
pub use discover::programs_in;
pub use load::{Input, Loaded, load, load_saved};
pub use relocate::Checkout;
pub use results::Results;
pub use subject::{Side, Subject, place_in};
pub use texts::{Lookup, Text, Texts};
pub use weights::{BottomUp, Calls, Metric, Weights};

use std::sync::Arc;

use nurl_wb_model::Measurement;

/// A line of source, and what to show beside it.
#[derive(Clone)]
pub struct Place {
    pub path: String,
    pub line: u32,
    pub layer: Layer,
}

#[derive(Clone)]
pub enum Layer {
    Plain,
    Coverage(Arc<Measurement>),
    Cost(Arc<Weights>),
}

impl Layer {
    pub fn at(self, (path, line): (impl Into<String>, u32)) -> Place {
        Place { path: path.into(), line, layer: self }
    }
}

pub fn coverage_in(measurement: &Measurement) -> Option<&nurl_wb_model::coverage::Coverage> {
    if let Measurement::Coverage(coverage) = measurement { Some(coverage) } else { None }
}
