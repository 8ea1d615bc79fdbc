//! Measurements as versioned JSON documents.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::store::RunInfo;

/// The version of every document that this release writes.
pub const FORMAT: u32 = 1;

/// A struct that is written with `"format"` and `"kind"` before its own fields.
pub trait Document: Serialize + Sized {
    const KIND: &'static str;

    fn tagged(&self) -> Tagged<'_, Self> {
        Tagged { format: FORMAT, kind: Self::KIND, body: self }
    }
}

#[derive(Serialize)]
pub struct Tagged<'a, D> {
    format: u32,
    kind: &'static str,
    #[serde(flatten)]
    body: &'a D,
}

/// For `#[serde(serialize_with)]` on a document inside another.
pub fn serialize_tagged<D: Document, S: serde::Serializer>(
    document: &D,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    document.tagged().serialize(serializer)
}

#[derive(Debug, thiserror::Error)]
pub enum DocumentError {
    #[error("not a complete nurl-wb document: {0}")]
    Malformed(serde_json::Error),
    #[error("it has format {0}, and this release reads format {FORMAT}")]
    Format(u32),
    #[error("it holds a `{found}` measurement, not a `{expected}`")]
    Kind { found: String, expected: &'static str },
    #[error("it is a `{0}` document, which holds no measurement")]
    NoMeasurement(String),
}

#[derive(Deserialize)]
pub(crate) struct Header {
    format: u32,
    pub kind: String,
    pub run: Option<RunInfo>,
}

pub(crate) fn header(json: &[u8]) -> Result<Header, DocumentError> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    match from_json::<Header>(json) {
        Ok(header) if header.format == FORMAT => Ok(header),
        Ok(header) => Err(DocumentError::Format(header.format)),
        // Another format may have another header.
        Err(malformed) => match from_json(json) {
            Ok(Version { format }) if format != FORMAT => Err(DocumentError::Format(format)),
            _ => Err(malformed),
        },
    }
}

/// The kind of a document in a format that we can read.
pub fn kind_of(json: &[u8]) -> Result<String, DocumentError> {
    header(json).map(|header| header.kind)
}

pub fn parse<D: Document + DeserializeOwned>(json: &[u8]) -> Result<D, DocumentError> {
    match kind_of(json)? {
        kind if kind == D::KIND => from_json(json),
        found => Err(DocumentError::Kind { found, expected: D::KIND }),
    }
}

pub(crate) fn from_json<T: DeserializeOwned>(json: &[u8]) -> Result<T, DocumentError> {
    // Checking the encoding once is quicker than string by string.
    let text = str::from_utf8(json).map_err(serde::de::Error::custom);
    text.and_then(|text| serde_json::from_str(text.strip_prefix('\u{feff}').unwrap_or(text)))
        .map_err(DocumentError::Malformed)
}
