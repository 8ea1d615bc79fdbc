//! A run of tests as text, and as JUnit XML.

use std::fmt::Write;
use std::io;

use nurl_syntax::diagnostic::inert;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{Outcome, Verdict};

/// Of each stream, in the terminal.
const SHOWN_LINES: usize = 100;

pub fn progress(outcome: &Outcome) -> String {
    let word = match outcome.verdict {
        Verdict::Passed => "ok",
        Verdict::Failed(_) => "FAIL",
        Verdict::NotRun(_) => "ERROR",
    };
    format!("{word:5} {}\n", inert(&outcome.test.title()))
}

/// Each failure with what it printed, and then the counts.
pub fn summary(outcomes: &[Outcome], left_out: usize, seconds: f64) -> String {
    let mut text = String::new();
    for outcome in outcomes {
        let Verdict::Failed(faults) = &outcome.verdict else { continue };
        let _ = writeln!(text, "\n{} (line {}):", inert(&outcome.test.title()), outcome.test.line);
        for stream in [&outcome.stdout, &outcome.stderr, faults] {
            let skipped = stream.lines().count().saturating_sub(SHOWN_LINES);
            text.extend((skipped > 0).then_some("    …\n"));
            text.extend(stream.lines().skip(skipped).map(|line| format!("    {}\n", plain(line))));
        }
    }
    let (failed, not_run) = counts(outcomes);
    let _ = write!(text, "\n{} passed, {failed} failed", outcomes.len() - failed - not_run);
    text.extend((not_run > 0).then(|| format!(", {not_run} could not run")));
    text.extend((left_out > 0).then(|| format!(", {left_out} filtered out")));
    text + &format!(" in {seconds:.2} s\n")
}

/// How many failed, and how many could not run.
fn counts(outcomes: &[Outcome]) -> (usize, usize) {
    let count = |test: fn(&Verdict) -> bool| outcomes.iter().filter(|it| test(&it.verdict)).count();
    (count(|it| matches!(it, Verdict::Failed(_))), count(|it| matches!(it, Verdict::NotRun(_))))
}

/// Neither a terminal nor XML can take control characters.
fn plain(text: &str) -> String {
    let text = anstream::adapter::strip_str(text).to_string().replace('\t', "    ");
    text.lines()
        .map(inert)
        .collect::<Vec<_>>()
        .join("\n")
        .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// A suite for each file.
pub fn junit(outcomes: &[Outcome]) -> io::Result<Vec<u8>> {
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    group(&mut xml, "testsuites", "nurl", outcomes, |xml| {
        outcomes.chunk_by(|a, b| a.test.file == b.test.file).try_for_each(|suite| {
            group(xml, "testsuite", &suite[0].test.file, suite, |xml| {
                suite.iter().try_for_each(|it| case(xml, it))
            })
        })
    })?;
    Ok([xml.into_inner(), b"\n".into()].concat())
}

type Xml = Writer<Vec<u8>>;

fn group(
    xml: &mut Xml,
    element: &str,
    name: &str,
    outcomes: &[Outcome],
    inside: impl FnOnce(&mut Xml) -> io::Result<()>,
) -> io::Result<()> {
    let (failed, not_run) = counts(outcomes);
    let seconds: f64 = outcomes.iter().map(|outcome| outcome.elapsed.as_secs_f64()).sum();
    let attributes = [
        ("name", plain(name)),
        ("tests", outcomes.len().to_string()),
        ("failures", failed.to_string()),
        ("errors", not_run.to_string()),
        ("time", format!("{seconds:.3}")),
    ];
    let attributes = attributes.iter().map(|(key, value)| (*key, value.as_str()));
    xml.create_element(element).with_attributes(attributes).write_inner_content(inside).map(drop)
}

fn case(
    xml: &mut Xml,
    Outcome { test, verdict, stdout, stderr, elapsed }: &Outcome,
) -> io::Result<()> {
    let attributes = [
        ("classname", plain(&test.file)),
        ("name", plain(if test.name.is_empty() { "main" } else { &test.name })),
        ("file", plain(&test.file)),
        ("line", test.line.to_string()),
        ("time", format!("{:.3}", elapsed.as_secs_f64())),
    ];
    let attributes = attributes.iter().map(|(key, value)| (*key, value.as_str()));
    let element = xml.create_element("testcase").with_attributes(attributes);
    let (kind, cause) = match verdict {
        Verdict::Passed => return element.write_empty().map(drop),
        Verdict::Failed(cause) => ("failure", cause),
        Verdict::NotRun(cause) => ("error", cause),
    };
    let panic = stderr.lines().find_map(|line| line.strip_prefix("nurl panic: "));
    let message = plain(panic.or(cause.lines().next()).unwrap_or_default());
    let inside = |xml: &mut Xml| {
        let details = plain(&format!("{stderr}{cause}"));
        xml.create_element(kind)
            .with_attribute(("message", &*message))
            .write_text_content(BytesText::new(&details))?;
        if !stdout.is_empty() {
            xml.create_element("system-out").write_text_content(BytesText::new(&plain(stdout)))?;
        }
        Ok(())
    };
    element.write_inner_content(inside).map(drop)
}
