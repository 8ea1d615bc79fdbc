//! A file's declarations with their signatures and comments, from the parser's scan. It follows no imports.

mod comment;

pub use comment::{Block, Comment, Line};
use nurl_syntax::TokenKind::*;
use nurl_syntax::ast::{self, FunctionBody, Name, TypeKind};
use nurl_syntax::{Diagnostic, FileId, Interner, SourceMap, Span, Token, lex, parser, sym};

pub struct Outline {
    /// The comment that opens the file.
    pub summary: Comment,
    /// In source order.
    pub items: Vec<Item>,
    /// What could not be read, and so is missing.
    pub faults: Vec<Diagnostic>,
}

pub struct Item {
    pub kind: Kind,
    pub name: String,
    pub name_span: Span,
    /// From its first prefix to its end.
    pub span: Span,
    /// On one line, with no prefixes and no function's body.
    pub signature: String,
    pub comment: Comment,
    /// Other files may use it, and its name does not ask them not to.
    pub is_public: bool,
    /// Only `unsafe` code may call it.
    pub needs_unsafe: bool,
    /// A struct's fields, or the methods of a trait or an impl.
    pub members: Vec<Item>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Function,
    Struct,
    Enum,
    Global,
    Trait,
    Impl,
    Field,
}

impl Outline {
    pub fn of(sources: &SourceMap, file: FileId) -> Self {
        let (mut faults, is_library) = (Vec::new(), sources[file].is_library);
        let tokens = lex(&sources[file], &mut Interner::default(), &mut faults);
        let declared = parser::scan_declarations(sources, &tokens, &mut faults);
        let all_are_public = is_library || !declared.has_pub;
        let reader = Reader { sources, file, tokens: &tokens, is_library };
        let mut items = Vec::new();
        let mut add = |item: Item, is_marked: bool| {
            items.push(Item { is_public: item.is_public && (all_are_public || is_marked), ..item })
        };
        for function in &declared.functions {
            let is_foreign = matches!(function.body, FunctionBody::Foreign { .. });
            add(reader.function(function), function.prefixes.public || is_foreign);
        }
        declared.structs.iter().for_each(|it| add(reader.structure(it), it.prefixes.public));
        declared.enums.iter().for_each(|it| add(reader.enumeration(it), it.prefixes.public));
        declared.globals.iter().for_each(|it| add(reader.global(it), it.prefixes.public));
        for declared in &declared.traits {
            add(reader.with_methods(Kind::Trait, declared.name, &declared.methods), true);
        }
        for declared in &declared.impls {
            add(reader.with_methods(Kind::Impl, declared.trait_name, &declared.methods), true);
        }
        items.sort_by_key(|item| item.span);
        let summary = Comment::opening(&sources[file], tokens[0]);
        Outline { summary, items, faults }
    }

    /// Members follow their item.
    pub fn all_items(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().flat_map(|item| std::iter::once(item).chain(&item.members))
    }

    /// The innermost item around a place.
    pub fn item_at(&self, span: Span) -> Option<&Item> {
        let after = self.items.partition_point(|item| item.span.start <= span.start);
        let item = self.items[..after].last().filter(|item| item.span.contains(span))?;
        Some(item.members.iter().find(|member| member.span.contains(span)).unwrap_or(item))
    }
}

struct Reader<'a> {
    sources: &'a SourceMap,
    file: FileId,
    tokens: &'a [Token],
    is_library: bool,
}

