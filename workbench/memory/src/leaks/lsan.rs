//! Leaks in programs that bring LeakSanitizer with them.

use std::fs;

use nurl_wb_faults::sanitizer::{self, RAW_FRAMES};
use nurl_wb_model::memory::{Leak, Suppression, Unmeasured};
use nurl_wb_process::Launch;

use crate::layout::{CANARY_FUNCTION, LSAN_LOG};
use crate::session::with_options;
use crate::{Error, Process, Session};

/// The canary is a leak in every process, so leaks must not change the exit status; other errors
/// still do, by aborting. LeakSanitizer applies the rules itself, since only it knows which blocks
/// a suppressed one holds, and for that it has to symbolize.
const OPTIONS: &str = "detect_leaks=1:leak_check_at_exit=1:exitcode=0:abort_on_error=1:symbolize=1:\
    print_suppressions=1:max_leaks=0:malloc_context_size=64:log_exe_name=0:report_objects=0";

pub fn configure(
    launch: Launch,
    rules: &[Suppression],
    session: &Session,
) -> Result<Launch, Error> {
    let mut options =
        format!("{RAW_FRAMES}:{OPTIONS}:log_path='{}'", session.folder().join(LSAN_LOG).display());
    if !rules.is_empty() {
        let path = session.folder().join("suppressions");
        let text: String = rules.iter().map(|rule| format!("leak:{}\n", rule.pattern)).collect();
        fs::write(&path, text).map_err(Error::io("write", &path))?;
        options += &format!(":suppressions='{}'", path.display());
    }
    Ok(with_options(launch, "LSAN_OPTIONS", options))
}

/// A helper that LeakSanitizer starts, and no part of the program.
pub fn is_symbolizer(process: &Process) -> bool {
    process
        .executable
        .file_name()
        .is_some_and(|name| name.to_string_lossy().starts_with("llvm-symbolizer"))
}

/// `None` where the process wrote no log. Adds what it suppressed to `rules`.
pub fn leaks(
    process: &Process,
    rules: &mut [Suppression],
    session: &Session,
) -> Option<Result<Vec<Leak>, Unmeasured>> {
    let text = fs::read(session.folder().join(format!("{LSAN_LOG}.{}", process.pid))).ok()?;
    let text = String::from_utf8_lossy(&text);
    let log = sanitizer::parse(&text, &session.binaries);
    let library = session.library().display().to_string();
    let (mut leaks, mut errors, mut found_canary) = (Vec::new(), log.failures, false);
    for report in log.reports {
        let stack = report.finding.stack;
        let is_canary = stack.iter().any(|frame| {
            frame.module.as_ref() == Some(&library) && frame.function.contains(CANARY_FUNCTION)
        });
        match report.leak {
            Some(_) if is_canary => found_canary = true,
            Some(sanitizer::Leak { bytes, blocks, direct }) => {
                leaks.push(Leak { bytes, blocks, direct, stack, executable: process.name() });
            }
            None => errors.push(format!("{} found {}", report.tool, report.finding.kind)),
        }
    }
    if !found_canary && leaks.is_empty() {
        return Some(Err(process.unmeasured(errors.pop().unwrap_or_else(|| {
            "LeakSanitizer missed the block that we leaked to test it; a suppression may match every stack".into()
        }))));
    }
    count_suppressed(&text, rules);
    Some(Ok(leaks))
}

/// Reads the rows of count, bytes and pattern under the log's heading for them.
fn count_suppressed(log: &str, rules: &mut [Suppression]) {
    fn number(text: &str) -> Option<(u64, &str)> {
        let (digits, rest) = text.trim_start().split_once(' ')?;
        Some((digits.parse().ok()?, rest))
    }
    let rows = log.lines().skip_while(|line| !line.starts_with("Suppressions used:")).skip(2);
    let rows =
        rows.map_while(|row| number(row).and_then(|(blocks, rest)| Some((blocks, number(rest)?))));
    for (blocks, (bytes, pattern)) in rows {
        if let Some(rule) = rules.iter_mut().find(|rule| rule.pattern == pattern) {
            rule.blocks += blocks;
            rule.bytes += bytes;
        }
    }
}
