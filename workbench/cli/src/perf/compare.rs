//! `perf compare`.

use std::path::{Path, PathBuf};

use clap::Args;
use nurl_wb_measure::perf::{self, CompareOptions, Revision, Side, SplitOptions};
use nurl_wb_measure::{MeasureError, ProgramOutput, RunOptions, Target};
use nurl_wb_model::perf::{Comparison, Count};
use nurl_wb_model::store::{self, Store};
use nurl_wb_model::{Outcome, Verdict};
use nurl_wb_reports::perf::{chart, compare_markdown, compare_section, compare_text, differential};
use nurl_wb_reports::{Sources, text};

use super::CounterArgs;
use super::exports::ExportArgs;
use crate::console::{self, Console};
use crate::destination::Destination;
use crate::outputs::{self, CiArgs, HEADING, OutputArgs};
use crate::target_args::RunArgs;
use crate::usage::percent;

pub const EXAMPLES: &str = "Examples:
  nurl-wb perf compare main.nu                       one module against several parts
  nurl-wb perf compare ./old ./new -- input.txt      two programs
  nurl-wb perf compare @release ./new                a saved `perf count` against a program
  nurl-wb perf compare main.nu --base-flags -O1 --head-flags -O3
  nurl-wb perf compare build/app --base-rev main --build make --fail-over 0.5

--flamegraph draws the difference; --folded, --callgrind and --pprof hold the head.";

const GATE: &str = "instructions";
const USUAL_SWEEP: [usize; 4] = [2, 4, 8, 16];
const NOT_A_SPLIT: [&str; 4] = ["head", "base_rev", "base_flags", "head_flags"];

#[derive(Debug, Args)]
pub struct CompareArgs {
    /// A .nu file, an executable or a saved run
    base: PathBuf,
    /// What to compare it with; without one, BASE is built in two ways
    head: Option<PathBuf>,
    /// Fail when head runs more than this many percent more instructions than base
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    fail_over: Option<f64>,
    /// Split a NURL program into this many parts [default: as `nurl` would, or else 4]
    #[arg(long, value_name = "N", value_parser = parts, conflicts_with_all = NOT_A_SPLIT)]
    parts: Option<usize>,
    /// Also count it in each of these numbers of parts
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = parts, conflicts_with_all = NOT_A_SPLIT)]
    sweep: Vec<usize>,
    /// Build base with these flags of `nurl`
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, conflicts_with = "head")]
    base_flags: Option<String>,
    /// Build head with these flags of `nurl`
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, conflicts_with = "head")]
    head_flags: Option<String>,
    /// Take base from this git revision, and head from the working tree
    #[arg(long, value_name = "REV", conflicts_with = "head")]
    base_rev: Option<String>,
    /// The shell command that makes the target, run in a copy of each tree
    #[arg(long, value_name = "COMMAND", requires = "base_rev")]
    build: Option<String>,
    #[command(flatten)]
    counter: CounterArgs,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    exports: ExportArgs,
    /// Write a chart of instructions and build time against parts, as SVG [sweep: 2,4,8,16]
    #[arg(long, value_name = "PATH", help_heading = HEADING, conflicts_with_all = NOT_A_SPLIT)]
    chart: Option<Destination>,
    #[command(flatten)]
    ci: CiArgs,
}

/// What a word on the command line names.
enum Operand {
    Saved(Box<Count>),
    Target(Box<Target>),
}

impl CompareArgs {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let words: Vec<&PathBuf> = [&self.base].into_iter().chain(&self.head).collect();
        let subject = words[words.len() - 1].to_string_lossy();
        // With --base-rev, the target may be something that only the build makes.
        let operands =
            words.iter().filter(|_| self.base_rev.is_none()).map(|word| self.operand(word));
        let operands = operands.collect::<anyhow::Result<Vec<_>>>()?;
        let shell = self.run.target(Path::new("/bin/sh"))?;
        let mut inputs: Vec<PathBuf> =
            words.iter().copied().cloned().chain(shell.inputs()).collect();
        inputs.extend(
            operands.iter().filter_map(Operand::target).map(|target| target.path().to_owned()),
        );
        let outputs = self
            .output
            .destinations()
            .chain(self.exports.destinations())
            .chain(self.ci.destinations());
        let console = Console::open(outputs.chain([&self.chart]), &inputs)?;

