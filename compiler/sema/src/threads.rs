//! `Send` and `Sync`, answered from a type's structure.

use nurl_syntax::sym;

use crate::{Program, Ty, TyKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Marker {
    Send,
    Sync,
}

impl Program<'_> {
    /// What keeps `ty` from having the marker. A closure's type never does: it is judged by its captures.
    pub fn part_lacking(&self, ty: Ty, marker: Marker) -> Option<Ty> {
        let (granted, denied) = match marker {
            Marker::Send => (sym::SEND, sym::NOT_SEND),
            Marker::Sync => (sym::SYNC_TRAIT, sym::NOT_SYNC),
        };
        let marked = |name, part| self.impls.implements(&self.types, name, part);
        // A lock makes what it guards `Sync`, so there only `NotSend` counts.
        let guards =
            |part| marker == Marker::Sync && self.is_library_type(part) && marked(granted, part);
        let forbidden = self.search(ty, |part| match marked(denied, part) {
            true => Err(()),
            false if guards(part) && self.part_lacking(part, Marker::Send).is_some() => Err(()),
            false => Ok(!guards(part)),
        });
        forbidden.or_else(|| {
            self.search(ty, |part| match self.types[part] {
                _ if marked(granted, part) => Ok(false),
                TyKind::Dyn(id) if !self.trait_implies(id, granted) => Err(()),
                _ if marker == Marker::Sync && self.lifecycle(part).is_shared => Err(()),
                _ => Ok(true),
            })
        })
    }

    /// What it lends is read-only.
    pub fn is_frozen(&self, ty: Ty) -> bool {
        self.impls.implements(&self.types, sym::FROZEN, ty)
    }

    pub(crate) fn holds_resource(&self, ty: Ty) -> bool {
        self.contains(ty, |part| self.impls.implements(&self.types, sym::RESOURCE, part))
    }
}
