//! A unit's line table.

use std::path::PathBuf;
use std::sync::OnceLock;

use super::line_program::{Machine, Row};
use super::units::Unit;
use super::{Code, Reader};
use crate::Location;
use crate::debug_file::path_from_bytes;
use crate::elf::Store;
use crate::ranges::RangeMap;

/// A place in the source, with the file as an index into the unit's table. Zero means unknown.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub file: Option<u32>,
    pub line: u32,
    pub column: u32,
}

struct Sequence<'a> {
    program: Reader<'a>,
    rows: OnceLock<Vec<Row>>,
}

pub struct Lines<'a> {
    machine: Option<Machine<'a>>,
    sequences: RangeMap<Sequence<'a>>,
    paths: Vec<OnceLock<Option<&'a str>>>,
}

impl<'a> Lines<'a> {
    pub fn read(unit: &gimli::Unit<Reader<'a>>, code: &Code) -> Self {
        let header = unit.line_program.as_ref().map(|program| program.header());
        let machine = header.map(Machine::new);
        let mut sequences = Vec::new();
        if let Some((machine, header)) = machine.as_ref().zip(header) {
            let mut input = header.raw_program_buf();
            while let (program, Ok(range)) = (input, machine.sequence(&mut input, |_| {})) {
                if code.holds(&range) {
                    sequences.push((range, Sequence { program, rows: OnceLock::new() }));
                }
            }
        }
        // Before DWARF 5, files count from one.
        let files = header.map_or(0, |header| header.file_names().len() + 1);
        Self {
            machine,
            sequences: sequences.into_iter().rev().collect(),
            paths: vec![OnceLock::new(); files],
        }
    }

    pub fn find(&self, address: u64, unit: &Unit<'a>, store: &'a Store) -> Option<Location<'a>> {
        let (sequence, machine) = (self.sequences.find(address).next()?, self.machine.as_ref()?);
        let rows = sequence.rows.get_or_init(|| {
            let mut rows = Vec::new();
            machine.sequence(&mut { sequence.program }, |row| rows.push(row)).ok();
            rows
        });
        let row = rows[..rows.partition_point(|row| row.address <= address)].last()?;
        let position = Position { file: Some(row.file), line: row.line, column: row.column };
        Some(Location { discriminator: row.discriminator, ..self.resolve(position, unit, store) })
    }

    pub fn resolve(&self, at: Position, unit: &Unit<'a>, store: &'a Store) -> Location<'a> {
        let file = at.file.and_then(|index| {
            *self.paths.get(index as usize)?.get_or_init(|| {
                Some(store.text(path(unit, index)?.to_string_lossy().into_owned().into()))
            })
        });
        let known = |number| (number != 0).then_some(number);
        Location { file, line: known(at.line), column: known(at.column), ..Location::default() }
    }
}

fn path(unit: &Unit, index: u32) -> Option<PathBuf> {
    let unit = unit.main();
    let header = unit.line_program.as_ref()?.header();
    let file = header.file(index.into())?;
    // Directory 0 is the compilation directory, which must not be joined to itself.
    let directory = file.directory(header).filter(|_| file.directory_index() != 0);
    let below = directory.into_iter().chain([file.path_name()]);
    let parts = unit.comp_dir.into_iter().chain(below.filter_map(|v| unit.attr_string(v).ok()));
    Some(parts.map(|part| path_from_bytes(part.slice())).collect())
}
