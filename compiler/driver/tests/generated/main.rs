//! Whatever safe program the compiler accepts must run clean under ASan and LSan.
//!
//! `NURL_GENERATED=5000 cargo test --release -p nurl-driver --test generated -- --nocapture` runs more than the usual
//! slice, and `NURL_GENERATED_FROM` picks the first seed.

mod generator;
mod templates;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use nurl_driver::{BuildError, BuildOptions, Input, OptLevel, Sanitizers};

/// Accepted programs are linked together, since starting clang costs more than compiling one.
const BATCH: usize = 50;
const USUAL_SLICE: u64 = 200;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a number"))
}

/// The generator puts blocks after any kind of `?`.
fn options() -> BuildOptions {
    BuildOptions { lax_arity: true, ..BuildOptions::default() }
}

#[test]
fn accepted_programs_run_clean() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("support.nu"), include_str!("support.nu")).unwrap();
    let (mut seeds, mut refusals, mut failures) =
        (setting("NURL_GENERATED_FROM", 0).., BTreeMap::new(), Vec::new());
    let batches = setting("NURL_GENERATED", USUAL_SLICE).div_ceil(BATCH as u64);
    for batch in 0..batches {
        let mut accepted = Vec::new();
        for seed in &mut seeds {
            let source = generator::program(seed, batch % 2 == 0);
            match verdict(folder.path(), seed, &source) {
                Ok(None) => accepted.push(seed),
                Ok(Some(code)) => *refusals.entry(code).or_insert(0) += 1,
                Err(fault) => failures.push(format!("seed {seed}: {fault}\n{source}")),
            }
            if accepted.len() == BATCH {
                break;
            }
        }
        // Every fourth batch is also optimised, and must print the same.
        failures.extend(failures_among(folder.path(), &accepted, batch % 4 == 0));
    }
    println!("{} programs accepted; refused: {refusals:?}", batches * BATCH as u64);
    assert!(failures.is_empty(), "{} failures:\n\n{}", failures.len(), failures.join("\n=====\n"));
    assert!(
        refusals.len() >= 8,
        "the generator should break many rules, but broke only {refusals:?}"
    );
}

/// The code of an ownership refusal, if there is one. Any other refusal is a fault here or in the compiler.
fn verdict(folder: &Path, seed: u64, source: &str) -> Result<Option<String>, String> {
    fs::write(folder.join(format!("p{seed}.nu")), source).unwrap();
    let (main, options) = (folder.join("check.nu"), options());
    let compiled = std::panic::catch_unwind(|| {
        nurl_driver::compile(Input::Text(&main, &driver(&[seed])), &options, None, |_| Ok(()))
    });
    match compiled.map_err(|_| "the compiler panicked")? {
        Ok(()) => Ok(None),
        Err(BuildError::Rejected(text)) => {
            let first = text
                .lines()
                .find(|line| line.contains(": error: "))
                .and_then(|line| line.rsplit_once('['));
            let is_ownership =
                |code: &&str| code.starts_with("E04") && !text.contains("support.nu:");
            first
                .map(|(_, code)| code.trim_end_matches(']'))
                .filter(is_ownership)
                .map(|code| Some(code.to_owned()))
                .ok_or(text.clone())
        }
        Err(other) => Err(other.to_string()),
    }
}

fn driver(seeds: &[u64]) -> String {
    let imports: String = seeds.iter().map(|seed| format!("$ `p{seed}.nu` p{seed}\n")).collect();
    let runs: String = seeds
        .iter()
        .map(|seed| format!("( exercise `seed {seed}` \\ → v {{ ( p{seed}::run ) }} )\n"))
        .collect();
    format!("{imports}@ main → v {{\n{runs}}}\n")
}

fn run(folder: &Path, seeds: &[u64], options: &BuildOptions) -> Result<Vec<u8>, String> {
    let (main, program) = (folder.join("main.nu"), folder.join("main"));
    fs::write(&main, driver(seeds)).unwrap();
    nurl_driver::build(&main, &program, options).map_err(|error| error.to_string())?;
    let Output { status, stdout, stderr } = Command::new("timeout")
        .arg("20")
        .arg(program)
        .env("ASAN_OPTIONS", "symbolize=0")
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&stderr);
    let report = said
        .lines()
        .filter(|line| !line.starts_with("seed "))
        .take(3)
        .collect::<Vec<_>>()
        .join("\n");
    if status.success() { Ok(stdout) } else { Err(format!("{status}\n{report}")) }
}

/// Halves a failing batch until the guilty programs stand alone.
fn failures_among(folder: &Path, seeds: &[u64], compares: bool) -> Vec<String> {
    let sanitizers = Sanitizers { address: true, leak: true, ..Sanitizers::default() };
    let outcome =
        run(folder, seeds, &BuildOptions { opt_level: OptLevel::O0, sanitizers, ..options() })
            .and_then(|printed| {
                let agrees = !compares || run(folder, seeds, &options())? == printed;
                agrees.then_some(()).ok_or("-O2 prints something else".into())
            });
    match (outcome, seeds) {
        (Ok(()), _) => Vec::new(),
        (Err(fault), [seed]) => vec![format!(
            "seed {seed}: {fault}\n{}",
            fs::read_to_string(folder.join(format!("p{seed}.nu"))).unwrap()
        )],
        (Err(_), _) => seeds
            .chunks(seeds.len().div_ceil(2))
            .flat_map(|half| failures_among(folder, half, compares))
            .collect(),
    }
}
