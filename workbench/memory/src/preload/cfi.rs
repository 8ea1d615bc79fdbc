//! Reads `.eh_frame` in memory: how to find the caller's registers from a given instruction.
//!
//! The formats are those of DWARF 5, section 6.4, and of the Linux Standard Base, "Exception Frames".

pub const RBX: usize = 3;
pub const RBP: usize = 6;
pub const RSP: usize = 7;
pub const RETURN_ADDRESS: usize = 16;
pub const CALLEE_SAVED: [usize; 6] = [RBX, RBP, 12, 13, 14, 15];

/// The canonical frame address: the stack pointer that the caller has after the return.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cfa {
    #[default]
    Unknown,
    Register(u8, i32),
    /// Stored at this offset from `rbp`, as in functions where gcc realigns the stack.
    AtRbp(i32),
}

/// Where the caller's value of a register is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Saved {
    #[default]
    Unchanged,
    Unknown,
    AtCfa(i16),
    AtRbp(i16),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Row {
    pub function: usize,
    pub cfa: Cfa,
    pub saved: [Saved; RETURN_ADDRESS + 1],
}

/// # Safety
/// `index` is 0, or the address of a loaded module's `.eh_frame_hdr`.
pub unsafe fn row(index: usize, address: usize) -> Option<Row> {
    const SEARCH_TABLE: [u8; 4] = [1, 0x1b, 0x03, 0x3b];
    let mut header = Bytes(index);
    if index == 0 || header.take::<4>() != SEARCH_TABLE {
        return None;
    }
    header.take::<4>();
    let count = u32::from_le_bytes(header.take()) as usize;
    // SAFETY: the header's encodings say that this many pairs of offsets follow.
    let table = unsafe { core::slice::from_raw_parts(header.0 as *const [i32; 2], count) };
    let at = |offset: i32| index.wrapping_add_signed(offset as isize);
    let after = table.partition_point(|&[start, _]| at(start) <= address);
    row_in_entry(Bytes(at(table[after.checked_sub(1)?][1])), address)
}

fn row_in_entry(mut entry: Bytes, address: usize) -> Option<Row> {
    let end = entry.entry_end()?;
    let common = Common::read(Bytes(entry.0 - u32::from_le_bytes(entry.take()) as usize))?;
    let function = entry.pointer(common.pointer_encoding)?;
    if address - function >= entry.pointer(common.pointer_encoding & 0xf)? {
        return None;
    }
    if common.has_augmentation {
        let skipped = entry.unsigned();
        entry.0 += skipped;
    }
    let blank = Row { function, ..Row::default() };
    let initial = common.run(blank, common.instructions, common.end, usize::MAX)?;
    common.run(initial, entry, end, address - function)
}

/// What the entries of many functions share.
struct Common {
    code_alignment: usize,
    data_alignment: isize,
    pointer_encoding: u8,
    has_augmentation: bool,
    instructions: Bytes,
    end: usize,
}

impl Common {
    fn read(mut bytes: Bytes) -> Option<Self> {
        let end = bytes.entry_end()?;
        let _id_and_version = bytes.take::<5>();
        let mut letters = bytes;
        while bytes.byte() != 0 {}
        let (code_alignment, data_alignment) = (bytes.unsigned(), bytes.signed());
        let _return_register = bytes.byte();
        let mut pointer_encoding = 0;
        let has_augmentation = letters.byte() == b'z';
        if has_augmentation {
            let len = bytes.unsigned();
            let mut data = bytes;
            bytes.0 += len;
            loop {
                match letters.byte() {
                    b'R' => pointer_encoding = data.byte(),
                    b'L' => _ = data.byte(),
                    b'P' => {
                        let encoding = data.byte();
                        data.pointer(encoding & 0xf)?;
                    }
                    b'S' => {}
                    _ => break,
                }
            }
        }
        let instructions = bytes;
        Some(Common {
            code_alignment,
            data_alignment,
            pointer_encoding,
            has_augmentation,
            instructions,
            end,
        })
    }

