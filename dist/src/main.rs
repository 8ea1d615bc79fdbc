//! `nurl-dist SHARE` writes what the tarball holds beside the binaries into the folder SHARE.

mod notices;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap_complete::Shell;

fn main() -> anyhow::Result<()> {
    let share = PathBuf::from(std::env::args_os().nth(1).context("usage: nurl-dist SHARE")?);
    let pages = share.join("man/man1");
    fs::create_dir_all(&pages)?;
    for command in [nurl_cli::nurl_command(), nurl_cli::nurlc_command(), nurl_wb_cli::command()] {
        write_completions(command.clone(), &share)?;
        clap_mangen::generate_to(command, &pages)?;
    }
    write(&share.join("doc/nurl/THIRD-PARTY"), notices::of_linked_crates()?.as_bytes())
}

/// Each goes where its shell looks, under a prefix such as `/usr/local`.
fn write_completions(mut command: clap::Command, share: &Path) -> anyhow::Result<()> {
    let name = command.get_name().to_owned();
    for (shell, path) in [
        (Shell::Bash, format!("bash-completion/completions/{name}")),
        (Shell::Zsh, format!("zsh/site-functions/_{name}")),
        (Shell::Fish, format!("fish/vendor_completions.d/{name}.fish")),
    ] {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut command, &name, &mut script);
        write(&share.join(path), &script)?;
    }
    Ok(())
}

fn write(path: &Path, contents: &[u8]) -> anyhow::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    fs::write(path, contents).with_context(|| path.display().to_string())
}
