//! Where a report goes: a file that is replaced only once complete, a device or pipe, or standard output.

use std::ffi::OsString;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use nurl_wb_model::files;
use nurl_wb_process::interrupt::{self, RemovedOnInterrupt};

/// The kernel's own limit.
const MAX_SYMLINKS: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    Stdout,
    Path(PathBuf),
}

impl From<OsString> for Destination {
    fn from(path: OsString) -> Self {
        let identity = |file: fs::Metadata| (file.dev(), file.ino());
        let stdout = || File::from(io::stdout().as_fd().try_clone_to_owned()?).metadata();
        // Renaming over the file that standard output is redirected to would lose what else goes there.
        let is_stdout = |file: fs::Metadata| {
            (file.is_file() || path == "/dev/stdout")
                && stdout().is_ok_and(|stdout| identity(stdout) == identity(file))
        };
        if path == "-" || fs::metadata(&path).is_ok_and(is_stdout) {
            Destination::Stdout
        } else {
            Destination::Path(path.into())
        }
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Destination::Stdout => f.write_str("standard output"),
            Destination::Path(path) => path.display().fmt(f),
        }
    }
}

impl Destination {
    pub fn write_bytes(&self, bytes: impl AsRef<[u8]>) -> anyhow::Result<()> {
        self.write(|out| out.write_all(bytes.as_ref()))
    }

    /// Calls `content` with a buffered writer. A reader that has gone away is not an error.
    pub fn write(
        &self,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        let written = match self {
            Destination::Stdout => buffered(io::stdout().lock(), content),
            Destination::Path(path) if is_stream(path) => {
                File::options().append(true).open(path).and_then(|out| buffered(out, content))
            }
            Destination::Path(path) => replace(&followed(path), content),
        };
        ignore_broken_pipe(written).with_context(|| format!("cannot write {self}"))
    }

    /// Refuses a path that is one of `inputs`, a NURL source, a folder or read-only, or whose folder takes no new file.
    pub fn check(&self, inputs: &[PathBuf]) -> anyhow::Result<()> {
        let Destination::Path(path) = self else { return Ok(()) };
        if is_stream(path) {
            return Ok(());
        }
        if [path, &followed(path)]
            .iter()
            .any(|path| path.extension().is_some_and(|extension| extension == "nu"))
        {
            bail!("will not write {self}: that is the name of a NURL source file");
        }
        if inputs.iter().any(|input| same_file(input, path)) {
            bail!("will not write {self}: it is also an input");
        }
        if path.is_dir() {
            bail!("cannot write {self}: it is a folder");
        }
        // A rename would get past the protection.
        if path.metadata().is_ok_and(|file| file.permissions().readonly()) {
            bail!("will not write {self}: it is read-only");
        }
        files::check_writable(followed(path).parent().unwrap_or(Path::new(".")))
            .with_context(|| format!("cannot write {self}"))
    }

    pub fn collides_with(&self, other: &Destination) -> bool {
        match (self, other) {
            (Destination::Path(a), Destination::Path(b)) => {
                !is_stream(a)
                    && (same_file(a, b)
                        || std::path::absolute(a).ok() == std::path::absolute(b).ok())
            }
            _ => self == other,
        }
    }
}

pub fn ignore_broken_pipe(written: io::Result<()>) -> io::Result<()> {
    written.or_else(
        |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
    )
}

fn buffered(
    out: impl Write,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, out);
    content(&mut out)?;
    out.flush()
}

/// A device, a pipe, or an open descriptor such as `/dev/stderr`.
fn is_stream(path: &Path) -> bool {
    let is_descriptor = |path: &Path| path.starts_with("/dev/fd") || path.starts_with("/proc");
    links(path).any(|step| is_descriptor(&step))
        || path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
}

fn same_file(a: &Path, b: &Path) -> bool {
    matches!((a.metadata(), b.metadata()), (Ok(a), Ok(b)) if (a.dev(), a.ino()) == (b.dev(), b.ino()))
}

/// The path, then each place that its symbolic links lead to.
fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    let next = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_SYMLINKS)
}

fn followed(path: &Path) -> PathBuf {
    links(path).last().unwrap_or_default()
}

fn replace(path: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut cleanup = None;
    let file = tempfile::Builder::new().prefix(".nurl-wb-").make_in(folder, |name| {
        cleanup = Some(RemovedOnInterrupt::new(name));
        interrupt::held_off(|| File::create_new(name))
    })?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    buffered(file.as_file(), content)?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
