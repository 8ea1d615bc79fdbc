//! What people read: results on standard output, the rest on standard error.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, bail};
use clap::ColorChoice;
use nurl_wb_measure::ProgramOutput;
use nurl_wb_reports::text;

use crate::destination::{self, Destination};
use crate::losses;

static STDOUT_TAKEN: AtomicBool = AtomicBool::new(false);

/// Knows whether a report has taken standard output.
#[derive(Clone, Copy, Debug, Default)]
pub struct Console {
    stdout_taken: bool,
}

impl Console {
    /// Checks a command's outputs before any work is done.
    ///
    /// Each has to be writable, and none may be an input, a `.nu` file or another output.
    pub fn open<'a>(
        outputs: impl IntoIterator<Item = &'a Option<Destination>>,
        inputs: &[PathBuf],
    ) -> anyhow::Result<Self> {
        let outputs: Vec<&Destination> = outputs.into_iter().flatten().collect();
        for (index, output) in outputs.iter().enumerate() {
            output.check(inputs)?;
            if outputs[..index].iter().any(|earlier| earlier.collides_with(output)) {
                bail!("two outputs would both go to {output}");
            }
        }
        STDOUT_TAKEN.fetch_or(outputs.contains(&&Destination::Stdout), Ordering::Relaxed);
        Ok(Console::current())
    }

    /// As the last [`Console::open`] left it.
    pub fn current() -> Self {
        Console { stdout_taken: STDOUT_TAKEN.load(Ordering::Relaxed) }
    }

    pub fn program_output(self) -> ProgramOutput {
        if self.stdout_taken { ProgramOutput::ToStderr } else { ProgramOutput::Shown }
    }

    /// Prints styled text from `nurl_wb_reports`, as it is.
    pub fn print(self, styled: impl Display) {
        let bytes = styled.to_string().into_bytes();
        let written = if self.stdout_taken {
            anstream::stderr().write_all(&bytes)
        } else {
            anstream::stdout().write_all(&bytes)
        };
        losses::note(destination::ignore_broken_pipe(written).context("cannot print the result"));
    }
}

pub fn set_color(choice: ColorChoice) {
    match choice {
        ColorChoice::Auto => anstream::ColorChoice::Auto,
        ColorChoice::Always => anstream::ColorChoice::Always,
        ColorChoice::Never => anstream::ColorChoice::Never,
    }
    .write_global();
}

/// Progress, such as how many runs a command will make.
pub fn note(message: impl Display) {
    say(text::paint(text::DIM, "nurl-wb:"), message);
}

/// On a terminal, a line of progress that the next one replaces; an empty one clears it.
pub fn status(message: impl Display) {
    if has_status_line() {
        let _ = write!(std::io::stderr(), "\r\x1b[K{}", text::inert(&message.to_string()));
    }
}

pub fn has_status_line() -> bool {
    std::io::stderr().is_terminal()
        && std::env::var_os("TERM").is_some_and(|terminal| terminal != "dumb")
}

/// Styled text from `nurl_wb_reports`, on standard error.
pub fn report(styled: impl Display) {
    // There is nowhere left to report that standard error is closed.
    let _ = anstream::stderr().write_all(styled.to_string().as_bytes());
}

pub fn warning(message: impl Display) {
    say(text::paint(text::WARN.bold(), "warning:"), message);
}

pub fn error(message: impl Display) {
    say(text::paint(text::BAD.bold(), "error:"), message);
}

fn say(prefix: String, message: impl Display) {
    report(format!("{prefix} {}\n", text::inert_lines(&message.to_string())));
}
