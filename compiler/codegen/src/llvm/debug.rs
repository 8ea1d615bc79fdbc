//! DWARF: files, functions, scopes, lines and variables.

use std::os::unix::ffi::OsStrExt;

use cranelift_entity::SecondaryMap;
use nurl_mir::*;
use nurl_sema::Ty;
use nurl_syntax::{FileId, Span};
use rustc_hash::FxHashMap;

use super::function::Printer;
use super::metadata::{Node, list};
use super::{Unit, escaped};

const MAX_OWN_BLOCKS: usize = 500;

#[derive(Default)]
pub(super) struct DebugInfo {
    unit: Option<Node>,
    /// Without a file for what the compiler wrote.
    files: FxHashMap<Option<FileId>, Node>,
    globals: Vec<Node>,
    /// The subprograms of the functions that MIR has inlined.
    inlined: FxHashMap<FnId, Node>,
    pub types: FxHashMap<Ty, Node>,
}

/// What one function's debug info needs as it is printed.
pub(super) struct Scopes {
    pub subprogram: Node,
    file: Node,
    /// Each is where a variable can be named, with the one around it. They nest, and rise by their starts.
    blocks: Vec<(Span, Node, Option<usize>)>,
    locations: FxHashMap<Span, Node>,
    is_described: SecondaryMap<Local, bool>,
}

impl Scopes {
    fn innermost(&self, span: Span) -> Option<usize> {
        let mut index =
            self.blocks.partition_point(|block| block.0.start <= span.start).checked_sub(1);
        while let Some((block, _, parent)) = index.map(|index| self.blocks[index])
            && block.end <= span.start
        {
            index = parent;
        }
        index
    }

    fn at(&self, span: Span) -> Node {
        self.innermost(span).map_or(self.subprogram, |index| self.blocks[index].1)
    }
}

impl Unit<'_> {
    fn debug_unit(&mut self) -> Node {
        *self.debug.unit.get_or_insert_with(|| self.metadata.reserve())
    }

    fn debug_file(&mut self, span: Span) -> Node {
        let file = (span != Span::NONE).then(|| self.program.sources.file_of(span));
        let path = file.map_or(&b"<generated>"[..], |file| {
            self.program.sources[file].path.as_os_str().as_bytes()
        });
        *self.debug.files.entry(file).or_insert_with(|| {
            self.metadata
                .add(format_args!("!DIFile(filename: \"{}\", directory: \"\")", escaped(path)))
        })
    }

    fn line(&self, span: Span) -> u32 {
        if span == Span::NONE { 0 } else { self.program.sources.line(span) }
    }

    pub fn finish_debug_unit(&mut self) -> Option<Node> {
        let unit = self.options.debug_info.then(|| self.debug_unit())?;
        let span = match self.part.functions[..] {
            [only] if self.part.is_library => self.module.functions[only].span,
            _ => self.program.root_span(),
        };
        let (file, globals, optimised) =
            (self.debug_file(span), list(&self.debug.globals), self.options.optimised);
        let producer = concat!("nurlc ", env!("CARGO_PKG_VERSION"));
        self.metadata.define(
            unit,
            format_args!("distinct !DICompileUnit(language: DW_LANG_C99, file: {file}, producer: \"{producer}\", isOptimized: {optimised}, emissionKind: FullDebug, globals: {globals})"),
        );
        Some(unit)
    }

    pub fn describe_global(&mut self, id: StaticId) -> String {
        let definition = &self.module.statics[id];
        let (StaticOrigin::Global(global), &Contents::Variable(_, ty), true) =
            (definition.origin, &definition.contents, self.options.debug_info)
        else {
            return String::new();
        };
        let name = self.program.globals[global].name();
        let (unit, file, line, ty) = (
            self.debug_unit(),
            self.debug_file(name.span),
            self.line(name.span),
            self.debug_type(ty),
        );
        let variable = self.metadata.add(format_args!(
            "distinct !DIGlobalVariable(name: \"{}\", scope: {unit}, file: {file}, line: {line}, type: {ty}, isLocal: true, isDefinition: true)",
            &self.program.names[name.symbol]
        ));
        let expression = self.metadata.add(format_args!(
            "!DIGlobalVariableExpression(var: {variable}, expr: !DIExpression())"
        ));
        self.debug.globals.push(expression);
        format!(", !dbg {expression}")
    }

    /// A generated function goes by its symbol, whose `nu.gen.` tells tools to leave its frame out.
    fn subprogram_node(&mut self, function: &Function) -> Node {
        let (unit, file, line) =
            (self.debug_unit(), self.debug_file(function.span), self.line(function.span));
        let (name, flags) = if function.is_generated() {
            (&function.symbol, "DIFlagArtificial")
        } else {
            (&function.name, "DIFlagPrototyped")
        };
        let types = [function.result]
            .into_iter()
            .chain(function.params.iter().copied())
            .filter(|_| !function.is_generated());
        let types =
            list(types.map(|local| self.debug_type(function.ty(local))).collect::<Vec<_>>());
        let optimised = if self.options.optimised { " | DISPFlagOptimized" } else { "" };
        self.metadata.add(format_args!(
            "distinct !DISubprogram(name: \"{}\", scope: {file}, file: {file}, line: {line}, type: !DISubroutineType(types: {types}), scopeLine: {line}, flags: {flags}, spFlags: DISPFlagDefinition{optimised}, unit: {unit})",
            escaped(name.as_bytes())
        ))
    }

    fn inlined_subprogram(&mut self, id: FnId) -> Node {
        let known = self.debug.inlined.get(&id).copied();
        let node = known.unwrap_or_else(|| self.subprogram_node(&self.module.functions[id]));
        *self.debug.inlined.entry(id).or_insert(node)
    }

    fn location(&mut self, span: Span, scope: Node, call: Option<Node>) -> Node {
        let position = (span != Span::NONE).then(|| self.program.sources.position(span));
        let (line, column) =
            position.map_or((0, 0), |at| (at.line, at.column.min(u16::MAX.into())));
        let call = call.map(|call| (", inlinedAt: ", call));
        self.metadata.add((
            "!DILocation(line: ",
            line,
            ", column: ",
            column,
            ", scope: ",
            scope,
            call,
            ")",
        ))
    }

    pub fn subprogram(&mut self, function: &Function) -> Scopes {
        let (subprogram, file) = (self.subprogram_node(function), self.debug_file(function.span));
        let mut scopes = Scopes {
            subprogram,
            file,
            blocks: Vec::new(),
            locations: FxHashMap::default(),
            is_described: SecondaryMap::new(),
        };
        let visible = function.locals.iter().filter_map(|(local, info)| match info.role {
            Role::Variable(variable)
                if variable.scope.contains(variable.span) && !function.params.contains(&local) =>
            {
                Some((variable, variable.span.to(variable.scope)))
            }
            _ => None,
        });
        let mut visible: Vec<_> = visible.collect();
        visible.sort_by_key(|variable| variable.1);
        // Each variable has its own block. LLVM recurses on them, so a long run shares one, unless a name is hidden.
        let mut names = rustc_hash::FxHashSet::default();
        for (count, (variable, span)) in visible.into_iter().enumerate() {
            let parent = scopes.innermost(span);
            if names.insert((variable.name, variable.scope))
                && count >= MAX_OWN_BLOCKS
                && parent.is_some_and(|parent| scopes.blocks[parent].0.end == span.end)
            {
                continue;
            }
            let block = self.metadata.add(format_args!(
                "distinct !DILexicalBlock(scope: {}, file: {file}, line: {})",
                scopes.at(span),
                self.line(span)
            ));
            scopes.blocks.push((span, block, parent));
        }
        scopes
    }
}

