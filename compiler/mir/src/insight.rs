//! What lowering decided for the program's own functions, in words for their authors.

use cranelift_entity::SecondaryMap;
use nurl_sema::typed::{ExprKind, Intrinsic};
use nurl_sema::{FuncId, FunctionKind, Program, Ty, TyKind};
use nurl_syntax::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::context::Context;
use crate::graph::components;
use crate::ir::*;
use crate::lower::Passing;

/// Of one function instance or closure.
pub struct Insight {
    pub function: FuncId,
    /// What the signature does not say, such as "consumes `name`".
    pub inferred: Vec<String>,
    /// The first place at which it may panic.
    pub panics_at: Option<Span>,
    /// Those at one place are in the order in which they happen.
    pub events: Vec<Event>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Event {
    pub span: Span,
    pub kind: EventKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EventKind {
    /// A deep copy that the program did not ask for.
    Copy,
    /// A shared handle gains an owner.
    Share,
    Move,
    Allocation,
    Drop,
}

/// A function as it is before its drops and copies become calls.
pub(crate) struct Sketch {
    function: FuncId,
    events: Vec<Event>,
    calls: Vec<(Span, FnId)>,
}

pub(crate) fn sketch(context: &mut Context, instance: FuncId) -> Option<Sketch> {
    let source = &context.program.functions[instance];
    if !matches!(source.kind, FunctionKind::Source | FunctionKind::Closure)
        || !context.program.is_own(context.program.sources.file_of(source.span))
    {
        return None;
    }
    let (body, id) = (context.program.body(instance)?, context.instance(instance));
    let asked_for = body.exprs.values().filter_map(|expr| {
        matches!(expr.kind, ExprKind::Intrinsic(Intrinsic::Dup, _)).then_some(expr.span)
    });
    let mut reader = Reader {
        program: context.program,
        function: &context.module.functions[id],
        explicit_copies: asked_for.collect(),
        evicted: FxHashMap::default(),
        sketch: Sketch { function: instance, events: Vec::new(), calls: Vec::new() },
    };
    reader.read();
    Some(reader.sketch)
}

struct Reader<'a> {
    program: &'a Program<'a>,
    function: &'a Function,
    explicit_copies: FxHashSet<Span>,
    /// The temporaries that hold the old value of a place.
    evicted: FxHashMap<Local, &'a Place>,
    sketch: Sketch,
}

impl<'a> Reader<'a> {
    fn read(&mut self) {
        let function = self.function;
        let order = function.reverse_postorder();
        let mut ways_in = SecondaryMap::<BlockId, u32>::new();
        let edges = order.iter().flat_map(|&id| function.blocks[id].terminator.successors());
        edges.for_each(|next| ways_in[next] += 1);
        // Whether a block runs only for some values of an ownership flag.
        let mut depends = SecondaryMap::<BlockId, bool>::new();
        for id in order.into_iter().filter(|&id| function.blocks[id].kind != BlockKind::Cleanup) {
            let block = &function.blocks[id];
            block.statements.iter().for_each(|statement| self.statement(statement, depends[id]));
            let tested = block.terminator.operand().and_then(Operand::local);
            let passes_on =
                tested.map_or(depends[id], |local| function.locals[local].role == Role::Flag);
            block
                .terminator
                .successors()
                .for_each(|next| depends[next] = passes_on && ways_in[next] == 1);
        }
    }

