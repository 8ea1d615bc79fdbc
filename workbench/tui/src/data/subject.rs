//! A row of the list of targets: something to run, or a saved run.

use std::path::PathBuf;
use std::sync::Arc;

use nurl_wb_gates::config::{Gate, MemoryGate, Parsed, TargetConfig};
use nurl_wb_model::memory::ByteSize;
use nurl_wb_model::report::Topic;
use nurl_wb_reports::Sources;

use super::{Checkout, Layer, Loaded, Place, Results, Texts, Weights};
use crate::Runnable;
use crate::job::Mode;

pub struct Subject {
    /// What its saved runs call it.
    pub name: String,
    /// None for a saved run.
    pub runnable: Option<Runnable>,
    /// Its `program` in `nurl-wb.toml`, or its own path.
    pub program: Option<String>,
    /// Each with its line in `nurl-wb.toml`.
    pub gates: Vec<(&'static str, u32)>,
    pub budget_bytes: Option<u64>,
    pub has_build_command: bool,
    pub checkout: Checkout,
    pub sources: Arc<Sources>,
    pub texts: Texts,
    pub results: Results,
    /// New runs that wait to be read.
    pub pending: Vec<PathBuf>,
    pub is_loading: bool,
    /// Its saved runs have been asked for.
    pub is_restored: bool,
    pub failure: Option<Failure>,
    /// What the comparison shows instead of the split build. Without a head, that is `results`.
    pub sides: Option<(Side, Option<Side>)>,
}

#[derive(Clone)]
pub struct Side {
    pub name: String,
    pub profiles: Vec<Arc<Weights>>,
}

/// Why the last job gave no result.
pub struct Failure {
    pub text: String,
    /// The first error that names a line.
    pub first: Option<(Place, String)>,
}

impl Subject {
    pub fn new(name: String, checkout: Checkout) -> Self {
        Subject {
            name,
            runnable: None,
            program: None,
            gates: Vec::new(),
            budget_bytes: None,
            has_build_command: false,
            sources: checkout.sources().into(),
            checkout,
            texts: Texts::default(),
            results: Results::default(),
            pending: Vec::new(),
            is_loading: false,
            is_restored: false,
            failure: None,
            sides: None,
        }
    }

    pub fn runnable(runnable: Runnable, checkout: Checkout) -> Self {
        let (name, program) = match &runnable {
            Runnable::Configured(name) => (name.clone(), None),
            Runnable::Program { path, args } => {
                let path = path.display().to_string();
                let args = args.iter().map(|arg| format!(" {}", arg.display()));
                (args.fold(path.clone(), |name, arg| name + &arg), Some(path))
            }
        };
        Subject { runnable: Some(runnable), program, ..Subject::new(name, checkout) }
    }

    pub fn configured(target: &TargetConfig, checkout: Checkout) -> Self {
        let mut subject = Subject::runnable(Runnable::Configured(target.name.clone()), checkout);
        subject.configure(target);
        subject
    }

    pub fn configure(&mut self, target: &TargetConfig) {
        self.budget_bytes = target.gates.iter().find_map(|(gate, _)| match gate {
            Gate::Memory(MemoryGate { budget: Some(Parsed(ByteSize(bytes))), .. }) => Some(*bytes),
            _ => None,
        });
        self.gates = target.gates.iter().map(|(gate, line)| (gate.name(), *line)).collect();
        (self.program, self.has_build_command) = (target.program.clone(), target.build.is_some());
    }

    pub fn is_reading(&self) -> bool {
        self.is_loading || !self.pending.is_empty()
    }

    pub fn side(&self) -> Side {
        Side { name: self.name.clone(), profiles: self.results.profiles() }
    }

    pub fn can_measure(&self, mode: Mode) -> bool {
        self.runnable.is_some()
            && match mode {
                Mode::Everything | Mode::One(Topic::Coverage) => true,
                Mode::Gates => !self.gates.is_empty(),
                Mode::One(Topic::Compare) => self.program.iter().any(|path| path.ends_with(".nu")),
                _ => self.program.is_some(),
            }
    }

    pub fn absorb(&mut self, loaded: Loaded) {
        self.results.absorb(loaded, &self.sources);
        self.texts.forget();
    }

    pub fn fail(&mut self, text: String, earlier_output: impl Iterator<Item = String>) {
        let lines = earlier_output.chain(text.lines().map(str::to_owned));
        let first = lines.filter(|line| line.contains("error")).fold(None, |found, line| {
            let rest = || Some(line[line.find("error")?..].to_owned());
            found.or_else(|| place_in(&line, &self.sources).zip(rest()))
        });
        self.failure = Some(Failure { text, first });
        self.texts.forget();
    }
}

/// The first `FILE:LINE` in a line of output that names a file here.
pub fn place_in(line: &str, sources: &Sources) -> Option<Place> {
    let is_separator = |letter: char| letter.is_whitespace() || "(['\"|".contains(letter);
    line.match_indices(':').take(8).find_map(|(colon, _)| {
        let digits = line[colon + 1..].split(|letter: char| !letter.is_ascii_digit()).next()?;
        let number = digits.parse().ok().filter(|&number| number > 0)?;
        // A path may hold spaces, so each earlier word may be its start.
        let words = line[..colon].match_indices(is_separator).map(|(at, gap)| at + gap.len());
        let mut paths = words.rev().take(8).chain([0]).map(|start| &line[start..colon]);
        let path = sources.on_disk(paths.find(|path| sources.on_disk(path).is_file())?);
        Some(Layer::Plain.at((path.to_string_lossy(), number)))
    })
}
