//! One run under the sanitizers.

use std::path::Path;

use nurl_driver::{BuildOptions, Sanitizers, Split};
use nurl_wb_faults::crash::{self, Program};
use nurl_wb_faults::sanitizer::{self, Instrumentation, Log, ProcessLog};
use nurl_wb_model::Verdict;
use nurl_wb_model::faults::Sanitized;
use nurl_wb_process::{Finished, check_room};
use nurl_wb_symbols::{Binaries, Binary};

use super::Error;
use crate::{Executable, MeasureError, Mode, Target};

/// How a NURL target is built.
#[derive(Clone, Copy, Debug, Default)]
pub struct SanitizeOptions {
    /// `None` for address, undefined and leak.
    pub sanitizers: Option<Sanitizers>,
    pub split: Split,
}

pub fn sanitize(target: &Target, options: &SanitizeOptions) -> Result<Sanitized, MeasureError> {
    let (executable, own) = instrumented(target, options)?;
    let folder = crate::scratch()?;
    let launch = target.launch(&executable)?;
    let checks_leaks = !sanitizer::turns_off_leak_check(&launch);
    let watched =
        crash::watch(sanitizer::log_into(folder.plain_path(), launch, own.own_suppressions))?;
    let programs = match target.is_nurl() {
        true => vec![Program { path: executable.path, instrumentation: own }],
        false => watched.programs,
    };
    let programs = target.select(programs, |program| &program.path)?;
    let mut live = Vec::new();
    for name in programs.iter().flat_map(|program| program.instrumentation.names()) {
        live.extend((!live.contains(&name) && (checks_leaks || name != "leak")).then_some(name));
    }

    let Log { mut reports, failures } =
        gather(target, &programs, folder.path(), &watched.finished)?;
    let ended = target.check_exit(&watched.finished);
    // A panic that the run survived was a child's, and expected.
    reports.retain(|report| report.tool != sanitizer::NURL_RUNTIME || ended.is_err());
    let findings = sanitizer::distinct(reports);
    if live.is_empty() && findings.is_empty() {
        return Err(not_instrumented(target));
    }
    if findings.is_empty() {
        check_room(folder.path())?;
        if let Some(failure) = failures.into_iter().next() {
            return Err(Error::SanitizerFailed(failure).into());
        }
        ended?;
    }
    Ok(Sanitized {
        target: target.name.clone(),
        verdict: Verdict::pass_if(findings.is_empty()),
        sanitizers: live.into_iter().map(Into::into).collect(),
        findings,
    })
}

/// What to run and the sanitizers in it, unless it is plain already that none would be live.
fn instrumented(
    target: &Target,
    options: &SanitizeOptions,
) -> Result<(Executable, Instrumentation), MeasureError> {
    let usual = Mode::Sanitize.options_split(options.split);
    let sanitizers = options.sanitizers.unwrap_or(usual.sanitizers);
    let executable = target.build_with(&BuildOptions { sanitizers, ..usual })?;
    let binary = Binary::open(&executable.path).ok();
    let found = binary.as_ref().map(Instrumentation::of).unwrap_or_default();
    if !target.is_nurl() {
        let is_hopeless = !found.is_any() && binary.is_some_and(|binary| !starts_programs(&binary));
        return if is_hopeless { Err(not_instrumented(target)) } else { Ok((executable, found)) };
    }
    let Sanitizers { address, leak, thread, .. } = sanitizers;
    if !(address || leak || thread) {
        return Err(Error::OnlyUndefined.into());
    }
    if address && !found.address || leak && !found.leak || thread && !found.thread {
        return Err(Error::NoRuntime(target.name.clone()).into());
    }
    // The language's own checks are always on, and the compiler adds none for UBSan.
    Ok((executable, Instrumentation { undefined: false, ..found }))
}

/// What the judged programs reported, in their log files and on standard error.
fn gather(
    target: &Target,
    programs: &[Program],
    folder: &Path,
    finished: &Finished,
) -> Result<Log, MeasureError> {
    let binaries = Binaries::default();
    let judges_all = target.options.only.is_none();
    let judged =
        |name: &Path| judges_all || programs.iter().any(|program| program.path.ends_with(name));
    let mut all = Log::default();
    let logs = sanitizer::read_logs(folder, &binaries)
        .map_err(MeasureError::io("read the reports in", folder))?;
    for ProcessLog { log, .. } in logs.into_iter().filter(|log| judged(&log.program)) {
        all.reports.extend(log.reports);
        all.failures.extend(log.failures);
    }
    // Beside gcc's ASan, its UBSan ignores the log path. So does any runtime that fails early.
    let stderr = sanitizer::parse(&String::from_utf8_lossy(&finished.stderr.bytes), &binaries);
    all.reports.extend(stderr.reports.into_iter().filter(|report| {
        let mut modules = report.finding.stack.iter().filter_map(|frame| frame.module.as_ref());
        judges_all || modules.any(|module| judged(Path::new(module)))
    }));
    all.failures.extend(stderr.failures);
    Ok(all)
}

/// Whether it could be a runner, such as `make`, of programs that are instrumented.
fn starts_programs(binary: &Binary) -> bool {
    const STARTERS: [&str; 6] = ["exec", "fexecve", "posix_spawn", "system", "popen", "syscall"];
    let imports = binary.imports();
    imports.is_empty() || imports.iter().any(|name| STARTERS.iter().any(|s| name.starts_with(s)))
}

fn not_instrumented(target: &Target) -> MeasureError {
    let advice = match target.program.is_rust() {
        true => "with a nightly Rust, build with RUSTFLAGS=-Zsanitizer=address",
        false => "compile and link with -g -fsanitize=address,undefined",
    };
    MeasureError::NotApplicable(format!(
        "neither {} nor any program that it starts was built with a sanitizer; {advice}",
        target.name
    ))
}
