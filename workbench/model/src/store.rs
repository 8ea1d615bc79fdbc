//! Saved runs: one immutable document for each, under `.nurl-wb/runs/`.

use std::fs::{self, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::document::{self, DocumentError, Tagged};
use crate::gate::GateRun;
use crate::history::{Entry, History};
use crate::{Document, files};

const FOLDER: &str = ".nurl-wb";
const MAX_NAME_BYTES: usize = 100;

/// Where a run came from: the `run` field of a saved document.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunInfo {
    pub name: String,
    /// What was measured.
    pub subject: String,
    /// RFC 3339 in UTC, to the microsecond, so that text order is time order.
    pub saved_at: String,
    pub commit: Option<String>,
    /// Tracked files differed from the commit.
    pub dirty: bool,
    pub toolchain: String,
    pub command: Vec<String>,
}

impl RunInfo {
    /// What the interactive workbench calls its runs.
    pub const INTERACTIVE: &str = "tui";

    /// Whether a command saved it unasked, under a name of its own choosing.
    pub fn is_unnamed(&self) -> bool {
        let asks = |word: &String| word == "--save" || word.starts_with("--save=");
        [Self::INTERACTIVE, GateRun::KIND].contains(&self.name.as_str())
            && self.command.contains(&self.name)
            && !self.command.iter().any(asks)
    }

    pub fn clean_commit(&self) -> Option<&str> {
        self.commit.as_deref().filter(|_| !self.dirty)
    }

    pub fn now() -> String {
        humantime::format_rfc3339_micros(SystemTime::now()).to_string()
    }
}

/// A document with its `run` field.
#[derive(Serialize)]
pub struct Saved<'a, D> {
    #[serde(flatten)]
    pub document: Tagged<'a, D>,
    pub run: &'a RunInfo,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunName(String);

impl RunName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for RunName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let name = name.strip_prefix('@').unwrap_or(name);
        if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
            return Err(format!(
                "a run's name is 1 to {MAX_NAME_BYTES} bytes long, with no control characters"
            ));
        }
        Ok(RunName(name.to_owned()))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("cannot save a run in {}: {cause}; NURL_WB_DIR names another place", folder.display())]
    Unwritable { folder: PathBuf, cause: io::Error },
    #[error("cannot use {}: {cause}", path.display())]
    Document { path: PathBuf, cause: DocumentError },
    #[error("no run is saved as @{name} in {}; `nurl-wb history` lists those that are", folder.display())]
    Unknown { name: String, folder: PathBuf },
}

