//! Turns addresses into the frames of a profile.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use nurl_wb_model::profile::{FrameId, NodeId};
use nurl_wb_model::{Frame, Profile, ProfileBuilder, Unit};
use nurl_wb_symbols::{Binaries, Binary, Location};
use rustc_hash::FxHashMap;

use crate::functions::{Functions, has_lines};

/// A function and what was inlined into it, outermost first. Never empty.
pub type Chain = Rc<[FrameId]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleId(usize);

struct Module {
    path: String,
    binary: Option<Arc<Binary>>,
    has_lines: bool,
    functions: OnceCell<Functions>,
}

/// A profile that grows from addresses.
pub struct Frames {
    pub tree: ProfileBuilder,
    binaries: Binaries,
    modules: Vec<Module>,
    module_ids: FxHashMap<PathBuf, ModuleId>,
    chains: FxHashMap<(ModuleId, u64), Chain>,
}

impl Frames {
    pub fn new(unit: Unit, binaries: Binaries) -> Self {
        Frames {
            tree: ProfileBuilder::new(unit),
            binaries,
            modules: Vec::new(),
            module_ids: FxHashMap::default(),
            chains: FxHashMap::default(),
        }
    }

    /// A file, or a name in brackets.
    pub fn module(&mut self, path: &Path) -> ModuleId {
        if let Some(&known) = self.module_ids.get(path) {
            return known;
        }
        let binary = self.binaries.get(path);
        let has_lines =
            binary.as_ref().is_some_and(|binary| binary.with_elf(|elf| has_lines(elf, path)));
        let id = ModuleId(self.modules.len());
        self.modules.push(Module {
            path: path.to_string_lossy().into_owned(),
            binary,
            has_lines,
            functions: OnceCell::new(),
        });
        self.module_ids.insert(path.to_owned(), id);
        id
    }

    /// `address` is the file's own.
    pub fn chain(&mut self, module: ModuleId, address: u64) -> Chain {
        let Frames { tree, modules, chains, .. } = self;
        let resolve =
            || modules[module.0].frames(address).iter().map(|frame| tree.intern(frame)).collect();
        chains.entry((module, address)).or_insert_with(resolve).clone()
    }

    /// The function that holds `address`, at no line in particular.
    pub fn function(&mut self, module: ModuleId, address: u64) -> FrameId {
        let outermost = self.modules[module.0].frames(address).swap_remove(0);
        self.tree.intern(&Frame { line: None, ..outermost })
    }

    pub fn named(&mut self, name: &str) -> FrameId {
        self.tree.intern(&Frame::named(name))
    }

    /// The node of a chain below `parent`.
    pub fn descend(&mut self, parent: Option<NodeId>, chain: &[FrameId]) -> NodeId {
        let outermost = self.tree.child(parent, chain[0]);
        chain[1..].iter().fold(outermost, |node, &frame| self.tree.child(Some(node), frame))
    }

    pub fn finish(self) -> Profile {
        self.tree.finish()
    }
}

impl Module {
    /// Without columns or offsets, so that the instructions of one line share their frames.
    fn frames(&self, address: u64) -> Vec<Frame> {
        let frame = |location: Location| Frame {
            function: location.function.map_or_else(|| self.function_name(address), Into::into),
            file: location.file.map(Into::into),
            line: location.line,
            inlined: location.inlined,
            module: Some(self.path.clone()),
            ..Frame::default()
        };
        let locations =
            self.binary.as_ref().filter(|_| self.has_lines).map(|binary| binary.locations(address));
        match locations.filter(|locations| !locations.is_empty()) {
            Some(locations) => locations.into_iter().rev().map(frame).collect(),
            None => vec![frame(Location::default())],
        }
    }

    fn function_name(&self, address: u64) -> String {
        if self.path.starts_with('[') {
            return self.path.clone();
        }
        let file_name = self.path.rsplit('/').next().unwrap_or_default();
        let Some(binary) = &self.binary else { return format!("{file_name}+{address:#x}") };
        if let Some(symbol) = binary.symbol(address) {
            return symbol.name().into_owned();
        }
        let functions = self.functions.get_or_init(|| binary.with_elf(Functions::read));
        if functions.is_plt(address) {
            "[plt]".into()
        } else {
            format!("{file_name}+{:#x}", functions.around(address).start)
        }
    }
}
