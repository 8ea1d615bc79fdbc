//! `nurl lsp`

use clap::Args;
use nurl_driver::{BuildError, BuildOptions};

#[derive(Args)]
pub struct Lsp {
    /// Warn of legal code that is probably not meant
    #[arg(long)]
    lint: bool,
    /// Some editors pass it; there is no other way to talk
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Lsp {
    /// As the protocol asks, an end without a shutdown is status 1.
    pub fn run(self, options: BuildOptions) -> Result<u8, BuildError> {
        let was_shut_down = nurl_tools::lsp::serve(BuildOptions { lint: self.lint, ..options });
        was_shut_down
            .map(|properly| u8::from(!properly))
            .map_err(|error| BuildError::Usage(error.to_string()))
    }
}
