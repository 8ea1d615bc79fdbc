//! Whatever safe program the compiler accepts must run clean under ASan and LSan, and alike on every back end.
//!
//! `NURL_GENERATED=10000 cargo test --release -p nurl-driver --test generated -- --nocapture` runs more than the usual
//! slice, and `NURL_GENERATED_FROM` picks the first seed.

mod aggregates;
mod batch;
mod generator;
mod numbers;
mod owners;

use batch::{Family, Workshop, options};
use nurl_driver::{Backend, BuildOptions, OptLevel, Sanitizers, Split};

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().expect("a number"))
}

fn workshop() -> Workshop {
    Workshop::new(setting("NURL_GENERATED_FROM", 0) as u64)
}

fn report(Workshop { refusals, failures, .. }: &Workshop, accepted: usize) {
    println!("{accepted} programs accepted; refused: {refusals:?}");
    assert!(failures.is_empty(), "{} failures:\n\n{}", failures.len(), failures.join("\n=====\n"));
}

#[test]
fn accepted_programs_run_clean() {
    const BATCH: usize = 50;
    let (mut workshop, batches) = (workshop(), setting("NURL_GENERATED", 200).div_ceil(BATCH));
    let sanitizers = Sanitizers { address: true, leak: true, ..Sanitizers::default() };
    let builds = [BuildOptions { opt_level: OptLevel::O0, sanitizers, ..options() }, options()];
    for batch in 0..batches {
        let programs = workshop.accepted(BATCH, Family::Owners, batch % 2 == 0);
        // Every fourth batch is also optimised, and must print the same.
        workshop.compare(&programs, &builds[..if batch % 4 == 0 { 2 } else { 1 }]);
    }
    report(&workshop, batches * BATCH);
    let refusals = workshop.refusals;
    assert!(
        refusals.len() >= 8,
        "the generator should break many rules, but broke only {refusals:?}"
    );
}

/// The build modes that batches take in turn. Their count shares no factor with the other rotations.
fn mode(batch: usize, backend: Backend) -> BuildOptions {
    let plain = BuildOptions { backend: Some(backend), opt_level: OptLevel::O0, ..options() };
    let (split, none) = (Split::Parts(3), Sanitizers::default());
    let checked = Sanitizers { address: true, undefined: true, ..none };
    // Most are plain, which builds several times as fast.
    match batch % 17 {
        0 => BuildOptions { opt_level: OptLevel::O2, ..plain },
        1 => BuildOptions { debug_info: true, split, ..plain },
        2 => BuildOptions { opt_level: OptLevel::O1, debug_info: true, split, ..plain },
        3 => BuildOptions { coverage: true, ..plain },
        4 => BuildOptions { sanitizers: checked, ..plain },
        5 | 6 => BuildOptions { shared: true, ..plain },
        _ => plain,
    }
}

#[test]
fn the_back_ends_agree() {
    let (mut workshop, count) = (workshop(), setting("NURL_GENERATED", 70));
    let size = (count / 7).clamp(1, 100);
    // SAFETY: the other test reads the environment only through std, which locks it.
    unsafe { std::env::set_var("LIBRARY_PATH", workshop.folder()) };
    let interpreted =
        BuildOptions { backend: Some(Backend::Interp), opt_level: OptLevel::O0, ..options() };
    let batches = count.div_ceil(size);
    for batch in 0..batches {
        let family = if batch % 5 == 1 { Family::Owners } else { Family::Numbers };
        let programs = workshop.accepted(size, family, batch % 2 == 0);
        let builds = [interpreted.clone(), mode(batch, Backend::Llvm), mode(batch, Backend::C)];
        workshop.compare(&programs, &builds);
    }
    report(&workshop, batches * size);
}
