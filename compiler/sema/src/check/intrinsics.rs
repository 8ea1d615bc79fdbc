//! The calls that the compiler handles itself. docs/library-internals.md describes those named `__`.

use nurl_syntax::ast::{self, ExprKind as Syntax};
use nurl_syntax::{Code, Diagnostic, Span, TokenKind};

use super::Checker;
use super::calls::Call;
use super::convert::Boundary;
use crate::names::{Item, Namespace};
use crate::typed::{ExprId, ExprKind, Intrinsic};
use crate::{Checked, Hook, Marker, Ty, TyKind};

const PREDICATES: [&str; 7] = [
    "mem_drop_runs_code",
    "mem_cyclic",
    "mem_rc_nested",
    "mem_resource",
    "__same_type",
    "__sanitizes",
    "__program_names",
];

/// What each operand is converted to. `None` takes any value as it is.
type Operands<'a> = &'a [Option<Ty>];

impl Checker<'_, '_> {
    pub(super) fn is_constant_predicate(&self, id: ast::ExprId) -> bool {
        matches!(self.syntax[id].kind, Syntax::Call { callee, .. } if PREDICATES.contains(&&self.program.names[callee.symbol]))
    }

    /// `None` if the callee is no intrinsic.
    pub(super) fn intrinsic(&mut self, call: Call) -> Checked<Option<ExprId>> {
        let name = self.program.names[call.callee.symbol].to_owned();
        if name.starts_with("__") && !self.in_library() {
            return Ok(None);
        }
        if matches!(
            &*name,
            "mem_forget"
                | "mem_take"
                | "mem_put_back"
                | "mem_addr"
                | "mem_drop_range"
                | "mem_move_drop"
                | "mem_trace"
        ) {
            self.require_unsafe(call.callee.span, || format!("call `{name}`"))?;
        }
        let (int, any) = (Some(Ty::INT), None);
        let value = match &*name {
            "pkg_version" => {
                self.operands(call, 0, &[])?;
                let version = self.program.package_version(self.context.file, call.span)?;
                self.add(ExprKind::Text(version), Ty::TEXT, call.span)
            }
            _ if PREDICATES.contains(&&*name) => {
                let holds = self.predicate(call, &name)?;
                self.boolean(holds, call.span)
            }
            "mem_dup" => self.typed_by_last(call, Intrinsic::Dup, 1)?,
            "mem_forget" => self.on_binding(call, Intrinsic::Forget)?,
            "mem_take" => self.on_binding(call, Intrinsic::Take)?,
            "mem_put_back" => self.on_binding(call, Intrinsic::PutBack)?,
            "mem_addr" => self.address(call)?,
            "mem_drop_range" | "mem_move_drop" => {
                let element = self.type_argument(call)?;
                let (data, word) = (
                    Some(self.program.types.pointer_to(element)),
                    Some(self.program.types.pointer_to(Ty::INT)),
                );
                match &*name {
                    "mem_drop_range" => {
                        self.plain(call, Intrinsic::DropRange, &[data, int, int], Ty::VOID)?
                    }
                    _ => self.plain(
                        call,
                        Intrinsic::MoveDrop,
                        &[data, int, data, int, word, int],
                        Ty::VOID,
                    )?,
                }
            }
            "mem_trace" => {
                self.plain(call, Intrinsic::Visit(Hook::Trace), &[any, int], Ty::VOID)?
            }
            "mem_send_check" => self.plain(
                call,
                Intrinsic::Visit(Hook::SendCheck),
                &[any, Some(Ty::TEXT)],
                Ty::VOID,
            )?,
            "__element_of" => self.typed_by_last(call, Intrinsic::ElementOf, 2)?,
            "__view_of" => self.typed_by_last(call, Intrinsic::ViewOf, 2)?,
            "__taken_from" => self.typed_by_last(call, Intrinsic::TakenFrom, 2)?,
            "__stored_in" => self.typed_by_last(call, Intrinsic::StoredIn, 2)?,
            "__exchange" => self.typed_by_last(call, Intrinsic::Exchange, 2)?,
            "__reallocates" => self.plain(call, Intrinsic::Reallocates, &[any], Ty::VOID)?,
            "__replaces" => self.replaces(call)?,
            "__removes" => {
                let element = self.type_argument(call)?;
                self.plain(call, Intrinsic::Removes(element), &[any], Ty::VOID)?
            }
            "__sends" => self.plain(call, Intrinsic::Crosses(Marker::Send), &[any], Ty::VOID)?,
            "__shares" => self.plain(call, Intrinsic::Crosses(Marker::Sync), &[any], Ty::VOID)?,
            "__catch" => {
                let closure = self
                    .program
                    .types
                    .intern(TyKind::Closure { result: Ty::VOID, params: Vec::new() });
                self.plain(call, Intrinsic::Catch, &[Some(closure)], Ty::BOOL)?
            }
            "__unwind" => self.plain(call, Intrinsic::Unwind, &[], Ty::NEVER)?,
            "__unwinds" => self.plain(call, Intrinsic::Unwinds, &[], Ty::BOOL)?,
            "__thread_words" => {
                let words = self.program.types.pointer_to(Ty::INT);
                self.plain(call, Intrinsic::ThreadWords, &[], words)?
            }
            "__cold" => {
                self.frame.body.is_cold = true;
                self.add(ExprKind::Block(Default::default()), Ty::VOID, call.span)
            }
            "__shown" => self.shown(call)?,
            "__function_address" => self.function_address(call)?,
            "__closure" => {
                let ty = self.type_argument(call)?;
                self.plain(call, Intrinsic::Assemble, &[Some(Ty::ADDRESS); 2], ty)?
            }
            _ => return self.machine_op(call, &name),
        };
        Ok(Some(value))
    }

