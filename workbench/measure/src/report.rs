//! Takes every measurement that applies to a target.

use std::fmt;

use nurl_driver::{BuildError, BuildOptions, Split};
use nurl_wb_model::report::{Omission, Report, Topic};
use nurl_wb_model::{Check, Measurement, Outcome, Verdict, units};

use crate::{MeasureError, Mode, Target, coverage, faults, memory, perf};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub skip: Vec<Topic>,
    pub coverage: coverage::Options,
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    Building {
        done: usize,
        total: usize,
    },
    /// `number` counts from 1.
    Measuring {
        topic: Topic,
        number: usize,
        total: usize,
    },
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Step::Building { done, total } => {
                write!(f, "building side by side: {done} of {total} done")
            }
            Step::Measuring { topic, number, total } => {
                write!(f, "measuring {number} of {total}: {}", topic.title().to_lowercase())
            }
        }
    }
}

/// Only a program that does not compile is an error; any other failure costs just its own section.
pub fn report(
    target: &Target,
    options: &Options,
    progress: &mut dyn FnMut(Step),
) -> Result<Report, MeasureError> {
    let wanted = |topic: &Topic| !options.skip.contains(topic);
    if target.is_nurl() {
        build_side_by_side(target, Topic::ALL.into_iter().filter(wanted), progress)?;
    }
    target.repeat_input()?;
    // Otherwise a program built with `--coverage` would add each run to the user's own counts.
    let stray_counts = crate::scratch()?;
    let mut diverted = target.clone();
    diverted.options.env.push(("GCOV_PREFIX".into(), stray_counts.path().into()));

    let wrote_no_counts = || {
        !target.is_nurl()
            && stray_counts.path().read_dir().is_ok_and(|mut files| files.next().is_none())
    };

    let mut report = Report::new(&target.name);
    // The comparison counts the usual build on its way, so it goes before the count.
    let mut order = Topic::ALL;
    order.sort_by_key(|&topic| topic == Topic::Count);
    let total = order.into_iter().filter(wanted).count();
    let mut number = 0;
    for topic in order {
        number += usize::from(wanted(&topic));
        let result = match report.get(Topic::Crash) {
            _ if !wanted(&topic) => Err(MeasureError::NotApplicable("left out by --skip".into())),
            Some(Measurement::Crash(run))
                if run.crashes.iter().any(|crash| crash.kind == "timeout") =>
            {
                Err(MeasureError::NotApplicable(
                    "the program ran past its time limit, so it was not run again".into(),
                ))
            }
            Some(Measurement::Crash(run))
                if topic == Topic::Coverage
                    && run.verdict == Verdict::Pass
                    && wrote_no_counts() =>
            {
                let advice = match target.program.is_rust() {
                    true => coverage::RUST_ADVICE,
                    false => "compile and link C or C++ with --coverage",
                };
                Err(MeasureError::NotApplicable(format!(
                    "{} wrote no coverage counts; {advice}",
                    target.name
                )))
            }
            _ => {
                progress(Step::Measuring { topic, number, total });
                measure(
                    topic,
                    if topic == Topic::Coverage { target } else { &diverted },
                    options,
                    &report,
                )
            }
        };
        match result {
            Ok(measurement) => *report.slot(topic) = Some(measurement),
            Err(MeasureError::NotApplicable(reason)) => {
                report.omitted.push(Omission { kind: topic, outcome: Outcome::Pass, reason })
            }
            Err(error) => report.omitted.push(Omission {
                kind: topic,
                outcome: error.outcome(),
                reason: error.to_string(),
            }),
        }
    }
    report_leaks_once(&mut report);
    if report.run_failed() {
        report
            .omitted
            .iter_mut()
            .for_each(|omission| omission.outcome = omission.outcome.min(Outcome::Fail));
    }
    report.runs = target.runs();
    report.verdict =
        checks(&report).iter().map(|check| check.outcome).max().unwrap_or(Outcome::Unmeasured);
    Ok(report)
}

/// Where the leak check found leaks, the sanitizers' section is left to other faults.
fn report_leaks_once(report: &mut Report) {
    let leaked = matches!(report.get(Topic::LeakGate), Some(Measurement::LeakGate(gate)) if !gate.found.leaks.is_empty());
    if let (true, Some(Measurement::Sanitize(run))) = (leaked, report.slot(Topic::Sanitize))
        && run.sanitizers.len() > 1
    {
        run.findings.retain(|finding| !finding.is_leak());
        run.sanitizers.retain(|name| name != "leak");
        run.verdict = Verdict::pass_if(run.findings.is_empty());
    }
}

