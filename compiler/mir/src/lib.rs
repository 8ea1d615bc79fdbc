//! The lowered form of a NURL program.
//!
//! Moves, drops, checks, closures, tables, unwinding and coverage are all decided here, so that a back end only prints.
//! [`build`] lowers and checks every function of the program's own, whatever the options, and only then removes what
//! nothing reaches.

mod builder;
mod context;
mod coverage;
mod generate;
mod graph;
mod initialisers;
mod insight;
mod ir;
mod library;
mod lower;
mod memory;
mod ownership;
mod partition;
mod passes;
mod print;
pub mod sandbox;
mod verify;

use std::os::unix::ffi::OsStrExt;

use cranelift_entity::{EntityRef, EntitySet};
use nurl_sema::{FuncId, FunctionKind, GlobalId, Program};
use nurl_syntax::flat_name;

pub use coverage::{Coverage, Graph, outline};
pub use insight::{Event, EventKind, Insight};
pub use ir::*;
pub use library::{Crossing, Export, Library};
pub use partition::{Cut, Inlining, Part, Partition};
pub use passes::{Inlined, InlinedSpans};
pub use print::print;
pub use verify::verify;

use self::context::Context;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub coverage: Option<Coverage>,
    /// Keep the program's functions that nothing calls.
    pub keep_all: bool,
    /// Functions to keep, under their plain symbols.
    pub keep: Vec<String>,
    /// Leave each tail call its own frame, for a debugger.
    pub keep_frames: bool,
    /// Give `simd` functions their copies, which are for x86-64 only.
    pub simd_copies: bool,
    /// Take the index checks out of loops, and find what cannot alias.
    pub optimise: bool,
    /// Make a library for a C host, even of a program that has a `main`.
    pub shared: bool,
    /// Refuse a program that reaches any capability but these.
    pub sandbox: Option<Vec<sandbox::Capability>>,
}

impl Options {
    fn keeps(&self, function: &str) -> bool {
        self.keep.iter().any(|name| flat_name(name) == flat_name(function))
    }
}

/// `None` if the program has an error, which is then among its diagnostics.
pub fn build(program: &mut Program, options: &Options) -> Option<Module> {
    lower_all(program, options, false, |build| build.finish())
}

/// Adds the diagnostics that [`build`] would, and leaves the caller to free the work at leisure.
pub fn check(program: &mut Program) -> impl Sized + use<> {
    lower_all(program, &Options::default(), false, |build| (build.context.module, build.knowledge))
}

/// `None` if the program has an error.
pub fn explain(program: &mut Program) -> Option<Vec<Insight>> {
    lower_all(program, &Options::default(), true, |mut build| {
        insight::complete(&mut build.context, build.sketches.unwrap_or_default())
    })
}

fn lower_all<T>(
    program: &mut Program,
    options: &Options,
    sketches: bool,
    finish: impl FnOnce(Build) -> T,
) -> Option<T> {
    // A library's host may recover. In a program, only lowering shows whether anything does.
    let mut unwinds = program.main().is_none() || options.shared;
    while program.declarations_are_sound() {
        // Lowering can lead to more instances, which may change what it has relied on.
        let relied_on = |program: &Program| (program.vtables.len(), program.writes_byte_views);
        let (reported, assumed) = (program.diagnostics.len(), relied_on(program));
        let mut build = Build {
            context: Context::new(program, options, unwinds),
            knowledge: Default::default(),
            initialisers: Vec::new(),
            graphs: Vec::new(),
            counters: 0,
            finished: 0,
            simplified: EntitySet::new(),
            is_finishing: false,
            sketches: sketches.then(Vec::new),
        };
        build.run();
        let is_outdated = build.must_start_again() || relied_on(build.context.program) != assumed;
        // No further attempt would report a faulty declaration again.
        if !is_outdated || !build.context.program.declarations_are_sound() {
            return (!build.context.program.has_errors()).then(|| finish(build));
        }
        unwinds |= build.context.catches;
        program.retract(reported);
    }
    None
}

