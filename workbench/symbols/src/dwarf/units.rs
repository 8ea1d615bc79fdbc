//! Compilation units: which one covers an address, and opening it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use gimli::{DebugInfoOffset, UnitHeader, UnitOffset, UnitRef, UnitType};

use super::functions::Functions;
use super::lines::Lines;
use super::{Code, DebugInfo, Dwarf, Reader, root, sections};
use crate::debug_file::path_from_bytes;
use crate::elf::Elf;
use crate::ranges::RangeMap;

pub struct Units<'a> {
    dwarf: Arc<Dwarf<'a>>,
    /// `.debug_info`, cut at each unit that `.debug_aranges` lists. Walking every unit's header
    /// would cost a page fault each, which is more than a lookup.
    stretches: Vec<Stretch<'a>>,
    listed: RangeMap<usize>,
    /// What the other units say of themselves, by stretch and place in it. clang lists none.
    unlisted: OnceLock<RangeMap<(usize, usize)>>,
}

struct Stretch<'a> {
    offset: usize,
    first_is_listed: bool,
    slots: OnceLock<Vec<Slot<'a>>>,
}

struct Slot<'a> {
    header: UnitHeader<Reader<'a>>,
    unit: OnceLock<Option<Box<Unit<'a>>>>,
}

// The tables of ranges are filled backwards, so that of the units that claim the same folded
// function the first wins: that is the copy which the linker kept.
impl<'a> Units<'a> {
    pub fn new(dwarf: Arc<Dwarf<'a>>, code: &Code) -> Self {
        let mut listings: Vec<_> = dwarf.debug_aranges.headers().map_while(Result::ok).collect();
        listings.sort_by_key(|listing| listing.debug_info_offset().0);
        let stretch =
            |offset, first_is_listed| Stretch { offset, first_is_listed, slots: OnceLock::new() };
        let (mut stretches, mut ranges) = (vec![stretch(0, false)], Vec::new());
        for same_unit in listings.chunk_by(|a, b| a.debug_info_offset() == b.debug_info_offset()) {
            let entries =
                same_unit.iter().flat_map(|listing| listing.entries().map_while(Result::ok));
            let live = entries.map(|entry| span(entry.range())).filter(|range| code.holds(range));
            ranges.extend(live.map(|range| (range, stretches.len())));
            stretches.push(stretch(same_unit[0].debug_info_offset().0, true));
        }
        let listed = ranges.into_iter().rev().collect();
        Self { dwarf, stretches, listed, unlisted: OnceLock::new() }
    }

    pub fn covering<'s>(
        &'s self,
        address: u64,
        code: &'s Code,
    ) -> impl Iterator<Item = &'s Unit<'a>> {
        let unlisted = std::iter::once(()).flat_map(move |()| {
            self.unlisted.get_or_init(|| self.ask_unlisted(code)).find(address).copied()
        });
        (self.listed.find(address).map(|&stretch| (stretch, 0)).chain(unlisted))
            .filter_map(|(stretch, place)| self.open(self.slots(stretch).get(place)?))
    }

    /// The unit that holds an entry, and the entry's place in it.
    pub fn holding(&self, offset: DebugInfoOffset) -> Option<(&Unit<'a>, UnitOffset)> {
        let slots = self.slots(self.stretches.partition_point(|s| s.offset <= offset.0) - 1);
        let slot =
            slots[..slots.partition_point(|slot| slot.header.offset().0 <= offset.0)].last()?;
        Some((self.open(slot)?, offset.to_unit_offset(&slot.header)?))
    }

    fn slots(&self, stretch: usize) -> &[Slot<'a>] {
        self.stretches[stretch].slots.get_or_init(|| {
            let end = self.stretches.get(stretch + 1).map_or(usize::MAX, |next| next.offset);
            let at = |offset| {
                (offset < end).then(|| self.dwarf.unit_header(DebugInfoOffset(offset)).ok())?
            };
            let next =
                |header: &UnitHeader<_>| at(header.offset().0 + header.length_including_self());
            std::iter::successors(at(self.stretches[stretch].offset), next)
                .filter(|header| !matches!(header.type_(), UnitType::Type { .. }))
                .map(|header| Slot { header, unit: OnceLock::new() })
                .collect()
        })
    }

    fn open<'s>(&self, slot: &'s Slot<'a>) -> Option<&'s Unit<'a>> {
        let open = || {
            Some(Box::new(Unit {
                main: self.dwarf.unit(slot.header).ok()?,
                dwarf: self.dwarf.clone(),
                split: OnceLock::new(),
                lines: OnceLock::new(),
                functions: OnceLock::new(),
            }))
        };
        slot.unit.get_or_init(open).as_deref()
    }

    fn ask_unlisted(&self, code: &Code) -> RangeMap<(usize, usize)> {
        let mut ranges = Vec::new();
        for (index, stretch) in self.stretches.iter().enumerate() {
            let slots = self.slots(index).iter().enumerate();
            for (place, slot) in slots.skip(stretch.first_is_listed.into()) {
                let claimed = root::ranges(&self.dwarf, slot.header).unwrap_or_default();
                let live = claimed.into_iter().filter(|range| code.holds(range));
                ranges.extend(live.map(|range| (range, (index, place))));
            }
        }
        ranges.into_iter().rev().collect()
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

    /// Reads the two tables of a large unit side by side.
    pub fn prepare(&self, info: &DebugInfo<'a>) {
        const WORTH_A_THREAD: usize = 1 << 20;
        if self.lines.get().is_none() && self.main.header.unit_length() > WORTH_A_THREAD {
            std::thread::scope(|scope| {
                // Without the thread, the lookup reads the table itself.
                std::thread::Builder::new().spawn_scoped(scope, || self.lines(info)).ok();
                self.functions(info);
            });
        }
    }

    pub fn lines(&self, info: &DebugInfo<'a>) -> &Lines<'a> {
        self.lines.get_or_init(|| Lines::read(&self.main, &info.code))
    }

    pub fn functions(&self, info: &DebugInfo<'a>) -> &Functions<'a> {
        self.functions.get_or_init(|| Functions::read(self.full(info), &info.code))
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