    pub(super) fn misuse(&self, call: Call, wanted: &str) -> Diagnostic {
        Diagnostic::error(
            Code::BadOperand,
            call.callee.span,
            format!("{} takes {wanted}", self.program.quote(call.callee.span)),
        )
    }

    pub(super) fn type_argument(&mut self, call: Call) -> Checked<Ty> {
        match self.type_arguments(call)?[..] {
            [only] => Ok(only),
            _ => Err(self.misuse(call, "one type argument").into()),
        }
    }

    /// The arguments after the first `skipped`, which are literals read elsewhere.
    pub(super) fn operands(
        &mut self,
        call: Call,
        skipped: usize,
        wanted: Operands,
    ) -> Checked<Vec<ExprId>> {
        if call.args.len() != skipped + wanted.len() {
            return Err(self.wrong_count(call, skipped + wanted.len()).into());
        }
        let operands = call.args[skipped..].iter().zip(wanted).map(|(arg, wanted)| match *wanted {
            Some(ty) => self.value_as(arg.value, ty, Boundary::LooseArgument(Span::NONE)),
            None => self.expr(arg.value),
        });
        operands.collect()
    }

    fn plain(
        &mut self,
        call: Call,
        intrinsic: Intrinsic,
        wanted: Operands,
        result: Ty,
    ) -> Checked<ExprId> {
        let operands = self.operands(call, 0, wanted)?;
        Ok(self.add(ExprKind::Intrinsic(intrinsic, operands.into()), result, call.span))
    }

    fn typed_by_last(&mut self, call: Call, intrinsic: Intrinsic, count: usize) -> Checked<ExprId> {
        let operands = self.operands(call, 0, &vec![None; count])?;
        let ty = self.ty(operands[count - 1]);
        Ok(self.add(ExprKind::Intrinsic(intrinsic, operands.into()), ty, call.span))
    }

    fn on_binding(&mut self, call: Call, intrinsic: Intrinsic) -> Checked<ExprId> {
        let operands = self.operands(call, 0, &[None])?;
        if !matches!(self.typed(operands[0]).kind, ExprKind::Var(_)) {
            return Err(self.misuse(call, "a binding").into());
        }
        Ok(self.add(ExprKind::Intrinsic(intrinsic, operands.into()), Ty::VOID, call.span))
    }

    fn replaces(&mut self, call: Call) -> Checked<ExprId> {
        let (element, operands) = (self.type_argument(call)?, self.operands(call, 0, &[None])?);
        let is_byte_view = element == Ty::BYTE && !self.program.needs_drop(self.ty(operands[0]));
        self.program.writes_byte_views |= is_byte_view;
        let effect =
            if is_byte_view { Intrinsic::WritesBytes } else { Intrinsic::Replaces(element) };
        Ok(self.add(ExprKind::Intrinsic(effect, operands.into()), Ty::VOID, call.span))
    }

    fn address(&mut self, call: Call) -> Checked<ExprId> {
        let ty = self.operands(call, 0, &[None]).map(|operands| self.ty(operands[0]))?;
        let place = self.inout_argument(call.args[0].value, ty, Span::NONE)?;
        let pointer = self.program.types.pointer_to(ty);
        Ok(self.add(ExprKind::Intrinsic(Intrinsic::Address, [place].into()), pointer, call.span))
    }

    fn function_address(&mut self, call: Call) -> Checked<ExprId> {
        let named = match call.args.first().map(|arg| &self.syntax[arg.value].kind) {
            Some(&Syntax::Name(name)) => {
                self.program.look_up(self.context.file, name, Namespace::Callable)?
            }
            _ => None,
        };
        let Some(Item::Function(declaration) | Item::Foreign(declaration)) = named else {
            return Err(self.misuse(call, "a function's name").into());
        };
        let type_args = self.type_arguments(call)?;
        let function = self.program.instantiate(declaration, &type_args, call.callee.span)?;
        Ok(self.add(
            ExprKind::Intrinsic(Intrinsic::FunctionAddress(function), Default::default()),
            Ty::TEXT,
            call.span,
        ))
    }

    fn predicate(&mut self, call: Call, name: &str) -> Checked<bool> {
        let types = self.type_arguments(call)?;
        let program = &*self.program;
        Ok(match name {
            "mem_drop_runs_code" => types.iter().any(|&ty| program.lifecycle(ty).drop_runs_code),
            "mem_cyclic" | "mem_rc_nested" => {
                types.iter().any(|&ty| program.is_visited_by(ty, Hook::Trace))
            }
            "mem_resource" => types.iter().any(|&ty| program.holds_resource(ty)),
            "__same_type" => types.first() == types.last(),
            "__sanitizes" => self.word(call, 0, |word| match word {
                "address" => Some(program.options.sanitize_address),
                "thread" => Some(program.options.sanitize_thread),
                _ => None,
            })?,
            _ => {
                let name = self.word(call, 0, |word| program.names.get(word))?;
                let mut others = program
                    .files
                    .iter()
                    .filter(|&(id, file)| !file.is_prelude && id != self.context.file);
                others.any(|(_, file)| {
                    file.tokens
                        .iter()
                        .any(|token| token.symbol == name && token.kind == TokenKind::Ident)
                })
            }
        })
    }

    pub(super) fn word<T>(
        &self,
        call: Call,
        position: usize,
        meaning: impl FnOnce(&str) -> Option<T>,
    ) -> Checked<T> {
        match call.args.get(position).map(|arg| &self.syntax[arg.value].kind) {
            Some(&Syntax::Str(word)) if let Some(meant) = meaning(&self.program.names[word]) => {
                Ok(meant)
            }
            _ => {
                Err(self.misuse(call, &format!("a known word as argument {}", position + 1)).into())
            }
        }
    }
}
