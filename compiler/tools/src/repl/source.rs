//! A program made of entries and generated code, which knows where its entries stand among all the lines so far.

use std::ops::Range;
use std::path::Path;

use nurl_driver::{BuildError, BuildOptions, Input};
use nurl_mir::Module;
use nurl_sema::Program;
use nurl_syntax::{Diagnostic, Span};

const NAME: &str = "<repl>";

/// Bytes of the transcript.
pub type Excerpt = Range<usize>;

#[derive(Clone)]
pub enum Piece {
    Typed(Excerpt),
    Generated(String),
}

#[derive(Clone)]
pub struct Source<'t> {
    transcript: &'t str,
    /// What a fault in generated code is blamed on.
    current: Excerpt,
    text: String,
    /// Where each excerpt starts in the text, in order.
    excerpts: Vec<(usize, Excerpt)>,
}

impl<'t> Source<'t> {
    pub fn new(transcript: &'t str, current: Excerpt) -> Self {
        Self { transcript, current, text: String::new(), excerpts: Vec::new() }
    }

    /// Gives where it lies in the text.
    pub fn write(&mut self, generated: &str) -> Range<usize> {
        self.text.extend([generated, "\n"]);
        self.text.len() - generated.len() - 1..self.text.len()
    }

    pub fn add(&mut self, pieces: &[Piece]) -> Range<usize> {
        let start = self.text.len();
        for piece in pieces {
            match piece {
                Piece::Generated(text) => drop(self.write(text)),
                Piece::Typed(excerpt) => {
                    self.excerpts.push((self.text.len(), excerpt.clone()));
                    self.write(&self.transcript[excerpt.clone()]);
                }
            }
        }
        start..self.text.len()
    }

    /// Checks the types, and hands the program on with any errors in it.
    pub fn check<T>(
        &self,
        options: &BuildOptions,
        act: impl FnOnce(&mut Program) -> Result<T, BuildError>,
    ) -> Result<T, BuildError> {
        let options = BuildOptions { harness: Some(String::new()), ..options.clone() };
        nurl_driver::load(Input::Text(Path::new(NAME), &self.text), &options, |program| {
            program.check();
            act(program)
        })
    }

    /// Where the span starts in the text, if it is in it.
    pub fn offset(&self, program: &Program, span: Span) -> Option<usize> {
        let offset = span.start.checked_sub(program.root_span().start)? as usize;
        (offset <= self.text.len() + 1).then_some(offset)
    }

    /// The same bytes of the transcript, if they were typed.
    pub fn excerpt(&self, program: &Program, span: Span) -> Option<Excerpt> {
        let offset = self.offset(program, span)?;
        let index = self.excerpts.partition_point(|excerpt| excerpt.0 <= offset).checked_sub(1)?;
        let (start, excerpt) = &self.excerpts[index];
        let start = excerpt.start + (offset - start);
        (start < excerpt.end)
            .then(|| start..excerpt.end.min(start + (span.end - span.start) as usize))
    }

    /// Adds the transcript to the program's files. The function gives the span there of what was typed, `None` for
    /// generated code, and any other span as it is.
    fn relocation<'a>(
        &'a self,
        program: &mut Program,
    ) -> impl Fn(&Program, Span) -> Option<Span> + use<'a> {
        let file =
            program.sources.add(NAME.into(), NAME.into(), self.transcript.to_owned().into(), false);
        let base = file.map_or(0, |file| program.sources[file].start());
        move |program: &Program, span| {
            if self.offset(program, span).is_none() {
                return Some(span);
            }
            let Range { start, end } = self.excerpt(program, span)?;
            Some(Span { start: base + start as u32, end: base + end as u32 })
        }
    }

    /// The errors, and the warnings about the current entry, at the lines where they were typed.
    pub fn render(&self, program: &mut Program, options: &BuildOptions) -> String {
        let relocate = self.relocation(program);
        let base = program.sources.iter().last().map_or(0, |(_, file)| file.start());
        let current =
            Span { start: base + self.current.start as u32, end: base + self.current.end as u32 };
        let relocated = |old: &Diagnostic| {
            let span = relocate(program, old.span);
            if !old.is_error() && !span.is_some_and(|span| current.contains(span)) {
                return None;
            }
            let mut new = Diagnostic::error(old.code, span.unwrap_or(current), &old.message);
            for (span, label) in &old.labels {
                new = new.label(relocate(program, *span).unwrap_or(Span::NONE), label);
            }
            new = old
                .help
                .iter()
                .fold(old.notes.iter().fold(new, Diagnostic::note), Diagnostic::help);
            Some(if old.is_error() { new } else { new.as_warning() })
        };
        let mut diagnostics: Vec<_> = program.diagnostics.iter().filter_map(relocated).collect();
        diagnostics.dedup_by_key(|diagnostic| (diagnostic.span, diagnostic.code));
        let render =
            |it| nurl_syntax::diagnostic::render_human(it, &program.sources, options.colour);
        diagnostics.iter().map(render).collect()
    }

    pub fn refuse_errors(
        &self,
        program: &mut Program,
        options: &BuildOptions,
    ) -> Result<(), BuildError> {
        if program.has_errors() {
            Err(BuildError::Rejected(self.render(program, options)))
        } else {
            Ok(())
        }
    }

    pub fn lower(
        &self,
        program: &mut Program,
        options: &BuildOptions,
    ) -> Result<Module, BuildError> {
        let module = nurl_mir::build(program, &nurl_mir::Options::default());
        module
            .filter(|_| !program.has_errors())
            .ok_or_else(|| BuildError::Rejected(self.render(program, options)))
    }

    /// So that a stack names the lines as they were typed.
    pub fn relocate_spans(&self, program: &mut Program, module: &mut Module) {
        let relocate = self.relocation(program);
        for function in module.functions.values_mut() {
            function.name = function.name.replace("_harness_entry", "<entry>");
            let blocks = function.blocks.values_mut();
            let spans = blocks.flat_map(|it| {
                it.statements.iter_mut().map(|it| &mut it.span).chain([&mut it.span])
            });
            for span in spans.chain([&mut function.span]) {
                *span = relocate(program, *span).unwrap_or(Span::NONE);
            }
        }
    }
}
