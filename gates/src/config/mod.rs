//! `nurl-wb.toml`: targets, and the gates that each has to pass.

mod example;
mod values;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nurl_wb_measure::{ExpectedExit, MeasureError, Only, ProgramOutput, RunOptions, Target};
use nurl_wb_model::memory::ByteSize;
use nurl_wb_model::perf::Counter;
use serde::Deserialize;
use toml::Spanned;

pub use values::{Increase, Parsed, Share};

use crate::GateError;

pub const FILE_NAME: &str = "nurl-wb.toml";
const BASELINE_FILE_NAME: &str = "nurl-wb.baseline.json";

#[derive(Debug)]
pub struct Config {
    /// Absolute.
    pub path: PathBuf,
    pub baseline: PathBuf,
    /// In the file's order.
    pub targets: Vec<TargetConfig>,
}

#[derive(Debug)]
pub struct TargetConfig {
    pub name: String,
    /// As written. A target that only runs a folder of tests has none.
    pub program: Option<String>,
    pub build: Option<String>,
    /// With absolute paths.
    pub options: RunOptions,
    /// In the file's order, each with its line.
    pub gates: Vec<(Gate, u32)>,
}

impl TargetConfig {
    /// Runs its `build` command in `folder`, and finds its program.
    pub fn make(&self, folder: &Path) -> Result<Option<Target>, MeasureError> {
        if let Some(command) = &self.build {
            // A build may take minutes, and its first error be far from its last line.
            let (cwd, output) = (Some(folder.to_owned()), ProgramOutput::Live);
            RunOptions { cwd, output, ..self.options.clone() }.run_command(command)?;
        }
        let resolve = |program| Target::resolve_in(folder, program, self.options.clone());
        self.program.as_ref().map(resolve).transpose()
    }
}

#[derive(Debug)]
pub enum Gate {
    Memory(MemoryGate),
    Leaks(LeakGate),
    Sanitize,
    Instructions(InstructionGate),
    Coverage(CoverageGate),
}

impl Gate {
    pub const NAMES: [&str; 5] = ["memgate", "leakgate", "sanitize", "instructions", "coverage"];

    pub fn name(&self) -> &'static str {
        Self::NAMES[match self {
            Gate::Memory(_) => 0,
            Gate::Leaks(_) => 1,
            Gate::Sanitize => 2,
            Gate::Instructions(_) => 3,
            Gate::Coverage(_) => 4,
        }]
    }

    /// What a gate that could never fail lacks.
    fn missing_limit(&self) -> Option<&'static str> {
        match self {
            Gate::Memory(MemoryGate { budget: None, max_growth: None, .. }) => {
                Some("`budget` or `max-growth`")
            }
            Gate::Instructions(InstructionGate {
                budget: None,
                max_growth: None,
                max_split_penalty: None,
                ..
            }) => Some("`budget`, `max-growth` or `max-split-penalty`"),
            Gate::Coverage(CoverageGate {
                fail_under: None,
                fail_under_branches: None,
                fail_under_functions: None,
                ..
            }) => Some("`fail-under`"),
            _ => None,
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(
    deny_unknown_fields,
    rename_all = "kebab-case",
    expecting = "a table such as { budget = \"64MiB\" }"
)]
pub struct MemoryGate {
    pub budget: Option<Parsed<ByteSize>>,
    pub max_growth: Option<Parsed<Increase>>,
    pub tolerance: Option<Parsed<ByteSize>>,
    pub limit: Option<Parsed<ByteSize>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as {}")]
pub struct LeakGate {
    pub suppressions: Option<PathBuf>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an empty table, {}")]
struct SanitizeGate {}

#[derive(Debug, Deserialize)]
#[serde(
    deny_unknown_fields,
    rename_all = "kebab-case",
    expecting = "a table such as { max-growth = \"1%\" }"
)]
pub struct InstructionGate {
    pub budget: Option<u64>,
    pub max_growth: Option<Parsed<Increase>>,
    pub max_split_penalty: Option<Parsed<Increase>>,
    pub counter: Option<Counter>,
}

#[derive(Debug, Deserialize)]
#[serde(
    deny_unknown_fields,
    rename_all = "kebab-case",
    expecting = "a table such as { fail-under = 90 }"
)]
pub struct CoverageGate {
    pub fail_under: Option<Share>,
    pub fail_under_branches: Option<Share>,
    pub fail_under_functions: Option<Share>,
    pub tests: Option<PathBuf>,
    pub objects: Option<PathBuf>,
    #[serde(default)]
    pub all: bool,
    #[serde(default)]
    pub include: Vec<Parsed<globset::Glob>>,
    #[serde(default)]
    pub exclude: Vec<Parsed<globset::Glob>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    baseline: Option<PathBuf>,
    #[serde(default)]
    target: BTreeMap<Spanned<String>, TargetTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table headed [target.NAME]")]
struct TargetTable {
    program: Option<String>,
    build: Option<String>,
    #[serde(default)]
    args: Vec<String>,
    stdin: Option<PathBuf>,
    timeout: Option<values::Seconds>,
    #[serde(default)]
    env: values::Environment,
    cwd: Option<PathBuf>,
    prepare: Option<String>,
    expect_exit: Option<Parsed<ExpectedExit>>,
    only: Option<Parsed<Only>>,
    memgate: Option<Spanned<MemoryGate>>,
    leakgate: Option<Spanned<LeakGate>>,
    sanitize: Option<Spanned<SanitizeGate>>,
    instructions: Option<Spanned<InstructionGate>>,
    coverage: Option<Spanned<CoverageGate>>,
}

impl Config {
    /// The nearest file, in `folder` or above it.
    pub fn find(folder: &Path) -> Result<PathBuf, GateError> {
        let found =
            folder.ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.exists());
        found.ok_or_else(|| GateError::NoConfig {
            folder: folder.to_owned(),
            example: example::for_project(folder),
        })
    }

