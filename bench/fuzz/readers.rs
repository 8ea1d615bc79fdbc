//! Feeds the readers a tracefile, or a notes file followed by its data file.

#![no_main]

use nurl_wb_coverage::{BranchOptions, decode_object, decode_tracefile};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let split = input.windows(4).position(|magic| magic == b"adcg" || magic == b"gcda");
    let (notes, data) = input.split_at(split.unwrap_or(input.len()));
    let runs: &[&[u8]] = if data.is_empty() { &[] } else { &[data, data] };
    for other_way in [false, true] {
        let options = BranchOptions { without_exceptions: other_way, per_instance: other_way };
        let decoded = [decode_object(notes, runs, options), decode_tracefile(input, options)];
        for mut file in decoded.into_iter().flatten().flatten() {
            assert!(file.lines.is_sorted_by(|a, b| a.number < b.number));
            assert!(file.branches.is_sorted_by(|a, b| a.site < b.site));
            let once = file.summary();
            file.merge(file.clone());
            assert_eq!(file.summary(), once);
            assert_eq!(file.line_views().count(), file.lines.len());
        }
    }
});
