//! A unit's line table.

use std::path::PathBuf;
use std::sync::OnceLock;

use gimli::ColumnType;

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

struct Row {
    address: u64,
    file: u32,
    line: u32,
    column: u32,
    discriminator: u32,
}

pub struct Lines<'a> {
    rows: Vec<Row>,
    sequences: RangeMap<std::ops::Range<usize>>,
    paths: Vec<OnceLock<Option<&'a str>>>,
}

impl<'a> Lines<'a> {
    pub fn read(unit: &gimli::Unit<Reader<'a>>, code: &Code) -> Self {
        let (mut rows, mut sequences, mut files) = (Vec::<Row>::new(), Vec::new(), 0);
        if let Some(program) = unit.line_program.clone() {
            // Before DWARF 5, files count from one.
            files = program.header().file_names().len() + 1;
            let mut program = program.rows();
            let mut first = 0;
            while let Ok(Some((_, row))) = program.next_row() {
                let address = row.address();
                if row.end_sequence() {
                    match rows.get(first).map(|first| first.address..address) {
                        Some(range) if code.holds(&range) => {
                            sequences.push((range, first..rows.len()));
                        }
                        _ => rows.truncate(first),
                    }
                    first = rows.len();
                    continue;
                }
                let column = match row.column() {
                    ColumnType::LeftEdge => 0,
                    ColumnType::Column(column) => column.get() as u32,
                };
                let line = row.line().map_or(0, |line| line.get() as u32);
                let (file, discriminator) = (row.file_index() as u32, row.discriminator() as u32);
                rows.push(Row { address, file, line, column, discriminator });
            }
        }
        let sequences = sequences.into_iter().rev().collect();
        Self { rows, sequences, paths: vec![OnceLock::new(); files] }
    }

    pub fn find(&self, address: u64, unit: &Unit<'a>, store: &'a Store) -> Option<Location<'a>> {
        let rows = &self.rows[self.sequences.find(address).next()?.clone()];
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
