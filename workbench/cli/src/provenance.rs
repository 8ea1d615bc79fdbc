//! Where a run came from: its commit, toolchain and command.

use std::path::Path;

use nurl_wb_measure::git::{self, Head};
use nurl_wb_model::store::RunInfo;

use crate::console;

/// The commit is that of the repository around `folder`, if there is one.
pub fn describe(name: &str, subject: &str, folder: &Path) -> RunInfo {
    let Head { commit, dirty } = git::head(folder).unwrap_or_else(|refusal| {
        console::warning(format!("the run will name no commit: {refusal}"));
        Head::default()
    });
    let command = without_env_values(
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()),
    );
    // The same program with other arguments is another trend.
    let arguments = command.iter().skip_while(|word| *word != "--").skip(1).map(String::as_str);
    RunInfo {
        name: name.to_owned(),
        subject: [subject].into_iter().chain(arguments).collect::<Vec<_>>().join(" "),
        saved_at: RunInfo::now(),
        commit,
        dirty,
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
