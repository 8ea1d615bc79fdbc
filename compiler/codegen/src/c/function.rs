//! One function: its variables, its blocks and their statements.

use std::collections::BTreeSet;
use std::fmt;

use cranelift_entity::{EntityRef, SecondaryMap};
use nurl_mir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lines::Lines;
use super::{Unit, names};
use crate::usage::{Usage, usage};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Declared {
    #[default]
    Nowhere,
    AsParameter,
    /// As zero, so that no copy of it reads an indeterminate value.
    AtTop,
    WhereAssigned,
}

pub(super) struct Printer<'p, 'a> {
    pub unit: &'p mut Unit<'a>,
    pub function: &'a Function,
    usage: SecondaryMap<Local, Usage>,
    /// Of the variables that a debugger shows. The other locals go by their numbers.
    variable_names: FxHashMap<Local, String>,
    declared: SecondaryMap<Local, Declared>,
    is_read: SecondaryMap<Local, bool>,
    /// The variables whose addresses ASan is to watch.
    guarded: BTreeSet<Local>,
    lines: Lines<'a>,
}

pub(super) fn print(unit: &mut Unit, id: FnId) {
    let (function, name) = (&unit.module.functions[id], unit.function_name(id));
    let sources = unit.options.debug_info.then_some(&unit.program.sources);
    let usage = usage(function);
    let is_guarded = |&local: &Local| {
        unit.options.sanitize_address
            && usage[local].is_addressed
            && !unit.is_empty(function.ty(local))
    };
    let mut printer = Printer {
        guarded: function.locals.keys().filter(is_guarded).collect(),
        variable_names: variable_names(unit, function),
        unit,
        function,
        usage,
        declared: SecondaryMap::with_capacity(function.locals.len()),
        is_read: SecondaryMap::with_capacity(function.locals.len()),
        lines: Lines::new(sources, function.span),
    };
    function.params.iter().for_each(|&param| printer.declared[param] = Declared::AsParameter);
    printer.blocks();
    let top = printer.finish_locals();
    let Printer { lines, variable_names, .. } = printer;
    let declarator =
        unit.declarator(function, &name, |param| format!(" {}", name_of(&variable_names, param)));
    put!(unit.bodies, "\n{}static {declarator} {{{top}{} }}", lines.opening(), lines.text);
}

fn name_of(variable_names: &FxHashMap<Local, String>, local: Local) -> String {
    variable_names.get(&local).cloned().unwrap_or_else(|| local.to_string())
}

/// All variables share the function's scope. Where several have one name each also bears its line, since a debugger
/// would otherwise show one for another.
fn variable_names(unit: &mut Unit, function: &Function) -> FxHashMap<Local, String> {
    if !unit.options.debug_info || function.is_generated() {
        return FxHashMap::default();
    }
    let program = unit.program;
    let variables = || {
        function.locals.iter().filter_map(|(local, info)| match info.role {
            Role::Variable(variable) if !program.names[variable.name].is_empty() => {
                Some((local, &program.names[variable.name], variable.span))
            }
            _ => None,
        })
    };
    let (mut counts, mut taken) = (FxHashMap::<&str, u32>::default(), FxHashSet::default());
    variables().for_each(|(_, name, _)| *counts.entry(name).or_default() += 1);
    function.for_each_input(|operand| match operand {
        Operand::Function(id) => taken.extend(unit.functions[id].clone()),
        Operand::Static(id) => taken.extend(unit.statics[id].clone()),
        _ => {}
    });
    let choose = |(local, name, span): (Local, &str, _)| {
        let plain = (counts[name] == 1).then(|| names::identifier(name));
        let lined = names::variant(name, format_args!("line{}", program.sources.line(span)));
        let free = plain.into_iter().chain([lined]).find(|name| taken.insert(name.clone()));
        (local, free.unwrap_or_else(|| names::variant(name, local)))
    };
    variables().map(choose).collect()
}

impl Printer<'_, '_> {
    pub fn emit(&mut self, statement: fmt::Arguments) {
        self.lines.push(statement);
    }

    /// The name of a local that is about to be written, or to have its address taken.
    pub fn in_frame(&mut self, local: Local) -> String {
        if self.declared[local] == Declared::Nowhere {
            self.declared[local] = Declared::AtTop;
        }
        name_of(&self.variable_names, local)
    }

    pub fn read(&mut self, local: Local) -> String {
        self.is_read[local] = true;
        self.in_frame(local)
    }

    pub fn is_named(&self, local: Local, text: &str) -> bool {
        self.declared[local] != Declared::Nowhere && name_of(&self.variable_names, local) == text
    }

    /// Whether its C type may be a pointer of its own kind.
    pub fn is_variable(&self, local: Local) -> bool {
        matches!(self.function.locals[local].role, Role::Variable(_))
    }

    /// For a local of no bytes, the value is only evaluated.
    pub fn set_local(&mut self, local: Local, value: &str) {
        let ty = self.function.ty(local);
        if self.unit.is_empty(ty) {
            return self.emit(format_args!("{value};"));
        }
        if self.declared[local] != Declared::Nowhere || !self.usage[local].is_single_assignment {
            let name = self.in_frame(local);
            return self.emit(format_args!("{name} = {value};"));
        }
        self.declared[local] = Declared::WhereAssigned;
        // Without the optimiser, only this keeps a temporary out of the frame.
        let is_scalar = self.unit.program.types.is_scalar(ty);
        let in_register = is_scalar && !self.unit.options.optimised && !self.is_variable(local);
        let (class, c_type, name) = (
            if in_register { "register " } else { "" },
            self.unit.local_type(self.function, local, true),
            name_of(&self.variable_names, local),
        );
        self.emit(format_args!("{class}{c_type} {name} = {value};"));
    }

