//! `nurl types` and `nurl explain FILE`: what the compiler inferred and decided, as text and as JSON.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use nurl_driver::{BuildError, BuildOptions, Input};
use nurl_mir::{Event, EventKind, Insight};
use nurl_sema::{FunctionKind, Program};
use nurl_syntax::diagnostic::inert;
use nurl_syntax::{FileId, Span};
use serde_json::{Value, json};

use crate::outline::{Kind, Outline};
use crate::project::Programs;

/// What to tell of.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub file: &'a Path,
    /// The files that it imports too, but for the library's.
    pub all_files: bool,
    pub json: bool,
}

impl Request<'_> {
    /// A module is judged within its program, where its generic functions have their instances.
    fn inspect(
        self,
        options: &BuildOptions,
        tell: impl Fn(&Program, &[FileId], Vec<Insight>) -> String,
    ) -> Result<String, BuildError> {
        let (main, path) =
            (Programs::new(options).main_of(self.file), self.file.canonicalize().ok());
        nurl_driver::inspect(
            Input::File(main.as_deref().unwrap_or(self.file)),
            options,
            |program, insights| {
                let is_wanted = |&(id, file): &(FileId, &nurl_syntax::SourceFile)| {
                    Some(&file.path) == path.as_ref() || self.all_files && program.is_own(id)
                };
                let files: Vec<_> =
                    program.sources.iter().filter(is_wanted).map(|(id, _)| id).collect();
                tell(program, &files, insights)
            },
        )
    }

    pub fn types(self, options: &BuildOptions) -> Result<String, BuildError> {
        self.inspect(options, |program, files, insights| {
            let mut by_name: BTreeMap<Span, Vec<Insight>> = BTreeMap::new();
            for insight in insights {
                by_name.entry(program.functions[insight.function].span).or_default().push(insight);
            }
            let (mut text, mut functions) = (String::new(), Vec::new());
            for &file in files {
                let (outline, name) = (Outline::of(&program.sources, file), &program.sources[file].name);
                for item in outline.all_items().filter(|item| item.kind == Kind::Function) {
                    let line = program.sources.line(item.name_span);
                    let instances = by_name.get(&item.name_span).map_or(&[][..], Vec::as_slice);
                    let _ = writeln!(text, "{}:{line}: {}", inert(name), inert(&item.signature));
                    text.extend(instances.iter().filter_map(|it| Some(format!("    {}\n", facts(program, it)?))));
                    let instances = instances.iter().map(|insight| {
                        let panics_at = insight.panics_at.map(|span| program.sources.line(span));
                        let name = &program.functions[insight.function].name;
                        json!({"name": name, "inferred": insight.inferred, "may_panic": panics_at.is_some(), "panic_line": panics_at})
                    });
                    let instances: Vec<_> = instances.collect();
                    functions.push(json!({"file": name, "line": line, "name": item.name, "signature": item.signature, "instances": instances}));
                }
            }
            if self.json { document("types", "functions", functions) } else { text }
        })
    }

    pub fn explain(self, options: &BuildOptions, only_copies: bool) -> Result<String, BuildError> {
        self.inspect(options, |program, files, insights| {
            let sources = &program.sources;
            let mut events = distinct_events(insights);
            events.retain(|event| files.binary_search(&sources.file_of(event.span)).is_ok());
            // Within a line, as they happen: operands before their call, and drops last.
            let line_of = |event: &Event| (sources.file_of(event.span), sources.line(event.span));
            events.sort_by_key(|it| (line_of(it), it.kind == EventKind::Drop, it.span.end, it.kind));
            let copies = events.iter().filter(|event| event.kind == EventKind::Copy).count();
            events.retain(|event| !only_copies || event.kind == EventKind::Copy);
            if self.json {
                let events = events.iter().map(|event| {
                    let at = sources.position(event.span);
                    json!({"file": sources[at.file].name, "line": at.line, "column": at.column, "event": word(event.kind), "text": event.text})
                });
                return document("explain", "events", events.collect());
            }
            let mut text = String::new();
            for on_line in events.chunk_by(|a, b| line_of(a) == line_of(b)) {
                let file = &sources[line_of(&on_line[0]).0];
                let (line, start) = file.line_at(file.range(on_line[0].span).start);
                let code = file.text()[start..].lines().next().unwrap_or_default().trim();
                let _ = writeln!(text, "{}:{line}: {}", inert(&file.name), inert(&code.replace('\t', " ")));
                on_line.iter().for_each(|event| _ = writeln!(text, "    {:6}{}", word(event.kind), event.text));
            }
            text + &match copies {
                1 => "1 hidden deep copy\n".to_owned(),
                _ => format!("{copies} hidden deep copies\n"),
            }
        })
    }
}

/// Each once, however many instances share one.
pub(crate) fn distinct_events(insights: Vec<Insight>) -> Vec<Event> {
    let mut events: Vec<_> = insights.into_iter().flat_map(|insight| insight.events).collect();
    let mut seen = std::collections::BTreeSet::new();
    events.retain(|event| seen.insert(event.clone()));
    events
}

/// One line on what was inferred for an instance.
pub(crate) fn facts(program: &Program, insight: &Insight) -> Option<String> {
    let function = &program.functions[insight.function];
    let panics = match insight.panics_at {
        Some(span) => format!("may panic (line {})", program.sources.line(span)),
        None => "never panics".into(),
    };
    let facts =
        insight.inferred.iter().chain([&panics]).map(String::as_str).collect::<Vec<_>>().join("; ");
    let instance =
        if function.name.contains('[') { format!("{}: ", function.name) } else { String::new() };
    matches!(function.kind, FunctionKind::Source).then(|| instance + &facts)
}

fn word(kind: EventKind) -> &'static str {
    match kind {
        EventKind::Copy => "copy",
        EventKind::Share => "share",
        EventKind::Move => "move",
        EventKind::Allocation => "alloc",
        EventKind::Drop => "drop",
    }
}

fn document(kind: &str, key: &str, list: Vec<Value>) -> String {
    format!("{}\n", json!({"format": 1, "kind": kind, key: list}))
}
