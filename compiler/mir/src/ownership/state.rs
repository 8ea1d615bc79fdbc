//! What the analysis knows at one point: each value's loans, and its moved parts.

use std::cmp::Ordering;
use std::rc::Rc;

use nurl_sema::Ty;
use nurl_syntax::Span;

use super::path::Path;
use crate::ir::{FnId, Local, Move, StaticId};

/// Past this many loans of one family, a holder keeps one wider loan instead.
const MAX_FAMILY: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Root {
    Local(Local),
    /// The value that the caller passed.
    Argument(u32),
    /// What all shared handles of this type lend.
    Shared(Ty),
    Static(StaticId),
    /// What the summary's run with this index returned.
    RunResult(u32),
    /// In a summary: the function's own result.
    Result,
    /// In a summary: a local of the function, gone by the time its caller looks.
    Gone,
    /// Exists while one call is analysed.
    Scratch(u32),
    /// No storage: the loan only says which function a closure is.
    Code(FnId),
    /// No storage either: the loan only says that text may be a literal's.
    Literal,
}

impl Root {
    /// Whether the function's callers know it too.
    pub fn is_external(self) -> bool {
        matches!(self, Root::Argument(_) | Root::Shared(_) | Root::Static(_) | Root::RunResult(_))
    }

    pub fn at(self, path: Path) -> Location {
        Location { root: self, path }
    }

