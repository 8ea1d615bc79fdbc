//! How a value is held: as a few scalars in registers, or in memory.

use std::fmt;

use nurl_sema::{Layout, Ty, TyKind};

use super::Unit;
use super::text::Piece;

/// A value of more scalars than this stays in memory.
const MAX_LEAVES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    /// One bit in a register, and a byte in memory.
    Bool,
    Int(u8),
    Float(u8),
    Pointer,
    Vector(u16),
    /// Two `f32`, as C passes them.
    FloatPair,
}

impl Piece for Scalar {
    fn put(&self, out: &mut String) {
        match *self {
            Self::Bool => "i1".put(out),
            Self::Int(64) => "i64".put(out),
            Self::Int(bits) => ("i", bits).put(out),
            Self::Float(32) => "float".put(out),
            Self::Float(_) => "double".put(out),
            Self::Pointer => "ptr".put(out),
            Self::Vector(bits) => ("<", bits / 64, " x i64>").put(out),
            Self::FloatPair => "<2 x float>".put(out),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text())
    }
}

impl Scalar {
    pub fn zero(self) -> &'static str {
        match self {
            Self::Bool => "false",
            Self::Int(_) => "0",
            Self::Float(_) => "0.0",
            Self::Pointer => "null",
            Self::Vector(_) | Self::FloatPair => "zeroinitializer",
        }
    }

    pub fn in_memory(self) -> Scalar {
        if self == Self::Bool { Self::Int(8) } else { self }
    }

    /// Vectors may lie anywhere.
    pub fn align(self) -> u8 {
        match self {
            Self::Bool | Self::Vector(_) => 1,
            Self::Int(bits) | Self::Float(bits) => bits / 8,
            Self::Pointer => 8,
            Self::FloatPair => 4,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Leaf {
    pub offset: u32,
    pub scalar: Scalar,
}

/// The scalars of a value that is held in registers.
#[derive(Clone, Copy)]
pub(super) struct Leaves {
    count: u8,
    leaves: [Leaf; MAX_LEAVES],
}

impl Leaves {
    const WORD: Self =
        Self { count: 1, leaves: [Leaf { offset: 0, scalar: Scalar::Int(64) }; MAX_LEAVES] };
    pub const NONE: Self =
        Self { count: 0, leaves: [Leaf { offset: 0, scalar: Scalar::Bool }; MAX_LEAVES] };
}

impl FromIterator<Leaf> for Leaves {
    fn from_iter<I: IntoIterator<Item = Leaf>>(leaves: I) -> Self {
        let mut all = Self::NONE;
        for (slot, leaf) in all.leaves.iter_mut().zip(leaves) {
            (*slot, all.count) = (leaf, all.count + 1);
        }
        all
    }
}

impl std::ops::Deref for Leaves {
    type Target = [Leaf];

    fn deref(&self) -> &[Leaf] {
        &self.leaves[..self.count.into()]
    }
}

impl Unit<'_> {
    /// `None` for a value in memory.
    pub fn shape(&mut self, ty: Ty) -> Option<Leaves> {
        if ty == Ty::INT {
            return Some(Leaves::WORD);
        }
        if let Some(&known) = self.shapes.get(&ty) {
            return known;
        }
        let shape = self.leaves(ty, MAX_LEAVES).map(Leaves::from_iter);
        *self.shapes.entry(ty).or_insert(shape)
    }

    /// The scalar that a number, address or vector is.
    pub fn scalar(&self, ty: Ty) -> Scalar {
        match self.program.types[ty] {
            TyKind::Bool => Scalar::Bool,
            TyKind::Int { bits, .. } => Scalar::Int(bits),
            TyKind::Float { bits } => Scalar::Float(bits),
            TyKind::Vector { bits } => Scalar::Vector(bits),
            _ => Scalar::Pointer,
        }
    }

    /// In rising order of offset, unless there are more than `limit`.
    pub fn leaves(&self, ty: Ty, limit: usize) -> Option<Vec<Leaf>> {
        let types = &self.program.types;
        let (mut leaves, mut pending) = (Vec::new(), vec![(0u32, ty)]);
        while let Some((offset, ty)) = pending.pop() {
            if types.is_scalar(ty) || matches!(types[ty], TyKind::Vector { .. }) {
                leaves.push(Leaf { offset, scalar: self.scalar(ty) });
            } else if let TyKind::Enum(_) = types[ty] {
                leaves.push(Leaf { offset, scalar: Scalar::Int(64) });
                leaves.extend((0..types.slot_count(ty)).map(|slot| Leaf {
                    offset: offset + Layout::slot_offset(slot) as u32,
                    scalar: self.slot_scalar(ty, slot),
                }));
            } else if types.size(ty) > 0 {
                pending.extend(
                    types
                        .layout(ty)
                        .offsets
                        .iter()
                        .zip(types.fields(ty))
                        .rev()
                        .map(|(at, field)| (offset.wrapping_add(*at as u32), field.ty)),
                );
            }
            if leaves.len() > limit {
                return None;
            }
        }
        Some(leaves)
    }

    /// A slot that ever holds an address is a pointer, so that LLVM keeps what it knows of that.
    fn slot_scalar(&self, ty: Ty, slot: u32) -> Scalar {
        let program = self.program;
        let mut payloads = program
            .types
            .variants(ty)
            .iter()
            .filter_map(|variant| variant.payloads.get(slot as usize));
        let is_address = |&payload: &Ty| {
            program.is_boxed(payload)
                || program.needs_drop(payload)
                || program.types.is_address(payload)
        };
        if payloads.any(is_address) { Scalar::Pointer } else { Scalar::Int(64) }
    }
}
