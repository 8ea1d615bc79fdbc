//! One function's flow graph: read from the notes, then solved from the counted arcs.

use std::ops::Range;

use nurl_wb_model::coverage::Condition;

use super::notes::{FunctionNotes, Producer};
use super::words::{Words, tag, without_padding};
use crate::error::FormatError;

pub(super) const ENTRY: usize = 0;
const EXIT: usize = 1;

/// Its buffers are reused from one function to the next.
#[derive(Default)]
pub(super) struct Graph<'a> {
    pub blocks: Vec<Block>,
    pub arcs: Vec<Arc>,
    /// The files that its lines are in, as written. The function's own comes first.
    pub files: Vec<&'a [u8]>,
    /// Sorted, so that those of one line are together.
    pub mentions: Vec<Mention>,
    /// Each condition's block, position in the notes and number of terms; sorted.
    conditions: Vec<(u32, usize, u32)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Block {
    pub count: i64,
    first_arc: u32,
    end_arc: u32,
    /// While solving: the flow in less the flow out, over the arcs known so far.
    excess: i64,
    unknown_arcs: u32,
    /// The XOR of the unknown arcs' indices, which names the arc once only one is left.
    unknown_xor: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Arc {
    pub from: u32,
    pub to: u32,
    flags: u32,
    /// Signed, since `longjmp` and `fork` unbalance the flow.
    pub count: i64,
}

/// A block names a line.
#[derive(Clone, Copy)]
pub(super) struct Mention {
    /// An index into `Graph::files` in the high half, the line in the low.
    pub place: u64,
    pub block: u32,
    /// The block's branches belong to this line.
    pub owns_block: bool,
}

impl Arc {
    const ON_TREE: u32 = 1;
    const FAKE: u32 = 2;
    const FALL_THROUGH: u32 = 4;

    /// The way out of a call that does not return.
    pub fn is_fake(self) -> bool {
        self.flags & Self::FAKE != 0
    }

    pub fn falls_through(self) -> bool {
        self.flags & Self::FALL_THROUGH != 0
    }

    fn is_counted(self) -> bool {
        self.flags & Self::ON_TREE == 0
    }
}

impl Block {
    pub fn arcs(&self) -> Range<usize> {
        self.first_arc as usize..self.end_arc as usize
    }
}

impl Mention {
    pub fn file(self) -> usize {
        (self.place >> 32) as usize
    }

    pub fn line(self) -> u32 {
        self.place as u32
    }
}

impl<'a> Graph<'a> {
    pub fn read(
        &mut self,
        function: &FunctionNotes<'a>,
        producer: Producer,
    ) -> Result<(), FormatError> {
        self.blocks.clear();
        self.arcs.clear();
        self.mentions.clear();
        self.conditions.clear();
        self.files.clear();
        self.files.push(function.file);

        let mut words = function.graph;
        let (mut last_file, mut arc_lists) = ((&[][..], 0), 0);
        while !words.rest.is_empty() {
            let Some(record) = words.record()? else { break };
            match record.tag {
                tag::BLOCKS => self.read_blocks(record.body, function.graph.rest.len())?,
                tag::ARCS => {
                    self.read_arcs(record.body)?;
                    arc_lists += 1;
                }
                tag::LINES => self.read_lines(record.body, producer, &mut last_file)?,
                tag::CONDITIONS => self.read_conditions(record.body)?,
                _ => {}
            }
        }
        // gcc's notes have no end mark, but they list the arcs of every block except the exit.
        if self.arcs.is_empty() || producer == Producer::Gcc && arc_lists + 1 < self.blocks.len() {
            return Err(FormatError::Truncated);
        }
        self.mentions.sort_by_key(|mention| mention.place);
        self.conditions.sort_unstable();
        Ok(())
    }

    /// The position in the notes and the number of terms of each condition that starts at `block`.
    pub fn conditions_at(&self, block: u32) -> impl Iterator<Item = (usize, u32)> {
        let from = &self.conditions[self.conditions.partition_point(|(at, ..)| *at < block)..];
        from.iter()
            .take_while(move |(at, ..)| *at == block)
            .map(|&(_, position, terms)| (position, terms))
    }

    pub fn arcs_from(&self, block: usize) -> &[Arc] {
        &self.arcs[self.blocks[block].arcs()]
    }

    fn read_blocks(&mut self, mut body: Words, graph_bytes: usize) -> Result<(), FormatError> {
        let count =
            if body.header.major >= 8 { body.word()? as usize } else { body.rest.len() / 4 };
        // Every block takes room in an arcs record, which bounds what a damaged count can allocate.
        if !self.blocks.is_empty() || !(2..=graph_bytes / 4).contains(&count) {
            return Err(FormatError::Damaged("a function has an impossible number of blocks"));
        }
        self.blocks.resize(count, Block::default());
        Ok(())
    }

    fn read_arcs(&mut self, mut body: Words) -> Result<(), FormatError> {
        let from = self.block_number(&mut body)?;
        let first_arc = self.arcs.len() as u32;
        while !body.rest.is_empty() {
            let to = self.block_number(&mut body)?;
            self.arcs.push(Arc { from, to, flags: body.word()?, count: 0 });
        }
        let block = &mut self.blocks[from as usize];
        if block.first_arc != block.end_arc {
            return Err(FormatError::Damaged("a block has two lists of arcs"));
        }
        (block.first_arc, block.end_arc) = (first_arc, self.arcs.len() as u32);
        Ok(())
    }

    /// `last_file` spares a search: nearly every record names the same file as the one before.
    fn read_lines(
        &mut self,
        mut body: Words<'a>,
        producer: Producer,
        last_file: &mut (&'a [u8], u64),
    ) -> Result<(), FormatError> {
        let block = self.block_number(&mut body)?;
        let first = self.mentions.len();
        let (mut segment, mut owner) = (first, None);
        loop {
            let line = body.word()?;
            if line != 0 {
                let place = last_file.1 << 32 | u64::from(line);
                self.mentions.push(Mention { place, block, owns_block: false });
                continue;
            }
            // gcov gives a block to its highest line in each file, but never its first or last block.
            // A file named with no line, as gcc does when the number repeats, repeats that choice.
            if producer == Producer::Gcc && (1..self.blocks.len() - 1).contains(&(block as usize)) {
                match self.mentions[segment..].iter_mut().max_by_key(|mention| mention.place) {
                    Some(highest) => {
                        highest.owns_block = true;
                        owner = Some(*highest);
                    }
                    None => self.mentions.extend(owner),
                }
            }
            segment = self.mentions.len();
            let name = body.padded_string()?;
            if name.first().is_none_or(|&byte| byte == 0) {
                break;
            }
            if name != last_file.0 {
                *last_file = (name, self.file_index(without_padding(name)));
            }
        }
        // llvm-cov gives it to the line named last, once for each time that it is named.
        if let (Producer::Llvm, Some(&last)) = (producer, self.mentions[first..].last()) {
            for mention in &mut self.mentions[first..] {
                mention.owns_block = mention.place == last.place;
            }
        }
        Ok(())
    }

    fn read_conditions(&mut self, mut body: Words) -> Result<(), FormatError> {
        while !body.rest.is_empty() {
            let (block, terms) = (self.block_number(&mut body)?, body.word()?);
            if terms > Condition::MAX_TERMS {
                return Err(FormatError::Damaged("a condition has more than 64 terms"));
            }
            self.conditions.push((block, self.conditions.len(), terms));
        }
        Ok(())
    }

    #[inline]
    fn block_number(&self, body: &mut Words) -> Result<u32, FormatError> {
        let block = body.word()?;
        if block as usize >= self.blocks.len() {
            return Err(FormatError::Damaged("a record names a block that does not exist"));
        }
        Ok(block)
    }

    fn file_index(&mut self, name: &'a [u8]) -> u64 {
        self.files.iter().position(|&file| file == name).unwrap_or_else(|| {
            self.files.push(name);
            self.files.len() - 1
        }) as u64
    }

    /// Gives every arc and block its count, from the counters of the arcs off the spanning tree.
    ///
    /// What flows into a block flows out, so a block with one unknown arc settles that arc. The
    /// entry and the exit act as one root, and the tree is peeled from its leaves towards it.
    pub fn solve(&mut self, counters: &[u64]) -> Result<(), FormatError> {
        if self.arcs.iter().filter(|arc| arc.is_counted()).count() != counters.len() {
            return Err(FormatError::Damaged("a function's arcs do not match its counters"));
        }
        let mut counters = counters.iter();
        for index in 0..self.arcs.len() {
            let arc = self.arcs[index];
            if let Some(&count) = arc.is_counted().then(|| counters.next()).flatten() {
                self.settle(index, count as i64);
                continue;
            }
            for end in [arc.from, arc.to] {
                self.blocks[end as usize].unknown_arcs += 1;
                self.blocks[end as usize].unknown_xor ^= index as u32;
            }
        }
        for mut leaf in EXIT + 1..self.blocks.len() {
            while leaf > EXIT && self.blocks[leaf].unknown_arcs == 1 {
                let Block { excess, unknown_xor: index, .. } = self.blocks[leaf];
                let Arc { from, to, .. } = self.arcs[index as usize];
                let leaves = from as usize == leaf;
                self.settle(index as usize, if leaves { excess } else { excess.wrapping_neg() });
                for end in [from, to] {
                    self.blocks[end as usize].unknown_arcs -= 1;
                    self.blocks[end as usize].unknown_xor ^= index;
                }
                leaf = if leaves { to } else { from } as usize;
            }
        }
        if self.blocks[EXIT + 1..].iter().any(|block| block.unknown_arcs != 0) {
            return Err(FormatError::Damaged("a function has too few counted arcs"));
        }
        let calls = self.arcs_from(ENTRY).iter().fold(0, |sum, arc| arc.count.wrapping_add(sum));
        self.blocks[ENTRY].count = calls;
        Ok(())
    }

    fn settle(&mut self, index: usize, count: i64) {
        let arc = &mut self.arcs[index];
        arc.count = count;
        let from = &mut self.blocks[arc.from as usize];
        from.excess = from.excess.wrapping_sub(count);
        let to = &mut self.blocks[arc.to as usize];
        to.excess = to.excess.wrapping_add(count);
        to.count = to.count.wrapping_add(count);
    }

    /// Whether the block ends in a call, whose arcs other than the fall-through are throws.
    pub fn ends_in_call(&self, block: usize) -> bool {
        block != ENTRY && self.arcs_from(block).iter().any(|arc| arc.is_fake())
    }

    /// For each block, whether only an exception leads to it.
    pub fn exceptional_blocks(&self) -> Vec<bool> {
        let throws = |arc: &Arc| !arc.falls_through() && self.ends_in_call(arc.from as usize);
        let catches = self.arcs.iter().any(|arc| !arc.is_fake() && throws(arc));
        let mut exceptional = vec![catches; self.blocks.len()];
        let mut pending = vec![ENTRY];
        while let Some(block) = pending.pop() {
            if std::mem::take(&mut exceptional[block]) {
                let normal =
                    self.arcs_from(block).iter().filter(|arc| !arc.is_fake() && !throws(arc));
                pending.extend(normal.map(|arc| arc.to as usize));
            }
        }
        exceptional
    }
}
