//! Finds the `inout` parameters that are the only way to their variable while their function runs.
//!
//! The ownership check says as much of safe callers, but raw code may pass any address. So this proves it afresh, from
//! every call: the argument is a caller's variable whose address goes nowhere but down calls, and only once in each.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::*;

/// A variable of a function: a local whose address is taken, or what an `inout` parameter points at.
type Root = (FnId, Local);

#[derive(Default)]
struct Analysis {
    /// Each is an argument, and the parameter that it is passed to.
    passes: Vec<(Root, Root)>,
    escaping: FxHashSet<Root>,
    /// Parameters that some call gives an address with another way to it.
    shared: FxHashSet<Root>,
    roots: Vec<Root>,
}

/// Sets [`LocalInfo::is_exclusive`].
pub(crate) fn mark_exclusive(module: &mut Module) {
    let takes_inout =
        |function: &Function| function.params.iter().any(|&param| is_inout(function, param));
    if !module.functions.values().any(takes_inout) {
        return;
    }
    let mut analysis = Analysis::default();
    let mut has_other_callers = SecondaryMap::<FnId, bool>::with_capacity(module.functions.len());
    module
        .statics
        .values()
        .flat_map(Static::referenced_functions)
        .for_each(|id| has_other_callers[id] = true);
    for (id, function) in module.functions.iter() {
        has_other_callers[id] |= function.linkage != Linkage::Internal;
        analysis.scan(module, id, &mut has_other_callers);
    }
    let Analysis { passes, mut escaping, mut shared, roots } = analysis;
    spread(&mut escaping, passes.iter().map(|&(argument, param)| (param, argument)));
    let is_open =
        |&(id, local): &Root| has_other_callers[id] && is_inout(&module.functions[id], local);
    shared.extend(roots.iter().copied().filter(is_open).chain(escaping));
    spread(&mut shared, passes.iter().copied());
    for (id, local) in roots.into_iter().filter(|root| !shared.contains(root)) {
        module.functions[id].locals[local].is_exclusive = true;
    }
}

/// Adds whatever the edges lead to.
fn spread(set: &mut FxHashSet<Root>, edges: impl Iterator<Item = (Root, Root)>) {
    let mut next = FxHashMap::<Root, Vec<Root>>::default();
    edges.for_each(|(from, to)| next.entry(from).or_default().push(to));
    let mut pending = Vec::from_iter(set.iter().copied());
    while let Some(root) = pending.pop() {
        pending.extend(next.remove(&root).into_iter().flatten().filter(|&to| set.insert(to)));
    }
}

fn is_inout(function: &Function, local: Local) -> bool {
    function.locals[local].is_indirect() && function.params.contains(&local)
}

impl Function {
    /// The variable in whose own bytes the place lies, and the steps from there.
    pub(super) fn variable_of<'p>(&self, place: &'p Place) -> Option<(Local, &'p [Projection])> {
        let local = place.local()?;
        let steps = match (&place.path[..], self.locals[local].is_indirect()) {
            ([Projection::Deref(_), steps @ ..], true) | (steps, false) => steps,
            _ => return None,
        };
        let stays_inside =
            |step: &Projection| matches!(step, Projection::Field(..) | Projection::Payload(..));
        steps.iter().all(stays_inside).then_some((local, steps))
    }
}

impl Analysis {
    fn scan(
        &mut self,
        module: &Module,
        id: FnId,
        has_other_callers: &mut SecondaryMap<FnId, bool>,
    ) {
        let function = &module.functions[id];
        let inouts = function.params.iter().copied().filter(|&param| is_inout(function, param));
        // For each pointer into a variable, that variable.
        let mut pointers: FxHashMap<Local, Local> = inouts.map(|param| (param, param)).collect();
        for statement in function.statements() {
            if let StatementKind::Assign(to, Rvalue::Address(of)) = &statement.kind
                && let Some((variable, _)) = function.variable_of(of)
                && (!function.locals[variable].is_indirect() || is_inout(function, variable))
            {
                let earlier =
                    to.as_local().map(|pointer| *pointers.entry(pointer).or_insert(variable));
                if earlier != Some(variable) {
                    self.escaping
                        .extend(earlier.into_iter().chain([variable]).map(|local| (id, local)));
                }
            }
        }
        self.roots.extend(pointers.values().map(|&variable| (id, variable)));
        // A returned address outlives the call.
        self.escaping.extend(pointers.get(&function.result).map(|&variable| (id, variable)));

        for statement in function.statements() {
            let mut escape = |operand: Operand| match operand {
                Operand::Function(callee) => has_other_callers[callee] = true,
                Operand::Local(local) if !pointers.is_empty() => {
                    self.escaping.extend(pointers.get(&local).map(|&variable| (id, variable)))
                }
                _ => {}
            };
            match &statement.kind {
                StatementKind::Call(call) if let Callee::Function(callee) = call.callee => {
                    let target = &module.functions[callee];
                    let inout = |index: usize| {
                        target
                            .params
                            .get(index)
                            .copied()
                            .filter(|&param| !target.is_foreign() && is_inout(target, param))
                    };
                    let others = call.args.iter().enumerate().filter(|arg| inout(arg.0).is_none());
                    others.map(|arg| *arg.1).chain([Operand::Local(call.result)]).for_each(escape);
                    for index in 0..call.args.len() {
                        if let Some(param) = inout(index) {
                            self.pass(id, &pointers, call, index, (callee, param));
                        }
                    }
                }
                StatementKind::Assign(to, value) if !pointers.is_empty() => {
                    // Only a parameter may be read and written through, so that each access names its variable.
                    let through = |place: &Place| {
                        let is_plain = !place.path.is_empty()
                            && place.local().is_some_and(|local| is_inout(function, local));
                        place.local().filter(|_| !is_plain).map(Operand::Local)
                    };
                    match value {
                        Rvalue::Address(of) => {
                            let is_tracked =
                                function.variable_of(of).is_some_and(|(variable, _)| {
                                    to.as_local().is_some_and(|pointer| {
                                        pointers.get(&pointer) == Some(&variable)
                                    })
                                });
                            let retargets =
                                to.as_local().is_some_and(|pointer| is_inout(function, pointer));
                            through(of)
                                .into_iter()
                                .chain(through(to).filter(|_| !is_tracked || retargets))
                                .for_each(escape);
                        }
                        Rvalue::Read(from) | Rvalue::Take(from, _) | Rvalue::Bits(from) => {
                            through(from).into_iter().chain(through(to)).for_each(escape)
                        }
                        _ => {
                            through(to).into_iter().for_each(&mut escape);
                            value.for_each_input(escape);
                        }
                    }
                }
                other => {
                    other.for_each_input(&mut escape);
                    other.for_each_output(|local| escape(Operand::Local(local)));
                }
            }
        }
    }

    fn pass(
        &mut self,
        caller: FnId,
        pointers: &FxHashMap<Local, Local>,
        call: &Call,
        index: usize,
        param: Root,
    ) {
        let variable_of =
            |arg: &Operand| arg.local().map(|local| *pointers.get(&local).unwrap_or(&local));
        let Some(&variable) = call.args[index].local().and_then(|pointer| pointers.get(&pointer))
        else {
            self.shared.insert(param);
            return;
        };
        self.passes.push(((caller, variable), param));
        let mentions = call.args.iter().filter(|arg| variable_of(arg) == Some(variable)).count();
        // A large argument or result travels by its address too.
        if mentions > 1 || call.result == variable {
            self.shared.insert(param);
        }
    }
}
