//! `nurl cache`.

use clap::{Args, Subcommand};
use nurl_driver::{BuildError, Cache, CacheKind};

use crate::terminal;

#[derive(Args)]
pub struct CacheCommand {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Say where the cache is, and what it holds (the default)
    Show,
    /// Remove every entry
    #[command(alias = "clean")]
    Clear,
}

fn mebibytes(bytes: u64) -> String {
    format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))
}

fn label(kind: CacheKind) -> &'static str {
    match kind {
        CacheKind::Build => "whole builds",
        CacheKind::Part => "parts",
        CacheKind::Library => "library code",
        CacheKind::Probe => "toolchain probes",
    }
}

impl CacheCommand {
    pub fn run(self) -> Result<(), BuildError> {
        let cache = Cache::from_env()?;
        let Some(folder) = cache.folder() else {
            return terminal::print("There is no cache: neither HOME nor NURL_CACHE_DIR is set.\n");
        };
        let usage = CacheKind::ALL.map(|kind| (label(kind), cache.usage(kind)));
        let total = usage.iter().fold((0, 0), |sum, (_, kind)| (sum.0 + kind.0, sum.1 + kind.1));
        if let Some(Action::Clear) = self.action {
            cache.clear()?;
            return terminal::print(&format!(
                "Freed {} in {}\n",
                mebibytes(total.1),
                folder.display()
            ));
        }
        let mut text = format!("{}\n{:18}{:>8}{:>13}\n", folder.display(), "", "entries", "size");
        for (label, (entries, bytes)) in usage.into_iter().chain([("total", total)]) {
            text += &format!("{label:18}{entries:8}{:>13}\n", mebibytes(bytes));
        }
        text += &match cache.limit_bytes() {
            Some(limit) => format!("{:26}{:>13}\n", "limit", mebibytes(limit)),
            None => "Builds do not use it, since NURL_CACHE is 0.\n".into(),
        };
        text.extend(cache.obstacle().map(|cause| format!("Builds cannot write to it: {cause}\n")));
        terminal::print(&text)
    }
}
