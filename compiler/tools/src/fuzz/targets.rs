//! Which functions of a file are safe to call with any arguments.

use std::collections::HashSet;
use std::path::Path;

use nurl_driver::{BuildError, Compiled};
use nurl_mir::sandbox::{Reach, foreign_functions};
use nurl_mir::{FnId, Module, Operand, Origin};
use nurl_sema::Function;

use super::{Settings, sides::MARK};
use crate::arguments::{Callee, Shapes};
use crate::entry::function_called;

#[derive(Default)]
pub struct Targets {
    pub shapes: Shapes,
    pub callees: Vec<Callee>,
    /// Each with the reason.
    pub skipped: Vec<(String, String)>,
}

impl Targets {
    /// The module must have all of the program's functions.
    pub fn of(compiled: &Compiled, file: &Path, settings: &Settings) -> Result<Self, BuildError> {
        let (program, module) = (compiled.program, compiled.module);
        let root = program.sources.file_of(program.root_span());
        let is_wanted =
            |it: &&Function| program.sources.file_of(it.span) == root && it.name != "main";
        let mut functions = Vec::new();
        for name in &settings.functions {
            functions.push(function_called(program, file, name)?);
        }
        if functions.is_empty() {
            functions
                .extend(program.roots().iter().map(|&id| &program.functions[id]).filter(is_wanted));
        }
        let mut targets = Self::default();
        for function in functions {
            let is_it = |&id: &FnId| match module.functions[id].origin {
                Origin::Instance(instance) => std::ptr::eq(&program.functions[instance], function),
                _ => false,
            };
            let start = module.functions.keys().filter(is_it).collect();
            let callee = match outside_call(module, start).filter(|_| !settings.allows_effects) {
                Some(foreign) => {
                    Err(format!("it can reach outside the process, through `{foreign}`"))
                }
                None => targets.shapes.callee(program, function),
            };
            match callee {
                Ok(callee) => targets.callees.push(callee),
                Err(reason) => targets.skipped.push((function.name.clone(), reason)),
            }
        }
        Ok(targets)
    }

    /// A case is the number of a function, then its arguments.
    pub fn harness(&self) -> String {
        let arm = |(number, callee): (usize, &Callee)| {
            let count = callee.params.len();
            let ((bindings, call), changes) =
                (callee.call(&self.shapes, count), callee.show_changes(count));
            format!("{number} → {{\n{bindings}( _harness_show {call} )\n{changes}}}\n")
        };
        let arms: String = self.callees.iter().enumerate().map(arm).collect();
        let cases = format!("?? ( _harness_integer ) {{\n{arms}_ → {{}}\n}}");
        format!(
            "{}@ _harness → v {{\n( _harness_fork_cases `{MARK}` )\n{cases}\n}}\n",
            self.shapes.makers()
        )
    }
}

/// A C function that can be reached, and may touch files, the network or other processes.
fn outside_call(module: &Module, mut pending: Vec<FnId>) -> Option<&str> {
    let mut seen: HashSet<_> = pending.iter().copied().collect();
    while let Some(id) = pending.pop() {
        let function = &module.functions[id];
        let is_harmless = matches!(function.origin, Origin::Runtime(_))
            || foreign_functions().get(&*function.name) == Some(&Reach::Inside);
        if function.is_foreign() && !is_harmless {
            return Some(&function.name);
        }
        function.for_each_input(|operand| {
            let named: Vec<_> = match operand {
                Operand::Static(table) => module.statics[table].referenced_functions().collect(),
                _ => operand.function().into_iter().collect(),
            };
            pending.extend(named.into_iter().filter(|&next| seen.insert(next)));
        });
    }
    None
}
