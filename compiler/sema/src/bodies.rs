//! Which bodies are checked, and when each is parsed.

use std::rc::Rc;

use nurl_syntax::ast::{self, FunctionBody, TokenIndex};
use nurl_syntax::parser::{self, Grammar};
use nurl_syntax::{Code, Diagnostic, Span, Symbol};

use crate::declarations::{DeclId, Declared};
use crate::names::Namespace;
use crate::resolve::Context;
use crate::{Checked, FuncId, FunctionKind, Program, Stop, Ty, check, typed};

struct ProgramGrammar<'a> {
    program: &'a Program<'a>,
    context: &'a Context,
    closure_parts: &'a [(TokenIndex, bool)],
}

impl Grammar for ProgramGrammar<'_> {
    fn is_type(&self, name: Symbol) -> bool {
        self.context.bound(name).is_some()
            || self.program.find(self.context.file, name, Namespace::Type).is_some()
    }

    fn is_trait(&self, name: Symbol) -> bool {
        self.program.find(self.context.file, name, Namespace::Trait).is_some()
    }

    fn selects_closure_part(&self, token: TokenIndex) -> Option<bool> {
        self.closure_parts.iter().find(|part| part.0 == token).map(|part| part.1)
    }

    fn strict_arity(&self) -> bool {
        !self.program.options.lax_arity
    }

    fn recovers(&self) -> bool {
        self.program.survey.is_some()
    }
}

