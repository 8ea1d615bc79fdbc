//! A normal user's project, home and temporary folder, whoever runs the suite.

use std::ffi::OsStr;
use std::fs::Permissions;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, lchown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use tempfile::TempDir;

use crate::support::{NURL, Project, Ran};

/// Whom the commands run as when the suite runs as root.
const NOBODY: u32 = 65534;

/// Dereferences to its [`Project`], for `path`, `read` and `json`.
pub struct Desk {
    project: Project,
    /// Holds `home` and `tmp`.
    outside: TempDir,
}

pub fn suite_is_root() -> bool {
    // SAFETY: `geteuid` has no preconditions.
    unsafe { libc::geteuid() == 0 }
}

fn hand_over(path: &Path) {
    if suite_is_root() {
        lchown(path, Some(NOBODY), Some(NOBODY)).unwrap();
    }
}

fn is_reachable(folder: &Path) -> bool {
    let is_open =
        |folder: &Path| folder.metadata().is_ok_and(|it| it.permissions().mode() & 1 != 0);
    !suite_is_root() || folder.ancestors().all(is_open)
}

/// The folder of our programs; a copy, where the checkout lies where only root can go.
fn programs() -> &'static Path {
    static COPY: OnceLock<TempDir> = OnceLock::new();
    extern "C" fn remove_copy() {
        COPY.get().iter().for_each(|copy| _ = fs::remove_dir_all(copy));
    }
    let built = Path::new(NURL).parent().unwrap();
    if is_reachable(built) {
        return built;
    }
    let copy = COPY.get_or_init(|| {
        let copy = TempDir::new().unwrap();
        // Not `fs::copy`: a thread that forks meanwhile would keep the file open, and so busy.
        let mut sh = Command::new("sh");
        sh.args(["-ec", r#"cp nurl nurlc nurl-wb "$0"; chmod -R a+rx "$0""#]).arg(copy.path());
        Ran::of(sh.current_dir(built)).exits(0);
        // SAFETY: the function takes nothing, and uses only a static.
        unsafe { libc::atexit(remove_copy) };
        copy
    });
    copy.path()
}

impl Desk {
    pub fn new() -> Self {
        let desk = Desk { project: Project::new(), outside: TempDir::new().unwrap() };
        fs::set_permissions(&desk.outside, Permissions::from_mode(0o755)).unwrap();
        for folder in [desk.root(), &desk.home(), &desk.tmp()] {
            fs::create_dir_all(folder).unwrap();
            hand_over(folder);
        }
        desk
    }

    pub fn home(&self) -> PathBuf {
        self.outside.path().join("home")
    }

    pub fn tmp(&self) -> PathBuf {
        self.outside.path().join("tmp")
    }

    /// Writes a file that the user owns, like the folders above it.
    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.root().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path.ancestors().take_while(|above| *above != self.root()).for_each(hand_over);
        self
    }

    /// The user's command, in the project. Our programs are on its `PATH`, and its caches are in its `HOME`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.project.command(program);
        let path = format!("{}:{}", programs().display(), env::var("PATH").unwrap());
        // A folder that the user may not search would turn "not found" into "permission denied".
        let path = env::split_paths(&path).filter(|folder| is_reachable(folder));
        command.env("PATH", env::join_paths(path).unwrap());
        command.env("HOME", self.home()).env("TMPDIR", self.tmp());
        for name in ["NURL_CACHE_DIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"] {
            command.env_remove(name);
        }
        if suite_is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    /// A command line for `sh`, which the command then replaces.
    pub fn line(&self, line: &str) -> Command {
        let mut command = self.command("sh");
        command.arg("-c").arg(format!("exec {line}"));
        command
    }

    pub fn nurl(&self, args: &[&str]) -> Ran {
        Ran::of(self.command("nurl").args(args))
    }

    pub fn wb(&self, args: &[&str]) -> Ran {
        Ran::of(self.command("nurl-wb").args(args))
    }

    /// Runs a shell script that has to succeed, and returns its output.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        Ran::of(self.command("sh").args(["-ec", script])).exits(0).stdout
    }

    /// Asserts that no process of this desk lives on, that `TMPDIR` is empty, and that no
    /// half-written file lies in the project or the home folder.
    #[track_caller]
    pub fn nothing_is_left(&self) {
        // A killed process takes a moment to go.
        let give_up = Instant::now() + Duration::from_secs(5);
        while !self.processes().is_empty() && Instant::now() < give_up {
            thread::sleep(Duration::from_millis(5));
        }
        assert_eq!(self.processes(), [""; 0], "processes are left");
        let find = r#"find "$TMPDIR" -mindepth 1; find . "$HOME" -name '.tmp*' -o -name '*.tmp'"#;
        assert_eq!(self.sh(find), "", "temporary files are left");
    }

    /// The command lines of the processes that were started from this desk.
    pub fn processes(&self) -> Vec<String> {
        let mark = self.outside.path().as_os_str().as_bytes();
        let is_ours = |process: &PathBuf| {
            let environment = fs::read(process.join("environ")).unwrap_or_default();
            environment.windows(mark.len()).any(|window| window == mark)
        };
        let processes = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        let lines = processes.filter(is_ours).filter_map(|it| fs::read(it.join("cmdline")).ok());
        lines.map(|line| String::from_utf8_lossy(&line).replace('\0', " ")).collect()
    }
}

impl std::ops::Deref for Desk {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}

impl Drop for Desk {
    /// Read-only folders would outlive the test.
    fn drop(&mut self) {
        let _ =
            Command::new("chmod").args(["-R", "u+rwX"]).args([self.root(), &self.home()]).status();
    }
}
