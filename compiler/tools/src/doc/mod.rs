//! `nurl doc` and `nurl doctest`: what doc comments say, and whether their examples still hold.

mod examples;
mod markdown;

use std::path::{Path, PathBuf};

pub use examples::suites;
pub use markdown::{Detail, page};
pub(crate) use markdown::{comment_as_markdown, fenced};
use nurl_driver::{BuildError, BuildOptions};

use crate::files;
use crate::outline::Outline;

const LIBRARY: &str = "stdlib";
const LIBRARY_FOLDERS: [&str; 3] = ["core", "std", "ext"];

/// A NURL file, or a Markdown page.
pub struct Source {
    pub path: PathBuf,
    /// As the user would write it. For a module of the standard library, that is its import path.
    pub name: String,
    pub is_library: bool,
}

/// As in an import, `stdlib` and the paths below it mean the toolchain's own library, unless such a file exists.
pub fn sources(paths: &[PathBuf], extensions: &[&str]) -> Result<Vec<Source>, BuildError> {
    let (library, own): (Vec<_>, Vec<_>) =
        paths.iter().cloned().partition(|path| path.starts_with(LIBRARY) && !path.exists());
    let mut sources = Vec::new();
    if !own.is_empty() {
        let source =
            |path: PathBuf| Source { name: path.display().to_string(), path, is_library: false };
        sources.extend(files::files_in(&own, extensions)?.into_iter().map(source));
    }
    for path in library {
        let root = match std::env::var_os("NURL_STDLIB").filter(|root| !root.is_empty()) {
            Some(root) => PathBuf::from(root),
            None => nurl_driver::library_folder()?.with_file_name(""),
        };
        let wanted = match path == Path::new(LIBRARY) {
            true => LIBRARY_FOLDERS.map(|folder| root.join(LIBRARY).join(folder)).to_vec(),
            false => [root.join(&path), root.join(&path).with_extension("nu")]
                .into_iter()
                .find(|it| it.exists())
                .into_iter()
                .collect(),
        };
        if wanted.is_empty() {
            return Err(BuildError::Usage(format!(
                "the standard library has no {}",
                path.display()
            )));
        }
        sources.extend(files::sources_in(&wanted)?.into_iter().map(|path| {
            let name = path.strip_prefix(&root).unwrap_or(&path).display().to_string();
            Source { name, path, is_library: true }
        }));
    }
    Ok(sources)
}

impl Source {
    /// A file whose declarations cannot all be read is `Rejected`.
    pub(crate) fn outline(&self, options: &BuildOptions) -> Result<Outline, BuildError> {
        let (sources, file) =
            files::alone(Path::new(&self.name), files::read(&self.path)?, self.is_library)?;
        let outline = Outline::of(&sources, file);
        if outline.faults.is_empty() {
            return Ok(outline);
        }
        Err(BuildError::Rejected(nurl_driver::render(outline.faults, &sources, options)))
    }
}
