//! The readers on files assembled in code, which covers compilers that are not installed.

mod assemble;
mod gcov;
mod tracefile;

use nurl_wb_model::coverage::FileCoverage;
use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() }
}

fn lines(file: &FileCoverage) -> Vec<(u32, u64)> {
    file.lines.iter().map(|&line| line.into()).collect()
}

fn branches(file: &FileCoverage) -> Vec<(u32, u64)> {
    file.branches.iter().map(|branch| (branch.site.line, branch.count)).collect()
}
