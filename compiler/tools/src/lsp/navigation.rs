//! Hover, definition and references.

use std::collections::HashMap;

use gen_lsp_types as lsp;
use nurl_sema::{Meaning, Program};
use nurl_syntax::{FileId, Span, flat_name};

use super::workspace::{Place, Workspace};
use crate::doc::{comment_as_markdown, fenced};
use crate::outline::{Item, Kind, Outline};

/// The outline of each file that has been asked about.
#[derive(Default)]
pub struct Outlines(HashMap<FileId, Outline>);

impl Outlines {
    pub fn item_at(&mut self, program: &Program, span: Span) -> Option<&Item> {
        let file = program.sources.file_of(span);
        self.0.entry(file).or_insert_with(|| Outline::of(&program.sources, file)).item_at(span)
    }
}

pub fn markdown(value: String) -> lsp::MarkupContent {
    lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value }
}

/// The name at the cursor, and what it means.
fn meaning_at(place: &mut Place, cursor: u32) -> Option<(Span, Meaning)> {
    let at = place.name_at(cursor)?;
    let survey = place.program.survey(Some(cursor));
    Some((
        place.program.tokens(place.file)[at].span,
        place.program.meaning(&survey, place.file, at)?,
    ))
}

pub fn hover(workspace: &mut Workspace, params: lsp::HoverParams) -> Option<lsp::Hover> {
    let at = &params.text_document_position_params;
    let (range, mut parts, own_function) = workspace.at(at, |mut place, cursor| {
        let (name, Meaning { definition, ty }) = meaning_at(&mut place, cursor)?;
        let (program, mut outlines) = (&*place.program, Outlines::default());
        let item = outlines.item_at(program, definition);
        let named = item.filter(|item| item.name_span == definition || item.kind == Kind::Enum);
        let code = match ty {
            Some(ty) => format!("{} {}", program.spell(ty), program.sources.text(definition)),
            None => named?.signature.clone(),
        };
        let mut parts = vec![fenced("nurl", &code)];
        parts.extend(named.map(|item| comment_as_markdown(&item.comment)));
        let is_own_function = named.is_some_and(|item| item.kind == Kind::Function)
            && !program.sources.in_library(definition);
        Some((place.location(name).range, parts, is_own_function.then_some(definition)))
    })?;
    parts.extend(
        own_function.and_then(|name| workspace.at(at, |place, _| inferred(place.program, name))),
    );
    parts.retain(|part| !part.is_empty());
    Some(lsp::Hover {
        contents: lsp::Contents::MarkupContent(markdown(parts.join("\n\n"))),
        range: Some(range),
    })
}

/// What `nurl types` says of a function. It takes only that function and its callees, which have to be right.
fn inferred(program: &mut Program, name: Span) -> Option<String> {
    program.check_within(Some(name));
    let insights = nurl_mir::explain(program)?;
    let own = insights.iter().filter(|insight| program.functions[insight.function].span == name);
    Some(
        own.filter_map(|insight| crate::insight::facts(program, insight))
            .collect::<Vec<_>>()
            .join("\n\n"),
    )
}

pub fn definition(
    workspace: &mut Workspace,
    params: lsp::DefinitionParams,
) -> Option<lsp::DefinitionResponse> {
    let location = workspace.at(&params.text_document_position_params, |mut place, cursor| {
        let span = place
            .program
            .imported_at(place.file, cursor)
            .or_else(|| Some(meaning_at(&mut place, cursor)?.1.definition))?;
        Some(place.location(span))
    })?;
    Some(lsp::DefinitionResponse::Definition(lsp::Definition::Location(location)))
}

pub fn references(
    workspace: &mut Workspace,
    params: lsp::ReferenceParams,
) -> Option<Vec<lsp::Location>> {
    workspace.at(&params.text_document_position_params, |place, cursor| {
        let (at, survey) = (place.name_at(cursor)?, place.program.survey(None));
        let program = &*place.program;
        let definition = program.meaning(&survey, place.file, at)?.definition;
        let name = flat_name(program.sources.text(definition));
        let mut found = Vec::from_iter(params.context.include_declaration.then_some(definition));
        for (file, _) in
            program.sources.iter().filter(|&(file, _)| program.is_own(file) || file == place.file)
        {
            // An alias goes before a name.
            let tokens = program.tokens(file).iter().enumerate();
            let alike = tokens.filter(|(_, token)| {
                token.span != definition && program.names[token.symbol].ends_with(&name)
            });
            let same = alike.filter(|&(at, _)| {
                program.meaning(&survey, file, at).is_some_and(|it| it.definition == definition)
            });
            found.extend(same.map(|(_, token)| token.span));
        }
        Some(found.into_iter().map(|span| place.location(span)).collect())
    })
}
