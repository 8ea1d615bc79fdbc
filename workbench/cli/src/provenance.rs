//! Where a run came from: its commit, toolchain and command.

use std::path::Path;

use nurl_wb_model::store::RunInfo;
use nurl_wb_process::Launch;

/// The commit is that of the repository around `folder`, if there is one.
pub fn describe(name: &str, subject: &str, folder: &Path) -> RunInfo {
    let status = [
        "--no-optional-locks",
        "status",
        "--porcelain=v2",
        "--branch",
        "--untracked-files=no",
        "--no-ahead-behind",
    ];
    let status = Launch::new("git")
        .args(status)
        .cwd(folder)
        .run()
        .map(|git| git.stdout.text().into_owned())
        .unwrap_or_default();
    let commit = status
        .lines()
        .find_map(|line| line.strip_prefix("# branch.oid "))
        .filter(|id| *id != "(initial)");
    let command = without_env_values(
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()),
    );
    // The same program with other arguments is another trend.
    let arguments = command.iter().skip_while(|word| *word != "--").skip(1).map(String::as_str);
    RunInfo {
        name: name.to_owned(),
        subject: [subject].into_iter().chain(arguments).collect::<Vec<_>>().join(" "),
        saved_at: RunInfo::now(),
        commit: commit.map(str::to_owned),
        dirty: status.lines().any(|line| !line.starts_with('#')),
        toolchain: concat!("nurl-wb ", env!("CARGO_PKG_VERSION")).to_owned(),
        command,
    }
}

/// `--env` is how a program is given a token, and saved runs get passed around.
fn without_env_values(words: impl Iterator<Item = String>) -> Vec<String> {
    let hidden =
        |assignment: &str| format!("{}=...", assignment.split('=').next().unwrap_or_default());
    let mut command: Vec<String> = Vec::new();
    for word in words {
        command.push(match word.strip_prefix("--env=") {
            Some(assignment) => format!("--env={}", hidden(assignment)),
            None if command.last().is_some_and(|last| last == "--env") => hidden(&word),
            None => word,
        });
    }
    command
}