    pub fn whole(self) -> Location {
        self.at(Path::EMPTY)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Location {
    pub root: Root,
    pub path: Path,
}

impl Location {
    pub fn join(self, rest: Path) -> Location {
        self.root.at(self.path.join(rest))
    }

    pub fn inside(self) -> Location {
        self.root.at(self.path.inside())
    }

    pub fn holder(self) -> Location {
        self.root.at(self.path.holder())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Kind {
    /// A second copy of an owner's bits.
    Handle,
    /// Points into a buffer.
    View,
    /// The address of a place.
    Reference,
    /// Whatever view or closure the caller has there.
    Content,
    /// It owns what the caller passed.
    Own,
    Code,
    ReadOnly,
}

impl Kind {
    pub fn can_end(self) -> bool {
        matches!(self, Kind::Handle | Kind::View | Kind::Reference)
    }
}

/// Says that the holder's memory `at` a path is the memory at `target`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Loan {
    pub at: Path,
    pub kind: Kind,
    pub target: Location,
    /// Of the borrowed value, for a handle; of the view or closure, for content.
    pub ty: Ty,
    /// Where it was made. None where a moved name became a loan on the new holder.
    pub span: Span,
    pub ended: Option<Ending>,
    /// Held across something that only a caller can judge.
    pub crossed: bool,
}

impl Loan {
    pub fn new(at: Path, kind: Kind, target: Location, ty: Ty, span: Span) -> Self {
        Self { at, kind, target, ty, span, ended: None, crossed: false }
    }

    pub fn under(self, prefix: Path) -> Loan {
        Loan { at: prefix.join(self.at), ..self }
    }

    /// Whether anything but a foreach may still use it.
    pub fn is_live(&self) -> bool {
        self.ended.is_none_or(|ending| ending.cause == Cause::Shrunk)
    }

    /// Whether a use of it is an error, or something that callers must know of.
    pub fn is_notable(&self) -> bool {
        self.ended.is_some() || self.crossed
    }

    fn is_like(&self, other: &Loan) -> bool {
        self.kind == other.kind && self.target.root == other.target.root
    }

    fn covers(&self, other: &Loan) -> bool {
        self.is_like(other)
            && self.at.covers(other.at)
            && self.target.path.covers(other.target.path)
    }

    fn absorb(&mut self, other: &Loan) -> bool {
        let before = (self.ended, self.crossed);
        if self.ended.is_none() || self.is_live() && !other.is_live() {
            self.ended = other.ended;
        }
        self.crossed |= other.crossed;
        before != (self.ended, self.crossed)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Ending {
    pub cause: Cause,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Cause {
    Moved,
    Replaced,
    Reallocated,
    /// Ends only a foreach.
    Shrunk,
    OutOfScope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Moved {
    pub path: Path,
    pub how: Move,
    pub span: Span,
    /// On some paths only.
    pub maybe: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Holder {
    pub loans: Vec<Loan>,
    pub moved: Vec<Moved>,
}

/// Adds a loan to a set, and says whether the set grew.
pub(super) fn insert(loans: &mut Vec<Loan>, mut loan: Loan) -> bool {
    if let Some(known) = loans.iter_mut().find(|known| known.covers(&loan)) {
        return known.absorb(&loan);
    }
    let (first, heads) = (loan, |loan: &Loan| (loan.at.head(), loan.target.path.head()));
    let kin =
        || loans.iter().filter(|other| other.is_like(&first) && heads(other) == heads(&first));
    if loans.len() >= MAX_FAMILY && kin().count() >= MAX_FAMILY {
        kin().for_each(|other| {
            (loan.at, loan.target.path) =
                (loan.at.widened(other.at), loan.target.path.widened(other.target.path))
        });
    }
    loans.retain(|other| {
        let is_covered = loan.covers(other);
        if is_covered {
            loan.absorb(other);
        }
        !is_covered
    });
    loans.push(loan);
    true
}

pub(super) fn insert_all(loans: &mut Vec<Loan>, more: impl IntoIterator<Item = Loan>) {
    for loan in more {
        insert(loans, loan);
    }
}

/// A root with no holder has no loans and no moved part. Copies share what they do not change.
#[derive(Clone, Default)]
pub(super) struct State {
    /// Sorted.
    holders: Rc<Vec<(Root, Rc<Holder>)>>,
}

impl State {
    fn position(&self, root: Root) -> Result<usize, usize> {
        // The newest temporary is asked for most, and is last or absent.
        match self.holders.last().map(|last| last.0.cmp(&root)) {
            None | Some(Ordering::Less) => Err(self.holders.len()),
            Some(Ordering::Equal) => Ok(self.holders.len() - 1),
            Some(Ordering::Greater) => self.holders.binary_search_by_key(&root, |entry| entry.0),
        }
    }

    fn holder_mut(&mut self, position: usize) -> &mut Holder {
        Rc::make_mut(&mut Rc::make_mut(&mut self.holders)[position].1)
    }

    pub fn len(&self) -> usize {
        self.holders.len()
    }

    pub fn get(&self, root: Root) -> Option<&Holder> {
        self.position(root).ok().map(|position| &*self.holders[position].1)
    }

    pub fn loans(&self, root: Root) -> &[Loan] {
        self.get(root).map_or(&[], |holder| &holder.loans)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Root, &Holder)> {
        self.holders.iter().map(|(root, holder)| (*root, &**holder))
    }

    pub fn change(&mut self, root: Root, change: impl FnOnce(&mut Holder)) {
        let position = self.position(root).unwrap_or_else(|position| {
            Rc::make_mut(&mut self.holders).insert(position, (root, Rc::default()));
            position
        });
        let holder = self.holder_mut(position);
        change(holder);
        if holder.loans.is_empty() && holder.moved.is_empty() {
            Rc::make_mut(&mut self.holders).remove(position);
        }
    }

    pub fn add(&mut self, root: Root, loans: impl IntoIterator<Item = Loan>) {
        let mut loans = loans.into_iter().peekable();
        if loans.peek().is_some() {
            self.change(root, |holder| insert_all(&mut holder.loans, loans));
        }
    }

    pub fn retain(&mut self, root: Root, stays: impl Fn(&Loan) -> bool) {
        if !self.loans(root).iter().all(&stays) {
            self.change(root, |holder| holder.loans.retain(stays));
        }
    }

    pub fn remove(&mut self, root: Root) {
        if let Ok(position) = self.position(root) {
            Rc::make_mut(&mut self.holders).remove(position);
        }
    }

    pub fn remove_from(&mut self, first: Root, goes: impl Fn(Root) -> bool) {
        let (Ok(start) | Err(start)) = self.position(first);
        if self.holders[start..].iter().any(|entry| goes(entry.0)) {
            let holders = Rc::make_mut(&mut self.holders);
            holders.extract_if(start.., |entry| goes(entry.0)).for_each(drop);
        }
    }

    /// Forgets each holder that is not `needed`, unless the loans of one that is lead to it.
    pub fn keep_reached(&mut self, mut needed: impl FnMut(Root, &Holder) -> bool) {
        let mut stays: Vec<_> = self.iter().map(|(root, holder)| needed(root, holder)).collect();
        let mut pending: Vec<_> = (0..stays.len()).filter(|&position| stays[position]).collect();
        while let Some(position) = pending.pop() {
            let loans = self.holders[position].1.loans.iter();
            let targets = loans.filter_map(|loan| self.position(loan.target.root).ok());
            pending.extend(targets.filter(|&target| !std::mem::replace(&mut stays[target], true)));
        }
        if stays.contains(&false) {
            let mut stays = stays.into_iter();
            Rc::make_mut(&mut self.holders).retain(|_| stays.next() == Some(true));
        }
    }

    /// Puts in place of each `selected` loan whatever `rewrite` pushes for it.
    pub fn rewrite(
        &mut self,
        selected: impl Fn(&Loan) -> bool,
        mut rewrite: impl FnMut(Root, Loan, &mut Vec<Loan>),
    ) {
        for position in 0..self.holders.len() {
            let (root, holder) = &self.holders[position];
            if !holder.loans.iter().any(&selected) {
                continue;
            }
            let mut rewritten = Vec::new();
            for &loan in &holder.loans {
                if selected(&loan) {
                    rewrite(*root, loan, &mut rewritten)
                } else {
                    rewritten.push(loan)
                }
            }
            if rewritten != holder.loans {
                let loans = &mut self.holder_mut(position).loans;
                loans.clear();
                insert_all(loans, rewritten);
            }
        }
    }

    pub fn end(&mut self, selected: impl Fn(&Loan) -> bool, cause: Cause, span: Span) {
        let ended = Some(Ending { cause, span });
        self.rewrite(
            |loan| selected(loan) && loan.is_live(),
            |_, loan, loans| loans.push(Loan { ended, ..loan }),
        );
    }

    pub fn join(&mut self, other: &State) -> bool {
        if Rc::ptr_eq(&self.holders, &other.holders) {
            return false;
        }
        let mut changed = false;
        for position in 0..self.holders.len() {
            let (root, ours) = &self.holders[position];
            if ours.moved.is_empty() {
                continue;
            }
            let theirs = other.get(*root).map_or(&[][..], |theirs| &theirs.moved);
            let is_only_ours = |moved: &Moved| {
                !moved.maybe && !theirs.iter().any(|their| their.path == moved.path && !their.maybe)
            };
            if ours.moved.iter().any(is_only_ours) {
                let moved = self.holder_mut(position).moved.iter_mut();
                moved.filter(|moved| is_only_ours(moved)).for_each(|moved| moved.maybe = true);
                changed = true;
            }
        }
        for (root, theirs) in other.holders.iter() {
            let is_same = |ours: &Holder| std::ptr::eq(ours, &**theirs) || *ours == **theirs;
            if self.get(*root).is_some_and(is_same) {
                continue;
            }
            self.change(*root, |ours| {
                for &loan in &theirs.loans {
                    changed |= insert(&mut ours.loans, loan);
                }
                for &moved in &theirs.moved {
                    if !ours.moved.iter().any(|known| known.path == moved.path) {
                        ours.moved.push(Moved { maybe: true, ..moved });
                        changed = true;
                    }
                }
            });
        }
        changed
    }
}
