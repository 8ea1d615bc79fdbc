//! A run that was watched for crashes.

use std::fmt::Write;

use nurl_wb_model::faults::{Crash, CrashRun, Fold};
use nurl_wb_model::units::count;
use nurl_wb_model::{Frame, Verdict};

use crate::attention::Headline;
use crate::html::{self, Section};
use crate::text::{self, BAD, BOLD, DIM, WARN, paint};
use crate::{ReportError, Sources};

/// Lines of source on each side of the one that failed.
const CONTEXT: u32 = 2;

pub fn text(run: &CrashRun, sources: &Sources) -> String {
    let mut out = String::new();
    for crash in &run.crashes {
        let _ =
            writeln!(out, "\n{}: {}", paint(BAD.bold(), &crash.kind), paint(BOLD, &crash.message));
        let _ = writeln!(out, "  {}", paint(DIM, whereabouts(crash)));
        for (index, line) in text::stack(&crash.stack, sources).lines().enumerate() {
            let _ = writeln!(out, "{line}");
            for fold in crash.folds.iter().filter(|&&fold| follows(fold, index)) {
                let _ = writeln!(out, "      {}", paint(WARN, format!("... {}", describe(*fold))));
            }
        }
        out.extend(
            sources.culprit(&crash.stack).map(|frame| text::excerpt(frame, CONTEXT, sources)),
        );
        for related in &crash.related {
            let _ = writeln!(out, "  {}", paint(BOLD, format!("{}:", related.label)));
            out += &text::stack(&related.stack, sources);
            out.extend(
                sources.culprit(&related.stack).map(|frame| text::excerpt(frame, 1, sources)),
            );
        }
    }
    for note in notes(run) {
        let _ = writeln!(out, "{} {}", paint(WARN, "note:"), text::inert(note));
    }
    let outcome = text::outcome(run.verdict.into());
    out + &format!("{outcome} {} {}\n", text::inert(&run.target), run.ended)
}

pub fn section(run: &CrashRun, sources: &Sources) -> Result<Section, ReportError> {
    let note = |text: &str| html::note("note", text);
    let mut body = String::new();
    for crash in &run.crashes {
        body += &html::finding(&crash.to_finding(), sources);
        let folds = crash.folds.iter().map(|&fold| describe(fold));
        body +=
            &note(&[whereabouts(crash)].into_iter().chain(folds).collect::<Vec<_>>().join("; "));
    }
    body.extend(run.output.iter().map(|output| format!("<pre>{}</pre>", html::escape(output))));
    body.extend(notes(run).chain(advice(run)).map(note));
    Ok(Section::new("run", "Run", headline(run, sources), body))
}

pub(crate) fn headline(run: &CrashRun, sources: &Sources) -> Headline {
    let Some(crash) = run.crashes.first() else {
        let lead = if run.verdict == Verdict::Pass { "No crash: " } else { "" };
        return Headline::new(run.verdict, format!("{lead}{}", run.summary())).capitalized();
    };
    let place = sources.culprit(&crash.stack).and_then(Frame::location);
    let place = place.map(|(file, line)| format!(", at {}:{line}", sources.short(file)));
    let summary =
        run.summary().replacen(&format!("{0}: {0} ", crash.kind), &format!("{} ", crash.kind), 1);
    let mut headline = Headline::new(run.verdict, summary);
    headline.text.extend(place);
    headline
}

/// For a run that failed by its exit status alone.
pub(crate) fn advice(run: &CrashRun) -> Option<&'static str> {
    (run.verdict == Verdict::Fail && run.crashes.is_empty()).then_some(
        "If that status is normal, give --expect-exit. If the program needs another folder or input, give --cwd or --stdin.",
    )
}

/// `in server, on thread worker`
pub fn whereabouts(crash: &Crash) -> String {
    let program = crash.program.rsplit('/').next().unwrap_or_default();
    match &crash.thread {
        Some(thread) => format!("in {program}, on {thread}"),
        None => format!("in {program}"),
    }
}

/// Whether the fold is shown after the frame at this index.
pub fn follows(fold: Fold, frame: usize) -> bool {
    match fold {
        Fold::Repeat { last, .. } => last == frame,
        Fold::Gap { before, .. } => before == frame + 1,
    }
}

pub fn describe(fold: Fold) -> String {
    match fold {
        Fold::Repeat { first, last, times } if first == last => {
            format!("frame {first}, {} times in a row", count(times))
        }
        Fold::Repeat { first, last, times } => {
            format!("frames {first} to {last}, {} times in a row", count(times))
        }
        Fold::Gap { before, calls } => format!("{} more calls before frame {before}", count(calls)),
    }
}

pub fn notes(run: &CrashRun) -> impl Iterator<Item = &str> {
    let has_no_lines = |crash: &Crash| {
        let mut own =
            crash.stack.iter().filter(|frame| frame.module.as_ref() == Some(&crash.program));
        own.clone().next().is_some() && own.all(|frame| frame.line.is_none())
    };
    let advice = "the program has no debug info; build it with -g (NURL: --debug) to see lines";
    run.limitation
        .as_deref()
        .into_iter()
        .chain(run.crashes.iter().any(has_no_lines).then_some(advice))
}
