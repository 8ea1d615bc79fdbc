//! Judges measurements against nurl-wb.toml.
