use std::collections::BTreeMap;

use nurl_wb_coverage::{BranchOptions, decode_tracefile};
use nurl_wb_model::coverage::FileCoverage;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{branches, lines, seeded};

const PLAIN: &str = "TN:\nSF:a b/é.c\nFN:1,f\nFNDA:3,f\nBRDA:2,0,0,3\nBRDA:2,0,1,-\nDA:2,3\nDA:4,0\nLF:2\nend_of_record\n";

fn decode(text: &str) -> FileCoverage {
    let [file] =
        decode_tracefile(text.as_bytes(), BranchOptions::default()).unwrap().try_into().unwrap();
    file
}

fn error(text: &str) -> String {
    decode_tracefile(text.as_bytes(), BranchOptions::default()).unwrap_err().to_string()
}

#[test]
fn a_tracefile_reads_the_same_however_it_was_saved() {
    let plain = decode(PLAIN);
    assert_eq!((&*plain.path, lines(&plain)), ("a b/é.c", vec![(2, 3), (4, 0)]));
    assert_eq!(branches(&plain), [(2, 3), (2, 0)]);
    for saved in [
        PLAIN.replace('\n', "\r\n"),
        PLAIN.replace('\n', "\n\n"),
        PLAIN.replace("TN:\n", "\u{feff}"),
        PLAIN.trim_end().to_owned(),
        format!("Coverage of Monday: all tests\n{PLAIN}"),
    ] {
        assert_eq!(decode(&saved), plain, "{saved:?}");
    }
}

#[test]
fn the_records_of_lcov_2_are_read() {
    let file = decode(
        "SF:a.cc\nFN:1,9,g<a,b>\nFNDA:2,g<a,b>\nFNL:0,11,15\nFNA:0,4,h\nFNA:0,0,k\n\
         BRDA:2,0,f(a,b),1\nBRDA:2,0,!f(a,b),2\nBRDA:2,e1,0,0\n\
         MCDC:2,2,t,1,0,a\nMCDC:2,2,f,0,0,a\nMCDC:2,2,t,0,1,b\nMCDC:2,2,f,1,1,b\nMCDC:2,2,t,1,0,c\n\
         DA:2,1e+10,checksum\nDA:3,-1\nend_of_record\n",
    );
    let functions = file.functions.iter().map(|f| (&*f.name, f.line, f.end_line, f.count));
    assert_eq!(
        Vec::from_iter(functions),
        [("g<a,b>", 1, 9, 2), ("h", 11, 15, 4), ("k", 11, 15, 0)]
    );
    assert_eq!(lines(&file), [(2, 10_000_000_000), (3, 0)]);
    assert_eq!(
        Vec::from_iter(file.branches.iter().map(|b| (b.count, b.throws))),
        [(1, false), (2, false), (0, true)]
    );
    assert_eq!(
        Vec::from_iter(file.conditions.iter().map(|c| (c.seen_true, c.seen_false))),
        [(0b01, 0b10), (0b01, 0)]
    );
}

#[test]
fn a_bad_tracefile_is_refused_with_its_cause() {
    assert_eq!(error(" \n"), "the file is empty");
    assert_eq!(error("int main() {}\n"), "not a .gcno, .gcda or lcov file");
    assert_eq!(error(&PLAIN.replace("DA:4,0", "DA:4,none")), "cannot read this DA record");
    for length in PLAIN.find("FN:").unwrap()..PLAIN.len() - 1 {
        assert_eq!(error(&PLAIN[..length]), "the file is truncated");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn merging_adds_the_counts_of_each_line(runs in vec(vec((1u32..30, 0u64..5), 0..20), 1..5)) {
        let (mut merged, mut expected) = (FileCoverage::default(), BTreeMap::new());
        for run in runs {
            let records: String = run.iter().map(|(line, count)| format!("DA:{line},{count}\n")).collect();
            merged.merge(decode(&format!("SF:a.c\n{records}end_of_record\n")));
            run.into_iter().for_each(|(line, count)| *expected.entry(line).or_insert(0) += count);
        }
        prop_assert_eq!(lines(&merged), Vec::from_iter(expected));
    }
}
