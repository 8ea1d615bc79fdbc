//! The command-line form of the build options, which `nurl`, `nurlc` and `nurl-wb` share.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, ValueEnum};

use crate::environment::{switch, variable};
use crate::{
    Backend, BuildError, BuildOptions, Capability, ErrorFormat, Lto, OptLevel, Sanitizers, Split,
};

/// The flags that decide what is accepted and what is kept.
#[derive(Args, Clone, Debug, Default)]
pub struct SourceFlags {
    /// Warn of legal code that is probably not meant
    #[arg(long)]
    lint: bool,
    /// Only warn of a block after a `?` with an unbraced arm
    #[arg(long)]
    no_strict_arity: bool,
    /// Keep the functions that nothing calls
    #[arg(long)]
    no_dce: bool,
    /// Keep these functions, under their plain symbols
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    keep: Vec<String>,
    /// Import only from inside this folder (repeatable; or NURL_IMPORT_ROOTS, separated by colons)
    #[arg(long, value_name = "DIR")]
    import_root: Vec<PathBuf>,
    /// Cut the program into this many parts; 0 makes one module (or NURL_SPLIT)
    #[arg(long, value_name = "N")]
    split: Option<usize>,
    /// Refuse a program that can reach files, the network, foreign code or the OS, but for those named
    #[arg(long, value_name = "ALLOWED", value_delimiter = ',', num_args = 0.., require_equals = true, value_parser = capability())]
    sandbox: Option<Vec<Capability>>,
    /// How diagnostics are printed
    #[arg(long, value_name = "FORMAT")]
    error_format: Option<ErrorFormat>,
}

#[derive(Args, Clone, Debug, Default)]
pub struct BuildFlags {
    /// Optimisation level [default: 2, or 0 with --debug or --coverage]
    #[arg(short = 'O', value_name = "LEVEL", overrides_with = "opt_level")]
    opt_level: Option<OptLevel>,
    /// Emit debug info
    #[arg(long, short = 'g')]
    debug: bool,
    /// Write OUT.gcno, and count each run in OUT.gcda
    #[arg(long)]
    coverage: bool,
    /// Build under these sanitizers, with debug info (NURL_SAN=1 means address,undefined)
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    sanitize: Vec<Sanitizer>,
    /// What compiles the program [default: llvm, or c without clang]
    #[arg(long, value_name = "NAME")]
    backend: Option<Backend>,
    /// Build a shared library and its C header
    #[arg(long)]
    shared: bool,
    #[command(flatten)]
    source: SourceFlags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Sanitizer {
    Address,
    Undefined,
    Leak,
    Thread,
}

impl Sanitizers {
    pub fn with(self, named: &[Sanitizer]) -> Self {
        Self {
            address: self.address || named.contains(&Sanitizer::Address),
            undefined: self.undefined || named.contains(&Sanitizer::Undefined),
            leak: self.leak || named.contains(&Sanitizer::Leak),
            thread: self.thread || named.contains(&Sanitizer::Thread),
        }
    }
}

fn capability() -> impl TypedValueParser<Value = Capability> {
    let named = |name: String| Capability::ALL.into_iter().find(|known| known.name() == name);
    PossibleValuesParser::new(Capability::ALL.map(Capability::name))
        .try_map(move |name| named(name).ok_or("no such capability"))
}

impl SourceFlags {
    pub fn apply(self, options: &mut BuildOptions) {
        options.lint |= self.lint;
        options.lax_arity |= self.no_strict_arity;
        options.keep_all |= self.no_dce;
        options.keep.extend(self.keep);
        if !self.import_root.is_empty() {
            options.import_roots = self.import_root;
        }
        if let Some(parts) = self.split {
            (options.split, options.split_min_bytes) = (Split::of_count(parts), 0);
        }
        // The flags that a test or an example gives itself can only narrow a sandbox.
        match (&mut options.sandbox, self.sandbox) {
            (Some(outer), Some(inner)) => outer.retain(|allowed| inner.contains(allowed)),
            (outer @ None, inner) => *outer = inner,
            (_, None) => {}
        }
        options.error_format = self.error_format.unwrap_or(options.error_format);
    }
}

impl BuildFlags {
    pub fn apply(self, options: &mut BuildOptions) {
        let unoptimised = (self.debug || self.coverage).then_some(OptLevel::O0);
        options.opt_level = self.opt_level.or(unoptimised).unwrap_or(options.opt_level);
        options.debug_info |= self.debug || !self.sanitize.is_empty();
        options.coverage |= self.coverage;
        options.sanitizers = options.sanitizers.with(&self.sanitize);
        options.backend = self.backend.or(options.backend);
        options.shared |= self.shared;
        self.source.apply(options);
    }
}

impl BuildOptions {
    /// The defaults, as the `NURL_*` variables change them.
    pub fn from_env() -> Result<Self, BuildError> {
        let mut options = Self::default();
        if switch("NURL_SAN")? == Some(true) {
            (options.sanitizers.address, options.sanitizers.undefined, options.debug_info) =
                (true, true, true);
        }
        options.split = variable("NURL_SPLIT", "a count of parts", |value| value.parse().ok())?
            .map_or(Split::Auto, Split::of_count);
        options.split_min_bytes =
            variable("NURL_SPLIT_MIN", "a count of bytes", |value| value.parse().ok())?
                .unwrap_or(0);
        options.lto =
            variable("NURL_LTO", "full, thin or off", |value| Lto::from_str(value, true).ok())?
                .unwrap_or_default();
        options.import_roots = std::env::var_os("NURL_IMPORT_ROOTS")
            .iter()
            .flat_map(std::env::split_paths)
            .filter(|root| !root.as_os_str().is_empty())
            .collect();
        Ok(options)
    }

    /// Applies `nurl`'s command-line flags, such as `-O1` or `--split=4`, on top of these options.
    pub fn with_flags(mut self, flags: &[String]) -> Result<Self, BuildError> {
        #[derive(Parser)]
        #[command(no_binary_name = true, disable_help_flag = true)]
        struct Flags {
            #[command(flatten)]
            build: BuildFlags,
        }
        let first_line = |error: clap::Error| {
            error
                .to_string()
                .lines()
                .next()
                .unwrap_or_default()
                .trim_start_matches("error: ")
                .to_owned()
        };
        Flags::try_parse_from(flags)
            .map_err(|error| BuildError::Usage(first_line(error)))?
            .build
            .apply(&mut self);
        Ok(self)
    }
}
