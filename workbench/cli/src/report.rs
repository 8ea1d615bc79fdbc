//! `nurl-wb report`

use std::path::PathBuf;
use std::time::Instant;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use nurl_wb_measure::ProgramOutput;
use nurl_wb_measure::report::{self, Step};
use nurl_wb_model::report::Topic;
use nurl_wb_model::{Outcome, units};
use nurl_wb_reports::text::{self, BOLD};
use nurl_wb_reports::{Sources, html, json, report as view};

use crate::console;
use crate::destination::Destination;
use crate::outputs::{self, CiArgs, OutputArgs};
use crate::target_args::TargetArgs;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder for index.html and report.json
    #[arg(short, long, value_name = "DIR", default_value = "nurl-wb-report")]
    out: PathBuf,
    /// Leave these sections out
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = topic())]
    skip: Vec<Topic>,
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
    let started = Instant::now();
    let [page_file, json_file] =
        ["index.html", "report.json"].map(|name| Some(Destination::Path(args.out.join(name))));
    let destinations = [&page_file, &json_file]
        .into_iter()
        .chain(args.output.destinations())
        .chain(args.ci.destinations());
    let (mut target, console) = args.target.open(destinations)?;
    target.options.output = ProgramOutput::Hidden;

    console::note(format!(
        "running {} once or more for each measurement, one run after another",
        target.name
    ));
    let measured = report::report(&target, &args.skip, &mut show_progress);
    console::status("");
    let report = args.ci.guard(&target.name, "report", measured)?;

    let sources = Sources::default();
    let (sections, checks) = (view::sections(&report, &sources), report::checks(&report));
    let title = command_line(&target);
    let page = html::page(&title, &sections, &sources)?;
    let printed = console.print(view::text(&title, &report, &sections, &checks, &sources));
    for destination in [&json_file, &args.output.json].into_iter().flatten() {
        destination.write(|out| json::write(out, &report))?;
    }
    for destination in [&page_file, &args.output.html].into_iter().flatten() {
        destination.write_bytes(&page)?;
    }
    args.output.save.iter().try_for_each(|name| outputs::save(name, &target.name, &report))?;
    args.ci.write(&checks)?;

    let (runs, time) = (units::plural(report.runs, "run"), units::duration(started.elapsed()));
    let place = text::paint(BOLD, args.out.join("index.html").display());
    printed.and(console.print(format!("\n{runs} in {time}. The whole report is {place}\n")))?;
    Ok(report.verdict)
}

fn command_line(target: &nurl_wb_measure::Target) -> String {
    let args = target.options.args.iter().map(|arg| format!(" {}", arg.display()));
    text::shortened(&args.fold(target.name.clone(), |title, arg| title + &arg), 160).into_owned()
}

fn show_progress(step: Step) {
    console::status(match step {
        Step::Building(count) => {
            format!("making {} side by side", units::plural(count as u64, "build"))
        }
        Step::Measuring(topic) => format!("measuring: {}", topic.title().to_lowercase()),
    });
}
