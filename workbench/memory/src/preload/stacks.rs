//! Turns the stack of an allocation into a node of the call tree.
//!
//! Most of a stack is as it was at the thread's last allocation. So we unwind only until we meet a
//! frame of that one, and then merely check that the return addresses above it are still in place.

use super::cfi::{self, Cfa, Saved};
use super::collections::{PageVec, Table, spread};
use super::modules::{self, Module};
use super::record::Record;
use super::sys::{self, PATH_MAX};
use crate::layout::{NO_MODULE, Node, ROOT, TRUNCATED};

/// A stack of more frames keeps only its innermost, so that depth does not slow every call.
const DEEPEST: usize = 256;
const KEPT_WHEN_DEEPER: usize = 64;
const LANES: usize = 256;

/// A frame at the moment that its call returns.
#[derive(Clone, Copy)]
pub struct Caller {
    pub pc: usize,
    pub rsp: usize,
    pub rbp: usize,
}

/// Why a stack has no node yet.
pub enum Unfinished {
    /// This return address is new: [`Place::of`] it, [`Stacks::learn`] that, and try again.
    Unknown(usize),
    Exhausted,
}

/// What is known of a return address. Looking it up may need the loader's lock, and so not ours.
pub struct Place {
    pc: usize,
    module: Option<Module>,
    row: cfi::Row,
}

impl Place {
    pub fn of(pc: usize) -> Self {
        let module = modules::holding(pc - 1);
        // SAFETY: a module that holds a return address of this thread stays loaded.
        let row = module.and_then(|module| unsafe { cfi::row(module.unwind_index, pc - 1) });
        Place { pc, module, row: row.unwrap_or_default() }
    }
}

#[derive(Clone, Copy, Default)]
struct Site {
    /// From 1.
    id: u32,
    module: u32,
    address: u32,
    function: u32,
    cfa: Cfa,
    rbp: Saved,
}

#[derive(Clone, Copy)]
struct Frame {
    rsp: usize,
    pc: usize,
    /// 0 where the way to the next frame does not depend on it.
    rbp: usize,
    site: u32,
    /// Set in the outermost [`DEEPEST`] frames of a lane.
    node: u32,
}

/// Valid and empty when all zero.
pub struct Stacks {
    sites: Table<Site>,
    calls: Calls,
    /// From the hash of the innermost frames of a stack that is too deep, to its node.
    truncated: Table<u32>,
    /// The frames that were just unwound, innermost first.
    fresh: PageVec<Frame>,
    /// The last stack of each thread, outermost first. Threads may share a lane, since a frame is
    /// checked before it is used.
    lanes: PerLane<PageVec<Frame>>,
}

/// From a node and a site's id to the node of that call.
#[derive(Default)]
struct Calls(Table<u32>);

/// This thread's place in an array with an item for each lane.
#[inline]
pub fn lane() -> usize {
    spread(sys::thread() as u64) % LANES
}

pub type PerLane<T> = [T; LANES];

impl Stacks {
    /// # Safety
    /// `caller` is a live frame of this thread.
    #[inline]
    pub unsafe fn node(&mut self, caller: Caller, record: &mut Record) -> Result<u32, Unfinished> {
        // SAFETY: the caller's promise.
        let kept = unsafe { self.unwind(caller) }?;
        self.extend_lane(kept, record).ok_or(Unfinished::Exhausted)
    }

    /// Fills `fresh`, and says how many frames of the last stack lie outside those.
    #[inline]
    unsafe fn unwind(&mut self, mut frame: Caller) -> Result<usize, Unfinished> {
        // The frames of the last stack that may still be on this one.
        let mut candidates = &*self.lanes[lane()];
        self.fresh.truncate(0);
        loop {
            while let [outer @ .., passed] = candidates
                && passed.rsp < frame.rsp
            {
                candidates = outer;
            }
            if let [outer @ .., met] = candidates
                && (met.rsp, met.pc) == (frame.rsp, frame.pc)
                && (met.rbp == 0 || met.rbp == frame.rbp)
            {
                let unused = if outer.len() < DEEPEST { 0 } else { outer.len() - KEPT_WHEN_DEEPER };
                // SAFETY: up to the first that differs, these are the words that unwinding would read.
                let differs = |old: &Frame| unsafe { sys::word_at(old.rsp - 8) } != old.pc;
                match outer[unused..].iter().rposition(differs) {
                    None => return Ok(candidates.len()),
                    Some(changed) => candidates = &outer[..unused + changed],
                }
            }
            let site = self.sites.get(frame.pc as u64).ok_or(Unfinished::Unknown(frame.pc))?;
            let is_rsp_based =
                matches!(site.cfa, Cfa::Register(register, _) if register == cfi::RSP as u8);
            let rbp = if is_rsp_based { 0 } else { frame.rbp };
            let unwound = Frame { rsp: frame.rsp, pc: frame.pc, rbp, site: site.id, node: ROOT };
            self.fresh.push(unwound).ok_or(Unfinished::Exhausted)?;
            // SAFETY: the frame is live, and the site is that of its return address.
            match unsafe { site.caller_of(frame) } {
                Some(caller) => frame = caller,
                None => return Ok(0),
            }
        }
    }

