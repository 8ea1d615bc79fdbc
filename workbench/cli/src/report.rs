//! `nurl-wb report`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use nurl_wb_measure::coverage::{self, ReadOptions};
use nurl_wb_measure::report::{self, Step};
use nurl_wb_measure::{ProgramOutput, Target};
use nurl_wb_model::report::{Report, Topic};
use nurl_wb_model::store::{self, RunFile, RunInfo, Store};
use nurl_wb_model::{Outcome, units};
use nurl_wb_reports::text::{self, BOLD};
use nurl_wb_reports::{Sources, history, html, json, report as view};

use crate::console::{self, Console};
use crate::destination::Destination;
use crate::outputs::{self, CiArgs, OutputArgs};
use crate::target_args::TargetArgs;
use crate::{losses, provenance};

const COVERAGE: &str = "Coverage";
const LONGEST_TITLE: usize = 160;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "TARGET may also be a saved report, @NAME or its JSON, to draw its page again."
)]
pub struct Args {
    /// The folder for index.html and report.json
    #[arg(short, long, value_name = "DIR", default_value = "nurl-wb-report")]
    out: PathBuf,
    /// Leave these sections out
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = topic())]
    skip: Vec<Topic>,
    /// Count only the files that match
    #[arg(long, value_name = "GLOB", help_heading = COVERAGE)]
    include: Vec<String>,
    /// Leave out the files that match
    #[arg(long, value_name = "GLOB", help_heading = COVERAGE)]
    exclude: Vec<String>,
    /// Count only the lines changed since the work tree parted from this git revision
    #[arg(long, value_name = "REV", help_heading = COVERAGE)]
    diff: Option<String>,
    /// Count the objects in this folder that never ran, too
    #[arg(long, value_name = "DIR", help_heading = COVERAGE)]
    objects: Option<PathBuf>,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    ci: CiArgs,
}

fn topic() -> impl TypedValueParser<Value = Topic> {
    let by_name = |name: String| {
        Topic::ALL.into_iter().find(|topic| topic.name() == name).ok_or("no such section")
    };
    PossibleValuesParser::new(Topic::ALL.map(Topic::name)).try_map(by_name)
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    if store::is_reference(&args.target.target) {
        return args.draw_again();
    }
    let started = Instant::now();
    args.output.check_store(&Store::here())?;
    let files = ["index.html", "report.json"].map(|name| args.file(name));
    let (mut target, console) = args.target.open(files.iter().chain(args.destinations()))?;
    target.options.output = ProgramOutput::Hidden;

    let measured = report::report(&target, &args.options(), &mut show_progress);
    console::status("");
    let report = args.ci.guard(&target.name, "report", measured)?;

    let name = args.output.save.as_ref().map(|name| name.as_str());
    let run = provenance::describe(name.unwrap_or_default(), &target.name, Path::new("."));
    if name.is_some() {
        losses::note(outputs::save(&Store::here(), &report, &run));
    }
    let title = command_line(&target);
    let (page, ()) = rayon::join(
        || args.present(&report, &title, Some(&run), console),
        || outputs::write(&files[1], |out| json::write(out, &report)),
    );
    let (runs, time) = (units::plural(report.runs, "run"), units::duration(started.elapsed()));
    console.print(format!("\n{runs}, one after another, in {time}. {page}\n"));
    Ok(report.verdict)
}

impl Args {
    fn draw_again(&self) -> anyhow::Result<Outcome> {
        let file = RunFile::open(&self.target.target)?;
        let page = self.file("index.html");
        let outputs = [&page].into_iter().chain(self.destinations());
        let console = Console::open(outputs, std::slice::from_ref(&file.path))?;
        let report: Report = file.parse()?;
        let title = file.run.as_ref().map_or(&report.target, |run| &run.subject);
        let page = self.present(&report, title, file.run.as_ref(), console);
        console.print(format!("\n{page}\n"));
        Ok(report.verdict)
    }

    /// Writes every output, and returns a sentence on where the page is.
    fn present(
        &self,
        report: &Report,
        title: &str,
        run: Option<&RunInfo>,
        console: Console,
    ) -> String {
        let (sources, title) = (Sources::default(), text::shortened(title, LONGEST_TITLE));
        let (mut sections, checks) = (view::sections(report, &sources), report::checks(report));
        console.print(view::text(&title, report, &sections, &checks, &sources));
        if let Some(run) = run.filter(|run| !run.name.is_empty()) {
            sections.extend(losses::note(history::of_name(&Store::here(), &run.name)).flatten());
        }
        let about = run.map(history::origin).unwrap_or_default();
        outputs::write(&self.output.json, |out| json::write(out, report));
        self.ci.write(&checks);
        let index = self.out.join("index.html");
        let written =
            losses::note(html::page_about(&title, &about, &sections, &sources)).and_then(|page| {
                outputs::write(&self.output.html, |out| out.write_all(page.as_bytes()));
                losses::note(Destination::Path(index.clone()).write_bytes(page))
            });
        match written {
            Some(()) => format!("The whole report is {}", text::paint(BOLD, index.display())),
            None => "The page could not be written.".to_owned(),
        }
    }

    fn options(&self) -> report::Options {
        let (include, exclude) = (self.include.clone(), self.exclude.clone());
        let coverage = coverage::Options {
            read: ReadOptions { include, exclude, ..ReadOptions::default() },
            objects: self.objects.clone(),
            changed_since: self.diff.clone(),
            work: None,
        };
        report::Options { skip: self.skip.clone(), coverage }
    }

    fn file(&self, name: &str) -> Option<Destination> {
        Some(Destination::Path(self.out.join(name)))
    }

    fn destinations(&self) -> impl Iterator<Item = &Option<Destination>> {
        self.output.destinations().chain(self.ci.destinations())
    }
}

fn command_line(target: &Target) -> String {
    let args = target.options.args.iter().map(|arg| format!(" {}", arg.display()));
    args.fold(target.name.clone(), |title, arg| title + &arg)
}

/// A log gets a line where a terminal gets one that is replaced.
fn show_progress(step: Step) {
    if console::has_status_line() {
        // The program's prompt is hidden with the rest of its output.
        let may_wait =
            matches!(step, Step::Measuring { number: 1, .. }) && std::io::stdin().is_terminal();
        let hint = if may_wait { " (if it waits for input, give --stdin FILE)" } else { "" };
        console::status(format!("{step}{hint}"));
    } else if !matches!(step, Step::Building { done: 1.., .. }) {
        console::note(step);
    }
}