impl Printer<'_, '_> {
    fn variable(&self, local: Local) -> Option<Variable> {
        match self.function.locals[local].role {
            Role::Variable(variable) if self.scopes.is_some() && !self.function.is_generated() => {
                Some(variable)
            }
            _ => None,
        }
        .filter(|variable| {
            !self.unit.program.names[variable.name].is_empty()
                && self.unit.program.types.size(self.function.ty(local)) > 0
        })
    }

    /// A variable that a debugger can show needs a stack slot.
    pub fn is_shown(&self, local: Local) -> bool {
        self.variable(local).is_some()
    }

    fn debug_location(&mut self, span: Span) -> Option<Node> {
        if let Some(&known) = self.scopes.as_ref()?.locations.get(&span) {
            return Some(known);
        }
        let location = match self.unit.module.inlined.get(span) {
            Some(Inlined { function, span, call }) => {
                let (scope, call) =
                    (self.unit.inlined_subprogram(function), self.debug_location(call)?);
                self.unit.location(span, scope, Some(call))
            }
            None => {
                let sources = &self.unit.program.sources;
                let is_here = span != Span::NONE
                    && !self.function.is_generated()
                    && sources.file_of(span) == sources.file_of(self.function.span);
                let span = if is_here { span } else { Span::NONE };
                self.unit.location(span, self.scopes.as_ref()?.at(span), None)
            }
        };
        self.scopes.as_mut()?.locations.insert(span, location);
        Some(location)
    }

    pub fn locate(&mut self, span: Span) {
        if self.scopes.is_some() {
            self.location = self.debug_location(span);
        }
    }

    /// Declares a variable where it is first assigned. A parameter has its position.
    pub fn describe_variable(&mut self, local: Local, position: Option<usize>) {
        let (Some(variable), Some(scopes)) = (self.variable(local), &mut self.scopes) else {
            return;
        };
        if std::mem::replace(&mut scopes.is_described[local], true) {
            return;
        }
        let at = if position.is_none() && variable.scope.contains(variable.span) {
            variable.span
        } else {
            self.function.span
        };
        let (scope, file, line) = (scopes.at(at), scopes.file, self.unit.line(variable.span));
        let expression = if variable.indirect { "DW_OP_deref" } else { "" };
        let (ty, argument) = (
            self.unit.debug_type(variable.ty),
            position.map_or(String::new(), |position| format!(", arg: {}", position + 1)),
        );
        let name = &self.unit.program.names[variable.name];
        let node = self.unit.metadata.add(format_args!("!DILocalVariable(name: \"{name}\"{argument}, scope: {scope}, file: {file}, line: {line}, type: {ty})"));
        let (slot, outer) = (self.slot(local).base, self.location);
        self.locate(at);
        let (slot, expression) = (("ptr ", slot), ("!DIExpression(", expression, ")"));
        self.call_intrinsic(
            "void",
            "dbg.declare",
            &[("metadata", &slot), ("metadata", &node), ("metadata", &expression)],
        );
        self.location = outer;
    }
}
