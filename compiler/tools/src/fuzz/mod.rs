//! `nurl fuzz --differential`: calls functions with random arguments on the interpreter and natively, and shrinks the
//! first case on which the two disagree.

mod sides;
mod targets;
mod values;

use std::ffi::OsString;
use std::path::Path;

use fastrand::Rng;
use nurl_driver::{BuildError, BuildOptions, Input, OptLevel};

pub use self::sides::Outcome;
use self::sides::Sides;
use self::targets::Targets;
use crate::arguments::{Callee, Value};

/// Cases go to a program this many at a time, which keeps its command line short.
const BATCH: usize = 64;
/// The bound on lengths and small numbers, which the cases of each batch grow up to.
const MAX_SIZE: usize = 32;
const MAX_SHRINKING_RUNS: usize = 20_000;

pub struct Settings {
    /// With none, each function of the file but `main`.
    pub functions: Vec<String>,
    pub runs: usize,
    pub seed: u64,
    pub max_steps: u64,
    /// Call even the functions that can touch files, the network or other processes.
    pub allows_effects: bool,
}

pub enum Verdict {
    Skipped(String),
    Agreed(Tally),
    Found(Finding),
}

#[derive(Default)]
pub struct Tally {
    pub agreed: usize,
    /// Of those.
    pub panicked: usize,
    /// These are not compared.
    pub cut_short: usize,
}

pub struct Finding {
    /// As `nurl run --entry` takes them, and as they are shown.
    pub arguments: Vec<(String, String)>,
    pub interpreted: Outcome,
    /// `None` where the interpreter found a misuse of memory, so that nothing is defined.
    pub native: Option<Outcome>,
}

/// How the two sides took one case.
enum Comparison {
    Same { panicked: bool },
    CutShort,
    Misuse(Outcome),
    Different(Outcome, Outcome),
}

/// Reports each function as soon as it is done.
pub fn differential(
    file: &Path,
    options: &BuildOptions,
    settings: &Settings,
    mut report: impl FnMut(&str, Verdict) -> Result<(), BuildError>,
) -> Result<(), BuildError> {
    let whole = BuildOptions { keep_all: true, opt_level: OptLevel::O0, ..options.clone() };
    let targets = nurl_driver::compile(Input::File(file), &whole, None, |compiled| {
        Targets::of(&compiled, file, settings)
    })?;
    for (name, reason) in &targets.skipped {
        report(name, Verdict::Skipped(reason.clone()))?;
    }
    if targets.callees.is_empty() {
        return Ok(());
    }
    let options = BuildOptions { harness: Some(targets.harness()), ..options.clone() };
    let sides = Sides::build(file, &options, settings.max_steps)?;
    for (number, callee) in targets.callees.iter().enumerate() {
        let fuzzer = Fuzzer { targets: &targets, sides: &sides, number, callee };
        report(&callee.name, fuzzer.run(settings)?)?;
    }
    Ok(())
}

/// Of one function.
struct Fuzzer<'a> {
    targets: &'a Targets,
    sides: &'a Sides,
    number: usize,
    callee: &'a Callee,
}

