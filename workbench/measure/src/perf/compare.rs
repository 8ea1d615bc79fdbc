//! Counts two programs under equal conditions.

use std::ffi::OsString;
use std::time::Duration;

use nurl_driver::{BuildOptions, Split};
use nurl_wb_model::perf::{Comparison, Count, Counter, SweepPoint};
use nurl_wb_model::units;
use nurl_wb_process::{Captured, Exit};

use super::Error;
use super::count::count_built;
use crate::{Executable, MeasureError, Mode, ProgramOutput, Target};

/// For a program that is too small to be split by default.
const DEFAULT_PARTS: usize = 4;
const USUAL_SPLIT_NOTE: &str = "Head is the default build, one of whose parts is the standard library. \
                                The builds by number of parts are cut as `--parts` cuts them, so none of them is head.";

pub const RUNS_OF_A_COMPARISON: &str =
    "running each program twice: natively for its memory and output, then counted";

pub type CompareOptions = super::CountOptions;

#[derive(Clone, Debug, Default)]
pub struct SplitOptions {
    pub counter: Option<Counter>,
    /// `None` splits it as `nurl` would, and a small program too.
    pub parts: Option<usize>,
    /// Further numbers of parts to build and count.
    pub sweep: Vec<usize>,
    /// The builds' times will be shown, so the cache must not shorten them.
    pub timed: bool,
}

pub enum Side {
    Saved(Box<Count>),
    Built(Box<Runnable>),
}

pub struct Runnable {
    target: Target,
    executable: Executable,
    /// Of a build that was not ours.
    build_time: Option<Duration>,
}

impl Side {
    pub fn build(target: &Target) -> Result<Self, MeasureError> {
        Ok(Side::named(&target.name, target, build_with_flags(target, "")?, None))
    }

    pub(super) fn named(
        name: &str,
        target: &Target,
        executable: Executable,
        build_time: Option<Duration>,
    ) -> Self {
        let mut target = target.clone();
        target.name = name.to_owned();
        target.options.output = ProgramOutput::Hidden;
        Side::Built(Box::new(Runnable { target, executable, build_time }))
    }

    fn path_length(&self) -> usize {
        match self {
            Side::Saved(_) => 0,
            Side::Built(side) => side.executable.path.as_os_str().len(),
        }
    }

    /// Runs it natively for its memory and its output, then counts it.
    fn measure(
        self,
        runner: &mut Option<Target>,
        counter: Counter,
        path_length: usize,
    ) -> Result<(Count, Option<(Captured, Exit)>), MeasureError> {
        let Runnable { target: own, mut executable, build_time } = match self {
            Side::Saved(count) => return Ok((*count, None)),
            Side::Built(side) => *side,
        };
        // One target runs both sides, so that they read the same input even from a pipe.
        let target = runner.get_or_insert_with(|| own.clone());
        target.name.clone_from(&own.name);
        target.repeat_input()?;
        // The path's length moves the stack, and with it the cost of every string function.
        let mut padded =
            OsString::from("/".repeat(path_length - executable.path.as_os_str().len()));
        padded.push(&executable.path);
        executable.path = padded.into();
        let native = target.launch(&executable)?.run()?;
        target.check_exit(&native)?;
        let mut count = count_built(target, &executable, counter)?;
        count.peak_rss_bytes = Some(native.usage.peak_rss_bytes);
        count.build_seconds = count.build_seconds.or(build_time.map(|time| time.as_secs_f64()));
        Ok((count, Some((native.stdout, native.exit))))
    }
}

/// Runs each side that is not a saved run twice.  The sides have the same run options.
pub fn compare(
    base: Side,
    head: Side,
    options: &CompareOptions,
) -> Result<Comparison, MeasureError> {
    let saved = [&base, &head].into_iter().find_map(|side| match side {
        Side::Saved(count) => Some(count.counter),
        Side::Built(_) => None,
    });
    let counter = match (options.counter.or(saved), &base, &head) {
        (Some(counter), Side::Saved(_), Side::Saved(_)) => counter,
        (asked, ..) => nurl_wb_perf::choose(asked)?,
    };
    let path_length = base.path_length().max(head.path_length());
    let mut runner = None;
    let (base, base_result) = base.measure(&mut runner, counter, path_length)?;
    let (head, head_result) = head.measure(&mut runner, counter, path_length)?;
    let outputs_differ = base_result.zip(head_result).map(|(base, head)| base != head);
    Ok(Comparison { outputs_differ, ..Comparison::new(base, head).map_err(Error::from)? })
}

