//! One run under the sanitizers.

use std::path::Path;

use nurl_driver::{BuildOptions, Sanitizers, Split};
use nurl_wb_faults::crash::{self, Program};
use nurl_wb_faults::sanitizer::{self, Instrumentation, ProcessLog};
use nurl_wb_model::Verdict;
use nurl_wb_model::faults::Sanitized;
use nurl_wb_symbols::{Binaries, Binary};

use super::Error;
use crate::{MeasureError, Mode, Target};

/// How a NURL target is built.
#[derive(Clone, Copy, Debug, Default)]
pub struct SanitizeOptions {
    /// `None` for address, undefined and leak.
    pub sanitizers: Option<Sanitizers>,
    pub split: Split,
}

pub fn sanitize(target: &Target, options: &SanitizeOptions) -> Result<Sanitized, MeasureError> {
    let usual = Mode::Sanitize.options_split(options.split);
    let sanitizers = options.sanitizers.unwrap_or(usual.sanitizers);
    let executable = target.build_with(&BuildOptions { sanitizers, ..usual })?;
    let binary = Binary::open(&executable.path).ok();
    let mut own = binary.as_ref().map(Instrumentation::of).unwrap_or_default();
    if target.is_nurl() {
        let missing = |wanted: bool, present: bool| wanted && !present;
        if missing(sanitizers.address, own.address)
            || missing(sanitizers.leak, own.leak)
            || missing(sanitizers.thread, own.thread)
        {
            return Err(Error::NoRuntime(target.name.clone()).into());
        }
        // The language's own checks are always on, and the compiler adds none for UBSan.
        own.undefined = false;
        if !own.is_any() {
            return Err(Error::OnlyUndefined.into());
        }
    } else if !own.is_any() && binary.is_some_and(|binary| !starts_programs(&binary)) {
        return Err(not_instrumented(target));
    }

    let folder = crate::scratch()?;
    let launch =
        sanitizer::log_into(folder.path(), target.launch(&executable)?, own.own_suppressions);
    let watched = crash::watch(launch)?;
    let binaries = Binaries::default();
    let logs = sanitizer::read_logs(folder.path(), &binaries)
        .map_err(MeasureError::io("read the reports in", folder.path()))?;
    let mut programs = watched.programs;
    if target.is_nurl() {
        programs = vec![Program { path: executable.path, instrumentation: own }];
    }
    let programs = target.select(programs, |program| &program.path)?;
    let mut names = Vec::new();
    for name in programs.iter().flat_map(|program| program.instrumentation.names()) {
        names.extend((!names.contains(&name)).then_some(name));
    }
    if names.is_empty() && logs.is_empty() {
        return Err(not_instrumented(target));
    }

    let judged = |name: &Path| {
        target.options.only.is_none() || programs.iter().any(|program| program.path.ends_with(name))
    };
    let (mut reports, mut failures) = (Vec::new(), Vec::new());
    for ProcessLog { log, .. } in logs.into_iter().filter(|log| judged(&log.program)) {
        reports.extend(log.reports);
        failures.extend(log.failures);
    }
    // Beside gcc's ASan, its UBSan ignores the log path. So does any runtime that fails early.
    let stderr =
        sanitizer::parse(&String::from_utf8_lossy(&watched.finished.stderr.bytes), &binaries);
    let ended = target.check_exit(&watched.finished);
    reports.extend(stderr.reports.into_iter().filter(|report| {
        let mut modules = report.finding.stack.iter().filter_map(|frame| frame.module.as_ref());
        let is_judged = target.options.only.is_none() || modules.any(|m| judged(Path::new(m)));
        is_judged && (report.tool != sanitizer::NURL_RUNTIME || ended.is_err())
    }));
    failures.extend(stderr.failures);

    let findings = sanitizer::distinct(reports);
    if findings.is_empty() {
        if let Some(failure) = failures.into_iter().next() {
            return Err(Error::SanitizerFailed(failure).into());
        }
        ended?;
    }
    Ok(Sanitized {
        target: target.name.clone(),
        verdict: Verdict::pass_if(findings.is_empty()),
        sanitizers: names.into_iter().map(Into::into).collect(),
        findings,
    })
}

/// Whether it could be a runner, such as `make`, of programs that are instrumented.
fn starts_programs(binary: &Binary) -> bool {
    const STARTERS: [&str; 6] = ["exec", "fexecve", "posix_spawn", "system", "popen", "syscall"];
    let imports = binary.imports();
    imports.is_empty() || imports.iter().any(|name| STARTERS.iter().any(|s| name.starts_with(s)))
}

fn not_instrumented(target: &Target) -> MeasureError {
    MeasureError::NotApplicable(format!(
        "neither {} nor any program that it starts was built with a sanitizer; \
         compile and link with -g -fsanitize=address,undefined",
        target.name
    ))
}
