//! Finds clang and lld.

use std::path::{Path, PathBuf};

use nurl_wb_process::{Launch, find_program};

use crate::BuildError;

/// The first with opaque pointers by default.
const OLDEST_CLANG: u32 = 15;
const NEWEST_CLANG_TRIED: u32 = 40;
const INSTALL: &str = "install one (Debian 12: apt-get install clang-19 lld-19 libclang-rt-19-dev), or name it in CLANG";

/// The clang that builds use.
#[derive(Clone, Debug)]
pub struct Toolchain {
    pub clang: PathBuf,
    /// Its major version.
    pub version: u32,
}

fn on_path(name: &str) -> Option<PathBuf> {
    find_program(Path::new(name))
}

impl Toolchain {
    /// `$CLANG`, then `clang-N` newest first, then `clang`.
    pub fn find() -> Result<Self, BuildError> {
        if let Some(named) = std::env::var_os("CLANG").filter(|named| !named.is_empty()) {
            let missing = || {
                BuildError::Toolchain(format!("CLANG is {named:?}, but there is no such program"))
            };
            return Self::ask_version(find_program(Path::new(&named)).ok_or_else(missing)?);
        }
        // The name tells the version, which saves starting it.
        let versioned = (OLDEST_CLANG..=NEWEST_CLANG_TRIED).rev().find_map(|version| {
            Some(Self { clang: on_path(&format!("clang-{version}"))?, version })
        });
        match (versioned, on_path("clang")) {
            (Some(found), _) => Ok(found),
            (None, Some(plain)) => Self::ask_version(plain),
            (None, None) => Err(BuildError::NoCompiler(format!(
                "no clang {OLDEST_CLANG} or newer is on PATH; {INSTALL}"
            ))),
        }
    }

    fn ask_version(clang: PathBuf) -> Result<Self, BuildError> {
        let answer = Launch::new(&clang)
            .arg("--version")
            .run()
            .map_err(|cause| BuildError::Toolchain(cause.to_string()))?;
        let version = answer
            .stdout
            .text()
            .split_once("clang version ")
            .and_then(|(_, rest)| rest.split('.').next()?.parse().ok());
        match version {
            Some(version) if version >= OLDEST_CLANG => Ok(Self { clang, version }),
            Some(version) => Err(BuildError::Toolchain(format!(
                "{} is clang {version}, but {OLDEST_CLANG} or newer is needed; {INSTALL}",
                clang.display()
            ))),
            None => {
                Err(BuildError::Toolchain(format!("{} is not clang; {INSTALL}", clang.display())))
            }
        }
    }

    /// The lld of the same release, or else any.
    pub(crate) fn lld(&self) -> Option<PathBuf> {
        let beside = self
            .clang
            .canonicalize()
            .ok()
            .map(|clang| clang.with_file_name("ld.lld"))
            .filter(|lld| lld.exists());
        beside
            .or_else(|| on_path(&format!("ld.lld-{}", self.version)))
            .or_else(|| on_path("ld.lld"))
    }
}
