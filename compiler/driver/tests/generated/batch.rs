//! Generated programs are linked together, since starting a compiler costs more than compiling one.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use fastrand::Rng;
use nurl_driver::{Backend, BuildError, BuildOptions, Input, OptLevel};

use crate::{aggregates, generator, numbers, owners};

const SUPPORT: [(&str, &str); 4] = [
    ("common.nu", include_str!("common.nu")),
    ("numbers.nu", include_str!("numbers.nu")),
    ("owners.nu", include_str!("owners.nu")),
    ("recovering.nu", include_str!("recovering.nu")),
];
const HOST: &str =
    "#include \"libbatch.h\"\nint main(void) { run_all(); return !!main_last_panic(); }\n";
/// Far more than any batch takes.
const MAX_STEPS: u64 = 200_000_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Numbers,
    Owners,
}

pub struct Program {
    seed: u64,
    source: String,
    /// The C of its foreign functions.
    foreign: String,
    /// It may panic at any point.
    needs_catching: bool,
}

/// Where programs are written, built and run.
pub struct Workshop {
    folder: tempfile::TempDir,
    next_seed: u64,
    /// How often each ownership code refused a program.
    pub refusals: BTreeMap<String, usize>,
    pub failures: Vec<String>,
}

/// The generator puts blocks after any kind of `?`.
pub fn options() -> BuildOptions {
    BuildOptions { lax_arity: true, ..BuildOptions::default() }
}

fn driver(programs: &[Program]) -> String {
    let (mut imports, mut runs) = (String::new(), String::new());
    for Program { seed, needs_catching, .. } in programs {
        let run = format!("( p{seed}::run )");
        let run = if *needs_catching { format!("( caught \\ → v {{ {run} }} )") } else { run };
        imports += &format!("$ `p{seed}.nu` p{seed}\n");
        runs += &format!("( exercise `seed {seed}` \\ → v {{ {run} }} )\n");
    }
    format!("{imports}@ run_all → v {{\n{runs}}}\n@ main → v {{ ( run_all ) }}\n")
}

