//! The name of a function entry, found through the entries that it refers to.

use std::sync::{Mutex, PoisonError};

use gimli::{Section, UnitOffset, UnitRef};
use rustc_hash::FxHashMap;

use super::units::{Unit, Units};
use super::{DebugInfo, Reader, Value};
use crate::demangle::{demangle, unescape};

/// Compilers chain three entries at most; only damaged data comes near this.
const MAX_REFERENCES: usize = 16;

#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub text: &'a str,
    /// Whether it comes from the linkage name.
    pub is_full: bool,
}

/// Demangled names by the place of their mangled form: few are distinct, and each is costly.
#[derive(Default)]
pub struct Names<'a>(Mutex<FxHashMap<usize, &'a str>>);

impl<'a> DebugInfo<'a> {
    pub(super) fn name_of(&self, unit: &Unit<'a>, entry: UnitOffset) -> Option<Name<'a>> {
        let mut plain = None;
        let mut next = Some((&self.units, unit, entry));
        for _ in 0..MAX_REFERENCES {
            let Some((units, unit, entry)) = next.take() else { break };
            let reader = unit.full(self);
            let mut entries = reader.entries_raw(Some(entry)).ok()?;
            for &specification in entries.read_abbreviation().ok()??.attributes() {
                let value = entries.read_attribute_inline(specification).ok()?.raw_value();
                let text = || reader.attr_string(value).ok().map(|text| text.slice());
                match specification.name() {
                    gimli::DW_AT_linkage_name | gimli::DW_AT_MIPS_linkage_name => {
                        if let Some(mangled) = text_onward(reader, value) {
                            return Some(Name { text: self.demangled(mangled), is_full: true });
                        }
                    }
                    gimli::DW_AT_name => plain = plain.or_else(text),
                    gimli::DW_AT_abstract_origin | gimli::DW_AT_specification => {
                        next = self.follow(value, units, unit);
                    }
                    _ => {}
                }
            }
        }
        let plain = self.store.text(String::from_utf8_lossy(plain?));
        Some(Name { text: self.store.text(unescape(plain)), is_full: false })
    }

    fn follow<'s>(
        &'s self,
        reference: Value<'a>,
        units: &'s Units<'a>,
        unit: &'s Unit<'a>,
    ) -> Option<(&'s Units<'a>, &'s Unit<'a>, UnitOffset)> {
        let (units, offset) = match reference {
            Value::UnitRef(entry) => return Some((units, unit, entry)),
            Value::DebugInfoRef(offset) => (units, offset),
            Value::DebugInfoRefSup(offset) => (self.supplementary.as_ref()?, offset),
            _ => return None,
        };
        units.holding(offset).map(|(unit, entry)| (units, unit, entry))
    }

    /// `mangled` may go on past its NUL.
    fn demangled(&self, mangled: &'a [u8]) -> &'a str {
        let known = || self.names.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = mangled.as_ptr() as usize;
        if let Some(name) = known().get(&key) {
            return name;
        }
        let mangled = &mangled[..memchr::memchr(0, mangled).unwrap_or(mangled.len())];
        let name = self.store.text(demangle(self.store.text(String::from_utf8_lossy(mangled))));
        known().insert(key, name);
        name
    }
}

/// A string and whatever follows it, which is known without reading it.
fn text_onward<'a>(unit: UnitRef<Reader<'a>>, value: Value<'a>) -> Option<&'a [u8]> {
    let offset = match value {
        Value::DebugStrRef(offset) => offset,
        Value::DebugStrOffsetsIndex(index) => unit.string_offset(index).ok()?,
        _ => return unit.attr_string(value).ok().map(|text| text.slice()),
    };
    unit.dwarf.debug_str.reader().slice().get(offset.0..)
}
