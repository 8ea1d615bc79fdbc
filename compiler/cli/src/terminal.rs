//! Output, colour and exit statuses, which both commands treat alike.

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use nurl_driver::{BuildError, BuildOptions};
use nurl_syntax::diagnostic::inert;
use nurl_wb_process::interrupt;

const REJECTED: u8 = 1;
const WRONG_USAGE: u8 = 2;
const INTERNAL_ERROR: u8 = 3;

#[derive(clap::Args)]
pub struct Colour {
    /// When diagnostics are coloured
    #[arg(long, global = true, value_name = "WHEN", default_value_t = clap::ColorChoice::Auto)]
    color: clap::ColorChoice,
}

impl Colour {
    /// The options that the environment gives, with colour if standard error is to have it.
    pub fn base_options(&self) -> Result<BuildOptions, BuildError> {
        let colour = match self.color {
            clap::ColorChoice::Auto => {
                anstream::AutoStream::choice(&std::io::stderr()) != anstream::ColorChoice::Never
            }
            chosen => chosen == clap::ColorChoice::Always,
        };
        Ok(BuildOptions { colour, ..BuildOptions::from_env()? })
    }
}

/// A closed pipe means that the reader has seen enough.
pub fn print(text: &(impl AsRef<[u8]> + ?Sized)) -> Result<(), BuildError> {
    let mut out = std::io::stdout().lock();
    match out.write_all(text.as_ref()).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(BuildError::Unwritable { path: "standard output".into(), cause })
        }
        _ => Ok(()),
    }
}

/// With standard error gone, there is nowhere to say so.
pub fn complain(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

/// For a command that starts programs or writes files, which an interrupt must not leave behind.
pub fn handle_interrupts() -> Result<(), BuildError> {
    interrupt::install()
        .map_err(|cause| BuildError::Toolchain(format!("cannot handle interrupts: {cause}")))
}

pub fn tell_of_fallback() {
    nurl_driver::fallback_notice().iter().for_each(|notice| complain(&format!("note: {notice}\n")));
}

/// Prints the error, and gives its exit status.
pub fn report(error: &BuildError) -> u8 {
    if let BuildError::Rejected(diagnostics) = error {
        complain(diagnostics);
        return REJECTED;
    }
    let lines: Vec<_> = error.to_string().lines().map(inert).collect();
    complain(&format!("error: {}\n", lines.join("\n")));
    if matches!(error, BuildError::Internal(_)) { INTERNAL_ERROR } else { WRONG_USAGE }
}

pub fn run(command: impl FnOnce() -> Result<u8, BuildError> + std::panic::UnwindSafe) -> ExitCode {
    std::panic::set_hook(Box::new(|panic| {
        complain(&format!(
            "error: internal compiler error (version {}): {panic}\nThis is a bug in the compiler, not in your program.\n",
            env!("CARGO_PKG_VERSION")
        ));
    }));
    let outcome = std::panic::catch_unwind(command);
    interrupt::finish();
    ExitCode::from(match outcome {
        Ok(Ok(status)) => status,
        Ok(Err(error)) => report(&error),
        Err(_) => INTERNAL_ERROR,
    })
}
