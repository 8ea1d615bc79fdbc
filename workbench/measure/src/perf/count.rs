//! One run of a target, counted or sampled.

use std::collections::BTreeMap;

use nurl_wb_model::Unit;
use nurl_wb_model::perf::{Breakdown, Count, Counter, ProgramCost, Recording};
use nurl_wb_perf::{Program, Run};
use nurl_wb_process::Launch;

use super::Error;
use crate::{Executable, MeasureError, Mode, Target};

#[derive(Clone, Copy, Debug, Default)]
pub struct CountOptions {
    /// `None` takes the best one that works.
    pub counter: Option<Counter>,
}

pub fn count(target: &Target, options: &CountOptions) -> Result<Count, MeasureError> {
    let counter = nurl_wb_perf::choose(options.counter)?;
    count_built(target, &target.build(Mode::Perf)?, counter)
}

pub(super) fn count_built(
    target: &Target,
    executable: &Executable,
    counter: Counter,
) -> Result<Count, MeasureError> {
    if counter == Counter::Pmu && target.options.only.is_some() {
        return Err(Error::OnlyWithPmu.into());
    }
    let launch = target.launch(executable)?;
    let environment_bytes = environment_bytes(&launch);
    let Run { finished, programs, notes } = nurl_wb_perf::count(counter, launch)?;
    target.check_exit(&finished)?;
    let programs = target.select(programs, |program| &program.executable)?;
    let repeated_stores = programs.iter().map(|program| program.tally.repeated_stores).sum();
    let breakdown = breakdown(target, Unit::Instructions, programs, notes, &finished.leftovers);
    Ok(Count {
        target: target.name.clone(),
        instructions: breakdown.profile.total(),
        counter,
        repeated_stores,
        parts: executable.built.as_ref().map(|built| built.parts),
        build_seconds: executable.built.as_ref().map(|built| built.elapsed.as_secs_f64()),
        binary_bytes: executable.path.metadata().ok().map(|file| file.len()),
        peak_rss_bytes: None,
        environment_bytes,
        breakdown,
    })
}

/// Samples each thread `frequency_hz` times in a second of its user-space CPU time.
/// A program that fails keeps its samples: a server or a hang ends only at its time limit.
pub fn record(target: &Target, frequency_hz: u32) -> Result<Recording, MeasureError> {
    let launch = target.launch(&target.build(Mode::Perf)?)?;
    let Run { finished, programs, mut notes } = nurl_wb_perf::record(launch, frequency_hz)?;
    let programs = target.select(programs, |program| &program.executable);
    let has_samples = programs.iter().flatten().any(|program| program.profile.total() > 0);
    let failure = match target.check_exit(&finished) {
        Err(error) if !has_samples => return Err(error),
        ended => ended.err().map(|error| error.to_string()),
    };
    if failure.is_some() {
        notes.push(format!("The program {}. These are its samples up to then.", finished.exit));
    }
    let breakdown = breakdown(target, Unit::Samples, programs?, notes, &finished.leftovers);
    let samples = breakdown.profile.total();
    if samples == 0 {
        let reason = "ended before its first sample; raise --frequency, or use `perf count`, which misses nothing";
        return Err(MeasureError::NotApplicable(format!("{} {reason}", target.name)));
    }
    Ok(Recording {
        target: target.name.clone(),
        samples,
        frequency_hz,
        user_seconds: finished.usage.user.as_secs_f64(),
        system_seconds: finished.usage.system.as_secs_f64(),
        wall_seconds: finished.usage.wall.as_secs_f64(),
        failure,
        breakdown,
    })
}

fn breakdown(
    target: &Target,
    unit: Unit,
    mut programs: Vec<Program>,
    mut notes: Vec<String>,
    leftovers: &[u32],
) -> Breakdown {
    let cost = |program: &Program| ProgramCost {
        executable: program.executable.to_string_lossy().into_owned(),
        total: program.profile.total(),
        processes: program.tally.processes,
        threads: program.tally.threads,
    };
    let costs: Vec<ProgramCost> = programs.iter().map(cost).collect();
    if unit == Unit::Instructions && costs.iter().any(|cost| cost.threads > Some(cost.processes)) {
        notes.push(
            "Threads that wait for one another run a different number of instructions each time."
                .into(),
        );
    }
    if !leftovers.is_empty() {
        notes.push("Some processes outlived the program. They are measured up to the moment when they were killed.".into());
    }
    let loose_lines =
        programs.iter_mut().flat_map(|program| program.loose_lines.drain(..)).collect();
    let breakdown = Breakdown::new(nurl_wb_perf::merge(unit, programs), loose_lines, costs, notes);
    Breakdown { copies: target.copies(), ..breakdown }
}

fn environment_bytes(launch: &Launch) -> u64 {
    let inherited = std::env::vars_os().map(|(name, value)| (name, Some(value)));
    let environment: BTreeMap<_, _> = inherited.chain(launch.env.iter().cloned()).collect();
    environment
        .iter()
        .filter_map(|(name, value)| Some(name.len() + value.as_ref()?.len() + 2))
        .sum::<usize>() as u64
}
