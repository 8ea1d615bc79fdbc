//! Lowers callees before their callers, and recursive functions until their conventions settle.

use nurl_sema::typed::{Callee as TypedCallee, ExprKind};
use nurl_sema::{FuncId, FunctionKind, Ty};
use nurl_syntax::{Code, Diagnostic};

use super::{Convention, Passing, lower_body};
use crate::builder::Builder;
use crate::context::Context;
use crate::generate::VTABLE_HEADER;
use crate::graph::{Component, components};
use crate::ir::*;

impl Context<'_, '_> {
    /// The instance and all that it calls, as far as they have no body yet, callees first.
    pub fn unlowered(&mut self, id: FuncId) -> Vec<Component<FuncId>> {
        let roots = self.conventions[id].is_none().then_some(id);
        components(roots, |id| self.unlowered_callees(id))
    }

    /// Gives the instance, and all that it calls, a convention and a body.
    pub fn lower(&mut self, id: FuncId) {
        self.unlowered(id).into_iter().for_each(|component| self.lower_component(component));
    }

    /// The functions that fill a dynamic method's slot.
    pub fn thunks_of(&self, method: FuncId) -> Vec<FuncId> {
        let function = &self.program.functions[method];
        let FunctionKind::DynMethod { slot } = function.kind else { return Vec::new() };
        let tables =
            self.program.vtables.values().filter(|table| table.object == function.params[0].ty);
        tables.map(|table| table.thunks[slot as usize]).collect()
    }

    fn unlowered_callees(&mut self, id: FuncId) -> Vec<FuncId> {
        let mut callees = self.thunks_of(id);
        if let FunctionKind::Thunk { method, .. } = self.program.functions[id].kind {
            callees.push(method);
        }
        for expr in self.program.body(id).iter().flat_map(|body| body.exprs.values()) {
            if let ExprKind::Call { callee: TypedCallee::Function(callee), .. }
            | ExprKind::Closure(callee) = expr.kind
            {
                callees.push(callee);
            }
        }
        callees.retain(|&callee| self.conventions[callee].is_none());
        callees
    }

    pub fn convention(&self, id: FuncId) -> &Convention {
        const UNKNOWN: &Convention = &Convention::UNKNOWN;
        self.conventions[id].as_ref().unwrap_or(UNKNOWN)
    }

    pub fn lower_component(&mut self, component: Component<FuncId>) {
        let Component { members, is_cyclic } = &component;
        for &id in members {
            self.conventions[id] = Some(Convention::declared(self.program, id));
        }
        let errors = loop {
            let (mut errors, mut params_changed, mut changed) = (Vec::new(), false, false);
            for &id in members {
                let (function, convention) = self.lower_one(id, &mut errors);
                params_changed |= convention.params != self.convention(id).params;
                changed |= convention != *self.convention(id);
                self.conventions[id] = Some(convention);
                let slot = self.instance(id);
                self.module.functions[slot] = function;
            }
            if !(changed && *is_cyclic) {
                break errors;
            }
            // What was lent from a parameter that is now consumed is owned instead.
            for &id in members.iter().filter(|_| params_changed) {
                let declared = Convention::declared(self.program, id).result;
                self.conventions[id]
                    .iter_mut()
                    .for_each(|convention| convention.result = declared.clone());
            }
        };
        self.refused.extend(errors.iter().map(|error| error.0));
        errors.into_iter().for_each(|(id, error)| self.program.report_in(id, error));
        members.iter().for_each(|&id| self.check_impls_agree(id));
        self.lowered.push(component);
    }

