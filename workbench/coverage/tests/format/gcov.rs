use nurl_wb_coverage::{BranchOptions, FormatError, decode_object};
use nurl_wb_model::coverage::{FileCoverage, Ratio};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::assemble::{FAKE, Function, GCC_14, Layout, ON_TREE, every_layout};
use crate::{branches, lines, seeded};

/// Line 2 decides between lines 3 and 4; then line 5 returns.
fn diamond(left: i64, right: i64) -> Function {
    let tree = |from, to| (from, to, ON_TREE, 0);
    Function {
        blocks: 6,
        arcs: vec![
            tree(0, 2),
            (2, 3, 0, left),
            (2, 4, 0, right),
            tree(3, 5),
            tree(4, 5),
            tree(5, 1),
        ],
        lines: vec![(2, 2), (3, 3), (4, 4), (5, 5)],
        conditions: Vec::new(),
    }
}

fn decode(layout: Layout, runs: &[Function]) -> FileCoverage {
    let data: Vec<Vec<u8>> = runs.iter().map(|run| layout.data(run)).collect();
    let data: Vec<&[u8]> = data.iter().map(Vec::as_slice).collect();
    let decoded = decode_object(&layout.notes(&runs[0]), &data, BranchOptions::default());
    let [file] = decoded.unwrap_or_else(|error| panic!("{layout:?}: {error}")).try_into().unwrap();
    file
}

#[test]
fn every_layout_adds_up_runs_with_counts_above_32_bits() {
    const LARGE: u64 = (1 << 40) + 3;
    for layout in every_layout() {
        let file = decode(layout, &[diamond(0, 0), diamond(LARGE as i64, 0), diamond(1, 2)]);
        assert_eq!(
            lines(&file),
            [(2, LARGE + 3), (3, LARGE + 1), (4, 2), (5, LARGE + 3)],
            "{layout:?}"
        );
        assert_eq!(branches(&file), [(2, LARGE + 1), (2, 2)], "{layout:?}");
        assert_eq!((&*file.functions[0].name, file.functions[0].count), ("f", LARGE + 3));
    }
}

#[test]
fn the_arc_of_a_call_that_does_not_return_is_no_branch() {
    let arcs = vec![(0, 2, 0, 5), (2, 3, 4, 3), (2, 1, FAKE | ON_TREE, 0), (3, 1, ON_TREE, 0)];
    let function =
        Function { blocks: 4, arcs, lines: vec![(2, 2), (3, 3)], conditions: Vec::new() };
    for layout in every_layout() {
        let file = decode(layout, std::slice::from_ref(&function));
        assert_eq!((lines(&file), branches(&file)), (vec![(2, 5), (3, 3)], vec![]), "{layout:?}");
    }
}

#[test]
fn the_outcomes_of_a_condition_merge_by_or() {
    let run = |masks| Function { conditions: vec![(2, 3, masks)], ..diamond(1, 1) };
    let file = decode(GCC_14, &[run([0b001, 0b100]), run([0b011, 0b100]), run([0, 0])]);
    let [condition] = file.conditions[..] else { panic!("{file:?}") };
    assert_eq!((condition.site.line, condition.seen_true, condition.seen_false), (2, 0b011, 0b100));
    assert_eq!(file.summary().conditions, Ratio { total: 6, covered: 3 });
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let function = diamond(1, 2);
    for layout in every_layout() {
        let (notes, data) = (layout.notes(&function), layout.data(&function));
        let decode = |notes, data| decode_object(notes, &[data], BranchOptions::default());
        // clang's end mark is two words, of which the first is enough.
        let spare = if layout.clang { 4 } else { 0 };
        for length in 1..data.len() - spare {
            let cut = decode(&notes, &data[..length]);
            assert!(matches!(cut, Err(FormatError::Truncated)), "{layout:?} at {length}: {cut:?}");
        }
        // gcc's notes have no end mark, so a cut between the last function's lines cannot be seen.
        let lineless = layout.notes(&Function { lines: Vec::new(), ..function.clone() }).len();
        for length in 0..if layout.clang { notes.len() - spare } else { lineless } {
            assert!(decode(&notes[..length], &data).is_err(), "{layout:?} at {length}");
        }
    }
}

#[test]
fn a_huge_block_count_is_refused_before_it_is_allocated() {
    let notes = GCC_14.notes(&Function { blocks: u32::MAX, ..diamond(0, 0) });
    assert!(matches!(
        decode_object(&notes, &[], BranchOptions::default()),
        Err(FormatError::Damaged(_))
    ));
}

/// A function that takes `steps` as its path, with a line to each block and a spanning tree.
fn walked(steps: &[u32]) -> Function {
    let path: Vec<u32> = [0].into_iter().chain(steps.iter().copied()).chain([1]).collect();
    let mut arcs: Vec<(u32, u32, u32, i64)> = Vec::new();
    for (at, pair) in path.windows(2).enumerate() {
        let is_first_visit = pair[1] != 1 && !path[..=at].contains(&pair[1]);
        match arcs.iter_mut().find(|arc| [arc.0, arc.1] == pair) {
            Some(arc) => arc.3 += 1,
            None => arcs.push((pair[0], pair[1], if is_first_visit { ON_TREE } else { 0 }, 1)),
        }
    }
    arcs.sort_by_key(|arc| arc.0);
    let blocks = path.iter().max().unwrap() + 2;
    Function {
        blocks,
        arcs,
        lines: (2..blocks - 1).map(|block| (block, block)).collect(),
        conditions: Vec::new(),
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_line_counts_each_visit_of_a_random_walk(
        steps in vec(2u32..9, 1..60),
        layout in select(Vec::from_iter(every_layout())),
    ) {
        for (line, count) in lines(&decode(layout, &[walked(&steps)])) {
            prop_assert_eq!(count as usize, steps.iter().filter(|&&step| step == line).count());
        }
    }

    #[test]
    fn damage_gives_an_error_or_ordered_records(
        steps in vec(2u32..6, 1..20),
        layout in select(Vec::from_iter(every_layout())),
        changes in vec((any::<bool>(), any::<Index>(), any::<u8>()), 1..4),
    ) {
        let function = walked(&steps);
        let mut files = [layout.notes(&function), layout.data(&function)];
        for (in_data, at, byte) in changes {
            *at.get_mut(&mut files[usize::from(in_data)]) = byte;
        }
        for file in decode_object(&files[0], &[&files[1]], BranchOptions::default()).unwrap_or_default() {
            prop_assert!(file.lines.is_sorted_by(|a, b| a.number < b.number));
            prop_assert!(file.branches.is_sorted_by(|a, b| a.site < b.site));
        }
    }
}
