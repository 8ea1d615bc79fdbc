//! Runs programs, each with a fresh place for its counts, and merges what they wrote.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf, absolute};
use std::time::SystemTime;

use nurl_driver::BuildOptions;
use nurl_wb_coverage::{Inputs, ReadError};
use nurl_wb_model::coverage::{Coverage, Problem};
use nurl_wb_process::{Exit, Finished, check_room};
use rayon::prelude::*;

use super::{Error, Options, changes, included_nurl_files, only};
use crate::{Executable, MeasureError, Mode, Target};

pub(crate) const RUST_ADVICE: &str =
    "for Rust, give `nurl-wb coverage report` the file from `cargo llvm-cov --lcov`";

/// Runs the targets one after another. A program that fails is listed in [`Coverage::failures`].
pub fn run(targets: &[Target], options: &Options) -> Result<Coverage, MeasureError> {
    measure(targets, options, |jobs| {
        if jobs.len() > 1 {
            jobs.iter().try_for_each(|job| job.target.repeat_input())?;
        }
        let mut parts = jobs.iter().map(Job::measure);
        parts.try_fold(Coverage::default(), |all, part| Ok(merged(all, part?)))
    })
}

/// Builds and runs the tests side by side.
pub fn run_tests(tests: &[Target], options: &Options) -> Result<Coverage, MeasureError> {
    measure(tests, options, |jobs| {
        let parts = jobs.par_iter().with_max_len(1).map(Job::measure);
        let mut coverage =
            parts.try_reduce(Coverage::default, |all, part| Ok(merged(all, part)))?;
        // The tests of one file fail to build together.
        coverage.unreadable.dedup();
        Ok(coverage)
    })
}

fn measure(
    targets: &[Target],
    options: &Options,
    run_all: impl FnOnce(&[Job]) -> Result<Coverage, MeasureError>,
) -> Result<Coverage, MeasureError> {
    changes::narrowed(options, || {
        let coverage = run_all(&plan(targets, options)?)?;
        if coverage.files.is_empty() {
            let error = match coverage.unreadable.is_empty() {
                true => ReadError::NothingSelected,
                false => ReadError::NothingUsable(coverage.unreadable),
            };
            return Err(error.into());
        }
        Ok(coverage)
    })
}

fn merged(mut all: Coverage, part: Coverage) -> Coverage {
    all.merge(part);
    all
}

struct Job<'a> {
    target: &'a Target,
    options: &'a Options,
    build: BuildOptions,
    /// Under `--work`: the path of its executable, and the start of its other files' paths.
    kept_at: Option<PathBuf>,
    is_one_of_many: bool,
}

fn plan<'a>(targets: &'a [Target], options: &'a Options) -> Result<Vec<Job<'a>>, MeasureError> {
    let work = options.work.as_deref().map(|work| {
        fs::create_dir_all(work)
            .and_then(|()| absolute(work))
            .map_err(MeasureError::io("make", work))
    });
    let work = work.transpose()?;
    let has_nurl = targets.iter().any(Target::is_nurl);
    let included = if has_nurl { included_nurl_files(&options.read)? } else { Vec::new() };
    let first_program = targets.iter().find(|target| target.is_nurl()).map(Target::path);
    let mut taken = BTreeSet::new();
    let job = |target: &'a Target| {
        // One build is enough to list them.
        let coverage_sources =
            if Some(target.path()) == first_program { included.clone() } else { Vec::new() };
        let kept_at = work.as_ref().map(|work| {
            let stem =
                target.path().file_stem().unwrap_or_default().to_string_lossy().replace('.', "-");
            let mut names = [stem.clone()].into_iter().chain((2..).map(|n| format!("{stem}-{n}")));
            work.join(names.find(|name| taken.insert(name.clone())).unwrap_or_default())
        });
        Job {
            target,
            options,
            build: BuildOptions { coverage_sources, ..Mode::Coverage.options() },
            kept_at,
            is_one_of_many: targets.len() > 1,
        }
    };
    Ok(targets.iter().map(job).collect())
}

