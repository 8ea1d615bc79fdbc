//! Calls: how each argument is passed, who owns the result, and when temporaries end.

use nurl_sema::typed::{Callee as TypedCallee, ExprId, ExprKind};
use nurl_sema::{FuncId, FunctionKind, Ty, TyKind};
use nurl_syntax::{Code, Diagnostic};
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::acquire::Purpose;
use super::convention::{Parameter, Returns, Whole};
use super::places::{Root, Site};
use super::values::{Evaluated, Lender, Own, Value, Want, unite};
use super::{Lowerer, Passing};
use crate::ir::*;

/// With more, looking ahead from each would cost more than the copies that it saves.
const MANY_ARGUMENTS: usize = 8;

struct Argument {
    /// What the callee gets.
    passed: Value,
    /// The temporary that a lent argument was read from.
    owner: Option<Value>,
    /// An alias whose owner was passed `inout` in its place, and which must be read anew.
    refresh: Option<Box<(Place, Place)>>,
    /// Of the payloads that an `inout` argument lies in.
    pins: ThinVec<Place>,
}

impl From<Value> for Argument {
    fn from(passed: Value) -> Self {
        Self { passed, owner: None, refresh: None, pins: ThinVec::new() }
    }
}

impl Lowerer<'_, '_, '_> {
    pub fn call(&mut self, callee: TypedCallee, args: &[(usize, ExprId)], ty: Ty) -> Value {
        let first_temporary = self.builder.function.locals.next_key();
        let outer_replaced = self.replaced_soon.len();
        let value = match callee {
            TypedCallee::Function(id) => self.call_function(id, args),
            TypedCallee::Closure(closure) => self.call_closure(closure, args, ty),
        };
        self.replaced_soon.truncate(outer_replaced);
        if ty == Ty::NEVER {
            self.leave(Terminator::Unreachable);
            return Value::plain(Operand::VOID);
        }
        self.drop_temporaries(first_temporary, &value.lenders, value.owner());
        value
    }

    fn call_function(&mut self, id: FuncId, written: &[(usize, ExprId)]) -> Value {
        let mut args: SmallVec<[Argument; 4]> =
            written.iter().map(|_| Value::plain(Operand::VOID).into()).collect();
        for (position, &(index, expr)) in written.iter().enumerate() {
            let param = self.context.convention(id).params.get(index).copied().unwrap_or_default();
            args[index] = match self.context.program.functions[id].kind {
                _ if self.is_number(self.body[expr].ty)
                    && written.len() <= MANY_ARGUMENTS
                    && self.takes_no_address(id) =>
                {
                    let later = written[position + 1..].iter().map(|arg| arg.1);
                    Value::plain(self.operand_before(expr, later)).into()
                }
                _ if index == 0 && self.releases_block(id) => self.foreign_argument(
                    id,
                    index,
                    expr,
                    Parameter { passing: Passing::Sink, ..param },
                ),
                FunctionKind::Foreign(_) if param.passing != Passing::Inout => {
                    self.foreign_argument(id, index, expr, param)
                }
                _ => self.argument(expr, param),
            };
        }
        self.lint_free(id, written);
        let (callee, result) = (
            Callee::Function(self.context.instance(id)),
            self.context.program.functions[id].result,
        );
        let returns = self.context.convention(id).result.clone();
        self.emit_call(callee, None, &args, &returns, result)
    }

    /// Whether it is one of the allocator's functions that end the life of a raw block.
    fn releases_block(&self, id: FuncId) -> bool {
        let function = &self.context.program.functions[id];
        matches!(&*function.name, "free" | "nurl_free" | "realloc" | "nurl_realloc")
            && (matches!(function.kind, FunctionKind::Foreign(_))
                || self.context.program.sources.in_library(function.span))
    }

    fn call_closure(&mut self, closure: ExprId, written: &[(usize, ExprId)], ty: Ty) -> Value {
        let TyKind::Closure { params, .. } = self.types()[self.body[closure].ty].clone() else {
            return self.zero(ty);
        };
        let closure = self.value(closure, Want::Any);
        let args = written.iter().map(|&(index, expr)| {
            let passing = if params[index].0 { Passing::Inout } else { Passing::Lent };
            self.argument(expr, Parameter { passing, replaced: true, ..Parameter::default() })
        });
        let args: Vec<_> = args.collect();
        let (callee, environment) = self.closure_callee(closure.operand);
        self.emit_call(
            callee,
            Some(environment),
            &args,
            &Returns { owned: true, ..Returns::default() },
            ty,
        )
    }

    pub fn closure_callee(&mut self, closure: Operand) -> (Callee, Operand) {
        let closure = self.builder.in_local(closure);
        let [code, environment] = [0, 1].map(|index| {
            let part = self.builder.place(closure).field(&self.context.program.types, index);
            Operand::Local(self.builder.compute(Ty::ADDRESS, Rvalue::Bits(part)))
        });
        (Callee::Closure { code, closure }, environment)
    }

    fn emit_call(
        &mut self,
        callee: Callee,
        environment: Option<Operand>,
        args: &[Argument],
        returns: &Returns,
        ty: Ty,
    ) -> Value {
        let operands: Vec<_> = environment
            .into_iter()
            .chain(args.iter().map(|arg| self.release(&arg.passed)))
            .collect();
        let result = self.builder.temp(ty);
        let result_flag =
            returns.is_mixed().then(|| self.builder.function.add_local(Ty::BYTE, Role::Flag));
        let unwind = self.cleanup();
        self.builder.emit(StatementKind::Call(Box::new(Call {
            callee,
            args: operands,
            result,
            result_flag,
            unwind,
        })));
        for pin in args.iter().flat_map(|arg| &arg.pins) {
            self.builder.note(Note::Use(pin.clone()));
        }
        for (alias, owner) in args.iter().filter_map(|arg| arg.refresh.as_deref().cloned()) {
            self.builder.assign(alias, Rvalue::Read(owner));
        }

        // A view may have been put inside the result in ways that only the ownership check follows.
        let may_view_any = ty != Ty::TEXT && self.lifecycle(ty).holds_views;
        let mut lenders = Vec::new();
        for (index, arg) in args.iter().enumerate() {
            if returns.lenders.contains(&index) || may_view_any && !returns.lent {
                unite(&mut lenders, &arg.passed.lenders);
            }
        }
        let mut value = match (returns.lent, returns.owned) {
            _ if !self.can_own(ty) => return Value::lent(Operand::Local(result), lenders),
            (true, _) if result_flag.is_none() => Value::lent(Operand::Local(result), lenders),
            (false, false) if ty == Ty::TEXT => Value::lent(Operand::Local(result), lenders),
            (false, false) => {
                Value { own: Own::Empty, ..Value::lent(Operand::Local(result), lenders) }
            }
            _ => self.owned(result, result_flag, lenders),
        };
        if let Whole::Of(index) = returns.whole {
            match &args[index].owner {
                Some(owner) => value = self.take_over(value, owner),
                None => value.whole_of = args[index].passed.whole_of,
            }
        }
        value
    }

    fn argument(&mut self, expr: ExprId, param: Parameter) -> Argument {
        let purpose = match param.passing {
            Passing::Inout => {
                return self.spanned(expr, |lowerer| lowerer.inout_argument(expr, param.replaced));
            }
            Passing::Lent => return self.lent_argument(expr, param),
            _ if param.sent => Purpose::Send,
            Passing::Kept => Purpose::Keep,
            Passing::Consumed | Passing::Sink => {
                Purpose::Consume { declared: param.passing == Passing::Sink }
            }
        };
        self.value(expr, Want::Owned(purpose)).into()
    }

    fn lent_argument(&mut self, expr: ExprId, param: Parameter) -> Argument {
        let is_literal =
            matches!(self.body[expr].kind, ExprKind::Aggregate(_) | ExprKind::Variant(..));
        let want = if is_literal && !param.unwrapped { Want::LentLiteral } else { Want::Any };
        let evaluated = self.evaluate(expr, want);
        self.spanned(expr, |lowerer| {
            let value = match &evaluated {
                Evaluated::Place(site) if param.unwrapped && lowerer.moves_when_bound(site) => {
                    lowerer.acquire(evaluated, Purpose::Rebind)
                }
                _ => lowerer.materialise(evaluated),
            };
            if param.retained {
                return lowerer.give_to_raw_code(value).into();
            }
            let owner = value.owner().map(|_| value.clone());
            Argument { owner, ..lowerer.borrow(value).into() }
        })
    }

    /// Raw code frees or keeps the text, so a temporary is left to it.
    fn give_to_raw_code(&mut self, value: Value) -> Value {
        self.note_retained(&value);
        let temporaries = value.lenders.iter().filter_map(|&lender| match lender {
            Lender::Temporary(temp) if Some(temp) == value.whole_of => Some(temp),
            _ => None,
        });
        for temp in value.owner().into_iter().chain(temporaries).collect::<Vec<_>>() {
            self.disown(temp);
            self.builder.note(Note::Forget(temp));
        }
        Value::plain(value.operand)
    }

    fn foreign_argument(
        &mut self,
        id: FuncId,
        index: usize,
        expr: ExprId,
        param: Parameter,
    ) -> Argument {
        let ty = self.body[expr].ty;
        if !self.types().is_address(ty) {
            return self.argument(expr, param);
        }
        if param.passing == Passing::Sink {
            self.refuse_double_free(expr);
        }
        let value = self.value(expr, Want::Any);
        let may_be_kept = self.context.program.functions[id]
            .params
            .get(index)
            .is_some_and(|param| param.may_be_kept);
        if param.passing == Passing::Sink || may_be_kept && value.owner().is_some() {
            return self.give_to_raw_code(value).into();
        }
        self.borrow(value).into()
    }

    fn inout_argument(&mut self, expr: ExprId, replaced: bool) -> Argument {
        let named = self.site(expr);
        let mut site = named.clone();
        if replaced && self.context.program.needs_drop(named.place.ty) {
            match self.writable_by_callee(&named) {
                Some(writable) => site = writable,
                None => self.refuse_write_to_borrow(&named, "the callee may replace this `inout` argument, and so drop a value that is only borrowed"),
            }
        }
        if let Root::Variable(var) = named.root
            && replaced
            && !self.is_unsafe
            && named.place.ty == Ty::TEXT
            && named.place.path.is_empty()
            && self.facts[var].may_own()
        {
            let message = "the callee may replace this `s`, which owns its text";
            self.errors.push(
                Diagnostic::error(Code::ReplacedBorrow, self.builder.span, message)
                    .help("assign it with `=`, or make it a `String`"),
            );
        }
        if let (Root::Variable(var), true) = (&site.root, replaced) {
            self.replaced_soon.push(*var);
        }
        let pins = self.pin_payloads(expr, &site.place).into();
        let refresh = (site.place != named.place).then(|| (named.place, site.place.clone()).into());
        let lenders = self.lenders_of_owner(&site);
        Argument {
            passed: Value::lent(self.builder.address(site.place), lenders),
            owner: None,
            refresh,
            pins,
        }
    }

    /// A cursor's numbers are its own, so one that is passed whole becomes the owner.
    fn writable_by_callee(&mut self, site: &Site) -> Option<Site> {
        if let Root::Variable(var) = site.root
            && site.place.path.is_empty()
            && self.binding(var).alias.is_some()
        {
            self.promote(var);
        }
        self.writable(site)
    }
}
