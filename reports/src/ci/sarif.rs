//! SARIF 2.1.0, for code-scanning views.

use std::collections::{BTreeMap, BTreeSet};

use nurl_wb_model::{Check, Finding, Frame, Outcome};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::origin;
use crate::Sources;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ENCODED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// A result for each finding of a failed check. A check that could not measure is a tool notification.
pub fn log(checks: &[Check], sources: &Sources) -> String {
    let mut results = Vec::new();
    let mut rules = BTreeSet::new();
    let mut occurrences = BTreeMap::new();
    for check in checks.iter().filter(|check| check.outcome == Outcome::Fail) {
        let findings =
            check.findings.iter().map(Some).chain(check.findings.is_empty().then_some(None));
        for finding in findings {
            let rule = finding
                .map_or(check.gate.clone(), |finding| format!("{}/{}", check.gate, finding.kind));
            // No line or figure is part of it, so an alert survives edits nearby.
            let culprit = finding.and_then(|finding| sources.blamed(finding));
            let identity =
                format!("{}:{rule}:{}", check.target, culprit.map_or("", |frame| &frame.function));
            let occurrence =
                occurrences.entry(identity.clone()).and_modify(|seen| *seen += 1).or_insert(1);
            results.push(result(
                check,
                finding,
                &rule,
                format!("{identity}:{occurrence}"),
                sources,
            ));
            rules.insert(rule);
        }
    }
    let rules: Vec<Value> = (rules.iter())
        .map(|rule| json!({ "id": rule, "shortDescription": { "text": rule.replacen('/', ": ", 1) } }))
        .collect();
    let notifications: Vec<Value> = (checks.iter().filter(|check| check.outcome == Outcome::Unmeasured))
        .map(|check| json!({ "level": "error", "message": message(&format!("{} {}: {}", check.target, check.gate, check.summary)) }))
        .collect();
    let run = json!({
        "tool": { "driver": { "name": "nurl-wb", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
        "invocations": [{ "executionSuccessful": notifications.is_empty(), "toolExecutionNotifications": notifications }],
        "results": results,
    });
    format!("{:#}\n", json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] }))
}

fn result(
    check: &Check,
    finding: Option<&Finding>,
    rule: &str,
    fingerprint: String,
    sources: &Sources,
) -> Value {
    let own =
        finding.and_then(|finding| sources.place(finding)).filter(|(file, _)| sources.is_own(file));
    let (file, line) = own.or(origin(check, sources)).unwrap_or((sources.short(&check.target), 1));
    let text = finding.map_or(check.summary.clone(), |finding| {
        format!("{} ({})", finding.message, check.summary)
    });
    let mut result = json!({
        "ruleId": rule,
        "level": "error",
        "message": message(&format!("{}: {text}", check.target)),
        "locations": [{ "physicalLocation": physical_location(file, line) }],
        "partialFingerprints": { "nurlWb/v1": fingerprint },
    });
    if let Some(finding) = finding {
        let related = finding.related.iter().map(|related| (&related.label, &related.stack));
        let stacks = [(&finding.kind, &finding.stack)]
            .into_iter()
            .chain(related)
            .filter(|(_, frames)| !frames.is_empty());
        result["stacks"] = stacks.map(|(label, frames)| stack(label, frames, sources)).collect();
    }
    result
}

fn stack(label: &str, frames: &[Frame], sources: &Sources) -> Value {
    let frames = frames.iter().map(|frame| {
        let mut location = json!({ "logicalLocations": [{ "fullyQualifiedName": frame.function, "kind": "function" }] });
        if let Some((file, line)) = frame.location() {
            location["physicalLocation"] = physical_location(sources.short(file), line);
        }
        json!({ "location": location })
    });
    json!({ "message": message(label), "frames": frames.collect::<Value>() })
}

fn physical_location(file: &str, line: u32) -> Value {
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(file, ENCODED_IN_PATHS));
    json!({ "artifactLocation": { "uri": uri }, "region": { "startLine": line } })
}

/// In a SARIF message, braces mark placeholders and `[text](target)` is a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}").replace("](", "\\](") })
}
