//! The ownership check: one forward analysis of what each value borrows and what has been moved.
//!
//! Its one error is the use of a moved place or of an ended loan. A function is known to its callers by a
//! [`Summary`], so callees are analysed first and recursive ones until their summaries settle; no verdict depends on
//! the order of definitions.

mod access;
mod calls;
mod closures;
mod destructors;
mod errors;
mod exits;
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
use crate::lower::Convention;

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
    let (mut errors, mut is_settled) = (Vec::new(), false);
    while !is_settled {
        is_settled = true;
        errors.clear();
        for (&instance, &id) in instances.iter().zip(&ids) {
            let (summary, found) = Analysis::run(
                context.program,
                &context.module,
                knowledge,
                (id, instance),
                context.convention(instance),
            );
            is_settled &=
                !component.is_cyclic || knowledge.summaries[id].as_ref() == Some(&summary);
            knowledge.summaries[id] = Some(summary);
            errors.extend(found.into_iter().map(|error| (instance, error)));
        }
    }
    errors.retain(|(instance, _)| !context.refused.contains(instance));
    errors.into_iter().for_each(|(instance, error)| context.program.report_in(instance, error));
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
    /// The effects that the summary has been given. Each call that is passed a large struct repeats dozens.
    exported: FxHashSet<(Effect, Location)>,
    call: calls::Progress,
    /// Each with its cause, since one mistake is reported once.
    errors: Vec<(Span, Diagnostic)>,
}

impl<'a> Analysis<'a> {
    fn run(
        program: &'a Program<'a>,
        module: &'a Module,
        knowledge: &'a Knowledge,
        (id, instance): (FnId, FuncId),
        convention: &Convention,
    ) -> (Summary, Vec<Diagnostic>) {
        let (function, source) = (&module.functions[id], &program.functions[instance]);
        let hidden_params = function.params.len() - convention.params.len();
        let consumes = std::iter::repeat_n(false, hidden_params)
            .chain(convention.params.iter().map(|param| param.passing.takes_ownership()));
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
            summary: knowledge.summaries[id].clone().unwrap_or_default(),
            exported: FxHashSet::default(),
            call: Default::default(),
            errors: Vec::new(),
        };
        // Raw code may read anything that it is given.
        if source.is_unsafe() || function.is_foreign() {
            analysis.summary.reads = u64::MAX;
        }
        if !function.is_foreign() && !knowledge.dispatch.contains_key(&id) {
            analysis.enter();
            let initial = std::mem::take(&mut analysis.state);
            solve(
                function,
                initial,
                |block, state, reach| analysis.block(block, state, reach),
                State::join,
            );
        }
        (analysis.summary, analysis.errors.into_iter().map(|error| error.1).collect())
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
