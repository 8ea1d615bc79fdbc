//! GNU C with no undefined behaviour of its own, for gcc and clang.
//!
//! Every definition is `static`, so that it can bear its NURL name, which debuggers show, and have a symbol that
//! starts with `nu.`. Other parts and other programs reach it through an alias.

mod calls;
mod function;
mod header;
mod lines;
mod machine;
mod names;
mod places;
mod scalars;
mod statics;
mod types;
mod vectors;

use cranelift_entity::SecondaryMap;
use nurl_mir::{FnId, Module, Partition, StaticId};
use nurl_sema::Program;
use rustc_hash::FxHashMap;

pub use self::header::header;
pub use self::names::is_known_to_gcc;
use crate::{Options, Subject};

/// What any C compiler is to be given. Columns would be those of the C, and no operation may be fused with another.
pub const FLAGS: &[&str] = &[
    "-std=gnu11",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-stack-protector",
    "-fstack-clash-protection",
    "-fasynchronous-unwind-tables",
    "-gno-column-info",
];

/// What gcc is to be given too: no code is merged with other code, so that each failed check and each access keeps its line.
pub const GCC_FLAGS: &[&str] =
    &["-fno-ipa-icf", "-fno-crossjumping", "-fno-tree-tail-merge", "-fno-tree-ter"];

/// One part of the program, as a translation unit of its own. `#line` directives come with the debug info.
pub fn print(Subject { program, module, partition, part, options }: Subject) -> String {
    let mut unit = Unit {
        program,
        module,
        partition,
        options,
        types: types::Types::default(),
        declarations: String::new(),
        variables: String::new(),
        bodies: String::new(),
        functions: SecondaryMap::new(),
        statics: SecondaryMap::new(),
        foreign_symbols: FxHashMap::default(),
        has_threads: crate::has_threads(module),
    };
    let defined = || part.functions.iter().chain(&part.copies).copied();
    let mut is_named = SecondaryMap::<FnId, bool>::new();
    for id in defined() {
        let callees = module.functions[id].referenced_functions();
        callees.into_iter().for_each(|callee| is_named[callee] |= callee != id);
    }
    defined().for_each(|id| unit.declare_own(id, is_named[id]));
    part.functions.iter().for_each(|&id| unit.publish(id));
    part.statics.iter().for_each(|&id| unit.define_static(id));
    defined().for_each(|id| function::print(&mut unit, id));
    let types = unit.finish_types();
    [include_str!("prelude.h"), &types, "\n", &unit.declarations, &unit.variables, &unit.bodies]
        .concat()
}

struct Unit<'a> {
    program: &'a Program<'a>,
    module: &'a Module,
    partition: &'a Partition,
    options: Options,
    types: types::Types,
    declarations: String,
    variables: String,
    bodies: String,
    /// The identifier of each that has been declared.
    functions: SecondaryMap<FnId, Option<String>>,
    statics: SecondaryMap<StaticId, Option<String>>,
    /// How often each has been declared: files may differ on its type.
    foreign_symbols: FxHashMap<&'a str, u32>,
    /// Coverage counters must then be atomic.
    has_threads: bool,
}

/// With its quotes.
fn string_literal(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len() + 2);
    text.push('"');
    for &byte in bytes {
        match byte {
            // Two question marks could start a trigraph.
            b'"' | b'\\' | b'?' => text.extend(['\\', byte.into()]),
            b'\n' => text += "\\n",
            b' '..=b'~' => text.push(byte.into()),
            _ => text += &format!("\\{byte:03o}"),
        }
    }
    text + "\""
}
