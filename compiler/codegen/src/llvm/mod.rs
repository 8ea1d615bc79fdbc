//! LLVM IR as text, in the subset that clang 15 and all later versions read.

mod abi;
mod calls;
mod debug;
mod debug_types;
mod function;
mod machine;
mod metadata;
mod places;
mod scalars;
mod shapes;
mod statics;
mod text;

use std::collections::BTreeMap;
use std::rc::Rc;

use nurl_mir::{FnId, Linkage, Module, Part, Partition, StaticId};
use nurl_sema::{Program, Ty};
use nurl_syntax::Symbol;
use rustc_hash::{FxHashMap, FxHashSet};

use self::text::{Escaped, Piece, Value};
use crate::{Options, Subject};

/// More than most programs need; what is not written to costs nothing.
const BYTES_PER_LOCAL: usize = 80;

/// One part of the program, as a module of its own. Its text and its cost depend on nothing outside the part.
pub fn print(Subject { program, module, partition, part, options }: Subject) -> String {
    // Growing would copy all the text so far, into pages that the kernel has to clear first.
    let bodies = part.functions.iter().chain(&part.copies).map(|&id| &module.functions[id]);
    let expected_bytes = bodies.map(|function| function.locals.len() * BYTES_PER_LOCAL).sum();
    let mut unit = Unit {
        program,
        module,
        partition,
        part,
        options,
        text: String::with_capacity(expected_bytes),
        shapes: FxHashMap::default(),
        signatures: FxHashMap::default(),
        strings: FxHashMap::default(),
        functions: FxHashSet::default(),
        statics: FxHashSet::default(),
        intrinsics: BTreeMap::new(),
        metadata: Default::default(),
        debug: Default::default(),
        has_threads: crate::has_threads(module),
    };
    let vendor = if cfg!(target_arch = "x86_64") { "pc" } else { "unknown" };
    put!(unit.text, "target triple = \"{}-{vendor}-linux-gnu\"\n", std::env::consts::ARCH);
    let mut buffers = Default::default();
    part.functions.iter().for_each(|&id| function::print(&mut unit, &mut buffers, id, false));
    part.copies.iter().for_each(|&id| function::print(&mut unit, &mut buffers, id, true));
    part.statics.iter().for_each(|&id| unit.define_static(id));
    unit.finish()
}

struct Unit<'a> {
    program: &'a Program<'a>,
    module: &'a Module,
    partition: &'a Partition,
    part: &'a Part,
    options: Options,
    text: String,
    shapes: FxHashMap<Ty, Option<shapes::Leaves>>,
    signatures: FxHashMap<FnId, Rc<abi::Signature>>,
    strings: FxHashMap<Symbol, u32>,
    /// Those that have been named.
    functions: FxHashSet<FnId>,
    statics: FxHashSet<StaticId>,
    /// The declaration for each name.
    intrinsics: BTreeMap<String, String>,
    metadata: metadata::Metadata,
    debug: debug::DebugInfo,
    /// Coverage counters must then be atomic.
    has_threads: bool,
}

fn escaped(bytes: &[u8]) -> String {
    Escaped(bytes).text()
}

impl<'a> Unit<'a> {
    fn function_name(&mut self, id: FnId) -> Value<'a> {
        self.functions.insert(id);
        Value::Global(&self.module.functions[id].symbol)
    }

    fn finish(mut self) -> String {
        let (module, part) = (self.module, self.part);
        part.statics.iter().for_each(|id| _ = self.statics.remove(id));
        let mut statics = Vec::from_iter(self.statics.drain());
        statics.sort_by_key(|&id| &module.statics[id].symbol);
        statics.into_iter().for_each(|id| self.declare_static(id));

        // A program may declare one C symbol several times, or define it too.
        let defined = part.functions.iter().chain(&part.copies);
        let mut symbols: FxHashSet<_> = defined.map(|&id| &module.functions[id].symbol).collect();
        let mut named = Vec::from_iter(self.functions.drain());
        named.sort_by_key(|&id| (&module.functions[id].symbol, module.functions[id].span));
        for id in named.into_iter().filter(|&id| symbols.insert(&module.functions[id].symbol)) {
            function::declare(&mut self, id);
        }
        for &id in part
            .functions
            .iter()
            .filter(|&&id| module.functions[id].linkage == Linkage::Constructor)
        {
            let (entry, name) = ("{ i32, ptr, ptr }", self.function_name(id));
            put!(
                self.text,
                "@llvm.global_ctors = appending global [1 x {entry}] [{entry} {{ i32 65535, ptr {name}, ptr null }}]"
            );
        }
        self.define_strings();
        self.intrinsics.values().for_each(|declaration| put!(self.text, "declare {declaration}"));
        let attributes = self.common_attributes();
        put!(self.text, "\nattributes #0 = {{ {attributes} }}");
        self.finish_metadata();
        self.text
    }

    /// Profilers unwind through `uwtable`, and probes keep a large frame from jumping the stack's guard page.
    fn common_attributes(&self) -> String {
        let Options { sanitize_address, sanitize_thread, frame_pointers, optimised, .. } =
            self.options;
        let optional = [
            (cfg!(target_arch = "x86_64"), " \"probe-stack\"=\"inline-asm\""),
            (sanitize_address, " sanitize_address"),
            (sanitize_thread, " sanitize_thread"),
            (frame_pointers || !optimised, " \"frame-pointer\"=\"all\""),
            (frame_pointers, " \"disable-tail-calls\"=\"true\""),
        ];
        optional
            .iter()
            .filter(|attribute| attribute.0)
            .fold("nounwind uwtable".into(), |text, attribute| text + attribute.1)
    }
}
