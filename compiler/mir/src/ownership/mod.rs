//! The ownership check: one forward analysis of what each value borrows and what has been moved.
//!
//! Its one error is the use of a moved place or of an ended loan. A function is known to its callers by a
//! [`Summary`], so callees are analysed first and recursive ones until their summaries settle; no verdict depends on
//! the order of definitions.

mod access;
mod calls;
mod closures;
mod conduits;
mod destructors;
mod effects;
mod errors;
mod exits;
mod literals;
mod liveness;
mod path;
mod state;
mod summary;
mod threads;
mod transfer;

use std::cell::RefCell;

use cranelift_entity::SecondaryMap;
use nurl_sema::{FuncId, FunctionKind, Program, Ty};
use nurl_syntax::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use self::liveness::Liveness;
use self::state::{Holder, Kind, Location, Root, State};
use self::summary::Summary;
use crate::context::Context;
use crate::graph::{Component, solve};
use crate::ir::*;

/// Above this many holders, it pays to find those that no longer matter.
const MANY_HOLDERS: usize = 24;

/// What the check has learnt of the functions so far.
#[derive(Default)]
pub(crate) struct Knowledge {
    summaries: SecondaryMap<FnId, Option<Summary>>,
    /// The thunks behind each dynamic method.
    dispatch: FxHashMap<FnId, Vec<FnId>>,
    captured_types: FxHashMap<FnId, Vec<Ty>>,
    view_paths: RefCell<FxHashMap<Ty, access::ViewPaths>>,
}

impl Knowledge {
    /// The functions that a call of this one may run.
    fn targets<'k>(&'k self, callee: &'k FnId) -> &'k [FnId] {
        self.dispatch.get(callee).map_or(std::slice::from_ref(callee), Vec::as_slice)
    }
}

/// Checks these newly lowered instances, whose callees outside it are checked already, and reports what it finds.
pub(crate) fn check(
    context: &mut Context,
    knowledge: &mut Knowledge,
    component: &Component<FuncId>,
) {
    let instances = &component.members;
    let ids: Vec<_> = instances.iter().map(|&instance| context.instance(instance)).collect();
    for (&instance, &id) in instances.iter().zip(&ids) {
        let thunks: Vec<_> =
            context.thunks_of(instance).into_iter().map(|thunk| context.instance(thunk)).collect();
        if matches!(context.program.functions[instance].kind, FunctionKind::DynMethod { .. }) {
            knowledge.dispatch.insert(id, thunks);
        } else if let Some(body) =
            context.program.body(instance).filter(|body| !body.captures.is_empty())
        {
            knowledge.captured_types.insert(
                id,
                body.captures.iter().map(|capture| body.vars[capture.inner].ty).collect(),
            );
        }
    }
    let findings = settle(context, knowledge, component, &ids);
    for (&instance, Findings { errors, .. }) in instances.iter().zip(findings) {
        if !context.refused.contains(&instance) {
            errors.into_iter().for_each(|(_, error)| context.program.report_in(instance, error));
        }
    }
}

/// Analyses each member, and again whenever a summary that it relied on has grown since.
fn settle(
    context: &Context,
    knowledge: &mut Knowledge,
    component: &Component<FuncId>,
    ids: &[FnId],
) -> Vec<Findings> {
    let mut all: Vec<_> = ids.iter().map(|_| Findings::default()).collect();
    // A turn is a place in the endless round of the members.
    let (mut grown_at, mut last_growth) = (FxHashMap::default(), 0);
    for turn in 0.. {
        let (member, previous_turn) = (turn % ids.len(), turn.checked_sub(ids.len()));
        let (id, instance) = (ids[member], component.members[member]);
        if let Some(previous_turn) = previous_turn {
            let has_grown = |callee| grown_at.get(callee).is_some_and(|&at| at >= previous_turn);
            if !component.is_cyclic || last_growth < previous_turn {
                break;
            } else if !all[member].consulted.iter().any(has_grown) {
                continue;
            }
        }
        let (summary, findings) = Analysis::run(context, knowledge, id, instance);
        if component.is_cyclic && knowledge.summaries[id].as_ref() != Some(&summary) {
            last_growth = turn;
            grown_at.insert(id, turn);
        }
        (knowledge.summaries[id], all[member]) = (Some(summary), findings);
    }
    all
}

/// What one analysis of a function leaves, beside its summary.
#[derive(Default)]
struct Findings {
    /// Each with its cause, since one mistake is reported once.
    errors: Vec<(Span, Diagnostic)>,
    /// The functions whose summaries it relied on.
    consulted: Vec<FnId>,
}

