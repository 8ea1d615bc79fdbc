//! `nurl-wb symbolize`

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail};
use clap::ValueEnum;
use nurl_wb_faults::symbolize::{self, LogFilter, Problem};
use nurl_wb_model::Outcome;
use nurl_wb_model::faults::{ResolvedAddress, Symbolized};
use nurl_wb_reports::json;
use nurl_wb_symbols::Binary;

use crate::console::{self, Console};
use crate::destination::Destination;

const EXAMPLES: &str = "\
Examples:
  nurl-wb symbolize crash.log
  journalctl -fu server | nurl-wb symbolize --exe build/server
  nurl-wb symbolize --exe build/server 0x1a2b 0x3c4d";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A log; with --exe, addresses in hex or a log [default: standard input]
    #[arg(value_name = "FILE|ADDR")]
    inputs: Vec<OsString>,
    /// The binary that addresses are in, or that a log's frames should be resolved against;
    /// repeat it for shared libraries
    #[arg(long, short, value_name = "BIN")]
    exe: Vec<PathBuf>,
    /// How to print the frames of addresses
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Write the frames of addresses as JSON instead (a path, or - for standard output)
    #[arg(long, value_name = "PATH", requires = "exe")]
    json: Option<Destination>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    Text,
    /// As `addr2line -a -f -i -C`
    Addr2line,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let open = |path: &PathBuf| Binary::open(path).map(Arc::new);
        let binaries = self.exe.iter().map(open).collect::<Result<Vec<_>, _>>()?;
        // Freeing their tables one by one would only delay the exit.
        std::mem::forget(binaries.clone());
        let format = match self.format {
            Format::Text => symbolize::Format::Text,
            Format::Addr2line => symbolize::Format::Addr2line,
        };
        let as_address = |word: &OsString| {
            let is_file = !word.as_encoded_bytes().starts_with(b"0x") && Path::new(word).is_file();
            symbolize::parse_address(word.as_encoded_bytes()).filter(|_| !is_file)
        };
        let addresses: Option<Vec<_>> = self.inputs.iter().map(as_address).collect();
        match (binaries.first(), addresses, self.inputs.as_slice()) {
            (Some(binary), Some(addresses), _) if self.json.is_some() => {
                self.write_json(binary, addresses)
            }
            (Some(binary), Some(addresses), [_, ..]) => Destination::Stdout
                .write(|out| symbolize::write_addresses(binary, &addresses, format, out))
                .map(|()| Outcome::Pass),
            (_, _, [_]) if self.json.is_some() => bail!("--json takes addresses, not a log"),
            (exe, _, []) => {
                let filter = LogFilter::new(binaries.clone(), exe.map(|_| format));
                copy_log(io::stdin().lock(), "standard input", filter)
            }
            (_, _, [dash]) if dash == "-" => {
                copy_log(io::stdin().lock(), "standard input", LogFilter::new(binaries, None))
            }
            (None, Some(_), _) => bail!("name the binary that the addresses are in with --exe"),
            (_, _, [path]) => {
                let name = path.display().to_string();
                let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
                copy_log(file, &name, LogFilter::new(binaries, None))
            }
            (_, _, words) => {
                let word =
                    words.iter().find(|word| as_address(word).is_none()).unwrap_or(&words[0]);
                bail!("{} is not an address in hex, and only one log can be given", word.display())
            }
        }
    }

    fn write_json(&self, binary: &Binary, mut addresses: Vec<u64>) -> anyhow::Result<Outcome> {
        Console::open([&self.json], &self.exe)?;
        if addresses.is_empty() {
            let text = io::read_to_string(io::stdin()).context("cannot read standard input")?;
            for word in text.split_whitespace() {
                let address = symbolize::parse_address(word.as_bytes());
                addresses
                    .push(address.with_context(|| format!("{word} is not an address in hex"))?);
            }
        }
        let resolve = |address| ResolvedAddress { address, stack: binary.frames(address) };
        let document = Symbolized { addresses: addresses.into_iter().map(resolve).collect() };
        self.json.iter().try_for_each(|path| path.write(|out| json::write(out, &document)))?;
        Ok(Outcome::Pass)
    }
}

fn copy_log(input: impl Read, name: &str, mut filter: LogFilter) -> anyhow::Result<Outcome> {
    let (mut warned, mut unreadable) = (0, None);
    let mut warn = |filter: &LogFilter| {
        warned +=
            filter.problems().skip(warned).inspect(|problem| console::warning(problem)).count();
    };
    Destination::Stdout.write(|out| {
        for batch in symbolize::Batches::new(input) {
            let Ok(lines) = batch.map_err(|error| unreadable = Some(error)) else { break };
            filter.feed(&lines, out)?;
            out.flush()?;
            warn(&filter);
        }
        filter.finish(out)
    })?;
    warn(&filter);
    if let Some(cause) = unreadable {
        bail!("cannot read {name}: {cause}");
    }
    let refused = filter.problems().any(|problem| matches!(problem, Problem::OtherBuild { .. }));
    let failed = refused || filter.resolved() == 0 && filter.problems().next().is_some();
    Ok(if failed { Outcome::Unmeasured } else { Outcome::Pass })
}