    pub fn read(path: &Path) -> Result<Self, GateError> {
        let unreadable = |cause| GateError::Read { path: path.to_owned(), cause };
        let text = std::fs::read_to_string(path).map_err(unreadable)?;
        let folder = std::path::absolute(path)
            .and_then(|file| file.with_file_name("").canonicalize())
            .map_err(unreadable)?;
        let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        let line_at = |offset: usize| line_ends.partition_point(|&end| end < offset) as u32 + 1;
        let invalid = |line, message| GateError::Config { path: path.to_owned(), line, message };

        let file: File = toml::from_str(&text).map_err(|error| {
            invalid(line_at(error.span().map_or(0, |span| span.start)), error.message().to_owned())
        })?;
        let mut tables: Vec<_> = file.target.into_iter().collect();
        tables.sort_by_key(|(name, _)| name.span().start);
        let mut targets = Vec::new();
        for (name, table) in tables {
            let line = line_at(name.span().start);
            let target = table.into_target(name.into_inner(), &folder, line_at);
            if target.gates.is_empty() {
                return Err(invalid(
                    line,
                    format!(
                        "target `{}` has no gate; add one of {}",
                        target.name,
                        Gate::NAMES.join(", ")
                    ),
                ));
            }
            for (gate, line) in &target.gates {
                if let Some(limit) = gate.missing_limit() {
                    return Err(invalid(
                        *line,
                        format!("`{}` could never fail; give it {limit}", gate.name()),
                    ));
                }
                if target.program.is_none()
                    && !matches!(gate, Gate::Coverage(CoverageGate { tests: Some(_), .. }))
                {
                    return Err(invalid(
                        *line,
                        format!(
                            "target `{}` has no `program` for `{}` to run",
                            target.name,
                            gate.name()
                        ),
                    ));
                }
            }
            targets.push(target);
        }
        if targets.is_empty() {
            return Err(invalid(1, "there is no [target.NAME] table".to_owned()));
        }
        let baseline = folder.join(file.baseline.unwrap_or(BASELINE_FILE_NAME.into()));
        Ok(Config { path: folder.join(path.file_name().unwrap_or_default()), baseline, targets })
    }

    /// The files that the gates are known to read, which no report may overwrite.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let mut inputs = vec![self.path.clone(), self.baseline.clone()];
        for target in &self.targets {
            inputs.extend(
                target
                    .options
                    .inputs()
                    .chain(target.program.iter().map(|program| self.folder().join(program))),
            );
            for (gate, _) in &target.gates {
                if let Gate::Leaks(LeakGate { suppressions: Some(file) }) = gate {
                    inputs.push(self.folder().join(file));
                }
            }
        }
        inputs
    }

    /// What the file's paths are relative to.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

impl TargetTable {
    fn into_target(
        self,
        name: String,
        folder: &Path,
        line_at: impl Fn(usize) -> u32,
    ) -> TargetConfig {
        fn placed<T>(
            table: Option<Spanned<T>>,
            gate: impl FnOnce(T) -> Gate,
        ) -> Option<(Gate, usize)> {
            table
                .map(|table| (table.span().start, table.into_inner()))
                .map(|(offset, table)| (gate(table), offset))
        }
        let gates = [
            placed(self.memgate, Gate::Memory),
            placed(self.leakgate, Gate::Leaks),
            placed(self.sanitize, |_| Gate::Sanitize),
            placed(self.instructions, Gate::Instructions),
            placed(self.coverage, Gate::Coverage),
        ];
        let mut gates: Vec<_> =
            gates.into_iter().flatten().map(|(gate, offset)| (gate, line_at(offset))).collect();
        gates.sort_by_key(|&(_, line)| line);
        let options = RunOptions {
            args: self.args.into_iter().map(Into::into).collect(),
            // Gates read no input unless told to, so that they give the same result everywhere.
            stdin: Some(folder.join(self.stdin.unwrap_or("/dev/null".into()))),
            timeout: self.timeout.map(|seconds| seconds.0),
            env: self.env.0.into_iter().map(|(name, value)| (name.into(), value.into())).collect(),
            cwd: Some(self.cwd.map_or(folder.to_owned(), |cwd| folder.join(cwd))),
            prepare: self.prepare,
            expect_exit: self.expect_exit.map(|parsed| parsed.0).unwrap_or_default(),
            only: self.only.map(|parsed| parsed.0),
            ..RunOptions::default()
        };
        TargetConfig { name, program: self.program, build: self.build, options, gates }
    }
}
