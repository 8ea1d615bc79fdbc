//! Where the functions of an ELF file begin and end, with or without symbols.

use std::ops::Range;
use std::path::Path;

use gimli::UnwindSection;
use object::{Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};
use rustc_hash::FxHashMap;

/// In the file's own addresses.
#[derive(Debug, Default)]
pub struct Functions {
    /// Every start and end, in order.
    bounds: Vec<u64>,
    plts: Vec<Range<u64>>,
}

impl Functions {
    pub fn read(elf: &object::File) -> Self {
        let span = |start: u64, bytes: u64| start..start.saturating_add(bytes);
        let mut spans = Vec::new();
        let mut plts = Vec::new();
        for section in elf.sections().filter(|section| section.kind() == SectionKind::Text) {
            spans.push(span(section.address(), section.size()));
            if section.name().is_ok_and(|name| name.starts_with(".plt") || name == ".iplt") {
                plts.push(span(section.address(), section.size()));
            }
        }
        // Assembly often gives its functions no type.
        let symbols = elf.symbols().chain(elf.dynamic_symbols());
        let functions = symbols.filter(|symbol| {
            matches!(symbol.kind(), SymbolKind::Text | SymbolKind::Unknown | SymbolKind::Label)
        });
        spans.extend(
            functions
                .filter(|symbol| symbol.section_index().is_some())
                .map(|symbol| span(symbol.address(), symbol.size())),
        );
        // A stripped file still has unwind entries.
        if let Some(section) = elf.section_by_name(".eh_frame") {
            let frames =
                gimli::EhFrame::new(section.data().unwrap_or_default(), gimli::LittleEndian);
            let bases = gimli::BaseAddresses::default().set_eh_frame(section.address());
            let mut entries = frames.entries(&bases);
            // Thousands of entries share a few common ones, and every process reads the C library's.
            let mut common = FxHashMap::default();
            while let Ok(Some(entry)) = entries.next() {
                if let gimli::CieOrFde::Fde(partial) = entry {
                    let function = partial.parse(|frames, bases, offset| {
                        let read = || frames.cie_from_offset(bases, offset);
                        common.entry(offset.0).or_insert_with(read).clone()
                    });
                    spans.extend(
                        function.map(|function| span(function.initial_address(), function.len())),
                    );
                }
            }
        }
        let mut bounds: Vec<u64> = spans.iter().flat_map(|span| [span.start, span.end]).collect();
        bounds.sort_unstable();
        bounds.dedup();
        Functions { bounds, plts }
    }

    /// The function around `address`, or the gap between two.
    pub fn around(&self, address: u64) -> Range<u64> {
        let next = self.bounds.partition_point(|&bound| bound <= address);
        let start = next.checked_sub(1).map_or(0, |previous| self.bounds[previous]);
        start..self.bounds.get(next).copied().unwrap_or(u64::MAX)
    }

    pub fn is_plt(&self, address: u64) -> bool {
        self.plts.iter().any(|plt| plt.contains(&address))
    }
}

/// Whether the file is profiled by source line. A distribution's libraries all link to debug files,
/// which are slow to read and seldom what the user is tuning.
pub fn has_lines(elf: &object::File, path: &Path) -> bool {
    let of_the_system = ["/usr/lib", "/usr/lib64", "/usr/bin", "/usr/libexec", "/lib", "/lib64"]
        .iter()
        .any(|root| path.starts_with(root));
    let has = |name| elf.section_by_name(name).is_some();
    has(".debug_line") || has(".gnu_debuglink") && !of_the_system
}