    /// Applies instructions to `initial` until they pass `wanted`, an offset into the function.
    fn run(&self, initial: Row, mut code: Bytes, end: usize, wanted: usize) -> Option<Row> {
        let mut row = initial;
        let (mut remembered, mut depth) = ([initial; 4], 0);
        let mut offset = 0;
        let at_cfa = |factor: isize| {
            i16::try_from(factor * self.data_alignment).map_or(Saved::Unknown, Saved::AtCfa)
        };
        let restored = |register: usize| initial.saved.get(register).copied().unwrap_or_default();
        while code.0 < end && offset <= wanted {
            let opcode = code.byte();
            let low = usize::from(opcode & 0x3f);
            let mut advance = |delta: usize| offset += delta * self.code_alignment;
            match opcode {
                0x40..=0x7f => advance(low),
                0x02 => advance(code.byte().into()),
                0x03 => advance(u16::from_le_bytes(code.take()).into()),
                0x04 => advance(u32::from_le_bytes(code.take()) as usize),
                0x80..=0xbf => row.set(low, at_cfa(code.unsigned() as isize)),
                0x05 => row.set(code.unsigned(), at_cfa(code.unsigned() as isize)),
                0x11 => row.set(code.unsigned(), at_cfa(code.signed())),
                0xc0..=0xff => row.set(low, restored(low)),
                0x06 => {
                    let register = code.unsigned();
                    row.set(register, restored(register));
                }
                0x07 => row.set(code.unsigned(), Saved::Unknown),
                0x08 => row.set(code.unsigned(), Saved::Unchanged),
                0x09 | 0x14 | 0x15 => {
                    row.set(code.unsigned(), Saved::Unknown);
                    code.unsigned();
                }
                0x0a => {
                    *remembered.get_mut(depth)? = row;
                    depth += 1;
                }
                0x0b => {
                    depth = depth.checked_sub(1)?;
                    row = remembered[depth];
                }
                0x0c => row.cfa = Cfa::Register(code.unsigned() as u8, code.unsigned() as i32),
                0x12 => {
                    let (register, factor) = (code.unsigned(), code.signed());
                    row.cfa = Cfa::Register(register as u8, (factor * self.data_alignment) as i32);
                }
                0x0d => row.change_cfa(Some(code.unsigned() as u8), None),
                0x0e => row.change_cfa(None, Some(code.unsigned() as i32)),
                0x13 => row.change_cfa(None, Some((code.signed() * self.data_alignment) as i32)),
                0x0f => {
                    row.cfa =
                        code.rbp_expression(true).map_or(Cfa::Unknown, |at| Cfa::AtRbp(at.into()));
                }
                0x10 | 0x16 => {
                    let register = code.unsigned();
                    let at = code.rbp_expression(false).filter(|_| opcode == 0x10);
                    row.set(register, at.map_or(Saved::Unknown, Saved::AtRbp));
                }
                0x2e => _ = code.unsigned(),
                0x00 => {}
                _ => return None,
            }
        }
        Some(row)
    }
}

impl Row {
    fn set(&mut self, register: usize, place: Saved) {
        if let Some(saved) = self.saved.get_mut(register) {
            *saved = place;
        }
    }

    fn change_cfa(&mut self, new_register: Option<u8>, new_offset: Option<i32>) {
        if let Cfa::Register(register, offset) = self.cfa {
            self.cfa =
                Cfa::Register(new_register.unwrap_or(register), new_offset.unwrap_or(offset));
        }
    }
}

/// A position in a loaded module's unwind tables, which we trust as its exceptions do.
#[derive(Clone, Copy)]
struct Bytes(usize);

impl Bytes {
    fn take<const N: usize>(&mut self) -> [u8; N] {
        self.0 += N;
        // SAFETY: the tables are mapped and well formed.
        unsafe { ((self.0 - N) as *const [u8; N]).read() }
    }

    fn byte(&mut self) -> u8 {
        self.take::<1>()[0]
    }

    /// A LEB128 number, and how many bits it was written with.
    fn variable(&mut self) -> (usize, u32) {
        let (mut value, mut bits) = (0, 0);
        loop {
            let byte = self.byte();
            value |= usize::from(byte & 0x7f).unbounded_shl(bits);
            bits += 7;
            if byte < 0x80 {
                return (value, bits);
            }
        }
    }

    fn unsigned(&mut self) -> usize {
        self.variable().0
    }

    fn signed(&mut self) -> isize {
        let (value, bits) = self.variable();
        let unused = usize::BITS.saturating_sub(bits);
        (value << unused) as isize >> unused
    }

    /// Reads an entry's length. No linker writes the 64-bit form.
    fn entry_end(&mut self) -> Option<usize> {
        let len = u32::from_le_bytes(self.take());
        (len != u32::MAX).then_some(self.0 + len as usize)
    }

    fn pointer(&mut self, encoding: u8) -> Option<usize> {
        let base = match encoding & 0xf0 {
            0x00 => 0,
            0x10 => self.0,
            _ => return None,
        };
        let value = match encoding & 0xf {
            0x0 | 0x4 | 0xc => usize::from_le_bytes(self.take()),
            0x3 => u32::from_le_bytes(self.take()) as usize,
            0xb => i32::from_le_bytes(self.take()) as usize,
            _ => return None,
        };
        Some(base.wrapping_add(value))
    }

