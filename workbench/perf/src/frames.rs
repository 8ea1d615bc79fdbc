//! Turns addresses into the frames of a profile.
//!
//! A large program runs a million addresses on a hundred thousand lines, most of which no stack of
//! the profile names. So an address leads to a number, and a line gets its frame only when needed.

use std::path::{Path, PathBuf};

use nurl_wb_model::profile::{FrameId, LineCost, NodeId};
use nurl_wb_model::{Frame, Profile, ProfileBuilder, Unit};
use nurl_wb_symbols::{Binaries, Location};
use rustc_hash::FxHashMap;

use crate::module::Module;

/// A line of a function, with the lines that it was inlined into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Chain(u32);

impl Chain {
    /// They count up from 0.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleId(usize);

/// A function by where its binary keeps its name and file, which is far cheaper to hash than the text.
type FunctionKey = ((usize, usize), Option<(usize, usize)>, bool);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    outer: Option<Chain>,
    /// Its frame at no line.
    function: FrameId,
    line: Option<u32>,
}

/// The innermost part of a chain.
struct Link {
    place: Place,
    frame: Option<FrameId>,
    /// The same functions at no line.
    unlined: Chain,
    /// What the line costs in the stacks that have no line numbers.
    loose: u64,
}

/// A profile that grows from addresses.
pub struct Frames {
    pub tree: ProfileBuilder,
    binaries: Binaries,
    modules: Vec<Module>,
    module_ids: FxHashMap<PathBuf, ModuleId>,
    function_ids: FxHashMap<FunctionKey, FrameId>,
    /// A frame of each function, at whichever line was needed last.
    functions: FxHashMap<FrameId, Frame>,
    chains: Chains,
    at_address: FxHashMap<(ModuleId, u64), Chain>,
}

#[derive(Default)]
struct Chains {
    links: Vec<Link>,
    by_place: FxHashMap<Place, Chain>,
}

impl Frames {
    pub fn new(unit: Unit, binaries: Binaries) -> Self {
        Frames {
            tree: ProfileBuilder::new(unit),
            binaries,
            modules: Vec::new(),
            module_ids: FxHashMap::default(),
            function_ids: FxHashMap::default(),
            functions: FxHashMap::default(),
            chains: Chains::default(),
            at_address: FxHashMap::default(),
        }
    }

    /// A file, or a name in brackets.
    pub fn module(&mut self, path: &Path) -> ModuleId {
        if let Some(&known) = self.module_ids.get(path) {
            return known;
        }
        let id = ModuleId(self.modules.len());
        self.modules.push(Module::open(path, &self.binaries));
        self.module_ids.insert(path.to_owned(), id);
        id
    }

    /// `address` is the file's own.
    pub fn chain(&mut self, module: ModuleId, address: u64) -> Chain {
        if let Some(&known) = self.at_address.get(&(module, address)) {
            return known;
        }
        let chain = self.look_up(module, address);
        self.at_address.insert((module, address), chain);
        chain
    }

    /// As [`Frames::chain`], for an address that will not be asked for again.
    pub fn look_up(&mut self, module: ModuleId, address: u64) -> Chain {
        let Frames { tree, modules, function_ids, functions, chains, .. } = self;
        let module = &modules[module.0];
        let extend = |outer, location: Location| {
            let mut intern = || {
                let mut frame = module.frame(location, address);
                let id = tree.intern(&frame);
                // A function that only light stacks have run is listed at this line.
                frame.line = location.line;
                tree.intern(&frame);
                functions.insert(id, frame);
                id
            };
            let span = |text: &str| (text.as_ptr().addr(), text.len());
            let function = match location.function {
                Some(name) => *function_ids
                    .entry((span(name), location.file.map(span), location.inlined))
                    .or_insert_with(intern),
                None => intern(),
            };
            Some(chains.of(Place { outer, function, line: location.line }))
        };
        let chain = module.locations(address).into_iter().rfold(None, extend);
        chain.expect("an address has at least one location")
    }

    pub fn unlined(&self, chain: Chain) -> Chain {
        self.chains.links[chain.index()].unlined
    }

    /// The chain without what was inlined.
    pub fn outermost(&self, mut chain: Chain) -> Chain {
        while let Some(outer) = self.chains.links[chain.index()].place.outer {
            chain = outer;
        }
        chain
    }

    /// The frame of a chain's innermost line.
    pub fn frame(&mut self, chain: Chain) -> FrameId {
        let Link { place, frame, .. } = &mut self.chains.links[chain.index()];
        *frame.get_or_insert_with(|| {
            let function = self.functions.get_mut(&place.function).expect("`look_up` stored it");
            function.line = place.line;
            self.tree.intern(function)
        })
    }

    pub fn named(&mut self, name: &str) -> FrameId {
        self.tree.intern(&Frame::named(name))
    }

    /// The node of a chain below `parent`.
    pub fn descend(&mut self, parent: Option<NodeId>, chain: Chain) -> NodeId {
        let outer = self.chains.links[chain.index()].place.outer;
        let parent = outer.map(|outer| self.descend(parent, outer)).or(parent);
        let frame = self.frame(chain);
        self.tree.child(parent, frame)
    }

    /// Charges a chain's innermost line with what it cost in a stack that has no line numbers.
    pub fn add_loose(&mut self, chain: Chain, weight: u64) {
        self.chains.links[chain.index()].loose += weight;
    }

    /// With the loose lines, of which one may be listed many times.
    pub fn finish(self) -> (Profile, Vec<LineCost>) {
        let cost = |&Link { place, loose, .. }: &Link| {
            let line = place.line.filter(|_| loose > 0)?;
            let file = self.functions[&place.function].file.clone()?;
            Some(LineCost { file, line, own: loose, total: loose })
        };
        let loose = self.chains.links.iter().filter_map(cost).collect();
        (self.tree.finish(), loose)
    }
}

impl Chains {
    fn of(&mut self, place: Place) -> Chain {
        if let Some(&known) = self.by_place.get(&place) {
            return known;
        }
        let outer = place.outer.map(|outer| self.links[outer.index()].unlined);
        let unlined = Place { outer, line: None, ..place };
        let unlined = (unlined != place).then(|| self.of(unlined));
        let chain = Chain(self.links.len() as u32);
        let frame = place.line.is_none().then_some(place.function);
        self.links.push(Link { place, frame, unlined: unlined.unwrap_or(chain), loose: 0 });
        self.by_place.insert(place, chain);
        chain
    }
}
