//! The weighted call tree behind instruction counts, samples, heap bytes and leaks.

mod builder;
mod costs;
mod diff;
mod line_weights;
#[cfg(test)]
mod tests;
mod tree;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use builder::ProfileBuilder;
pub use costs::{FunctionCost, LineCost};
pub use diff::FunctionChange;
pub use line_weights::{LineWeight, LineWeights};
pub use tree::{Call, CallId, CallTree, Callers, Change, FunctionId};

use crate::{Frame, units};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Instructions,
    Samples,
    Bytes,
    Allocations,
}

impl Unit {
    pub fn name(self) -> &'static str {
        match self {
            Unit::Instructions => "instructions",
            Unit::Samples => "samples",
            Unit::Bytes => "bytes",
            Unit::Allocations => "allocations",
        }
    }

    pub fn show(self, weight: u64) -> String {
        if self == Unit::Bytes { units::bytes(weight) } else { units::count(weight) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FrameId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeId(u32);

impl FrameId {
    /// The position in [`Profile::frames`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl NodeId {
    /// The position in [`Profile::nodes`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One call stack: its innermost frame, below the stack of its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "NodeRow", into = "NodeRow")]
pub struct Node {
    pub parent: Option<NodeId>,
    pub frame: FrameId,
    /// Its own, without its children's.
    pub weight: u64,
    /// How often the stack was entered; 0 where that was not counted.
    pub calls: u64,
}

type NodeRow = (Option<NodeId>, FrameId, u64, u64);

impl From<NodeRow> for Node {
    fn from((parent, frame, weight, calls): NodeRow) -> Self {
        Node { parent, frame, weight, calls }
    }
}

impl From<Node> for NodeRow {
    fn from(node: Node) -> Self {
        (node.parent, node.frame, node.weight, node.calls)
    }
}

/// A parent always comes before its children, so no walk needs recursion.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Profile {
    unit: Unit,
    frames: Vec<Frame>,
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
struct Unchecked {
    unit: Unit,
    frames: Vec<Frame>,
    nodes: Vec<Node>,
}

impl TryFrom<Unchecked> for Profile {
    type Error = String;

    fn try_from(Unchecked { unit, frames, nodes }: Unchecked) -> Result<Self, String> {
        let (mut weight, mut calls) = (0i64, 0i64);
        for (index, node) in nodes.iter().enumerate() {
            if node.frame.index() >= frames.len()
                || node.parent.is_some_and(|parent| parent.index() >= index)
            {
                return Err(format!(
                    "profile node {index} names a frame or parent that does not exist"
                ));
            }
            let sums = weight
                .checked_add_unsigned(node.weight)
                .zip(calls.checked_add_unsigned(node.calls));
            (weight, calls) = sums.ok_or("the profile's weights overflow")?;
        }
        Ok(Profile { unit, frames, nodes })
    }
}

impl Profile {
    pub fn unit(&self) -> Unit {
        self.unit
    }

    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn node_ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    pub fn frame(&self, id: NodeId) -> &Frame {
        &self.frames[self.node(id).frame.index()]
    }

    /// The node's frames, innermost first.
    pub fn stack(&self, id: NodeId) -> impl Iterator<Item = &Frame> {
        std::iter::successors(Some(id), |&id| self.node(id).parent).map(|id| self.frame(id))
    }

    pub fn total(&self) -> u64 {
        self.nodes.iter().map(|node| node.weight).sum()
    }

    fn weights(&self) -> Vec<u64> {
        self.nodes.iter().map(|node| node.weight).collect()
    }

    /// Each node's weight with its descendants'.
    pub fn totals(&self) -> Vec<u64> {
        let mut totals = self.weights();
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                totals[parent.index()] += totals[index];
            }
        }
        totals
    }

    /// The frames in the user's own files alone, each charged with the library code that it calls.
    pub fn own_code(&self, is_own_file: impl Fn(&str) -> bool) -> Profile {
        let mut is_own = self.own_frames(is_own_file).into_iter();
        let mut builder = ProfileBuilder::new(self.unit);
        builder.add_profile(self, |frame| is_own.next()?.then(|| frame.clone()));
        builder.finish()
    }

    /// For each frame, whether it is the user's. It needs no line, since light stacks have none.
    fn own_frames(&self, is_own_file: impl Fn(&str) -> bool) -> Vec<bool> {
        let mut verdicts = FxHashMap::default();
        let mut is_own_file = |file| *verdicts.entry(file).or_insert_with(|| is_own_file(file));
        let own = self.frames.iter().map(|frame| {
            frame.file.as_deref().is_some_and(&mut is_own_file) && !frame.is_instrumentation()
        });
        own.collect()
    }

    /// The same tree with one node for each stack of function names, whatever the lines.
    pub fn by_function(&self) -> Profile {
        let mut builder = ProfileBuilder::new(self.unit);
        builder.add_profile(self, |frame| Some(Frame::named(&frame.function)));
        builder.finish()
    }
}
