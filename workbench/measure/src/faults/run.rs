//! One run, watched for crashes.

use std::path::Path;

use nurl_wb_faults::crash::{self, Watched};
use nurl_wb_model::Verdict;
use nurl_wb_model::faults::CrashRun;

use crate::{MeasureError, Mode, ProgramOutput, Target};

/// Runs the target once. That it crashes or fails is a result, not an error.
pub fn run(target: &Target) -> Result<CrashRun, MeasureError> {
    let executable = target.build(Mode::Debug)?;
    let Watched { finished, mut crashes, programs, untraced } =
        crash::watch(target.launch(&executable)?)?;
    if target.options.only.is_some() {
        let judged = target.select(programs, |program| &program.path)?;
        crashes
            .retain(|crash| judged.iter().any(|program| program.path == Path::new(&crash.program)));
    }
    let ended_well = target.options.expect_exit.allows(finished.exit);
    let failure = (!ended_well).then(|| format!("the program {}", finished.exit));
    let unexplained = crashes.is_empty() && target.options.output == ProgramOutput::Hidden;
    let output = match target.check_exit(&finished) {
        Err(MeasureError::ProgramFailed { output, .. }) if unexplained && !output.is_empty() => {
            Some(output)
        }
        _ => None,
    };
    Ok(CrashRun {
        target: target.name.clone(),
        verdict: Verdict::pass_if(ended_well && crashes.is_empty()),
        ended: finished.exit.to_string(),
        reason: crashes.first().map(|crash| crash.reason()).or(failure),
        stack: crashes.first().map(|crash| crash.stack.clone()).unwrap_or_default(),
        crashes,
        output,
        limitation: untraced.map(|cause| {
            format!("ptrace was refused ({cause}), so only what the program printed could be read")
        }),
    })
}
