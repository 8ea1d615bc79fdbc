//! The folder and the shell in which a page's commands run.

use std::env;
use std::path::Path;
use std::process::Command;

use crate::TOP;
use crate::support::{NURL, Project, Ran};

/// Pages that say which bundled example they run in.
const EXAMPLES: &[(&str, &str)] = &[
    ("docs/examples/logstat/README.md", "logstat"),
    ("docs/guide-c.md", "wordlist"),
    ("docs/guide-nurl.md", "ledger"),
    ("docs/guide-rust.md", "tally"),
];

/// Any other page runs in a copy of `assumed/`, after `make` of its name if `pages.mk` has that.
const ASSUMED: &str = "tests/manual/assumed";

/// Each command has a shell of its own, which takes over the last one's folder and variables.
const PROLOGUE: &str = "set -o pipefail; exec 2>&1; . ~/state; \
    trap '{ export -p; printf \"cd %q\\n\" \"$PWD\"; } > ~/state' EXIT";

pub struct Stage {
    pub project: Project,
    pub home: Project,
}

impl Stage {
    pub fn of(page: &str) -> Stage {
        let stage = Stage { project: Project::new(), home: Project::new() };
        let settings =
            "[user]\nname = Reader\nemail = reader@example.org\n[init]\ndefaultBranch = main";
        stage.home.write("state", "").write(".gitconfig", settings);
        let script = match EXAMPLES.iter().find(|(name, _)| *name == page) {
            Some((_, example)) => format!("cp -r \"$TOP\"/docs/examples/{example}/. ."),
            None => {
                let name = Path::new(page).file_stem().unwrap().display();
                format!("cp -r \"$TOP\"/{ASSUMED}/. . && make -f pages.mk {name}.page")
            }
        };
        Ran::of(&mut stage.shell(&format!("git init -q && {script}"))).exits(0);
        stage
    }

    pub fn shell(&self, command: &str) -> Command {
        let folders = [Path::new(NURL).parent().unwrap().into(), self.home.path("bin")];
        let path = env::var_os("PATH").unwrap();
        let path = env::join_paths(folders.into_iter().chain(env::split_paths(&path)));
        let mut shell = self.project.command("bash");
        shell.env("PATH", path.unwrap()).env("HOME", self.home.root()).env("TOP", TOP);
        shell.env("LC_ALL", "C.UTF-8").env("TERM", "xterm-256color");
        for name in ["CARGO_TARGET_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"] {
            shell.env_remove(name);
        }
        // The other tests are using the shared cache.
        let command =
            command.replace("nurl cache clear", "NURL_CACHE_DIR=~/cache nurl cache clear");
        shell.args(["-c", &format!("{PROLOGUE}\n{command}")]);
        shell
    }
}
