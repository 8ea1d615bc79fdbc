//! From MIR to operations.

mod calls;
mod control;
mod copies;
mod frame;
mod inlining;
mod places;
mod statics;
mod values;

use cranelift_entity::{EntityRef, SecondaryMap};
use nurl_mir::*;
use nurl_sema::{Program, Ty, Types};
use nurl_syntax::{Span, Symbol};
use rustc_hash::FxHashMap;

use self::frame::Frame;
use crate::code::{self, Image, Op, Shape, Site};
use crate::foreign::{Callable, Signature, Symbols};
use crate::{LoadError, Options};

/// What a program finds in place already.
#[derive(Default)]
pub struct Given {
    /// The address of each static, or 0. Translation fills in the others that the program uses.
    pub statics: SecondaryMap<StaticId, u64>,
    pub functions: FxHashMap<&'static str, u64>,
}

/// One program on its way to an image.
struct Unit<'a> {
    program: &'a Program<'a>,
    types: &'a Types,
    module: &'a Module,
    counts_steps: bool,
    symbols: Symbols,
    ops: Vec<Op>,
    sites: Vec<Site>,
    is_inlined: SecondaryMap<FnId, bool>,
    inlined_at: Vec<Site>,
    entries: SecondaryMap<FnId, usize>,
    /// The calls whose distances are still to be filled in.
    calls: Vec<(usize, FnId)>,
    /// The functions whose addresses are taken.
    callables: FxHashMap<FnId, (&'static Callable, u64)>,
    /// What a foreign declaration may name among the program's own functions.
    exported: FxHashMap<&'a str, FnId>,
    foreign: FxHashMap<FnId, Result<u64, String>>,
    given: &'a mut Given,
    texts: FxHashMap<Symbol, u64>,
    shapes: FxHashMap<Ty, &'static Shape>,
    signatures: FxHashMap<(Vec<Ty>, Ty), &'static Signature>,
    failure: Option<LoadError>,
}

/// How a function gives its result.
#[derive(Clone, Copy)]
enum Exit {
    Return,
    /// In these slots of the frame that it shares with its caller.
    Inlined {
        result: code::Slot,
        flag: Option<code::Slot>,
    },
}

/// One function.
struct Translator<'t, 'a> {
    unit: &'t mut Unit<'a>,
    types: &'a Types,
    function: &'a Function,
    frame: Frame,
    site: Site,
    exit: Exit,
    /// The jumps whose distances are still to be filled in.
    jumps: Vec<(usize, control::Target<'a>)>,
}

/// Gives the program's `main`.
pub fn translate(
    program: &Program,
    module: &Module,
    options: &Options,
    given: &mut Given,
) -> Result<&'static Callable, LoadError> {
    let live = || module.live_functions.iter().map(|&id| (id, &module.functions[id]));
    let main = live().find(|(_, function)| function.origin == Origin::Entry);
    let (main, _) = main.filter(|_| program.main().is_some()).ok_or(LoadError::NoMain)?;
    let libraries = live().filter_map(|(_, function)| match &function.linkage {
        Linkage::Foreign { library, .. } => library.as_deref(),
        _ => None,
    });
    let exported = live().filter(|(_, function)| function.linkage == Linkage::Exported);
    let mut unit = Unit {
        program,
        types: &program.types,
        module,
        counts_steps: options.max_steps.is_some(),
        symbols: Symbols::open(libraries.collect::<std::collections::BTreeSet<_>>()),
        ops: Vec::new(),
        sites: Vec::new(),
        is_inlined: inlining::choose(module),
        inlined_at: Vec::new(),
        entries: SecondaryMap::new(),
        calls: Vec::new(),
        callables: FxHashMap::default(),
        exported: exported.map(|(id, function)| (&*function.symbol, id)).collect(),
        foreign: FxHashMap::default(),
        given,
        texts: FxHashMap::default(),
        shapes: FxHashMap::default(),
        signatures: FxHashMap::default(),
        failure: None,
    };
    for (id, function) in live().filter(|(_, function)| !function.is_foreign()) {
        let frame = Frame::lay_out(unit.types, function, 0)?;
        let site = Site { function: id.index() as u32, file: 0, line: 0, caller: 0 };
        unit.entries[id] = unit.ops.len();
        let (types, exit, jumps) = (unit.types, Exit::Return, Vec::new());
        Translator { unit: &mut unit, types, function, frame, site, exit, jumps }.body();
    }
    unit.function_address(main);
    unit.finish(main)
}

impl Unit<'_> {
    fn finish(mut self, main: FnId) -> Result<&'static Callable, LoadError> {
        self.failure.map_or(Ok(()), Err)?;
        for (at, callee) in self.calls {
            control::aim(&mut self.ops, at, self.entries[callee]);
        }
        let file = |(_, source): (_, &nurl_syntax::SourceFile)| code::File {
            name: source.name.clone(),
            is_library: source.is_library,
        };
        let image = Image {
            ops: self.ops.into(),
            sites: self.sites.into(),
            inlined_at: self.inlined_at.into(),
            functions: self
                .module
                .functions
                .values()
                .map(|function| function.name.clone())
                .collect(),
            files: self.program.sources.iter().map(file).collect(),
            earlier: Image::latest(),
        }
        .publish();
        for (&id, (callable, _)) in &self.callables {
            callable.define(&image.ops[self.entries[id]]);
        }
        Callable::seal().map_err(LoadError::AddressSpace)?;
        Ok(self.callables[&main].0)
    }
}

impl Translator<'_, '_> {
    fn emit(&mut self, op: Op) {
        self.unit.ops.push(op);
        self.unit.sites.push(self.site);
    }

    /// Code with no span of its own counts as part of the line before it.
    fn locate(&mut self, span: Span) {
        if span != Span::NONE {
            let sources = &self.unit.program.sources;
            (self.site.file, self.site.line) = (sources.file_of(span).as_u32(), sources.line(span));
        }
    }

    fn size(&self, ty: Ty) -> u32 {
        self.types.size(ty) as u32
    }

    /// What a value takes in a slot of its own.
    fn slot_size(&self, ty: Ty) -> u32 {
        self.size(ty).next_multiple_of(code::WORD)
    }
}
