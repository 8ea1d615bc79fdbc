//! How a value is held: as a few scalars in registers, or in memory.

use std::fmt;
use std::rc::Rc;

use nurl_sema::{Layout, Ty, TyKind};

use super::Unit;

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

impl fmt::Display for Scalar {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool => out.write_str("i1"),
            Self::Int(64) => out.write_str("i64"),
            Self::Int(bits) => write!(out, "i{bits}"),
            Self::Float(32) => out.write_str("float"),
            Self::Float(_) => out.write_str("double"),
            Self::Pointer => out.write_str("ptr"),
            Self::Vector(bits) => write!(out, "<{} x i64>", bits / 64),
            Self::FloatPair => out.write_str("<2 x float>"),
        }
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
    pub offset: u64,
    pub scalar: Scalar,
}

/// `None` for a value in memory.
pub(super) type Shape = Option<Rc<[Leaf]>>;

impl Unit<'_> {
    pub fn shape(&mut self, ty: Ty) -> Shape {
        if let Some(known) = self.shapes.get(&ty) {
            return known.clone();
        }
        let shape = self.leaves(ty, MAX_LEAVES).map(Rc::from);
        self.shapes.entry(ty).or_insert(shape).clone()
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
        let (mut leaves, mut pending) = (Vec::new(), vec![(0, ty)]);
        while let Some((offset, ty)) = pending.pop() {
            if types.is_scalar(ty) || matches!(types[ty], TyKind::Vector { .. }) {
                leaves.push(Leaf { offset, scalar: self.scalar(ty) });
            } else if let TyKind::Enum(_) = types[ty] {
                leaves.push(Leaf { offset, scalar: Scalar::Int(64) });
                leaves.extend((0..types.slot_count(ty)).map(|slot| Leaf {
                    offset: offset + Layout::slot_offset(slot),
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
                        .map(|(at, field)| (offset + at, field.ty)),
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
