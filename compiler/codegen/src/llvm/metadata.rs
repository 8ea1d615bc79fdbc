//! Numbered metadata nodes, alias tags and the module's flags.

use std::fmt;

use nurl_sema::Ty;
use rustc_hash::FxHashMap;

use super::Unit;
use super::text::Piece;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node(u32);

impl Piece for Node {
    fn put(&self, out: &mut String) {
        ("!", self.0).put(out);
    }
}

impl fmt::Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "!{}", self.0)
    }
}

/// Accesses with different tags never overlap. This lets a loop keep a `Vec`'s length in a register while it stores elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Alias {
    Element,
    /// The field at this offset of a library control block.
    ControlField(Ty, u64),
}

#[derive(Default)]
pub(super) struct Metadata {
    text: String,
    count: u32,
    alias_root: Option<Node>,
    not_negative: Option<Node>,
    alias_tags: FxHashMap<Alias, Node>,
}

impl Metadata {
    /// A number for a node that must be named before it is written.
    pub fn reserve(&mut self) -> Node {
        self.count += 1;
        Node(self.count - 1)
    }

    pub fn define(&mut self, node: Node, contents: impl Piece) {
        (node, " = ", contents, "\n").put(&mut self.text);
    }

    pub fn add(&mut self, contents: impl Piece) -> Node {
        let node = self.reserve();
        self.define(node, contents);
        node
    }
}

/// `!{a, b}`, to stand inside a node.
pub(super) fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    format!(
        "!{{{}}}",
        items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
    )
}

impl Unit<'_> {
    /// For a loop that is not worth vectorising or unrolling.
    pub fn plain_loop(&mut self) -> Node {
        let node = self.metadata.reserve();
        let hints = "!{!\"llvm.loop.unroll.disable\"}, !{!\"llvm.loop.isvectorized\", i32 1}";
        self.metadata.define(node, ("distinct !{", node, ", ", hints, "}"));
        node
    }

    /// A `!range` for an `i64`.
    pub fn not_negative(&mut self) -> Node {
        let metadata = &mut self.metadata;
        let range =
            metadata.not_negative.unwrap_or_else(|| metadata.add(("!{i64 0, i64 ", i64::MIN, "}")));
        *metadata.not_negative.insert(range)
    }

    pub fn alias_tag(&mut self, alias: Alias) -> Node {
        if let Some(&known) = self.metadata.alias_tags.get(&alias) {
            return known;
        }
        let name = match alias {
            Alias::Element => "element".into(),
            Alias::ControlField(ty, offset) => format!("{} at {offset}", self.program.spell(ty)),
        };
        let metadata = &mut self.metadata;
        let root =
            metadata.alias_root.unwrap_or_else(|| metadata.add(format_args!("!{{!\"NURL\"}}")));
        let ty = metadata.add(format_args!("!{{!\"{name}\", {root}, i64 0}}"));
        let tag = metadata.add(format_args!("!{{{ty}, {ty}, i64 0}}"));
        metadata.alias_root = Some(root);
        *metadata.alias_tags.entry(alias).or_insert(tag)
    }

    pub fn finish_metadata(&mut self) {
        // Debian 12's valgrind cannot read clang's DWARF 5.
        let debug_flags = [(7, "Dwarf Version", 4), (2, "Debug Info Version", 3)]
            .into_iter()
            .filter(|_| self.options.debug_info);
        let flags = [(8, "PIC Level", 2), (7, "uwtable", 2)].into_iter().chain(debug_flags);
        let flags: Vec<_> = flags
            .map(|(rule, name, value)| {
                self.metadata.add(format_args!("!{{i32 {rule}, !\"{name}\", i32 {value}}}"))
            })
            .collect();
        put!(self.text, "!llvm.module.flags = {}", list(flags));
        if let Some(unit) = self.finish_debug_unit() {
            put!(self.text, "!llvm.dbg.cu = !{{{unit}}}");
        }
        self.text += &self.metadata.text;
    }
}
