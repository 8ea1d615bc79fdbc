//! The bytes of `.gcno` and `.gcda` files, in the layout that clang 19 writes (version `408*`).

use std::hash::{BuildHasher, Hash};
use std::os::unix::ffi::OsStrExt;

use super::Graph;

const VERSION: u32 = u32::from_be_bytes(*b"408*");
const FUNCTION: u32 = 0x0100_0000;
const BLOCKS: u32 = 0x0141_0000;
const ARCS: u32 = 0x0143_0000;
const LINES: u32 = 0x0145_0000;
const COUNTERS: u32 = 0x01a1_0000;
const SUMMARY: u32 = 0xa300_0000;

struct Words(Vec<u32>);

fn checksum(of: impl Hash) -> u32 {
    (rustc_hash::FxBuildHasher.hash_one(of) >> 16) as u32
}

/// Its length in words, then its bytes and at least one NUL.
fn string(text: &[u8]) -> Vec<u32> {
    let mut bytes = text.to_vec();
    bytes.resize((text.len() + 1).next_multiple_of(4), 0);
    let words = bytes.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word));
    std::iter::once(bytes.len() as u32 / 4).chain(words).collect()
}

impl Words {
    /// The stamp ties a data file to its notes.
    fn start(magic: &[u8; 4], graphs: &[Graph]) -> Self {
        let stamp = checksum(
            graphs
                .iter()
                .map(|graph| (&graph.name, &graph.file, &graph.lines, &graph.arcs))
                .collect::<Vec<_>>(),
        );
        Self(vec![u32::from_be_bytes(*magic), VERSION, stamp])
    }

    fn record(&mut self, tag: u32, body: &[u32]) {
        self.0.extend([tag, body.len() as u32]);
        self.0.extend(body);
    }

    fn finish(mut self) -> Vec<u8> {
        self.record(0, &[]);
        self.0.into_iter().flat_map(u32::to_ne_bytes).collect()
    }
}

fn identity(index: usize, graph: &Graph) -> [u32; 3] {
    [index as u32, checksum((&graph.name, graph.line)), checksum(&graph.arcs)]
}

pub(crate) fn notes(graphs: &[Graph]) -> Vec<u8> {
    let mut words = Words::start(b"gcno", graphs);
    for (index, graph) in graphs.iter().enumerate() {
        let file = string(graph.file.as_os_str().as_bytes());
        words.record(
            FUNCTION,
            &[&identity(index, graph)[..], &string(graph.name.as_bytes()), &file, &[graph.line]]
                .concat(),
        );
        words.record(BLOCKS, &vec![0; graph.lines.len()]);
        for arcs in graph.arcs.chunk_by(|first, second| first.0 == second.0) {
            words.record(
                ARCS,
                &std::iter::once(arcs[0].0)
                    .chain(arcs.iter().flat_map(|arc| [arc.1, 0]))
                    .collect::<Vec<_>>(),
            );
        }
        for (node, line) in (0..).zip(&graph.lines) {
            if let Some(line) = *line {
                words.record(LINES, &[&[node, 0][..], &file, &[line, 0, 0]].concat());
            }
        }
    }
    words.finish()
}

/// The data file of no run at all. The runtime adds its counters to it, in order.
pub(crate) fn data_template(graphs: &[Graph]) -> Vec<u8> {
    let mut words = Words::start(b"gcda", graphs);
    for (index, graph) in graphs.iter().enumerate() {
        words.record(FUNCTION, &identity(index, graph));
        words.record(COUNTERS, &vec![0; 2 * graph.arcs.len()]);
    }
    words.record(SUMMARY, &[0; 3]);
    words.finish()
}