impl Reader<'_> {
    fn index(&self, offset: u32) -> usize {
        self.tokens.partition_point(|token| token.span.start < offset)
    }

    fn text(&self, span: Span) -> &str {
        let file = &self.sources[self.file];
        &file.text()[file.range(span)]
    }

    /// Where there are only types and names, each sigil touches its type.
    fn spelling(&self, first: usize, end: usize) -> String {
        let (mut text, mut previous) = (String::new(), OpenBracket);
        for token in &self.tokens[first..end] {
            let follows_sigil = previous.is_type_sigil() && previous != OpenParen;
            let touches = match (previous, token.kind) {
                (Question, Question | QuestionQuestion) => false,
                (_, CloseBracket) | (OpenBrace, CloseBrace) => true,
                _ => follows_sigil,
            };
            text.extend([if touches { "" } else { " " }, self.text(token.span)]);
            previous = token.kind;
        }
        text
    }

    /// The first `{` from a token on, and its `}`.
    fn braces(&self, from: usize) -> (usize, usize) {
        let (mut opener, mut depth) = (None, 0);
        for (at, token) in self.tokens.iter().enumerate().skip(from) {
            match token.kind {
                OpenBrace => (opener, depth) = (opener.or(Some(at)), depth + 1),
                CloseBrace if depth == 1 => return (opener.unwrap_or(at), at),
                CloseBrace => depth -= 1,
                _ => {}
            }
        }
        (from, from)
    }

    /// `first` is the declaration's sigil, which prefixes may precede.
    fn item(&self, kind: Kind, name: Name, first: usize, end: u32, signature: String) -> Item {
        let is_prefix = |token: &&Token| match token.kind {
            Pub | Unsafe | Inline | Simd => true,
            Ident => kind != Kind::Field && matches!(token.symbol, sym::RAW | sym::V4),
            _ => false,
        };
        let first = first - self.tokens[..first].iter().rev().take_while(is_prefix).count();
        let word = self.text(name.span);
        Item {
            kind,
            name: word.to_owned(),
            name_span: name.span,
            span: Span { start: self.tokens[first].span.start, end },
            signature,
            comment: Comment::above(&self.sources[self.file], self.tokens, first),
            is_public: !word.starts_with('_'),
            needs_unsafe: false,
            members: Vec::new(),
        }
    }

    fn function(&self, function: &ast::Function) -> Item {
        let (name, result) = (self.index(function.name.span.start), function.result.span);
        let arrow =
            (name..).find(|&at| matches!(self.tokens[at].kind, Arrow | End)).unwrap_or(name);
        // The compiler fills in the library's `__` parameters.
        let mut filled = function.params.iter().filter(|_| self.is_library);
        let filled = filled.find(|param| self.text(param.name.span).starts_with("__"));
        let head = self.spelling(name - 1, filled.map_or(arrow, |it| self.index(it.ty.span.start)));
        let signature = format!("{head} {}", self.spelling(arrow, self.index(result.end)));
        let mut types = function.params.iter().map(|param| &param.ty).chain([&function.result]);
        let needs_unsafe = function.prefixes.raw
            || types.any(|ty| matches!(ty.kind, TypeKind::Pointer(_)))
            || matches!(function.body, FunctionBody::Foreign { .. })
                && (function.prefixes.is_unsafe || !self.is_library);
        let first = self.index(function.span.start);
        Item {
            needs_unsafe,
            ..self.item(Kind::Function, function.name, first, function.span.end, signature)
        }
    }

    fn structure(&self, declared: &ast::Struct) -> Item {
        let named = declared.fields.iter().filter(|field| field.1.symbol != sym::EMPTY);
        let members = named.map(|(ty, name)| {
            let first = self.index(ty.span.start);
            let signature = self.spelling(first, self.index(name.span.end));
            self.item(Kind::Field, *name, first, name.span.end, signature)
        });
        Item { members: members.collect(), ..self.whole_type(Kind::Struct, declared.name, 1) }
    }

    fn enumeration(&self, declared: &ast::Enum) -> Item {
        self.whole_type(Kind::Enum, declared.name, 2)
    }

    fn whole_type(&self, kind: Kind, name: Name, sigils: usize) -> Item {
        let first = self.index(name.span.start) - sigils;
        let (_, closer) = self.braces(first);
        self.item(kind, name, first, self.tokens[closer].span.end, self.spelling(first, closer + 1))
    }

    fn global(&self, global: &ast::Global) -> Item {
        let first = self.index(global.ty.span.start) - 1 - usize::from(global.mutable);
        let value = self.index(global.name.span.end);
        let on_line = self.tokens[value + 1..].iter();
        let more = on_line.take_while(|it| !it.starts_line && !matches!(it.kind, Colon | At | End));
        let (mut signature, last) = (self.spelling(first, value), value + more.count());
        for token in &self.tokens[value..=last] {
            signature.extend([" ", &self.text(token.span).replace('\r', "").replace('\n', "\\n")]);
        }
        self.item(Kind::Global, global.name, first, self.tokens[last].span.end, signature)
    }

    fn with_methods(&self, kind: Kind, name: Name, methods: &[ast::Function]) -> Item {
        let at = self.index(name.span.start);
        let (opener, closer) = self.braces(at);
        let signature = format!("% {}", self.spelling(at, opener));
        let members = methods.iter().map(|method| self.function(method)).collect();
        Item { members, ..self.item(kind, name, at - 1, self.tokens[closer].span.end, signature) }
    }
}
