//! The records that we ask the kernel for, laid out as perf_event_open(2) describes.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use nurl_wb_symbols::{Mapping, Registers};
use perf_event::Builder;

/// How much of the top of the stack each sample copies.
pub const STACK_BYTES: u32 = 32 << 10;

/// `rbp`, `rsp` and `rip`; or `x29`, `lr`, `sp` and `pc`.
const REGISTERS: u64 = if cfg!(target_arch = "aarch64") { 0b1111 << 29 } else { 0b111 << 6 };

const SAMPLE_TID: u64 = 1 << 1;
const SAMPLE_TIME: u64 = 1 << 2;
const SAMPLE_REGS_USER: u64 = 1 << 12;
const SAMPLE_STACK_USER: u64 = 1 << 13;

const MMAP: u32 = 1;
const LOST: u32 = 2;
const COMM: u32 = 3;
const EXIT: u32 = 4;
const FORK: u32 = 7;
const SAMPLE: u32 = 9;
const MISC_COMM_EXEC: u16 = 1 << 13;

pub struct Record {
    pub time: u64,
    pub pid: u32,
    pub event: Event,
}

pub enum Event {
    Sample {
        registers: Registers,
        stack: Vec<u8>,
    },
    Mapped(Mapping),
    Exec,
    /// A new thread, or with another `parent` a new process.
    Started {
        parent: u32,
    },
    ThreadEnded,
    Lost(u64),
}

pub fn request(builder: &mut Builder) {
    builder.attrs_mut().sample_type =
        SAMPLE_TID | SAMPLE_TIME | SAMPLE_REGS_USER | SAMPLE_STACK_USER;
    builder.sample_regs_user(REGISTERS).sample_stack_user(STACK_BYTES);
    builder.mmap(true).comm(true).comm_exec(true).task(true).sample_id_all(true);
}

struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (field, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*field)
    }

    fn word(&mut self) -> Option<u64> {
        self.take().map(u64::from_ne_bytes)
    }

    fn half(&mut self) -> Option<u32> {
        self.take().map(u32::from_ne_bytes)
    }
}

impl Record {
    /// `None` for a record that we have no use for.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut fields = Fields(bytes);
        let (kind, misc, _size) =
            (fields.half()?, u16::from_ne_bytes(fields.take()?), fields.take::<2>()?);
        let (pid, second) = (fields.half()?, fields.half()?);
        let mut time = u64::from_ne_bytes(*bytes.last_chunk()?);
        let event = match kind {
            SAMPLE => {
                time = fields.word()?;
                sample(fields)?
            }
            MMAP => {
                let (start, length, file_offset) = (fields.word()?, fields.word()?, fields.word()?);
                let path = OsStr::from_bytes(fields.0.split(|&byte| byte == 0).next()?).into();
                Event::Mapped(Mapping {
                    range: start..start.checked_add(length)?,
                    file_offset,
                    executable: true,
                    path,
                })
            }
            COMM if misc & MISC_COMM_EXEC != 0 => Event::Exec,
            FORK => Event::Started { parent: second },
            EXIT => Event::ThreadEnded,
            LOST => Event::Lost(fields.word()?),
            _ => return None,
        };
        Some(Record { time, pid, event })
    }
}

fn sample(mut fields: Fields) -> Option<Event> {
    let has_registers = fields.word()? != 0;
    let fp = fields.word().filter(|_| has_registers)?;
    let lr = if cfg!(target_arch = "aarch64") { fields.word()? } else { 0 };
    let registers = Registers { fp, lr, sp: fields.word()?, pc: fields.word()? };
    let room = fields.word()?;
    let (stack, rest) = fields.0.split_at_checked(room as usize)?;
    let copied = Fields(rest).word().unwrap_or(0);
    Some(Event::Sample { registers, stack: stack.get(..copied as usize)?.to_vec() })
}
