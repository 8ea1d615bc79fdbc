//! Finds what the program reaches, and gives that its symbols.

use nurl_syntax::flat_name;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::components;
use crate::ir::*;

impl Operand {
    pub fn function(self) -> Option<FnId> {
        if let Operand::Function(id) = self { Some(id) } else { None }
    }
}

impl Static {
    pub fn referenced_functions(&self) -> impl Iterator<Item = FnId> {
        let entries =
            if let Contents::Table(entries) = &self.contents { &entries[..] } else { &[] };
        entries.iter().filter_map(|entry| entry.function())
    }
}

impl Function {
    pub fn for_each_input(&self, mut visit: impl FnMut(Operand)) {
        self.statements().for_each(|statement| statement.kind.for_each_input(&mut visit));
    }

    /// Once for each place that names one.
    pub fn referenced_functions(&self) -> Vec<FnId> {
        let mut found = Vec::new();
        self.for_each_input(|operand| found.extend(operand.function()));
        found
    }
}

impl Module {
    /// Leaves an empty function in its place for a while.
    pub(crate) fn take(&mut self, id: FnId) -> Function {
        let Function { origin, span, .. } = self.functions[id];
        std::mem::replace(
            &mut self.functions[id],
            Function::declared(origin, String::new(), span, nurl_sema::Ty::VOID),
        )
    }
}

pub(crate) fn keep_reached(module: &mut Module, roots: Vec<FnId>) {
    let (mut statics, mut seen) = (Vec::new(), FxHashSet::default());
    let successors = |id: FnId| {
        let mut found = Vec::new();
        module.functions[id].for_each_input(|operand| match operand {
            Operand::Function(callee) => found.push(callee),
            Operand::Static(id) if seen.insert(id) => {
                statics.push(id);
                found.extend(module.statics[id].referenced_functions());
            }
            _ => {}
        });
        found
    };
    module.live_functions =
        components(roots, successors).into_iter().flat_map(|component| component.members).collect();
    module.live_statics = statics;
    name_symbols(module);
}

/// `nu.` keeps NURL's names apart from C's, and `nu.gen.` marks what the compiler wrote.
fn name_symbols(module: &mut Module) {
    let mut uses = FxHashMap::<String, u32>::default();
    let mut unique = |symbol: String| {
        // To a linker, `@` starts a symbol's version.
        let symbol = symbol.replace('@', "fn");
        let count = uses.entry(symbol.clone()).or_default();
        *count += 1;
        if *count == 1 { symbol } else { format!("{symbol}#{count}") }
    };
    for &id in &module.live_functions {
        let function = &mut module.functions[id];
        function.symbol = match (&function.linkage, function.is_generated()) {
            (Linkage::Exported | Linkage::Foreign { .. }, _) => flat_name(&function.name),
            (_, true) => unique(format!("nu.gen.{}", function.name)),
            (_, false) => unique(format!("nu.{}", function.name)),
        };
    }
    for &id in &module.live_statics {
        module.statics[id].symbol = unique(std::mem::take(&mut module.statics[id].symbol));
    }
}
