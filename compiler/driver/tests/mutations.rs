//! The corpus with a few tokens changed must never crash or hang the compiler, or give IR that clang rejects.
//!
//! `NURL_MUTATIONS=100000 cargo test --release -p nurl-driver --test mutations -- --nocapture` runs more than the usual
//! slice, and `NURL_MUTATIONS_FROM` picks the first seed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use fastrand::Rng;
use nurl_driver::{BuildError, BuildOptions, Input, Toolchain};
use nurl_syntax::{Interner, SourceMap, TokenKind, lex};

const USUAL_SLICE: u64 = 1500;
/// Far beyond any honest compile, even on a crowded machine.
const HANG: Duration = Duration::from_secs(60);
/// One clang reads this many modules.
const BATCH: usize = 200;

struct Original {
    path: PathBuf,
    /// Each token's kind, and its text with the blanks before it.
    tokens: Vec<(TokenKind, String)>,
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a number"))
}

fn corpus(folder: &Path, found: &mut Vec<Original>) {
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    for path in paths {
        if path.is_dir() {
            corpus(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "nu") {
            let mut sources = SourceMap::default();
            let file = sources
                .add(String::new(), path.clone(), fs::read_to_string(&path).unwrap().into(), false)
                .unwrap();
            let tokens = lex(&sources[file], &mut Interner::default(), &mut Vec::new()).into_iter();
            let tokens = tokens.map(|token| {
                (
                    token.kind,
                    format!(
                        "{}{}",
                        if token.starts_line { '\n' } else { ' ' },
                        sources.text(token.span)
                    ),
                )
            });
            found.push(Original { path, tokens: tokens.collect() });
        }
    }
}

/// A token of the same kind most often leaves a program that parses, and so reaches the later stages.
fn mutated(original: &Original, random: &mut Rng) -> String {
    let mut tokens = original.tokens.clone();
    for _ in 0..[1, 1, 1, 2, 3][random.usize(..5)] {
        let (at, other) = (random.usize(..tokens.len()), random.usize(..tokens.len()));
        let is_alike = |token: &&(TokenKind, String)| {
            token.0 == tokens[at].0 && token.1.trim() != tokens[at].1.trim()
        };
        let alike = random.choice(original.tokens.iter().filter(is_alike).collect::<Vec<_>>());
        match (random.u8(..10), alike) {
            (0..6, Some(alike)) => tokens[at] = alike.clone(),
            (0..3 | 6, _) if tokens.len() > 1 => drop(tokens.remove(at)),
            (7, _) => tokens.insert(at, tokens[other].clone()),
            (8, _) => tokens.swap(at, at.saturating_sub(1)),
            _ => tokens[at] = tokens[other].clone(),
        }
    }
    tokens.into_iter().map(|token| token.1).collect()
}

/// The IR, or `None` for a program that is refused.
fn compile(path: PathBuf, source: String, seed: u64) -> Result<Option<String>, String> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let options = BuildOptions {
            debug_info: seed.is_multiple_of(4),
            lint: seed.is_multiple_of(3),
            ..BuildOptions::default()
        };
        let data = seed.is_multiple_of(16).then_some(Path::new("counts.gcda"));
        sender.send(nurl_driver::compile(Input::Text(&path, &source), &options, data, |compiled| {
            Ok(compiled.whole_llvm())
        }))
    });
    match receiver.recv_timeout(HANG) {
        Ok(Ok(ir)) => Ok(Some(ir)),
        Ok(Err(BuildError::Rejected(text))) if text.contains(": error: ") => Ok(None),
        Ok(Err(error)) => Err(error.to_string()),
        Err(mpsc::RecvTimeoutError::Timeout) => Err("the compiler hangs".into()),
        Err(mpsc::RecvTimeoutError::Disconnected) => Err("the compiler panicked".into()),
    }
}

/// What clang says against these modules, which it verifies as it reads them. They are removed.
fn objections(folder: &Path, modules: &mut Vec<String>) -> Option<String> {
    let mut clang = Command::new(Toolchain::find().unwrap().clang);
    clang
        .args(["-cc1", "-emit-llvm-only", "-disable-llvm-passes", "-Wno-override-module"])
        .args(&*modules)
        .current_dir(folder);
    let said = String::from_utf8_lossy(&clang.output().unwrap().stderr).into_owned();
    modules.drain(..).for_each(|module| fs::remove_file(folder.join(module)).unwrap());
    (!said.is_empty()).then_some(said)
}

/// How many of these mutations are accepted, and what went wrong.
fn try_seeds(originals: &[Original], seeds: impl Iterator<Item = u64>) -> (u64, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let (mut modules, mut accepted, mut failures) = (Vec::new(), 0, Vec::new());
    let mut seeds = seeds.peekable();
    while let Some(seed) = seeds.next() {
        let mut random = Rng::with_seed(seed);
        let original = &originals[random.usize(..originals.len())];
        let source = mutated(original, &mut random);
        match compile(original.path.clone(), source.clone(), seed) {
            Ok(None) => {}
            Ok(Some(ir)) => {
                accepted += 1;
                modules.push(format!("seed{seed}.ll"));
                fs::write(folder.path().join(format!("seed{seed}.ll")), ir).unwrap();
            }
            Err(fault) => failures.push(format!("seed {seed}: {fault}\n{source}")),
        }
        if modules.len() == BATCH || seeds.peek().is_none() && !modules.is_empty() {
            failures.extend(objections(folder.path(), &mut modules));
        }
    }
    (accepted, failures)
}

#[test]
fn mutated_programs_are_refused_or_compiled() {
    let mut originals = Vec::new();
    corpus(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests"), &mut originals);
    let (first, count) =
        (setting("NURL_MUTATIONS_FROM", 0), setting("NURL_MUTATIONS", USUAL_SLICE));
    let cores = std::thread::available_parallelism().unwrap().get();
    let (accepted, failures): (Vec<_>, Vec<_>) = std::thread::scope(|scope| {
        let share = |core| {
            let (originals, seeds) = (&originals, (first..first + count).skip(core).step_by(cores));
            scope.spawn(move || try_seeds(originals, seeds))
        };
        let workers: Vec<_> = (0..cores).map(share).collect();
        workers.into_iter().map(|worker| worker.join().unwrap()).unzip()
    });
    let (accepted, failures) = (accepted.iter().sum::<u64>(), failures.concat());
    println!("{count} mutations of {} programs, {accepted} accepted", originals.len());
    assert!(failures.is_empty(), "{} failures:\n\n{}", failures.len(), failures.join("\n=====\n"));
    assert!(accepted * 50 > count, "too few mutations reach the back end");
}

#[test]
fn clang_objects_to_ill_formed_ir() {
    let folder = tempfile::tempdir().unwrap();
    let used_before_defined =
        "define i64 @f() {\n  %a = add i64 %b, 1\n  %b = add i64 1, 1\n  ret i64 %a\n}\n";
    fs::write(folder.path().join("good.ll"), "define void @f() {\n  ret void\n}\n").unwrap();
    fs::write(folder.path().join("bad.ll"), used_before_defined).unwrap();
    let said = objections(folder.path(), &mut vec!["good.ll".into(), "bad.ll".into()]);
    assert!(said.is_some_and(|said| said.contains("dominate")));
}
