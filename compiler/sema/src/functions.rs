//! Function instances: one for each declaration and list of type arguments.

use std::rc::Rc;

use cranelift_entity::entity_impl;
use nurl_syntax::ast::{self, FunctionBody, Mode, TokenIndex, TypeKind};
use nurl_syntax::diagnostic::counted;
use nurl_syntax::parser::{self, Grammar};
use nurl_syntax::{Code, Diagnostic, Span, Symbol, sym};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::declarations::{DeclId, Declared};
use crate::names::{Item, Namespace};
use crate::resolve::Context;
use crate::{Checked, Program, Stop, Ty, check, typed};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FuncId(u32);
entity_impl!(FuncId, "fn");

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: Symbol,
    pub ty: Ty,
    pub mode: Mode,
    /// Foreign code may keep the pointer.
    pub may_be_kept: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Foreign {
    /// The name after `-l`, unless it is always linked.
    pub library: Option<String>,
    pub variadic: bool,
    /// The result is text that the caller owns.
    pub fresh_result: bool,
}

#[derive(Clone, Debug)]
pub enum FunctionKind {
    Source,
    Closure,
    Foreign(Foreign),
    /// A call through a slot of a trait object's table.
    DynMethod {
        slot: u32,
    },
    /// Fills the slot of `method` for one type.
    Thunk {
        method: FuncId,
        target: FuncId,
    },
}

pub struct Function {
    /// As NURL users know it: `vec_push[i]`, `main{closure#1}`.
    pub name: String,
    /// Of its name.
    pub span: Span,
    pub kind: FunctionKind,
    pub params: Vec<Parameter>,
    pub result: Ty,
    pub prefixes: ast::Prefixes,
    pub never_returns: bool,
    /// The program also declares it as foreign, so it keeps its plain symbol.
    pub is_exported: bool,
    /// The call that first asked for this generic instance or library function, and the function that makes it.
    pub(crate) first_call: Option<(Span, Option<FuncId>)>,
    pub(crate) source: Option<(DeclId, Context)>,
    pub(crate) body: Option<Rc<typed::Body>>,
    is_checked: bool,
}

impl Function {
    pub(crate) fn new(
        name: String,
        span: Span,
        kind: FunctionKind,
        params: Vec<Parameter>,
        result: Ty,
    ) -> Self {
        let prefixes = ast::Prefixes::default();
        let (first_call, source, body) = (None, None, None);
        Self {
            name,
            span,
            kind,
            params,
            result,
            prefixes,
            never_returns: false,
            is_exported: false,
            first_call,
            source,
            body,
            is_checked: false,
        }
    }

    pub fn is_unsafe(&self) -> bool {
        self.prefixes.is_unsafe || self.prefixes.raw
    }
}

#[derive(Default)]
pub(crate) struct Instances {
    by_key: FxHashMap<(DeclId, SmallVec<[Ty; 4]>), Option<FuncId>>,
    unchecked: Vec<FuncId>,
    /// The function whose body is being checked.
    pub current: Option<FuncId>,
    /// The program's own functions that need no type arguments.
    pub roots: Vec<FuncId>,
    pub main: Option<FuncId>,
    /// Generic recursion has no end, so no further instance is checked.
    pub runaway: bool,
    /// There is an error outside the bodies of functions.
    pub declarations_failed: bool,
    pub hooks: crate::lifecycle::Hooks,
    parsed: FxHashMap<DeclId, Rc<ast::Body>>,
    disposed: FxHashSet<(DeclId, usize)>,
}

impl Instances {
    pub fn known(&self, declaration: DeclId, arguments: &[Ty]) -> Option<Checked<FuncId>> {
        self.by_key.get(&(declaration, arguments.into())).map(|id| id.ok_or(Stop::Reported))
    }

