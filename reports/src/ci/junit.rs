//! JUnit XML: a suite for each target, and a case for each gate.

use std::fmt::Write;

use nurl_wb_model::{Check, Outcome};

use super::{details, headline};
use crate::{Sources, html, text};

const MAX_FINDINGS: usize = 50;

pub fn xml(checks: &[Check], sources: &Sources) -> String {
    let mut out = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"nurl-wb\" {}>\n",
        counts(checks)
    );
    for suite in checks.chunk_by(|a, b| a.target == b.target) {
        let target = attribute(&suite[0].target);
        let _ = writeln!(out, "  <testsuite name=\"{target}\" {} skipped=\"0\">", counts(suite));
        for check in suite {
            let (gate, message) = (attribute(&check.gate), attribute(headline(check)));
            let body = html::escape(&details(check, MAX_FINDINGS, sources));
            let result = match check.outcome {
                Outcome::Pass => format!("<system-out>{body}</system-out>"),
                Outcome::Fail => {
                    format!("<failure type=\"{gate}\" message=\"{message}\">{body}</failure>")
                }
                Outcome::Unmeasured => {
                    format!("<error type=\"unmeasured\" message=\"{message}\">{body}</error>")
                }
            };
            let time = check.seconds;
            let _ = writeln!(
                out,
                "    <testcase classname=\"{target}\" name=\"{gate}\" time=\"{time:.3}\">{result}</testcase>"
            );
        }
        out += "  </testsuite>\n";
    }
    out + "</testsuites>\n"
}

fn counts(checks: &[Check]) -> String {
    let count = |outcome| checks.iter().filter(|check| check.outcome == outcome).count();
    let time = checks.iter().fold(0.0, |sum, check| sum + check.seconds);
    let (failures, errors) = (count(Outcome::Fail), count(Outcome::Unmeasured));
    format!(
        "tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\" time=\"{time:.3}\"",
        checks.len()
    )
}

fn attribute(text: &str) -> String {
    html::escape(&text::inert(text))
}
