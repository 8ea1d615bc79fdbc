//! The leaks of a run, from our own scan or from LeakSanitizer's.

mod lsan;
pub mod suppressions;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use nurl_wb_model::memory::{Checked, Detector, Leak, Leaks, Suppression, Unmeasured};
use nurl_wb_process::Launch;
use nurl_wb_symbols::trim_stack;

use crate::frames::{CallSites, is_noise};
use crate::layout::{ROOT, flags};
use crate::record::Record;
use crate::{Error, Process, Session};

/// Sets a launch up so that whichever detector a process has will report to `session`.
pub fn prepare(launch: Launch, rules: &[Suppression], session: &Session) -> Result<Launch, Error> {
    lsan::configure(session.preload(launch), rules, session)
}

pub fn collect(processes: &[Process], rules: &[Suppression], session: &Session) -> Leaks {
    let mut suppressions = rules.to_vec();
    let mut sites = CallSites::new(&session.binaries);
    let (mut leaks, mut unchecked) = (Vec::new(), Vec::new());
    let mut checked = BTreeMap::<(String, Detector), u64>::new();
    let may_have_lsan = |process: &Process| process.has(flags::SANITIZED | flags::OWN_MALLOC);
    let lsan_ran = processes.iter().any(may_have_lsan);
    for process in processes.iter().filter(|process| !(lsan_ran && lsan::is_symbolizer(process))) {
        let may_have_lsan = may_have_lsan(process);
        let (detector, found) = match may_have_lsan
            .then(|| lsan::leaks(process, &mut suppressions, session))
            .flatten()
        {
            Some(found) => (Detector::Lsan, found),
            None => {
                let record = scanned_record(process, session);
                (
                    Detector::Preload,
                    record.map(|record| own_leaks(process, record, &mut suppressions, &mut sites)),
                )
            }
        };
        match found {
            Ok(found) => {
                leaks.extend(found);
                *checked.entry((process.name(), detector)).or_default() += 1;
            }
            Err(why) => unchecked.push(why),
        }
    }
    unchecked.sort();
    unchecked.dedup();
    let leaks = grouped(leaks);
    Leaks {
        leaked_bytes: leaks.iter().map(|leak| leak.bytes).sum(),
        leaked_blocks: leaks.iter().map(|leak| leak.blocks).sum(),
        leaks,
        checked: checked
            .into_iter()
            .map(|((executable, detector), processes)| Checked { executable, detector, processes })
            .collect(),
        unchecked,
        suppressions,
    }
}

fn scanned_record<'a>(process: &'a Process, session: &Session) -> Result<&'a Record, Unmeasured> {
    let reason = if process.replaced {
        "it went on as another program, through exec"
    } else if process.left_over && !process.has(flags::ENDED) {
        "it was still running a second after the program had exited, and had to be killed"
    } else if process.has(flags::SANITIZED) {
        "its sanitizer made no leak check: it has none or has it turned off, or the process was killed or called _exit"
    } else {
        let record = process.heap(session)?;
        if record.has(flags::CANARY_FOUND) {
            return Ok(record);
        } else if record.has(flags::FOREIGN_MALLOC) {
            "its malloc is not glibc's, and we cannot tell that allocator's memory from the program's"
        } else if record.has(flags::ENDED) {
            "the scan did not finish, or missed the block that we leaked to test it"
        } else {
            "it ended without passing through exit or _exit"
        }
    };
    Err(process.unmeasured(reason))
}

fn own_leaks<'a>(
    process: &Process,
    record: &'a Record,
    rules: &mut [Suppression],
    sites: &mut CallSites<'a>,
) -> Vec<Leak> {
    let mut leaks = Vec::new();
    for group in &record.leak_groups {
        let stack = sites.stack(record, group.node);
        // What a suppressed block holds is suppressed with it.
        let by_holder = || suppressions::first_match(rules, &sites.stack(record, group.holder));
        let rule = (!rules.is_empty())
            .then(|| suppressions::first_match(rules, &stack).or_else(by_holder));
        if let Some(rule) = rule.flatten() {
            rules[rule].bytes += group.bytes;
            rules[rule].blocks += group.blocks;
        } else {
            let (bytes, blocks, direct) = (group.bytes, group.blocks, group.holder == ROOT);
            leaks.push(Leak { bytes, blocks, direct, stack, executable: process.name() });
        }
    }
    leaks
}

/// One leak for each stack of source lines: the direct ones first, and then the largest.
fn grouped(leaks: Vec<Leak>) -> Vec<Leak> {
    let mut groups = BTreeMap::new();
    for mut leak in leaks {
        leak.stack.retain(|frame| !is_noise(frame));
        trim_stack(&mut leak.stack);
        let lines: Vec<_> = (leak.stack.iter())
            .map(|frame| {
                (
                    frame.function.clone(),
                    frame.file.clone(),
                    frame.line.map(u64::from).or(frame.offset),
                )
            })
            .collect();
        groups
            .entry((leak.direct, leak.executable.clone(), lines))
            .and_modify(|group: &mut Leak| {
                (group.bytes, group.blocks) = (group.bytes + leak.bytes, group.blocks + leak.blocks)
            })
            .or_insert(leak);
    }
    let mut leaks: Vec<Leak> = groups.into_values().collect();
    leaks.sort_by_key(|leak| Reverse((leak.direct, leak.bytes)));
    leaks
}
