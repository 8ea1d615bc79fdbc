//! Compilation units: which one covers an address, and opening it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use gimli::{DebugInfoOffset, UnitOffset, UnitRef, UnitType};

use super::functions::Functions;
use super::lines::Lines;
use super::{DebugInfo, Dwarf, Reader, sections};
use crate::debug_file::path_from_bytes;
use crate::elf::Elf;
use crate::ranges::RangeMap;

pub struct Units<'a> {
    dwarf: Arc<Dwarf<'a>>,
    slots: Vec<Slot<'a>>,
    /// What `.debug_aranges` says.
    listed: OnceLock<Listing>,
    /// What the units that it leaves out say of themselves; clang lists none by default.
    unlisted: OnceLock<RangeMap<usize>>,
}

struct Slot<'a> {
    offset: usize,
    unit: OnceLock<Option<Box<Unit<'a>>>>,
}

struct Listing {
    ranges: RangeMap<usize>,
    has_unit: Vec<bool>,
}

impl<'a> Units<'a> {
    pub fn new(dwarf: Arc<Dwarf<'a>>) -> Self {
        let slots = (dwarf.units().map_while(Result::ok))
            .filter(|header| !matches!(header.type_(), UnitType::Type { .. }))
            .map(|header| Slot { offset: header.offset().0, unit: OnceLock::new() })
            .collect();
        Self { dwarf, slots, listed: OnceLock::new(), unlisted: OnceLock::new() }
    }

    pub fn covering<'s>(
        &'s self,
        address: u64,
        info: &'s DebugInfo<'a>,
    ) -> impl Iterator<Item = &'s Unit<'a>> {
        let listing = self.listed.get_or_init(|| self.read_listing(info));
        let unlisted = std::iter::once(()).flat_map(move |()| {
            self.unlisted.get_or_init(|| self.ask_unlisted(listing, info)).find(address)
        });
        listing.ranges.find(address).chain(unlisted).filter_map(|&index| self.open(index))
    }

    /// The unit that holds an entry, and the entry's place in it.
    pub fn holding(&self, offset: DebugInfoOffset) -> Option<(&Unit<'a>, UnitOffset)> {
        let index = self.slots.partition_point(|slot| slot.offset <= offset.0).checked_sub(1)?;
        let unit = self.open(index)?;
        Some((unit, offset.to_unit_offset(&unit.main.header)?))
    }

    fn open(&self, index: usize) -> Option<&Unit<'a>> {
        let slot = &self.slots[index];
        let open = || {
            let header = self.dwarf.unit_header(DebugInfoOffset(slot.offset)).ok()?;
            Some(Box::new(Unit {
                main: self.dwarf.unit(header).ok()?,
                dwarf: self.dwarf.clone(),
                split: OnceLock::new(),
                lines: OnceLock::new(),
                functions: OnceLock::new(),
            }))
        };
        slot.unit.get_or_init(open).as_deref()
    }

    // Both tables are filled backwards, so that of the units that claim the same folded function
    // the first wins: that is the copy which the linker kept.
    fn read_listing(&self, info: &DebugInfo<'a>) -> Listing {
        let mut has_unit = vec![false; self.slots.len()];
        let mut ranges = Vec::new();
        for header in self.dwarf.debug_aranges.headers().map_while(Result::ok) {
            let offset = header.debug_info_offset().0;
            let Ok(index) = self.slots.binary_search_by_key(&offset, |slot| slot.offset) else {
                continue;
            };
            has_unit[index] = true;
            let listed = header.entries().map_while(Result::ok).map(|entry| span(entry.range()));
            ranges.extend(listed.filter(|range| info.is_live(range)).map(|range| (range, index)));
        }
        Listing { ranges: ranges.into_iter().rev().collect(), has_unit }
    }

    fn ask_unlisted(&self, listing: &Listing, info: &DebugInfo<'a>) -> RangeMap<usize> {
        (0..self.slots.len())
            .rev()
            .filter(|&index| !listing.has_unit[index])
            .filter_map(|index| Some((self.open(index)?.main().unit_ranges().ok()?, index)))
            .flat_map(|(ranges, index)| ranges.map_while(Result::ok).map(move |r| (span(r), index)))
            .filter(|(range, _)| info.is_live(range))
            .collect()
    }
}

pub fn span(range: gimli::Range) -> Range<u64> {
    range.begin..range.end
}

pub struct Unit<'a> {
    dwarf: Arc<Dwarf<'a>>,
    main: gimli::Unit<Reader<'a>>,
    split: OnceLock<Option<Box<Split<'a>>>>,
    lines: OnceLock<Lines<'a>>,
    functions: OnceLock<Functions<'a>>,
}

struct Split<'a> {
    dwarf: Dwarf<'a>,
    unit: gimli::Unit<Reader<'a>>,
}

impl<'a> Unit<'a> {
    /// The unit in the binary, which has the line table even where it is a skeleton.
    pub fn main(&self) -> UnitRef<'_, Reader<'a>> {
        self.main.unit_ref(&self.dwarf)
    }

    /// The unit that has the functions.
    pub fn full(&self, info: &DebugInfo<'a>) -> UnitRef<'_, Reader<'a>> {
        match self.split.get_or_init(|| self.open_split(info).map(Box::new)) {
            Some(split) => split.unit.unit_ref(&split.dwarf),
            None => self.main(),
        }
    }

    pub fn lines(&self, info: &DebugInfo<'a>) -> &Lines<'a> {
        self.lines.get_or_init(|| Lines::read(&self.main, info))
    }

    pub fn functions(&self, info: &DebugInfo<'a>) -> &Functions<'a> {
        self.functions.get_or_init(|| Functions::read(self.full(info), info))
    }

    fn open_split(&self, info: &DebugInfo<'a>) -> Option<Split<'a>> {
        let id = self.main.dwo_id?;
        let unit_in = |dwarf: Dwarf<'a>| {
            let mut unit = (dwarf.units().map_while(Result::ok))
                .filter_map(|header| dwarf.unit(header).ok())
                .find(|unit| unit.dwo_id == Some(id))?;
            unit.copy_relocated_attributes(&self.main);
            Some(Split { dwarf, unit })
        };
        let package = info.package.get_or_init(|| {
            let elf = Elf::open(&info.binary.with_added_extension("dwp"), info.store).ok()?;
            sections::load_package(&elf, info.store).ok()
        });
        if let Some(dwarf) = package.as_ref().and_then(|p| p.find_cu(id, &self.dwarf).ok()?) {
            return unit_in(dwarf);
        }
        let name = self.main().attr_string(self.main.dwo_name().ok()??).ok()?;
        let name = path_from_bytes(name.slice());
        let compiled_in = path_from_bytes(self.main.comp_dir.map_or(&[], |dir| dir.slice()));
        let folder = info.binary.parent()?;
        [compiled_in.join(name), folder.join(name), folder.join(name.file_name()?)]
            .iter()
            .filter_map(|path| Elf::open(path, info.store).ok())
            .find_map(|elf| unit_in(sections::load_split(&elf, info.store, &self.dwarf)))
    }
}
