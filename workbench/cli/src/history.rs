//! `nurl-wb history`

use anyhow::bail;
use nurl_wb_model::history::History;
use nurl_wb_model::store::{RunName, Store};
use nurl_wb_model::{Outcome, units};
use nurl_wb_reports::{Sources, history, html, json};

use crate::console::{self, Console};
use crate::destination::Destination;
use crate::outputs::{self, HEADING};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only the runs saved under this name
    name: Option<RunName>,
    /// How many of the newest runs to read
    #[arg(long, value_name = "N", default_value = "200")]
    limit: std::num::NonZeroUsize,
    /// Delete old runs that were saved without --save, but for each commit's newest
    #[arg(long, conflicts_with_all = ["json", "html", "limit"])]
    prune: bool,
    /// How many of each target's newest runs --prune keeps
    #[arg(long, value_name = "N", default_value_t = Store::USUALLY_KEPT, requires = "prune")]
    keep: usize,
    /// Write the runs and trends as JSON
    #[arg(long, value_name = "PATH", help_heading = HEADING)]
    json: Option<Destination>,
    /// Write a page with a plot of each trend
    #[arg(long, value_name = "PATH", help_heading = HEADING)]
    html: Option<Destination>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let store = Store::here();
    let console = Console::open([&args.json, &args.html], &store.paths()?)?;
    let name = args.name.as_ref().map(RunName::as_str);
    if args.prune {
        let (runs, bytes) = store.prune(name, args.keep)?;
        let (runs, size) = (units::plural(runs, "run"), units::bytes(bytes));
        console.print(format!("deleted {runs} ({size})\n"));
        return Ok(Outcome::Pass);
    }
    let history = History::read(&store, name, args.limit.get())?;
    history
        .skipped
        .iter()
        .for_each(|cause| console::warning(format!("skipped a damaged run: {cause}")));
    if history.runs.is_empty() {
        let named = args.name.map(|name| format!(" as @{}", name.as_str())).unwrap_or_default();
        bail!(
            "no run is saved{named} in {}; add --save NAME to a command, or run `nurl-wb gate`",
            store.folder().display()
        );
    }
    console.print(history::text(&history));
    outputs::write(&args.json, |out| json::write(out, &history));
    outputs::write_text(&args.html, || {
        html::page("History", &history::sections(&history)?, &Sources::default())
    });
    Ok(Outcome::Pass)
}
