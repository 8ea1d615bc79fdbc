//! From the name that a compiler recorded to a file on this machine, and whether it is reported.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use globset::{Glob, GlobSet, GlobSetBuilder};
use nurl_wb_model::is_library_source;
use rustc_hash::FxHashMap;

use crate::ReadOptions;
use crate::error::ReadError;

pub struct Sources {
    root: PathBuf,
    working_dir: PathBuf,
    path_map: Vec<(PathBuf, PathBuf)>,
    include: Patterns,
    exclude: Patterns,
    all: bool,
    /// Headers recur in every object, and finding one costs a system call per folder.
    found: RwLock<FxHashMap<OsString, Option<Arc<Path>>>>,
}

impl Sources {
    pub fn new(options: &ReadOptions) -> Result<Self, ReadError> {
        let working_dir = std::env::current_dir().map_err(ReadError::io("."))?;
        let root = match &options.source_dir {
            Some(dir) => fs::canonicalize(dir).map_err(ReadError::io(dir))?,
            None => working_dir.clone(),
        };
        Ok(Self {
            path_map: (options.path_map.iter())
                .map(|(from, to)| (from.clone(), working_dir.join(to)))
                .collect(),
            include: Patterns::new(&options.include, &root, &working_dir)?,
            exclude: Patterns::new(&options.exclude, &root, &working_dir)?,
            all: options.all,
            found: RwLock::default(),
            root,
            working_dir,
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The path to report for the absolute `path`, or `None` where the options leave it out.
    pub fn select(&self, path: &Path) -> Option<String> {
        let shown = path.strip_prefix(&self.root).unwrap_or(path);
        let selected = (self.all || !is_library_source(&path.to_string_lossy()))
            && (self.include.is_empty() || self.include.matches(path, shown))
            && !self.exclude.matches(path, shown);
        selected.then(|| shown.to_string_lossy().into_owned())
    }

    /// The absolute path of the source that `input` calls `name`. `directory` is the compiler's,
    /// or empty: then the first of the folders around `input` in which the name exists is taken.
    pub(crate) fn locate(&self, input: &Path, directory: &[u8], name: &[u8]) -> Arc<Path> {
        let name = Path::new(OsStr::from_bytes(name));
        let recorded = self.mapped(Path::new(OsStr::from_bytes(directory)).join(name));
        let search = || {
            let given = Some(self.root.as_path()).filter(|root| *root != self.working_dir);
            let around = input.ancestors().skip(1).chain([self.working_dir.as_path()]);
            given.into_iter().chain(around).find_map(|folder| self.existing(folder.join(name)))
        };
        (recorded.is_absolute().then(|| self.existing(recorded.clone())).flatten())
            .or_else(|| name.is_relative().then(search).flatten())
            .unwrap_or_else(|| without_dots(&self.root.join(recorded)).into())
    }

    fn mapped(&self, path: PathBuf) -> PathBuf {
        if self.path_map.is_empty() {
            return path;
        }
        let plain = without_dots(&path);
        let apply = |(from, to): &(PathBuf, PathBuf)| {
            let rest = plain.strip_prefix(from).or_else(|_| path.strip_prefix(from));
            Some(without_dots(&to.join(rest.ok()?)))
        };
        self.path_map.iter().find_map(apply).unwrap_or_else(|| path.clone())
    }

    /// The real path of a file, if there is one.
    fn existing(&self, path: PathBuf) -> Option<Arc<Path>> {
        self.remembered(path, |path| match fs::symlink_metadata(path).ok()?.file_type() {
            kind if kind.is_file() => {
                let folder = path.parent()?.join("");
                let real = self.remembered(folder, |folder| fs::canonicalize(folder).ok())?;
                Some(real.join(path.file_name()?))
            }
            _ => fs::canonicalize(path).ok().filter(|real| real.is_file()),
        })
    }

    fn remembered(
        &self,
        path: PathBuf,
        find: impl Fn(&Path) -> Option<PathBuf>,
    ) -> Option<Arc<Path>> {
        let known = self
            .found
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(path.as_os_str())
            .cloned();
        known.unwrap_or_else(|| {
            let found = find(&path).map(Arc::from);
            self.found
                .write()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(path.into(), found.clone());
            found
        })
    }
}

/// Resolves `.` and `..` without asking the file system.
pub(crate) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}

/// A relative pattern never sees the folders above the root, so `*test*` does not match a whole
/// checkout that lies in `~/test`.
struct Patterns {
    relative: GlobSet,
    absolute: GlobSet,
}

impl Patterns {
    fn new(patterns: &[String], root: &Path, working_dir: &Path) -> Result<Self, globset::Error> {
        let (mut relative, mut absolute) = (GlobSetBuilder::new(), GlobSetBuilder::new());
        for pattern in patterns {
            let mut pattern = pattern.trim_end_matches('/').to_owned();
            // With `--source-dir src`, the shell still completes `src/parser.c`.
            let first = without_dots(Path::new(&pattern)).iter().take(1).collect::<PathBuf>();
            if working_dir.join(&first).exists() && !root.join(&first).exists() {
                add_with_contents(&mut absolute, &below(working_dir, &pattern))?;
            }
            if pattern == "." || pattern.starts_with("./") || pattern.starts_with("..") {
                pattern = below(root, &pattern);
            } else if !pattern.contains('/') {
                pattern.insert_str(0, "**/");
            }
            let set = if pattern.starts_with('/') { &mut absolute } else { &mut relative };
            add_with_contents(set, &pattern)?;
        }
        Ok(Self { relative: relative.build()?, absolute: absolute.build()? })
    }

    fn is_empty(&self) -> bool {
        self.relative.is_empty() && self.absolute.is_empty()
    }

    fn matches(&self, path: &Path, shown: &Path) -> bool {
        // The last form lets lcov's habit, `*/test/*`, match a folder at the top.
        !self.is_empty()
            && (self.absolute.is_match(path)
                || self.relative.is_match(shown)
                || self.relative.is_match(Path::new("/").join(shown)))
    }
}

fn below(folder: &Path, pattern: &str) -> String {
    let folder = globset::escape(&folder.to_string_lossy());
    without_dots(&Path::new(&folder).join(pattern)).display().to_string()
}

fn add_with_contents(set: &mut GlobSetBuilder, pattern: &str) -> Result<(), globset::Error> {
    set.add(Glob::new(pattern)?).add(Glob::new(&format!("{pattern}/**"))?);
    Ok(())
}
