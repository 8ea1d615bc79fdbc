//! Follows loans from a place to all the storage that it may be, and reads, uses or changes that.

use std::rc::Rc;

use nurl_sema::{Ty, TyKind};
use smallvec::{SmallVec, smallvec};

use super::Analysis;
use super::errors::Use;
use super::path::Path;
use super::state::{Cause, Ending, Kind, Loan, Location, Root, insert, insert_all};
use super::summary::argument_bit;
use crate::ir::*;

/// A type with more places for views than this is taken to have them anywhere.
const MAX_VIEW_PATHS: usize = 16;

pub(super) type Locations = SmallVec<[Location; 4]>;

/// Where a value can hold a view or a closure, and the type of each.
pub(super) type ViewPaths = Rc<[(Path, Ty)]>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    /// A borrowed struct is a shallow copy, so a change to its own bits stays in it.
    Change,
    /// As `Change`, but only the storage: an argument that the function owns has left its caller's.
    Store,
}

pub(super) fn location(place: &Place) -> Location {
    let root = match place.base {
        Base::Local(local) => Root::Local(local),
        Base::Static(id) => Root::Static(id),
    };
    root.at(place.path.iter().fold(Path::EMPTY, |path, &projection| step(path, projection)))
}

pub(super) fn step(path: Path, projection: Projection) -> Path {
    match projection {
        Projection::Field(index, _) => path.field(index),
        Projection::Payload(slot, _) => path.field(slot + 1),
        Projection::Unbox(_) => path,
        Projection::Deref(_) => path.inside(),
    }
}

/// Whether dropping the value at `path` in the loan's root ends the loan, and if so what is left of its path there.
pub(super) fn dies_with(loan: &Loan, path: Path) -> Option<Path> {
    loan.target.path.after(path).filter(|rest| match loan.kind {
        Kind::Handle => true,
        Kind::View => !rest.is_empty(),
        Kind::Reference => rest.may_have_inside(),
        Kind::Content | Kind::Own | Kind::Code | Kind::ReadOnly => false,
    })
}

/// The part of a shallow copy that goes stale when the field at `path` of its source is replaced.
pub(super) fn stale_part(loan: &Loan, path: Path) -> Option<Loan> {
    let rest = path
        .after(loan.target.path)
        .filter(|rest| loan.kind == Kind::Handle && !rest.has_inside() && !rest.is_empty())?;
    Some(Loan { at: loan.at.join(rest), target: loan.target.join(rest), ..*loan })
}

