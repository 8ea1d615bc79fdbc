//! Documents as JSON.

use std::io::{self, Write};

use nurl_wb_model::Document;
use serde::Serialize;

pub fn write(out: impl Write, document: &impl Document) -> io::Result<()> {
    write_value(out, &document.tagged())
}

pub fn write_value(mut out: impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut out, value)?;
    out.write_all(b"\n")
}

/// JSON that is safe inside a `<script>` element.
pub fn for_script(value: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string(value)?.replace('<', "\\u003c"))
}
