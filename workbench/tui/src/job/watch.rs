//! Notices that a source file was saved. The kernel wakes it, so it costs nothing in between.

use std::hash::BuildHasher;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use inotify::{EventMask, Inotify, WatchDescriptor, WatchMask};
use nurl_wb_process::Launch;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// An editor's save is several events, and "save all" is several files.
const SETTLE: Duration = Duration::from_millis(40);
const SOURCE_EXTENSIONS: [&str; 19] = [
    "nu", "c", "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx", "inc", "inl", "ipp", "s", "S", "rs",
    "toml", "mk", "cmake", "sh",
];
const SOURCE_NAMES: [&str; 4] = ["Makefile", "makefile", "CMakeLists.txt", "meson.build"];

pub struct Watcher {
    inotify: Inotify,
    /// Each with whether its sources count, or only its executables.
    folders: FxHashMap<WatchDescriptor, (PathBuf, bool)>,
    executables: Vec<PathBuf>,
    digests: FxHashMap<PathBuf, u64>,
}

impl Watcher {
    /// Watches the sources below `roots`, and `executables`, which someone else builds.
    pub fn new(roots: &[PathBuf], executables: Vec<PathBuf>) -> io::Result<Self> {
        let (inotify, folders, digests) =
            (Inotify::init()?, Default::default(), Default::default());
        let mut watcher = Watcher { inotify, folders, executables: executables.clone(), digests };
        for folder in executables.iter().filter_map(|file| file.parent()) {
            watcher.add(folder, false)?;
        }
        roots.iter().try_for_each(|root| watcher.add_tree(root))?;
        Ok(watcher)
    }

    pub fn wait_for_save(&mut self) -> io::Result<()> {
        let mut buffer = vec![0; 64 << 10];
        loop {
            let mut events: Vec<_> =
                self.inotify.read_events_blocking(&mut buffer)?.map(|e| e.to_owned()).collect();
            std::thread::sleep(SETTLE);
            while let Ok(more) = self.inotify.read_events(&mut buffer) {
                events.extend(more.map(|event| event.to_owned()));
            }
            let mut is_saved = false;
            for event in events {
                let Some(((folder, has_sources), name)) =
                    self.folders.get(&event.wd).zip(event.name)
                else {
                    continue;
                };
                let (path, has_sources) = (folder.join(name), *has_sources);
                if event.mask.contains(EventMask::ISDIR) {
                    if has_sources && !is_made_by_tools(&path) {
                        self.add_tree(&path)?;
                    }
                } else if !event.mask.contains(EventMask::CREATE) {
                    is_saved |= self.counts(&path, has_sources);
                }
            }
            if is_saved {
                return Ok(());
            }
        }
    }

    /// A build that writes a source file must not set itself off again.
    fn counts(&mut self, path: &Path, has_sources: bool) -> bool {
        let is_executable = self.executables.iter().any(|known| known == path);
        if !(is_executable || has_sources && is_source(path)) || !path.is_file() {
            return false;
        }
        let digest = FxBuildHasher.hash_one(std::fs::read(path).ok());
        self.digests.insert(path.to_owned(), digest) != Some(digest)
            && (is_executable || !is_ignored(path))
    }

    fn add_tree(&mut self, root: &Path) -> io::Result<()> {
        let entries = walkdir::WalkDir::new(root).into_iter().filter_entry(|entry| {
            entry.depth() == 0 || entry.file_type().is_dir() && !is_made_by_tools(entry.path())
        });
        entries.flatten().try_for_each(|folder| self.add(folder.path(), true))
    }

    fn add(&mut self, folder: &Path, has_sources: bool) -> io::Result<()> {
        let mask = WatchMask::CLOSE_WRITE | WatchMask::MOVED_TO | WatchMask::CREATE;
        match self.inotify.watches().add(folder, mask) {
            Ok(watch) => drop(self.folders.insert(watch, (folder.to_owned(), has_sources))),
            Err(error) if error.kind() == io::ErrorKind::StorageFull => {
                return Err(io::Error::other(
                    "there are more folders than fs.inotify.max_user_watches",
                ));
            }
            // The folder has gone again, or is not ours to read.
            Err(_) => {}
        }
        Ok(())
    }
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn is_source(path: &Path) -> bool {
    let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
    !name(path).starts_with('.')
        && (SOURCE_EXTENSIONS.contains(&extension) || SOURCE_NAMES.contains(&name(path)))
}

fn is_made_by_tools(folder: &Path) -> bool {
    name(folder).starts_with('.')
        || name(folder) == "node_modules"
        || ["CACHEDIR.TAG", "CMakeCache.txt"].iter().any(|mark| folder.join(mark).exists())
}

fn is_ignored(file: &Path) -> bool {
    let git = Launch::new("git").args(["check-ignore", "--quiet", "--"]).arg(file);
    git.cwd(file.parent().unwrap_or(file)).run().is_ok_and(|git| git.exit.success())
}
