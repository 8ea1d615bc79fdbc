//! The text of a literal is read-only memory, which a `Slice` of its bytes must not write.
//!
//! A mark that says so travels with each view as a loan does. Only a program that writes through such a `Slice` at all
//! has the marks.

use nurl_sema::{FunctionKind, Ty};
use nurl_syntax::{Code, Diagnostic, Span};

use super::Analysis;
use super::path::Path;
use super::state::{Kind, Loan, Location, Root};
use crate::ir::{Contents, Operand};

fn mark(span: Span) -> Loan {
    Loan::new(Path::EMPTY.inside(), Kind::ReadOnly, Root::Literal.whole(), Ty::TEXT, span)
}

impl Analysis<'_> {
    /// Empty text has no byte to write.
    pub fn mark_of(&self, operand: Operand) -> Option<Loan> {
        let is_literal = self.program.writes_byte_views
            && matches!(operand, Operand::Text(text) if !self.program.names[text].is_empty());
        is_literal.then(|| mark(self.span))
    }

    /// What a safe builtin lends, as `nurl_version` does, is one of the runtime's literals.
    pub fn mark_foreign_result(&mut self) {
        let source = &self.program.functions[self.instance];
        if matches!(&source.kind, FunctionKind::Foreign(foreign) if !foreign.fresh_result)
            && source.result == Ty::TEXT
            && !source.is_unsafe()
            && self.program.writes_byte_views
        {
            self.summary.result = vec![mark(Span::NONE)];
        }
    }

    /// The mark for a view of this memory, if that may be a literal's.
    pub fn mark_at(&self, memory: Location) -> Option<Loan> {
        let is_over =
            |loan: &&Loan| loan.kind == Kind::ReadOnly && memory.path.after(loan.at).is_some();
        let starts_as_literal = matches!(memory.root, Root::Static(id)
            if matches!(self.module.statics[id].contents, Contents::Variable(Operand::Text(_), _)));
        let marked = self.state.loans(memory.root).iter().find(is_over).map(|loan| loan.span);
        marked.or(starts_as_literal.then_some(Span::NONE)).map(mark)
    }

    pub fn refuse_write_to_literal(&mut self, memory: Location) {
        let Some(Loan { span, .. }) = self.mark_at(memory) else { return };
        let message = "this call may write to the text of a literal, which is read-only";
        let error = Diagnostic::error(Code::WriteToLiteral, self.span, message)
            .label(if span == self.span { Span::NONE } else { span }, "the text comes from here")
            .help("write to a copy: `( string_bytes copy )`, after `: String copy ( string_from text )`");
        self.report(self.span, error);
    }
}
