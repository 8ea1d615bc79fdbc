//! The functions that end a value's life: destructors, drop hooks, and those that either passes its receiver to.

use nurl_syntax::ast::{self, Mode, TypeKind};

use crate::declarations::{DeclId, Declared};
use crate::names::{Item, Namespace};
use crate::{FuncId, Hook, Program};

impl Program<'_> {
    /// Whether the function ends this parameter's life by dropping only its fields: it is a destructor or drop
    /// hook, or one of those passes its receiver to it.
    pub fn disposes(&self, id: FuncId, param: usize) -> bool {
        let function = &self.functions[id];
        let Some((declaration, _)) = function.source else { return false };
        self.instances.disposed.contains(&(declaration, param)) || self.is_finaliser(id)
    }

    /// A `% Drop` method or a drop hook, which owns its parameter whatever its mode.
    pub fn is_finaliser(&self, id: FuncId) -> bool {
        let function = &self.functions[id];
        let (Some((declaration, _)), [only]) = (&function.source, &function.params[..]) else {
            return false;
        };
        [self.destructor_of(only.ty), self.hook_of(only.ty, Hook::Drop)]
            .contains(&Some(*declaration))
    }

    /// From syntax alone, so that the answer is there before any body is lowered.
    pub(crate) fn find_disposers(&mut self) {
        let mut pending: Vec<_> =
            self.impls.destructors().map(|declaration| (declaration, 0)).collect();
        for declared in
            self.items.structs.values().filter(|declared| !self.sources[declared.file].is_library)
        {
            let hook = self.function_in(
                declared.file,
                &format!("{}_drop", &self.names[declared.ast.name.symbol]),
            );
            let is_hook = |&hook: &DeclId| matches!(&self.items.functions[hook].ast.params[..], [only] if only.mode == Mode::Sink);
            pending.extend(hook.filter(is_hook).map(|hook| (hook, 0)));
        }
        while let Some((declaration, index)) = pending.pop() {
            let Declared { file, ast } = self.items.functions[declaration].clone();
            let Some(receiver) =
                ast.params.get(index).filter(|param| matches!(param.ty.kind, TypeKind::Named(..)))
            else {
                continue;
            };
            if self.sources[file].is_library
                || !self.instances.disposed.insert((declaration, index))
            {
                continue;
            }
            let Ok(body) = self.parse_template(declaration) else { continue };
            for expr in body.exprs.values() {
                let ast::ExprKind::Call { callee, type_args, args } = &expr.kind else { continue };
                let is_receiver = |arg: &ast::Argument| matches!(body[arg.value].kind, ast::ExprKind::Name(name) if name.symbol == receiver.name.symbol);
                if let Some(Item::Function(callee)) =
                    self.find(file, callee.symbol, Namespace::Callable).map(|entry| entry.item)
                    && (type_args.is_empty() || !ast.type_params.is_empty())
                {
                    pending.extend(args.iter().position(is_receiver).map(|index| (callee, index)));
                }
            }
        }
    }
}
