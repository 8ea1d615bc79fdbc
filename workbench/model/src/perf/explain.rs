//! Says why a function's count changed, from how it was reached on each side.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Breakdown, Change};
use crate::profile::{FunctionChange, FunctionCost};
use crate::{names, units};

const LONGEST_NAME: usize = 60;

/// What the two sides know of each function.
pub struct Shapes<'a> {
    base: Side<'a>,
    head: Side<'a>,
    calls_counted: bool,
}

struct Side<'a> {
    costs: FxHashMap<&'a str, &'a FunctionCost>,
    inlined: FxHashSet<&'a str>,
}

impl<'a> Side<'a> {
    fn new(breakdown: &'a Breakdown) -> Self {
        let inlined = breakdown.profile.frames().iter().filter(|frame| frame.inlined);
        Side {
            costs: breakdown.functions.iter().map(|cost| (cost.name.as_str(), cost)).collect(),
            inlined: inlined.map(|frame| frame.function.as_str()).collect(),
        }
    }

    /// Completes "it is ...".
    fn describe(&self, name: &str, calls: u64) -> String {
        match calls {
            0 if self.inlined.contains(name) => "inlined".into(),
            0 => "not called".into(),
            1 => "called once".into(),
            _ => format!("called {} times", units::count(calls)),
        }
    }
}

impl<'a> Shapes<'a> {
    pub fn new(base: &'a Breakdown, head: &'a Breakdown, calls_counted: bool) -> Self {
        Shapes { base: Side::new(base), head: Side::new(head), calls_counted }
    }

    pub fn explain(&self, function: FunctionChange) -> Change {
        let name = function.name.as_str();
        let cost = self.head.costs.get(name).or(self.base.costs.get(name));
        let (file, line) = cost.map_or((None, None), |cost| (cost.file.clone(), cost.line));
        Change { why: self.why(&function).filter(|_| self.calls_counted), function, file, line }
    }

    fn why(&self, change: &FunctionChange) -> Option<String> {
        let name = &change.name;
        let (base, head) = (
            self.base.describe(name, change.base_calls),
            self.head.describe(name, change.head_calls),
        );
        let shown = names::abbreviated(name, LONGEST_NAME);
        if change.base_calls != change.head_calls {
            return Some(format!("`{shown}` is {base} in base and {head} in head"));
        }
        // Inlined copies have no calls to share their cost.
        if change.head_calls < 2
            || [&self.base, &self.head].iter().any(|side| side.inlined.contains(name.as_str()))
        {
            return None;
        }
        let each = |own: u64| match own as f64 / change.head_calls as f64 {
            cost if cost >= 1000.0 || cost.fract() == 0.0 => units::count(cost.round() as u64),
            cost => format!("{cost:.2}"),
        };
        let (before, after) = (each(change.base_self), each(change.head_self));
        (before != after).then(|| format!("`{shown}` is {head} on both sides, and each call takes {after} instructions instead of {before}"))
    }
}