impl Program<'_> {
    /// With a `focus`, only the functions that touch it are roots.
    pub(crate) fn check_functions(&mut self, focus: Option<Span>) {
        self.instances.declarations_failed |= self.has_errors();
        self.find_disposers();
        for declaration in self.items.functions.keys().take(self.items.free_functions) {
            let Declared { file, ast } = self.items.functions[declaration].clone();
            if !self.is_own(file) && Some(file) != self.root {
                continue;
            }
            let checked = match ast.type_params.is_empty() {
                true => self.check_root(declaration, &ast),
                false => self.parse_template(declaration).map(drop),
            };
            self.settle(checked);
        }
        if let Some(focus) = focus {
            let is_root = |id: &FuncId| {
                let declared =
                    self.functions[*id].source.as_ref().map(|it| &self.items.functions[it.0].ast);
                declared
                    .is_some_and(|ast| ast.span.start <= focus.end && focus.start <= ast.span.end)
            };
            self.instances.roots.retain(is_root);
            self.instances.unchecked.retain(is_root);
        }
        self.instances.unchecked.reverse();
        while let Some(id) = self.instances.unchecked.pop().filter(|_| !self.instances.runaway) {
            self.body(id);
        }
    }

    fn check_root(&mut self, declaration: DeclId, ast: &ast::Function) -> Checked<()> {
        let id = self.instantiate(declaration, &[], Span::NONE)?;
        let (file, function) = (self.items.functions[declaration].file, &self.functions[id]);
        if let FunctionKind::Foreign(_) = function.kind {
            return self.check_redeclaration(id, file, ast.name);
        }
        self.instances.roots.push(id);
        let entry = if self.options.has_harness { "_harness" } else { "main" };
        if &self.names[ast.name.symbol] != entry || self.files[file].alias.is_some() {
            return Ok(());
        }
        if !function.params.is_empty()
            || !(function.result.is_integer() || function.result == Ty::VOID)
        {
            let error = Diagnostic::error(
                Code::BadMain,
                ast.name.span,
                "`main` takes nothing, and returns `i` or `v`",
            );
            return Err(error.help("`nurl_argc` and `nurl_argv` give the arguments").into());
        }
        self.instances.main.get_or_insert(id);
        Ok(())
    }

    /// Whether no call of it comes back. A program's own function earns that by ending in such a call, with no `^`.
    pub(crate) fn never_returns(&mut self, id: FuncId) -> bool {
        let function = &self.functions[id];
        if function.never_returns
            || self.instances.runaway
            || function.result != Ty::VOID
            || self.sources.in_library(function.span)
        {
            return function.never_returns;
        }
        let leaves = |expr: &typed::Expr| matches!(expr.kind, typed::ExprKind::Return(_));
        nurl_syntax::with_stack(|| self.body(id)).is_some_and(|body| {
            body.root.is_some_and(|root| body[root].ty == Ty::NEVER)
                && !body.exprs.values().any(leaves)
        })
    }

    /// The typed body, checked on first use. `None` if it has an error, or is not written in NURL.
    pub fn body(&mut self, id: FuncId) -> Option<Rc<typed::Body>> {
        let function = &mut self.functions[id];
        if matches!(function.kind, FunctionKind::Source)
            && !std::mem::replace(&mut function.is_checked, true)
        {
            let outer = self.instances.current.replace(id);
            match self.check_body(id) {
                Ok(body) => self.functions[id].body = Some(body.into()),
                Err(Stop::Error(error)) => self.report_in(id, error),
                Err(_) => {}
            }
            self.instances.current = outer;
        }
        self.functions[id].body.clone()
    }

    fn check_body(&mut self, id: FuncId) -> Checked<typed::Body> {
        let (declaration, context) = self.functions[id].source.clone().ok_or(Stop::Reported)?;
        let mut closure_parts = Vec::new();
        loop {
            let syntax = self.parse_function(declaration, &context, &closure_parts)?;
            match check::function(self, id, &context, &syntax) {
                Err(Stop::Reparse(token, taken)) if !closure_parts.contains(&(token, !taken)) => {
                    closure_parts.push((token, taken))
                }
                checked => return checked,
            }
        }
    }

    /// Reports a fault in a function's body. In an instance it names the call that led there, and inside the
    /// library it points at the program's own call.
    pub fn report_in(&mut self, id: FuncId, mut diagnostic: Diagnostic) {
        let mut current = Some(id);
        while let Some((call, caller)) = current.and_then(|id| self.functions[id].first_call) {
            let name = &self.functions[current.unwrap_or(id)].name;
            if self.sources.in_library(call) {
                current = caller;
                continue;
            }
            if self.sources.in_library(diagnostic.span) {
                diagnostic =
                    diagnostic.moved_to(call, format!("inside `{}`", self.functions[id].name));
            } else if name.contains('[') {
                diagnostic = diagnostic.label(call, format!("`{name}` is first called here"));
            }
            break;
        }
        self.record(diagnostic);
    }

    pub(crate) fn parse(
        &mut self,
        context: &Context,
        start: TokenIndex,
        signature: Option<(&[ast::Param], &ast::Type)>,
        closure_parts: &[(TokenIndex, bool)],
    ) -> Checked<ast::Body> {
        let (grammar, mut warnings) =
            (ProgramGrammar { program: self, context, closure_parts }, Vec::new());
        let body = parser::parse_body(
            &self.sources,
            &self.files[context.file].tokens,
            start,
            signature,
            &grammar,
            &mut warnings,
        );
        warnings.into_iter().for_each(|warning| self.report(warning));
        Ok(body?)
    }

    fn parse_function(
        &mut self,
        declaration: DeclId,
        context: &Context,
        closure_parts: &[(TokenIndex, bool)],
    ) -> Checked<Rc<ast::Body>> {
        if let Some(parsed) =
            self.instances.parsed.get(&declaration).filter(|_| closure_parts.is_empty())
        {
            return Ok(parsed.clone());
        }
        let ast = self.items.functions[declaration].ast.clone();
        let FunctionBody::Block(start) = ast.body else { return Err(Stop::Reported) };
        let body =
            Rc::new(self.parse(context, start, Some((&ast.params, &ast.result)), closure_parts)?);
        if !ast.type_params.is_empty() && closure_parts.is_empty() {
            self.instances.parsed.insert(declaration, body.clone());
        }
        Ok(body)
    }

    /// A body's syntax, with no need of type arguments.
    pub(crate) fn parse_template(&mut self, declaration: DeclId) -> Checked<Rc<ast::Body>> {
        let Declared { file, ast } = &self.items.functions[declaration];
        let mut context =
            Context::new(*file, &ast.type_params, &vec![Ty::ERROR; ast.type_params.len()]);
        let owner =
            self.impls.trait_methods.iter().find(|(_, methods)| methods.contains(&declaration));
        if let Some((&id, _)) = owner {
            let associated =
                self.items.traits[id].ast.associated_types.iter().map(|name| name.symbol);
            context.bindings.extend(
                associated
                    .chain(self.implementer_name(id, declaration))
                    .map(|name| (name, Ty::ERROR)),
            );
        }
        self.parse_function(declaration, &context, &[])
    }

    /// The name and syntax of each function that has no instance. With `root_only`, of the first file's alone.
    pub fn uninstantiated(&mut self, root_only: bool) -> Vec<(String, Span, Rc<ast::Body>)> {
        let instantiated = self.instances.declarations();
        let mut found = Vec::new();
        for declaration in
            self.items.functions.keys().filter(|declaration| !instantiated.contains(declaration))
        {
            let Declared { file, ast } = self.items.functions[declaration].clone();
            if (!root_only || Some(file) == self.root)
                && let Ok(body) = self.parse_template(declaration)
            {
                found.push((self.qualified(file, ast.name.symbol), ast.name.span, body));
            }
        }
        found
    }
}
