//! What an unknown name may have meant.

use nurl_syntax::ast::Name;
use nurl_syntax::parser::{parse_variants, scan_declarations};
use nurl_syntax::{Code, Diagnostic, FileId, Interner, SourceMap, Span, Symbol, lex};

use crate::Program;
use crate::names::Namespace;

/// The candidate within a few edits of `wanted`.
pub(crate) fn closest<'a>(
    wanted: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    let limit = (wanted.len() / 3).min(3);
    let distance = |candidate: &str| match candidate.eq_ignore_ascii_case(wanted) {
        true => 0,
        false => strsim::osa_distance(wanted, candidate),
    };
    let near = candidates.filter(|&candidate| {
        candidate != wanted && candidate.len().abs_diff(wanted.len()) <= limit
    });
    near.map(|candidate| (distance(candidate), candidate))
        .filter(|&(distance, _)| distance <= limit)
        .min()
        .map(|best| best.1)
}

/// The NURL for a word of another language.
fn habit(word: &str, space: Namespace) -> Option<&'static str> {
    Some(match (space, word) {
        (Namespace::Type, "int" | "isize" | "usize" | "long") => "i",
        (Namespace::Type, "bool") => "b",
        (Namespace::Type, "float" | "double") => "f",
        (Namespace::Type, "void") => "v",
        (Namespace::Type, "str") => "s",
        (Namespace::Type, "char" | "byte") => "u",
        (Namespace::Value, "true") => "T",
        (Namespace::Value, "false") => "F",
        (Namespace::Value, "return") => "^",
        (Namespace::Value, "let" | "var") => ":",
        (Namespace::Value, "if") => "?",
        (Namespace::Value, "while" | "for") => "~",
        (Namespace::Value, "match" | "switch") => "??",
        (Namespace::Callable, "print") => "nurl_print",
        (Namespace::Callable, "println") => "nurl_println",
        _ => return None,
    })
}

impl Program<'_> {
    /// `others` are the further names that could stand there, such as local bindings.
    pub(crate) fn unknown(
        &self,
        file: FileId,
        name: Name,
        space: Namespace,
        others: &[Symbol],
    ) -> Diagnostic {
        let text = &self.names[name.symbol];
        let (code, noun) = match space {
            Namespace::Callable => (Code::UnknownName, "function"),
            Namespace::Value => (Code::UnknownName, "binding, global or variant"),
            Namespace::Type => (Code::UnknownType, "type"),
            Namespace::Trait => (Code::UnknownType, "trait"),
        };
        let error = Diagnostic::error(
            code,
            name.span,
            format!("there is no {noun} called {}", self.quote(name.span)),
        );
        if let Some(module) = self.module_declaring(text, space) {
            let start = self.sources[file].start();
            let help = format!("it is in {module}: add $ `{module}`");
            return error.help(help).fix(Span { start, end: start }, format!("$ `{module}`\n"));
        }
        let declared =
            self.items.by_name.keys().filter(|&&other| self.find(file, other, space).is_some());
        let candidates = declared
            .chain(others)
            .map(|&other| &self.names[other])
            .filter(|other| !other.starts_with("__"));
        match habit(text, space).or_else(|| closest(text, candidates)) {
            Some(meant) => error.help(format!("did you mean `{meant}`?")).fix(name.span, meant),
            None => error,
        }
    }

    fn module_declaring(&self, name: &str, space: Namespace) -> Option<String> {
        let mut modules = self.provider.library_modules().into_iter();
        let module = modules.find(|module| self.declares(module, name, space) == Some(true))?;
        Some(self.whole_module(&module).unwrap_or(module))
    }

    /// Programs import a module, not the files that it is split into. Those name it in their first line.
    fn whole_module(&self, part: &str) -> Option<String> {
        let text = self.provider.read(&self.provider.locate(part, None).ok()?).ok()?;
        let (_, rest) = text.lines().next()?.split_once("Part of `")?;
        Some(format!("stdlib/{}.nu", rest.split('`').next()?))
    }

    fn declares(&self, module: &str, name: &str, space: Namespace) -> Option<bool> {
        let located = self.provider.locate(module, None).ok()?;
        let text = self.provider.read(&located).ok().filter(|text| text.contains(name))?;
        let (mut sources, mut names) = (SourceMap::default(), Interner::default());
        let file = sources.add(located.name, located.path, text, true)?;
        let tokens = lex(&sources[file], &mut names, &mut Vec::new());
        let found = scan_declarations(&sources, &tokens, &mut Vec::new());
        let declared: Vec<Name> = match space {
            Namespace::Callable => found.functions.iter().map(|item| item.name).collect(),
            Namespace::Trait => found.traits.iter().map(|item| item.name).collect(),
            Namespace::Type => found
                .structs
                .iter()
                .map(|item| item.name)
                .chain(found.enums.iter().map(|item| item.name))
                .collect(),
            Namespace::Value => {
                let is_type = |word| {
                    found.enums.iter().any(|item| item.name.symbol == word)
                        || &names[word] == "String"
                };
                let variants = found
                    .enums
                    .iter()
                    .flat_map(|item| parse_variants(&sources, &tokens, item.body, &is_type))
                    .flatten();
                variants
                    .map(|variant| variant.name)
                    .chain(found.globals.iter().map(|item| item.name))
                    .collect()
            }
        };
        Some(declared.iter().any(|declared| &names[declared.symbol] == name))
    }
}
