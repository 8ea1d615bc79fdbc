//! Refuses a program that can reach what it is not allowed to.
//!
//! A function is reached where it is named: by a call, a closure, a method table or drop glue. So whatever a call
//! through a pointer may run has been judged where the pointer was made.

mod table;
mod unchecked;

use std::collections::VecDeque;
use std::rc::Rc;

use nurl_sema::Program;
use nurl_syntax::{Code, Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

pub use table::{Reach, foreign_functions};

use crate::ir::*;

/// A longer chain of calls is shown by its two ends.
const SHOWN_AT_EACH_END: usize = 8;

/// Something that a sandboxed program may be allowed to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Capability {
    Files,
    Net,
    Ffi,
    Os,
}

impl Capability {
    pub const ALL: [Self; 4] = [Self::Files, Self::Net, Self::Ffi, Self::Os];

    pub fn name(self) -> &'static str {
        ["files", "net", "ffi", "os"][self as usize]
    }
}

/// An error for each place in the program that needs more than is allowed.
pub(crate) fn check(
    program: &Program,
    module: &Module,
    roots: &[FnId],
    allowed: &[Capability],
) -> Vec<Diagnostic> {
    // What is only kept, by `--no-dce`, cannot be called.
    let roots =
        roots.iter().copied().filter(|&id| module.functions[id].linkage != Linkage::Internal);
    let mut sandbox = Sandbox {
        program,
        module,
        allowed,
        callers: roots.clone().map(|root| (root, None)).collect(),
        pending: roots.collect(),
        beyond: FxHashMap::default(),
        errors: Vec::new(),
    };
    for span in program.unchecked_promises() {
        sandbox.refuse_unchecked(None, span, "this impl is `unsafe`".into());
    }
    while let Some(id) = sandbox.pending.pop_front() {
        sandbox.judge(id);
    }
    sandbox.errors
}

struct Sandbox<'a> {
    program: &'a Program<'a>,
    module: &'a Module,
    allowed: &'a [Capability],
    /// How each root and each function of the program's was first reached: from where, and through which others.
    callers: FxHashMap<FnId, Option<(FnId, Vec<FnId>)>>,
    pending: VecDeque<FnId>,
    beyond: FxHashMap<FnId, Rc<Beyond>>,
    errors: Vec<Diagnostic>,
}

/// Where a function leads, as far as the program's own code. Each path starts with that function.
#[derive(Default)]
struct Beyond {
    /// Those that are not allowed, each with its shortest path.
    needs: Vec<(Capability, Vec<FnId>)>,
    /// Paths back into the program.
    returns: Vec<Vec<FnId>>,
}

/// What the descriptors are that the code on a path uses.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Descriptors {
    /// The path has not entered the library yet.
    Unknown,
    Need(Option<Capability>),
}

