//! Loads the DWARF sections that lookups need.

use std::convert::Infallible;
use std::ops::Range;

use gimli::{LittleEndian, SectionId};
use object::{CompressionFormat, Object, ObjectSection, SectionKind};

use super::{Dwarf, Reader};
use crate::elf::{Elf, Store};

/// Location lists, a large part of debug info, are never decompressed.
const NEEDED: [SectionId; 10] = [
    SectionId::DebugInfo,
    SectionId::DebugAbbrev,
    SectionId::DebugAddr,
    SectionId::DebugAranges,
    SectionId::DebugStr,
    SectionId::DebugLine,
    SectionId::DebugLineStr,
    SectionId::DebugStrOffsets,
    SectionId::DebugRanges,
    SectionId::DebugRngLists,
];

/// Compressed bytes.
const WORTH_A_THREAD: u64 = 64 << 10;

pub fn load<'a>(elf: &Elf<'a>, store: &'a Store) -> Dwarf<'a> {
    let section = read_all(elf, store, |id| Some(id.name()));
    let Ok(dwarf) = Dwarf::load(|id| Ok::<_, Infallible>(section(id)));
    dwarf
}

pub fn load_split<'a>(elf: &Elf<'a>, store: &'a Store, parent: &Dwarf<'a>) -> Dwarf<'a> {
    let section = read_all(elf, store, SectionId::dwo_name);
    let Ok(mut dwarf) = Dwarf::load(|id| Ok::<_, Infallible>(section(id)));
    dwarf.make_dwo(parent);
    dwarf
}

pub fn load_package<'a>(
    elf: &Elf<'a>,
    store: &'a Store,
) -> gimli::Result<gimli::DwarfPackage<Reader<'a>>> {
    // A package's index is checked against every section, needed or not.
    let section = |id: SectionId| id.dwo_name().map_or(&[][..], |name| elf.section(name, store));
    let reader = |bytes| Reader::new(bytes, LittleEndian);
    gimli::DwarfPackage::load(|id| Ok(reader(section(id))), reader(&[]))
}

fn read_all<'a>(
    elf: &Elf<'a>,
    store: &'a Store,
    name_of: fn(SectionId) -> Option<&'static str>,
) -> impl Fn(SectionId) -> Reader<'a> + use<'a> {
    let read = |id: &SectionId| name_of(*id).map_or(&[][..], |name| elf.section(name, store));
    let is_large_and_compressed = |id: &SectionId| {
        let range = name_of(*id).and_then(|name| elf.file.section_by_name(name));
        range.and_then(|section| section.compressed_file_range().ok()).is_some_and(|range| {
            range.format != CompressionFormat::None && range.compressed_size > WORTH_A_THREAD
        })
    };
    // Plain threads: the caller holds a `OnceLock`, and a waiting rayon worker could steal a task
    // that needs the same one.
    let contents = std::thread::scope(|scope| {
        let workers = NEEDED.each_ref().map(|id| {
            let spawn = || std::thread::Builder::new().spawn_scoped(scope, move || read(id)).ok();
            (id, is_large_and_compressed(id).then(spawn).flatten())
        });
        workers.map(|(id, worker)| worker.and_then(|w| w.join().ok()).unwrap_or_else(|| read(id)))
    });
    move |id| {
        let found = NEEDED.iter().zip(&contents).find(|(needed, _)| **needed == id);
        Reader::new(found.map_or(&[], |(_, bytes)| bytes), LittleEndian)
    }
}

pub fn code_span(binary: &Elf) -> Range<u64> {
    (binary.file.sections())
        .filter(|section| section.kind() == SectionKind::Text)
        .map(|section| section.address()..section.address().saturating_add(section.size()))
        .reduce(|all, one| all.start.min(one.start)..all.end.max(one.end))
        .unwrap_or(1..u64::MAX - 1)
}