struct Build<'a, 'p> {
    context: Context<'a, 'p>,
    knowledge: ownership::Knowledge,
    initialisers: Vec<(GlobalId, FuncId)>,
    graphs: Vec<Graph>,
    counters: u32,
    /// The functions before this one have their bodies.
    finished: usize,
    simplified: EntitySet<FnId>,
    /// All that is left to lower is what the entry calls.
    is_finishing: bool,
    /// Only for [`explain`].
    sketches: Option<Vec<insight::Sketch>>,
}

impl Build<'_, '_> {
    fn run(&mut self) {
        self.context.program.roots().to_vec().into_iter().for_each(|root| self.lower(root));
        for global in self.context.program.globals.keys() {
            self.context.initialiser_of(global).into_iter().for_each(|call| self.lower(call));
        }
        self.complete();
        if !self.context.program.has_errors() && !self.must_start_again() {
            self.initialisers = self.context.order_initialisers();
        }
    }

    /// It began on the assumption that nothing recovers.
    fn must_start_again(&self) -> bool {
        self.context.catches && !self.context.unwinds && !self.is_finishing
    }

    /// Each function goes through every pass before the next is lowered, while it is still in the processor's cache.
    fn lower(&mut self, instance: FuncId) {
        for component in self.context.unlowered(instance) {
            if self.must_start_again() {
                return;
            }
            self.context.lower_component(component);
            self.check_lowered();
        }
    }

    /// Gives every function that has been named a checked body. Bodies name glue, and glue names hooks.
    fn complete(&mut self) {
        self.check_lowered();
        while self.finished < self.context.module.functions.len()
            && self.context.program.declarations_are_sound()
            && !self.context.program.has_errors()
            && !self.must_start_again()
        {
            let id = FnId::new(self.finished);
            self.finished += 1;
            match self.context.module.functions[id].origin {
                Origin::Instance(instance) => self.lower(instance),
                Origin::Glue(glue) => {
                    let function = generate::glue(&mut self.context, glue);
                    self.context.module.functions[id] =
                        passes::expand_ownership(&mut self.context, function);
                    self.simplify_early(id);
                    self.check_lowered();
                }
                _ => {}
            }
        }
    }

    fn check_lowered(&mut self) {
        for component in std::mem::take(&mut self.context.lowered) {
            for &instance in &component.members {
                let id = self.context.instance(instance);
                self.count(id);
                passes::fold_flags(&mut self.context.module.functions[id]);
            }
            ownership::check(&mut self.context, &mut self.knowledge, &component);
            if !self.context.program.has_errors() {
                component.members.into_iter().for_each(|instance| self.expand(instance));
            }
        }
    }

    fn expand(&mut self, instance: FuncId) {
        if let Some(sketches) = &mut self.sketches {
            sketches.extend(insight::sketch(&mut self.context, instance));
        }
        let id = self.context.instance(instance);
        let function = self.context.module.take(id);
        let mut function = passes::expand_ownership(&mut self.context, function);
        if !self.context.options.keep_frames {
            passes::loop_tail_calls(self.context.program, id, &mut function);
        }
        self.context.module.functions[id] = function;
        let level = self.context.program.functions[instance].prefixes.simd;
        if self.context.options.simd_copies && level != Simd::None {
            generate::add_simd_copies(&mut self.context, id, level);
        }
        self.simplify_early(id);
    }

    /// Unwind edges have to become branches first, which takes the whole program.
    fn simplify_early(&mut self, id: FnId) {
        if !self.context.unwinds {
            passes::simplify(&mut self.context.module.functions[id]);
            self.simplified.insert(id);
        }
    }

    fn counters(&mut self) -> StaticId {
        self.context.declare_static(StaticOrigin::Counters, "nu.gen.counters".into(), |_| {
            Contents::ZeroedWords(0)
        })
    }

