//! Cuts a module into parts that compile side by side.
//!
//! A function that is not inlined has one home. Homes are runs of the source's order, so that an edit touches one.
//! Any other function has none: each part that names it has a private copy.

mod cut;
mod groups;
mod inlining;

use std::hash::BuildHasher;

use cranelift_entity::SecondaryMap;
use nurl_sema::{Program, Ty};
use nurl_syntax::Span;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub use self::inlining::Inlining;
use self::inlining::Plan;
use crate::ir::*;

/// The most in a part, where the program's size decides. It takes clang much longer than starting does.
const PART_WEIGHT: usize = 16_000;

/// How to cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// By the program's size, never the machine's, so that every machine builds the same program.
    /// An optimised build also gives each of the library's functions a part, which other programs can reuse.
    BySize,
    /// Into this many parts, or as many as the program allows.
    Parts(usize),
}

#[derive(Default)]
pub struct Part {
    /// Those whose home it is.
    pub functions: Vec<FnId>,
    /// Private to this part, whatever their linkage.
    pub copies: Vec<FnId>,
    /// Those that it defines. A constant table is in each part that names it.
    pub statics: Vec<StaticId>,
    /// It is one function of the library, and its text owes nothing to the rest of the program.
    pub is_library: bool,
    /// How much there is to compile.
    pub weight: usize,
}

pub struct Partition {
    /// Never empty. The library's come last.
    pub parts: Vec<Part>,
    /// Whether a part other than its home names the function.
    pub is_shared: SecondaryMap<FnId, bool>,
    pub is_shared_static: SecondaryMap<StaticId, bool>,
    pub inlining: SecondaryMap<FnId, Inlining>,
    /// Whether it loops or recurs. Its speed then depends on where in a cache line it starts.
    pub repeats: SecondaryMap<FnId, bool>,
}

impl Module {
    fn defined(&self) -> impl Iterator<Item = FnId> {
        self.live_functions.iter().copied().filter(|&id| !self.functions[id].is_foreign())
    }

    pub fn partition(&self, program: &Program, cut: Cut, optimised: bool) -> Partition {
        let plan = inlining::plan(self, program, optimised);
        let mut partition = Partition {
            parts: Vec::new(),
            is_shared: SecondaryMap::new(),
            is_shared_static: SecondaryMap::new(),
            inlining: SecondaryMap::with_capacity(self.functions.len()),
            repeats: SecondaryMap::with_capacity(self.functions.len()),
        };
        for id in self.defined() {
            (partition.inlining[id], partition.repeats[id]) =
                (plan[id].inlining, optimised && plan[id].repeats);
        }
        let cutter = Cutter { module: self, program, plan };
        partition.parts = cutter.homes(cut, optimised);
        if !optimised && partition.parts.len() > 1 {
            // Nothing is gained by hiding one, and a new call from another part would change its home's text.
            self.defined().for_each(|id| partition.is_shared[id] = true);
        }
        cutter.add_copies(&mut partition);
        cutter.add_statics(&mut partition);
        partition
    }
}

struct Cutter<'a> {
    module: &'a Module,
    program: &'a Program<'a>,
    plan: Plan,
}

