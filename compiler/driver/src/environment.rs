//! Environment variables. An empty one counts as unset.

use std::ffi::OsString;

use crate::BuildError;

pub(crate) fn named_in(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

pub(crate) fn switch(name: &str) -> Result<Option<bool>, BuildError> {
    variable(name, "0 or 1", |value| ["0", "1"].contains(&value).then(|| value == "1"))
}

pub(crate) fn variable<T>(
    name: &str,
    wanted: &str,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Result<Option<T>, BuildError> {
    let Some(value) = named_in(name) else {
        return Ok(None);
    };
    let bad = || BuildError::Usage(format!("{name} is {value:?}, but must be {wanted}"));
    value.to_str().and_then(parse).map(Some).ok_or_else(bad)
}