impl Workshop {
    pub fn new(first_seed: u64) -> Self {
        let folder = tempfile::tempdir().unwrap();
        SUPPORT.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        Self { folder, next_seed: first_seed, refusals: BTreeMap::new(), failures: Vec::new() }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    /// The next programs that the compiler accepts.
    pub fn accepted(&mut self, count: usize, family: Family, recovers: bool) -> Vec<Program> {
        let mut accepted = Vec::new();
        while accepted.len() < count && self.failures.len() < count {
            let (seed, mut random) = (self.next_seed, Rng::with_seed(self.next_seed));
            self.next_seed += 1;
            let vocabulary = match family {
                Family::Numbers => numbers::vocabulary(&mut random, seed),
                Family::Owners => owners::vocabulary(&mut random),
            };
            let source = generator::program(&vocabulary, random, recovers);
            let needs_catching = recovers && family == Family::Numbers;
            let program = Program { seed, source, foreign: vocabulary.foreign, needs_catching };
            match self.verdict(&program) {
                Ok(None) => accepted.push(program),
                Ok(Some(code)) => *self.refusals.entry(code).or_insert(0) += 1,
                Err(fault) => self.fail(&program, &fault),
            }
        }
        accepted
    }

    fn fail(&mut self, Program { seed, source, foreign, .. }: &Program, fault: &str) {
        self.failures.push(format!("seed {seed}: {fault}\n{source}\n{foreign}"));
    }

    /// The code of an ownership refusal, if there is one. Any other refusal is a fault here or in the compiler.
    fn verdict(&self, program: &Program) -> Result<Option<String>, String> {
        let name = format!("p{}.nu", program.seed);
        fs::write(self.path(&name), &program.source).unwrap();
        let (main, text) = (self.path("check.nu"), driver(std::slice::from_ref(program)));
        let options = BuildOptions { opt_level: OptLevel::O0, ..options() };
        let compiled = std::panic::catch_unwind(|| {
            nurl_driver::compile(Input::Text(&main, &text), &options, None, |_| Ok(()))
        });
        match compiled.map_err(|_| "the compiler panicked")? {
            Ok(()) => Ok(None),
            Err(BuildError::Rejected(text)) => {
                let first = text.lines().find(|line| line.contains(": error: "));
                let first = first.filter(|line| line.contains(&name));
                let code = first.and_then(|line| line.strip_suffix(']')?.rsplit_once('['));
                match code {
                    Some((_, code)) if code.starts_with("E04") => Ok(Some(code.into())),
                    _ => Err(text),
                }
            }
            Err(other) => Err(other.to_string()),
        }
    }

    /// Each build must run to its end, and print what the others do. Halves a batch that does not, until the guilty
    /// programs stand alone.
    pub fn compare(&mut self, programs: &[Program], builds: &[BuildOptions]) {
        let Err(fault) = self.disagreement(programs, builds) else { return };
        if let [program] = programs {
            return self.fail(program, &fault);
        }
        let known = self.failures.len();
        for half in programs.chunks(programs.len().div_ceil(2)) {
            // One guilty program of a batch is enough, and each halving costs builds.
            if self.failures.len() == known {
                self.compare(half, builds);
            }
        }
        if self.failures.len() == known {
            self.failures.push(format!("only together: {fault}\n{}", driver(programs)));
        }
    }

    fn disagreement(&self, programs: &[Program], builds: &[BuildOptions]) -> Result<(), String> {
        fs::write(self.path("main.nu"), driver(programs)).unwrap();
        self.build_foreign_library(programs);
        let name = |build: &BuildOptions| {
            format!("{:?} at {:?}", build.backend.unwrap_or(Backend::Llvm), build.opt_level)
        };
        let run =
            |build| self.run(programs, build).map_err(|fault| format!("{}: {fault}", name(build)));
        let expected = run(&builds[0])?;
        let started = expected.lines().filter(|line| line.starts_with("seed ")).count();
        assert_eq!(started, programs.len(), "{expected}");
        for build in &builds[1..] {
            let printed = run(build)?;
            if printed != expected {
                let (first, other) = (name(&builds[0]), name(build));
                return Err(format!("{first} prints\n{expected}but {other} prints\n{printed}"));
            }
        }
        Ok(())
    }

    fn build_foreign_library(&self, programs: &[Program]) {
        let functions: String = programs.iter().map(|program| &*program.foreign).collect();
        if !functions.is_empty() {
            fs::write(self.path("twins.c"), [aggregates::C_HEADER, &functions].concat()).unwrap();
            self.gcc("-shared -fPIC twins.c -o libtwins.so");
        }
    }

    fn gcc(&self, args: &str) {
        let status = Command::new("gcc").args(args.split(' ')).current_dir(self.folder()).status();
        assert!(status.unwrap().success(), "gcc {args}");
    }

    /// What the program prints, on both streams.
    fn run(&self, programs: &[Program], options: &BuildOptions) -> Result<String, String> {
        let output = File::create(self.path("output")).unwrap();
        let status = match options.backend {
            Some(Backend::Interp) => self.interpret(options, &output),
            _ => {
                let built = self.build(programs, options).map_err(|error| error.to_string())?;
                self.execute(&built, &output)
            }
        };
        let printed = String::from_utf8_lossy(&fs::read(self.path("output")).unwrap()).into_owned();
        if status.success() {
            return Ok(printed);
        }
        let report = printed.rsplit("seed ").next().unwrap_or_default().lines().take(12);
        Err(format!("{status}\n{}", report.collect::<Vec<_>>().join("\n")))
    }

    fn interpret(&self, options: &BuildOptions, output: &File) -> ExitStatus {
        let limit = nurl_interp::Options { max_steps: Some(MAX_STEPS) };
        let run = |compiled: nurl_driver::Compiled| {
            let load = || nurl_interp::load(compiled.program, compiled.module, &limit).unwrap();
            Ok(nurl_interp::apart(output, || load().run(["main".into()])).unwrap())
        };
        nurl_driver::compile(Input::File(&self.path("main.nu")), options, None, run).unwrap()
    }

    /// A library also exports each function that can be, so that its host reads many kinds of declaration.
    fn build(&self, programs: &[Program], options: &BuildOptions) -> Result<PathBuf, BuildError> {
        let (source, executable) = (self.path("main.nu"), self.path("main"));
        if !options.shared {
            return nurl_driver::build(&source, &executable, options).map(|_| executable);
        }
        let helpers = |Program { seed, source, .. }: &Program| {
            let count = source.matches("@ helper").count();
            Vec::from_iter((0..count).map(|index| format!("p{seed}::helper{index}")))
        };
        let keep = programs.iter().flat_map(helpers).collect();
        let options = BuildOptions { keep, ..options.clone() };
        nurl_driver::build(&source, &self.path("libbatch.so"), &options)?;
        fs::write(self.path("host.c"), HOST).unwrap();
        self.gcc("-Wall -Wextra -Werror host.c -L. -lbatch -Wl,-rpath-link,. -o main");
        Ok(executable)
    }

    fn execute(&self, executable: &Path, output: &File) -> ExitStatus {
        let mut command = Command::new("timeout");
        command.arg("60").arg(executable);
        command.env("ASAN_OPTIONS", "symbolize=0").env("LD_LIBRARY_PATH", self.folder());
        command.stdout(output.try_clone().unwrap()).stderr(output.try_clone().unwrap());
        command.status().unwrap()
    }
}
