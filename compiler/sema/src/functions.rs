//! Function instances: one for each declaration and list of type arguments.

use std::rc::Rc;

use cranelift_entity::entity_impl;
use nurl_syntax::ast::{self, FunctionBody, Mode};
use nurl_syntax::diagnostic::counted;
use nurl_syntax::{Code, Diagnostic, Span, Symbol, sym};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::declarations::{DeclId, Declared};
use crate::names::{Item, Namespace};
use crate::resolve::Context;
use crate::{Checked, Program, Stop, Ty, typed};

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
    pub(crate) is_checked: bool,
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
    pub unchecked: Vec<FuncId>,
    /// The function whose body is being checked.
    pub current: Option<FuncId>,
    /// The program's own functions that need no type arguments.
    pub roots: Vec<FuncId>,
    pub main: Option<FuncId>,
    /// Generic recursion has no end, so no further instance is checked.
    pub runaway: bool,
    /// There is an error outside the bodies of functions.
    pub declarations_failed: bool,
    /// The bodies of generic functions, which their instances share.
    pub parsed: FxHashMap<DeclId, Rc<ast::Body>>,
    /// The parameters that a destructor or drop hook passes its receiver to.
    pub disposed: FxHashSet<(DeclId, usize)>,
}

impl Instances {
    pub fn known(&self, declaration: DeclId, arguments: &[Ty]) -> Option<Checked<FuncId>> {
        self.by_key.get(&(declaration, arguments.into())).map(|id| id.ok_or(Stop::Reported))
    }

    /// The declarations that have any.
    pub fn declarations(&self) -> FxHashSet<DeclId> {
        self.by_key.keys().map(|key| key.0).collect()
    }

    pub fn remember(&mut self, declaration: DeclId, arguments: &[Ty], id: Option<FuncId>) {
        self.by_key.insert((declaration, arguments.into()), id);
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
}