    fn statement(&mut self, statement: &'a Statement, depends_on_flag: bool) {
        let when = |depends, condition| if depends { condition } else { "" };
        let (kind, text) = match &statement.kind {
            StatementKind::Call(call) => {
                if let Callee::Function(callee) = call.callee {
                    self.sketch.calls.push((statement.span, callee));
                }
                return;
            }
            StatementKind::Assign(to, Rvalue::Take(place, Vacancy::Evicted)) => {
                return self.evicted.extend(to.as_local().map(|local| (local, place)));
            }
            StatementKind::Assign(_, Rvalue::Take(place, vacancy))
                if *vacancy != Vacancy::Lent
                    && self.program.can_own(place.ty)
                    && self.name(place).is_some() =>
            {
                let condition = when(depends_on_flag, ", where it is owned");
                (EventKind::Move, format!("{}{condition}", self.describe(place, "a value")))
            }
            StatementKind::Drop { place, flag, fields_only, .. }
                if self.program.can_own(place.ty) =>
            {
                let what = match place.as_local().and_then(|local| self.evicted.get(&local)) {
                    Some(old) => format!("the old value of {}", self.describe(old, "a place")),
                    None if *fields_only => {
                        format!("the fields of {}", self.describe(place, "a value"))
                    }
                    None => self.describe(place, "a temporary"),
                };
                (
                    EventKind::Drop,
                    what + when(flag.is_some() || depends_on_flag, ", where it is owned"),
                )
            }
            StatementKind::Clone { from, .. } if self.program.can_own(from.ty) => {
                let what = self.describe(from, "a borrowed value");
                let condition = when(depends_on_flag, ", where it is only borrowed");
                match is_deep(self.program, from.ty) {
                    true if self.explicit_copies.contains(&statement.span) => {
                        (EventKind::Allocation, format!("`mem_dup` copies {what}"))
                    }
                    true => (EventKind::Copy, format!("deep copy of {what}{condition}")),
                    false => (EventKind::Share, what + condition),
                }
            }
            _ => return,
        };
        self.sketch.events.push(Event { span: statement.span, kind, text });
    }

    fn describe(&self, place: &Place, unnamed: &str) -> String {
        let ty = self.program.spell(place.ty);
        let ty = ty.strip_prefix("( ").and_then(|ty| ty.strip_suffix(" )")).unwrap_or(&ty);
        format!("{} ({ty})", self.name(place).as_deref().unwrap_or(unnamed))
    }

