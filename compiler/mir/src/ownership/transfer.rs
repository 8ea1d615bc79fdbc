//! What each statement does to the state.

use nurl_sema::Ty;
use nurl_syntax::Span;

use super::Analysis;
use super::access::{Access, Locations, dies_with, location, stale_part, step};
use super::destructors::drop_uses_value;
use super::errors::Use;
use super::path::Path;
use super::state::{Cause, Ending, Kind, Loan, Location, Moved, Root, State};
use crate::ir::*;

impl Analysis<'_> {
    pub fn statement(&mut self, statement: &StatementKind, reach: &mut dyn FnMut(BlockId, &State)) {
        match statement {
            StatementKind::Assign(to, value) => self.assign(to, value),
            StatementKind::Call(call) => return self.call(call, reach),
            StatementKind::Drop { place, fields_only, .. } => self.drop_value(place, *fields_only),
            StatementKind::Clone { to, from, .. } => {
                self.check_use(
                    location(from),
                    if self.program.types.is_closure(from.ty) { Use::Deep } else { Use::Bits },
                );
                self.refuse_uncopyable(from.ty);
                let loans = if from.ty == Ty::TEXT {
                    Vec::new()
                } else {
                    self.contents(location(from), from.ty)
                };
                self.fill(Root::Local(*to), loans);
            }
            &StatementKind::Dead(local) => {
                self.state.remove(Root::Local(local));
                self.state.end(
                    |loan| loan.target.root == Root::Local(local),
                    Cause::OutOfScope,
                    self.span,
                );
            }
            StatementKind::Note(note) => self.note(note),
            StatementKind::Live(_) | StatementKind::Count(..) | StatementKind::Line => {}
        }
        if let Some(cleanup) = statement.unwind() {
            reach(cleanup, &self.state);
        }
    }

    pub fn fill(&mut self, root: Root, loans: Vec<Loan>) {
        self.state.remove(root);
        if loans.len() == 1 {
            self.state.change(root, |holder| holder.loans = loans);
        } else {
            self.state.add(root, loans);
        }
    }

    fn assign(&mut self, to: &Place, value: &Rvalue) {
        // Most statements only compute a number.
        let is_plain = to.as_local().is_some() && !self.is_tracked(to.ty);
        let (loans, sources) = match *value {
            Rvalue::Bits(_) => return,
            Rvalue::Use(_) | Rvalue::Binary(..) | Rvalue::Not(_) if is_plain => return,
            Rvalue::Read(ref from) if is_plain && from.as_local().is_some() => return,
            Rvalue::Aggregate(ref parts) if parts.is_empty() => return,
            Rvalue::Take(ref from, vacancy) => return self.take(to, from, vacancy),
            Rvalue::Read(ref from) => {
                self.check_use(location(from), Use::Bits);
                if let (Some(temp), Some(source)) = (to.as_local(), from.local()) {
                    self.read_from[temp] = self.read_from[source].or(Some(source));
                }
                (self.read(from), Vec::new())
            }
            Rvalue::Address(ref of) => {
                self.check_use(location(of), Use::Bits);
                (self.point_at(Kind::Reference, location(of)), Vec::new())
            }
            Rvalue::Use(operand) | Rvalue::Convert(operand) | Rvalue::Offset(operand, _) => {
                self.gather([(Path::EMPTY, operand)], to.ty)
            }
            Rvalue::Aggregate(ref parts) => self.gather(
                parts.iter().map(|&(projection, operand)| (step(Path::EMPTY, projection), operand)),
                to.ty,
            ),
            Rvalue::Binary(..) | Rvalue::Not(_) | Rvalue::Machine(..) => Default::default(),
        };
        self.store(to, loans, &sources);
    }

    /// The loans of some temporaries put together, and where each that may own goes.
    fn gather(
        &self,
        parts: impl IntoIterator<Item = (Path, Operand)>,
        ty: Ty,
    ) -> (Vec<Loan>, Vec<(Path, Root)>) {
        let (mut loans, mut owners) = (Vec::new(), Vec::new());
        for (at, operand) in parts.into_iter().filter(|_| self.is_tracked(ty)) {
            let Some(root) = operand.local().map(Root::Local) else {
                loans.extend(self.mark_of(operand).map(|mark| mark.under(at)));
                continue;
            };
            loans.extend(self.state.loans(root).iter().map(|loan| loan.under(at)));
            owners.extend(self.may_own(root).then_some((at, root)));
        }
        (loans, owners)
    }

    /// Whether the place is a variable of type `s` that may own its text, perhaps one reached by its address.
    fn owns_text(&self, place: &Place) -> bool {
        let may_own = place
            .local()
            .is_some_and(|local| self.function.locals[local].may_own || !place.path.is_empty());
        place.ty == Ty::TEXT && may_own && self.inline_steps(place) == Some(0)
    }

    /// How far the place lies into one variable or temporary, unless a pointer leads elsewhere on the way.
    fn inline_steps(&self, place: &Place) -> Option<usize> {
        let is_indirect = self.function.locals[place.local()?].is_indirect();
        let steps = place.path.get(usize::from(is_indirect)..).unwrap_or_default();
        (!steps.iter().any(|step| matches!(step, Projection::Deref(_)))).then_some(steps.len())
    }

    fn read(&self, from: &Place) -> Vec<Loan> {
        let mut loans = if self.is_tracked(from.ty) {
            self.borrow(location(from), from.ty)
        } else {
            Vec::new()
        };
        if self.owns_text(from) {
            let owners = self
                .aliases(location(from), Access::Store)
                .into_iter()
                .filter(|&alias| self.may_own(alias.root));
            loans.extend(owners.map(|owner| {
                Loan::new(Path::EMPTY.inside(), Kind::View, owner.inside(), Ty::TEXT, self.span)
            }));
        }
        loans
    }

    pub fn storage_of(&self, location: Location) -> Locations {
        let mut targets = self.aliases(location, Access::Store);
        targets.retain(|&mut target| self.is_storage(target));
        targets
    }

    fn store(&mut self, to: &Place, loans: Vec<Loan>, sources: &[(Path, Root)]) {
        let start = location(to);
        if let Some(local) = to.as_local() {
            if self.is_tracked(to.ty) {
                self.fill(Root::Local(local), loans);
            }
            return sources
                .iter()
                .for_each(|&(at, source)| self.redirect(source.whole(), &[start.join(at)]));
        }
        self.check_use(start, Use::Overwrite);
        if start.path.has_inside() {
            self.affect(Effect::Write, start, &[]);
        }
        if !self.is_tracked(to.ty) {
            return;
        }
        let targets = self.storage_of(start);
        if let (&[only], Some(_)) = (&targets[..], self.inline_steps(to)) {
            self.clear(only);
        }
        self.put(&targets, &loans, sources);
    }

    pub fn put(&mut self, targets: &[Location], loans: &[Loan], sources: &[(Path, Root)]) {
        for target in targets {
            self.state.add(target.root, loans.iter().map(|loan| loan.under(target.path)));
        }
        for &(at, source) in sources {
            self.redirect(
                source.whole(),
                &targets.iter().map(|target| target.join(at)).collect::<Vec<_>>(),
            );
        }
    }

    /// Forgets the loans and moves at and under a location, which is about to be refilled.
    fn clear(&mut self, location: Location) {
        if self.state.get(location.root).is_some() {
            self.state.change(location.root, |holder| {
                holder.loans.retain(|loan| !loan.at.starts_with(location.path));
                holder.moved.retain(|moved| !moved.path.starts_with(location.path));
            });
        }
    }

    /// Loans follow a value to its new holders. With none, it has gone where the check cannot follow.
    pub fn redirect(&mut self, from: Location, to: &[Location]) {
        self.state.rewrite(
            |loan| {
                loan.target.root == from.root
                    && loan.is_live()
                    && dies_with(loan, from.path).is_some()
            },
            |_, loan, loans| {
                let rest = dies_with(&loan, from.path).unwrap_or_default();
                loans.extend(to.iter().map(|to| Loan { target: to.join(rest), ..loan }));
                // A cut path may also be in the part that stayed.
                loans.extend(Some(loan).filter(|_| !loan.target.path.starts_with(from.path)));
            },
        );
    }

    /// The loans that go with the value at `from`.
    pub fn owned_loans(&self, from: Location, ty: Ty) -> Vec<Loan> {
        let mut loans: Vec<_> = if from.root.is_external() {
            self.contents(from, ty)
        } else {
            self.loans_within(from).collect()
        };
        for loan in self
            .state
            .loans(from.root)
            .iter()
            .filter(|loan| matches!(loan.kind, Kind::Own | Kind::Handle | Kind::Content))
        {
            let rest = from.path.after(loan.at).filter(|rest| {
                loan.kind != Kind::Content || loan.ty != Ty::TEXT && rest.may_be_empty()
            });
            loans.extend(rest.map(|rest| Loan {
                at: Path::EMPTY,
                target: loan.target.join(rest),
                ty,
                ..*loan
            }));
        }
        loans
    }

    fn take(&mut self, to: &Place, from: &Place, vacancy: Vacancy) {
        let (start, holder) = (location(from), location(to));
        self.check_use(start, if vacancy == Vacancy::Evicted { Use::Overwrite } else { Use::Move });
        let sources = self.storage_of(start);
        let loans = sources.iter().flat_map(|&source| self.owned_loans(source, from.ty)).collect();
        self.fill(holder.root, loans);
        let (&[source], Some(_)) = (&sources[..], self.inline_steps(from)) else {
            // Some element or other is replaced, and no loan can tell whether it is its own.
            return self.affect(Effect::Replace, start, &[start.root]);
        };
        if vacancy == Vacancy::Lent {
            return;
        }
        if source.root.is_external() {
            self.export_effect(Effect::Replace, source);
        }
        self.end_loans_of_moved(source, holder.root, vacancy);
        self.redirect(source, &[holder]);
        self.clear(source);
        match vacancy {
            Vacancy::Moved(how) => self.mark_moved(source, how, false),
            // Several captures of one closure may name the same value.
            Vacancy::Unseen if self.is_variable(source.root) => {
                self.mark_moved(source, Move::Stored, false)
            }
            Vacancy::Demoted => self.state.add(
                source.root,
                [Loan::new(source.path, Kind::Handle, holder, from.ty, Span::NONE)],
            ),
            _ => {}
        }
    }

    fn is_variable(&self, root: Root) -> bool {
        matches!(root, Root::Local(local) if matches!(self.function.locals[local].role, Role::Variable(_)))
    }

    /// A move ends the borrows of its source. Views follow the buffer, unless it only changes its name.
    fn end_loans_of_moved(&mut self, source: Location, new_holder: Root, vacancy: Vacancy) {
        let cause = if vacancy == Vacancy::Evicted { Cause::Replaced } else { Cause::Moved };
        let ended = Some(Ending { cause, span: self.span });
        self.state.rewrite(
            |loan| loan.target.root == source.root && loan.is_live(),
            |holder, loan, loans| {
                let is_own = holder == new_holder || holder == source.root;
                let is_ended_by = |how| loan.kind == Kind::Handle || how == Move::Rebound;
                let ends = !is_own
                    && dies_with(&loan, source.path).is_some()
                    && matches!(vacancy, Vacancy::Moved(how) if is_ended_by(how));
                loans.push(if ends { Loan { ended, ..loan } } else { loan });
                // Where the source stays readable, so does a copy of all of it.
                loans.extend(stale_part(&loan, source.path).map(|part| match vacancy {
                    Vacancy::Moved(_) | Vacancy::Evicted => Loan { ended, ..part },
                    _ => part,
                }));
            },
        );
    }

    pub fn mark_moved(&mut self, location: Location, how: Move, maybe: bool) {
        let moved = Moved { path: location.path, how, span: self.span, maybe };
        self.state.change(location.root, |holder| {
            holder.moved.retain(|known| known.path != moved.path);
            holder.moved.push(moved);
        });
    }

    fn drop_value(&mut self, place: &Place, fields_only: bool) {
        let (dropped, lifecycle) = (location(place), self.program.lifecycle(place.ty));
        // What it borrows as a whole matters only on the paths where it is not dropped.
        self.owns(dropped.root, true);
        if lifecycle.holds_views && drop_uses_value(self.program, place.ty) {
            self.check_use(dropped, Use::Destructor);
        }
        if lifecycle.drop_runs_code && !fields_only {
            self.run_destructors(dropped, place.ty);
        }
        if place.ty == Ty::TEXT {
            self.refuse_kept_text(dropped.root);
        }
        self.end_loans(Effect::Replace, dropped, &[]);
        for loan in
            self.owned_loans(dropped, place.ty).into_iter().filter(|loan| loan.kind == Kind::Own)
        {
            self.end_loans(Effect::Replace, loan.target, &[]);
            self.export_effect(Effect::Replace, loan.target);
        }
        self.state.remove(dropped.root);
    }

    /// On this path the local is known to own its value, or known not to.
    fn owns(&mut self, root: Root, owns: bool) {
        let is_text = matches!(root, Root::Local(local) if self.function.ty(local) == Ty::TEXT);
        if owns {
            self.state.retain(root, |loan| {
                !is_text && (loan.kind != Kind::Handle || loan.at.has_inside())
            });
        } else {
            self.redirect(root.whole(), &[]);
        }
    }

    /// What a container holds is also what every other handle of a shared type holds.
    fn interiors(&self, owner: &Place) -> Vec<Location> {
        let is_shared =
            self.program.lifecycle(owner.ty).is_shared || self.program.is_frozen(owner.ty);
        [location(owner).inside()]
            .into_iter()
            .chain(is_shared.then(|| Root::Shared(owner.ty).whole().inside()))
            .collect()
    }

    fn note(&mut self, note: &Note) {
        match *note {
            Note::Use(ref place) => self.check_use(location(place), Use::Bits),
            Note::Iterate(slice) => self.check_use(Root::Local(slice).whole(), Use::Iteration),
            Note::Loan { value, ref owner, kind } => self.raw_loan(value, owner, kind),
            Note::Stored { value, ref owner } => {
                let targets: Vec<_> = self
                    .interiors(owner)
                    .into_iter()
                    .flat_map(|interior| self.storage_of(interior))
                    .collect();
                let (loans, sources) =
                    self.gather([(Path::EMPTY, Operand::Local(value))], self.function.ty(value));
                self.put(&targets, &loans, &sources);
            }
            Note::Effect(effect, ref owner) => {
                self.check_use(location(owner), Use::Bits);
                self.interiors(owner)
                    .into_iter()
                    .for_each(|interior| self.affect(effect, interior, &[location(owner).root]));
            }
            Note::Crosses(marker, ref place) => {
                self.refuse_unsafe_type(place.ty, marker);
                self.cross(marker, location(place), place.ty);
            }
            Note::Closure { value, environment, function } => {
                let parts =
                    environment.map(|record| (Path::EMPTY.inside(), Operand::Local(record)));
                let (mut loans, sources) = self.gather(parts, self.function.ty(value));
                loans.push(Loan::new(
                    Path::EMPTY,
                    Kind::Code,
                    Root::Code(function).whole(),
                    Ty::VOID,
                    self.span,
                ));
                self.store(&self.function.place(value), loans, &sources);
                environment.into_iter().for_each(|record| self.state.remove(Root::Local(record)));
            }
            Note::Adopt { from, to } => self.adopt(Root::Local(from), Root::Local(to)),
            Note::Detached { alias, from } => self.state.retain(Root::Local(alias), |loan| {
                loan.target.root != Root::Local(from) || !loan.is_live()
            }),
            Note::Owns(local, owns) => self.owns(Root::Local(local), owns),
            Note::Forget(local) => {
                self.redirect(Root::Local(local).whole(), &[]);
                self.state.remove(Root::Local(local));
            }
            Note::Consumed(ref place) => {
                for alias in self
                    .aliases(location(place), Access::Read)
                    .into_iter()
                    .filter(|alias| alias.root.is_external())
                {
                    self.export_effect(Effect::Consume, alias);
                }
                self.mark_moved(location(place), Move::Consumed, false);
            }
            Note::EndTemporaries(first) => {
                let locals = &self.function.locals;
                self.state.remove_from(Root::Local(first), |root| matches!(root, Root::Local(local) if locals[local].role == Role::Temporary));
            }
        }
    }

    fn raw_loan(&mut self, value: Local, owner: &Place, kind: RawLoan) {
        self.check_use(location(owner), Use::Bits);
        let ty = self.function.ty(value);
        let loans = self.interiors(owner).into_iter().flat_map(|interior| match kind {
            RawLoan::Element => self.borrow(interior, ty),
            RawLoan::ElementAddress => self.point_at(Kind::Reference, interior),
            RawLoan::View => self.point_at(Kind::View, interior),
            RawLoan::Taken => self.contents(interior, ty),
        });
        let loans: Vec<_> = loans.collect();
        if kind != RawLoan::Element {
            self.state.remove(Root::Local(value));
        }
        self.state.add(Root::Local(value), loans);
    }

    /// `to` has handles on `from`, which it now owns instead.
    fn adopt(&mut self, from: Root, to: Root) {
        let is_text = matches!(to, Root::Local(local) if self.function.ty(local) == Ty::TEXT);
        let is_link = |loan: &Loan| {
            loan.target.root == from
                && loan.is_live()
                && (is_text || loan.kind == Kind::Handle && !loan.at.has_inside())
        };
        let links: Vec<_> = self.state.loans(to).iter().copied().filter(is_link).collect();
        self.state.retain(to, |loan| !is_link(loan));
        for link in links {
            let (source, target) =
                if is_text { (from.whole(), to.whole()) } else { (link.target, to.at(link.at)) };
            let loans = self.owned_loans(source, link.ty);
            self.state.add(
                to,
                loans
                    .into_iter()
                    .filter(|loan| loan.kind != Kind::Handle || loan.at.has_inside())
                    .map(|loan| loan.under(target.path)),
            );
            self.redirect(source, &[target]);
        }
    }
}
