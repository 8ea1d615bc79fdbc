//! The wording of each refusal: the symptom, the cause's place, and a way out.

use nurl_sema::{Ty, TyKind};
use nurl_syntax::{Code, Diagnostic, Span};

use super::Analysis;
use super::state::{Cause, Ending, Holder, Kind, Loan, Location, Moved, Root};
use crate::ir::*;

const GIVE_A_COPY: &str = "use it before it goes, or give away a copy made with `mem_dup`";
const PASS_A_COPY: &str = "pass a copy made with `mem_dup`";
const KEEP_AN_OWNER: &str = "keep an owner, such as a `String` or a `Vec`";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    /// Of the value's own bits.
    Bits,
    /// As `Bits`, by something that only passes them on.
    Move,
    /// Of all that it leads to.
    Deep,
    /// Of the way to a place that gets a new value.
    Overwrite,
    Iteration,
    Destructor,
    Result,
}

impl Analysis<'_> {
    /// An error in an argument is not repeated for its call.
    pub fn report(&mut self, cause: Span, error: Diagnostic) {
        if !self.findings.errors.iter().any(|(known, other)| {
            *known == cause
                || error.span.contains(other.span)
                || other.code == Code::ChangedWhileIterating && other.span.contains(cause)
        }) {
            self.findings.errors.push((cause, error));
        }
    }

    fn variable(&self, root: Root) -> Option<Variable> {
        let local = match root {
            Root::Local(local) => local,
            Root::Argument(index) => *self.function.params.get(index as usize)?,
            _ => return None,
        };
        match self.function.locals[local].role {
            Role::Variable(variable) => {
                Some(variable).filter(|variable| !self.program.names[variable.name].is_empty())
            }
            _ => None,
        }
    }

    fn is_temporary(&self, root: Root) -> bool {
        matches!(root, Root::Local(local) if self.function.locals[local].role == Role::Temporary)
    }

    pub fn describe(&self, root: Root) -> String {
        match (self.variable(root), root) {
            (Some(variable), _) => format!("`{}`", &self.program.names[variable.name]),
            (_, Root::Shared(ty)) => format!("the contents of a `{}`", self.program.spell(ty)),
            (_, Root::Static(_)) => "a global".into(),
            (_, Root::Argument(_)) => "a capture".into(),
            (_, Root::Gone) => "a value inside a called function".into(),
            _ => "a value".into(),
        }
    }

    /// The used value, by its variable's name where it has one.
    fn subject(&self, used: Location) -> String {
        let source = if let Root::Local(local) = used.root {
            self.read_from[local].map(Root::Local)
        } else {
            None
        };
        let named = [Some(used.root), source]
            .into_iter()
            .flatten()
            .find(|&root| self.variable(root).is_some());
        named.map_or("this value".into(), |root| self.describe(root))
    }

    /// Whether `cause` is another argument of the call or literal being analysed.
    fn is_sibling(&self, cause: Span) -> bool {
        let encloses = |statement: &&Statement| {
            statement.span.contains(cause)
                && statement.span.contains(self.span)
                && statement.span != cause
        };
        let is_list = |statement: &Statement| {
            matches!(
                statement.kind,
                StatementKind::Call(_) | StatementKind::Assign(_, Rvalue::Aggregate(_))
            )
        };
        cause != self.span && self.function.statements().filter(encloses).any(is_list)
    }

    pub fn report_moved(&mut self, used: Location, root: Root, moved: Moved) {
        let (name, was) = (self.describe(root), if moved.maybe { "may have been" } else { "was" });
        let is_field = |ty| matches!(self.program.types[ty], TyKind::Struct(..));
        let is_part = !moved.path.holder().is_empty()
            && (self.program.sources.text(moved.span).starts_with('.')
                || self.variable(root).is_some_and(|owner| !owner.indirect && is_field(owner.ty)));
        let (code, message) = match moved.how {
            _ if self.is_sibling(moved.span) => (
                Code::MovedByOtherArgument,
                format!("{name} is moved by one argument, and also used by another"),
            ),
            _ if is_part => (
                Code::PartlyMoved,
                format!("{} is used after its field {was} moved out", self.subject(used)),
            ),
            Move::Stored => (
                Code::UseAfterStore,
                format!("{name} is used after it {was} stored in another owner"),
            ),
            _ => (Code::UseAfterMove, format!("{name} is used after it {was} moved")),
        };
        let verb = ["moved", "consumed", "stored"][moved.how as usize];
        let is_in_loop = moved.maybe
            && moved.span.start >= self.span.start
            && code != Code::MovedByOtherArgument;
        let label = format!(
            "{verb} here{}",
            if is_in_loop { ", in an earlier round of the loop" } else { "" }
        );
        let help = match moved.how {
            _ if is_part => {
                "assign the field a new value first, or give away a copy made with `mem_dup`"
            }
            Move::Rebound => {
                "use the new name, or bind it with `: ~`, which makes a cursor and moves nothing"
            }
            _ => GIVE_A_COPY,
        };
        self.report(
            moved.span,
            Diagnostic::error(code, self.span, message).label(moved.span, label).help(help),
        );
    }

    pub fn report_ended(&mut self, used: Location, loan: &Loan, ending: Ending, how: Use) {
        let (subject, source) = (self.subject(used), self.describe(loan.target.root));
        let is_captured = loan.at.has_inside()
            && matches!(used.root, Root::Local(local) if self.program.types.is_closure(self.function.ty(local)));
        let what_happened = match ending.cause {
            Cause::Moved => "is moved here",
            Cause::Replaced => "is dropped or replaced here",
            Cause::Reallocated => "may be reallocated here",
            Cause::Shrunk => "loses elements here",
            Cause::OutOfScope => "goes out of scope here",
        };
        let (of_source, it) = match self.variable(loan.target.root) {
            Some(_)
                if loan.target.path.holder().has_inside()
                    || loan.kind == Kind::Handle && loan.target.path.has_inside() =>
            {
                (format!(" of {source}"), "the element")
            }
            Some(_) => (format!(" of {source}"), source.as_str()),
            None => (String::new(), "its source"),
        };
        let noun = if loan.kind == Kind::Handle { "borrow" } else { "view" };
        let error_at = |span, code, message: String| {
            Diagnostic::error(code, span, message)
                .label(ending.span, format!("{it} {what_happened}"))
        };
        let error = |code, message| error_at(self.span, code, message);
        let error = match (how, loan.kind) {
            (Use::Iteration, _) => Diagnostic::error(Code::ChangedWhileIterating, ending.span, "this changes a container while a foreach walks it")
                .label(self.span.sigil(), "the loop borrows it until it ends")
                .help("loop by index, or collect the changes and apply them afterwards"),
            (Use::Destructor, _) => {
                let at = self.variable(used.root).map_or(self.span, |variable| variable.span);
                error_at(at, Code::DestructorOutlivesView, format!("the destructor of {subject} would use a view that has ended"))
                    .help("bind what it views first, and let both end with their block")
            }
            (_, Kind::Reference) if ending.cause == Cause::OutOfScope || how == Use::Result => {
                let bound = self.variable(loan.target.root).map_or(ending.span, |variable| variable.span);
                Diagnostic::error(Code::EscapingReference, self.span, format!("this closure refers to {source}, and outlives it"))
                    .label(bound, format!("{it} lasts only until its block ends"))
                    .note("a closure captures a `: ~` binding by reference if it assigns it, or if it is a struct")
                    .help("keep the changing state in a `Box` or a `Vec`, which the closure can own")
            }
            _ if loan.span != Span::NONE && ending.cause == Cause::Moved && self.is_sibling(ending.span) => {
                error(Code::MovedByOtherArgument, format!("{source} is moved by one argument, and also used by another")).help(PASS_A_COPY)
            }
            _ if is_captured && ending.cause == Cause::Moved => error(Code::UseAfterMove, format!("{subject} runs after its capture {source} was moved")).help(GIVE_A_COPY),
            _ if loan.span == Span::NONE => error(Code::UseAfterMove, format!("{subject} is used after its value has gone")).help(GIVE_A_COPY),
            _ if self.is_temporary(loan.target.root) && ending.span.contains(loan.span) => {
                Diagnostic::error(Code::ViewOfTemporary, self.span, format!("{subject} views a temporary that has been dropped"))
                    .label(ending.span, "the temporary ends with this statement")
                    .help("bind the temporary to a name first")
            }
            (Use::Result, _) => error(Code::EndedLoan, format!("the result holds a {noun}{of_source} that has ended by the time the function returns")).help(KEEP_AN_OWNER),
            _ => error(Code::EndedLoan, format!("{subject} is used after its {noun}{of_source} has ended")).help("borrow it again after the change, or take a copy"),
        };
        let is_labelled = error.span.contains(loan.span)
            || error.labels.iter().any(|label| label.0.contains(loan.span));
        self.report(
            ending.span,
            if is_labelled || how == Use::Iteration {
                error
            } else {
                error.label(loan.span, "borrowed here")
            },
        );
    }

    pub fn report_aliased(&mut self, loan: &Loan) {
        let error = if self.is_temporary(loan.target.root) {
            Diagnostic::error(
                Code::MovedByOtherArgument,
                self.span,
                "one argument of this call is consumed while another borrows from it",
            )
        } else {
            let message = format!(
                "this call may change {} while one of its arguments borrows from it",
                self.describe(loan.target.root)
            );
            Diagnostic::error(Code::AliasedArguments, self.span, message)
        };
        let error =
            if loan.span == self.span { error } else { error.label(loan.span, "borrowed here") };
        self.report(self.span, error.help(PASS_A_COPY));
    }

    pub fn report_passed_twice(&mut self, first: Span, second: Span) {
        let error = Diagnostic::error(
            Code::AliasedArguments,
            second,
            "this place is passed `inout` twice in one call",
        );
        self.report(
            second,
            error.label(first, "first here").help("copy one to a `: ~` binding of its own"),
        );
    }

    pub fn report_closure_changes_argument(&mut self) {
        let error = Diagnostic::error(
            Code::AliasedArguments,
            self.span,
            "the closure changes its argument while the called function holds a view of it",
        );
        self.report(self.span, error.help("have the closure change a copy made with `mem_dup`"));
    }

    fn report_closure_leak(&mut self, span: Span, message: &str) {
        self.report(
            span,
            Diagnostic::error(Code::ClosureLeaksView, span, message).help(KEEP_AN_OWNER),
        );
    }

    pub fn report_view_of_callee(&mut self) {
        self.report_closure_leak(self.span, "the closure keeps or returns a view of its argument, which ends inside the called function");
    }

    pub fn report_view_in_capture(&mut self, loan: &Loan) {
        self.report_closure_leak(
            loan.span,
            &format!(
                "a closure cannot leave a view of {} in a capture",
                self.describe(loan.target.root)
            ),
        );
    }

    pub fn refuse_view_of_capture(&mut self, loan: &Loan) {
        if self.is_closure()
            && loan.target.root == Root::Argument(0)
            && loan.kind == Kind::View
            && !self.in_library()
        {
            self.report_closure_leak(loan.span, "a closure cannot return a view of its capture");
        }
    }

    pub fn report_left_behind(&mut self, holder: Root, loan: &Loan) {
        let (code, what) = match loan.kind {
            Kind::Reference => (Code::EscapingReference, "a closure that refers to"),
            _ if self.is_closure() => (Code::ClosureLeaksView, "a view of"),
            _ => (Code::EndedLoan, "a view of"),
        };
        let message = format!(
            "{what} {} is left in {}, which outlives it",
            self.describe(loan.target.root),
            self.describe(holder)
        );
        let declared = self.variable(loan.target.root).map_or(Span::NONE, |variable| variable.span);
        let at = if loan.span == Span::NONE { self.span } else { loan.span };
        self.report(
            at,
            Diagnostic::error(code, at, message)
                .label(declared, "ends when the function returns")
                .help(KEEP_AN_OWNER),
        );
    }

    pub fn report_incomplete(&mut self, root: Root, moved: Moved) {
        let message = format!(
            "a field of {} is moved out, and not refilled before the function returns",
            self.describe(root)
        );
        let error = Diagnostic::error(Code::PartlyMoved, moved.span, message)
            .note("the caller gets an `inout` argument back whole");
        self.report(moved.span, error.help("assign the field a new value on every path"));
    }

    pub fn refuse_uncopyable(&mut self, ty: Ty) {
        let Some(part) = self.program.uncopyable_part(ty).filter(|_| self.program.needs_drop(ty))
        else {
            return;
        };
        let reason = match self.program.lifecycle(part) {
            lifecycle if lifecycle.has_destructor => "it has a destructor",
            lifecycle if lifecycle.is_handle => {
                "it is a handle without a `_clone` or `_share` function"
            }
            _ => "it is a trait object",
        };
        let error = Diagnostic::error(
            Code::NoCopy,
            self.span,
            format!(
                "this `{}` would have to be copied, and it has no copy",
                self.program.spell(ty)
            ),
        );
        let error = error.note(format!(
            "a borrow is copied where an owner is needed, but `{}` cannot be: {reason}",
            self.program.spell(part)
        ));
        self.report(self.span, error.help("take it out of its owner, as `vec_pop` and `vec_remove` do, or share it with an `Rc`"));
    }

    /// Fresh text that nobody names dies with its statement, so nothing may have kept it.
    pub fn refuse_kept_text(&mut self, text: Root) {
        let is_lasting = |root| {
            !self.is_temporary(root)
                && !matches!(root, Root::Local(local) if self.function.ty(local) == Ty::TEXT)
        };
        let keeps = |loan: &&Loan| loan.target.root == text && loan.is_live();
        let kept_by = |(root, holder): (Root, &Holder)| {
            Some((root, *holder.loans.iter().find(keeps).filter(|_| is_lasting(root))?))
        };
        let Some((root, loan)) =
            self.is_temporary(text).then(|| self.state.iter().find_map(kept_by)).flatten()
        else {
            return;
        };
        let made_here = |statement: &&Statement| matches!(&statement.kind, StatementKind::Call(call) if Root::Local(call.result) == text);
        if let Some(origin) = self.function.statements().find(made_here) {
            let error = Diagnostic::error(
                Code::OwnerlessText,
                origin.span,
                format!(
                    "{} would keep this fresh text, which is owned by nothing",
                    self.describe(root)
                ),
            );
            let error = error.note("an `s` inside a value is only a view");
            self.report(
                self.span,
                error.help("bind it to a name that outlives the value, or store a `String`"),
            );
            self.state.retain(root, |other| other.target != loan.target);
        }
    }

    /// The result is in its place only while the defers run.
    pub fn refuse_change_of_result(&mut self, changed: Location) {
        if changed.root == Root::Local(self.function.result) {
            let error = Diagnostic::error(
                Code::DeferChangesResult,
                self.span,
                "this defer changes the value that the function is returning",
            );
            self.report(self.span, error.help("make the change before the `^`"));
        }
    }
}
