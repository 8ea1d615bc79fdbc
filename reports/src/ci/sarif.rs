//! SARIF 2.1.0, for code-scanning views.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use nurl_wb_model::{Check, Finding, Frame, Outcome};
use serde::Serialize;
use serde_json::{Value, json};

use super::origin;
use crate::{Sources, html, json};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

// What there are thousands of has types of its own: as `Value`s, a frame would take 10 KiB.

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
struct Run<'a> {
    tool: Value,
    invocations: Value,
    results: Vec<Alert<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Alert<'a> {
    rule_id: String,
    level: &'static str,
    message: Message,
    locations: [Location<'a>; 1],
    partial_fingerprints: Value,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stacks: Vec<Stack<'a>>,
}

#[derive(Serialize)]
struct Stack<'a> {
    message: Message,
    frames: Vec<StackFrame<'a>>,
}

#[derive(Serialize)]
struct StackFrame<'a> {
    location: Location<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    logical_locations: Option<[Function<'a>; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    physical_location: Option<Place>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Function<'a> {
    fully_qualified_name: &'a str,
    kind: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Place {
    artifact_location: Artifact,
    region: Region,
}

#[derive(Serialize)]
struct Artifact {
    uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: u32,
}

#[derive(Serialize)]
struct Message {
    text: String,
}

/// A result for each finding of a failed check. A check that could not measure is a tool notification.
pub fn write(out: &mut dyn Write, checks: &[Check], sources: &Sources) -> io::Result<()> {
    let results = alerts(checks, sources);
    let rules: BTreeSet<&str> = results.iter().map(|alert| alert.rule_id.as_str()).collect();
    let rules: Vec<Value> = (rules.iter())
        .map(|rule| json!({ "id": rule, "shortDescription": { "text": rule.replacen('/', ": ", 1) } }))
        .collect();
    let notifications: Vec<Value> = (checks.iter().filter(|check| check.outcome == Outcome::Unmeasured))
        .map(|check| json!({ "level": "error", "message": message(&format!("{} {}: {}", check.target, check.gate, check.summary)) }))
        .collect();
    let run = Run {
        tool: json!({ "driver": { "name": "nurl-wb", "version": env!("CARGO_PKG_VERSION"), "rules": rules } }),
        invocations: json!([{ "executionSuccessful": notifications.is_empty(), "toolExecutionNotifications": notifications }]),
        results,
    };
    json::write_value(out, &Log { schema: SCHEMA, version: "2.1.0", runs: [run] })
}

fn alerts<'a>(checks: &'a [Check], sources: &Sources) -> Vec<Alert<'a>> {
    let mut alerts = Vec::new();
    let mut occurrences = BTreeMap::new();
    for check in checks.iter().filter(|check| check.outcome == Outcome::Fail) {
        for finding in
            check.findings.iter().map(Some).chain(check.findings.is_empty().then_some(None))
        {
            let rule = finding
                .map_or(check.gate.clone(), |finding| format!("{}/{}", check.gate, finding.kind));
            // No line or figure is part of it, so an alert survives edits nearby.
            let culprit = finding.and_then(|finding| sources.blamed(finding));
            let identity =
                format!("{}:{rule}:{}", check.target, culprit.map_or("", |frame| &frame.function));
            let occurrence =
                occurrences.entry(identity.clone()).and_modify(|seen| *seen += 1).or_insert(1);
            alerts.push(alert(check, finding, rule, format!("{identity}:{occurrence}"), sources));
        }
    }
    alerts
}

fn alert<'a>(
    check: &Check,
    finding: Option<&'a Finding>,
    rule_id: String,
    fingerprint: String,
    sources: &Sources,
) -> Alert<'a> {
    let own =
        finding.and_then(|finding| sources.place(finding)).filter(|(file, _)| sources.is_own(file));
    let (file, line) = own.or(origin(check, sources)).unwrap_or((sources.short(&check.target), 1));
    let text = finding.map_or(check.summary.clone(), |finding| {
        format!("{} ({})", finding.message, check.summary)
    });
    let stacks = finding.into_iter().flat_map(|finding| {
        let related = finding.related.iter().map(|related| (&related.label, &related.stack));
        [(&finding.kind, &finding.stack)].into_iter().chain(related)
    });
    let stacks = stacks.filter(|(_, frames)| !frames.is_empty());
    Alert {
        rule_id,
        level: "error",
        message: message(&format!("{}: {text}", check.target)),
        locations: [Location {
            logical_locations: None,
            physical_location: Some(place(file, line)),
        }],
        partial_fingerprints: json!({ "nurlWb/v1": fingerprint }),
        stacks: stacks.map(|(label, frames)| stack(label, frames, sources)).collect(),
    }
}

fn stack<'a>(label: &str, frames: &'a [Frame], sources: &Sources) -> Stack<'a> {
    let frames = frames.iter().map(|frame| StackFrame {
        location: Location {
            logical_locations: Some([Function {
                fully_qualified_name: &frame.function,
                kind: "function",
            }]),
            physical_location: frame
                .location()
                .map(|(file, line)| place(sources.short(file), line)),
        },
    });
    Stack { message: message(label), frames: frames.collect() }
}

fn place(file: &str, start_line: u32) -> Place {
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    let uri = format!("{scheme}{}", html::url_path(file));
    Place { artifact_location: Artifact { uri }, region: Region { start_line } }
}

/// In a SARIF message, braces mark placeholders and `[text](target)` is a link.
fn message(text: &str) -> Message {
    Message { text: text.replace('{', "{{").replace('}', "}}").replace("](", "\\](") }
}
