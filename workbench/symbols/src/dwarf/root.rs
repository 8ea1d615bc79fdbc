//! A unit's address ranges from its root entry alone. Opening the unit would also parse all its
//! abbreviations and its table of files.

use std::ops::Range;

use gimli::{DebugAbbrev, DebugAbbrevOffset, LittleEndian, Section, UnitHeader};

use super::units::span;
use super::{Dwarf, Reader, Value};

pub fn ranges<'a>(
    dwarf: &Dwarf<'a>,
    header: UnitHeader<Reader<'a>>,
) -> gimli::Result<Vec<Range<u64>>> {
    let Some(abbreviations) = first_abbreviation(dwarf, &header) else {
        return Ok(dwarf
            .unit_ranges(&dwarf.unit(header)?)?
            .map_while(Result::ok)
            .map(span)
            .collect());
    };
    let root = header.entry(&abbreviations, header.root_offset())?;
    let mut unit = gimli::Unit {
        header,
        abbreviations: abbreviations.into(),
        name: None,
        comp_dir: None,
        low_pc: 0,
        str_offsets_base: gimli::DebugStrOffsetsBase(0),
        addr_base: gimli::DebugAddrBase(0),
        loclists_base: gimli::DebugLocListsBase(0),
        rnglists_base: gimli::DebugRngListsBase(0),
        line_program: None,
        dwo_id: None,
    };
    for attribute in root.attrs() {
        match attribute.value() {
            Value::DebugAddrBase(base) => unit.addr_base = base,
            Value::DebugRngListsBase(base) => unit.rnglists_base = base,
            _ => {}
        }
    }
    if let Some(low) = root.attr_value(gimli::DW_AT_low_pc) {
        unit.low_pc = dwarf.attr_address(&unit, low)?.unwrap_or(0);
    }
    Ok(dwarf.die_ranges(&unit, &root)?.map_while(Result::ok).map(span).collect())
}

/// A table of only the first abbreviation, where that is the root's, as LLVM arranges.
fn first_abbreviation(dwarf: &Dwarf, header: &UnitHeader<Reader>) -> Option<gimli::Abbreviations> {
    let table = dwarf.debug_abbrev.reader().slice().get(header.debug_abbrev_offset().0..)?;
    let end = memchr::memmem::find(table, &[0, 0])? + 2;
    let first =
        DebugAbbrev::new(&table[..end], LittleEndian).abbreviations(DebugAbbrevOffset(0)).ok()?;
    header.entry(&first, header.root_offset()).is_ok().then_some(first)
}