struct Analysis<'a> {
    program: &'a Program<'a>,
    module: &'a Module,
    knowledge: &'a Knowledge,
    function: &'a Function,
    instance: FuncId,
    /// Whether each parameter is the function's own.
    consumes: Vec<bool>,
    /// For a temporary that was read from a variable, that variable.
    read_from: SecondaryMap<Local, Option<Local>>,
    state: State,
    /// The path being analysed is a panic's.
    is_unwinding: bool,
    liveness: Option<Liveness>,
    /// Of the statement being analysed.
    span: Span,
    summary: Summary,
    /// The effects that the summary has been given.
    exported: FxHashSet<(Effect, Location)>,
    passages: FxHashSet<conduits::Passage>,
    call: calls::Progress,
    findings: Findings,
}

impl<'a> Analysis<'a> {
    fn run(
        context: &'a Context,
        knowledge: &'a Knowledge,
        id: FnId,
        instance: FuncId,
    ) -> (Summary, Findings) {
        let (program, module) = (&*context.program, &context.module);
        let convention = context.convention(instance);
        let (function, source) = (&module.functions[id], &program.functions[instance]);
        let hidden_params = function.params.len() - convention.params.len();
        let consumes = std::iter::repeat_n(false, hidden_params)
            .chain(convention.params.iter().map(|param| param.passing.takes_ownership()));
        let summary = knowledge.summaries[id].clone().unwrap_or_default();
        let mut analysis = Analysis {
            program,
            module,
            knowledge,
            function,
            instance,
            consumes: consumes.collect(),
            read_from: SecondaryMap::new(),
            state: State::default(),
            is_unwinding: false,
            liveness: None,
            span: function.span,
            exported: summary.effects.iter().copied().collect(),
            summary,
            passages: FxHashSet::default(),
            call: Default::default(),
            findings: Findings::default(),
        };
        // Raw code may read anything that it is given.
        if source.is_unsafe() || function.is_foreign() {
            analysis.summary.reads = u64::MAX;
        }
        analysis.mark_foreign_result();
        if !function.is_foreign() && !knowledge.dispatch.contains_key(&id) {
            analysis.read_from.resize(function.locals.len());
            analysis.enter();
            let initial = std::mem::take(&mut analysis.state);
            solve(
                function,
                initial,
                |block, state, reach| analysis.block(block, state, reach),
                State::join,
            );
        }
        (analysis.summary, analysis.findings)
    }

    /// `None` for a function that is not analysed yet, or never is.
    fn summary_of(&mut self, callee: FnId) -> Option<&'a Summary> {
        self.findings.consulted.push(callee);
        self.knowledge.summaries[callee].as_ref()
    }

    fn block(&mut self, id: BlockId, state: State, reach: &mut dyn FnMut(BlockId, &State)) {
        let block = &self.function.blocks[id];
        (self.state, self.is_unwinding) = (state, block.kind == BlockKind::Cleanup);
        if self.state.len() > MANY_HOLDERS {
            self.forget_finished_variables(id);
        }
        for statement in &block.statements {
            self.span = statement.span;
            self.statement(&statement.kind, reach);
        }
        self.span = block.span;
        match block.terminator {
            Terminator::Return => self.exit(true),
            Terminator::Resume => self.exit(false),
            ref terminator => terminator.successors().for_each(|next| reach(next, &self.state)),
        }
    }

    fn forget_finished_variables(&mut self, block: BlockId) {
        let (program, function) = (self.program, self.function);
        let liveness = self.liveness.get_or_insert_with(|| {
            let mut known = FxHashMap::default();
            Liveness::of(function, |ty| {
                *known.entry(ty).or_insert_with(|| destructors::drop_uses_value(program, ty))
            })
        });
        // Dropping what a caller passed is an effect on that caller.
        let owns_argument =
            |holder: &Holder| holder.loans.iter().any(|loan| loan.kind == Kind::Own);
        self.state.keep_reached(|root, holder| match root {
            Root::Local(local) if local != function.result && !owns_argument(holder) => {
                liveness.is_live(local, block)
            }
            _ => true,
        });
    }

    fn in_library(&self) -> bool {
        self.program.sources.in_library(self.program.functions[self.instance].span)
    }

    fn is_closure(&self) -> bool {
        matches!(self.program.functions[self.instance].kind, FunctionKind::Closure)
    }
}
