//! Leaks, and what was checked for them.

use nurl_wb_model::memory::{Detector, LeakGate, amount, file_name};
use nurl_wb_model::{Profile, ProfileBuilder, Unit, is_system_program, units};

use super::{brief_finding, failure, verdict_line};
use crate::attention::Headline;
use crate::html::{self, Section, note};
use crate::{ReportError, Sources, text};

pub const PROFILE_TITLE: &str = "Bytes leaked";
const LEAKS_IN_PAGE: usize = 50;
const PROGRAMS_NAMED: usize = 5;

pub fn text(gate: &LeakGate, top: usize, sources: &Sources) -> String {
    let shown = gate.found.findings().take(top);
    let mut out: String = shown.map(|leak| brief_finding(leak, sources) + "\n").collect();
    out.extend(left_out(gate, top).map(|line| line + "\n"));
    out.extend(warnings(gate).map(|line| text::paint(text::WARN, line) + "\n"));
    out.extend(coverage(gate).map(|line| text::paint(text::DIM, line) + "\n"));
    out + &verdict_line("leakgate", gate.verdict, &gate.summary())
}

pub fn section(gate: &LeakGate, sources: &Sources) -> Result<Section, ReportError> {
    let mut body = failure(gate.failure.as_ref());
    body.extend(warnings(gate).map(|line| note("warn", &line)));
    if gate.found.leaks.len() > 2 && gate.found.leaked_bytes > 0 {
        body += &html::profile::html(&profile(gate), "bytes leaked", None, sources)?;
    }
    body.extend(
        gate.found.findings().take(LEAKS_IN_PAGE).map(|leak| html::finding(&leak, sources)),
    );
    body.extend(
        left_out(gate, LEAKS_IN_PAGE)
            .into_iter()
            .chain(coverage(gate))
            .map(|line| note("note", &line)),
    );
    Ok(Section::new("leaks", "Leaks", headline(gate), body))
}

pub(crate) fn headline(gate: &LeakGate) -> Headline {
    Headline::new(gate.verdict, gate.summary()).capitalized()
}

/// The leaked bytes by stack.
pub fn profile(gate: &LeakGate) -> Profile {
    let mut builder = ProfileBuilder::new(Unit::Bytes);
    gate.found.leaks.iter().for_each(|leak| _ = builder.add_stack(&leak.stack, leak.bytes));
    builder.finish()
}

fn left_out(gate: &LeakGate, shown: usize) -> Option<String> {
    let rest = gate.found.leaks.get(shown..).filter(|rest| !rest.is_empty())?;
    let (bytes, blocks) =
        (rest.iter().map(|leak| leak.bytes).sum(), rest.iter().map(|leak| leak.blocks).sum());
    Some(format!(
        "And {} from {}; the JSON has them all.",
        amount(bytes, blocks),
        units::plural(rest.len() as u64, "more stack")
    ))
}

fn warnings(gate: &LeakGate) -> impl Iterator<Item = String> {
    let unused = gate
        .found
        .unused_suppressions()
        .map(|rule| format!("Unused suppression on line {}: leak:{}", rule.line, rule.pattern));
    let unchecked = gate.found.unchecked.iter().map(|why| format!("Not checked: {why}."));
    let mut leakers = gate.found.leaks.iter().map(|leak| leak.executable.as_str());
    let bystander =
        leakers.find(|&leaker| gate.found.checked.len() > 1 && is_system_program(leaker));
    let bystander = bystander.map(|program| {
        format!("The leaks of {program} count too. To judge only your own programs, pick them with --only GLOB.")
    });
    unused.chain(unchecked).chain(bystander)
}

/// What the verdict covers.
fn coverage(gate: &LeakGate) -> impl Iterator<Item = String> {
    let by_detector = [(Detector::Preload, "nurl-wb's scan"), (Detector::Lsan, "LeakSanitizer")];
    let checked = by_detector.into_iter().filter_map(|(detector, name)| {
        let programs: Vec<_> =
            gate.found.checked.iter().filter(|checked| checked.detector == detector).collect();
        let mut names: Vec<String> = programs
            .iter()
            .take(PROGRAMS_NAMED)
            .map(|checked| file_name(&checked.executable).to_owned())
            .collect();
        names.extend(
            (programs.len() > PROGRAMS_NAMED)
                .then(|| format!("{} more", programs.len() - PROGRAMS_NAMED)),
        );
        (!names.is_empty()).then(|| format!("Checked by {name}: {}.", names.join(", ")))
    });
    let builds = gate.builds.iter().map(|build| {
        let shape = if build.parts == 1 {
            "as one module".to_owned()
        } else {
            format!("in {} parts", build.parts)
        };
        let leaked = if build.leaked_blocks == 0 {
            "nothing".to_owned()
        } else {
            amount(build.leaked_bytes, build.leaked_blocks)
        };
        let level = if build.optimised { "Optimised" } else { "Unoptimised" };
        format!("{level} and {shape}, it leaked {leaked}.")
    });
    checked.chain(builds)
}
