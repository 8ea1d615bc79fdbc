//! The tests that `nurl test` runs, as targets, and one verdict on all of them.

use std::path::PathBuf;
use std::sync::Arc;

use nurl_driver::{BuildOptions, TestFunction};
use nurl_wb_model::faults::Sanitized;
use nurl_wb_model::memory::{LeakGate, Leaks};
use nurl_wb_model::{Finding, Stack, Verdict};
use rayon::prelude::*;

use crate::faults::SanitizeOptions;
use crate::memory::LeakOptions;
use crate::{MeasureError, RunOptions, Target, faults, memory};

#[derive(Clone, Debug)]
pub(crate) struct Test {
    /// All that its build holds. With none, the test is a whole program.
    pub functions: Arc<[TestFunction]>,
    pub index: Option<usize>,
}

/// A target for each test in these files and folders. Those of one program share its builds.
pub fn find(paths: &[PathBuf], options: &RunOptions) -> Result<Vec<Target>, MeasureError> {
    let suites = nurl_tools::testing::discover(paths, &BuildOptions::default())
        .map_err(MeasureError::Tests)?;
    let mut tests = Vec::new();
    for suite in suites {
        let (program, functions) =
            (Target::resolve(suite.source, options.clone())?, Arc::from(suite.functions));
        tests.extend(suite.tests.iter().map(|test| {
            program.as_test(
                test.title(),
                Test { functions: Arc::clone(&functions), index: test.function },
            )
        }));
    }
    Ok(tests)
}

/// Runs them side by side. A test that fails with no report of a sanitizer is a finding too.
pub fn sanitize(
    name: &str,
    tests: &[Target],
    options: &SanitizeOptions,
) -> Result<Sanitized, MeasureError> {
    let runs: Vec<_> =
        tests.par_iter().with_max_len(1).map(|test| faults::sanitize(test, options)).collect();
    let (mut sanitizers, mut findings) = (Vec::new(), Vec::<Finding>::new());
    for (test, run) in tests.iter().zip(runs) {
        let found = match run {
            Ok(run) => {
                sanitizers = run.sanitizers;
                run.findings
            }
            Err(MeasureError::ProgramFailed { exit, .. }) => {
                findings.push(Finding::new(
                    "failed-test",
                    format!("{} {exit}", test.name),
                    Stack::default(),
                ));
                continue;
            }
            Err(error) => return Err(error),
        };
        for finding in found {
            findings.push(Finding {
                message: format!("{}, in {}", finding.message, test.name),
                ..finding
            });
        }
    }
    Ok(Sanitized {
        target: name.into(),
        verdict: Verdict::pass_if(findings.is_empty()),
        sanitizers,
        findings,
    })
}

/// Runs them side by side, and adds up what each leaked in its worse build.
pub fn leakgate(
    name: &str,
    tests: &[Target],
    options: &LeakOptions,
) -> Result<LeakGate, MeasureError> {
    let gate = |test: &Target| match memory::leakgate(test, options) {
        // One that aborts has no exit at which to look for leaks, but it has failed all the same.
        Err(MeasureError::Memory(memory::Error::EndedUnchecked(why))) => {
            Ok((Leaks::default(), Some(why)))
        }
        gate => gate.map(|gate| (gate.found, gate.failure)),
    };
    let gates: Vec<_> = tests.par_iter().with_max_len(1).map(gate).collect::<Result<_, _>>()?;
    let (mut all, mut failures) = (Leaks::default(), Vec::new());
    for (found, failure) in gates {
        failures.extend(failure);
        add(&mut all, found);
    }
    all.leaks.sort_by_key(|leak| std::cmp::Reverse((leak.direct, leak.bytes)));
    let verdict = Verdict::pass_if(all.leaks.is_empty() && failures.is_empty());
    let failure = (!failures.is_empty()).then(|| failures.join("; "));
    Ok(LeakGate { target: name.into(), verdict, failure, builds: Vec::new(), found: all })
}

fn add(all: &mut Leaks, more: Leaks) {
    all.leaked_bytes += more.leaked_bytes;
    all.leaked_blocks += more.leaked_blocks;
    all.leaks.extend(more.leaks);
    all.unchecked.extend(more.unchecked);
    for checked in more.checked {
        match all.checked.iter_mut().find(|known| known.executable == checked.executable) {
            Some(known) => known.processes += checked.processes,
            None => all.checked.push(checked),
        }
    }
    for rule in more.suppressions {
        match all.suppressions.iter_mut().find(|known| known.line == rule.line) {
            Some(known) => {
                (known.bytes, known.blocks) = (known.bytes + rule.bytes, known.blocks + rule.blocks)
            }
            None => all.suppressions.push(rule),
        }
    }
}
