//! A unit's functions, and the calls inlined into each.

use std::ops::Range;
use std::sync::OnceLock;

use gimli::{Abbreviation, EntriesRaw, UnitOffset, UnitRef};

use super::lines::Position;
use super::names::Name;
use super::units::{Unit, span};
use super::{Code, DebugInfo, Reader, Value, skim};
use crate::Location;
use crate::ranges::RangeMap;

pub struct Functions<'a> {
    functions: Vec<Function<'a>>,
    by_address: RangeMap<usize>,
    has_overloads: bool,
}

impl<'a> Functions<'a> {
    pub fn read(unit: UnitRef<Reader<'a>>, code: &Code) -> Self {
        let (mut functions, mut by_address) = (Vec::new(), Vec::new());
        let mut ranges = Vec::new();
        let scanned = skim::functions(unit, |entry, abbreviation, entries| {
            read_scope(entries, abbreviation, unit, &mut ranges)?;
            ranges.retain(|range| code.holds(range));
            if !ranges.is_empty() {
                by_address.extend(ranges.drain(..).map(|range| (range, functions.len())));
                functions.push(Function { entry, body: OnceLock::new() });
            }
            Ok(())
        });
        scanned.ok();
        Self {
            functions,
            by_address: by_address.into_iter().collect(),
            has_overloads: has_overloads(unit),
        }
    }

    pub fn find(&self, address: u64) -> Option<&Function<'a>> {
        self.by_address.find(address).next().map(|&index| &self.functions[index])
    }
}

pub struct Function<'a> {
    entry: UnitOffset,
    body: OnceLock<Box<Body<'a>>>,
}

#[derive(Default)]
struct Body<'a> {
    name: OnceLock<Option<Name<'a>>>,
    /// In depth-first order.
    calls: Vec<InlinedCall<'a>>,
    ranges: Vec<Range<u64>>,
}

struct InlinedCall<'a> {
    entry: UnitOffset,
    name: OnceLock<Option<Name<'a>>>,
    site: Position,
    /// Its part of `Body::ranges`.
    ranges: Range<usize>,
    /// The first call that is not inside this one.
    next_outside: usize,
}

impl<'a> Function<'a> {
    /// See [`DebugInfo::locate`].
    pub fn locate(
        &self,
        address: u64,
        innermost: Location<'a>,
        unit: &Unit<'a>,
        info: &DebugInfo<'a>,
        out: &mut Vec<Location<'a>>,
    ) -> bool {
        let body = self.body.get_or_init(|| {
            let mut body = Box::<Body>::default();
            body.read(unit.full(info), self.entry).ok();
            body
        });
        let outermost = *body.name.get_or_init(|| info.name_of(unit, self.entry));
        let named = |at: Location<'a>, name: Option<Name<'a>>| Location {
            function: name.map(|name| name.text),
            ..at
        };
        let first = out.len();
        let mut caller = outermost;
        for call in body.calls_at(address) {
            out.push(named(unit.lines(info).resolve(call.site, unit, info.store), caller));
            caller = *call.name.get_or_init(|| info.name_of(unit, call.entry));
        }
        out.push(named(innermost, caller));
        out[first + 1..].iter_mut().for_each(|location| location.inlined = true);
        out[first..].reverse();
        outermost.is_some_and(|name| name.is_full || !unit.functions(info).has_overloads)
    }
}

impl<'a> Body<'a> {
    /// Outermost first.
    fn calls_at(&self, address: u64) -> impl Iterator<Item = &InlinedCall<'a>> {
        let (mut index, mut end) = (0, self.calls.len());
        std::iter::from_fn(move || {
            while index < end {
                let call = &self.calls[index];
                if self.ranges[call.ranges.clone()].iter().any(|range| range.contains(&address)) {
                    (index, end) = (index + 1, call.next_outside);
                    return Some(call);
                }
                index = call.next_outside;
            }
            None
        })
    }

    fn read(&mut self, unit: UnitRef<Reader<'a>>, function: UnitOffset) -> gimli::Result<()> {
        let mut entries = unit.entries_raw(Some(function))?;
        let mut open_calls: Vec<(isize, usize)> = Vec::new();
        let mut nested_function: Option<isize> = None;
        loop {
            let (entry, depth) = (entries.next_offset(), entries.next_depth());
            while let Some((_, call)) = open_calls.pop_if(|(opened_at, _)| *opened_at >= depth) {
                self.calls[call].next_outside = self.calls.len();
            }
            nested_function.take_if(|opened_at| *opened_at >= depth);
            if depth <= 0 && entry != function {
                return Ok(());
            }
            let Some(abbreviation) = entries.read_abbreviation()? else { continue };
            if abbreviation.tag() == gimli::DW_TAG_subprogram && entry != function {
                nested_function.get_or_insert(depth);
            }
            if abbreviation.tag() != gimli::DW_TAG_inlined_subroutine || nested_function.is_some() {
                entries.skip_attributes(abbreviation.attributes())?;
                continue;
            }
            let first_range = self.ranges.len();
            let site = read_scope(&mut entries, abbreviation, unit, &mut self.ranges)?;
            open_calls.push((depth, self.calls.len()));
            self.calls.push(InlinedCall {
                entry,
                name: OnceLock::new(),
                site,
                ranges: first_range..self.ranges.len(),
                next_outside: self.calls.len() + 1,
            });
        }
    }
}

/// Whether a plain name leaves out something, such as a namespace, that the symbol has.
fn has_overloads(unit: UnitRef<Reader>) -> bool {
    let language = unit.entry(unit.header.root_offset()).ok();
    matches!(
        language.and_then(|root| root.attr_value(gimli::DW_AT_language)),
        Some(Value::Language(
            gimli::DW_LANG_Rust
                | gimli::DW_LANG_C_plus_plus
                | gimli::DW_LANG_C_plus_plus_03
                | gimli::DW_LANG_C_plus_plus_11
                | gimli::DW_LANG_C_plus_plus_14
                | gimli::DW_LANG_C_plus_plus_17
                | gimli::DW_LANG_C_plus_plus_20
        ))
    )
}

/// Reads an entry's attributes: appends its address ranges, and returns its call site.
fn read_scope<'a>(
    entries: &mut EntriesRaw<Reader<'a>>,
    abbreviation: &Abbreviation,
    unit: UnitRef<Reader<'a>>,
    ranges: &mut Vec<Range<u64>>,
) -> gimli::Result<Position> {
    let (mut low, mut high, mut size, mut site) = (None, None, None, Position::default());
    for &specification in abbreviation.attributes() {
        let attribute = entries.read_attribute_inline(specification)?;
        let number = || attribute.udata_value().map(|number| number as u32);
        match specification.name() {
            gimli::DW_AT_low_pc => low = unit.attr_address(attribute.raw_value())?,
            gimli::DW_AT_high_pc => match attribute.udata_value() {
                Some(bytes) => size = Some(bytes),
                None => high = unit.attr_address(attribute.raw_value())?,
            },
            gimli::DW_AT_ranges => {
                if let Some(list) = unit.attr_ranges(attribute.value())? {
                    ranges.extend(list.map_while(Result::ok).map(span));
                }
            }
            gimli::DW_AT_call_file => site.file = number(),
            gimli::DW_AT_call_line => site.line = number().unwrap_or(0),
            gimli::DW_AT_call_column => site.column = number().unwrap_or(0),
            _ => {}
        }
    }
    ranges.extend(low.and_then(|low| Some(low..high.or_else(|| low.checked_add(size?))?)));
    Ok(site)
}
