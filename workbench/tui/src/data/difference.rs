//! Two profiles laid over one another.

use std::sync::Arc;

use nurl_wb_model::Measurement;
use nurl_wb_model::perf::{Change, Comparison, Count};
use nurl_wb_model::profile::{self, CallTree};
use nurl_wb_reports::Sources;
use nurl_wb_reports::perf::summary;

use super::{Calls, Metric, Weights};

pub struct Difference {
    pub base: String,
    pub head: String,
    pub total: profile::Change,
    /// The other figures that differ.
    pub facts: Vec<String>,
    pub notes: Vec<String>,
    pub calls: Calls,
    /// Those whose own weight differs, by most first.
    pub functions: Vec<Change>,
    /// The same for the user's own, each with its library calls. Empty where that adds nothing.
    pub own_functions: Vec<Change>,
    /// Present where instructions are compared.
    pub comparison: Option<Arc<Measurement>>,
}

impl Difference {
    pub fn of_comparison(measured: Arc<Measurement>, sources: &Sources) -> Result<Self, String> {
        let Measurement::Compare(both) = &*measured else { return Err("not a comparison".into()) };
        let (base, head) = (&both.base, &both.head);
        let facts = summary::sides(both).into_iter().skip(1);
        let facts = facts.filter(|[name, base, head, _]| base != head && name != "parts");
        Ok(Difference {
            base: base.target.clone(),
            head: head.target.clone(),
            total: profile::Change { before: base.instructions, after: head.instructions },
            facts: facts.map(|[name, base, head, _]| format!("{name} {base} → {head}")).collect(),
            notes: summary::compare_notes(both).map(str::to_owned).collect(),
            calls: Calls::new(
                CallTree::of_change(&base.breakdown.profile, &head.breakdown.profile),
                sources,
            ),
            functions: both.functions.clone(),
            own_functions: both.own_functions.clone(),
            comparison: Some(measured.clone()),
        })
    }

    /// Both sides have the same metric.
    pub fn between(
        [base, head]: [(String, Arc<Weights>); 2],
        sources: &Sources,
    ) -> Result<Self, String> {
        if let (Some(base), Some(head)) = (count(&base), count(&head)) {
            let both = Comparison::new(base, head).map_err(|error| error.to_string())?;
            return Difference::of_comparison(Arc::new(both.into()), sources);
        }
        let (before, after) = (base.1.profile(), head.1.profile());
        let tree = CallTree::of_change(before, after);
        let places: rustc_hash::FxHashMap<&str, _> =
            tree.functions().map(|id| (tree.name(id), tree.function_place(id))).collect();
        let change = |function: profile::FunctionChange| {
            let (file, line) = places.get(function.name.as_str()).copied().flatten().unzip();
            Change { function, why: None, file: file.map(str::to_owned), line }
        };
        Ok(Difference {
            total: profile::Change { before: before.total(), after: after.total() },
            facts: Vec::new(),
            notes: Vec::new(),
            own_functions: Vec::new(),
            functions: profile::FunctionChange::between(&before.functions(), &after.functions())
                .into_iter()
                .map(change)
                .collect(),
            calls: Calls::new(tree, sources),
            comparison: None,
            base: base.0,
            head: head.0,
        })
    }
}

fn count((name, weights): &(String, Arc<Weights>)) -> Option<Count> {
    let count = match (weights.metric, &*weights.measurement) {
        (Metric::Instructions, Measurement::Count(count)) => count,
        (Metric::Instructions, Measurement::Compare(both)) => &both.head,
        _ => return None,
    };
    Some(Count { target: name.clone(), ..count.clone() })
}
