//! The options that the coverage commands share.

use std::path::PathBuf;

use clap::Args;
use nurl_wb_measure::coverage::{BranchOptions, Gate, Options, Percent, ReadOptions};

use crate::destination::Destination;
use crate::outputs::{self, CiArgs, OutputArgs};

const COUNTING: &str = "What is counted";
const JUDGING: &str = "What is shown and judged";

#[derive(Debug, Args)]
#[command(next_help_heading = COUNTING)]
pub struct SourceArgs {
    /// Report only the files that match
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// Leave out the files that match
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// The project's root: paths are shown from there, and sources looked for there
    #[arg(long, value_name = "DIR")]
    source_dir: Option<PathBuf>,
    /// Read the sources that were compiled under FROM from TO
    #[arg(long, value_name = "FROM=TO", value_parser = mapping)]
    path_map: Vec<(PathBuf, PathBuf)>,
}

#[derive(Debug, Args)]
pub struct ReportArgs {
    #[command(flatten)]
    sources: SourceArgs,
    /// Report system headers and libraries too
    #[arg(long, help_heading = COUNTING)]
    all: bool,
    /// Count only the lines changed since the work tree parted from this git revision
    #[arg(long, value_name = "REV", help_heading = COUNTING)]
    diff: Option<String>,
    /// Leave out the branches that exist only because a call may throw (gcc)
    #[arg(long, help_heading = COUNTING)]
    no_exception_branches: bool,
    /// Count each instance of a template or generic on its own
    #[arg(long, help_heading = COUNTING)]
    per_instance: bool,
    /// Ignore LCOV_EXCL and GCOVR_EXCL markers
    #[arg(long, help_heading = COUNTING)]
    no_markers: bool,

    /// Show the source of what did not run
    #[arg(long, help_heading = JUDGING)]
    pub uncovered: bool,
    /// Print no table
    #[arg(long, short, help_heading = JUDGING)]
    pub quiet: bool,
    /// Fail when fewer lines ran
    #[arg(long, value_name = "PERCENT", help_heading = JUDGING)]
    fail_under: Option<Percent>,
    /// Fail when fewer branches were taken
    #[arg(long, value_name = "PERCENT", help_heading = JUDGING)]
    fail_under_branches: Option<Percent>,
    /// Fail when fewer functions were called
    #[arg(long, value_name = "PERCENT", help_heading = JUDGING)]
    fail_under_functions: Option<Percent>,
    /// Judge what could be read, even where some input could not
    #[arg(long, help_heading = JUDGING)]
    pub keep_going: bool,

    /// Write an lcov tracefile
    #[arg(long, value_name = "PATH", help_heading = outputs::HEADING)]
    pub lcov: Option<Destination>,
    /// Write Cobertura XML
    #[arg(long, value_name = "PATH", help_heading = outputs::HEADING)]
    pub cobertura: Option<Destination>,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub ci: CiArgs,
}

impl SourceArgs {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            include: self.include.clone(),
            exclude: self.exclude.clone(),
            source_dir: self.source_dir.clone(),
            path_map: self.path_map.clone(),
            ..ReadOptions::default()
        }
    }
}

impl ReportArgs {
    pub fn options(&self) -> Options {
        let read = ReadOptions {
            all: self.all,
            ignore_markers: self.no_markers,
            branches: BranchOptions {
                without_exceptions: self.no_exception_branches,
                per_instance: self.per_instance,
            },
            ..self.sources.options()
        };
        Options { read, changed_since: self.diff.clone(), ..Options::default() }
    }

    pub fn gate(&self) -> Gate {
        Gate {
            lines: self.fail_under,
            branches: self.fail_under_branches,
            functions: self.fail_under_functions,
            keep_going: self.keep_going,
        }
    }

    pub fn destinations(&self) -> impl Iterator<Item = &Option<Destination>> {
        self.output
            .destinations()
            .chain(self.ci.destinations())
            .chain([&self.lcov, &self.cobertura])
    }
}

fn mapping(text: &str) -> Result<(PathBuf, PathBuf), &'static str> {
    let (from, to) =
        text.split_once('=').filter(|(from, _)| !from.is_empty()).ok_or("expected FROM=TO")?;
    Ok((from.into(), to.into()))
}
