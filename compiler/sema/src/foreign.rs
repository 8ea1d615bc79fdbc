//! Declarations of C functions: their libraries, and what it means to declare one again.

use nurl_syntax::ast::{self, FunctionBody, Mode, TypeKind};
use nurl_syntax::{Code, Diagnostic, FileId, Span, Symbol, sym};

use crate::names::{Item, Namespace};
use crate::{Checked, FuncId, Function, FunctionKind, Program, Ty};

impl Program<'_> {
    /// Files may differ on a foreign function, since each calls its own declaration. One file may not.
    pub(crate) fn check_redeclaration(
        &mut self,
        id: FuncId,
        file: FileId,
        name: ast::Name,
    ) -> Checked<()> {
        let first = self.candidates(file, name.symbol, Namespace::Callable).find_map(|entry| {
            match entry.item {
                Item::Foreign(first) if entry.file == file && entry.span < name.span => {
                    Some((first, entry.span))
                }
                _ => None,
            }
        });
        let Some((first, span)) = first else { return Ok(()) };
        let first = self.instantiate(first, &[], Span::NONE)?;
        let types = |id: FuncId| {
            self.functions[id]
                .params
                .iter()
                .map(|param| param.ty)
                .chain([self.functions[id].result])
        };
        if types(first).eq(types(id)) {
            return Ok(());
        }
        let message = format!("{} is declared again with another signature", self.quote(name.span));
        Err(Diagnostic::error(Code::Duplicate, name.span, message)
            .label(span, "first declared here")
            .into())
    }

    pub(crate) fn library_to_link(&self, library: ast::Name) -> Checked<Option<String>> {
        let written = &self.names[library.symbol];
        let name = written.strip_prefix("lib").unwrap_or(written);
        if name.is_empty() {
            let error = Diagnostic::error(
                Code::BadDeclaration,
                library.span,
                "a foreign function needs its library's name",
            );
            return Err(error.fix(library.span, "`c`").into());
        }
        Ok((!matches!(name, "c" | "m" | "pthread" | "dl")).then(|| name.to_owned()))
    }

    /// A program's own foreign function is unsafe and may keep its pointers, unless it is a builtin declared again.
    pub(crate) fn adopt_builtin(&self, file: FileId, name: Symbol, function: &mut Function) {
        if self.sources[file].is_library {
            return function.params.iter_mut().for_each(|param| param.may_be_kept = false);
        }
        function.prefixes.is_unsafe = true;
        let Some(Item::Foreign(builtin)) =
            self.find_in_library(name, Namespace::Callable).map(|entry| entry.item)
        else {
            return;
        };
        let builtin = &self.items.functions[builtin].ast;
        // Other widths do no harm, but a number where the builtin has an address would.
        let is_address = |ty: &ast::Type| match ty.kind {
            TypeKind::Named(name, _) => name.symbol == sym::S,
            _ => true,
        };
        let agrees = |ours: Ty, theirs: &ast::Type| match is_address(theirs) {
            true => self.types.is_address(ours),
            false => ours.is_integer() || ours.is_float() || matches!(ours, Ty::BOOL | Ty::VOID),
        };
        let is_same = function.params.len() == builtin.params.len()
            && function
                .params
                .iter()
                .zip(&builtin.params)
                .all(|(ours, theirs)| ours.mode != Mode::Inout && agrees(ours.ty, &theirs.ty))
            && (agrees(function.result, &builtin.result)
                || !self.lifecycle(function.result).is_tracked()
                    && self.types.is_scalar(function.result)
                || function.result == Ty::VOID);
        function.prefixes.is_unsafe = builtin.prefixes.is_unsafe || !is_same;
        function.never_returns = &self.names[name] == "nurl_exit";
        for (param, theirs) in function.params.iter_mut().zip(&builtin.params) {
            param.may_be_kept = false;
            if theirs.mode == Mode::Sink {
                param.mode = Mode::Sink;
            }
        }
        if let (FunctionKind::Foreign(ours), FunctionBody::Foreign { fresh_result, .. }) =
            (&mut function.kind, &builtin.body)
        {
            // It would free text that the builtin only lends.
            function.prefixes.is_unsafe |= ours.fresh_result && !fresh_result;
            ours.fresh_result |= fresh_result;
        }
    }
}
