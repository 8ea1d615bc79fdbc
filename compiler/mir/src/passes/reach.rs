//! Finds what the program reaches, and gives that its symbols.

use nurl_syntax::flat_name;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::components;
use crate::ir::*;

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