        self.output.check_store(&Store::here())?;
        let mut comparison = self.ci.guard(&subject, GATE, self.measure(operands))?;
        let check = comparison.check(&subject, GATE, self.fail_over.unwrap_or(f64::INFINITY));
        comparison.fail_over_percent = self.fail_over;
        comparison.verdict =
            self.fail_over.map(|_| Verdict::pass_if(check.outcome == Outcome::Pass));
        console.print(compare_text(&comparison, self.exports.top, &Sources::default()));
        if let Some(limit) = self.fail_over {
            console.print(format!(
                "\n{} {} against a limit of +{limit}%\n",
                text::outcome(check.outcome),
                comparison.percent_text()
            ));
        }
        rayon::join(
            || {
                self.output
                    .write(&subject, &comparison, |sources| compare_section(&comparison, sources))
            },
            || {
                self.exports.write(&comparison.head.breakdown.profile, &subject, || {
                    differential::svg(&comparison)
                })
            },
        );
        outputs::write_text(&self.chart, || chart::svg(&comparison.sweep));
        Ok(self
            .ci
            .write_with_markdown(&[check], |_| compare_markdown(&comparison, self.exports.top)))
    }

    fn operand(&self, word: &Path) -> anyhow::Result<Operand> {
        Ok(if store::is_reference(word) {
            let count: Count = store::load(word)?;
            let target = format!("{} ({})", count.target, word.display());
            // Its build may have come from the cache.
            Operand::Saved(Count { target, build_seconds: None, ..count }.into())
        } else {
            Operand::Target(self.run.target(word)?.into())
        })
    }

    fn measure(&self, operands: Vec<Operand>) -> Result<Comparison, MeasureError> {
        let counter = self.counter.asked();
        let options = CompareOptions { counter };
        let flags =
            [&self.base_flags, &self.head_flags].map(|flags| flags.as_deref().unwrap_or_default());
        let first = operands.iter().find_map(Operand::target).cloned();
        if first.is_some() {
            console::note(perf::RUNS_OF_A_COMPARISON);
        }
        match (&self.base_rev, <[Operand; 2]>::try_from(operands), &first) {
            (Some(name), ..) => {
                let output =
                    if self.run.hide_output { ProgramOutput::Hidden } else { ProgramOutput::Live };
                perf::compare_revision(
                    &self.base,
                    RunOptions { output, ..self.run.options() },
                    &Revision { name, build: self.build.as_deref(), flags },
                    &options,
                    &|step| console::note(step),
                )
            }
            (None, Ok([base, head]), _) => {
                perf::compare(base.into_side()?, head.into_side()?, &options)
            }
            (None, Err(_), Some(target))
                if self.base_flags.is_some() || self.head_flags.is_some() =>
            {
                perf::compare_flags(target, flags, &options)
            }
            (None, Err(_), Some(target)) => {
                let sweep = if self.sweep.is_empty() && self.chart.is_some() {
                    USUAL_SWEEP.into()
                } else {
                    self.sweep.clone()
                };
                if !sweep.is_empty() {
                    console::note(format!(
                        "and counting up to {} more builds for the sweep",
                        sweep.len()
                    ));
                }
                perf::compare_split(
                    target,
                    &SplitOptions { counter, parts: self.parts, sweep, timed: true },
                )
            }
            (None, Err(_), None) => Err(MeasureError::NotApplicable(
                "a saved run needs a second run or a program to be compared with".into(),
            )),
        }
    }
}

impl Operand {
    fn target(&self) -> Option<&Target> {
        match self {
            Operand::Saved(_) => None,
            Operand::Target(target) => Some(target),
        }
    }

    fn into_side(self) -> Result<Side, MeasureError> {
        match self {
            Operand::Saved(count) => Ok(Side::Saved(count)),
            Operand::Target(target) => Side::build(&target),
        }
    }
}

fn parts(text: &str) -> Result<usize, &'static str> {
    text.parse()
        .ok()
        .filter(|parts| (1..=256).contains(parts))
        .ok_or("expected a number from 1 to 256")
}
