//! Heap profiles from the records of a run.

use std::cmp::Reverse;

use nurl_wb_model::memory::{Heap, Site, Unmeasured};
use nurl_wb_model::profile::{FrameId, NodeId};
use nurl_wb_model::{Frame, Profile, ProfileBuilder, Unit};
use nurl_wb_symbols::Origin;
use rustc_hash::FxHashMap;

use crate::frames::{CallSites, SiteId};
use crate::layout::{Node, TRUNCATED};
use crate::record::Record;
use crate::rss::Watched;
use crate::{Process, Session};

/// How many places each ranking keeps.
const TOP_SITES: usize = 50;

/// The heap of those processes whose heap we could see, if any, and why we could not see the others'.
pub fn profile(
    processes: &[Process],
    watched: &Watched,
    session: &Session,
) -> (Option<Heap>, Vec<Unmeasured>) {
    let (mut records, mut unmeasured) = (Vec::new(), Vec::new());
    for process in processes {
        match process.heap(session) {
            Ok(record) => records.push(record),
            Err(why) => unmeasured.push(why),
        }
    }
    unmeasured.sort();
    unmeasured.dedup();
    let Some(&largest) = records.iter().max_by_key(|record| record.header.peak_heap) else {
        return (None, unmeasured);
    };
    let peak_heap_bytes = largest.header.peak_heap;
    let mut sites = CallSites::new(&session.binaries);
    let at_peak =
        build(&mut sites, &[largest], Unit::Bytes, |node| (node.bytes_at_peak(peak_heap_bytes), 0));
    let allocated =
        build(&mut sites, &records, Unit::Bytes, |node| (node.allocated_bytes, node.allocations));
    let short_lived = build(&mut sites, &records, Unit::Allocations, |node| (node.short_lived, 0));
    let heap = Heap {
        peak_heap_bytes,
        peak_executable: largest.path(0).map(|path| path.display().to_string()).unwrap_or_default(),
        allocations: allocated.nodes().iter().map(|node| node.calls).sum(),
        allocated_bytes: allocated.total(),
        short_lived_allocations: short_lived.total(),
        processes: records.len() as u64,
        heap_timeline: watched.heap_timeline(&records),
        peak_sites: top_sites(&at_peak, |weight, _| weight),
        allocation_sites: top_sites(&allocated, |_, allocations| allocations),
        short_lived_sites: top_sites(&short_lived, |weight, _| weight),
        at_peak,
        allocated,
        short_lived,
    };
    (Some(heap), unmeasured)
}

/// How far a stack, read from the outside in, has come. What only starts the user's code is left out.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    #[default]
    Startup,
    /// In a `main` with no line, which in Rust and NURL goes on to the user's own.
    Entry,
    Program,
}

/// A frame of a profile, and whether a stack that is at an earlier stage starts anew with it.
struct Step {
    frame: FrameId,
    enters: Stage,
    restarts_below: Stage,
}

impl Step {
    fn new(frame: &Frame, builder: &mut ProfileBuilder) -> Self {
        let is_main = frame.function == "main" || frame.function.ends_with("::main");
        let (enters, restarts_below) = match frame.function.as_str() {
            // It stands for frames that we do not have.
            _ if frame.module.is_none() => (Stage::Program, Stage::Startup),
            _ if !is_users(frame) => (Stage::Startup, Stage::Startup),
            "main" if frame.line.is_none() => (Stage::Entry, Stage::Program),
            _ if is_main => (Stage::Program, Stage::Program),
            _ => (Stage::Program, Stage::Entry),
        };
        Step { frame: builder.intern(frame), enters, restarts_below }
    }
}