impl Analysis<'_> {
    pub fn is_tracked(&self, ty: Ty) -> bool {
        self.program.lifecycle(ty).is_tracked()
    }

    pub fn may_own(&self, root: Root) -> bool {
        match root {
            Root::Local(local) => self.function.locals[local].may_own,
            _ => root.is_external() || root == Root::Gone,
        }
    }

    /// Whether the location is memory of its root's, and not just a way of naming what a loan points at.
    pub fn is_storage(&self, location: Location) -> bool {
        self.may_own(location.root) || !location.path.has_inside()
    }

    /// `start` and every location that it may be. `followed` hears of each loan on the way.
    fn aliases_via(
        &self,
        start: Location,
        access: Access,
        mut followed: impl FnMut(&Loan),
    ) -> Locations {
        let mut found: Locations = smallvec![start];
        let mut next = 0;
        while let Some(&current) = found.get(next) {
            next += 1;
            for loan in self.state.loans(current.root) {
                let Some(rest) = current.path.after(loan.at) else { continue };
                let leads_on = match loan.kind {
                    Kind::Code | Kind::ReadOnly => false,
                    Kind::Own => access != Access::Store,
                    _ => {
                        access == Access::Read
                            || rest.may_have_inside()
                            || loan.kind != Kind::Handle && loan.at.ends_inside()
                    }
                };
                if !leads_on {
                    continue;
                }
                followed(loan);
                let target = loan.target.join(rest);
                if !found
                    .iter()
                    .any(|known| known.root == target.root && known.path.covers(target.path))
                {
                    found.push(target);
                }
            }
        }
        found
    }

    pub fn aliases(&self, start: Location, access: Access) -> Locations {
        self.aliases_via(start, access, |_| {})
    }

    pub fn view_paths(&self, ty: Ty) -> ViewPaths {
        if let Some(known) = self.knowledge.view_paths.borrow().get(&ty) {
            return known.clone();
        }
        let (mut found, mut pending, mut visits) = (Vec::new(), vec![(Path::EMPTY, ty)], 0);
        while let Some((path, ty)) = pending.pop() {
            let (types, lifecycle) = (&self.program.types, self.program.lifecycle(ty));
            visits += usize::from(lifecycle.holds_views);
            match types[ty] {
                _ if !lifecycle.holds_views => {}
                _ if path.is_open()
                    || found.len() > MAX_VIEW_PATHS
                    || visits > 8 * MAX_VIEW_PATHS =>
                {
                    found.push((path.opened(), ty))
                }
                TyKind::Text | TyKind::Pointer(_) => found.push((path.inside(), Ty::TEXT)),
                TyKind::Closure { .. } | TyKind::Dyn(_) => found.push((path, ty)),
                TyKind::Slice(element) => pending.push((path.inside(), element)),
                TyKind::Enum(_) => {
                    let slots =
                        types.variants(ty).iter().flat_map(|variant| (1..).zip(&variant.payloads));
                    pending.extend(slots.map(|(slot, &payload)| (path.field(slot), payload)));
                }
                _ if lifecycle.is_handle && self.program.is_library_type(ty) => {
                    pending.extend(
                        self.program.parts(ty).into_iter().map(|part| (path.inside(), part)),
                    );
                }
                _ => {
                    // A struct with a raw pointer, such as a `Slice`, is itself a view.
                    let is_view = matches!(types[ty], TyKind::Struct(..))
                        && types
                            .fields(ty)
                            .iter()
                            .any(|field| matches!(types[field.ty], TyKind::Pointer(_)));
                    found.extend(is_view.then_some((path.inside(), Ty::TEXT)));
                    pending.extend(
                        (0..)
                            .zip(types.fields(ty))
                            .map(|(index, field)| (path.field(index), field.ty)),
                    );
                }
            }
        }
        self.knowledge.view_paths.borrow_mut().entry(ty).or_insert(found.into()).clone()
    }

    /// The loans of a second copy of the bits at `from`.
    pub fn borrow(&self, from: Location, ty: Ty) -> Vec<Loan> {
        if !self.program.needs_drop(ty) {
            return self.contents(from, ty);
        }
        let mut loans = Vec::new();
        for alias in self.aliases(from, Access::Read) {
            if self.may_own(alias.root) {
                insert(&mut loans, Loan::new(Path::EMPTY, Kind::Handle, alias, ty, self.span));
            }
            insert_all(&mut loans, self.loans_within(alias).filter(|loan| loan.kind != Kind::Own));
        }
        loans
    }

    /// The loans that lie inside the value at `location`, with paths from there.
    pub fn loans_within(&self, location: Location) -> impl Iterator<Item = Loan> {
        self.state.loans(location.root).iter().filter_map(move |loan| {
            let at = loan
                .at
                .after(location.path)
                .filter(|at| !at.is_empty() || loan.kind == Kind::Code)?;
            Some(Loan { at, ..*loan })
        })
    }

    /// The loans of a deep copy: its views and closures stay, and whatever it borrowed is now its own.
    pub fn contents(&self, from: Location, ty: Ty) -> Vec<Loan> {
        if !self.program.lifecycle(ty).holds_views {
            return Vec::new();
        }
        let (mut loans, mut pending, mut seen) =
            (Vec::new(), vec![(Path::EMPTY, from, ty)], Vec::new());
        while let Some((at, from, ty)) = pending.pop() {
            if !self.program.lifecycle(ty).holds_views || seen.contains(&(at, from)) {
                continue;
            }
            seen.push((at, from));
            for alias in self.aliases(from, Access::Read) {
                for loan in self.loans_within(alias).map(|loan| loan.under(at)) {
                    // A closure's copy goes on borrowing a capture that has no copy.
                    let is_copied = loan.kind == Kind::Own
                        || loan.kind == Kind::Handle && self.program.lifecycle(loan.ty).copyable;
                    if is_copied && loan.is_live() {
                        pending.push((loan.at, loan.target, loan.ty));
                    } else {
                        insert(&mut loans, loan);
                    }
                }
                for &(path, ty) in self.view_paths(ty).iter().filter(|_| alias.root.is_external()) {
                    insert(
                        &mut loans,
                        Loan::new(at.join(path), Kind::Content, alias.join(path), ty, self.span),
                    );
                }
            }
        }
        loans
    }

    /// Loans of this kind, for a pointer to the memory at `target`.
    pub fn point_at(&self, kind: Kind, target: Location) -> Vec<Loan> {
        let aliases = self.aliases(target, Access::Change);
        let targets = aliases.iter().filter(|&&alias| self.is_storage(alias));
        let loan = |&alias| Loan::new(Path::EMPTY.inside(), kind, alias, Ty::TEXT, self.span);
        let mut loans: Vec<_> = targets.map(loan).collect();
        if kind == Kind::View && self.program.writes_byte_views {
            loans.extend(aliases.iter().find_map(|&alias| self.mark_at(alias)));
        }
        loans
    }

    /// The usual case: nothing is moved or ended, and each argument that a use could lead to is known to be read.
    fn no_use_matters(&self, used: Root) -> bool {
        let is_unread = |root| matches!(root, Root::Argument(index) if self.summary.reads & argument_bit(index) == 0);
        let matters = |loan: &Loan| loan.is_notable() || is_unread(loan.target.root);
        !is_unread(used)
            && self
                .state
                .iter()
                .all(|(_, holder)| holder.moved.is_empty() && !holder.loans.iter().any(matters))
    }

    /// Checks a use of the bits at `used`, and for a deep use of all that they lead to.
    pub fn check_use(&mut self, used: Location, how: Use) {
        if self.state.get(used.root).is_none() || self.no_use_matters(used.root) {
            return;
        }
        let is_deep = matches!(how, Use::Deep | Use::Destructor | Use::Result);
        let access = if how == Use::Overwrite { Access::Change } else { Access::Read };
        let (mut loans, mut moved, mut reads) = (Vec::new(), None, 0);
        let (mut pending, mut seen): (Locations, Locations) = (smallvec![used], SmallVec::new());
        while let Some(current) = pending.pop() {
            let follow = |loan: &Loan| loans.extend(loan.is_notable().then_some(*loan));
            for alias in self.aliases_via(current, access, follow) {
                if seen.contains(&alias) {
                    continue;
                }
                seen.push(alias);
                if let (Root::Argument(index), false) = (alias.root, how == Use::Move) {
                    reads |= argument_bit(index);
                }
                let Some(holder) = self.state.get(alias.root) else { continue };
                let is_in_the_way = |path: Path| match how {
                    Use::Overwrite => alias.path.after(path).is_some_and(|rest| !rest.is_empty()),
                    Use::Destructor => false,
                    _ => path.overlaps(alias.path),
                };
                moved = moved.or(holder
                    .moved
                    .iter()
                    .find(|moved| is_in_the_way(moved.path))
                    .map(|&moved| (alias.root, moved)));
                for loan in self
                    .loans_within(alias)
                    .filter(|loan| how != Use::Overwrite && (is_deep || loan.at.is_on_surface()))
                {
                    loans.extend(Some(loan).filter(Loan::is_notable));
                    pending.extend(
                        Some(loan.target)
                            .filter(|_| is_deep && loan.kind != Kind::Code && loan.is_live()),
                    );
                }
            }
        }
        self.summary.reads |= reads;
        if let Some((root, moved)) = moved {
            return self.report_moved(used, root, moved);
        }
        for loan in loans {
            match loan.ended {
                Some(ending) if !loan.is_live() || how == Use::Iteration => {
                    return self.report_ended(used, &loan, ending, how);
                }
                _ if !loan.crossed => {}
                _ if loan.target.root.is_external() => {
                    self.summary.add_fragile(loan.kind, loan.target)
                }
                _ => self.summary.pins_own_values = true,
            }
        }
    }

    /// Applies an effect to all that `start` may be. `through` are the holders that it was reached by.
    pub fn affect(&mut self, effect: Effect, start: Location, through: &[Root]) {
        let mut pending = self.aliases(start, Access::Change);
        let mut next = 0;
        while let Some(&alias) = pending.get(next) {
            next += 1;
            if effect == Effect::WriteBytes {
                self.refuse_write_to_literal(alias);
            }
            if !self.is_storage(alias) {
                continue;
            }
            if alias.root != start.root {
                self.refuse_frozen(alias.root);
            }
            self.refuse_change_of_result(alias);
            self.end_loans(effect, alias, through);
            if effect == Effect::Replace {
                let owned: Vec<_> = self
                    .loans_within(alias)
                    .filter(|loan| loan.kind == Kind::Own && !pending.contains(&loan.target))
                    .collect();
                pending.extend(owned.iter().map(|loan| loan.target));
            }
            if alias.root.is_external() {
                self.export_effect(effect, alias);
            }
        }
    }

    pub fn export_effect(&mut self, effect: Effect, location: Location) {
        self.record_effect(effect, location);
        if effect.may_end_loans() {
            self.cross_all_but(location.root);
        }
    }

    pub fn record_effect(&mut self, effect: Effect, location: Location) {
        let is_consumed =
            matches!(location.root, Root::Argument(index) if self.consumes[index as usize]);
        let only_on_panic = self.is_unwinding && is_consumed && effect == Effect::Replace;
        let exported = if only_on_panic { Effect::DropOnPanic } else { effect };
        if self.exported.insert((exported, location)) {
            self.summary.add_effect(exported, location);
        }
    }

    /// Only a caller knows whether its other places are apart from the one that has `changed`.
    pub fn cross_all_but(&mut self, changed: Root) {
        self.mark_crossed(|loan| loan.target.root != changed && loan.target.root.is_external());
    }

    pub fn mark_crossed(&mut self, selected: impl Fn(&Loan) -> bool) {
        let is_derived = |loan: &Loan| !loan.target.path.is_empty() && loan.kind.can_end();
        self.state.rewrite(
            |loan| selected(loan) && !loan.crossed && is_derived(loan),
            |_, loan, loans| loans.push(Loan { crossed: true, ..loan }),
        );
    }

    pub fn end_loans(&mut self, effect: Effect, location: Location, through: &[Root]) {
        let cause = match effect {
            Effect::Shrink => Cause::Shrunk,
            Effect::Reallocate => Cause::Reallocated,
            Effect::Replace => Cause::Replaced,
            Effect::Consume => Cause::Moved,
            Effect::Write | Effect::WriteBytes | Effect::VacateOnPanic | Effect::DropOnPanic => {
                return;
            }
        };
        let (ended, path) = (Some(Ending { cause, span: self.span }), location.path);
        let is_affected = |loan: &Loan| {
            loan.target.root == location.root
                && loan.is_live()
                && match cause {
                    Cause::Shrunk | Cause::Reallocated => {
                        loan.kind != Kind::Handle && loan.target.path.after(path).is_some()
                    }
                    _ => dies_with(loan, path).is_some() || stale_part(loan, path).is_some(),
                }
        };
        self.state.rewrite(is_affected, |holder, loan, loans| {
            // A cut path cannot show that the loan by which the effect arrived lies above it.
            let is_the_way_in = through.contains(&holder)
                && loan.at.holder().is_empty()
                && (path.is_open() || loan.target.path.is_open());
            let rest = loan.target.path.after(path);
            let ends = match (cause, loan.kind) {
                _ if is_the_way_in => false,
                (Cause::Shrunk | Cause::Reallocated, Kind::View) => {
                    rest.is_some_and(Path::may_be_empty)
                }
                (Cause::Reallocated, Kind::Reference) => {
                    rest.is_some_and(|rest| !rest.has_inside())
                }
                (Cause::Shrunk | Cause::Reallocated, _) => false,
                _ => dies_with(&loan, path).is_some(),
            };
            loans.push(if ends { Loan { ended, ..loan } } else { loan });
            if !ends && !is_the_way_in && matches!(cause, Cause::Replaced | Cause::Moved) {
                loans.extend(stale_part(&loan, path).map(|part| Loan { ended, ..part }));
            }
        });
    }
}
