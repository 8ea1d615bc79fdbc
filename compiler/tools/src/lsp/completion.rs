//! What may stand at the cursor: a field after `.`, a function after `(`, a module after `$`, or else a value or a type.

use gen_lsp_types::{self as lsp, CompletionItem, CompletionItemKind as Offer};
use nurl_sema::{Program, Survey, Ty, TyKind};
use nurl_syntax::{Span, Token, TokenKind};

use super::navigation::{Outlines, markdown};
use super::workspace::{Place, Workspace};
use crate::doc::comment_as_markdown;
use crate::outline::Kind;

pub fn complete(
    workspace: &mut Workspace,
    params: lsp::CompletionParams,
) -> Option<lsp::CompletionResponse> {
    let items = workspace.at(&params.text_document_position_params, |place, cursor| {
        let survey = place.program.survey(Some(cursor));
        let tokens = place.program.tokens(place.file);
        let begun = tokens.partition_point(|token| token.span.start < cursor);
        let (before, word) = match &tokens[..begun] {
            [.., sigil, text] if text.kind == TokenKind::Str && cursor < text.span.end => {
                let typed = Span { start: text.span.start + 1, end: cursor };
                return (sigil.kind == TokenKind::Dollar)
                    .then(|| modules(place.location(typed).range));
            }
            [before @ .., last] if cursor <= last.span.end && is_word(&place, last) => {
                (before, Span { end: cursor, ..last.span })
            }
            before => (before, Span { start: cursor, end: cursor }),
        };
        let start = before
            .last()
            .map_or(place.program.sources[place.file].start(), |token| token.span.end.min(cursor));
        let gap = place.program.sources.text(Span { start, end: word.start });
        if gap.rsplit('\n').next().is_some_and(|line| line.contains("//")) {
            return None;
        }
        let mut items = fields(place.program, &survey, before)
            .unwrap_or_else(|| names(&place, &survey, before, word));
        // An editor's own idea of a word may not take in `::`.
        for item in items.iter_mut().filter(|item| item.label.contains("::")) {
            item.text_edit =
                Some(lsp::TextEdit::new(place.location(word).range, item.label.clone()).into());
        }
        Some(items)
    })?;
    Some(lsp::CompletionResponse::CompletionItemList(items))
}

/// Reserved words too, since a longer name may start as one.
fn is_word(place: &Place, token: &Token) -> bool {
    place
        .program
        .sources
        .text(token.span)
        .starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

fn offer(label: &str, kind: Offer, detail: Option<String>) -> CompletionItem {
    CompletionItem { label: label.into(), kind: Some(kind), detail, ..Default::default() }
}

fn modules(typed: lsp::Range) -> Vec<CompletionItem> {
    let module = |(path, _): &(&str, &str)| {
        let path = format!("stdlib/{path}");
        CompletionItem {
            text_edit: Some(lsp::TextEdit::new(typed, path.clone()).into()),
            ..offer(&path, Offer::Module, None)
        }
    };
    nurl_stdlib::FILES.iter().map(module).collect()
}

/// After `. point` or `. . line start`.
fn fields(program: &Program, survey: &Survey, before: &[Token]) -> Option<Vec<CompletionItem>> {
    let (dots, path) = before
        .split_at(before.len() - before.iter().rev().take_while(|it| it.kind.is_name()).count());
    let (root, selectors) = path.split_first()?;
    if dots.iter().rev().take_while(|token| token.kind == TokenKind::Dot).count() < path.len() {
        return None;
    }
    let fields_of = |ty: Ty| match program.types[ty] {
        TyKind::Pointer(target) => program.types.fields(target),
        _ => program.types.fields(ty),
    };
    let root = survey.visible.iter().rev().find(|binding| binding.0 == root.symbol)?.1.ty?;
    let ty = selectors.iter().try_fold(root, |ty, name| {
        Some(fields_of(ty).iter().find(|it| it.name == name.symbol)?.ty)
    })?;
    let named = fields_of(ty).iter().filter(|field| !program.names[field.name].is_empty());
    let items: Vec<_> = named
        .map(|it| offer(&program.names[it.name], Offer::Field, Some(program.spell(it.ty))))
        .collect();
    match program.types[ty] {
        // Any integer may index a slice.
        TyKind::Slice(_) => Some(
            ["length", "ptr"]
                .map(|name| offer(name, Offer::Field, None))
                .into_iter()
                .chain(bindings(program, survey, false))
                .collect(),
        ),
        _ => (!items.is_empty()).then_some(items),
    }
}

fn bindings(program: &Program, survey: &Survey, is_callee: bool) -> Vec<CompletionItem> {
    let mut seen = std::collections::HashSet::new();
    let innermost = survey.visible.iter().rev().filter(|binding| seen.insert(binding.0));
    let fitting =
        innermost.filter(|it| !is_callee || it.1.ty.is_none_or(|ty| program.types.is_closure(ty)));
    fitting
        .map(|(name, it)| {
            offer(&program.names[*name], Offer::Variable, it.ty.map(|ty| program.spell(ty)))
        })
        .collect()
}

/// The nearest come first: bindings, then the program's own names, then the library's.
fn names(place: &Place, survey: &Survey, before: &[Token], word: Span) -> Vec<CompletionItem> {
    let (program, mut outlines) = (&*place.program, Outlines::default());
    let is_callee = before.last().is_some_and(|token| token.kind == TokenKind::OpenParen);
    let mut ranked: Vec<_> =
        bindings(program, survey, is_callee).into_iter().map(|item| (0, item)).collect();
    // The editor narrows the list as more is typed, so it needs all that fit the first letter.
    let first_letter = program.sources.text(word).chars().next();
    for (symbol, definition) in program.names_for(place.file) {
        let (name, in_library) = (&program.names[symbol], program.sources.in_library(definition));
        if in_library && name.starts_with('_')
            || first_letter.is_some_and(|it| !name.chars().any(|own| own.eq_ignore_ascii_case(&it)))
        {
            continue;
        }
        let Some(item) = outlines.item_at(program, definition) else { continue };
        let is_hook =
            in_library && name.starts_with(char::is_uppercase) && item.comment.blocks().is_empty();
        let kind = match item.kind {
            Kind::Function if is_callee && !is_hook => Offer::Function,
            Kind::Struct if !is_callee || item.signature.contains("] {") => Offer::Struct,
            _ if is_callee => continue,
            Kind::Enum if item.name_span == definition => Offer::Enum,
            Kind::Enum => Offer::EnumMember,
            Kind::Global => Offer::Constant,
            Kind::Trait => Offer::Interface,
            _ => continue,
        };
        let declared = program.sources.text(definition);
        let alias = name.strip_suffix(declared).and_then(|alias| alias.strip_suffix("__"));
        let label = alias.map_or_else(|| name.into(), |alias| format!("{alias}::{declared}"));
        let about = Some(comment_as_markdown(&item.comment)).filter(|about| !about.is_empty());
        let documentation = about.map(|about| lsp::Documentation::MarkupContent(markdown(about)));
        ranked.push((
            1 + u8::from(in_library),
            CompletionItem { documentation, ..offer(&label, kind, Some(item.signature.clone())) },
        ));
    }
    ranked.sort_by(|a, b| (a.0, &a.1.label).cmp(&(b.0, &b.1.label)));
    let item = |(rank, item): (u8, CompletionItem)| CompletionItem {
        sort_text: Some(format!("{rank}{}", item.label)),
        ..item
    };
    ranked.into_iter().map(item).collect()
}
