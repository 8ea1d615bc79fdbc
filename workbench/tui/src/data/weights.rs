//! One profile of a measurement, and the tables that workers derive from it when a view asks.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use nurl_wb_model::memory::Heap;
use nurl_wb_model::perf::Breakdown;
use nurl_wb_model::profile::{CallTree, Callers, FunctionCost, LineCost, LineWeights};
use nurl_wb_model::report::Topic;
use nurl_wb_model::{Measurement, Profile, Unit};
use nurl_wb_reports::Sources;
use nurl_wb_reports::memory::heap::View;
use nurl_wb_reports::memory::leakgate;
use nurl_wb_reports::perf::summary;
use rustc_hash::FxHashMap;

use crate::job::Mode;
use crate::workers::{Later, Workers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    Instructions,
    Samples,
    Heap(View),
    Leaks,
}

impl Metric {
    pub const ALL: [Metric; 6] = [
        Metric::Instructions,
        Metric::Samples,
        Metric::Heap(View::AtPeak),
        Metric::Heap(View::Allocated),
        Metric::Heap(View::ShortLived),
        Metric::Leaks,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Metric::Instructions => "Instructions",
            Metric::Samples => "CPU time",
            Metric::Heap(View::AtPeak) => "Peak heap",
            Metric::Heap(View::Allocated) => "Allocated",
            Metric::Heap(View::ShortLived) => "Short-lived",
            Metric::Leaks => "Leaks",
        }
    }

    pub fn mode(self) -> Mode {
        match self {
            Metric::Instructions => Mode::One(Topic::Count),
            Metric::Samples => Mode::Samples,
            Metric::Heap(_) => Mode::One(Topic::Mem),
            Metric::Leaks => Mode::One(Topic::LeakGate),
        }
    }

    pub fn heap(measurement: &Measurement) -> Option<&Heap> {
        match measurement {
            Measurement::Mem(mem) => mem.heap.as_ref(),
            Measurement::MemGate(gate) => gate.explanation.as_ref(),
            _ => None,
        }
    }

    fn breakdown(self, measurement: &Measurement) -> Option<&Breakdown> {
        match (self, measurement) {
            (Metric::Instructions, Measurement::Count(count)) => Some(&count.breakdown),
            (Metric::Instructions, Measurement::Compare(both)) => Some(&both.head.breakdown),
            (Metric::Samples, Measurement::Record(recording)) => Some(&recording.breakdown),
            _ => None,
        }
    }

    fn notes(self, measurement: &Measurement) -> Vec<String> {
        match (self, measurement) {
            (Metric::Instructions, Measurement::Count(count)) => summary::count_notes(count),
            _ => self.breakdown(measurement).map(summary::notes).unwrap_or_default(),
        }
    }

    pub(super) fn stored(self, measurement: &Measurement) -> Option<&Profile> {
        match self {
            Metric::Heap(view) => Metric::heap(measurement).map(|heap| view.profile(heap)),
            _ => self.breakdown(measurement).map(|breakdown| &breakdown.profile),
        }
    }
}

pub struct Weights {
    pub metric: Metric,
    pub measurement: Arc<Measurement>,
    pub unit: Unit,
    /// Libraries' frames are left out, and their weight is their callers'.
    pub is_own_code: bool,
    /// What a reader of the figures should know.
    pub notes: Vec<String>,
    sources: Arc<Sources>,
    derived: OnceLock<Profile>,
    own_code: OnceLock<Arc<Weights>>,
    calls: Later<Arc<Calls>>,
    bottom_up: Later<BottomUp>,
    lines: Later<Lines>,
}

pub struct Calls {
    pub tree: CallTree,
    pub total: u64,
    /// By function.
    pub is_own: Vec<bool>,
}

pub struct BottomUp {
    pub rows: Vec<Arc<Callers>>,
    /// By function: its weight with all that it calls, and its calls.
    pub totals: Vec<(u64, u64)>,
}

pub struct Lines {
    /// Heaviest first.
    pub sorted: Vec<LineCost>,
    pub by_file: LineWeights,
    pub total: u64,
}

