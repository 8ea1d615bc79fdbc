//! Cuts a module into parts that compile side by side.
//!
//! Each part also carries copies of the small functions that it calls, for inlining, so that cutting costs little at
//! run time. A function with one caller stays with that caller, which may inline it whatever its size.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use crate::ir::*;

/// A function of at most this weight, with all that it calls, is worth a copy.
const MAX_COPIED_WEIGHT: usize = 150;

#[derive(Default)]
pub struct Part {
    pub functions: Vec<FnId>,
    /// Defined in other parts, and repeated here only to be inlined.
    pub copies: Vec<FnId>,
    /// Only the first part has any.
    pub statics: Vec<StaticId>,
}

pub struct Partition {
    pub parts: Vec<Part>,
    /// Whether a part other than its own names the function.
    pub is_shared: SecondaryMap<FnId, bool>,
}

impl Function {
    /// Roughly the machine instructions that it comes to, cold paths aside.
    fn weight(&self) -> usize {
        let is_hot = |block: &&Block| {
            block.kind != BlockKind::Cleanup && !matches!(block.terminator, Terminator::Unreachable)
        };
        let cost = |statement: &Statement| match &statement.kind {
            StatementKind::Call(call) => 1 + call.args.len(),
            StatementKind::Assign(to, Rvalue::Read(from)) => {
                usize::from(to.is_indirect() || from.is_indirect())
            }
            StatementKind::Assign(to, Rvalue::Use(_) | Rvalue::Take(..) | Rvalue::Convert(_)) => {
                usize::from(to.is_indirect())
            }
            StatementKind::Live(_) | StatementKind::Dead(_) => 0,
            _ => 1,
        };
        self.blocks
            .values()
            .filter(is_hot)
            .map(|block| 1 + block.statements.iter().map(cost).sum::<usize>())
            .sum()
    }
}

impl Module {
    fn defined(&self) -> impl DoubleEndedIterator<Item = FnId> {
        self.live_functions.iter().copied().filter(|&id| !self.functions[id].is_foreign())
    }

    /// How much there is to compile.
    pub fn weight(&self) -> usize {
        self.defined().map(|id| self.functions[id].weight()).sum()
    }

    /// At most `count` parts, and at least one.
    pub fn partition(&self, count: usize) -> Partition {
        let whole = Part {
            functions: self.defined().collect(),
            copies: Vec::new(),
            statics: self.live_statics.clone(),
        };
        if count < 2 {
            return Partition { parts: vec![whole], is_shared: SecondaryMap::new() };
        }
        let graph = CallGraph::of(self);
        let mut parts = graph.cut(self, count);
        parts[0].statics = whole.statics;
        let mut homes = SecondaryMap::<FnId, usize>::new();
        for (index, part) in parts.iter().enumerate() {
            part.functions.iter().for_each(|&id| homes[id] = index);
        }
        let mut is_shared = SecondaryMap::new();
        for (index, part) in parts.iter_mut().enumerate() {
            let (mut pending, mut seen) = (part.functions.clone(), FxHashSet::default());
            while let Some(id) = pending.pop() {
                for &callee in graph.callees[id].iter().filter(|&&callee| seen.insert(callee)) {
                    // A copy calls back into its own part too.
                    is_shared[callee] |= homes[callee] != index;
                    if homes[callee] != index && graph.is_small(self, callee) {
                        part.copies.push(callee);
                        pending.push(callee);
                    }
                }
            }
        }
        self.live_statics
            .iter()
            .flat_map(|&id| self.statics[id].referenced_functions())
            .for_each(|id| is_shared[id] |= homes[id] != 0);
        Partition { parts, is_shared }
    }
}

struct CallGraph {
    callees: SecondaryMap<FnId, Vec<FnId>>,
    /// The only place that names it is in this function.
    only_caller: SecondaryMap<FnId, Option<FnId>>,
    weights: SecondaryMap<FnId, usize>,
}

impl CallGraph {
    fn of(module: &Module) -> Self {
        let (mut callees, mut only_caller, mut weights) =
            (SecondaryMap::<_, Vec<_>>::new(), SecondaryMap::new(), SecondaryMap::new());
        let mut uses = SecondaryMap::<FnId, u32>::new();
        for id in module.defined() {
            weights[id] = module.functions[id].weight();
            callees[id] = module.functions[id].referenced_functions();
            callees[id].retain(|&callee| callee != id && !module.functions[callee].is_foreign());
            for &callee in &callees[id] {
                uses[callee] += 1;
                only_caller[callee] = (uses[callee] == 1).then_some(id);
            }
        }
        Self { callees, only_caller, weights }
    }

    fn is_small(&self, module: &Module, id: FnId) -> bool {
        let attributes = module.functions[id].attributes;
        attributes.inline
            || self.weights[id] <= MAX_COPIED_WEIGHT
                && !attributes.cold
                && !attributes.never_returns
    }

    /// Callees come before their callers, so neighbours in that order are related, and an edit moves few of them.
    fn cut(&self, module: &Module, count: usize) -> Vec<Part> {
        let total: usize = module.defined().map(|id| self.weights[id]).sum();
        let share = total.div_ceil(count);
        let mut groups = SecondaryMap::<FnId, (Vec<FnId>, usize)>::new();
        let mut finished = SecondaryMap::<FnId, bool>::new();
        let mut clusters = Vec::new();
        for id in module.defined() {
            let (mut members, weight) = std::mem::take(&mut groups[id]);
            members.push(id);
            finished[id] = true;
            let weight = weight + self.weights[id];
            match self.only_caller[id]
                .filter(|&caller| !finished[caller] && groups[caller].1 + weight <= share / 2)
            {
                Some(caller) => {
                    groups[caller].0.extend(members);
                    groups[caller].1 += weight;
                }
                None => clusters.push((members, weight)),
            }
        }
        let (mut parts, mut placed) = (vec![Part::default()], 0);
        let mut remaining = clusters.len();
        for (members, weight) in clusters {
            let is_full =
                placed + weight / 2 > parts.len() * share || remaining <= count - parts.len();
            if is_full
                && parts.len() < count
                && parts.last().is_some_and(|last| !last.functions.is_empty())
            {
                parts.push(Part::default());
            }
            parts.last_mut().into_iter().for_each(|last| last.functions.extend(&members));
            (placed, remaining) = (placed + weight, remaining - 1);
        }
        parts
    }
}