    /// Skips an expression, and gives N where it is `rbp + N`, followed by a load if `loads`.
    fn rbp_expression(&mut self, loads: bool) -> Option<i16> {
        const BREG_RBP: u8 = 0x76;
        const DEREF: u8 = 0x06;
        let len = self.unsigned();
        let mut expression = *self;
        self.0 += len;
        let offset = (expression.byte() == BREG_RBP).then(|| expression.signed())?;
        let is_whole = (!loads || expression.byte() == DEREF) && expression.0 == self.0;
        i16::try_from(offset).ok().filter(|_| is_whole)
    }
}

impl Cfa {
    /// `None` where it is unknown, or not a little above `rsp`, as a caller's frame has to be.
    ///
    /// # Safety
    /// The registers belong to a frame of this thread, at the instruction that this rule is for.
    #[inline]
    pub unsafe fn locate(self, rsp: usize, rbp: usize) -> Option<usize> {
        const LARGEST_FRAME: usize = 64 << 20;
        let in_frame =
            |address: usize| (address.wrapping_sub(rsp) < LARGEST_FRAME).then_some(address);
        let cfa = match self {
            Cfa::Register(register, offset) => match register.into() {
                RSP => rsp.wrapping_add_signed(offset as isize),
                RBP => rbp.wrapping_add_signed(offset as isize),
                _ => return None,
            },
            // SAFETY: the function stored it there.
            Cfa::AtRbp(offset) => unsafe {
                super::sys::word_at(in_frame(rbp.wrapping_add_signed(offset as isize))?)
            },
            Cfa::Unknown => return None,
        };
        in_frame(cfa).filter(|&cfa| cfa > rsp)
    }
}

impl Saved {
    /// The caller's value of a register that now holds `current`; 0 where it is unknown.
    ///
    /// # Safety
    /// As for [`Cfa::locate`], which gave `cfa`.
    #[inline]
    pub unsafe fn restore(self, current: usize, cfa: usize, rbp: usize) -> usize {
        let address = match self {
            Saved::Unchanged => return current,
            Saved::Unknown => return 0,
            Saved::AtCfa(offset) => cfa.wrapping_add_signed(offset.into()),
            Saved::AtRbp(offset) => rbp.wrapping_add_signed(offset.into()),
        };
        // SAFETY: the function stored it there.
        unsafe { super::sys::word_at(address) }
    }
}

#[cfg(test)]
mod tests {
    use gimli::{CfaRule, CieOrFde, RegisterRule, UnwindSection};
    use object::{Object, ObjectSection};

    use super::*;
    use crate::preload::modules;

    #[test]
    fn every_row_of_the_c_library_is_what_gimli_reads() {
        let module = modules::holding(libc::qsort as *const () as usize).unwrap();
        let bytes = std::fs::read(str::from_utf8(module.name).unwrap()).unwrap();
        let file = object::File::parse(&*bytes).unwrap();
        let section = file.section_by_name(".eh_frame").unwrap();
        let frames = gimli::EhFrame::new(section.data().unwrap(), gimli::LittleEndian);
        let bases = gimli::BaseAddresses::default().set_eh_frame(section.address());
        let (mut entries, mut context) = (frames.entries(&bases), gimli::UnwindContext::new());
        let mut compared = 0;
        while let Some(entry) = entries.next().unwrap() {
            let CieOrFde::Fde(entry) = entry else { continue };
            let entry = entry.parse(gimli::EhFrame::cie_from_offset).unwrap();
            let mut rows = entry.rows(&frames, &bases, &mut context).unwrap();
            while let Some(expected) = rows.next_row().unwrap() {
                let &CfaRule::RegisterAndOffset { register, offset } = expected.cfa() else {
                    continue;
                };
                for address in (expected.start_address()..expected.end_address()).step_by(64) {
                    // SAFETY: the index is the loaded C library's.
                    let ours = unsafe { row(module.unwind_index, module.bias + address as usize) }
                        .unwrap();
                    assert_eq!(
                        ours.cfa,
                        Cfa::Register(register.0 as u8, offset as i32),
                        "at {address:#x}"
                    );
                    for register in CALLEE_SAVED.into_iter().chain([RETURN_ADDRESS]) {
                        if let Some(RegisterRule::Offset(offset)) =
                            expected.register(gimli::Register(register as u16))
                        {
                            assert_eq!(ours.saved[register], Saved::AtCfa(offset as i16));
                        } else {
                            assert!(!matches!(ours.saved[register], Saved::AtCfa(_)));
                        }
                    }
                    compared += 1;
                }
            }
        }
        assert!(compared > 10_000);
    }
}
