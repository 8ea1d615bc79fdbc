//! Runs a line program one sequence at a time. gimli can resume a sequence only after computing
//! every row of the unit, which takes several times as long as finding where they start.

use std::ops::Range;

use gimli::{DwLne, DwLns, LineProgramHeader, Reader as _};

use super::Reader;
use super::skim::read_number;

#[derive(Clone, Copy)]
pub struct Row {
    pub address: u64,
    pub file: u32,
    pub line: u32,
    pub column: u32,
    pub discriminator: u32,
}

pub struct Machine<'a> {
    instruction_size: u64,
    first_special: u8,
    operand_counts: &'a [u8],
    /// What each special opcode adds to the address and the line.
    special: Box<[(u16, i16); 256]>,
}

impl<'a> Machine<'a> {
    pub fn new(header: &LineProgramHeader<Reader<'a>>) -> Self {
        let (size, range) = (header.minimum_instruction_length(), header.line_range().max(1));
        let effect = |opcode: usize| {
            let step = (opcode as u8).saturating_sub(header.opcode_base());
            let line = i16::from(header.line_base()) + i16::from(step % range);
            (u16::from(step / range) * u16::from(size), line)
        };
        Self {
            instruction_size: size.into(),
            first_special: header.opcode_base(),
            operand_counts: header.standard_opcode_lengths().slice(),
            special: Box::new(std::array::from_fn(effect)),
        }
    }

    /// Runs to the end of the sequence that `input` is at, and returns the addresses it covers.
    /// Inlined, so that a caller that ignores the rows does not pay for them.
    #[inline(always)]
    pub fn sequence(
        &self,
        input: &mut Reader,
        mut emit: impl FnMut(Row),
    ) -> gimli::Result<Range<u64>> {
        let mut row = Row { address: 0, file: 1, line: 1, column: 0, discriminator: 0 };
        let mut start = None;
        loop {
            let opcode = input.read_u8()?;
            let mut advance = 0;
            let mut is_row = false;
            match DwLns(opcode) {
                _ if opcode >= self.first_special => {
                    let (bytes, lines) = self.special[usize::from(opcode)];
                    (advance, is_row) = (bytes.into(), true);
                    row.line = row.line.wrapping_add_signed(lines.into());
                }
                DwLns(0) => {
                    let length = read_number(input)?;
                    let mut operands = input.split(length)?;
                    match DwLne(operands.read_u8()?) {
                        gimli::DW_LNE_end_sequence => {
                            return Ok(start.unwrap_or(row.address)..row.address);
                        }
                        gimli::DW_LNE_set_address => {
                            row.address = operands.read_address(operands.len() as u8)?
                        }
                        gimli::DW_LNE_set_discriminator => {
                            row.discriminator = read_number(&mut operands)? as u32
                        }
                        _ => {}
                    }
                }
                gimli::DW_LNS_copy => is_row = true,
                gimli::DW_LNS_advance_pc => {
                    advance = (read_number(input)? as u64).wrapping_mul(self.instruction_size)
                }
                gimli::DW_LNS_advance_line => {
                    row.line = row.line.wrapping_add(input.read_sleb128()? as u32)
                }
                gimli::DW_LNS_set_file => row.file = read_number(input)? as u32,
                gimli::DW_LNS_set_column => row.column = read_number(input)? as u32,
                gimli::DW_LNS_const_add_pc => advance = self.special[255].0.into(),
                gimli::DW_LNS_fixed_advance_pc => advance = input.read_u16()?.into(),
                _ => {
                    let count =
                        self.operand_counts.get(usize::from(opcode) - 1).copied().unwrap_or(0);
                    (0..count).try_for_each(|_| input.skip_leb128())?;
                }
            }
            row.address = row.address.wrapping_add(advance);
            if is_row {
                start.get_or_insert(row.address);
                emit(row);
                row.discriminator = 0;
            }
        }
    }
}