impl Cutter<'_> {
    fn homes(&self, cut: Cut, optimised: bool) -> Vec<Part> {
        let needs_home = |&id: &FnId| {
            !self.plan[id].is_copied()
                || self.plan[id].uses == 0
                || self.module.functions[id].linkage != Linkage::Internal
        };
        let mut own: Vec<_> = self.module.defined().filter(needs_home).collect();
        own.sort_by_cached_key(|&id| {
            let start = self.own_span(id).map_or(u32::MAX, |span| span.start);
            (start, &self.module.functions[id].symbol)
        });
        let mut own_types = FxHashMap::default();
        let is_apart =
            |id: &mut FnId| cut == Cut::BySize && optimised && self.is_common(*id, &mut own_types);
        let library: Vec<_> = own.extract_if(.., is_apart).collect();

        let mut groups = self.groups(&own, optimised);
        if matches!(cut, Cut::Parts(count) if groups.len() < count) {
            groups = self.groups(&own, false);
        }
        let (count, limit) = match cut {
            Cut::BySize => (usize::MAX, PART_WEIGHT),
            Cut::Parts(count) => (count, 0),
        };
        let runs = cut::runs(&self.items(&groups), count, limit);
        let own = runs.into_iter().map(|run| self.part(groups[run].concat(), false));
        own.chain(library.into_iter().map(|id| self.part(vec![id], true))).collect()
    }

    /// Its place in the program's own source. A closure's glue goes with the closure.
    fn own_span(&self, id: FnId) -> Option<Span> {
        let span = match self.module.functions[id].origin {
            Origin::Glue(Glue::Environment(_, closure)) => self.program.functions[closure].span,
            _ => self.module.functions[id].span,
        };
        (span != Span::NONE && !self.program.sources.in_library(span)).then_some(span)
    }

    fn part(&self, functions: Vec<FnId>, is_library: bool) -> Part {
        Part { weight: self.weight(&functions), functions, is_library, ..Part::default() }
    }

    fn weight(&self, functions: &[FnId]) -> usize {
        functions.iter().fold(0, |sum, &id| sum.saturating_add(self.plan[id].weight))
    }

    /// Whether other programs may have the very same function.
    fn is_common(&self, id: FnId, own_types: &mut FxHashMap<Ty, bool>) -> bool {
        let (function, node) = (&self.module.functions[id], &self.plan[id]);
        let mut is_own_type =
            |ty: Ty| *own_types.entry(ty).or_insert_with(|| self.program.mentions_own_type(ty));
        let is_shareable = match function.origin {
            Origin::Instance(_) => !function.is_own(self.program),
            Origin::Glue(Glue::Environment(..) | Glue::Object(..)) => false,
            Origin::Glue(_) => true,
            _ => false,
        };
        is_shareable
            && node.inlining == Inlining::Never
            && !node.is_under_simd
            && !function.locals.values().any(|local| is_own_type(local.ty))
    }

    /// The start of a file outranks any other boundary, since an edit moves the lines of the rest of its file.
    fn items(&self, groups: &[Vec<FnId>]) -> Vec<cut::Item> {
        let mut previous_file = None;
        let item = |group: &Vec<FnId>| {
            let first = &self.module.functions[group[0]];
            let file = self.own_span(group[0]).map(|span| self.program.sources.file_of(span));
            let starts_file = std::mem::replace(&mut previous_file, file) != file;
            let rank = u64::from(starts_file) << 63 | FxBuildHasher.hash_one(&first.symbol) >> 1;
            cut::Item { weight: self.weight(group), rank }
        };
        groups.iter().map(item).collect()
    }

    fn add_copies(&self, partition: &mut Partition) {
        // For each function, the last part that has seen it, counting from one.
        let mut seen = SecondaryMap::<FnId, usize>::with_capacity(self.module.functions.len());
        for (number, part) in (1..).zip(&mut partition.parts) {
            part.functions.iter().for_each(|&id| seen[id] = number);
            partition.is_shared[part.functions[0]] |= part.is_library;
            let mut pending = part.functions.clone();
            while let Some(id) = pending.pop() {
                for callee in self.plan[id].references.iter().map(|reference| reference.function) {
                    if std::mem::replace(&mut seen[callee], number) == number {
                        continue;
                    }
                    if self.plan[callee].is_copied() {
                        part.copies.push(callee);
                        pending.push(callee);
                    } else {
                        partition.is_shared[callee] = true;
                    }
                }
            }
        }
    }

    /// A variable is defined by the first of the program's parts that names it.
    fn add_statics(&self, partition: &mut Partition) {
        let mut is_defined = SecondaryMap::<StaticId, bool>::new();
        let mut homeless = Vec::new();
        for part in &mut partition.parts {
            let mut seen = FxHashSet::default();
            let named =
                part.functions.iter().chain(&part.copies).flat_map(|&id| &self.plan[id].statics);
            for &id in named.filter(|&&id| seen.insert(id)) {
                if matches!(self.module.statics[id].contents, Contents::Table(_)) {
                    part.statics.push(id);
                    continue;
                }
                let is_first = !std::mem::replace(&mut is_defined[id], true);
                partition.is_shared_static[id] = !is_first || part.is_library;
                match (is_first, part.is_library) {
                    (true, false) => part.statics.push(id),
                    (true, true) => homeless.push(id),
                    (false, _) => {}
                }
            }
        }
        partition.parts[0].statics.extend(homeless);
    }
}
