//! Checks a document's figures against other tools' for the same program.

use serde_json::Value;

use super::Project;

/// GNU time's figure, within 1 MiB.
#[track_caller]
pub fn assert_peak_rss(project: &Project, command: &str, document: &Value) {
    project.sh(&format!("/usr/bin/time -o time.txt -f %M {command}"));
    let expected = project.read("time.txt").trim().parse::<u64>().unwrap() << 10;
    let measured = document["peak_rss_bytes"].as_u64().unwrap();
    assert!(measured.abs_diff(expected) <= 1 << 20, "{measured} against GNU time's {expected}");
}

/// Exactly callgrind's count for each pair of a symbol and our name for it.
#[track_caller]
pub fn assert_own_instructions(
    project: &Project,
    command: &str,
    count: &Value,
    functions: &[(&str, &str)],
) {
    let options = "--trace-children=yes --compress-strings=no --compress-pos=no --callgrind-out-file=callgrind.txt";
    // Both charge a PLT stub's jump to the caller, but only callgrind charges its lazy binding too.
    project.sh(&format!("LD_BIND_NOW=1 valgrind -q --tool=callgrind {options} {command}"));
    let profile = project.read("callgrind.txt");
    for (symbol, name) in functions {
        let blocks = profile
            .split("\nfn=")
            .filter_map(|block| block.strip_prefix(symbol)?.strip_prefix('\n'));
        let mut lines = blocks.flat_map(str::lines);
        let mut expected = 0;
        while let Some(line) = lines.next() {
            if line.starts_with("calls=") {
                // The next line is the callee's cost.
                lines.next();
            } else if line.starts_with(|c: char| c.is_ascii_digit()) {
                expected += line.split(' ').nth(1).unwrap().parse::<u64>().unwrap();
            }
        }
        assert!(expected > 0, "callgrind did not see {symbol}");
        assert_eq!(own_with_inlined(&count["profile"], name), expected, "{name}");
    }
}

/// llvm-cov's count of lines, and of lines that ran, in each file that the document has.
#[track_caller]
pub fn assert_line_coverage(project: &Project, counts: &str, coverage: &Value) {
    let listings = project.sh(&format!("llvm-cov-19 gcov --stdout {counts}"));
    let files = coverage["files"].as_array().unwrap();
    assert!(!files.is_empty());
    for file in files {
        let is_this_file = |listing: &&str| {
            listing.lines().next().unwrap().ends_with(file["path"].as_str().unwrap())
        };
        let listing = listings.split("0:Source:").skip(1).find(is_this_file).unwrap();
        let counts = listing
            .lines()
            .filter_map(|line| Some(line.split_once(':')?.0.trim()))
            .filter(|count| *count != "-");
        let counts: Vec<&str> = counts.collect();
        let covered = counts.iter().filter(|count| **count != "#####").count();
        assert_eq!(
            (&file["lines"]["total"], &file["lines"]["covered"]),
            (&counts.len().into(), &covered.into()),
            "{}",
            file["path"]
        );
    }
}

/// Callgrind knows nothing of inlining, so a function's own count includes what was inlined into it.
fn own_with_inlined(profile: &Value, name: &str) -> u64 {
    let mut owners: Vec<&Value> = Vec::new();
    let mut sum = 0;
    for node in profile["nodes"].as_array().unwrap() {
        let [parent, frame, weight] = [0, 1, 2].map(|field| node[field].as_u64().unwrap_or(0));
        let frame = &profile["frames"][frame as usize];
        let owner = if frame["inlined"] == true { owners[parent as usize] } else { frame };
        owners.push(owner);
        if owner["function"] == name
            && owner["file"].as_str().is_some_and(|file| file.starts_with('/'))
        {
            sum += weight;
        }
    }
    sum
}
