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

/// A location by where its binary keeps its text, which is far cheaper to hash than the text.
type LocationKey = ((usize, usize), Option<(usize, usize)>, Option<u32>, bool);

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
    chains: FxHashMap<(ModuleId, u64), Chain>,
    located: FxHashMap<LocationKey, FrameId>,
    unlined: FxHashMap<FrameId, FrameId>,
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
            located: FxHashMap::default(),
            unlined: FxHashMap::default(),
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
        let Frames { tree, modules, chains, located, unlined, .. } = self;
        let resolve = || {
            let module = &modules[module.0];
            let frame_id = |location: Location| {
                let mut intern = || {
                    let frame = module.frame(location, address);
                    let id = tree.intern(&frame);
                    unlined.insert(id, tree.intern(&Frame { line: None, ..frame }));
                    id
                };
                let place =
                    |text: Option<&str>| text.map(|text| (text.as_ptr().addr(), text.len()));
                match place(location.function) {
                    Some(function) => *located
                        .entry((function, place(location.file), location.line, location.inlined))
                        .or_insert_with(intern),
                    None => intern(),
                }
            };
            module.locations(address).into_iter().rev().map(frame_id).collect()
        };
        chains.entry((module, address)).or_insert_with(resolve).clone()
    }

    /// The same frame of a chain, at no line in particular.
    pub fn unlined(&self, frame: FrameId) -> FrameId {
        self.unlined[&frame]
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
    /// Innermost first, and never empty.
    fn locations(&self, address: u64) -> Vec<Location<'_>> {
        let binary = self.binary.as_ref().filter(|_| self.has_lines);
        let locations = binary.map(|binary| binary.locations(address));
        locations.filter(|known| !known.is_empty()).unwrap_or_else(|| vec![Location::default()])
    }

    /// Without a column or an offset, so that the instructions of one line share their frames.
    fn frame(&self, location: Location, address: u64) -> Frame {
        Frame {
            function: match (location.function, location.file) {
                // A NURL program's C entry point would otherwise be counted with the `main` that it calls.
                (Some("main"), Some(file)) if file.ends_with("<generated>") => "nu.gen.main".into(),
                (Some(name), _) => name.into(),
                (None, _) => self.function_name(address),
            },
            file: self
                .binary
                .as_ref()
                .zip(location.file)
                .map(|(binary, file)| binary.real_path(file)),
            line: location.line,
            inlined: location.inlined,
            module: Some(self.path.clone()),
            ..Frame::default()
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
