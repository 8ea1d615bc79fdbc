//! A profile summed by function and by source line.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use super::Profile;
use crate::Frame;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionCost {
    pub name: String,
    #[serde(rename = "self")]
    pub own: u64,
    /// With everything it calls; a recursive function's stacks count once.
    pub total: u64,
    #[serde(default)]
    pub calls: u64,
    /// With `line`, where its own weight is greatest.
    pub file: Option<String>,
    pub line: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineCost {
    pub file: String,
    pub line: u32,
    #[serde(rename = "self")]
    pub own: u64,
    pub total: u64,
}

/// The sums over frames that share a key.
#[derive(Clone, Default)]
struct Group<'a> {
    own: u64,
    total: u64,
    calls: u64,
    heaviest: Option<(u64, &'a Frame)>,
}

impl Profile {
    /// Greatest own weight first.
    pub fn functions(&self) -> Vec<FunctionCost> {
        self.functions_among(&vec![true; self.frames.len()])
    }

    /// The functions of [`Profile::own_code`], without the cost of making that tree.
    pub fn own_functions(&self, is_own_file: impl Fn(&str) -> bool) -> Vec<FunctionCost> {
        let mut functions = self.functions_among(&self.own_frames(is_own_file));
        functions.retain(|cost| cost.name != Frame::UNKNOWN_FUNCTION);
        functions
    }

    /// The weight of a frame that is not kept goes to the nearest of its callers that is.
    fn functions_among(&self, is_kept: &[bool]) -> Vec<FunctionCost> {
        let mut weights = self.weights();
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent.filter(|_| !is_kept[node.frame.index()]) {
                weights[parent.index()] += std::mem::take(&mut weights[index]);
            }
        }
        let names =
            self.frames.iter().zip(is_kept).map(|(frame, kept)| kept.then_some(&frame.function));
        let groups = self.grouped(names, &weights).map(|(name, group)| FunctionCost {
            name: name.clone(),
            own: group.own,
            total: group.total,
            calls: group.calls,
            file: group.heaviest.and_then(|(_, frame)| frame.file.clone()),
            line: group.heaviest.and_then(|(_, frame)| frame.line),
        });
        let mut functions: Vec<_> =
            groups.filter(|cost| cost.total > 0 || cost.calls > 0).collect();
        functions.sort_by(|a, b| {
            (Reverse((a.own, a.total)), &a.name).cmp(&(Reverse((b.own, b.total)), &b.name))
        });
        functions
    }

    /// Greatest own weight first.
    pub fn lines(&self) -> Vec<LineCost> {
        self.lines_with(&[])
    }

    /// The same, with the costs of further lines added.
    pub fn lines_with(&self, more: &[LineCost]) -> Vec<LineCost> {
        let groups = self.grouped(self.frames.iter().map(Frame::location), &self.weights());
        let costs = groups
            .filter(|(_, group)| group.total > 0)
            .map(|(place, group)| (place, group.own, group.total));
        let more = more.iter().map(|cost| ((cost.file.as_str(), cost.line), cost.own, cost.total));
        // By file first, so that the long paths are not compared for each line.
        let mut files = FxHashMap::<&str, BTreeMap<u32, (u64, u64)>>::default();
        for ((file, line), own, total) in costs.chain(more) {
            let sums = files.entry(file).or_default().entry(line).or_default();
            *sums = (sums.0 + own, sums.1 + total);
        }
        let mut lines = Vec::new();
        for (file, costs) in BTreeMap::from_iter(files) {
            lines.extend(costs.into_iter().map(|(line, (own, total))| LineCost {
                file: file.to_owned(),
                line,
                own,
                total,
            }));
        }
        lines.sort_by_key(|cost| Reverse(cost.own));
        lines
    }

    /// From a key for each frame that counts, and each node's own weight.
    fn grouped<K: Hash + Eq>(
        &self,
        frame_keys: impl Iterator<Item = Option<K>>,
        weights: &[u64],
    ) -> std::vec::IntoIter<(K, Group<'_>)> {
        let mut keys = IndexSet::<Option<K>, FxBuildHasher>::default();
        let group_of: Vec<usize> = frame_keys.map(|key| keys.insert_full(key).0).collect();
        let mut groups = vec![Group::default(); keys.len()];
        let mut frame_weights = vec![0; self.frames.len()];

        // Depth-first, a node is inside an earlier one of its group while that one's span lasts.
        let totals = self.totals();
        let mut covered_until = vec![0; groups.len()];
        for (index, end, position) in self.depth_first() {
            let node = &self.nodes[index];
            let group = group_of[node.frame.index()];
            frame_weights[node.frame.index()] += weights[index];
            groups[group].own += weights[index];
            groups[group].calls += node.calls;
            if position >= covered_until[group] {
                covered_until[group] = end;
                groups[group].total += totals[index];
            }
        }
        for ((frame, weight), &group) in self.frames.iter().zip(frame_weights).zip(&group_of) {
            let heaviest = &mut groups[group].heaviest;
            if frame.location().is_some() && heaviest.is_none_or(|(most, _)| weight > most) {
                *heaviest = Some((weight, frame));
            }
        }
        Vec::from_iter(keys.into_iter().zip(groups).filter_map(|(key, group)| Some((key?, group))))
            .into_iter()
    }

    /// The nodes in depth-first order: each one's index, the position after its last descendant, and its own.
    fn depth_first(&self) -> impl Iterator<Item = (usize, usize, usize)> + use<> {
        let mut sizes = vec![1; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                sizes[parent.index()] += sizes[index];
            }
        }
        let mut order = vec![0; self.nodes.len()];
        let mut next_below = vec![0; self.nodes.len()];
        let mut next_root = 0;
        for (index, node) in self.nodes.iter().enumerate() {
            let next = node.parent.map_or(&mut next_root, |parent| &mut next_below[parent.index()]);
            let position = *next;
            *next += sizes[index];
            order[position] = index;
            next_below[index] = position + 1;
        }
        order
            .into_iter()
            .enumerate()
            .map(move |(position, index)| (index, position + sizes[index], position))
    }
}
