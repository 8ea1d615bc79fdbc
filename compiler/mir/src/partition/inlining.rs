//! Decides what may be inlined before the program is cut, so that every cut optimises as one module does.

use cranelift_entity::{EntityRef, SecondaryMap};
use nurl_sema::Program;

use crate::graph::components;
use crate::ir::*;

// Sizes are roughly machine instructions, with what is inlined and without the cold paths.

/// No more than a call costs.
const TINY: usize = 8;
/// About the most that LLVM inlines at several places.
const SMALL: usize = 70;
/// Inlining a function that takes a closure lets the closure be inlined too.
const SMALL_WITH_CLOSURE: usize = 150;
/// Beside `malloc` or `free`, a call costs little.
const SMALL_WITH_ALLOCATION: usize = 12;
/// For a function with one call, which is in a loop.
const CALLED_ONCE: usize = 400;
/// LLVM's time grows faster than a function does, so one of this size takes in no more of those.
const FULL: usize = 1500;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inlining {
    /// Also in an unoptimised build.
    Always,
    /// The optimiser chooses at each call.
    Allowed,
    /// The optimiser chooses, but only in the part that defines it.
    #[default]
    AtHome,
    Never,
}

/// What the plan knows of one function.
#[derive(Clone, Default)]
pub(super) struct Node {
    pub inlining: Inlining,
    /// Those with a body that it names, directly or through a table.
    pub references: Vec<Reference>,
    pub statics: Vec<StaticId>,
    /// How much there is to compile, cold paths and what is inlined included.
    pub weight: usize,
    pub uses: u32,
    /// A `simd` function reaches it.
    pub is_under_simd: bool,
    pub repeats: bool,
    /// One function that stands for the cycle of calls that it is in.
    pub cycle: Option<FnId>,
    size: usize,
    allocates: bool,
    is_planned: bool,
    /// It was named before it was planned, so a cycle of calls goes through it.
    closes_cycle: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Reference {
    pub function: FnId,
    site: Site,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Site {
    Cold,
    Plain,
    InLoop,
    /// Its address is taken.
    Value,
}

impl Node {
    /// Whether each part that names it gets a copy.
    pub fn is_copied(&self) -> bool {
        matches!(self.inlining, Inlining::Always | Inlining::Allowed)
    }
}

pub(super) type Plan = SecondaryMap<FnId, Node>;

pub(super) fn plan(module: &Module, program: &Program, optimised: bool) -> Plan {
    let mut plan = Plan::with_capacity(module.functions.len());
    for id in module.defined() {
        let node = measure(module, &module.functions[id]);
        node.references.iter().for_each(|reference| plan[reference.function].uses += 1);
        plan[id] = Node { uses: plan[id].uses, ..node };
    }
    mark_simd(module, &mut plan);
    let callees = |id: FnId| plan[id].references.iter().map(|edge| edge.function).collect();
    for mut component in components(module.defined(), callees) {
        // The lightest first, so that a cycle is broken at a function which is not worth inlining.
        component.members.sort_by_key(|&id| (plan[id].size, &module.functions[id].symbol));
        let cycle = component.is_cyclic.then_some(component.members[0]);
        for id in component.members {
            plan[id].cycle = cycle;
            if optimised {
                absorb_callees(module, program, &mut plan, id);
            }
            let function = &module.functions[id];
            plan[id].inlining = required(program, function).unwrap_or_else(|| {
                if optimised { chosen(program, function, &plan[id]) } else { Inlining::AtHome }
            });
            plan[id].is_planned = true;
            plan[id].repeats |= component.is_cyclic;
        }
    }
    plan
}

fn required(program: &Program, function: &Function) -> Option<Inlining> {
    let is_main = program.main().is_some_and(|main| function.origin == Origin::Instance(main));
    if function.attributes.cold || function.attributes.features != Simd::None || is_main {
        return Some(Inlining::Never);
    }
    function.attributes.inline.then_some(Inlining::Always)
}

fn chosen(program: &Program, function: &Function, node: &Node) -> Inlining {
    let limit = match () {
        _ if takes_closure(program, function) && !function.is_generated() => SMALL_WITH_CLOSURE,
        _ if node.allocates && !function.is_own(program) => SMALL_WITH_ALLOCATION,
        _ => SMALL,
    };
    match () {
        // One that only fails has no size.
        _ if node.size == 0 => Inlining::Never,
        _ if node.size > limit && !node.is_under_simd => Inlining::Never,
        _ if node.size > limit || node.closes_cycle => Inlining::AtHome,
        _ if node.weight <= TINY => Inlining::Always,
        _ => Inlining::Allowed,
    }
}

fn takes_closure(program: &Program, function: &Function) -> bool {
    function.params.iter().any(|&param| program.types.is_closure(function.ty(param)))
}

/// Adds what may be inlined into `id` to its size.
fn absorb_callees(module: &Module, program: &Program, plan: &mut Plan, id: FnId) {
    let caller = &module.functions[id];
    for index in 0..plan[id].references.len() {
        let Reference { function: callee, site } = plan[id].references[index];
        if !plan[callee].is_planned {
            plan[callee].closes_cycle = true;
            continue;
        }
        let function = &module.functions[callee];
        let is_often_called =
            matches!(site, Site::InLoop | Site::Value) || plan[id].cycle.is_some();
        if plan[callee].inlining == Inlining::Never
            && plan[callee].uses == 1
            && site != Site::Cold
            && (is_often_called && function.is_own(program) || takes_closure(program, function))
            && (1..=CALLED_ONCE).contains(&plan[callee].size)
            && plan[id].size < FULL
            && !plan[callee].closes_cycle
            && !caller.attributes.inline
            && required(program, function).is_none()
        {
            plan[callee].inlining = Inlining::Allowed;
        }
        if plan[callee].is_copied() {
            let Node { size, weight, allocates, repeats, .. } = plan[callee];
            let node = &mut plan[id];
            node.weight = node.weight.saturating_add(weight).saturating_sub(CALL);
            if site != Site::Cold {
                node.size = node.size.saturating_add(size).saturating_sub(CALL).max(1);
                node.allocates |= allocates;
                node.repeats |= repeats;
            }
        }
    }
}

fn mark_simd(module: &Module, plan: &mut Plan) {
    let is_copy = |&id: &FnId| module.functions[id].attributes.features != Simd::None;
    let mut pending: Vec<_> = module.defined().filter(is_copy).collect();
    while let Some(id) = pending.pop() {
        if !module.functions[id].attributes.cold
            && !std::mem::replace(&mut plan[id].is_under_simd, true)
        {
            pending.extend(plan[id].references.iter().map(|reference| reference.function));
        }
    }
}

/// What a call costs its caller.
const CALL: usize = 3;

/// The function by itself.
fn measure(module: &Module, function: &Function) -> Node {
    let mut node = Node::default();
    for (block, site) in function.blocks.values().zip(sites(module, function)) {
        let mut cost = usize::from(!matches!(block.terminator, Terminator::Goto(_)));
        for statement in &block.statements {
            let mut called = None;
            cost += match &statement.kind {
                StatementKind::Call(call) => {
                    if let Callee::Function(id) = call.callee {
                        called = Some(id);
                        node.allocates |= site != Site::Cold && is_allocator(&module.functions[id]);
                    }
                    CALL
                }
                StatementKind::Assign(to, value) => match value {
                    Rvalue::Read(from) | Rvalue::Take(from, _) | Rvalue::Bits(from) => {
                        usize::from(to.is_indirect()) + usize::from(from.is_indirect())
                    }
                    Rvalue::Binary(..) | Rvalue::Not(_) | Rvalue::Machine(..) => 1,
                    _ => usize::from(to.is_indirect()),
                },
                StatementKind::Count(..) => 1,
                _ => 0,
            };
            statement.kind.for_each_input(|operand| match operand {
                Operand::Function(id) if !module.functions[id].is_foreign() => {
                    let site = if called == Some(id) { site } else { Site::Value };
                    node.references.push(Reference { function: id, site });
                }
                Operand::Static(id) if node.statics.last() != Some(&id) => {
                    node.statics.push(id);
                    // A table's functions are not inlined where it is named.
                    let entries = module.statics[id].referenced_functions();
                    let entries = entries.filter(|&entry| !module.functions[entry].is_foreign());
                    node.references
                        .extend(entries.map(|function| Reference { function, site: Site::Cold }));
                }
                _ => {}
            });
        }
        node.weight += cost;
        node.repeats |= site == Site::InLoop;
        node.size += if site == Site::Cold { 0 } else { cost };
    }
    node
}

fn is_allocator(function: &Function) -> bool {
    function.is_foreign() && matches!(&*function.symbol, "malloc" | "calloc" | "realloc" | "free")
}

/// What a call in each block is. The blocks are in reverse postorder.
fn sites(module: &Module, function: &Function) -> Vec<Site> {
    let mut sites = vec![Site::Plain; function.blocks.len()];
    let mut loop_start = usize::MAX;
    for (id, block) in function.blocks.iter().rev() {
        let calls_cold = |statement: &Statement| {
            matches!(&statement.kind, StatementKind::Call(call)
                if matches!(call.callee, Callee::Function(id) if module.functions[id].attributes.cold))
        };
        let mut only_fails = !matches!(block.terminator, Terminator::Return);
        for next in block.terminator.successors() {
            only_fails &= next > id && sites[next.index()] == Site::Cold;
            loop_start = if next <= id { loop_start.min(next.index()) } else { loop_start };
        }
        let is_slow_path = block.kind == BlockKind::Cleanup
            || block.statements.iter().any(calls_cold)
                && matches!(block.terminator, Terminator::Goto(_))
                && id != Function::ENTRY;
        sites[id.index()] = match () {
            _ if only_fails || is_slow_path => Site::Cold,
            _ if loop_start <= id.index() => Site::InLoop,
            _ => Site::Plain,
        };
    }
    sites
}
