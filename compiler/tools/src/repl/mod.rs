//! `nurl repl`.
//!
//! This process only reads lines. A worker compiles each entry as a small program, and interprets it. That program
//! never returns: it ends by asking the worker for the next entry, so its variables stay where they are. Before each
//! entry the worker forks a spare copy of itself, which takes over if the entry ends in any way but that.

mod bindings;
mod entry;
mod history;
mod session;
mod source;
mod statements;
mod worker;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use nurl_driver::{BuildError, BuildOptions};
use rustyline::error::ReadlineError;
use rustyline::{Config, DefaultEditor};

use self::worker::{Reply, Request, Worker};

const HELP: &str = "\
Enter declarations, statements or expressions. An entry goes on until it is complete.
  :type EXPRESSION   show its type, without running it
  :help              show this
  :quit              drop the bindings and leave, as Ctrl-D does
Ctrl-C discards the entry that you are writing, or undoes the one that is running.
";

fn history_file() -> Option<PathBuf> {
    let variable =
        |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let state =
        variable("XDG_STATE_HOME").or_else(|| Some(variable("HOME")?.join(".local/state")))?;
    Some(state.join("nurl/repl-history"))
}

fn is_command(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphabetic())
}

/// If nobody reads it, the next entry's output ends the session.
fn print(text: &str) {
    let _ = io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush());
}

/// With standard error gone, there is nowhere to say so.
fn say(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

fn failed(cause: impl std::fmt::Display) -> BuildError {
    BuildError::Toolchain(format!("the REPL cannot go on: {cause}"))
}

/// Gives the exit status.
pub fn run(files: &[PathBuf], options: BuildOptions) -> Result<u8, BuildError> {
    let mut imports = Vec::new();
    for file in files {
        crate::files::read(file)?;
        let path = file.to_str().filter(|path| !path.contains(['`', '\n', '\\']));
        let unfit = || BuildError::Usage(format!("an import cannot name {}", file.display()));
        imports.push(format!("$ `{}`", path.ok_or_else(unfit)?));
    }
    let options = BuildOptions { sanitizers: Default::default(), ..options };
    let mut worker = Worker::start(options).map_err(failed)?;
    let mut reply = worker.reply().map_err(failed)?;
    for import in imports {
        if reply == Reply::Ready {
            reply = worker.ask(&Request::Line(import)).map_err(failed)?;
        }
    }
    let mut prompt = Prompt::open().map_err(failed)?;
    loop {
        if let Reply::Ended(status) = reply {
            return Ok(status);
        }
        let request = prompt.next(reply == Reply::More).map_err(failed)?;
        reply = worker.ask(&request).map_err(failed)?;
    }
}

struct Prompt {
    editor: DefaultEditor,
    is_interactive: bool,
    history: Option<PathBuf>,
    /// Of a pasted or recalled text, last first.
    unsent_lines: Vec<String>,
    /// All of its lines are one item of the history.
    entry: String,
}

impl Prompt {
    fn open() -> rustyline::Result<Self> {
        let config = Config::builder().max_history_size(1000)?.build();
        let (mut editor, is_interactive) =
            (DefaultEditor::with_config(config)?, io::stdin().is_terminal());
        let history = history_file().filter(|_| is_interactive);
        if let Some(file) = &history {
            // The first session has none.
            let _ = editor.load_history(file);
        }
        if is_interactive {
            say(&format!("NURL {}. Enter :help for help.\n", env!("CARGO_PKG_VERSION")));
        }
        Ok(Self { editor, is_interactive, history, unsent_lines: Vec::new(), entry: String::new() })
    }

    fn next(&mut self, goes_on: bool) -> rustyline::Result<Request> {
        if !goes_on {
            self.remember_entry();
        }
        while self.unsent_lines.is_empty() {
            let prompt = if !self.is_interactive {
                ""
            } else if goes_on {
                "  ... "
            } else {
                "nurl> "
            };
            if let Some((columns, _)) = self.editor.dimensions().filter(|_| self.is_interactive) {
                // The prompt clears its line. A full row of spaces moves on only if an entry left text there.
                print(&format!("{:1$}\r", "", columns.into()));
            }
            match self.editor.readline(prompt) {
                Ok(text) => self.unsent_lines.extend(text.rsplit('\n').map(String::from)),
                Err(ReadlineError::Interrupted) => return Ok(Request::Discard),
                Err(ReadlineError::Eof) => return Ok(Request::Quit),
                Err(ReadlineError::Io(cause)) if cause.kind() == io::ErrorKind::InvalidData => {
                    say("error: that line is not UTF-8\n")
                }
                Err(other) => return Err(other),
            }
        }
        let line = self.unsent_lines.pop().unwrap_or_default();
        let line = line.trim_start_matches('\u{feff}').trim_end_matches('\r');
        self.entry.extend([line, "\n"]);
        Ok(match line.trim() {
            ":quit" | ":q" if !goes_on => Request::Quit,
            ":help" if !goes_on => {
                print(HELP);
                Request::Line(String::new())
            }
            word if !goes_on && word.strip_prefix(':').is_some_and(is_command) => {
                say(&format!("error: there is no command `{word}`; :help lists them\n"));
                Request::Line(String::new())
            }
            _ => Request::Line(line.into()),
        })
    }

    fn remember_entry(&mut self) {
        let entry = std::mem::take(&mut self.entry);
        let is_new = self.editor.add_history_entry(entry.trim_end()).unwrap_or(false);
        let Some(file) = self.history.as_ref().filter(|_| is_new) else { return };
        let made = file.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(ReadlineError::Io);
        if let Err(cause) = made.and_then(|()| self.editor.append_history(file)) {
            say(&format!("warning: cannot keep the history in {}: {cause}\n", file.display()));
            self.history = None;
        }
    }
}
