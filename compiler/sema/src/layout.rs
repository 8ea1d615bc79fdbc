//! Sizes, alignments and field offsets, as C would have them.

use nurl_syntax::with_stack;

use crate::{Ty, TyKind, Types};

#[derive(Clone, Debug)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
    pub offsets: Vec<u64>,
}

impl Layout {
    /// The bytes of an enum's tag, and of each payload slot.
    pub const SLOT: u64 = 8;

    pub fn slot_offset(slot: u32) -> u64 {
        Self::SLOT * (1 + u64::from(slot))
    }
}

impl Types {
    pub fn layout(&self, ty: Ty) -> &Layout {
        self.data[ty].layout.get_or_init(|| with_stack(|| self.compute_layout(ty)))
    }

    pub fn size(&self, ty: Ty) -> u64 {
        self.layout(ty).size
    }

    /// The step of pointer indexing, in which `*v` points at bytes.
    pub fn stride(&self, ty: Ty) -> u64 {
        if ty == Ty::VOID { 1 } else { self.size(ty) }
    }

    pub fn slot_count(&self, ty: Ty) -> u32 {
        self.variants(ty).iter().map(|variant| variant.payloads.len() as u32).max().unwrap_or(0)
    }

    fn compute_layout(&self, ty: Ty) -> Layout {
        let scalar = |size: u64| Layout { size, align: size.max(1), offsets: Vec::new() };
        match self[ty] {
            TyKind::Void | TyKind::Never | TyKind::Error => scalar(0),
            TyKind::Bool => scalar(1),
            TyKind::Int { bits, .. } | TyKind::Float { bits } => scalar(u64::from(bits / 8)),
            TyKind::Vector { bits } => scalar(u64::from(bits / 8)),
            TyKind::Text | TyKind::Pointer(_) => scalar(8),
            TyKind::Enum(_) => Layout {
                size: Layout::slot_offset(self.slot_count(ty)),
                align: Layout::SLOT,
                offsets: vec![0],
            },
            _ => {
                let (mut size, mut align, mut offsets) = (0u64, 1, Vec::new());
                for field in self.fields(ty) {
                    let layout = self.layout(field.ty);
                    size = size.next_multiple_of(layout.align);
                    offsets.push(size);
                    size += if self.is_fallible(ty) { self.stride(field.ty) } else { layout.size };
                    align = align.max(layout.align);
                }
                Layout { size: size.next_multiple_of(align), align, offsets }
            }
        }
    }
}
