//! `nurl doc` and `nurl doctest`: what doc comments say, and whether their examples still hold.

mod examples;
mod markdown;
mod programs;

use std::path::{Path, PathBuf};

pub use markdown::{Detail, page};
pub(crate) use markdown::{comment_as_markdown, fenced};
use nurl_driver::{BuildError, BuildOptions, LIBRARY_FOLDERS, LIBRARY_PREFIX};
pub use programs::suites;

use crate::files;
use crate::outline::Outline;

const LIBRARY: &str = "stdlib";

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
        paths.iter().cloned().partition(|path| is_in_library(path));
    let mut sources = Vec::new();
    if !own.is_empty() {
        let source =
            |path: PathBuf| Source { name: path.display().to_string(), path, is_library: false };
        sources.extend(files::files_in(&own, extensions)?.into_iter().map(source));
    }
    for path in library {
        sources.extend(library_modules(
            &Path::new(LIBRARY).join(path.strip_prefix(LIBRARY).unwrap_or(&path)),
        )?);
    }
    Ok(sources)
}

/// The `stdlib/` before `std/fs` may be left out.
fn is_in_library(path: &Path) -> bool {
    [LIBRARY].iter().chain(&LIBRARY_FOLDERS).any(|folder| path.starts_with(folder))
        && !path.exists()
}

/// A bare word that names no file or folder.
pub fn is_library_name(path: &Path) -> bool {
    let is_word = path.to_str().is_some_and(|word| !word.contains(['.', '/']));
    is_word && !path.exists() && !is_in_library(path)
}

/// The pages of the library's modules and items of that name.
pub fn look_up(
    name: &str,
    detail: Detail,
    options: &BuildOptions,
) -> Result<Vec<String>, BuildError> {
    let mut pages = Vec::new();
    for source in library_modules(LIBRARY.as_ref())? {
        if source.path.file_stem() == Some(name.as_ref()) {
            pages.push(page(&source, None, detail, options)?);
        } else if source.text()?.contains(name) {
            pages.push(page(&source, Some(name), detail, options)?);
        }
    }
    pages.retain(|page| !page.is_empty());
    if pages.is_empty() {
        let all = "`nurl doc --brief stdlib` lists the library";
        return Err(BuildError::Usage(format!(
            "no file, module or declaration is called `{name}`; {all}"
        )));
    }
    Ok(pages)
}

/// Those that a path such as `stdlib/std` or `stdlib/std/fs` stands for.
fn library_modules(wanted: &Path) -> Result<Vec<Source>, BuildError> {
    let (folder, paths) = match nurl_driver::replaced_library() {
        Some(folder) => {
            let paths = files::sources_in(&LIBRARY_FOLDERS.map(|part| folder.join(part)))?;
            (folder.strip_prefix(".").unwrap_or(&folder).to_owned(), paths)
        }
        None => {
            let all = || nurl_stdlib::FILES.iter().map(|(module, _)| Path::new(module));
            let modules = LIBRARY_FOLDERS
                .iter()
                .flat_map(|part| all().filter(move |it| it.starts_with(part)));
            (
                LIBRARY_PREFIX.into(),
                modules.map(|module| Path::new(LIBRARY_PREFIX).join(module)).collect(),
            )
        }
    };
    let source = |path: PathBuf| {
        let name = Path::new(LIBRARY).join(path.strip_prefix(&folder).ok()?);
        let is_wanted = name.starts_with(wanted) || name == wanted.with_extension("nu");
        is_wanted.then(|| Source { name: name.display().to_string(), path, is_library: true })
    };
    let found: Vec<_> = paths.into_iter().filter_map(source).collect();
    if found.is_empty() {
        return Err(BuildError::Usage(format!("the standard library has no {}", wanted.display())));
    }
    Ok(found)
}

impl Source {
    fn is_markdown(&self) -> bool {
        let extension = self.path.extension().unwrap_or_default();
        ["md", "markdown"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    }

    fn text(&self) -> Result<String, BuildError> {
        let embedded = nurl_driver::library_source(&self.path).filter(|_| self.is_library);
        embedded.map_or_else(|| files::read(&self.path), |text| Ok(text.into()))
    }

    /// A file whose declarations cannot all be read is `Rejected`.
    pub(crate) fn outline(&self, options: &BuildOptions) -> Result<Outline, BuildError> {
        let (sources, file) = files::alone(Path::new(&self.name), self.text()?, self.is_library)?;
        let outline = Outline::of(&sources, file);
        if outline.faults.is_empty() {
            return Ok(outline);
        }
        Err(BuildError::Rejected(nurl_driver::render(outline.faults, &sources, options)))
    }
}