/// A NURL program as one module, against the same in parts.
pub fn compare_split(target: &Target, options: &SplitOptions) -> Result<Comparison, MeasureError> {
    require_nurl(target, "split into parts")?;
    let counter = nurl_wb_perf::choose(options.counter)?;
    let parts = |executable: &Executable| executable.built.as_ref().map_or(1, |built| built.parts);
    let build = |split| {
        target.build_with(&BuildOptions { fresh: options.timed, ..Mode::Perf.options_split(split) })
    };
    let (whole, split) = match options.parts {
        Some(parts) => (build(Split::OneModule)?, build(Split::Parts(parts))?),
        None => match build(Split::Auto)? {
            usual if parts(&usual) > 1 => (build(Split::OneModule)?, usual),
            usual => (usual, build(Split::Parts(DEFAULT_PARTS))?),
        },
    };
    // One of its parts is then the library's, so it does not compare with the sweep's.
    let is_usual_split = split.built.as_ref().is_some_and(|built| built.library_units > 0);
    let name = |executable: &Executable| match parts(executable) {
        1 => format!("{} as one module", target.name),
        parts if is_usual_split && !options.sweep.is_empty() => {
            format!("{} in its default {parts} parts", target.name)
        }
        parts => format!("{} in {}", target.name, units::plural(parts as u64, "part")),
    };
    let [base, head] =
        [whole, split].map(|executable| Side::named(&name(&executable), target, executable, None));
    let mut comparison = compare(base, head, &CompareOptions { counter: Some(counter) })?;
    if comparison.head.parts == Some(1) && options.parts != Some(1) {
        comparison.notes.push("The program has too few functions to be split.".into());
    }

    if is_usual_split && !options.sweep.is_empty() {
        comparison.notes.push(USUAL_SPLIT_NOTE.into());
    }
    let head = (options.sweep.is_empty() || !is_usual_split).then_some(&comparison.head);
    let mut sweep: Vec<SweepPoint> =
        [&comparison.base].into_iter().chain(head).filter_map(SweepPoint::of).collect();
    let mut quiet = target.clone();
    quiet.options.output = ProgramOutput::Hidden;
    for &wanted in &options.sweep {
        if sweep.iter().all(|point| point.parts != wanted) {
            sweep.extend(SweepPoint::of(&count_built(
                &quiet,
                &build(Split::Parts(wanted))?,
                counter,
            )?));
        }
    }
    sweep.sort_by_key(|point| point.parts);
    sweep.dedup_by_key(|point| point.parts);
    Ok(Comparison { sweep, ..comparison })
}

/// A NURL program built with two sets of `nurl`'s flags.
pub fn compare_flags(
    target: &Target,
    flags: [&str; 2],
    options: &CompareOptions,
) -> Result<Comparison, MeasureError> {
    require_nurl(target, "built with flags")?;
    let [base, head] = flags.map(|flags| {
        let name = format!(
            "{} with {}",
            target.name,
            if flags.trim().is_empty() { "no flags" } else { flags }
        );
        build_with_flags(target, flags)
            .map(|executable| Side::named(&name, target, executable, None))
    });
    compare(base?, head?, options)
}

pub(super) fn build_with_flags(target: &Target, flags: &str) -> Result<Executable, MeasureError> {
    let words: Vec<String> = flags.split_whitespace().map(Into::into).collect();
    // A comparison shows how long each build took.
    let options = BuildOptions { fresh: true, ..Mode::Perf.options() }
        .with_flags(&words)
        .map_err(|cause| Error::Flags { flags: flags.into(), cause })?;
    target.build_with(&options)
}

fn require_nurl(target: &Target, action: &str) -> Result<(), MeasureError> {
    let reason = || {
        format!(
            "only a NURL program can be {action}; compare {} with a second target, or use --base-rev",
            target.name
        )
    };
    if target.is_nurl() { Ok(()) } else { Err(MeasureError::NotApplicable(reason())) }
}
