//! Follows README.md and every page under docs/ as a reader would: each command that a page shows
//! is run, in order, and each output that it shows is matched. `page.rs` has the rules for writing one.

#[path = "../support/mod.rs"]
mod support;
#[path = "../support/terminal.rs"]
mod terminal;

mod excuses;
mod faulty_pages;
mod help;
mod inline;
mod jobs;
mod links;
mod page;
mod reader;
mod stage;

use std::path::Path;
use std::sync::LazyLock;

use libtest_mimic::{Arguments, Failed, Trial};

use crate::help::HELP;
use crate::page::{Page, Step};

const TOP: &str = env!("CARGO_MANIFEST_DIR");

/// How many commands the manual shows that are run, and that `excuses.rs` lets off.
const TOTALS: (usize, usize) = (207, 58);

static PAGES: LazyLock<Vec<Page>> = LazyLock::new(|| {
    let files = walkdir::WalkDir::new(Path::new(TOP).join("docs")).sort_by_file_name();
    let files = files.into_iter().map(|entry| entry.unwrap().into_path());
    let pages = files.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    let read = |path: &Path| {
        let name = path.strip_prefix(TOP).unwrap().to_str().unwrap();
        Page::parse(name, &std::fs::read_to_string(path).unwrap())
    };
    pages.chain([Path::new(TOP).join("README.md")]).map(|path| read(&path)).collect()
});

/// What is wrong, with a line for each fault.
type Faults = Vec<String>;

fn main() {
    let pages = PAGES.iter().map(|page| (page.name.as_str(), page));
    let mut trials: Vec<_> =
        pages.map(|(name, page)| Trial::test(name, || verdict(reader::follow(page)))).collect();
    let checks: [(_, fn() -> Faults); 8] = [
        ("the_totals_are_as_declared", the_totals_are_as_declared),
        ("what_is_named_is_run_somewhere", what_is_named_is_run_somewhere),
        ("every_option_is_in_the_manual", every_option_is_in_the_manual),
        ("every_exception_is_needed", every_exception_is_needed),
        ("the_examples_of_the_help_parse", || HELP.faulty_examples()),
        ("links_lead_somewhere", || PAGES.iter().flat_map(links::broken).collect()),
        ("every_page_is_linked_to", links::orphans),
        ("a_faulty_page_fails", faulty_pages::unnoticed),
    ];
    trials.extend(checks.map(|(name, check)| Trial::test(name, move || verdict(check()))));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn verdict(faults: Faults) -> Result<(), Failed> {
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
}

fn steps() -> impl Iterator<Item = &'static Step> {
    PAGES.iter().flat_map(|page| &page.steps).map(|(_, step)| step)
}

fn the_totals_are_as_declared() -> Faults {
    let run = steps().filter(|step| matches!(step, Step::Run { .. })).count();
    let excused = steps().filter(|step| matches!(step, Step::Excused(..))).count();
    let totals = (run, excused);
    Vec::from_iter((totals != TOTALS).then(|| format!("TOTALS is {TOTALS:?}, not {totals:?}")))
}

/// So a command that stands bare in a sentence, such as `nurl lsp --lint`, is run too.
fn what_is_named_is_run_somewhere() -> Faults {
    let run: Vec<_> = steps()
        .flat_map(|step| match step {
            Step::Run { command, .. } => help::calls(command),
            _ => Vec::new(),
        })
        .collect();
    let named = steps().filter_map(|step| match step {
        Step::Name(name) => Some(name.as_str()),
        _ => None,
    });
    let is_run = |name: &&str| run.iter().any(|call| HELP.is_instance(call, name));
    let missing = named.chain(HELP.commands()).filter(|name| !is_run(name));
    missing.map(|name| format!("no page runs `{name}`")).collect()
}

fn every_option_is_in_the_manual() -> Faults {
    let is_part = |letter: char| letter.is_ascii_alphanumeric() || letter == '-';
    let words = PAGES.iter().flat_map(|page| page.text.split(move |letter| !is_part(letter)));
    let words: std::collections::HashSet<_> = words.collect();
    let missing = HELP.long_options().into_iter().filter(|option| !words.contains(option));
    missing.map(|option| format!("no page has {option}")).collect()
}

fn every_exception_is_needed() -> Faults {
    let is_used = |start: &&str| {
        steps().any(|step| match step {
            Step::Excused(text, _) | Step::Phrase(text) => text.starts_with(start),
            _ => false,
        })
    };
    let starts = excuses::EXCUSES.iter().flat_map(|excuse| excuse.starts).chain(inline::PHRASES);
    let unused = starts.copied().filter(|start| !is_used(start));
    unused.map(|start| format!("no page has `{start}` any more")).collect()
}
