//! Works out which checkout a run was made in, so that one from CI finds its source here.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use nurl_wb_model::{Frame, Measurement, is_library_source};
use nurl_wb_reports::Sources;
use rustc_hash::FxHashSet;

use super::{Metric, digest};

/// Enough files to be sure.
const VOTERS: usize = 200;

/// Where a run's source is.
#[derive(Clone, Debug)]
pub struct Checkout {
    pub root: PathBuf,
    pub recorded_in: Option<PathBuf>,
}

impl Checkout {
    pub fn at(root: &Path) -> Self {
        Checkout { root: root.to_owned(), recorded_in: None }
    }

    pub fn sources(&self) -> Sources {
        self.recorded_in.iter().fold(Sources::new(&self.root), Sources::recorded_in)
    }
}

/// The folder that stood where `here` does: the one under which most of the run's files are found.
pub fn recorded_in<'a>(
    measurements: impl IntoIterator<Item = &'a Measurement>,
    here: &Path,
) -> Option<PathBuf> {
    let mut files = BTreeSet::new();
    measurements.into_iter().for_each(|measurement| add_files(measurement, &mut files));
    let files = files.iter().filter(|file| file.starts_with('/') && !is_library_source(file));
    let mut votes = BTreeMap::<Option<&Path>, usize>::new();
    for file in files.map(Path::new).take(VOTERS) {
        let holds =
            |folder: &&Path| file.strip_prefix(folder).is_ok_and(|f| here.join(f).is_file());
        if file.is_file() {
            *votes.entry(None).or_default() += 1;
        } else if let Some(folder) = file.ancestors().skip(1).filter(holds).last() {
            *votes.entry(Some(folder)).or_default() += 1;
        }
    }
    // Staying put comes first in the map, and wins a tie.
    votes.into_iter().rev().max_by_key(|&(_, votes)| votes)?.0.map(Path::to_owned)
}

fn add_files(measurement: &Measurement, files: &mut BTreeSet<String>) {
    let mut add = |frames: &[Frame]| {
        let paths: FxHashSet<&str> =
            frames.iter().filter_map(|frame| frame.file.as_deref()).collect();
        files.extend(paths.into_iter().map(str::to_owned));
    };
    Metric::ALL
        .iter()
        .filter_map(|metric| metric.stored(measurement))
        .for_each(|p| add(p.frames()));
    digest::faults(measurement).iter().for_each(|fault| add(&fault.finding.stack));
    if let Measurement::Coverage(coverage) = measurement {
        files.extend(coverage.files.iter().map(|file| coverage.source_path(file)));
    }
}
