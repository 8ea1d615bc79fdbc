//! Grows a profile from stacks or from another tree.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{FrameId, Node, NodeId, Profile, Unit};
use crate::Frame;

#[derive(Clone, Debug)]
pub struct ProfileBuilder {
    unit: Unit,
    frames: IndexSet<Frame, FxBuildHasher>,
    nodes: Vec<Node>,
    children: FxHashMap<(Option<NodeId>, FrameId), NodeId>,
}

impl ProfileBuilder {
    pub fn new(unit: Unit) -> Self {
        ProfileBuilder {
            unit,
            frames: IndexSet::default(),
            nodes: Vec::new(),
            children: FxHashMap::default(),
        }
    }

    pub fn intern(&mut self, frame: &Frame) -> FrameId {
        let index = self
            .frames
            .get_index_of(frame)
            .unwrap_or_else(|| self.frames.insert_full(frame.clone()).0);
        FrameId(index as u32)
    }

    /// Finds or makes the node for `frame` called from `parent`; `None` is the outside.
    pub fn child(&mut self, parent: Option<NodeId>, frame: FrameId) -> NodeId {
        *self.children.entry((parent, frame)).or_insert_with(|| {
            self.nodes.push(Node { parent, frame, weight: 0, calls: 0 });
            NodeId(self.nodes.len() as u32 - 1)
        })
    }

    pub fn add(&mut self, node: NodeId, weight: u64, calls: u64) {
        let node = &mut self.nodes[node.index()];
        node.weight += weight;
        node.calls += calls;
    }

    /// Adds weight to a stack given innermost first. An empty stack counts as one unknown frame.
    pub fn add_stack(&mut self, stack: &[Frame], weight: u64) -> NodeId {
        let node = stack.iter().rfold(None, |parent, frame| {
            let frame = self.intern(frame);
            Some(self.child(parent, frame))
        });
        let node = node.unwrap_or_else(|| self.unknown());
        self.add(node, weight, 0);
        node
    }

    /// Adds a whole profile with its frames rewritten, in their order. A frame mapped to `None` is
    /// left out, and its weight goes to its caller.
    pub fn add_profile(
        &mut self,
        profile: &Profile,
        mut rewrite: impl FnMut(&Frame) -> Option<Frame>,
    ) {
        let frames = profile
            .frames
            .iter()
            .map(|frame| Some(FrameId(self.frames.insert_full(rewrite(frame)?).0 as u32)));
        let frames: Vec<_> = frames.collect();
        self.children.reserve(profile.nodes.len().saturating_sub(self.nodes.len()));
        let mut moved: Vec<Option<NodeId>> = Vec::with_capacity(profile.nodes.len());
        for node in &profile.nodes {
            let parent = node.parent.and_then(|parent| moved[parent.index()]);
            let kept = frames[node.frame.index()].map(|frame| self.child(parent, frame));
            if let Some(kept) = kept {
                self.add(kept, node.weight, node.calls);
            } else if node.weight > 0 {
                let heir = parent.unwrap_or_else(|| self.unknown());
                self.add(heir, node.weight, 0);
            }
            moved.push(kept.or(parent));
        }
    }

    pub fn finish(self) -> Profile {
        Profile { unit: self.unit, frames: self.frames.into_iter().collect(), nodes: self.nodes }
    }

    fn unknown(&mut self) -> NodeId {
        let frame = self.intern(&Frame::named(Frame::UNKNOWN_FUNCTION));
        self.child(None, frame)
    }
}
