//! The licences of the crates inside the binaries, which ask to be passed on with them.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use serde_json::Value;
use walkdir::WalkDir;

const NOTICE_NAMES: [&str; 4] = ["LICEN", "COPYING", "COPYRIGHT", "NOTICE"];

pub fn of_linked_crates() -> anyhow::Result<String> {
    // The metadata has the folders, but also the tests' crates and the unused optional ones.
    let tree = cargo("tree --locked --package nurl --edges normal,no-proc-macro --prefix none")?;
    let linked: BTreeSet<_> = tree.lines().map(|line| line.trim_end_matches(" (*)")).collect();
    let metadata = cargo("metadata --locked --format-version 1 --filter-platform host-tuple")?;
    let metadata: Value = serde_json::from_str(&metadata)?;

    let mut text = String::from("These crates are part of nurl, nurlc and nurl-wb, unchanged.\n");
    for package in metadata["packages"].as_array().context("cargo listed no packages")? {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        let (name, version) = (field("name"), field("version"));
        // Our own crates are not found, since their lines end in a path.
        if !linked.contains(format!("{name} v{version}").as_str()) {
            continue;
        }
        writeln!(text, "\n==== {name} {version}: {}", field("license"))?;
        writeln!(text, "Source: https://crates.io/crates/{name}/{version}")?;
        // Some crates are published without their licence file.
        for author in package["authors"].as_array().into_iter().flatten() {
            writeln!(text, "Author: {}", author.as_str().unwrap_or_default())?;
        }
        text += &notices_in(&Path::new(field("manifest_path")).with_file_name(""))?;
    }
    Ok(text)
}

/// At any depth, since a crate may carry another project's code.
fn notices_in(folder: &Path) -> anyhow::Result<String> {
    let mut text = String::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_uppercase();
        if entry.path().is_file() && NOTICE_NAMES.iter().any(|start| name.starts_with(start)) {
            write!(text, "\n{}", fs::read_to_string(entry.path())?)?;
        }
    }
    Ok(text)
}

fn cargo(arguments: &str) -> anyhow::Result<String> {
    let mut command = Command::new(env!("CARGO"));
    let output = command.args(arguments.split(' ')).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "`cargo {arguments}` failed");
    Ok(String::from_utf8(output.stdout)?)
}