    fn lower_one(
        &mut self,
        id: FuncId,
        errors: &mut Vec<(FuncId, Diagnostic)>,
    ) -> (Function, Convention) {
        let mut convention = self.convention(id).clone();
        if let FunctionKind::Thunk { method, .. } = self.program.functions[id].kind {
            convention.unite(self.convention(method));
        }
        if let Some(body) = self.program.body(id) {
            let (function, found) = lower_body(self, id, &body, &mut convention);
            errors.extend(found.into_iter().map(|error| (id, error)));
            return (function, convention);
        }
        self.thunks_of(id).into_iter().for_each(|thunk| convention.unite(self.convention(thunk)));
        let source = &self.program.functions[id];
        let mut builder = Builder::new(self.declaration(id));
        for (param, passed) in source.params.iter().zip(&convention.params) {
            builder.param(if passed.passing == Passing::Inout { Ty::ADDRESS } else { param.ty });
        }
        match &source.kind {
            &FunctionKind::DynMethod { slot } => self.dispatch(&mut builder, id, slot, &convention),
            FunctionKind::Foreign(foreign) => {
                builder.function.linkage = Linkage::Foreign {
                    library: foreign.library.clone(),
                    variadic: foreign.variadic,
                };
                builder.function.blocks.clear();
            }
            _ => {}
        }
        (builder.function, convention)
    }

    pub(super) fn declaration(&self, id: FuncId) -> Function {
        let source = &self.program.functions[id];
        let is_generated =
            matches!(source.kind, FunctionKind::DynMethod { .. } | FunctionKind::Thunk { .. });
        let span = if is_generated { nurl_syntax::Span::NONE } else { source.span };
        let mut function =
            Function::declared(Origin::Instance(id), source.name.clone(), span, source.result);
        function.attributes.inline = source.prefixes.inline;
        function.attributes.never_returns = source.never_returns;
        function.attributes.cold = source.never_returns;
        function
    }

    /// The body of a dynamic method: a call through its slot of the object's table.
    fn dispatch(&mut self, builder: &mut Builder, id: FuncId, slot: u32, convention: &Convention) {
        let (receiver, object) =
            (builder.function.params[0], self.program.functions[id].params[0].ty);
        let place = if convention.params[0].passing == Passing::Inout {
            builder.deref(Operand::Local(receiver), object)
        } else {
            builder.place(receiver)
        };
        let table = builder.read(place.field(&self.program.types, 1));
        let entry = builder.element(
            &mut self.program.types,
            table,
            Operand::int((VTABLE_HEADER.len() + slot as usize) as i64),
            Ty::ADDRESS,
        );
        let callee = Callee::Pointer(builder.read(entry));
        let function = &mut builder.function;
        function.attributes.inline = true;
        function.result_flag =
            convention.result.is_mixed().then(|| function.add_local(Ty::BYTE, Role::Flag));
        builder.forward_to(callee);
    }

    fn check_impls_agree(&mut self, method: FuncId) {
        let target = |thunk: FuncId| match self.program.functions[thunk].kind {
            FunctionKind::Thunk { target, .. } => Some(target),
            _ => None,
        };
        let targets: Vec<_> = self.thunks_of(method).into_iter().filter_map(target).collect();
        for (index, param) in self.program.functions[method].params.clone().iter().enumerate() {
            let keeps = |&&target: &&FuncId| {
                let ty = self.program.functions[target].params[index].ty;
                self.convention(target).params[index].passing.takes_ownership()
                    && !self.program.types.is_closure(ty)
                    && self.program.needs_drop(ty)
            };
            let Some(&keeper) = targets.iter().find(keeps) else { continue };
            let span = |id: FuncId| self.program.functions[id].params[index].span;
            let error = |message| Diagnostic::error(Code::DynImplsDisagree, span(keeper), message);
            let error = match targets.iter().find(|target| !keeps(target)) {
                _ if index == 0 => error("a method that is called through a trait object cannot keep or consume its receiver".to_owned()),
                Some(&lender) => error(format!("the impls behind one trait object disagree on whether they keep `{}`", &self.program.names[param.name]))
                    .label(span(lender), "this one only borrows it"),
                None => continue,
            };
            self.program.report(error.help(
                "keep a copy, made with `mem_dup`, or declare the parameter `sink` in the trait",
            ));
        }
    }
}
