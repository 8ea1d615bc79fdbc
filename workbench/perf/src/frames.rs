//! Turns addresses into the frames of a profile.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use nurl_wb_model::profile::{FrameId, LineCost, NodeId};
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
    /// What lines cost in the stacks of `tree` that have no line numbers.
    pub loose_lines: FxHashMap<FrameId, u64>,
    binaries: Binaries,
    modules: Vec<Module>,
    module_ids: FxHashMap<PathBuf, ModuleId>,
    chains: FxHashMap<(ModuleId, u64, bool), Chain>,
}

impl Frames {
    pub fn new(unit: Unit, binaries: Binaries) -> Self {
        Frames {
            tree: ProfileBuilder::new(unit),
            loose_lines: FxHashMap::default(),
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
        self.chain_of(module, address, true)
    }

    /// With or without line numbers.
    pub fn chain_of(&mut self, module: ModuleId, address: u64, lined: bool) -> Chain {
        let Frames { tree, modules, chains, .. } = self;
        let (id, module) = (module, &modules[module.0]);
        let lined = lined && module.has_lines;
        let resolve = || module.frames(address, lined).map(|frame| tree.intern(&frame)).collect();
        chains.entry((id, address, lined)).or_insert_with(resolve).clone()
    }

    pub fn named(&mut self, name: &str) -> FrameId {
        self.tree.intern(&Frame::named(name))
    }

    /// The node of a chain below `parent`.
    pub fn descend(&mut self, parent: Option<NodeId>, chain: &[FrameId]) -> NodeId {
        let outermost = self.tree.child(parent, chain[0]);
        chain[1..].iter().fold(outermost, |node, &frame| self.tree.child(Some(node), frame))
    }

    /// With the loose lines.
    pub fn finish(self) -> (Profile, Vec<LineCost>) {
        let profile = self.tree.finish();
        let cost = |(frame, own): (FrameId, u64)| {
            let (file, line) = profile.frames()[frame.index()].location()?;
            Some(LineCost { file: file.into(), line, own, total: own })
        };
        let loose = self.loose_lines.into_iter().filter_map(cost).collect();
        (profile, loose)
    }
}

impl Module {
    /// Without columns or offsets, so that the instructions of one line share their frames.
    fn frames(&self, address: u64, lined: bool) -> impl Iterator<Item = Frame> {
        let binary = self.binary.as_ref().filter(|_| self.has_lines);
        let mut locations = binary.map(|binary| binary.locations(address)).unwrap_or_default();
        if locations.is_empty() {
            locations.push(Location::default());
        }
        locations.into_iter().rev().map(move |location| Frame {
            function: location.function.map_or_else(|| self.function_name(address), Into::into),
            file: location.file.map(Into::into),
            line: location.line.filter(|_| lined),
            inlined: location.inlined,
            module: Some(self.path.clone()),
            ..Frame::default()
        })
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
