//! The library's atomic and vector intrinsics.

use std::slice;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use nurl_mir::MachineOp;
use nurl_sema::typed::{AtomicOp, LaneOp};

use crate::memory;
use crate::scalars::Width;

pub struct MachineCall {
    pub op: MachineOp,
    /// The bytes of each operand. They lie one after another.
    pub operands: Box<[usize]>,
    pub result_size: usize,
    /// Of an atomic's value.
    pub width: Width,
}

const LARGEST_VECTOR: usize = 64;

fn lane(vector: &[u8], bits: u8, index: usize) -> u64 {
    let (size, mut word) = (usize::from(bits / 8), [0; 8]);
    word[..size].copy_from_slice(&vector[index * size..][..size]);
    u64::from_le_bytes(word)
}

fn set_lane(vector: &mut [u8], bits: u8, index: usize, value: u64) {
    let size = usize::from(bits / 8);
    vector[index * size..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
}

impl MachineCall {
    /// # Safety
    /// The operands are at `args`, and `to` has room for the result.
    pub unsafe fn run(&self, to: *mut u8, args: *const u8) {
        // SAFETY: the caller's promise.
        let args = unsafe { slice::from_raw_parts(args, self.operands.iter().sum()) };
        let mut result = [0; LARGEST_VECTOR];
        self.compute(&mut result[..self.result_size.max(8)], args);
        // SAFETY: the caller's promise.
        unsafe { to.copy_from(result.as_ptr(), self.result_size) };
    }

    fn compute(&self, result: &mut [u8], args: &[u8]) {
        let (first, rest) = args.split_at(self.operands[0]);
        let word = |bytes, index| lane(bytes, 64, index);
        let mut fill = |bits: u8, value: &dyn Fn(usize) -> u64| {
            (0..result.len() * 8 / usize::from(bits))
                .for_each(|index| set_lane(result, bits, index, value(index)))
        };
        match self.op {
            MachineOp::Lanes(op, bits) => fill(bits, &|index| {
                lane_by_lane(op, bits, lane(first, bits, index), lane(rest, bits, index))
            }),
            MachineOp::Shuffle(bits, ref chosen) => {
                fill(bits, &|index| lane(args, bits, chosen[index].into()))
            }
            MachineOp::Splat(bits) => fill(bits, &|_| word(first, 0)),
            MachineOp::Lane(bits) => fill(64, &|_| lane(first, bits, word(rest, 0) as usize)),
            MachineOp::WithLane(bits) => fill(bits, &|index| {
                if index as u64 == word(rest, 0) { word(rest, 1) } else { lane(first, bits, index) }
            }),
            MachineOp::LaneMask => fill(64, &|_| {
                first.iter().rev().fold(0, |mask, &byte| mask << 1 | u64::from(byte >> 7))
            }),
            MachineOp::Atomic(op, _) => {
                let before = atomic(op, self.width, word(first, 0), |index| word(rest, index));
                set_lane(result, 64, 0, before);
            }
            MachineOp::Reinterpret | MachineOp::Bits(_) => unreachable!("these work on words"),
        }
    }
}

fn lane_by_lane(op: LaneOp, bits: u8, left: u64, right: u64) -> u64 {
    let signed = |value| Width { bits, signed: true }.with_sign(value);
    let mask = |holds: bool| if holds { u64::MAX } else { 0 };
    match op {
        LaneOp::Add => left.wrapping_add(right),
        LaneOp::Sub => left.wrapping_sub(right),
        LaneOp::Mul => left.wrapping_mul(right),
        LaneOp::And => left & right,
        LaneOp::Or => left | right,
        LaneOp::Xor => left ^ right,
        LaneOp::Shl => left << right,
        LaneOp::ShrUnsigned => left >> right,
        LaneOp::ShrSigned => (signed(left) >> right) as u64,
        LaneOp::MulHigh => ((i128::from(signed(left)) * i128::from(signed(right))) >> bits) as u64,
        LaneOp::Eq => mask(left == right),
        LaneOp::LessUnsigned => mask(left < right),
    }
}

/// Gives the value before. Sequential consistency is one of the behaviours that every ordering allows.
fn atomic(op: AtomicOp, width: Width, address: u64, operand: impl Fn(usize) -> u64) -> u64 {
    let size = usize::from(width.bits / 8);
    if op != AtomicOp::Store {
        memory::check_read(address, size);
    }
    if op != AtomicOp::Load {
        memory::check_write(address, size);
    }
    let update = |before: u64| {
        let before = width.extend(before);
        match op {
            AtomicOp::Load => None,
            AtomicOp::Store | AtomicOp::Swap => Some(operand(0)),
            AtomicOp::Add => Some(before.wrapping_add(operand(0))),
            AtomicOp::Sub => Some(before.wrapping_sub(operand(0))),
            AtomicOp::Max if width.signed => Some((before as i64).max(operand(0) as i64) as u64),
            AtomicOp::Max => Some(before.max(operand(0))),
            AtomicOp::CompareSwap => (before == operand(0)).then(|| operand(1)),
        }
    };
    macro_rules! exchange {
        ($atomic:ident) => {{
            // SAFETY: the access was checked as far as it can be; the rest is the program's promise.
            let cell = unsafe { $atomic::from_ptr(address as _) };
            let (Ok(before) | Err(before)) =
                cell.fetch_update(SeqCst, SeqCst, |before| Some(update(before.into())? as _));
            width.extend(before.into())
        }};
    }
    match size {
        1 => exchange!(AtomicU8),
        2 => exchange!(AtomicU16),
        4 => exchange!(AtomicU32),
        _ => exchange!(AtomicU64),
    }
}
