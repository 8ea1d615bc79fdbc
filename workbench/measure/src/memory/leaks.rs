//! Whether a target leaks.

use std::cmp::Reverse;
use std::path::PathBuf;

use nurl_driver::{BuildOptions, OptLevel, Split};
use nurl_wb_memory::leaks::{self, suppressions};
use nurl_wb_memory::{Job, Process, Session};
use nurl_wb_model::Verdict;
use nurl_wb_model::memory::{BuildLeaks, LeakGate, Leaks, Suppression};
use rayon::prelude::*;

use super::{Error, failure, picked};
use crate::{Executable, MeasureError, Mode, ProgramOutput, Target};

/// The optimiser removes a block that is leaked unread, so one build goes without it. The other is
/// built as for shipping, and split, which has code of its own at the seams.
pub fn leakgate_builds() -> [BuildOptions; 2] {
    [Mode::Debug.options_split(Split::OneModule), Mode::Perf.options_split(Split::Parts(4))]
}

#[derive(Clone, Debug, Default)]
pub struct LeakOptions {
    pub suppressions: Option<PathBuf>,
}

/// Runs a NURL target twice, and any other once. Where nothing leaked but a process went
/// unchecked, there is no verdict.
pub fn leakgate(target: &Target, options: &LeakOptions) -> Result<LeakGate, MeasureError> {
    let rules =
        options.suppressions.as_deref().map(suppressions::read).transpose()?.unwrap_or_default();
    let executables: Vec<Executable> = match target.is_nurl() {
        true => leakgate_builds()
            .par_iter()
            .map(|build| target.build_with(build))
            .collect::<Result<_, _>>()?,
        false => vec![target.build(Mode::Perf)?],
    };
    let (mut runs, mut builds) = (Vec::new(), Vec::new());
    let mut runner = target.clone();
    for (executable, options) in executables.iter().zip(leakgate_builds()) {
        let (found, failure) = run(&runner, executable, &rules)?;
        builds.extend(executable.built.as_ref().map(|built| BuildLeaks {
            optimised: options.opt_level != OptLevel::O0,
            parts: built.parts,
            leaked_bytes: found.leaked_bytes,
            leaked_blocks: found.leaked_blocks,
        }));
        runs.push((found, failure));
        runner.options.output = ProgramOutput::Hidden;
    }

    let failure = runs.iter().find_map(|(_, failure)| failure.clone());
    runs.sort_by_key(|(found, _)| Reverse((found.leaked_bytes, found.leaked_blocks)));
    let (mut found, _) = runs.remove(0);
    for (other, _) in runs {
        for (rule, others) in found.suppressions.iter_mut().zip(other.suppressions) {
            (rule.bytes, rule.blocks) =
                (rule.bytes, rule.blocks).max((others.bytes, others.blocks));
        }
    }
    let verdict = Verdict::pass_if(found.leaks.is_empty() && failure.is_none());
    Ok(LeakGate { target: target.name.clone(), verdict, failure, builds, found })
}

fn run(
    target: &Target,
    executable: &Executable,
    rules: &[Suppression],
) -> Result<(Leaks, Option<String>), MeasureError> {
    let session = Session::new(Job::Leaks)?;
    let launch = leaks::prepare(target.launch(executable)?, rules, &session)?;
    let finished = launch.run()?;
    let processes = without_wrappers(picked(target, &session, &launch, &finished)?, target);
    let found = leaks::collect(&processes, rules, &session);
    let failure = failure(target, &finished);
    if !found.leaks.is_empty() || (found.unchecked.is_empty() && !found.checked.is_empty()) {
        return Ok((found, failure));
    }
    let mut message = format!("cannot check {} for leaks", target.name);
    message.extend(failure.iter().map(|failure| format!(": {failure}")));
    message.extend(found.unchecked.iter().map(|why| format!("\n  {why}")));
    if !found.checked.is_empty() && target.options.only.is_none() {
        message += "\nThe other programs did not leak. --only GLOB picks those to judge.";
    }
    Err(match processes.as_slice() {
        [only] if only.pid == 0 && failure.is_none() => MeasureError::NotApplicable(message),
        _ if failure.is_some() => Error::EndedUnchecked(message).into(),
        _ => Error::Unchecked(message).into(),
    })
}

/// Drops the programs that only led to another, as `env` does, unless `--only` asks for them.
fn without_wrappers(processes: Vec<Process>, target: &Target) -> Vec<Process> {
    let (replaced, mut kept): (Vec<_>, Vec<_>) =
        processes.into_iter().partition(|process| process.replaced);
    for process in
        replaced.into_iter().filter(|process| target.options.only.is_some() && !process.is_fork())
    {
        if !kept.iter().any(|other| other.executable == process.executable) {
            kept.push(process);
        }
    }
    kept
}
