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

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use nurl_mir::{FnId, Linkage, Module, Part, Partition, StaticId};
use nurl_sema::{Program, Ty};
use nurl_syntax::Symbol;
use rustc_hash::{FxHashMap, FxHashSet};

pub use crate::Options;

/// One part of the program, as a module of its own.
pub fn print(
    program: &Program,
    module: &Module,
    partition: &Partition,
    part: &Part,
    options: &Options,
) -> String {
    let mut unit = Unit {
        program,
        module,
        partition,
        options,
        text: String::new(),
        shapes: FxHashMap::default(),
        strings: FxHashMap::default(),
        functions: SecondaryMap::new(),
        statics: SecondaryMap::new(),
        intrinsics: BTreeSet::new(),
        metadata: Default::default(),
        debug: Default::default(),
        has_threads: crate::has_threads(module),
    };
    put!(unit.text, "target triple = \"{}\"\n", options.target_triple);
    part.functions.iter().for_each(|&id| function::print(&mut unit, id, false));
    part.copies
        .iter()
        .filter(|_| options.optimised)
        .for_each(|&id| function::print(&mut unit, id, true));
    part.statics.iter().for_each(|&id| unit.define_static(id));
    unit.finish(part)
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Mention {
    #[default]
    None,
    Named,
    Defined,
}

struct Unit<'a> {
    program: &'a Program<'a>,
    module: &'a Module,
    partition: &'a Partition,
    options: &'a Options,
    text: String,
    shapes: FxHashMap<Ty, shapes::Shape>,
    strings: FxHashMap<Symbol, usize>,
    functions: SecondaryMap<FnId, Mention>,
    statics: SecondaryMap<StaticId, Mention>,
    /// Their declarations.
    intrinsics: BTreeSet<String>,
    metadata: metadata::Metadata,
    debug: debug::DebugInfo,
    /// Coverage counters must then be atomic.
    has_threads: bool,
}

/// Bytes between the quotes of a name or string.
fn escaped(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for &byte in bytes {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.push(byte.into()),
            _ => text += &format!("\\{byte:02X}"),
        }
    }
    text
}

fn global(symbol: &str) -> String {
    format!("@\"{}\"", escaped(symbol.as_bytes()))
}

impl Unit<'_> {
    fn function_name(&mut self, id: FnId) -> String {
        if self.functions[id] == Mention::None {
            self.functions[id] = Mention::Named;
        }
        global(&self.module.functions[id].symbol)
    }

    fn finish(mut self, part: &Part) -> String {
        let module = self.module;
        for &id in &module.live_statics {
            if self.statics[id] == Mention::Named {
                self.declare_static(id);
            }
        }
        // A program may declare one C symbol several times, or define it too.
        let defined =
            module.live_functions.iter().filter(|&&id| self.functions[id] == Mention::Defined);
        let mut symbols: FxHashSet<_> = defined.map(|&id| &module.functions[id].symbol).collect();
        for &id in &module.live_functions {
            if self.functions[id] == Mention::Named && symbols.insert(&module.functions[id].symbol)
            {
                function::declare(&mut self, id);
            }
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
        self.intrinsics.iter().for_each(|declaration| put!(self.text, "declare {declaration}"));
        let attributes = self.common_attributes();
        put!(self.text, "\nattributes #0 = {{ {attributes} }}");
        self.finish_metadata();
        self.text
    }

    /// Profilers unwind through `uwtable`, and probes keep a large frame from jumping the stack's guard page.
    fn common_attributes(&self) -> String {
        let Options { sanitize_address, sanitize_thread, frame_pointers, optimised, .. } =
            *self.options;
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
