//! Which function of which file an address of the program belongs to.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use object::{Object, ObjectSegment, ObjectSymbol};

use super::layout::page_down;
use super::procfs::{self, MapLine};
use super::refusal::Refusal;
use super::sys;
use crate::exact::ledger::{Stamp, stamp};
use crate::functions::{Functions, has_lines};

const GENERATED: &[u8] = b"[generated code]";

/// The executable mappings that have run, by their start.
#[derive(Default)]
pub struct CodeMap(BTreeMap<u64, Arc<Mapping>>);

pub struct Mapping {
    pub range: Range<u64>,
    pub path: Vec<u8>,
    pub stamp: Stamp,
    /// It can change without a system call that we would see, so each block checks itself.
    pub volatile: bool,
    pub writable: bool,
    /// It has source lines, so each block gets a counter of its own.
    pub detailed: bool,
    /// What was added to the file's addresses.
    pub bias: u64,
    functions: Functions,
}

impl CodeMap {
    /// `None` where the address is not executable.
    pub fn find(&mut self, address: u64) -> Result<Option<Arc<Mapping>>, Refusal> {
        if let Some((_, known)) =
            self.0.range(..=address).next_back().filter(|(_, known)| address < known.range.end)
        {
            return Ok(Some(known.clone()));
        }
        let maps = procfs::read_maps()?;
        let Some(line) =
            procfs::parse_maps(&maps).find(|line| line.executable && line.range.contains(&address))
        else {
            return Ok(None);
        };
        if !line.readable {
            return Err(Refusal::Behaviour("runs code that cannot be read"));
        }
        // The kernel joins neighbours, so the line may cover a mapping that is known already.
        self.0.retain(|start, _| !line.range.contains(start));
        let mapping = Arc::new(Mapping::new(&line));
        self.0.insert(line.range.start, mapping.clone());
        Ok(Some(mapping))
    }

    /// Forgets the mappings that `range` touches, and returns those whose translations must go too.
    pub fn forget(&mut self, range: &Range<u64>) -> Vec<Range<u64>> {
        // Generated code may grow into its neighbour, with an instruction across the border.
        let near = self
            .0
            .range(..=range.end)
            .rev()
            .take_while(|(_, mapping)| mapping.range.end >= range.start);
        let touched = near.filter(|(_, mapping)| {
            mapping.volatile || mapping.range.start < range.end && range.start < mapping.range.end
        });
        let touched: Vec<u64> = touched.map(|(&start, _)| start).collect();
        let gone = touched.iter().filter_map(|start| self.0.remove(start));
        gone.filter(|mapping| !mapping.volatile).map(|mapping| mapping.range.clone()).collect()
    }
}

impl Mapping {
    fn new(line: &MapLine) -> Self {
        let vdso = line.path == b"[vdso]";
        let mut mapping = Mapping {
            range: line.range.clone(),
            path: if vdso { line.path } else { GENERATED }.to_vec(),
            stamp: None,
            volatile: !vdso,
            writable: line.writable,
            detailed: false,
            bias: line.range.start,
            functions: Functions::default(),
        };
        // Opening a device could do anything.
        let path = &nurl_wb_symbols::Mapping::path_in_maps(line.path);
        let file = (path.is_absolute() && path.is_file()).then(|| File::open(path).ok()).flatten();
        if file
            .and_then(|file| sys::with_contents(&file, |data| mapping.read_elf(data, line)).ok()?)
            .is_some()
        {
            mapping.path = path.as_os_str().as_bytes().to_vec();
            mapping.stamp = stamp(path);
            mapping.volatile = line.writable || line.shared;
        }
        mapping
    }

    fn read_elf(&mut self, data: &[u8], line: &MapLine) -> Option<()> {
        let elf = object::File::parse(data).ok()?;
        let covers = |(offset, bytes): (u64, u64)| {
            (page_down(offset)..offset.saturating_add(bytes)).contains(&line.offset)
        };
        // Segments may share a page of the file.
        let segment = elf
            .segments()
            .filter(|segment| covers(segment.file_range()))
            .max_by_key(|segment| segment.permissions().executable())?;
        let first_address =
            segment.address().wrapping_add(line.offset).wrapping_sub(segment.file_range().0);
        let bias = line.range.start.wrapping_sub(first_address);
        if elf.dynamic_symbols().any(|symbol| {
            symbol.is_definition()
                && matches!(symbol.name_bytes(), Ok(b"__tsan_init" | b"__msan_init"))
        }) {
            Refusal::Behaviour("is built with ThreadSanitizer or MemorySanitizer, which need their own address layout").stop();
        }
        self.bias = bias;
        self.functions = Functions::read(&elf);
        self.detailed = has_lines(&elf, Path::new(OsStr::from_bytes(line.path)));
        Some(())
    }

    /// The function around `address`, or the gap between two.
    pub fn region(&self, address: u64) -> Range<u64> {
        let around = self.functions.around(address.wrapping_sub(self.bias));
        let [start, end] =
            [self.range.start, self.range.end].map(|bound| bound.wrapping_sub(self.bias));
        around.start.max(start).wrapping_add(self.bias)..around.end.min(end).wrapping_add(self.bias)
    }

    pub fn is_generated(&self) -> bool {
        self.path == GENERATED
    }

    pub fn is_plt(&self, address: u64) -> bool {
        self.functions.is_plt(address.wrapping_sub(self.bias))
    }

    /// An address as a person can look it up.
    pub fn describe(&self, address: u64) -> String {
        format!("{}+{:#x}", String::from_utf8_lossy(&self.path), address.wrapping_sub(self.bias))
    }
}
