//! A target's latest measurement of each kind, and its gates' verdicts.

use std::mem::discriminant;
use std::sync::Arc;
use std::time::SystemTime;

use nurl_wb_model::report::Topic;
use nurl_wb_model::store::RunInfo;
use nurl_wb_model::{Check, Measurement};
use nurl_wb_reports::Sources;
use nurl_wb_reports::attention::{Headline, Status};

use super::{Digest, Layer, Loaded, Metric, Weights};
use crate::job::Mode;
use crate::workers::{Later, Workers};

#[derive(Clone)]
pub struct Part {
    pub measurement: Arc<Measurement>,
    pub run: Option<RunInfo>,
    pub profiles: Vec<Arc<Weights>>,
}

impl Part {
    pub fn time(&self) -> Option<SystemTime> {
        humantime::parse_rfc3339(&self.run.as_ref()?.saved_at).ok()
    }
}

#[derive(Default)]
pub struct Results {
    /// Oldest first.
    pub parts: Vec<Part>,
    pub omitted: Vec<(Topic, Headline)>,
    pub gates: Vec<Check>,
    /// The newest that any of them came from.
    pub run: Option<RunInfo>,
    /// Changes whenever they do.
    pub version: u64,
    digest: Later<Digest>,
}

impl Results {
    /// Runs have to come oldest first.
    pub fn absorb(&mut self, loaded: Loaded, sources: &Arc<Sources>) {
        for (topic, why) in loaded.omitted {
            // That this run left it out is no reason to forget an earlier one's.
            if why.status == Status::Unmeasured || self.get(Mode::One(topic)).is_none() {
                self.parts.retain(|part| Mode::of(&part.measurement) != Mode::One(topic));
                self.omitted.retain(|(known, _)| *known != topic);
                self.omitted.push((topic, why));
            }
        }
        for measurement in loaded.measurements.into_iter().map(Arc::new) {
            self.omitted.retain(|&(topic, _)| Mode::One(topic) != Mode::of(&measurement));
            self.parts
                .retain(|part| discriminant(&*part.measurement) != discriminant(&measurement));
            let profiles = Weights::all_of(&measurement, sources);
            self.parts.push(Part { measurement, run: loaded.run.clone(), profiles });
        }
        for check in loaded.gates {
            match self.gates.iter_mut().find(|known| known.gate == check.gate) {
                Some(known) => *known = check,
                None => self.gates.push(check),
            }
        }
        (self.run, self.digest) = (loaded.run, Later::default());
        self.version += 1;
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty() && self.gates.is_empty() && self.omitted.is_empty()
    }

    pub fn get(&self, mode: Mode) -> Option<&Part> {
        self.parts.iter().rfind(|part| Mode::of(&part.measurement) == mode)
    }

    pub fn omission(&self, mode: Mode) -> Option<&Headline> {
        self.omitted.iter().find(|&&(topic, _)| Mode::One(topic) == mode).map(|(_, why)| why)
    }

    pub fn newest_first(&self) -> impl Iterator<Item = &Measurement> {
        self.parts.iter().rev().map(|part| &*part.measurement)
    }

    /// The newest of each metric.
    pub fn profiles(&self) -> Vec<Arc<Weights>> {
        Metric::ALL.into_iter().filter_map(|metric| self.profile(metric)).collect()
    }

    pub fn profile(&self, metric: Metric) -> Option<Arc<Weights>> {
        let mut profiles = self.parts.iter().flat_map(|part| &part.profiles);
        profiles.rfind(|weights| weights.metric == metric).cloned()
    }

    pub fn cost_layer(&self, metrics: &[Metric]) -> Layer {
        metrics.iter().find_map(|&metric| self.profile(metric)).map_or(Layer::Plain, Layer::Cost)
    }

    pub fn coverage_layer(&self) -> Layer {
        let part = self.get(Mode::One(Topic::Coverage));
        part.map_or(Layer::Plain, |part| Layer::Coverage(part.measurement.clone()))
    }

    pub fn digest(&self, workers: &Workers, sources: &Arc<Sources>) -> Option<&Digest> {
        let measurements: Vec<_> = self.parts.iter().map(|part| part.measurement.clone()).collect();
        let sources = sources.clone();
        self.digest.get(workers, move || Digest::of(measurements, &sources))
    }
}