impl Calls {
    pub fn new(tree: CallTree, sources: &Sources) -> Self {
        Calls { is_own: sources.own_functions(&tree), total: tree.total(), tree }
    }
}

impl Weights {
    pub(super) fn all_of(measurement: &Arc<Measurement>, sources: &Arc<Sources>) -> Vec<Arc<Self>> {
        let of_metric = |metric: Metric| {
            let derived = match (metric, &**measurement) {
                (Metric::Leaks, Measurement::LeakGate(gate)) if gate.found.leaked_blocks > 0 => {
                    OnceLock::from(leakgate::profile(gate))
                }
                _ => OnceLock::new(),
            };
            let unit = derived.get().or(metric.stored(measurement))?.unit();
            Some(Arc::new(Weights { derived, ..Weights::new(metric, measurement, unit, sources) }))
        };
        Metric::ALL.into_iter().filter_map(of_metric).collect()
    }

    fn new(metric: Metric, of: &Arc<Measurement>, unit: Unit, sources: &Arc<Sources>) -> Self {
        Weights {
            metric,
            measurement: of.clone(),
            unit,
            is_own_code: false,
            notes: metric.notes(of),
            sources: sources.clone(),
            derived: OnceLock::new(),
            own_code: OnceLock::new(),
            calls: Later::default(),
            bottom_up: Later::default(),
            lines: Later::default(),
        }
    }

    pub fn own_code(&self) -> Arc<Weights> {
        let own = self.own_code.get_or_init(|| {
            let whole = Weights::new(self.metric, &self.measurement, self.unit, &self.sources);
            Arc::new(Weights { is_own_code: true, ..whole })
        });
        own.clone()
    }

    /// For workers: it may take a while.
    pub fn profile(&self) -> &Profile {
        let stored = self.metric.stored(&self.measurement);
        if let (Some(stored), false) = (stored, self.is_own_code) {
            return stored;
        }
        self.derived.get_or_init(|| {
            let whole = match (stored, &*self.measurement) {
                (Some(stored), _) => Cow::Borrowed(stored),
                (None, Measurement::LeakGate(gate)) => Cow::Owned(leakgate::profile(gate)),
                (None, _) => unreachable!("`all_of` makes weights only for a profile that exists"),
            };
            self.sources.own_code(&whole)
        })
    }

    fn breakdown(&self) -> Option<&Breakdown> {
        self.metric.breakdown(&self.measurement).filter(|_| !self.is_own_code)
    }

    pub fn calls<'a>(self: &'a Arc<Self>, workers: &Workers) -> Option<&'a Arc<Calls>> {
        let this = self.clone();
        let make = move || Arc::new(Calls::new(CallTree::new(this.profile()), &this.sources));
        self.calls.get(workers, make)
    }

    pub fn bottom_up<'a>(self: &'a Arc<Self>, workers: &Workers) -> Option<&'a BottomUp> {
        let (this, calls) = (self.clone(), self.calls(workers)?.clone());
        self.bottom_up.get(workers, move || {
            let costs: Cow<[FunctionCost]> = match this.breakdown() {
                Some(breakdown) => Cow::Borrowed(&breakdown.functions),
                None => this.profile().functions().into(),
            };
            let costs: FxHashMap<&str, _> =
                costs.iter().map(|cost| (cost.name.as_str(), (cost.total, cost.calls))).collect();
            let total =
                |function| costs.get(calls.tree.name(function)).copied().unwrap_or_default();
            BottomUp {
                rows: calls.tree.bottom_up().into_iter().map(Arc::new).collect(),
                totals: calls.tree.functions().map(total).collect(),
            }
        })
    }

    pub fn lines<'a>(self: &'a Arc<Self>, workers: &Workers) -> Option<&'a Lines> {
        let this = self.clone();
        self.lines.get(workers, move || {
            let stored = this.breakdown().map(|breakdown| breakdown.lines.clone());
            let sorted = stored.unwrap_or_else(|| this.profile().lines());
            Lines { by_file: LineWeights::new(&sorted), total: this.profile().total(), sorted }
        })
    }
}
