//! Finds a unit's function entries without decoding the rest, which is nine tenths of it.

use gimli::{Abbreviation, Reader as _, UnitOffset, UnitRef};

use super::Reader;

/// Codes count up from one, so only damaged data goes past this.
const MAX_PLANNED_CODE: usize = 1 << 16;

/// How to get past the entries of one abbreviation.
#[derive(Clone, Copy, Default)]
enum Plan {
    #[default]
    Unknown,
    Function,
    Fixed(u32),
    /// Fixed bytes around one number of variable length, or one expression.
    Around {
        before: u16,
        is_block: bool,
        after: u16,
    },
    Decode,
}

/// Calls `visit` for each function that has code, with the entries' reader at its attributes.
pub fn functions<'a>(
    unit: UnitRef<Reader<'a>>,
    mut visit: impl FnMut(
        UnitOffset,
        &Abbreviation,
        &mut gimli::EntriesRaw<Reader<'a>>,
    ) -> gimli::Result<()>,
) -> gimli::Result<()> {
    let mut input = unit.header.range_from(unit.header.root_offset()..)?;
    let end = unit.header.length_including_self();
    let mut plans = vec![Plan::Fixed(0)];
    while !input.is_empty() {
        let entry = UnitOffset(end - input.len());
        let code = read_number(&mut input)?;
        match plans.get(code).copied().unwrap_or_default() {
            Plan::Fixed(size) => input.skip(size as usize)?,
            Plan::Around { before, is_block, after } => {
                input.skip(before.into())?;
                if is_block {
                    let length = read_number(&mut input)?;
                    input.skip(length)?;
                } else {
                    read_number(&mut input).map(drop).or_else(|_| input.skip_leb128())?;
                }
                input.skip(after.into())?;
            }
            known => {
                let mut entries = unit.entries_raw(Some(entry))?;
                let Some(abbreviation) = entries.read_abbreviation()? else { continue };
                let plan = if let Plan::Unknown = known { plan(abbreviation, unit) } else { known };
                if code < MAX_PLANNED_CODE {
                    plans.resize(plans.len().max(code + 1), Plan::Unknown);
                    plans[code] = plan;
                }
                match plan {
                    Plan::Function => visit(entry, abbreviation, &mut entries)?,
                    _ => entries.skip_attributes(abbreviation.attributes())?,
                }
                input.skip(input.len() - (end - entries.next_offset().0))?;
            }
        }
    }
    Ok(())
}

/// Most are one byte. On failure it has read nothing.
#[inline]
pub fn read_number(input: &mut Reader) -> gimli::Result<usize> {
    let mut rest = *input;
    let number = match rest.read_u8()? {
        small @ ..0x80 => small.into(),
        _ => {
            rest = *input;
            rest.read_uleb128()? as usize
        }
    };
    *input = rest;
    Ok(number)
}

fn plan(abbreviation: &Abbreviation, unit: UnitRef<Reader>) -> Plan {
    let attributes = abbreviation.attributes();
    let is_address = |name| name == gimli::DW_AT_low_pc || name == gimli::DW_AT_ranges;
    if abbreviation.tag() == gimli::DW_TAG_subprogram
        && attributes.iter().any(|a| is_address(a.name()))
    {
        return Plan::Function;
    }
    let size_of = |attributes: &[gimli::AttributeSpecification]| {
        let size: Option<usize> = attributes.iter().map(|a| a.size(&unit.header)).sum();
        u16::try_from(size?).ok()
    };
    if let Some(size) = size_of(attributes) {
        return Plan::Fixed(size.into());
    }
    let around = || {
        let variable = attributes.iter().position(|a| a.size(&unit.header).is_none())?;
        let is_block = match attributes[variable].form() {
            gimli::DW_FORM_exprloc | gimli::DW_FORM_block => true,
            gimli::DW_FORM_udata
            | gimli::DW_FORM_sdata
            | gimli::DW_FORM_addrx
            | gimli::DW_FORM_loclistx
            | gimli::DW_FORM_rnglistx => false,
            _ => return None,
        };
        let (before, after) =
            (size_of(&attributes[..variable])?, size_of(&attributes[variable + 1..])?);
        Some(Plan::Around { before, is_block, after })
    };
    around().unwrap_or(Plan::Decode)
}
