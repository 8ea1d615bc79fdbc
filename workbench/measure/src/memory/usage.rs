//! How much memory a target takes, and where.

use nurl_wb_memory::rss::{self, Watch};
use nurl_wb_memory::{Job, Session, heap};
use nurl_wb_model::memory::{Mem, MemGate, MemLimits};
use nurl_wb_model::units;

use super::{Error, failure, picked};
use crate::{MeasureError, Mode, ProgramOutput, Target};

#[derive(Clone, Copy, Debug, Default)]
pub struct MemGateOptions {
    pub limits: MemLimits,
    pub explain: Explain,
}

/// When a second run shows what held the heap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Explain {
    #[default]
    Never,
    WhenOver,
    Always,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct MemOptions {
    /// The program is killed when it holds more.
    pub limit_bytes: Option<u64>,
}

/// Without `--only`, nothing is loaded into the program.
pub fn memgate(target: &Target, options: &MemGateOptions) -> Result<MemGate, MeasureError> {
    let MemGateOptions { limits, explain } = *options;
    let launch = target.launch(&target.build(Mode::Perf)?)?;
    let watch = Watch { limit_bytes: limits.limit_bytes, together: target.options.only.is_none() };
    let (rss, watched) = if watch.together {
        let watched = rss::watch(&launch, watch)?;
        (watched.rss(), watched)
    } else {
        let session = Session::new(Job::Rss)?;
        let watched = rss::watch(&session.preload(launch.clone()), watch)?;
        let processes = picked(target, &session, &launch, &watched.finished)?;
        (watched.rss_of(&processes, &session).map_err(Error::Rss)?, watched)
    };
    let failure = failure(target, &watched.finished);
    let mut gate = MemGate::judge(&target.name, rss, limits, watched.hit_limit(), failure);
    if explain == Explain::Always || (explain == Explain::WhenOver && gate.is_over()) {
        let mut quiet = target.clone();
        quiet.options.output = ProgramOutput::Hidden;
        match mem(&quiet, &MemOptions { limit_bytes: limits.limit_bytes }) {
            Ok(Mem { heap, unmeasured, .. }) => {
                (gate.explanation, gate.unexplained) =
                    (heap, unmeasured.first().map(ToString::to_string));
            }
            Err(error) => gate.unexplained = Some(error.to_string()),
        }
    }
    Ok(gate)
}

/// One run. A program whose heap we cannot see still gets its RSS.
pub fn mem(target: &Target, options: &MemOptions) -> Result<Mem, MeasureError> {
    let session = Session::new(Job::Heap)?;
    let launch = session.preload(target.launch(&target.build(Mode::Perf)?)?);
    let watched = rss::watch(&launch, Watch { limit_bytes: options.limit_bytes, together: false })?;
    let processes = picked(target, &session, &launch, &watched.finished)?;
    let rss = match target.options.only {
        Some(_) => watched.rss_of(&processes, &session).map_err(Error::Rss)?,
        None => watched.rss_without_library(&processes),
    };
    let (heap, unmeasured) = heap::profile(&processes, &watched, &session);
    let stopped = options.limit_bytes.filter(|_| watched.hit_limit());
    let stopped = stopped.map(|limit| {
        format!("{} was stopped at the limit of {}", target.name, units::bytes(limit))
    });
    let failure = stopped.or_else(|| failure(target, &watched.finished));
    Ok(Mem { target: target.name.clone(), failure, unmeasured, copies: target.copies(), rss, heap })
}
