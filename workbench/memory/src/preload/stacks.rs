//! Turns the stack of an allocation into a node of the call tree.
//!
//! Most of a stack is as it was at the thread's last allocation. So we unwind only until we meet a
//! frame of that one, and then merely check that the return addresses above it are still in place.

use super::cfi::{self, Cfa, Saved};
use super::collections::{Table, spread};
use super::modules::{self, Module};
use super::record::Record;
use super::sys::{self, PATH_MAX};
use crate::layout::{NO_MODULE, Node, ROOT, TRUNCATED};

/// A deeper stack keeps this many of its innermost frames.
const DEEPEST: usize = 256;
const LANES: usize = 64;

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

/// What is known of a return address. Looking it up needs the loader's lock, and so not ours.
pub struct Place {
    pc: usize,
    module: Option<Module>,
    row: cfi::Row,
    unloads: u64,
}

impl Place {
    pub fn of(pc: usize) -> Self {
        let module = modules::holding(pc - 1);
        // SAFETY: a module that holds a return address of this thread stays loaded.
        let row = module.and_then(|module| unsafe { cfi::row(module.unwind_index, pc - 1) });
        Place { pc, module, row: row.unwrap_or_default(), unloads: modules::unloads() }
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
    /// The site's id until the frame has a node.
    node: u32,
}

/// The last stack of a thread. Threads may share a lane, since a frame is checked before it is used.
struct Lane {
    depth: usize,
    /// Outermost first.
    frames: [Frame; DEEPEST],
}

/// Valid and empty when all zero.
pub struct Stacks {
    sites: Table<Site>,
    /// From a node and a site's id to the node of that call.
    calls: Table<u32>,
    unloads: u64,
    /// The frames that were just unwound, innermost first.
    fresh: [Frame; DEEPEST],
    lanes: [Lane; LANES],
}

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
        let lane = &mut self.lanes[lane()];
        let mut next = Some(caller);
        // The frames of the last stack that may still be on this one.
        let mut candidates = lane.depth;
        let mut count = 0;
        let kept = loop {
            let Some(frame) = next.filter(|_| count < DEEPEST) else { break 0 };
            while candidates > 0 && lane.frames[candidates - 1].rsp < frame.rsp {
                candidates -= 1;
            }
            if let Some((met, outer)) = lane.frames[..candidates].split_last()
                && (met.rsp, met.pc) == (frame.rsp, frame.pc)
                && (met.rbp == 0 || met.rbp == frame.rbp)
                && candidates + count <= DEEPEST
            {
                // SAFETY: up to the first that differs, these are the words that unwinding would read.
                match outer.iter().rposition(|old| unsafe { sys::word_at(old.rsp - 8) } != old.pc) {
                    None => break candidates,
                    Some(changed) => candidates = changed,
                }
            }
            let site = self.sites.get(frame.pc as u64).ok_or(Unfinished::Unknown(frame.pc))?;
            let is_rsp_based =
                matches!(site.cfa, Cfa::Register(register, _) if register == cfi::RSP as u8);
            let rbp = if is_rsp_based { 0 } else { frame.rbp };
            self.fresh[count] = Frame { rsp: frame.rsp, pc: frame.pc, rbp, node: site.id };
            count += 1;
            // SAFETY: the frame is live, and the site is that of its return address.
            next = unsafe { site.caller_of(frame) };
        };

        let is_whole = kept > 0 || next.is_none();
        let outside = if is_whole { ROOT } else { TRUNCATED };
        let mut node = lane.frames[..kept].last().map_or(outside, |frame| frame.node);
        lane.depth = 0;
        for (place, frame) in lane.frames[kept..].iter_mut().zip(self.fresh[..count].iter().rev()) {
            let call = u64::from(node) << 32 | u64::from(frame.node);
            node = match self.calls.get(call) {
                Some(&known) => known,
                None => {
                    let site = self.sites.get(frame.pc as u64);
                    let new = site.and_then(|site| site.node_below(node, record));
                    new.filter(|&new| self.calls.insert(call, new).is_some())
                        .ok_or(Unfinished::Exhausted)?
                }
            };
            *place = Frame { node, ..*frame };
        }
        if is_whole {
            lane.depth = kept + count;
        }
        Ok(node)
    }

    #[cold]
    pub fn learn(&mut self, place: &Place, record: &mut Record) -> Option<()> {
        self.forget_unloaded(place.unloads);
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

    /// Other code may be loaded where a module was.
    pub fn forget_unloaded(&mut self, unloads: u64) {
        if unloads > self.unloads {
            self.unloads = unloads;
            (self.sites, self.calls) = Default::default();
            self.lanes.iter_mut().filter(|lane| lane.depth != 0).for_each(|lane| lane.depth = 0);
        }
    }

    pub fn footprint(&self) -> usize {
        self.sites.footprint() + self.calls.footprint()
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
