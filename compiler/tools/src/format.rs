//! Formats the text of one file.

use std::path::Path;

use nurl_driver::{BuildError, BuildOptions};

use crate::files;

/// The canonical form of `text`. One that cannot be lexed is `Rejected`.
pub fn canonical(path: &Path, text: &str, options: &BuildOptions) -> Result<String, BuildError> {
    let (sources, file) = files::alone(path, text.to_owned(), false)?;
    match nurl_syntax::format(&sources[file]) {
        Ok(formatted) => Ok(formatted.unwrap_or_else(|| text.to_owned())),
        Err(faults) => Err(BuildError::Rejected(nurl_driver::render(faults, &sources, options))),
    }
}