fn build_side_by_side(
    target: &Target,
    topics: impl Iterator<Item = Topic>,
    progress: &mut dyn FnMut(Step),
) -> Result<(), MeasureError> {
    let mut builds: Vec<BuildOptions> = Vec::new();
    for options in topics.flat_map(needed_builds) {
        if !builds.contains(&options) {
            builds.push(options);
        }
    }
    // The optimised builds take longest.
    builds.sort_by_key(|options| options.opt_level != Mode::Perf.options().opt_level);
    let (mut results, total) = (Vec::new(), builds.len());
    progress(Step::Building { done: 0, total });
    let rejected = |error: &MeasureError| matches!(error, MeasureError::Build { cause, .. } if matches!(**cause, BuildError::Rejected(_)));
    target.build_all(&builds, |result| {
        results.push(result);
        progress(Step::Building { done: results.len(), total });
    });
    let all_failed = results.iter().all(Result::is_err);
    results
        .into_iter()
        .filter_map(Result::err)
        .find(|error| all_failed || rejected(error))
        .map_or(Ok(()), Err)
}

fn needed_builds(topic: Topic) -> Vec<BuildOptions> {
    match topic {
        Topic::Crash => vec![Mode::Debug.options()],
        Topic::Sanitize => vec![Mode::Sanitize.options()],
        Topic::Coverage => vec![Mode::Coverage.options()],
        Topic::Count | Topic::Mem => vec![Mode::Perf.options()],
        Topic::Compare => {
            vec![Mode::Perf.options(), Mode::Perf.options_split(Split::OneModule)]
        }
        Topic::LeakGate => memory::leakgate_builds().into(),
    }
}

fn measure(
    topic: Topic,
    target: &Target,
    options: &Options,
    so_far: &Report,
) -> Result<Measurement, MeasureError> {
    Ok(match topic {
        Topic::Crash => faults::run(target)?.into(),
        Topic::Sanitize => faults::sanitize(target, &Default::default())?.into(),
        Topic::LeakGate => memory::leakgate(target, &Default::default())?.into(),
        Topic::Coverage => coverage::run(std::slice::from_ref(target), &options.coverage)?.into(),
        Topic::Mem => memory::mem(target, &Default::default())?.into(),
        Topic::Compare => {
            let mut comparison = perf::compare_split(target, &Default::default())?;
            // Builds that shared the machine say nothing about how long each takes.
            (comparison.base.build_seconds, comparison.head.build_seconds) = (None, None);
            comparison.sweep.clear();
            comparison.into()
        }
        Topic::Count => {
            let usual_parts = target.build(Mode::Perf)?.built.map(|built| built.parts);
            let counted = match so_far.get(Topic::Compare) {
                Some(Measurement::Compare(both)) => {
                    [&both.base, &both.head].into_iter().find(|side| side.parts == usual_parts)
                }
                _ => None,
            };
            let count =
                counted.cloned().map_or_else(|| perf::count(target, &Default::default()), Ok)?;
            nurl_wb_model::perf::Count { target: target.name.clone(), build_seconds: None, ..count }
                .into()
        }
    })
}

/// One for each section that applies.
pub fn checks(report: &Report) -> Vec<Check> {
    let of_topic = |topic: Topic| {
        let omitted = report.omission(topic).filter(|omission| omission.outcome != Outcome::Pass);
        let omitted = omitted.map(|omission| {
            Check::new(&report.target, topic.name(), omission.outcome, &omission.reason)
        });
        let measured = report.get(topic).map(|measurement| {
            let check = Check { target: report.target.clone(), ..check(measurement) };
            match measurement {
                // A static or sanitized program has no heap profile to miss.
                Measurement::Mem(mem) => {
                    Check { outcome: Verdict::pass_if(mem.failure.is_none()).into(), ..check }
                }
                _ => check,
            }
        });
        measured.or(omitted)
    };
    Topic::ALL.into_iter().filter_map(of_topic).collect()
}

/// What a measurement says by itself. One that holds no limit passes.
pub fn check(measurement: &Measurement) -> Check {
    match measurement {
        Measurement::Crash(run) => run.check(),
        Measurement::Sanitize(run) => run.check(),
        Measurement::LeakGate(gate) => gate.check(),
        Measurement::MemGate(gate) => gate.check(),
        Measurement::Mem(mem) => Check::new(&mem.target, "mem", mem.outcome(), mem.summary()),
        Measurement::Coverage(measured) => coverage::Gate::default().check("coverage", measured),
        Measurement::Count(count) => {
            let summary = format!(
                "{} ({} counter)",
                units::plural(count.instructions, "instruction"),
                count.counter
            );
            Check::new(&count.target, "count", Outcome::Pass, summary)
        }
        Measurement::Record(recording) => Check::new(
            &recording.target,
            "record",
            recording.outcome(),
            units::plural(recording.samples, "sample"),
        ),
        Measurement::Compare(comparison) => match comparison.fail_over_percent {
            Some(limit) => comparison.check(&comparison.head.target, "compare", limit),
            None => {
                Check::new(&comparison.head.target, "compare", Outcome::Pass, comparison.summary())
            }
        },
    }
}