    /// As the program would write the place, if it lies in a variable.
    fn name(&self, place: &Place) -> Option<String> {
        let Role::Variable(variable) = self.function.locals[place.local()?].role else {
            return None;
        };
        let (mut path, mut ty) = (self.program.names[variable.name].to_owned(), variable.ty);
        for step in place.path.iter().skip(usize::from(variable.indirect)) {
            match *step {
                Projection::Field(index, _)
                    if matches!(self.program.types[ty], TyKind::Struct(..)) =>
                {
                    let field = self.program.types.fields(ty)[index as usize].name;
                    path = format!(". {path} {}", &self.program.names[field]);
                }
                _ => return Some(format!("a part of `{path}`")),
            }
            ty = step.ty();
        }
        (!path.is_empty()).then(|| format!("`{path}`"))
    }
}

/// Whether a copy does more than count a further owner.
fn is_deep(program: &Program, ty: Ty) -> bool {
    let lifecycle = program.lifecycle(ty);
    match program.types[ty] {
        TyKind::Text | TyKind::Slice(_) | TyKind::Closure { .. } => true,
        _ if !lifecycle.needs_drop || lifecycle.is_shared => false,
        _ if lifecycle.is_handle => true,
        ref kind => program.parts(ty).into_iter().any(|part| {
            matches!(kind, TyKind::Enum(_)) && program.is_boxed(part)
                || program.needs_drop(part) && is_deep(program, part)
        }),
    }
}

/// Adds what only the finished program shows: which calls allocate, and which may panic.
pub(crate) fn complete(context: &mut Context, sketches: Vec<Sketch>) -> Vec<Insight> {
    let ids: Vec<_> = sketches.iter().map(|sketch| context.instance(sketch.function)).collect();
    let (program, module) = (&*context.program, &context.module);
    let in_library = |function: &Function| program.sources.in_library(function.span);
    let is_panic = |function: &Function| function.name == "nurl_panic" && in_library(function);
    let panics = spread(
        module,
        |function| is_panic(function) || calls(function).any(|call| call.1.is_none()),
        |_| true,
    );
    let allocates = spread(
        module,
        |function| match function.origin {
            Origin::Instance(id)
                if let FunctionKind::Foreign(foreign) = &program.functions[id].kind =>
            {
                foreign.fresh_result || matches!(&*function.name, "malloc" | "calloc" | "realloc")
            }
            _ => false,
        },
        // A message for a panic, or a destructor's own work, is no cost of the call.
        |function| {
            !function.attributes.never_returns
                && !matches!(function.origin, Origin::Glue(Glue::Drop(_)))
        },
    );
    let insight = |(Sketch { function, mut events, calls: made }, id): (Sketch, FnId)| {
        for (span, callee) in made.into_iter().filter(|call| allocates[call.1]) {
            let callee = &module.functions[callee];
            let text = match program.sources.text(span).bytes().next() {
                _ if !in_library(callee) && !callee.is_foreign() => continue,
                Some(b'(')
                    if program
                        .sources
                        .text(span)
                        .contains(callee.name.split('[').next().unwrap_or_default()) =>
                {
                    format!("`{}` may allocate", callee.name)
                }
                Some(b'\\') => "the closure's captures".into(),
                Some(b'[') => "the slice's elements".into(),
                Some(b';') => "the defer's values".into(),
                _ => "a box for the value".into(),
            };
            events.push(Event { span, kind: EventKind::Allocation, text });
        }
        let panicking =
            calls(&module.functions[id]).filter(|call| call.1.is_none_or(|callee| panics[callee]));
        let panics_at = panicking.map(|call| call.0).min();
        Insight { function, inferred: inferred(context, function), panics_at, events }
    };
    sketches.into_iter().zip(ids).map(insight).collect()
}

/// Each call outside unwinding code, with its callee where that is known.
fn calls(function: &Function) -> impl Iterator<Item = (Span, Option<FnId>)> {
    let blocks = function.blocks.values().filter(|block| block.kind != BlockKind::Cleanup);
    blocks.flat_map(|block| &block.statements).filter_map(|statement| match &statement.kind {
        StatementKind::Call(call) => match call.callee {
            Callee::Function(callee) => Some((statement.span, Some(callee))),
            _ => Some((statement.span, None)),
        },
        _ => None,
    })
}

/// The functions that reach a `source` through calls of functions that `carry` it.
fn spread(
    module: &Module,
    is_source: impl Fn(&Function) -> bool,
    carries: impl Fn(&Function) -> bool,
) -> SecondaryMap<FnId, bool> {
    let callees = |id: FnId| {
        let function = Some(&module.functions[id]).filter(|function| carries(function));
        function.into_iter().flat_map(calls).filter_map(|call| call.1).collect::<Vec<_>>()
    };
    let mut reaches = SecondaryMap::<FnId, bool>::with_capacity(module.functions.len());
    for component in components(module.functions.keys(), callees) {
        let found = component.members.iter().any(|&id| {
            is_source(&module.functions[id])
                || callees(id).into_iter().any(|callee| reaches[callee])
        });
        component.members.iter().for_each(|&id| reaches[id] = found);
    }
    reaches
}

fn inferred(context: &Context, id: FuncId) -> Vec<String> {
    let (program, convention) = (&*context.program, context.convention(id));
    let function = &program.functions[id];
    let name = |index: usize| format!("`{}`", &program.names[function.params[index].name]);
    let mut facts = Vec::new();
    for (index, (param, passed)) in function.params.iter().zip(&convention.params).enumerate() {
        let verb = match passed.passing {
            _ if passed.sent => "sends",
            Passing::Consumed | Passing::Sink => "consumes",
            Passing::Lent if passed.unwrapped => "consumes",
            Passing::Kept => "keeps",
            Passing::Lent => "borrows",
            Passing::Inout => continue,
        };
        if program.can_own(param.ty) {
            facts.push(format!("{verb} {}", name(index)));
        }
    }
    let result = &convention.result;
    let lenders: Vec<_> = result.lenders.iter().map(|&index| name(index)).collect();
    let lent = match lenders.is_empty() {
        true => "lent".to_owned(),
        false => format!("lent from {}", lenders.join(" or ")),
    };
    match (result.owned, result.lent) {
        _ if !program.can_own(function.result) => {}
        (true, true) => facts.push(format!("result owned or {lent}")),
        (false, true) => facts.push(format!("result {lent}")),
        (true, false) => facts.push("result owned".into()),
        (false, false) => {}
    }
    facts
}
