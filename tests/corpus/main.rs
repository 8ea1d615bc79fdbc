//! One test for each program of `compiler/tests/` and each example of `docs/language.md`, on every back end.

mod expectation;
mod judge;
mod markdown;
mod modes;
mod selfhost;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;

use expectation::Expectation;
use judge::{Verdict, judge};
use libtest_mimic::{Arguments, Failed, Trial};
use modes::{MODES, Mode};
use support::Project;

static VERDICTS: Mutex<Vec<Verdict>> = Mutex::new(Vec::new());

fn main() -> ExitCode {
    let (arguments, mut trials) = (Arguments::from_args(), Vec::new());
    let (mut programs_declared, mut runs_declared) = (0, 0);
    let mut add = |name: String, path: Option<PathBuf>, source: String, modes: &'static [Mode]| {
        let runs = if Expectation::is_of_refusal(&source) { 1 } else { modes.len() };
        let trial = Trial::test(name, move || test(path, &source, modes));
        if !arguments.is_filtered_out(&trial) {
            (programs_declared, runs_declared) = (programs_declared + 1, runs_declared + runs);
        }
        trials.push(trial);
    };
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("compiler/tests");
    let named = |path: PathBuf| {
        (path.strip_prefix(&corpus).unwrap().with_extension("").display().to_string(), path)
    };
    let programs: Vec<_> = programs(&corpus).into_iter().map(named).collect();
    for (name, path) in programs.clone() {
        let source = fs::read_to_string(&path).unwrap();
        add(name, Some(path), source, MODES);
    }
    for (title, examples) in markdown::sections(include_str!("../../docs/language.md")) {
        for (number, example) in (1..).zip(examples) {
            let name = format!("manual/{}_{number}", title.to_lowercase().replace(' ', "_"));
            add(name, None, example.into(), &MODES[..1]);
        }
    }
    trials.push(Trial::test("harness/passes_only_what_it_should", passes_only_what_it_should));
    trials.extend(selfhost::trials(programs));
    if arguments.list {
        return libtest_mimic::run(&arguments, trials).exit_code();
    }

    println!("corpus: {programs_declared} programs, {runs_declared} runs");
    let conclusion = libtest_mimic::run(&arguments, trials);
    let verdicts = VERDICTS.lock().unwrap();
    let count = |wanted: Verdict| verdicts.iter().filter(|&verdict| *verdict == wanted).count();
    let [agreed, refused, exempt, vacuous] =
        [Verdict::Agreed, Verdict::Refused, Verdict::Exempt, Verdict::Vacuous].map(count);
    let failed = runs_declared - agreed - refused - exempt - vacuous;
    println!(
        "corpus: of {runs_declared} runs, {agreed} agreed, {refused} were refused as marked, {exempt} exempt, {vacuous} vacuous, {failed} failed"
    );
    if failed + vacuous > 0 { ExitCode::FAILURE } else { conclusion.exit_code() }
}

/// Every `.nu` file, but for those in `support` folders, which programs import.
fn programs(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() && !path.ends_with("support") {
            found.extend(programs(&path));
        } else if path.extension().is_some_and(|extension| extension == "nu") {
            found.push(path);
        }
    }
    found.sort();
    found
}

/// Without a path, the source is written to a file of its own.
fn verdicts_on(path: Option<PathBuf>, source: &str, modes: &[Mode]) -> Vec<Verdict> {
    let project = Project::new();
    let path = path.unwrap_or_else(|| project.write("example.nu", source).path("example.nu"));
    judge(&path, &Expectation::read(source), modes)
}

fn test(path: Option<PathBuf>, source: &str, modes: &[Mode]) -> Result<(), Failed> {
    let verdicts = verdicts_on(path, source, modes);
    let complaint = |verdict: &Verdict| match verdict {
        Verdict::Failed(fault) => Some(fault.clone()),
        Verdict::Vacuous => Some("vacuous: make the program print something".into()),
        _ => None,
    };
    let mut complaints: Vec<_> = verdicts.iter().filter_map(complaint).collect();
    complaints.dedup();
    VERDICTS.lock().unwrap().extend(verdicts);
    if complaints.is_empty() { Ok(()) } else { Err(complaints.join("\n").into()) }
}

fn passes_only_what_it_should() -> Result<(), Failed> {
    const PRINTS: &str = "@ main → v { ( nurl_println `a` ) }";
    const PANICS: &str = "@ main → v { ( nurl_panic `a` ) }";
    const EXEMPT: &str = "// exempt: llvm-O0 interp, since it is a test";
    let cases = [
        (format!("{PRINTS} // out: a"), "Agreed"),
        (format!("{PRINTS} // out: b"), "standard output"),
        (format!("{PRINTS} // out: a\n// err: a"), "standard error"),
        (format!("{PRINTS} // out: a\n// status: 1"), "the status"),
        (format!("{PRINTS} // out: a\n// warning: W0001"), "the diagnostics"),
        (format!("{PRINTS} // error: E0301"), "the diagnostics"),
        (format!("{PANICS} // panic: b"), "standard error"),
        ("@ main → i { 3 } // status: 3".into(), "Vacuous"),
        (format!("{PRINTS} // out: b\n{EXEMPT}"), "Exempt"),
        (format!("{PRINTS} // out: a\n{EXEMPT}"), "remove its exemption"),
    ];
    for mode in MODES.chunks(1).filter(|mode| matches!(mode[0].name, "llvm-O0" | "interp")) {
        for (source, wanted) in &cases {
            let found = format!("{:?}", verdicts_on(None, source, mode));
            assert!(found.contains(wanted), "{source}\nis {found}, not {wanted}");
        }
    }
    Ok(())
}
