//! What an entry's statements use, bind and give.

use std::collections::BTreeSet;

use nurl_sema::Program;
use nurl_sema::typed::{Body, ExprKind};
use nurl_syntax::{Code, Diagnostic, Span};

use super::bindings::{self, Binding, Hold};
use super::source::{Excerpt, Piece, Source};

#[derive(Default)]
pub struct Statements {
    /// With a last expression shown.
    pub pieces: Vec<Piece>,
    pub used: BTreeSet<String>,
    pub bound: Vec<Binding>,
    /// The type of the last expression.
    pub ty: String,
}

impl Statements {
    /// The body ends with the entry. What an entry may not do is reported in the program.
    pub fn of(program: &mut Program, body: &Body, source: &Source, excerpt: &Excerpt) -> Self {
        let within = |program: &Program, span: Span| {
            source.excerpt(program, span).filter(|found| excerpt.contains(&found.start))
        };
        let mut found =
            Self { pieces: vec![Piece::Typed(excerpt.clone())], ty: "v".into(), ..Self::default() };
        for expr in body.exprs.values() {
            let used = match expr.kind {
                _ if within(program, expr.span).is_none() => continue,
                ExprKind::Var(var) => vec![var],
                ExprKind::Closure(closure) => program
                    .body(closure)
                    .iter()
                    .flat_map(|it| &it.captures)
                    .map(|it| it.outer)
                    .collect(),
                ExprKind::Return(_) | ExprKind::Defer(..) => {
                    let message = "an entry is in no function, so it cannot return or defer";
                    program.report(Diagnostic::error(
                        Code::MisplacedJump,
                        expr.span.sigil(),
                        message,
                    ));
                    continue;
                }
                _ => continue,
            };
            let older = used
                .iter()
                .map(|&var| &body.vars[var])
                .filter(|it| within(program, it.span).is_none());
            found.used.extend(older.map(|var| program.names[var.name].to_owned()));
        }
        // The function's own block is made after all that it holds, and before any that only discards its value.
        let blocks = body.exprs.values().filter_map(|expr| match &expr.kind {
            ExprKind::Block(statements) if source.excerpt(program, expr.span).is_none() => {
                Some(statements)
            }
            _ => None,
        });
        let outermost =
            blocks.filter(|it| it.iter().any(|&id| within(program, body[id].span).is_some()));
        let statements = { outermost }.next().map_or(&[][..], |statements| statements);
        for expr in
            statements.iter().map(|&id| &body[id]).filter(|it| within(program, it.span).is_some())
        {
            let ExprKind::Let(var, _) = expr.kind else { continue };
            let (name, ty) = (program.names[body.vars[var].name].to_owned(), body.vars[var].ty);
            found.bound.retain(|earlier| earlier.name != name);
            found.bound.push(Binding {
                name,
                ty: program.spell(ty),
                layout: bindings::layout(program, ty),
                is_mutable: body.vars[var].mutable,
                hold: Hold::Gone,
                address: 0,
                is_shadowed: false,
            });
        }
        if let Some(last) =
            statements.last().map(|&id| &body[id]).filter(|last| !last.ty.has_no_value())
            && let Some(value) = within(program, last.span)
        {
            let (open, close) =
                (Piece::Generated("( _harness_show".into()), Piece::Generated(")".into()));
            found.pieces = vec![
                Piece::Typed(excerpt.start..value.start),
                open,
                Piece::Typed(value.start..excerpt.end),
                close,
            ];
            found.ty = program.spell(last.ty);
        }
        found
    }
}
