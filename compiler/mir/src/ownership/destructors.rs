//! What the program's own destructors need of a dropped value, and what they may change.

use nurl_sema::{Program, Ty, TyKind};
use nurl_syntax::{Code, Diagnostic};

use super::Analysis;
use super::path::Path;
use super::state::{Location, Root};
use crate::ir::Effect;

/// Whether the program's own code gets to see a value of this type, or a part of it, when it is dropped.
pub(super) fn drop_uses_value(program: &Program, ty: Ty) -> bool {
    let runs_destructor = |part| {
        let lifecycle = program.lifecycle(part);
        lifecycle.has_destructor
            || lifecycle.is_handle && !program.is_library_type(part)
            || matches!(program.types[part], TyKind::Dyn(_))
    };
    program.lifecycle(ty).drop_runs_code && program.contains(ty, runs_destructor)
}

impl Analysis<'_> {
    pub fn run_destructors(&mut self, dropped: Location, ty: Ty) {
        let mut moved = self.state.get(dropped.root).into_iter().flat_map(|holder| &holder.moved);
        if let Some(&hole) = moved.find(|moved| self.destructor_sees(moved.path, dropped.path, ty))
        {
            let message =
                "a panic in this call would leave a field empty that a destructor then reads";
            let error = Diagnostic::error(Code::PartlyMoved, hole.span, message);
            self.report(
                hole.span,
                error.help("compute the new value first, then assign the field"),
            );
        }
        for handle in self.changeable_handles(ty) {
            self.affect(Effect::Replace, Root::Shared(handle).whole().inside(), &[]);
        }
        if self.program.contains(ty, |part| self.has_own_destructor(part)) {
            self.run_stored_closures(dropped, ty);
        }
    }

    /// A destructor may call any closure in the value.
    fn run_stored_closures(&mut self, dropped: Location, ty: Ty) {
        // It is dropped only on the paths where it was not moved.
        self.state.change(dropped.root, |holder| holder.moved.clear());
        for &(path, closure_ty) in self.view_paths(ty).iter() {
            let TyKind::Closure { ref params, .. } = self.program.types[closure_ty] else {
                continue;
            };
            let closure = self.borrow(dropped.join(path), closure_ty);
            let mut args = vec![self.scratch(closure)];
            args.extend(params.iter().map(|_| self.scratch(Vec::new())));
            let result = self.scratch(Vec::new());
            self.run_closure(&args, closure_ty, result, false);
            self.end_call();
        }
    }

    fn has_own_destructor(&self, ty: Ty) -> bool {
        let lifecycle = self.program.lifecycle(ty);
        (lifecycle.has_destructor || lifecycle.is_handle) && !self.program.is_library_type(ty)
    }

    /// Whether `hole` lies inside a value with a destructor, at or under the value of this type at `path`.
    fn destructor_sees(&self, hole: Path, path: Path, ty: Ty) -> bool {
        let fields = || (0..).zip(self.program.types.fields(ty));
        hole != path
            && hole.starts_with(path)
            && (self.has_own_destructor(ty)
                || fields()
                    .any(|(index, field)| self.destructor_sees(hole, path.field(index), field.ty)))
    }

    /// The types of the shared handles that a destructor in `ty` holds, and so may store through.
    fn changeable_handles(&self, ty: Ty) -> Vec<Ty> {
        let parts_where = |whole: Ty, test: &dyn Fn(Ty) -> bool| {
            let mut found = Vec::new();
            self.program.contains(whole, |part| {
                found.extend(test(part).then_some(part));
                false
            });
            found
        };
        let is_changeable = |part| {
            matches!(self.program.types[part], TyKind::Struct(..))
                && self.program.lifecycle(part).is_shared
                && !self.program.is_frozen(part)
        };
        let owners = parts_where(ty, &|part| self.has_own_destructor(part));
        owners.into_iter().flat_map(|owner| parts_where(owner, &is_changeable)).collect()
    }
}
