//! A saved run of any kind, with all that it holds.

use std::path::Path;

use serde::{Deserialize, Deserializer};

use crate::by_kind::{ByKind, OfKind};
use crate::document::{self, DocumentError, FORMAT};
use crate::gate::GateRun;
use crate::report::Report;
use crate::store::{self, RunInfo, StoreError};
use crate::{Document, Measurement};

#[derive(Debug)]
pub struct WholeRun {
    /// Absent from what `--json` wrote.
    pub run: Option<RunInfo>,
    pub contents: Contents,
}

#[derive(Debug)]
pub enum Contents {
    One(Measurement),
    Report(Box<Report>),
    Gates(GateRun),
}

impl OfKind for Contents {
    fn of_kind<'de, D: Deserializer<'de>>(kind: &str, fields: D) -> Result<Self, D::Error> {
        match kind {
            Report::KIND => Box::deserialize(fields).map(Contents::Report),
            GateRun::KIND => GateRun::deserialize(fields).map(Contents::Gates),
            _ => Measurement::of_kind(kind, fields).map(Contents::One),
        }
    }
}

impl WholeRun {
    /// `@NAME`, or a path.
    pub fn open(reference: &Path) -> Result<Self, StoreError> {
        let path = match store::name_in(reference) {
            Some(name) => store::Store::here().find(name)?.path,
            None => reference.to_owned(),
        };
        store::read_with(&path, WholeRun::parse)
    }

    fn parse(json: &[u8]) -> Result<Self, DocumentError> {
        let parsed = document::from_json::<ByKind<Contents>>(json);
        // The header says best what is wrong with another format, or another kind.
        if !parsed.as_ref().is_ok_and(|document| document.format == Some(FORMAT.into())) {
            let found = document::kind_of(json)?;
            if ![Measurement::KINDS, &[Report::KIND, GateRun::KIND]].concat().contains(&&*found) {
                return Err(DocumentError::NoMeasurement(found));
            }
        }
        parsed.map(|ByKind { run, body, .. }| WholeRun { run, contents: body })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_of_the_fields_is_free_and_another_format_is_named() {
        let fields = r#""findings": [], "sanitizers": ["leak"], "target": "t", "verdict": "pass""#;
        for json in [
            format!(r#"{{"format": 1, "kind": "sanitize", {fields}}}"#),
            format!(r#"{{"kind": "sanitize", {fields}, "format": 1}}"#),
            format!("\u{feff}{{{fields},\r\n\"format\": 1, \"kind\": \"sanitize\"}}"),
        ] {
            let contents = WholeRun::parse(json.as_bytes()).unwrap().contents;
            assert!(
                matches!(contents, Contents::One(Measurement::Sanitize(run)) if run.target == "t")
            );
        }
        let refusal = |json: String| WholeRun::parse(json.as_bytes()).unwrap_err().to_string();
        assert!(
            refusal(format!(r#"{{"format": 2, "kind": "sanitize", {fields}}}"#))
                .contains("format 2")
        );
        assert!(
            refusal(format!(r#"{{"format": 1, "kind": "doctor", {fields}}}"#)).contains("`doctor`")
        );
    }
}