fn io_error(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> StoreError {
    move |cause| StoreError::Io { action, path: path.to_owned(), cause }
}

pub(crate) fn read_with<T>(
    path: &Path,
    parse: impl FnOnce(&[u8]) -> Result<T, DocumentError>,
) -> Result<T, StoreError> {
    let json = fs::read(path).map_err(io_error("read", path))?;
    parse(&json).map_err(|cause| StoreError::Document { path: path.to_owned(), cause })
}

#[derive(Clone, Debug)]
pub struct Store {
    folder: PathBuf,
}

impl Store {
    /// How many unnamed runs of each subject pruning keeps, unless it is told.
    pub const USUALLY_KEPT: usize = 20;

    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Store { folder: folder.into() }
    }

    /// The store of the project that holds `folder`, unless `NURL_WB_DIR` names one.
    pub fn of(folder: &Path) -> Self {
        if let Some(chosen) = std::env::var_os("NURL_WB_DIR").filter(|chosen| !chosen.is_empty()) {
            return Store::at(chosen);
        }
        let is_root = |folder: &&Path| {
            [FOLDER, "nurl-wb.toml", ".git"].iter().any(|mark| folder.join(mark).exists())
        };
        Store::at(folder.ancestors().find(is_root).unwrap_or(folder).join(FOLDER))
    }

    pub fn here() -> Self {
        Store::of(&std::env::current_dir().unwrap_or_default())
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn runs(&self) -> PathBuf {
        self.folder.join("runs")
    }

    /// Fails where [`Store::save`] would not be allowed to write. It leaves nothing behind.
    pub fn check_writable(&self) -> Result<(), StoreError> {
        files::check_writable(&self.runs()).map_err(|cause| self.unwritable(cause))
    }

    fn unwritable(&self, cause: io::Error) -> StoreError {
        StoreError::Unwritable { folder: self.folder.clone(), cause }
    }

    /// Adds a file, which appears only once complete and replaces nothing.
    pub fn save<D: Document>(&self, document: &D, run: &RunInfo) -> Result<PathBuf, StoreError> {
        let runs = self.runs();
        let write = || {
            fs::create_dir_all(&runs)?;
            // A full disk leaves it empty.
            if !runs.join(".gitignore").metadata().is_ok_and(|file| file.len() > 0) {
                fs::write(runs.join(".gitignore"), "*\n")?;
            }
            let mut file = tempfile::Builder::new()
                .prefix(".")
                .permissions(Permissions::from_mode(0o666))
                .tempfile_in(&runs)
                .map_err(files::without_path)?;
            let mut out = BufWriter::new(file.as_file_mut());
            serde_json::to_writer(&mut out, &Saved { document: document.tagged(), run })?;
            out.write_all(b"\n")?;
            out.into_inner()?.sync_all()?;
            // The temporary file's random name keeps apart runs saved in the same microsecond.
            let unique =
                file.path().file_name().unwrap_or_default().to_string_lossy().replace('.', "");
            let time = run.saved_at.replace(['-', ':', '.'], "");
            let path = runs.join(format!("{time}-{unique}-{}.json", file_name_part(&run.name)));
            file.persist_noclobber(&path)?;
            Ok(path)
        };
        write().map_err(|cause| self.unwritable(cause))
    }

    /// Every run's file, oldest first.
    pub fn paths(&self) -> Result<Vec<PathBuf>, StoreError> {
        let runs = self.runs();
        let entries = match fs::read_dir(&runs) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries
                .and_then(Iterator::collect::<io::Result<Vec<_>>>)
                .map_err(io_error("read", &runs))?,
        };
        let mut paths: Vec<PathBuf> =
            entries.iter().map(fs::DirEntry::path).filter(|path| is_json(path)).collect();
        paths.sort();
        Ok(paths)
    }

    /// The files whose own names fit a run called `name`, oldest first.
    pub fn paths_that_may_be(&self, name: &str) -> Result<Vec<PathBuf>, StoreError> {
        let wanted = file_name_part(name);
        let fits = |path: &PathBuf| {
            path.file_stem().and_then(|stem| stem.to_str()?.splitn(3, '-').nth(2)) == Some(&wanted)
        };
        Ok(self.paths()?.into_iter().filter(fits).collect())
    }

    /// Deletes the [surplus](History::surplus) of the runs called `name`, or of all. Returns their number and size.
    pub fn prune(&self, name: Option<&str>, keep: usize) -> Result<(u64, u64), StoreError> {
        let (mut runs, mut bytes) = (0, 0);
        for Entry { file, .. } in History::read(self, name, usize::MAX)?.surplus(keep) {
            let size = file.metadata().map_or(0, |file| file.len());
            match fs::remove_file(file) {
                // Another process is pruning too.
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                removed => removed.map_err(io_error("delete", file))?,
            }
            (runs, bytes) = (runs + 1, bytes + size);
        }
        Ok((runs, bytes))
    }

    /// The newest run of that name.
    pub fn find(&self, name: &str) -> Result<RunFile, StoreError> {
        for path in self.paths_that_may_be(name)?.iter().rev() {
            // A damaged run is an error here: an older one in its place would be a wrong answer.
            let file = RunFile::read(path)?;
            if file.run.as_ref().is_some_and(|run| run.name == name) {
                return Ok(file);
            }
        }
        Err(StoreError::Unknown { name: name.to_owned(), folder: self.folder.clone() })
    }
}

/// Only what every file system and CI artefact store allows.
fn file_name_part(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '.', "_")
}

pub fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
}

/// Whether a command-line word means a saved run: `@NAME`, or a `.json` file.
pub fn is_reference(word: &Path) -> bool {
    word.as_os_str().as_encoded_bytes().starts_with(b"@") || is_json(word)
}

pub(crate) fn name_in(reference: &Path) -> Option<&str> {
    reference.to_str()?.strip_prefix('@')
}

/// Reads `@NAME` or a path as a document of one kind.
pub fn load<D: Document + DeserializeOwned>(reference: impl AsRef<Path>) -> Result<D, StoreError> {
    RunFile::open(reference.as_ref())?.parse()
}

/// A complete document in a format that we read, of any kind.
#[derive(Debug)]
pub struct RunFile {
    pub path: PathBuf,
    pub kind: String,
    /// Absent from what `--json` wrote.
    pub run: Option<RunInfo>,
    json: Vec<u8>,
}

impl RunFile {
    /// `@NAME`, or a path.
    pub fn open(reference: &Path) -> Result<Self, StoreError> {
        match name_in(reference) {
            Some(name) => Store::here().find(name),
            None => RunFile::read(reference),
        }
    }

    pub fn read(path: &Path) -> Result<Self, StoreError> {
        let json = fs::read(path).map_err(io_error("read", path))?;
        let header = document::header(&json)
            .map_err(|cause| StoreError::Document { path: path.to_owned(), cause })?;
        Ok(RunFile { path: path.to_owned(), kind: header.kind, run: header.run, json })
    }

    pub fn parse<D: Document + DeserializeOwned>(&self) -> Result<D, StoreError> {
        if self.kind != D::KIND {
            let cause = DocumentError::Kind { found: self.kind.clone(), expected: D::KIND };
            return Err(StoreError::Document { path: self.path.clone(), cause });
        }

        document::from_json(&self.json)
            .map_err(|cause| StoreError::Document { path: self.path.clone(), cause })
    }
}
