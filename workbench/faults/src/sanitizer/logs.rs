//! Sends the reports of every process of a run to one folder, and reads them back.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use nurl_wb_process::Launch;
use nurl_wb_symbols::Binaries;

use super::{Log, RAW_FRAMES};

/// Each variable, and the checks that are off by default but should not be.
const VARIABLES: [(&str, &str); 5] = [
    (
        "ASAN_OPTIONS",
        "detect_stack_use_after_return=1:handle_abort=1:handle_sigill=1:halt_on_error=0",
    ),
    ("LSAN_OPTIONS", ""),
    ("UBSAN_OPTIONS", "print_stacktrace=1:report_error_type=1"),
    ("TSAN_OPTIONS", "second_deadlock_stack=1"),
    ("MSAN_OPTIONS", ""),
];

const LOG_NAME: &str = "report";

/// `folder` needs no quoting. The user's own options win over our defaults, but not over where reports go.
pub fn log_into(folder: &Path, mut launch: Launch, own_suppressions: bool) -> Launch {
    let users = VARIABLES.map(|(name, _)| launch.env_value(name).unwrap_or_default());
    let suppresses = |options: &OsString| options.to_string_lossy().contains("suppressions=");
    // Suppressions name functions, so the runtime then has to find the names itself.
    let frames =
        if own_suppressions || users.iter().any(suppresses) { "color=never" } else { RAW_FRAMES };
    for ((name, defaults), users) in VARIABLES.into_iter().zip(users) {
        let mut value = OsString::from(format!("{defaults}:"));
        value.push(users);
        value.push(format!(":{frames}:print_summary=1:log_exe_name=1:log_suffix='':log_path='"));
        value.push(folder.join(LOG_NAME));
        value.push("'");
        launch = launch.env(name, value);
    }
    launch
}

pub fn turns_off_leak_check(launch: &Launch) -> bool {
    let options =
        ["ASAN_OPTIONS", "LSAN_OPTIONS"].map(|name| launch.env_value(name).unwrap_or_default());
    let options = options.join(":".as_ref()).to_string_lossy().into_owned();
    let last =
        options.rsplit([':', ',', ' ']).find_map(|option| option.strip_prefix("detect_leaks="));
    matches!(last, Some("0" | "false" | "no"))
}

/// What one process wrote.
pub struct ProcessLog {
    /// Its executable's name, without the folder.
    pub program: PathBuf,
    pub log: Log,
}

/// In the order of the process ids.
pub fn read_logs(folder: &Path, binaries: &Binaries) -> io::Result<Vec<ProcessLog>> {
    let mut logs = Vec::new();
    for entry in fs::read_dir(folder)? {
        // `report.PROGRAM.PID`
        let path = entry?.path();
        let pid: Option<u32> = path.extension().and_then(|pid| pid.to_str()?.parse().ok());
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let program = stem.strip_prefix(LOG_NAME).unwrap_or(&stem).trim_start_matches('.').into();
        let text = fs::read(&path)?;
        let mut log = super::parse(&String::from_utf8_lossy(&text), binaries);
        // A runtime makes its log only once it has something to say.
        log.failures.extend(text.is_empty().then(|| "it could not write its report".to_owned()));
        logs.push((pid, ProcessLog { program, log }));
    }
    logs.sort_by_key(|&(pid, _)| pid);
    Ok(logs.into_iter().map(|(_, log)| log).collect())
}
