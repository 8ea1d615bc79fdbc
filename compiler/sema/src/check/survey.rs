//! The checker's part in a survey: it notes what names mean, and steps over faulty statements.

use nurl_syntax::ast::{self, ExprKind as Syntax, Name};
use nurl_syntax::{Span, Token, TokenKind};

use super::Checker;
use crate::typed::{Callee, ExprId, ExprKind};
use crate::{Checked, Meaning, Stop, Ty};

impl Checker<'_, '_> {
    pub(super) fn survey_block(&mut self, written: &[ast::ExprId], span: Span) -> Checked<ExprId> {
        self.program.survey.iter_mut().for_each(|survey| _ = survey.seen_blocks.insert(span));
        let checked = self.scoped(|checker| {
            let (mut checked, mut gap) = (Vec::new(), span);
            for &statement in written {
                let own = checker.syntax[statement].span;
                checker.note_scope(Span { end: own.start, ..gap });
                checked.push(checker.survey_statement(statement)?);
                gap.start = own.end;
            }
            checker.note_scope(gap);
            Ok::<_, Stop>(checked)
        })?;
        let ty = checked.last().map_or(Ty::VOID, |&last| self.ty(last));
        Ok(self.add(ExprKind::Block(checked.into()), ty, span))
    }

    /// A faulty statement counts as one that never finishes, which fits anywhere.
    pub(super) fn survey_statement(&mut self, id: ast::ExprId) -> Checked<ExprId> {
        let ast::Expr { kind, span } = &self.syntax[id];
        self.note_scope(*span);
        match self.expr(id) {
            Err(Stop::Error(_) | Stop::Reported) => {}
            other => return other,
        }
        self.survey_parts(id);
        if let Syntax::Let { mutable, ty, name, .. } = kind {
            let ty = ty.as_ref().and_then(|ty| self.resolve(ty).ok());
            self.bind(*name, ty.unwrap_or(Ty::ERROR), *mutable);
        }
        Ok(self.add(ExprKind::Block(Default::default()), Ty::NEVER, *span))
    }

    /// The names, paths and blocks inside a faulty statement. Parts come before their whole in a body.
    fn survey_parts(&mut self, statement: ast::ExprId) {
        let (syntax, mut done) = (self.syntax, Span::NONE);
        let parts = (0..statement.as_u32()).rev().map(ast::ExprId::from_u32);
        for part in parts.take_while(|&part| syntax[statement].span.contains(syntax[part].span)) {
            let ast::Expr { kind, span } = &syntax[part];
            let is_seen = self.program.survey.iter().any(|it| it.seen_blocks.contains(span));
            let stands_alone =
                matches!(kind, Syntax::Name(_) | Syntax::Member(..) | Syntax::Block(_));
            if stands_alone && !done.contains(*span) && (is_seen || self.expr(part).is_ok()) {
                done = *span;
            }
        }
    }

    fn note_scope(&mut self, span: Span) {
        let cursor = self.program.survey.as_ref().and_then(|survey| survey.cursor);
        if !cursor.is_some_and(|cursor| (span.start..=span.end).contains(&cursor)) {
            return;
        }
        let visible = self.bound_in_order.iter().filter_map(|(name, _)| {
            let &(depth, var) = self.bindings.get(name)?;
            let var = &self.outer_frames.get(depth).unwrap_or(&self.frame).body.vars[var];
            Some((*name, binding(var.span, var.ty)))
        });
        let visible = visible.collect();
        if let Some(survey) = &mut self.program.survey {
            survey.visible = visible;
        }
    }

    pub(super) fn note_binding(&mut self, name: Name, ty: Ty) {
        if let Some(survey) = &mut self.program.survey {
            survey.meanings.insert(name.span.start, binding(name.span, ty));
        }
    }

    /// Notes the names in an expression that is about to be added.
    #[cold]
    pub(super) fn note_names(&mut self, kind: &ExprKind, ty: Ty, span: Span) {
        let tokens = self.program.tokens(self.context.file);
        let index_at = |offset| tokens.partition_point(|token| token.span.start < offset);
        let within = |span: Span| &tokens[index_at(span.start)..index_at(span.end)];
        let member = |owner, index: i64| self.program.member_name(owner, index as usize);
        let mut found: Vec<(Option<&Token>, Meaning)> = Vec::new();
        match *kind {
            ExprKind::Var(var) => {
                found.push((within(span).first(), binding(self.frame.body.vars[var].span, ty)))
            }
            ExprKind::Field(object, index) => {
                let field = member(self.ty(object), index.into());
                found.extend(field.map(|field| (within(span).last(), binding(field.span, ty))));
            }
            ExprKind::Variant(tag, _) => {
                let mut inside =
                    within(span).iter().skip_while(|it| it.kind != TokenKind::OpenBrace);
                let word = inside.nth(1).or(within(span).first());
                found.extend(member(ty, tag.into()).map(|it| (word, Meaning::of_item(it.span))));
            }
            ExprKind::Match { scrutinee, ref arms, .. } => {
                for arm in arms {
                    let heads = tokens[index_at(arm.span.start)..].iter().step_by(2);
                    let variants = arm.values.iter().map(|&tag| member(self.ty(scrutinee), tag));
                    found.extend(heads.zip(variants).filter_map(|(head, variant)| {
                        Some((Some(head), Meaning::of_item(variant?.span)))
                    }));
                }
            }
            ExprKind::Call { callee: Callee::Function(id), ref args } => {
                let function = &self.program.functions[id];
                if let [open, name, ..] = within(span)
                    && open.kind == TokenKind::OpenParen
                {
                    found.push((Some(name), Meaning::of_item(function.span)));
                }
                for &(index, arg) in args {
                    if let [.., label, colon] = &tokens[..index_at(self.span(arg).start)]
                        && let Some(param) = function.params.get(index)
                        && (colon.kind, label.symbol) == (TokenKind::Colon, param.name)
                    {
                        found.push((Some(label), binding(param.span, param.ty)));
                    }
                }
            }
            _ => return,
        }
        let found: Vec<_> =
            found.into_iter().filter_map(|it| Some((it.0?.span.start, it.1))).collect();
        let Some(survey) = &mut self.program.survey else { return };
        // What the compiler adds around an expression has its span, and comes after it.
        found
            .into_iter()
            .for_each(|(at, meaning)| _ = survey.meanings.entry(at).or_insert(meaning));
    }
}

fn binding(definition: Span, ty: Ty) -> Meaning {
    Meaning { definition, ty: (ty != Ty::ERROR).then_some(ty) }
}