impl Job<'_> {
    /// Among several, one that yields no counts is named and the rest go on.
    fn measure(&self) -> Result<Coverage, MeasureError> {
        let name = &self.target.name;
        let mut failure = None;
        let mut coverage = match self.count(&mut failure) {
            Ok(coverage) => coverage,
            Err(MeasureError::Coverage(Error::Read(ReadError::NothingSelected))) => {
                Coverage::default()
            }
            Err(error) if self.is_one_of_many => {
                let name = match error {
                    MeasureError::Build { .. } => self.target.path().display().to_string(),
                    _ => name.clone(),
                };
                Coverage { unreadable: vec![Problem::new(name, error)], ..Coverage::default() }
            }
            Err(error) => return Err(error),
        };
        coverage.failures.extend(failure.map(|cause| Problem::new(name, cause)));
        coverage.copies = self.target.copies();
        if self.is_one_of_many {
            coverage.attribute_to_test(name);
        }
        Ok(coverage)
    }

    fn count(&self, failure: &mut Option<String>) -> Result<Coverage, MeasureError> {
        let executable = self.build()?;
        let scratch = crate::scratch()?;
        let counts = self
            .kept_at
            .as_ref()
            .map_or(scratch.plain_path().to_owned(), |at| at.with_extension("counts"));
        empty_of_counts(&counts)?;

        let launch = self.target.launch(&executable)?;
        let start = SystemTime::now();
        let (finished, counts) = only::run(
            launch,
            &counts,
            self.target.options.only.as_ref().filter(|only| !only.implied),
        )?;
        *failure = self.target.check_exit(&finished).err().map(|error| {
            error.to_string().trim_start_matches(&self.target.name).trim_start().to_owned()
        });

        check_room(&counts)?;
        let mut inputs = Inputs::default();
        inputs.add_diverted_counts(&counts)?;
        if inputs.files().next().is_none() {
            return Err(self.no_counts(&finished, failure.as_deref()));
        }
        self.options.objects.iter().try_for_each(|folder| inputs.add_notes(folder))?;
        let missing = self.missing_counts(&finished, inputs.written_in_place(start));
        let coverage = nurl_wb_coverage::read(inputs, &self.options.read);
        if let (Some(kept_at), Some(built)) = (&self.kept_at, &executable.built) {
            built
                .coverage_notes
                .iter()
                .try_for_each(|notes| keep_with_counts(notes, &counts, kept_at))?;
        }
        let mut coverage = coverage?;
        coverage.warnings.extend(missing);
        Ok(coverage)
    }

    /// What the run counted and we do not have.
    fn missing_counts(
        &self,
        finished: &Finished,
        in_place: impl Iterator<Item = PathBuf>,
    ) -> Vec<Problem> {
        const KILLED: &str =
            "a process outlived the program and was killed; its counts may be missing";
        const IN_PLACE: &str = "these counts are left out: a process that was started without \
            GCOV_PREFIX wrote them here (`coverage report` reads them)";
        let killed = finished.leftovers.first().map(|_| Problem::new(&self.target.name, KILLED));
        killed.into_iter().chain(in_place.map(|data| Problem::new(data, IN_PLACE))).collect()
    }

    fn build(&self) -> Result<Executable, MeasureError> {
        let shares_build = self.target.test.as_ref().is_some_and(|test| test.index.is_some());
        let (Some(out), true) = (&self.kept_at, self.target.is_nurl() && !shares_build) else {
            return self.target.build_with(&self.build);
        };
        let path = self.target.path();
        let built = nurl_driver::build(path, out, &self.build)
            .map_err(|cause| MeasureError::Build { path: path.to_owned(), cause: cause.into() })?;
        Ok(Executable { path: built.executable.clone(), built: Some(built.into()) })
    }

    fn no_counts(&self, finished: &Finished, failure: Option<&str>) -> MeasureError {
        let name = &self.target.name;
        let advice = if !matches!(finished.exit, Exit::Code(_)) {
            "they are written only when a program exits"
        } else if !finished.leftovers.is_empty() {
            "they are written only when a program exits, and a process that outlived it was killed"
        } else if self.target.is_nurl() {
            "a signal or _exit ended it first"
        } else if self.target.program.is_rust() {
            RUST_ADVICE
        } else {
            "it has to be built with --coverage, and to end without a signal or _exit"
        };
        let ending = failure.map(|failure| format!("\n{name} {failure}")).unwrap_or_default();
        MeasureError::NotApplicable(format!("{name} wrote no coverage counts: {advice}{ending}"))
    }
}

/// A program adds to the counts that it finds, so those of an earlier run have to go.
fn empty_of_counts(folder: &Path) -> Result<(), MeasureError> {
    fs::create_dir_all(folder).map_err(MeasureError::io("make", folder))?;
    let files = nurl_wb_coverage::files_under(folder)?;
    let mut counts = files.iter().filter(|file| file.extension().is_some_and(|e| e == "gcda"));
    counts.try_for_each(|file| fs::remove_file(file).map_err(MeasureError::io("remove", file)))
}

/// Puts the notes and the counts side by side, where gcov looks for them.
fn keep_with_counts(notes: &Path, prefix: &Path, kept_at: &Path) -> Result<(), MeasureError> {
    let (counts, kept_notes) = (notes.with_extension("gcda"), kept_at.with_extension("gcno"));
    if notes != kept_notes {
        fs::copy(notes, &kept_notes).map_err(MeasureError::io("keep", notes))?;
    }
    let diverted = prefix.join(counts.strip_prefix("/").unwrap_or(&counts));
    fs::rename(&diverted, kept_at.with_extension("gcda"))
        .map_err(MeasureError::io("keep", diverted))
}