impl Sandbox<'_> {
    fn named_by(&self, statement: &Statement) -> Vec<FnId> {
        let mut named = Vec::new();
        statement.kind.for_each_input(|operand| match operand {
            Operand::Static(id) => named.extend(self.module.statics[id].referenced_functions()),
            _ => named.extend(operand.function()),
        });
        named
    }

    fn judge(&mut self, id: FnId) {
        let (program, function) = (self.program, &self.module.functions[id]);
        let is_own = function.is_own(self.program);
        if is_own && let Some(why) = unchecked::of_function(program, function) {
            self.refuse_unchecked(Some(id), function.span, why);
        }
        for statement in function.statements() {
            for named in self.named_by(statement) {
                let callee = &self.module.functions[named];
                if is_own
                    && !callee.is_generated()
                    && !callee.is_own(self.program)
                    && let Some(reason) = unchecked::of_callee(program, callee)
                {
                    self.refuse_unchecked(Some(id), statement.span, reason);
                }
                let beyond = self.beyond(named);
                self.refuse_call(id, statement.span, &beyond.needs);
                for (&next, through) in beyond.returns.iter().filter_map(|path| path.split_last()) {
                    self.callers.entry(next).or_insert_with(|| {
                        self.pending.push_back(next);
                        Some((id, through.to_vec()))
                    });
                }
            }
        }
    }

    /// Breadth first, through the library and the compiler's glue.
    fn beyond(&mut self, start: FnId) -> Rc<Beyond> {
        if let Some(known) = self.beyond.get(&start) {
            return known.clone();
        }
        let (mut beyond, mut seen) = (Beyond::default(), FxHashSet::default());
        let mut pending = VecDeque::from([(vec![start], Descriptors::Unknown)]);
        while let Some((path, descriptors)) = pending.pop_front() {
            let function = &self.module.functions[path[path.len() - 1]];
            let descriptors = self.descriptors_in(function, descriptors);
            if function.is_foreign() {
                for capability in self.needs_of(function, descriptors) {
                    let is_new = beyond.needs.iter().all(|known| known.0 != capability);
                    if is_new && !self.allowed.contains(&capability) {
                        beyond.needs.push((capability, path.clone()));
                    }
                }
            } else if function.is_own(self.program) {
                beyond.returns.push(path);
            } else {
                for next in function.statements().flat_map(|statement| self.named_by(statement)) {
                    let call = (&*function.name, &*self.module.functions[next].name);
                    if !table::HARMLESS_CALLS.contains(&call) && seen.insert((next, descriptors)) {
                        pending.push_back(([&path[..], &[next]].concat(), descriptors));
                    }
                }
            }
        }
        beyond.needs.sort();
        self.beyond.entry(start).or_insert(Rc::new(beyond)).clone()
    }

    fn descriptors_in(&self, function: &Function, outer: Descriptors) -> Descriptors {
        let sources = &self.program.sources;
        match (function.origin, outer) {
            // A value that is dropped closes only what it holds.
            (Origin::Glue(_), _) => Descriptors::Need(None),
            (_, Descriptors::Unknown) if !function.is_generated() => {
                let module = &sources[sources.file_of(function.span)].name;
                Descriptors::Need(table::descriptors_of(module))
            }
            _ => outer,
        }
    }

    /// The program's own declaration may give any type, and any library, to any name.
    fn needs_of(&self, foreign: &Function, descriptors: Descriptors) -> Vec<Capability> {
        let is_own = foreign.is_own(self.program);
        let listed = match (foreign_functions().get(&*foreign.name), descriptors) {
            // The build's options put these calls in.
            _ if matches!(foreign.origin, Origin::Runtime(_)) => None,
            (Some(&Reach::Outside(capability)), _) => Some(capability),
            _ if is_own => None,
            (Some(Reach::Inside), _) => None,
            (Some(Reach::Descriptor), Descriptors::Need(capability)) => capability,
            _ => Some(Capability::Ffi),
        };
        listed.into_iter().chain(is_own.then_some(Capability::Ffi)).collect()
    }

    fn refuse_call(&mut self, caller: FnId, span: Span, needs: &[(Capability, Vec<FnId>)]) {
        let Some((_, path)) = needs.first() else { return };
        let callee = &self.module.functions[path[0]];
        let subject = match callee.origin {
            Origin::Glue(Glue::Drop(ty)) => format!("dropping this `{}`", self.program.spell(ty)),
            _ if callee.is_own(self.program) => format!("the C function `{}`", callee.name),
            _ => format!("`{}`", callee.name),
        };
        let capabilities: Vec<_> = needs.iter().map(|need| need.0).collect();
        let mut error = self.error(Some(caller), span, format!("{subject} needs"), &capabilities);
        for (_, path) in needs {
            error = error.note(self.chain(caller, path));
        }
        self.errors.push(error);
    }

    fn refuse_unchecked(&mut self, within: Option<FnId>, span: Span, reason: String) {
        if !self.allowed.contains(&Capability::Ffi) {
            let error =
                self.error(within, span, format!("{reason}, so it needs"), &[Capability::Ffi]);
            let chain = within.map(|id| self.chain(id, &[]));
            self.errors.push(chain.into_iter().fold(error, Diagnostic::note));
        }
    }

    fn error(
        &self,
        within: Option<FnId>,
        span: Span,
        start: String,
        needs: &[Capability],
    ) -> Diagnostic {
        let places = [span].into_iter().chain(within.map(|id| self.module.functions[id].span));
        let span = { places }.find(|&span| span != Span::NONE).unwrap_or(self.program.root_span());
        let named: Vec<_> = needs.iter().map(|need| format!("`{}`", need.name())).collect();
        let message = format!("{start} {}, which the sandbox does not allow", named.join(" and "));
        let wanted: Vec<_> = (Capability::ALL.into_iter())
            .filter(|capability| needs.contains(capability) || self.allowed.contains(capability))
            .map(Capability::name)
            .collect();
        Diagnostic::error(Code::OutsideSandbox, span, message)
            .help(format!("if you trust the program with that, use --sandbox={}", wanted.join(",")))
    }

    /// From a root to `last`, and on along `path`.
    fn chain(&self, last: FnId, path: &[FnId]) -> String {
        let (mut backwards, mut current) = (Vec::from_iter(path.iter().rev().copied()), last);
        backwards.push(last);
        while let Some(Some((caller, through))) = self.callers.get(&current) {
            backwards.extend(through.iter().rev().chain([caller]));
            current = *caller;
        }
        let mut names: Vec<&str> = (backwards.iter().rev())
            .map(|&id| &self.module.functions[id])
            .filter(|function| !matches!(function.origin, Origin::Entry | Origin::Export(_)))
            .map(|function| &*function.name)
            .collect();
        names.dedup();
        if names.len() > 2 * SHOWN_AT_EACH_END + 1 {
            names.splice(SHOWN_AT_EACH_END..names.len() - SHOWN_AT_EACH_END, ["…"]);
        }
        format!("reached by {}", names.join(" → "))
    }
}
