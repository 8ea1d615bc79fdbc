//! Function symbols and their address ranges.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::OnceLock;

use object::{Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};

use crate::elf::{Elf, Store};

/// A function in the symbol table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol<'a> {
    pub mangled: &'a str,
    pub range: Range<u64>,
}

impl<'a> Symbol<'a> {
    pub fn name(&self) -> Cow<'a, str> {
        crate::demangle(self.mangled)
    }
}

/// Sorted by address, with one name for each start.
pub struct SymbolTable<'a> {
    symbols: Vec<Symbol<'a>>,
    demangled: Vec<OnceLock<&'a str>>,
}

impl<'a> SymbolTable<'a> {
    pub fn read<'e>(files: impl Iterator<Item = &'e Elf<'a>>) -> Self
    where
        'a: 'e,
    {
        let mut found: Vec<_> = files.flat_map(candidates).collect();
        found.sort_unstable_by_key(|candidate| candidate.start);
        let mut symbols: Vec<Symbol> = Vec::with_capacity(found.len());
        let mut groups = found.chunk_by(|a, b| a.start == b.start).peekable();
        while let Some(aliases) = groups.next() {
            let Some(best) = aliases.iter().min_by_key(|alias| alias.rank()) else { continue };
            let end = if best.size > 0 {
                best.start.saturating_add(best.size)
            } else if symbols.last().is_some_and(|outer| outer.range.contains(&best.start)) {
                continue;
            } else {
                // Assembly often states no size.
                groups.peek().map_or(best.section_end, |next| next[0].start.min(best.section_end))
            };
            symbols.push(Symbol { mangled: best.name, range: best.start..end });
        }
        Self { demangled: vec![OnceLock::new(); symbols.len()], symbols }
    }

    pub fn find(&self, address: u64) -> Option<&Symbol<'a>> {
        self.index_of(address).map(|index| &self.symbols[index])
    }

    pub fn name_at(&self, address: u64, store: &'a Store) -> Option<&'a str> {
        let index = self.index_of(address)?;
        Some(self.demangled[index].get_or_init(|| store.text(self.symbols[index].name())))
    }

    fn index_of(&self, address: u64) -> Option<usize> {
        let after = self.symbols.partition_point(|symbol| symbol.range.start <= address);
        after.checked_sub(1).filter(|&index| self.symbols[index].range.contains(&address))
    }

    pub fn all(&self) -> &[Symbol<'a>] {
        &self.symbols
    }
}

struct Candidate<'a> {
    name: &'a str,
    start: u64,
    size: u64,
    section_end: u64,
    local: bool,
}

impl Candidate<'_> {
    /// Among aliases the public name wins: `malloc` over `__libc_malloc` and `__GI___libc_malloc`.
    fn rank(&self) -> impl Ord {
        let underscores = self.name.bytes().take_while(|&byte| byte == b'_').count();
        (Reverse(self.size), self.local, underscores, self.name.len(), self.name)
    }
}

fn candidates<'a>(elf: &Elf<'a>) -> impl Iterator<Item = Candidate<'a>> {
    elf.file.symbols().chain(elf.file.dynamic_symbols()).filter_map(|symbol| {
        let section = elf.file.section_by_index(symbol.section_index()?).ok()?;
        let is_code = match symbol.kind() {
            SymbolKind::Text => true,
            SymbolKind::Unknown | SymbolKind::Label => section.kind() == SectionKind::Text,
            _ => false,
        };
        let versioned = is_code.then(|| symbol.name().ok())??;
        // `$x` and `$d` only tell code from data on Arm.
        if versioned.is_empty() || versioned.starts_with('$') {
            return None;
        }
        let name = versioned.split_once("@GLIBC").map_or(versioned, |(name, _)| name);
        Some(Candidate {
            name: name.trim_end_matches('@'),
            start: symbol.address(),
            size: symbol.size(),
            section_end: section.address().saturating_add(section.size()),
            local: symbol.is_local(),
        })
    })
}
