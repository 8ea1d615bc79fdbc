//! Frames from DWARF. Every table is built on first use and shared between threads, so one
//! lookup opens one unit and one function. Damaged data ends the table that it is found in.

mod functions;
mod line_program;
mod lines;
mod names;
mod root;
mod sections;
mod skim;
mod units;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use gimli::{EndianSlice, LittleEndian};

use crate::Location;
use crate::debug_file;
use crate::elf::{Elf, Store};
use names::Names;
use units::Units;

type Reader<'a> = EndianSlice<'a, LittleEndian>;
type Dwarf<'a> = gimli::Dwarf<Reader<'a>>;
type Value<'a> = gimli::AttributeValue<Reader<'a>>;

pub struct DebugInfo<'a> {
    store: &'a Store,
    units: Units<'a>,
    supplementary: Option<Units<'a>>,
    names: Names<'a>,
    /// The binary itself, beside which split DWARF is looked for.
    binary: PathBuf,
    package: OnceLock<Option<gimli::DwarfPackage<Reader<'a>>>>,
    code: Code,
}

/// The span of the executable sections. Linkers move what they discard outside it.
struct Code(Range<u64>);

impl Code {
    fn holds(&self, range: &Range<u64>) -> bool {
        range.start < range.end && self.0.contains(&range.start)
    }
}

impl<'a> DebugInfo<'a> {
    pub fn load(binary: &Elf<'a>, debug: &Elf<'a>, store: &'a Store) -> Self {
        let mut dwarf = sections::load(debug, store);
        if let Some(shared) = debug_file::supplementary(debug, store) {
            dwarf.set_sup(sections::load(&shared, store));
        }
        let code = Code(sections::code_span(binary));
        Self {
            store,
            supplementary: dwarf.sup.clone().map(|shared| Units::new(shared, &code)),
            units: Units::new(dwarf.into(), &code),
            names: Names::default(),
            binary: binary.path.canonicalize().unwrap_or_else(|_| binary.path.clone()),
            package: OnceLock::new(),
            code,
        }
    }

    /// Appends the frames at the address, innermost first. Returns whether the outermost has its
    /// full name; where not, the symbol table knows better.
    pub fn locate(&self, address: u64, out: &mut Vec<Location<'a>>) -> bool {
        let mut line_only = None;
        for unit in self.units.covering(address, &self.code) {
            unit.prepare(self);
            let innermost = unit.lines(self).find(address, unit, self.store);
            if let Some(function) = unit.functions(self).find(address) {
                return function.locate(address, innermost.unwrap_or_default(), unit, self, out);
            }
            line_only = line_only.or(innermost);
        }
        out.extend(line_only);
        false
    }
}
