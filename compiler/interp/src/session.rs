//! Programs that run one inside another in one process, as a REPL's entries do, and share their globals.

use nurl_mir::{Base, Module, Operand, Origin, Rvalue, StatementKind, StaticId, StaticOrigin};
use nurl_sema::{Program, Ty};
use rustc_hash::FxHashMap;

use crate::translate::Given;
use crate::{LoadError, Loaded, Options};

#[derive(PartialEq, Eq, Hash)]
struct Global {
    file: std::path::PathBuf,
    name: String,
    layout: String,
    is_in_root: bool,
}

#[derive(Default)]
pub struct Session {
    globals: FxHashMap<Global, u64>,
    functions: FxHashMap<&'static str, u64>,
}

extern "C" fn do_nothing() {}

impl Session {
    /// Makes the C function at `address` what a foreign declaration of this name means.
    pub fn provide(&mut self, name: &'static str, address: *const ()) {
        self.functions.insert(name, address as u64);
    }

    /// The root file's global of that name starts again in the next program.
    pub fn forget_global(&mut self, name: &str) {
        self.globals.retain(|global, _| !(global.is_in_root && global.name == name));
    }

    /// A global goes on from where an earlier program left it, unless `layout` now says something else of its type.
    /// The first program is to be [`run`](Loaded::run), and each other [`resume`](Loaded::resume)d.
    pub fn load(
        &mut self,
        program: &Program,
        mut module: Module,
        layout: impl Fn(Ty) -> String,
    ) -> Result<Loaded, LoadError> {
        let identify = |&id: &StaticId| {
            let StaticOrigin::Global(global) = module.statics[id].origin else { return None };
            let (name, (ty, _)) =
                (program.globals[global].name(), program.globals[global].value()?);
            let file = program.sources.file_of(name.span);
            let global = Global {
                file: program.sources[file].path.clone(),
                name: program.names[name.symbol].into(),
                layout: layout(ty),
                is_in_root: file == program.sources.file_of(program.root_span()),
            };
            Some((id, global))
        };
        let globals: Vec<_> = module.live_statics.iter().filter_map(identify).collect();
        let mut given = Given { functions: self.functions.clone(), ..Given::default() };
        for (id, global) in &globals {
            given.statics[*id] = self.globals.get(global).copied().unwrap_or(0);
        }
        skip_initialisers(&mut module, |id| given.statics[id] != 0);
        let loaded = crate::load_with(program, &module, &Options::default(), &mut given)?;
        let placed = globals.into_iter().map(|(id, global)| (global, given.statics[id]));
        self.globals.extend(placed.filter(|&(_, address)| address != 0));
        self.provide("__nurl_start", do_nothing as *const ());
        Ok(loaded)
    }
}

/// Takes the calls that give these globals their first values out of the entry.
fn skip_initialisers(module: &mut Module, has_value: impl Fn(StaticId) -> bool) {
    let entry = module.functions.values_mut().filter(|function| function.origin == Origin::Entry);
    for block in entry.flat_map(|function| function.blocks.values_mut()) {
        let mut results = Vec::new();
        block.statements.retain(|statement| match statement.kind {
            StatementKind::Assign(ref to, Rvalue::Use(Operand::Local(result)))
                if matches!(to.base, Base::Static(id) if has_value(id)) =>
            {
                results.push(result);
                false
            }
            _ => true,
        });
        block.statements.retain(|statement| {
            !matches!(&statement.kind, StatementKind::Call(call) if results.contains(&call.result))
        });
    }
}
