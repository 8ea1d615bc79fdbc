//! Questions to git. None changes the repository.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use nurl_wb_process::{Launch, LaunchError};

/// Enough for the cause, and for the advice that git puts below it.
const QUOTED_LINES: usize = 8;

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error(transparent)]
    Launch(#[from] LaunchError),
    /// What git said.
    #[error("{0}")]
    Refused(String),
    #[error(
        "{0}\nThis clone is shallow. Fetch the rest first: `git fetch --unshallow`, or \
         `fetch-depth: 0` for actions/checkout"
    )]
    Shallow(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Git(Launch);

impl Git {
    pub fn at(folder: &Path) -> Self {
        Git(Launch::new("git").arg("--no-optional-locks").cwd(folder))
    }

    pub fn env(self, name: &str, value: impl AsRef<OsStr>) -> Self {
        Git(self.0.env(name, value.as_ref()))
    }

    pub fn run(&self, args: &[&str]) -> Result<Vec<u8>, GitError> {
        let finished = self.0.clone().args(args).run()?;
        match finished.exit.success() {
            true => Ok(finished.stdout.bytes),
            false => Err(GitError::Refused(finished.stderr.last_lines(QUOTED_LINES))),
        }
    }

    /// For a command that names a revision, which CI's usual clone of one commit lacks.
    pub fn run_on_history(&self, args: &[&str]) -> Result<Vec<u8>, GitError> {
        let is_shallow = || {
            self.run(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|out| out == b"true\n")
        };
        self.run(args).map_err(|error| match error {
            GitError::Refused(said) if is_shallow() => GitError::Shallow(said),
            error => error,
        })
    }

    /// The top of the work tree.
    pub fn top(&self) -> Result<PathBuf, GitError> {
        let top = self.run(&["rev-parse", "--show-toplevel"])?;
        Ok(OsStr::from_bytes(top.strip_suffix(b"\n").unwrap_or(&top)).into())
    }

    /// The paths that `ls-files` lists with these options, relative to the folder.
    pub fn files(&self, options: &[&str]) -> Result<Vec<PathBuf>, GitError> {
        let listed = self.run(&[&["ls-files", "-z"], options].concat())?;
        let names = listed.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        Ok(names.map(|name| OsStr::from_bytes(name).into()).collect())
    }
}

#[derive(Debug, Default)]
pub struct Head {
    pub commit: Option<String>,
    /// Tracked files differ from the commit.
    pub dirty: bool,
}

/// That of the repository around `folder`. Outside one, or without git, it has no commit.
pub fn head(folder: &Path) -> Result<Head, GitError> {
    let status =
        ["status", "--porcelain=v2", "--branch", "--untracked-files=no", "--no-ahead-behind"];
    let status = match Git::at(folder).run(&status) {
        Ok(status) => String::from_utf8_lossy(&status).into_owned(),
        Err(refused @ GitError::Refused(_)) if top_around(folder).is_some() => return Err(refused),
        Err(_) => return Ok(Head::default()),
    };
    let commit = status.lines().find_map(|line| line.strip_prefix("# branch.oid "));
    Ok(Head {
        commit: commit.filter(|id| *id != "(initial)").map(str::to_owned),
        dirty: status.lines().any(|line| !line.starts_with('#')),
    })
}

/// The top of the work tree that holds `folder`, whether or not git would work there.
pub fn top_around(folder: &Path) -> Option<PathBuf> {
    folder.canonicalize().ok()?.ancestors().find(|above| is_top(above)).map(Path::to_owned)
}

pub(crate) fn is_top(folder: &Path) -> bool {
    folder.join(".git").exists()
}
