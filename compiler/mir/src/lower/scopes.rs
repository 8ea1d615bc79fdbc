//! What each scope must drop, on every way out of it.

use cranelift_entity::EntityRef;
use nurl_sema::Ty;
use nurl_syntax::Span;

use super::Lowerer;
use super::values::Lender;
use crate::ir::*;

/// The count of open scopes.
pub(super) type Depth = u32;

/// The depth of the parameters.
pub(super) const FUNCTION: Depth = 1;

/// With more owners than this, returns share their drops, since each with its own would make a long function quadratic.
const MANY_OWNERS: usize = 32;

#[derive(Default)]
pub(super) struct Scopes {
    open: Vec<Scope>,
    /// Variables, in rising depth.
    variables: Vec<(Depth, Local)>,
    /// What may need a drop, in rising depth and oldest first.
    owners: Vec<Owner>,
    /// How many locals have been looked at, and the newest of them whose type is tracked.
    tracked: (usize, usize),
    /// The last step of unwinding.
    resume: Option<BlockId>,
    /// Set once the result is in place, in case a destructor then panics.
    pub result_owned: Option<Local>,
}

struct Scope {
    /// The depth and span of the nearest block, which is where bindings go.
    block: (Depth, Span),
    first_temporary: Local,
}

#[derive(Clone, Copy)]
pub(super) struct Owner {
    pub local: Local,
    pub flag: Option<Local>,
    pub fields_only: bool,
    depth: Depth,
    /// Drops this and all older owners while a panic unwinds.
    cleanup: Option<BlockId>,
    /// Drops this and all older owners, and returns.
    exit: Option<BlockId>,
}

impl Owner {
    pub fn new(local: Local, flag: Option<Local>, fields_only: bool) -> Self {
        Self { local, flag, fields_only, depth: 0, cleanup: None, exit: None }
    }
}