    /// Gives the declarations that open the body, and tells the C compiler which locals are meant to go unread.
    fn finish_locals(&mut self) -> String {
        let mut top = String::new();
        for (local, info) in self.function.locals.iter() {
            if self.declared[local] == Declared::Nowhere || self.unit.is_empty(info.ty) {
                continue;
            }
            let name = name_of(&self.variable_names, local);
            if self.declared[local] == Declared::AtTop {
                let c_type = self.unit.local_type(self.function, local, true);
                top += &format!(" {c_type} {name} = {};", self.unit.zero_initialiser(info.ty));
            }
            if !self.is_read[local] {
                self.emit(format_args!("(void){name};"));
            }
        }
        if self.function.result_flag.is_some() {
            self.emit(format_args!("(void)$owned;"));
        }
        top
    }

    fn blocks(&mut self) {
        let following = |id: BlockId| BlockId::new(id.index() + 1);
        let mut is_target = SecondaryMap::<BlockId, bool>::new();
        for (id, block) in self.function.blocks.iter() {
            let is_switch = matches!(block.terminator, Terminator::Switch { .. });
            for next in block.terminator.successors() {
                is_target[next] |= is_switch || next != following(id);
            }
        }
        for (id, block) in self.function.blocks.iter() {
            if is_target[id] {
                self.lines.locate(block.statements.first().map_or(block.span, |first| first.span));
                self.emit(format_args!("{id}:;"));
            }
            for statement in &block.statements {
                self.lines.locate(statement.span);
                self.statement(&statement.kind);
            }
            self.lines.locate(block.span);
            self.terminator(&block.terminator, following(id));
        }
    }

    fn statement(&mut self, statement: &StatementKind) {
        match *statement {
            StatementKind::Assign(ref to, ref value) => self.assign(to, value),
            StatementKind::Call(ref call) => self.call(call),
            StatementKind::Count(counters, index) => {
                let counter = format!("{}[{index}]", self.unit.static_name(counters));
                if self.unit.has_threads {
                    self.emit(format_args!("__atomic_fetch_add(&{counter}, 1, __ATOMIC_RELAXED);"))
                } else {
                    self.emit(format_args!("{counter}++;"))
                }
            }
            StatementKind::Live(local) => self.mark_scope("unpoison", local),
            StatementKind::Dead(local) => self.mark_scope("poison", local),
            // The verifier has seen to it that there are none.
            StatementKind::Drop { .. }
            | StatementKind::Clone { .. }
            | StatementKind::Note(_)
            | StatementKind::Line => {}
        }
    }

    /// To C every variable lasts as long as its function, so ASan has to be told where its scope ends.
    fn mark_scope(&mut self, verb: &str, local: Local) {
        if self.guarded.contains(&local) {
            let name = self.read(local);
            self.emit(format_args!("asan$${verb}(&{name}, sizeof {name});"));
        }
    }

    fn terminator(&mut self, terminator: &Terminator, following: BlockId) {
        match *terminator {
            Terminator::Goto(next) if next == following => {}
            Terminator::Goto(next) => self.emit(format_args!("goto {next};")),
            Terminator::Branch { condition, then, otherwise } => {
                let (negation, taken, other) =
                    if then == following { ("!", otherwise, then) } else { ("", then, otherwise) };
                if taken != following {
                    let condition = self.operand(condition);
                    self.emit(format_args!("if ({negation}{condition}) {{ goto {taken}; }}"));
                }
                self.terminator(&Terminator::Goto(other), following);
            }
            Terminator::Switch { value, ref cases, otherwise } => {
                let ty = value.ty(self.function);
                let case = |&(case, next): &(i64, BlockId)| {
                    let case = self.unit.integer(ty.wrap(case), nurl_sema::Ty::INT);
                    format!("case {case}: goto {next}; ")
                };
                let cases: String = cases.iter().map(case).collect();
                let value = self.opaque(value);
                self.emit(format_args!(
                    "switch ((i64){value}) {{ {cases}default: goto {otherwise}; }}"
                ));
            }
            Terminator::Return => self.leave(|_, local| Operand::Local(local)),
            Terminator::Resume => self.leave(|function, local| Operand::Zero(function.ty(local))),
            Terminator::Unreachable => self.emit(format_args!("__builtin_unreachable();")),
        }
    }

    fn leave(&mut self, value_of: impl Fn(&Function, Local) -> Operand) {
        let function = self.function;
        self.guarded.clone().into_iter().for_each(|local| self.mark_scope("unpoison", local));
        if let Some(flag) = function.result_flag {
            let flag = self.operand(value_of(function, flag));
            self.emit(format_args!("*$owned = {flag};"));
        }
        if self.unit.is_empty(function.ty(function.result)) {
            return self.emit(format_args!("return;"));
        }
        let result = self.operand(value_of(function, function.result));
        self.emit(format_args!("return {result};"));
    }
}