    pub fn remember(&mut self, declaration: DeclId, arguments: &[Ty], id: Option<FuncId>) {
        self.by_key.insert((declaration, arguments.into()), id);
    }
}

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
    pub fn main(&self) -> Option<FuncId> {
        self.instances.main
    }

    /// How many arguments a call without labels must give.
    pub fn required_params(&self, function: &Function) -> usize {
        let declared = function.source.iter().flat_map(|it| &self.items.functions[it.0].ast.params);
        function.params.len() - declared.rev().take_while(|param| param.default.is_some()).count()
    }

    /// The functions that are checked whether or not anything calls them.
    pub fn roots(&self) -> &[FuncId] {
        &self.instances.roots
    }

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

    /// Files may differ on a foreign function, since each calls its own declaration. One file may not.
    fn check_redeclaration(
        &mut self,
        id: FuncId,
        file: nurl_syntax::FileId,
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
    fn parse_template(&mut self, declaration: DeclId) -> Checked<Rc<ast::Body>> {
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
        let instantiated: FxHashSet<_> = self.instances.by_key.keys().map(|key| key.0).collect();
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

    /// A function of the library that compiled code calls.
    pub fn library_function(&mut self, name: &str, arguments: &[Ty]) -> Option<FuncId> {
        let entry = self.find_in_library(self.names.get(name)?, Namespace::Callable)?;
        let (Item::Function(declaration) | Item::Foreign(declaration)) = entry.item else {
            return None;
        };
        let instance = self.instantiate(declaration, arguments, Span::NONE);
        self.settle(instance)
    }

    pub(crate) fn instantiate(
        &mut self,
        declaration: DeclId,
        arguments: &[Ty],
        call: Span,
    ) -> Checked<FuncId> {
        let Declared { file, ast } = self.items.functions[declaration].clone();
        if arguments.len() != ast.type_params.len() {
            let (name, wanted) = (&self.names[ast.name.symbol], ast.type_params.len());
            let message = format!(
                "`{name}` takes {}, but has {}",
                counted(wanted, "type argument"),
                arguments.len()
            );
            let params: Vec<_> =
                ast.type_params.iter().map(|param| &self.names[param.name.symbol]).collect();
            let help = match wanted {
                0 => "it is not generic; leave out the brackets".into(),
                _ => format!(
                    "type arguments are never inferred; write `( {name} [{}] … )` with a type for each",
                    params.join(" ")
                ),
            };
            return Err(Diagnostic::error(Code::TypeArguments, call, message).help(help).into());
        }
        for (param, &argument) in ast.type_params.iter().zip(arguments) {
            param.bounds.iter().try_for_each(|&bound| self.require_impl(argument, bound, call))?;
        }
        self.instantiate_in(
            declaration,
            Context::new(file, &ast.type_params, arguments),
            arguments,
            call,
        )
    }

    pub(crate) fn instantiate_in(
        &mut self,
        declaration: DeclId,
        context: Context,
        arguments: &[Ty],
        call: Span,
    ) -> Checked<FuncId> {
        if let Some(known) = self.instances.known(declaration, arguments) {
            return known;
        }
        let function = self.new_instance(declaration, context, arguments);
        let id = self.settle(function).map(|mut function| {
            function.first_call = (call != Span::NONE).then_some((call, self.instances.current));
            self.functions.push(function)
        });
        self.instances.remember(declaration, arguments, id);
        self.instances.unchecked.extend(id);
        id.ok_or(Stop::Reported)
    }

    fn new_instance(
        &mut self,
        declaration: DeclId,
        context: Context,
        arguments: &[Ty],
    ) -> Checked<Function> {
        let Declared { file, ast } = self.items.functions[declaration].clone();
        let (params, result) = self.signature(&context, &ast)?;
        let mut name = self.qualified(file, ast.name.symbol);
        if !arguments.is_empty() {
            name += &format!(
                "[{}]",
                arguments.iter().map(|&ty| self.spell(ty)).collect::<Vec<_>>().join(" ")
            );
        }
        let mut function = Function::new(name, ast.name.span, FunctionKind::Source, params, result);
        let plain = &self.names[ast.name.symbol];
        function.never_returns = self.sources[file].is_library
            && (matches!(plain, "panic" | "nurl_panic" | "nurl_exit")
                || plain.starts_with("__panic")
                || plain.starts_with("__abort"));
        function.prefixes = ast.prefixes;
        function.source = Some((declaration, context));
        if let FunctionBody::Foreign { library, variadic, fresh_result } = ast.body {
            let c_name = plain.strip_prefix("__c_").filter(|_| self.sources[file].is_library);
            function.name = c_name.unwrap_or(plain).to_owned();
            let library = self.library_to_link(library)?;
            function.kind = FunctionKind::Foreign(Foreign { library, variadic, fresh_result });
            self.adopt_builtin(file, ast.name.symbol, &mut function);
        } else if self.is_own(file) && arguments.is_empty() {
            let mut declarations = self.candidates(file, ast.name.symbol, Namespace::Callable);
            function.is_exported = declarations.any(|entry| {
                matches!(entry.item, Item::Foreign(_)) && !self.sources[entry.file].is_library
            });
        }
        Ok(function)
    }

    fn library_to_link(&self, library: ast::Name) -> Checked<Option<String>> {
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
    fn adopt_builtin(&self, file: nurl_syntax::FileId, name: Symbol, function: &mut Function) {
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
            ours.fresh_result |= fresh_result;
        }
    }

    pub(crate) fn signature(
        &mut self,
        context: &Context,
        ast: &ast::Function,
    ) -> Checked<(Vec<Parameter>, Ty)> {
        let params = self.parameters(context, &ast.params)?;
        for param in ast.params.iter().filter(|param| param.default.is_some()) {
            if param.mode != Mode::Default || !ast.type_params.is_empty() {
                let message = "generic functions and `inout` or `sink` parameters have no defaults";
                return Err(
                    Diagnostic::error(Code::BadDeclaration, param.name.span, message).into()
                );
            }
        }
        Ok((params, self.resolve(context, &ast.result)?))
    }

    pub(crate) fn parameters(
        &mut self,
        context: &Context,
        written: &[ast::Param],
    ) -> Checked<Vec<Parameter>> {
        let mut params: Vec<Parameter> = Vec::with_capacity(written.len());
        for param in written {
            let ast::Name { symbol: name, span } = param.name;
            if let Some(first) = params
                .iter()
                .find(|other| other.name == name && !matches!(name, sym::EMPTY | sym::WILDCARD))
            {
                let error = Diagnostic::error(
                    Code::Duplicate,
                    span,
                    format!("two parameters are called {}", self.quote(span)),
                );
                return Err(error.label(first.span, "the first one").into());
            }
            let ty = self.resolve(context, &param.ty)?;
            params.push(Parameter {
                name,
                ty,
                mode: param.mode,
                may_be_kept: !param.not_kept,
                span,
            });
        }
        Ok(params)
    }

    pub(crate) fn spell_signature(&self, name: Symbol, params: &[Parameter], result: Ty) -> String {
        let mut text = format!("@ {}", &self.names[name]);
        for param in params {
            let mode = ["", "inout ", "sink "][param.mode as usize];
            text +=
                format!(" {mode}{} {}", self.spell(param.ty), &self.names[param.name]).trim_end();
        }
        format!("{text} → {}", self.spell(result))
    }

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
        let destructor = self
            .impls
            .method_for(&self.types, sym::DROP_METHOD, only.ty)
            .filter(|method| method.trait_name == sym::DROP);
        destructor.map(|method| method.declaration) == Some(*declaration)
            || self.hook_of(only.ty, crate::Hook::Drop) == Some(*declaration)
    }

    /// From syntax alone, so that the answer is there before any body is lowered.
    fn find_disposers(&mut self) {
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
