//! What may go to another thread, or be used by several at once.

use nurl_sema::{Marker, Ty};
use nurl_syntax::{Code, Diagnostic};

use super::Analysis;
use super::access::Access;
use super::path::Path;
use super::state::{Kind, Loan, Location, Root};
use crate::ir::FnId;
use crate::lower::Environment;

impl Analysis<'_> {
    pub fn refuse_unsafe_type(&mut self, ty: Ty, marker: Marker) {
        let Some(part) = self.program.part_lacking(ty, marker) else { return };
        let action = if marker == Marker::Send {
            "go to another thread"
        } else {
            "be shared between threads"
        };
        let error = Diagnostic::error(
            Code::NotThreadSafe,
            self.span,
            format!("a `{}` cannot {action}", self.program.spell(ty)),
        );
        let error = error.note(format!("`{}` is not `{marker:?}`", self.program.spell(part)));
        self.report(self.span, error.help("`Arc`, `Locked` and `Channel` are made for that"));
    }

    /// Judges the views and closures in a value that crosses, and leaves those of the caller to the caller.
    pub fn cross(&mut self, marker: Marker, value: Location, ty: Ty) {
        let own = self.aliases(value, Access::Read);
        for loan in self.contents(value, ty) {
            match (loan.kind, loan.target.root) {
                (_, Root::Code(function)) => {
                    let knowledge = self.knowledge;
                    knowledge
                        .captured_types
                        .get(&function)
                        .into_iter()
                        .flatten()
                        .for_each(|&ty| self.refuse_unsafe_type(ty, marker));
                    if marker == Marker::Sync && self.changes_captures(function) {
                        let error = Diagnostic::error(
                            Code::NotThreadSafe,
                            self.span,
                            "several threads run this closure at once, so it cannot change its captures",
                        );
                        self.report(
                            self.span,
                            error
                                .label(loan.span, "the closure")
                                .help("put what it changes in a `Locked`"),
                        );
                    }
                }
                (Kind::ReadOnly, _) => {}
                (Kind::Content, _) => {
                    let crossing = (
                        marker,
                        if loan.ty == Ty::TEXT { loan.target.holder() } else { loan.target },
                        loan.ty,
                    );
                    if !self.summary.crossings.contains(&crossing) {
                        self.summary.crossings.push(crossing);
                    }
                }
                (_, root)
                    if marker == Marker::Sync || own.iter().any(|alias| alias.root == root) => {}
                _ => self.report_loan_crosses(&loan),
            }
        }
    }

    /// A shared handle guards what it holds, so a change behind one is no change to the capture.
    fn changes_captures(&mut self, function: FnId) -> bool {
        let (Some(summary), Some(types)) =
            (self.summary_of(function), self.knowledge.captured_types.get(&function))
        else {
            return false;
        };
        let is_guarded = |changed: Location| {
            let mut captures = (Environment::FIRST_CAPTURE..).zip(types).filter(|&(_, &ty)| {
                self.program.contains(ty, |part| self.program.lifecycle(part).is_shared)
            });
            let changes_shared =
                summary.effects.iter().any(|effect| matches!(effect.1.root, Root::Shared(_)));
            changes_shared
                && captures
                    .any(|(field, _)| changed.path.starts_with(Path::EMPTY.inside().field(field)))
        };
        !summary.changes(|index| index == 0).all(is_guarded)
    }

    fn report_loan_crosses(&mut self, loan: &Loan) {
        let source = self.describe(loan.target.root);
        let error = match loan.kind {
            Kind::Reference => Diagnostic::error(Code::EscapingReference, self.span, format!("this closure refers to {source}, so it cannot go to another thread"))
                .note("a closure captures a `: ~` binding by reference if it assigns it, or if it is a struct")
                .help("share it as a `Locked` or an `Atomic`"),
            _ => Diagnostic::error(Code::NotThreadSafe, self.span, format!("a view of {source} cannot go to another thread, which may outlive it"))
                .help("send an owner, such as a `String`"),
        };
        self.report(loan.span, error.label(loan.span, "borrowed here"));
    }

    pub fn refuse_frozen(&mut self, root: Root) {
        if let Root::Shared(ty) = root
            && self.program.is_frozen(ty)
            && !self.in_library()
            && !self.program.functions[self.instance].is_unsafe()
        {
            let error = Diagnostic::error(
                Code::NotThreadSafe,
                self.span,
                format!("what a `{}` lends is read-only", self.program.spell(ty)),
            );
            self.report(self.span, error.help("keep changing state in a `Locked`"));
        }
    }
}
