//! Finds clang and lld, or else a C compiler.

use std::path::{Path, PathBuf};
use std::sync::{Once, OnceLock};

use nurl_wb_process::{Launch, find_program};

use crate::cache::{Cache, Key, Kind, Witness};
use crate::environment::named_in;
use crate::error::failed;
use crate::{Backend, BuildError};

/// The first with opaque pointers by default.
const OLDEST_CLANG: u32 = 15;
const NEWEST_CLANG_TRIED: u32 = 40;
const INSTALL: &str = "install one (Debian 12: apt-get install clang-19 lld-19 libclang-rt-19-dev), or name it in CLANG";

/// The C compiler that a build of this process has used for lack of clang.
static STAND_IN: OnceLock<PathBuf> = OnceLock::new();

/// The clang that builds use.
#[derive(Clone, Debug, Hash)]
pub struct Toolchain {
    pub clang: PathBuf,
    /// Its major version.
    pub version: u32,
}

/// What turns a back end's text into a program.
#[derive(Clone, Debug, Hash)]
pub enum Compiler {
    Llvm(Toolchain),
    /// `$CC` may carry arguments, as in `ccache gcc`.
    C {
        program: PathBuf,
        args: Vec<String>,
    },
}

/// Absolute, since the tools run in another folder.
fn located(name: impl AsRef<Path>) -> Option<PathBuf> {
    let name = name.as_ref();
    let found = match name.components().count() {
        1 => find_program(name)?,
        _ => name.is_file().then(|| name.to_owned())?,
    };
    std::path::absolute(found).ok()
}

impl Toolchain {
    /// `$CLANG`, then `clang-N` newest first, then `clang`.
    pub fn find() -> Result<Self, BuildError> {
        if let Some(named) = named_in("CLANG") {
            let missing = || failed(format!("CLANG is {named:?}, but there is no such program"));
            return Self::ask_version(located(&named).ok_or_else(missing)?);
        }
        // The name tells the version, which saves starting it.
        let versioned = (OLDEST_CLANG..=NEWEST_CLANG_TRIED).rev().find_map(|version| {
            Some(Self { clang: located(format!("clang-{version}"))?, version })
        });
        let missing = || failed(format!("no clang {OLDEST_CLANG} or newer is on PATH; {INSTALL}"));
        versioned.map_or_else(|| Self::ask_version(located("clang").ok_or_else(missing)?), Ok)
    }

    fn ask_version(clang: PathBuf) -> Result<Self, BuildError> {
        let ask = |witness: &Witness| {
            witness.stamp(&clang);
            let answer = Launch::new(&clang).arg("--version").run().map_err(failed)?;
            let version = answer
                .stdout
                .text()
                .split_once("clang version ")
                .and_then(|(_, rest)| rest.split('.').next()?.parse::<u32>().ok());
            let not_clang = || failed(format!("{} is not clang; {INSTALL}", clang.display()));
            Ok((version.ok_or_else(not_clang)?, Vec::new()))
        };
        let key = Key::of(("version", &clang));
        match Cache::from_env()?.remembered(Kind::Probe, key, &Witness::default(), ask)?.0 {
            version @ OLDEST_CLANG.. => Ok(Self { clang, version }),
            version => Err(failed(format!(
                "{} is clang {version}, but {OLDEST_CLANG} or newer is needed; {INSTALL}",
                clang.display()
            ))),
        }
    }

    /// The lld of the same release, or else any.
    pub(crate) fn lld(&self) -> Option<PathBuf> {
        let beside = self.clang.canonicalize().ok().map(|clang| clang.with_file_name("ld.lld"));
        beside
            .filter(|lld| lld.exists())
            .or_else(|| located(format!("ld.lld-{}", self.version)))
            .or_else(|| located("ld.lld"))
    }
}

impl Compiler {
    /// With no back end asked for: clang, or else a C compiler. A `CLANG` or `CC` that does not work is an error.
    pub fn choose(backend: Option<Backend>) -> Result<Self, BuildError> {
        const INSTALL_C: &str = "install one (Debian 12: apt-get install gcc), or name it in CC";
        match backend {
            Some(Backend::Llvm) => Toolchain::find().map(Self::Llvm),
            Some(Backend::C) => Self::find_c()?
                .ok_or_else(|| failed(format!("no C compiler is on PATH; {INSTALL_C}"))),
            Some(Backend::Interp) => Err(BuildError::Usage(
                "the interpreter writes no executable; use `nurl run --backend=interp`".into(),
            )),
            None => match Toolchain::find() {
                Err(BuildError::Toolchain(no_clang)) if named_in("CLANG").is_none() => {
                    let neither =
                        || BuildError::NoCompiler(format!("there is no C compiler: {no_clang}"));
                    let stand_in = Self::find_c()?.ok_or_else(neither)?;
                    STAND_IN.get_or_init(|| stand_in.program().to_owned());
                    Ok(stand_in)
                }
                found => found.map(Self::Llvm),
            },
        }
    }

    /// `$CC`, then `cc`, `gcc` and any clang.
    fn find_c() -> Result<Option<Self>, BuildError> {
        let bare = |program| Self::C { program, args: Vec::new() };
        let Some(named) = named_in("CC") else {
            let found = ["cc", "gcc", "clang"].into_iter().find_map(located);
            return Ok(found.or_else(|| Some(Toolchain::find().ok()?.clang)).map(bare));
        };
        let with_args = || {
            let words = shlex::split(named.to_str()?)?;
            Some(Self::C { program: located(words.first()?)?, args: words[1..].to_vec() })
        };
        let missing = || failed(format!("CC is {named:?}, but there is no such program"));
        located(&named).map(bare).or_else(with_args).map(Some).ok_or_else(missing)
    }

    pub fn program(&self) -> &Path {
        let (Self::Llvm(Toolchain { clang: program, .. }) | Self::C { program, .. }) = self;
        program
    }
}

/// What to tell the user once a build has gone through C for lack of clang. The cache remembers that it was told.
pub fn fallback_notice() -> Option<String> {
    static CONSIDERED: Once = Once::new();
    let (stand_in, mut notice) = (STAND_IN.get()?, None);
    CONSIDERED.call_once(|| {
        let (Ok(cache), key) = (Cache::from_env(), Key::of(("told", stand_in))) else { return };
        if cache.get(Kind::Probe, key).is_none() {
            cache.put(Kind::Probe, key, &[]);
            notice = Some(format!(
                "no clang {OLDEST_CLANG} or newer was found, so programs are built by the C back end, with {}",
                stand_in.display()
            ));
        }
    });
    notice
}