/// `measure` gives a node's weight and calls.
fn build<'a>(
    sites: &mut CallSites<'a>,
    records: &[&'a Record],
    unit: Unit,
    measure: impl Fn(&Node) -> (u64, u64),
) -> Profile {
    let mut builder = ProfileBuilder::new(unit);
    let mut steps = FxHashMap::<SiteId, Vec<Step>>::default();
    for record in records {
        let mut needed = vec![false; record.nodes.len()];
        for (index, node) in record.nodes.iter().enumerate().rev() {
            needed[index] |= measure(node) != (0, 0);
            needed[node.parent as usize] |= needed[index];
        }
        // A record names a module by a number of its own, which is quicker to look up than a path.
        let mut site_ids = FxHashMap::<(u32, u32, bool), SiteId>::default();
        let mut placed = vec![(None::<NodeId>, Stage::default()); record.nodes.len()];
        for (index, node) in
            record.nodes.iter().enumerate().skip(1).filter(|&(index, _)| needed[index])
        {
            let key = (node.module, node.address, index == TRUNCATED as usize);
            let site = *site_ids.entry(key).or_insert_with(|| sites.id(record, index as u32));
            let steps = steps.entry(site).or_insert_with(|| {
                sites
                    .frames(site)
                    .iter()
                    .rev()
                    .map(|frame| Step::new(frame, &mut builder))
                    .collect()
            });
            let (mut parent, mut stage) = placed[node.parent as usize];
            for step in steps.iter() {
                parent = Some(
                    builder.child(parent.filter(|_| stage >= step.restarts_below), step.frame),
                );
                stage = stage.max(step.enters);
            }
            placed[index] = (parent, stage);
            let (weight, calls) = measure(node);
            if (weight, calls) != (0, 0) {
                let own = parent.unwrap_or_else(|| builder.add_stack(&[], 0));
                builder.add(own, weight, calls);
            }
        }
    }
    builder.finish()
}

/// Sums a profile by the innermost line of the user's own code, or where a stack has none, by its
/// innermost frame. `rank` orders a weight and a count of allocations.
fn top_sites(profile: &Profile, rank: fn(u64, u64) -> u64) -> Vec<Site> {
    struct Sums {
        weight: u64,
        allocations: u64,
        /// The stack that ranks highest, with its rank and the frame to blame.
        top: (u64, Reverse<NodeId>, FrameId),
    }
    let is_users: Vec<bool> = profile.frames().iter().map(is_users).collect();
    let mut first_on_line = FxHashMap::default();
    let lines: Vec<usize> = (profile.frames().iter().enumerate())
        .map(|(index, frame)| {
            *first_on_line.entry((&frame.function, frame.location())).or_insert(index)
        })
        .collect();
    let mut innermost_users: Vec<Option<FrameId>> = Vec::with_capacity(profile.nodes().len());
    let mut by_line = FxHashMap::<usize, Sums>::default();
    for (id, node) in profile.node_ids().zip(profile.nodes()) {
        let outer = node.parent.and_then(|parent| innermost_users[parent.index()]);
        let users = if is_users[node.frame.index()] { Some(node.frame) } else { outer };
        innermost_users.push(users);
        let blamed = users.unwrap_or(node.frame);
        let top = (rank(node.weight, node.calls), Reverse(id), blamed);
        if top.0 > 0 {
            let sums = by_line.entry(lines[blamed.index()]).or_insert(Sums {
                weight: 0,
                allocations: 0,
                top,
            });
            sums.weight += node.weight;
            sums.allocations += node.calls;
            sums.top = sums.top.max(top);
        }
    }
    let mut ranked: Vec<Sums> = by_line.into_values().collect();
    ranked.sort_by_key(|sums| Reverse((rank(sums.weight, sums.allocations), sums.top)));
    let site = |&Sums { weight, allocations, top: (_, Reverse(node), blamed) }| Site {
        weight,
        allocations,
        frame: profile.frames()[blamed.index()].clone(),
        stack: profile.stack(node).cloned().collect(),
    };
    ranked.iter().take(TOP_SITES).map(site).collect()
}

fn is_users(frame: &Frame) -> bool {
    frame.module.is_some()
        && Origin::of(frame) == Origin::User
        && !nurl_wb_model::names::wraps_allocator(&frame.function)
}