impl Fuzzer<'_> {
    fn run(&self, settings: &Settings) -> Result<Verdict, BuildError> {
        // A function's cases do not depend on which others are fuzzed.
        let (mut random, mut tally) = (Rng::with_seed(settings.seed), Tally::default());
        let runs = if self.callee.params.is_empty() { 1 } else { settings.runs };
        for first in (0..runs).step_by(BATCH) {
            let case = |run: usize| {
                let size = 1 + run % BATCH * MAX_SIZE / BATCH;
                let params = self.callee.params.iter();
                params
                    .map(|it| self.targets.shapes.random(it.shape, &mut random, size, 0))
                    .collect()
            };
            let Some(cases) =
                (first..runs.min(first + BATCH)).map(case).collect::<Option<Vec<_>>>()
            else {
                return Ok(Verdict::Skipped("the type of a parameter has no finite value".into()));
            };
            for (comparison, case) in self.compare(&cases)?.into_iter().zip(cases) {
                match comparison {
                    Comparison::Same { panicked } => {
                        tally.agreed += 1;
                        tally.panicked += usize::from(panicked);
                    }
                    Comparison::CutShort => tally.cut_short += 1,
                    failure => return self.shrink(case, failure),
                }
            }
        }
        if tally.agreed == 0 {
            return Ok(Verdict::Skipped("no call ended within the limits".into()));
        }
        Ok(Verdict::Agreed(tally))
    }

    fn words(&self, case: &[Value]) -> Vec<OsString> {
        let mut words = vec![self.number.to_string().into()];
        for (param, value) in self.callee.params.iter().zip(case) {
            self.targets.shapes.encode(param.shape, value, &mut words);
        }
        words
    }

    /// Only what the interpreter finds to be finite and defined is run natively.
    fn compare(&self, cases: &[Vec<Value>]) -> Result<Vec<Comparison>, BuildError> {
        let words: Vec<_> = cases.iter().map(|case| self.words(case)).collect();
        let mut words: Vec<_> = words.iter().map(Vec::as_slice).collect();
        let interpreted = self.sides.interpret(&words)?;
        let mut is_comparable = interpreted.iter().map(|it| !it.is_cut_short() && !it.is_crash());
        words.retain(|_| is_comparable.next() == Some(true));
        let mut native = self.sides.run_natively(&words)?.into_iter();
        let compare = |interpreted: Outcome| match () {
            _ if interpreted.is_cut_short() => Comparison::CutShort,
            _ if interpreted.is_crash() => Comparison::Misuse(interpreted),
            _ => match native.next() {
                Some(native) if native.is_same_as(&interpreted) => {
                    Comparison::Same { panicked: native.is_panic() }
                }
                Some(native) if !native.is_out_of_room() => {
                    Comparison::Different(interpreted, native)
                }
                _ => Comparison::CutShort,
            },
        };
        Ok(interpreted.into_iter().map(compare).collect())
    }

    /// A result that holds an address, the time or a random number proves nothing.
    fn is_repeatable(&self, case: &[Value]) -> Result<bool, BuildError> {
        let words = self.words(case);
        for run in [Sides::interpret, Sides::run_natively] {
            let first = run(self.sides, &[&words])?;
            for _ in 0..3 {
                if !run(self.sides, &[&words])?[0].is_same_as(&first[0]) {
                    return Ok(false);
                }
            }
        }
        Ok(matches!(self.compare(&[case.to_vec()])?[..], [Comparison::Different(..)]))
    }

    fn shrink(&self, mut case: Vec<Value>, mut failure: Comparison) -> Result<Verdict, BuildError> {
        if matches!(failure, Comparison::Different(..)) && !self.is_repeatable(&case)? {
            return Ok(Verdict::Skipped(
                "it gives different results for the same arguments".into(),
            ));
        }
        let (shapes, kind) = (&self.targets.shapes, std::mem::discriminant(&failure));
        let (ids, mut runs) = (Vec::from_iter(self.callee.params.iter().map(|it| it.shape)), 0);
        'smaller: while runs < MAX_SHRINKING_RUNS {
            for batch in shapes.shrink_case(&ids, &case).chunks(BATCH / 4) {
                runs += batch.len();
                let mut tried = self.compare(batch)?.into_iter().zip(batch);
                if let Some((same, smaller)) =
                    tried.find(|it| std::mem::discriminant(&it.0) == kind)
                {
                    (case, failure) = (smaller.clone(), same);
                    continue 'smaller;
                }
            }
            break;
        }
        let written = |(&id, value)| (shapes.argument(id, value), shapes.show(id, value));
        let arguments = ids.iter().zip(&case).map(written).collect();
        Ok(Verdict::Found(match failure {
            Comparison::Different(interpreted, native) => {
                Finding { arguments, interpreted, native: Some(native) }
            }
            Comparison::Misuse(interpreted) => Finding { arguments, interpreted, native: None },
            Comparison::Same { .. } | Comparison::CutShort => {
                unreachable!("only a failure is shrunk")
            }
        }))
    }
}