    #[inline]
    fn extend_lane(&mut self, kept: usize, record: &mut Record) -> Option<u32> {
        let lane = &mut self.lanes[lane()];
        lane.truncate(kept);
        let mut node = lane.last().map_or(ROOT, |frame| frame.node);
        for frame in self.fresh.iter().rev() {
            if lane.len() < DEEPEST {
                node = self.calls.node(node, frame, &self.sites, record)?;
            }
            lane.push(Frame { node, ..*frame })?;
        }
        if lane.len() <= DEEPEST {
            return Some(node);
        }
        let innermost = &lane[lane.len() - KEPT_WHEN_DEEPER..];
        let mix = |hash: u64, frame: &Frame| {
            (hash ^ u64::from(frame.site)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26)
        };
        let hash = innermost.iter().fold(1, mix).max(1);
        if let Some(&known) = self.truncated.get(hash) {
            return Some(known);
        }
        let below = |node, frame| self.calls.node(node, frame, &self.sites, record);
        let node = innermost.iter().try_fold(TRUNCATED, below)?;
        self.truncated.insert(hash, node).map(|()| node)
    }

    #[cold]
    pub fn learn(&mut self, place: &Place, record: &mut Record) -> Option<()> {
        // Another thread may have learnt it meanwhile.
        if self.sites.get(place.pc as u64).is_some() {
            return Some(());
        }
        let (module, bias) = match place.module {
            Some(module) => (add_module(module.name, record)?, module.bias),
            None => (NO_MODULE, usize::MAX),
        };
        let returns = place.row.saved[cfi::RETURN_ADDRESS] == Saved::AtCfa(-8);
        let site = Site {
            id: self.sites.len() as u32 + 1,
            module,
            address: (place.pc - 1).saturating_sub(bias) as u32,
            function: place.row.function.saturating_sub(bias) as u32,
            cfa: if returns { place.row.cfa } else { Cfa::Unknown },
            rbp: place.row.saved[cfi::RBP],
        };
        self.sites.insert(place.pc as u64, site)
    }

    /// For when a module is unloaded, since other code may be loaded where it was.
    pub fn forget_sites(&mut self) {
        (self.sites, self.calls, self.truncated) = Default::default();
        self.lanes.iter_mut().for_each(|lane| lane.truncate(0));
    }

    pub fn footprint(&self) -> usize {
        self.sites.footprint() + self.calls.0.footprint() + self.truncated.footprint()
    }
}

impl Calls {
    #[inline]
    fn node(
        &mut self,
        parent: u32,
        frame: &Frame,
        sites: &Table<Site>,
        record: &mut Record,
    ) -> Option<u32> {
        let call = u64::from(parent) << 32 | u64::from(frame.site);
        if let Some(&known) = self.0.get(call) {
            return Some(known);
        }
        let new = sites.get(frame.pc as u64)?.node_below(parent, record)?;
        self.0.insert(call, new).map(|()| new)
    }
}

impl Site {
    /// # Safety
    /// `frame` is live, and returns to this site.
    #[inline]
    unsafe fn caller_of(&self, frame: Caller) -> Option<Caller> {
        // SAFETY: the caller's promise; `learn` made sure that the return address is below the CFA.
        unsafe {
            let rsp = self.cfa.locate(frame.rsp, frame.rbp)?;
            let rbp = self.rbp.restore(frame.rbp, rsp, frame.rbp);
            Some(Caller { pc: sys::word_at(rsp - 8), rsp, rbp }).filter(|caller| caller.pc != 0)
        }
    }

    /// A function that calls itself comes back to the node that it had, or a recursive tree builder
    /// would make one for each of its blocks.
    #[cold]
    fn node_below(&self, parent: u32, record: &mut Record) -> Option<u32> {
        let nodes = record.nodes();
        let mut ancestors =
            core::iter::successors(Some(parent), |&at| Some(nodes[at as usize].parent)).take_while(
                |&at| {
                    let node = &nodes[at as usize];
                    at > TRUNCATED && (node.module, node.function) == (self.module, self.function)
                },
            );
        let repeated = ancestors.find(|&at| nodes[at as usize].address == self.address);
        let Site { module, address, function, .. } = *self;
        repeated.or_else(|| {
            record.add_node(Node { parent, module, address, function, ..Node::default() })
        })
    }
}

#[inline(never)]
fn add_module(name: &[u8], record: &mut Record) -> Option<u32> {
    const EXECUTABLE: u32 = 0;
    match name {
        [] => Some(EXECUTABLE),
        [b'/', ..] => record.add_path(&[name]),
        _ => record.add_path(&[sys::current_folder(&mut [0; PATH_MAX]), b"/", name]),
    }
}
