//! Trait objects: their method tables, and the functions that fill them.

use cranelift_entity::entity_impl;
use nurl_syntax::ast::{self, Mode, Name, TypeKind};
use nurl_syntax::{Code, Diagnostic, Span, Symbol};

use crate::declarations::{DeclId, Declared, TraitId};
use crate::resolve::Context;
use crate::typed::{Body, Callee, ExprKind, Var};
use crate::{Checked, FuncId, Function, FunctionKind, Program, Ty, TyKind};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct VtableId(u32);
entity_impl!(VtableId, "vtable");

/// How one type serves as one `%Trait`.
pub struct Vtable {
    pub object: Ty,
    pub boxed: Ty,
    /// For each slot, a function that takes the object and calls the boxed type's method.
    pub thunks: Vec<FuncId>,
}

fn mentions(ty: &ast::Type, names: &[Symbol]) -> bool {
    match &ty.kind {
        TypeKind::Named(name, arguments) => {
            names.contains(&name.symbol) || arguments.iter().any(|ty| mentions(ty, names))
        }
        TypeKind::Pointer(inner) | TypeKind::Option(inner) | TypeKind::Slice(inner) => {
            mentions(inner, names)
        }
        TypeKind::Result(ok, error) => mentions(ok, names) || mentions(error, names),
        TypeKind::Closure { result, params } => {
            mentions(result, names) || params.iter().any(|param| mentions(&param.1, names))
        }
        TypeKind::Dyn(_) => false,
    }
}

impl Program<'_> {
    fn slots(&self, id: TraitId) -> Vec<(TraitId, DeclId)> {
        let methods = |id| self.impls.trait_methods[&id].iter().map(move |&method| (id, method));
        self.trait_closure(id).into_iter().flat_map(methods).collect()
    }

    /// The function that stands for calling `name` on a trait object, if the trait has such a method.
    pub(crate) fn dyn_method(&mut self, object: Ty, name: Name) -> Checked<Option<FuncId>> {
        let TyKind::Dyn(id) = self.types[object] else { return Ok(None) };
        let slots = self.slots(id);
        let Some(slot) = slots
            .iter()
            .position(|&(_, method)| self.items.functions[method].ast.name.symbol == name.symbol)
        else {
            return Ok(None);
        };
        let (owner, declaration) = slots[slot];
        if let Some(known) = self.instances.known(declaration, &[object]) {
            return known.map(Some);
        }
        self.check_dyn_safe(owner, declaration, name.span)?;
        let Declared { file, ast } = self.items.functions[declaration].clone();
        let context = Context::new(file, &self.items.traits[owner].ast.type_params, &[object]);
        let (params, result) = self.signature(&context, &ast)?;
        let title = format!("{}[{}]", &self.names[name.symbol], self.spell(object));
        let kind = FunctionKind::DynMethod { slot: slot as u32 };
        let id = self.functions.push(Function::new(title, ast.name.span, kind, params, result));
        self.instances.remember(declaration, &[object], Some(id));
        Ok(Some(id))
    }

    fn check_dyn_safe(&self, owner: TraitId, declaration: DeclId, at: Span) -> Checked<()> {
        let (declared, method) =
            (&self.items.traits[owner].ast, &self.items.functions[declaration].ast);
        let implementer = declared.type_params.first().map(|param| param.name.symbol);
        let hidden: Vec<_> = implementer
            .into_iter()
            .chain(declared.associated_types.iter().map(|name| name.symbol))
            .collect();
        let cause = match method.params.split_first() {
            _ if implementer.is_none() => "its trait has no type parameter",
            Some((first, rest)) if matches!(first.ty.kind, TypeKind::Named(name, _) if Some(name.symbol) == implementer) => {
                if first.mode == Mode::Sink {
                    "it consumes its receiver"
                } else if rest
                    .iter()
                    .map(|param| &param.ty)
                    .chain([&method.result])
                    .any(|ty| mentions(ty, &hidden))
                {
                    "it mentions the implementing type again, or an associated type"
                } else {
                    return Ok(());
                }
            }
            _ => "it does not take the implementing type first",
        };
        let message = format!("{} cannot be a trait object", self.quote(declared.name.span));
        Err(Diagnostic::error(Code::NotDynSafe, at, message).label(method.name.span, cause).into())
    }

    pub(crate) fn vtable(&mut self, id: TraitId, boxed: Ty, at: Name) -> Checked<VtableId> {
        let object = self.types.intern(TyKind::Dyn(id));
        if let Some((known, _)) =
            self.vtables.iter().find(|(_, table)| table.object == object && table.boxed == boxed)
        {
            return Ok(known);
        }
        self.require_impl(boxed, at, at.span)?;
        let mut thunks = Vec::new();
        for (_, declaration) in self.slots(id) {
            let name =
                Name { symbol: self.items.functions[declaration].ast.name.symbol, span: at.span };
            let method = self.dyn_method(object, name)?;
            let target = match self.dyn_method(boxed, name)? {
                Some(inner) => Some(inner),
                None => self.method(name.symbol, boxed, at.span)?,
            };
            let (Some(method), Some(target)) = (method, target) else {
                return Err(crate::Stop::Reported);
            };
            thunks.push(self.thunk(method, target, boxed)?);
        }
        Ok(self.vtables.push(Vtable { object, boxed, thunks }))
    }

    fn thunk(&mut self, method: FuncId, target: FuncId, boxed: Ty) -> Checked<FuncId> {
        let (Function { params, result, .. }, given) =
            (&self.functions[method], &self.functions[target]);
        let agrees = params.len() == given.params.len()
            && params.iter().zip(&given.params).skip(1).all(|(a, b)| a.ty == b.ty);
        if !agrees || *result != given.result {
            return Err(crate::Stop::Reported);
        }
        let (span, mut body, mut args) = (given.span, Body::default(), Vec::new());
        for (index, param) in params.iter().enumerate() {
            let var =
                body.vars.push(Var::new(param.name, param.ty, span, param.mode == Mode::Inout));
            body.params.push(var);
            let mut arg = body.add(ExprKind::Var(var), param.ty, span);
            if index == 0 {
                arg = body.add(ExprKind::Unbox(arg), boxed, span);
            }
            args.push((index, arg));
        }
        let call = body.add(
            ExprKind::Call { callee: Callee::Function(target), args: args.into() },
            *result,
            span,
        );
        body.root = Some(call);
        let title = format!("{} as {}", given.name, self.spell(params[0].ty));
        let mut thunk = Function::new(
            title,
            span,
            FunctionKind::Thunk { method, target },
            params.clone(),
            *result,
        );
        thunk.body = Some(body.into());
        Ok(self.functions.push(thunk))
    }
}