    fn count(&mut self, id: FnId) {
        let function = &self.context.module.functions[id];
        if self.context.options.coverage.is_some()
            && !function.is_generated()
            && !function.is_foreign()
        {
            let counters = self.counters();
            let graph = coverage::instrument(
                self.context.program,
                &mut self.context.module.functions[id],
                counters,
                self.counters,
            );
            self.counters += graph.counter_count();
            self.graphs.push(graph);
        }
    }

    fn finish(mut self) -> Module {
        self.is_finishing = true;
        // The entry names the counters' template, which can be written only once the entry's own callees are counted.
        let coverage = self.context.options.coverage.as_ref().map(|coverage| {
            let template = self.context.declare_static(
                StaticOrigin::CoverageTemplate,
                "nu.gen.coverage".into(),
                |_| Contents::Bytes(Vec::new()),
            );
            (coverage, template, self.counters())
        });
        let args = coverage
            .map(|(_, template, counters)| [Operand::Static(template), Operand::Static(counters)]);
        let entry = self.context.function(Origin::Entry);
        self.context.module.functions[entry] =
            generate::entry(&mut self.context, &self.initialisers, args);
        let exports = self.context.options.shared.then(|| generate::exports(&mut self.context));
        self.complete();
        if let Some((coverage, template, counters)) = coverage {
            self.graphs.extend(outline(self.context.program, false));
            self.graphs.extend(coverage.others.iter().cloned());
            let (module, path) =
                (&mut self.context.module, coverage.data_path.as_os_str().as_bytes());
            module.statics[template].contents =
                Contents::Bytes([&coverage::data_template(&self.graphs), path, b"\0"].concat());
            module.statics[counters].contents =
                Contents::ZeroedWords(self.graphs.iter().map(Graph::counter_count).sum());
            module.coverage_notes = Some(coverage::notes(&self.graphs));
        }
        let kept = self.kept_functions().into_iter().chain(exports.into_iter().flatten());
        let roots: Vec<_> = kept.chain([entry]).collect();
        // The original loops stay, so this changes nothing of what the program reaches.
        if self.context.options.optimise && !self.context.program.has_errors() {
            passes::mark_exclusive(&mut self.context.module);
            let changed = passes::hoist_checks(self.context.program, &mut self.context.module);
            changed.into_iter().for_each(|id| _ = self.simplified.remove(id));
        }
        if self.context.unwinds {
            passes::expand_unwinding(&mut self.context);
        }
        let mut module = Module { unwinds: self.context.unwinds, ..self.context.module };
        let untidy = module.functions.iter_mut().filter(|(id, _)| !self.simplified.contains(*id));
        untidy.for_each(|(_, function)| passes::simplify(function));
        // Before any optimisation, so that no verdict depends on the build mode.
        if let Some(allowed) = &self.context.options.sandbox {
            let errors = sandbox::check(self.context.program, &module, &roots, allowed);
            self.context.program.diagnostics.extend(errors);
        }
        passes::keep_reached(&mut module, roots);
        module
    }

    fn kept_functions(&mut self) -> Vec<FnId> {
        let (options, is_library) = (self.context.options, self.context.program.main().is_none());
        let exports = self.context.module.library.iter().flat_map(|library| &library.exports);
        let mut symbols: rustc_hash::FxHashSet<_> =
            exports.map(|export| export.symbol.clone()).collect();
        let mut kept = Vec::new();
        for instance in self.context.program.roots().to_vec() {
            let (id, source) =
                (self.context.instance(instance), &self.context.program.functions[instance]);
            let is_free = matches!(source.kind, FunctionKind::Source)
                && !source.name.contains('[')
                && Some(instance) != self.context.program.main();
            // A shared library's functions are exported through functions of their own.
            let is_wanted = !options.shared && (is_library || options.keeps(&source.name));
            // Several files may each have a private function of one name.
            let is_exported =
                is_free && (is_wanted || source.is_exported) && symbols.insert(source.name.clone());
            if is_exported {
                self.context.module.functions[id].linkage = Linkage::Exported;
            }
            kept.extend((is_exported || options.keep_all).then_some(id));
        }
        kept
    }
}
