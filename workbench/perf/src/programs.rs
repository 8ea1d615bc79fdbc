//! What each executable of a run did.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nurl_wb_model::profile::{LineCost, NodeId};
use nurl_wb_model::{Frame, Profile, ProfileBuilder, Unit};
use nurl_wb_symbols::Binaries;

use crate::frames::Frames;

/// All the processes that ran one executable.
#[derive(Debug)]
pub struct Program {
    pub executable: PathBuf,
    pub tally: Tally,
    pub profile: Profile,
    /// What lines cost in the stacks that have no line numbers.
    pub loose_lines: Vec<LineCost>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub processes: u64,
    /// Where the counter can tell.
    pub threads: Option<u64>,
    /// The elements that `rep movs` and `rep stos` wrote, where each such instruction counts once.
    pub repeated_stores: Option<u64>,
}

/// Programs whose profiles are still growing.
pub(crate) struct Programs {
    unit: Unit,
    pub binaries: Binaries,
    growing: BTreeMap<PathBuf, (Tally, Frames)>,
}

impl Programs {
    pub fn new(unit: Unit) -> Self {
        Programs { unit, binaries: Binaries::default(), growing: BTreeMap::new() }
    }

    pub fn of(&mut self, executable: &Path) -> &mut (Tally, Frames) {
        self.growing
            .entry(executable.to_owned())
            .or_insert_with(|| (Tally::default(), Frames::new(self.unit, self.binaries.clone())))
    }

    /// The heaviest first.
    pub fn finish(self) -> Vec<Program> {
        let finish = |(executable, (tally, frames)): (_, (_, Frames))| {
            let (profile, loose_lines) = frames.finish();
            Program { executable, tally, profile, loose_lines }
        };
        let mut programs: Vec<Program> = self.growing.into_iter().map(finish).collect();
        programs.sort_by_cached_key(|program| std::cmp::Reverse(program.profile.total()));
        programs
    }
}

/// One profile for them all. Where there are several, each hangs below its executable's name.
pub fn merge(unit: Unit, mut programs: Vec<Program>) -> Profile {
    if programs.len() == 1 {
        return programs.swap_remove(0).profile;
    }
    let mut tree = ProfileBuilder::new(unit);
    for Program { executable, profile, .. } in &programs {
        let name = tree.intern(&Frame::named(format!(
            "[{}]",
            executable.file_name().unwrap_or_default().display()
        )));
        let root = tree.child(None, name);
        let frames: Vec<_> = profile.frames().iter().map(|frame| tree.intern(frame)).collect();
        let mut moved: Vec<NodeId> = Vec::with_capacity(profile.nodes().len());
        for node in profile.nodes() {
            let parent = node.parent.map_or(root, |parent| moved[parent.index()]);
            let id = tree.child(Some(parent), frames[node.frame.index()]);
            tree.add(id, node.weight, node.calls);
            moved.push(id);
        }
    }
    tree.finish()
}