impl Lowerer<'_, '_, '_> {
    pub fn depth(&self) -> Depth {
        self.scopes.open.len() as Depth
    }

    pub fn nearest_block(&self) -> (Depth, Span) {
        self.scopes.open.last().map_or((FUNCTION, Span::NONE), |scope| scope.block)
    }

    pub fn open_function_scope(&mut self, span: Span) {
        self.open_scope(Some(span));
        let result = self.builder.function.result;
        if self.can_own(self.builder.function.ty(result)) {
            self.builder.function.locals[result].may_own = true;
            self.builder.function.result_flag = Some(self.new_flag(Operand::flag(flag::NOT_OWNED)));
            self.scopes.result_owned = self.builder.function.result_flag;
        }
    }

    /// With a span it is a block; without, it holds only the temporaries of one statement.
    pub fn open_scope(&mut self, block: Option<Span>) {
        let block = block.map_or(self.nearest_block(), |span| (self.depth() + 1, span));
        self.scopes
            .open
            .push(Scope { block, first_temporary: self.builder.function.locals.next_key() });
    }

    pub fn close_scope(&mut self) {
        let depth = self.depth();
        self.leave_scopes(depth);
        let scopes = &mut self.scopes;
        scopes.owners.truncate(scopes.owners.partition_point(|owner| owner.depth < depth));
        scopes.variables.truncate(scopes.variables.partition_point(|variable| variable.0 < depth));
        let Some(Scope { first_temporary, .. }) = scopes.open.pop() else { return };
        if self.newest_tracked_local() >= first_temporary {
            self.builder.note(Note::EndTemporaries(first_temporary));
        }
    }

    /// The ownership check keeps nothing on a temporary that is only a number.
    fn newest_tracked_local(&mut self) -> Local {
        let (seen, newest) = &mut self.scopes.tracked;
        let locals = self.builder.function.locals.as_values_slice();
        let is_tracked = |info: &LocalInfo| self.context.program.lifecycle(info.ty).is_tracked();
        if let Some(offset) = locals[*seen..].iter().rposition(is_tracked) {
            *newest = *seen + offset;
        }
        *seen = locals.len();
        Local::new(*newest)
    }

    pub fn scoped<T>(&mut self, block: Option<Span>, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.open_scope(block);
        let lowered = lower(self);
        let outer = self.builder.span;
        // A block's drops happen at its closing brace.
        self.builder.span = block.map_or(outer, Span::closer);
        self.close_scope();
        self.builder.span = outer;
        lowered
    }

    /// Emits the drops of the scopes from `depth` inward, newest first. The scopes stay open for other paths.
    pub fn leave_scopes(&mut self, depth: Depth) {
        for index in (self.scopes.owners.partition_point(|owner| owner.depth < depth)
            ..self.scopes.owners.len())
            .rev()
        {
            let unwind = self.cleanup_below(index);
            self.drop_owner(self.scopes.owners[index], unwind);
        }
        if depth > FUNCTION {
            for index in (self.scopes.variables.partition_point(|variable| variable.0 < depth)
                ..self.scopes.variables.len())
                .rev()
            {
                self.builder.emit(StatementKind::Dead(self.scopes.variables[index].1));
            }
        }
    }

    /// Emits the drops of a return, and gives the way on from them, which ends in `last`.
    pub fn leave_function(&mut self, last: Terminator) -> Terminator {
        let owners = &self.scopes.owners;
        if owners.len() <= MANY_OWNERS || !matches!(last, Terminator::Return) {
            self.leave_scopes(FUNCTION);
            return last;
        }
        let known = owners.iter().rposition(|owner| owner.exit.is_some());
        let mut next = known.and_then(|index| owners[index].exit).map_or(last, Terminator::Goto);
        let current = self.builder.block;
        for index in known.map_or(0, |known| known + 1)..owners.len() {
            let (block, unwind) = (self.source_block(), self.cleanup_below(index));
            self.builder.block = block;
            self.drop_owner(self.scopes.owners[index], unwind);
            self.builder.terminate(std::mem::replace(&mut next, Terminator::Goto(block)));
            self.scopes.owners[index].exit = Some(block);
        }
        self.builder.block = current;
        next
    }

    pub fn drop_owner(
        &mut self,
        Owner { local, flag, fields_only, .. }: Owner,
        unwind: Option<BlockId>,
    ) {
        self.builder.emit(StatementKind::Drop {
            place: self.builder.place(local),
            flag,
            fields_only,
            unwind,
        });
    }

    pub fn add_variable(&mut self, local: Local, depth: Depth) {
        self.builder.emit(StatementKind::Live(local));
        let position = self.scopes.variables.partition_point(|variable| variable.0 <= depth);
        self.scopes.variables.insert(position, (depth, local));
    }

    pub fn is_in_scope(&self, var: nurl_sema::typed::VarId) -> bool {
        let local = self.binding(var).local;
        self.facts[var].outlives_block || self.position_of(local).is_some()
    }

    pub fn add_owner(&mut self, owner: Owner, depth: Depth) {
        let position = self.scopes.owners.partition_point(|owner| owner.depth <= depth);
        self.scopes.owners.insert(position, Owner { depth, ..owner });
        self.forget_cleanups_from(position);
    }

    fn forget_cleanups_from(&mut self, position: usize) {
        self.scopes.owners[position..]
            .iter_mut()
            .for_each(|owner| (owner.cleanup, owner.exit) = (None, None));
    }

    pub fn own_temporary(&mut self, temp: Local, flag: Option<Local>) {
        self.builder.function.locals[temp].may_own = true;
        self.add_owner(Owner::new(temp, flag, false), self.depth());
    }

    fn position_of(&self, temp: Local) -> Option<usize> {
        self.scopes.owners.iter().rposition(|owner| owner.local == temp)
    }

    pub fn disown(&mut self, temp: Local) -> Option<Owner> {
        let position = self.position_of(temp)?;
        let owner = self.scopes.owners.remove(position);
        self.forget_cleanups_from(position);
        Some(owner)
    }

    pub fn depth_of_temporary(&self, temp: Local) -> Option<Depth> {
        self.position_of(temp).map(|position| self.scopes.owners[position].depth)
    }

    /// The flag of an owning temporary, which gets one if it had none.
    pub fn flag_of_temporary(&mut self, temp: Local) -> Local {
        let position = self.position_of(temp);
        if let Some(flag) = position.and_then(|position| self.scopes.owners[position].flag) {
            return flag;
        }
        let flag = self.new_flag(Operand::flag(if position.is_some() {
            flag::OWNED
        } else {
            flag::NOT_OWNED
        }));
        if let Some(position) = position {
            self.scopes.owners[position].flag = Some(flag);
            self.forget_cleanups_from(position);
        }
        flag
    }

    /// Lets the temporaries among `lenders` last to the end of the block.
    pub fn prolong(&mut self, lenders: &[Lender]) {
        let depth = self.nearest_block().0;
        for &lender in lenders {
            if let Lender::Temporary(temp) = lender
                && self.depth_of_temporary(temp).is_some_and(|own| own > depth)
                && let Some(owner) = self.disown(temp)
            {
                self.builder.function.locals[temp].role = Role::Hidden;
                self.add_owner(owner, depth);
            }
        }
    }

    /// Drops this statement's temporaries from `first` on, newest first, but for those that `survivors` borrow from.
    pub fn drop_temporaries(&mut self, first: Local, survivors: &[Lender], result: Option<Local>) {
        let depth = self.depth();
        let start = self.scopes.owners.partition_point(|owner| owner.depth < depth);
        for index in (start..self.scopes.owners.len()).rev() {
            let temp = self.scopes.owners[index].local;
            let is_finished = temp >= first
                && Some(temp) != result
                && !survivors.contains(&Lender::Temporary(temp));
            if is_finished
                && self.builder.function.locals[temp].role == Role::Temporary
                && let Some(owner) = self.disown(temp)
            {
                let unwind = self.cleanup();
                self.drop_owner(owner, unwind);
            }
        }
    }

    /// Where a panic goes from here.
    pub fn cleanup(&mut self) -> Option<BlockId> {
        self.cleanup_below(self.scopes.owners.len())
    }

    /// The block that drops the oldest `count` owners and unwinds on.
    fn cleanup_below(&mut self, count: usize) -> Option<BlockId> {
        if !self.context.unwinds {
            return None;
        }
        let known = self.scopes.owners[..count].iter().rposition(|owner| owner.cleanup.is_some());
        let mut next = match known {
            Some(index) => self.scopes.owners[index].cleanup?,
            None => self.resume_block(),
        };
        let current = self.builder.block;
        for index in known.map_or(0, |known| known + 1)..count {
            self.builder.block = self.builder.new_block(BlockKind::Cleanup);
            self.drop_owner(self.scopes.owners[index], None);
            self.builder.terminate(Terminator::Goto(next));
            next = self.builder.block;
            self.scopes.owners[index].cleanup = Some(next);
        }
        self.builder.block = current;
        Some(next)
    }

    fn resume_block(&mut self) -> BlockId {
        if let Some(block) = self.scopes.resume {
            return block;
        }
        let block = self.builder.new_block(BlockKind::Cleanup);
        *self.scopes.resume.insert(block)
    }

    /// Fills in the last step of unwinding, once all that outlives its block is known.
    pub fn finish_unwinding(&mut self) {
        let Some(block) = self.scopes.resume else { return };
        self.builder.block = block;
        if let Some(flag) = self.scopes.result_owned {
            self.drop_owner(Owner::new(self.builder.function.result, Some(flag), false), None);
        }
        self.drop_deferred_values(None);
        self.builder.terminate(Terminator::Resume);
    }

    /// The owners of the innermost statement, for a path that leaves while another goes on.
    pub fn save_owners(&self) -> (usize, Vec<Owner>) {
        let start = self.scopes.owners.partition_point(|owner| owner.depth < self.depth());
        (start, self.scopes.owners[start..].to_vec())
    }

    pub fn restore_owners(&mut self, (start, owners): (usize, Vec<Owner>)) {
        self.scopes.owners.truncate(start);
        self.scopes.owners.extend(owners);
        self.forget_cleanups_from(start.min(self.scopes.owners.len()));
    }

    /// Forgets the function's own scope, whose owners every return has dropped already.
    pub fn abandon_owners(&mut self) {
        self.scopes.owners.clear();
    }

    pub fn hidden(&mut self, ty: Ty) -> Local {
        self.builder.function.add_local(ty, Role::Hidden)
    }
}
