//! Builds a NURL target in the mode that a measurement needs, once.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use nurl_driver::{BuildError, BuildOptions, Built, OptLevel, Sanitizers, Split};
use nurl_wb_process::Scratch;

use crate::MeasureError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Debug,
    Coverage,
    /// AddressSanitizer with its leak check, and UndefinedBehaviorSanitizer.
    Sanitize,
    /// As it would be shipped, with debug info.
    Perf,
}

impl Mode {
    pub fn options(self) -> BuildOptions {
        let base = BuildOptions { debug_info: true, ..BuildOptions::default() };
        match self {
            Mode::Debug => BuildOptions { opt_level: OptLevel::O0, ..base },
            Mode::Coverage => BuildOptions { opt_level: OptLevel::O0, coverage: true, ..base },
            Mode::Sanitize => {
                let sanitizers =
                    Sanitizers { address: true, undefined: true, leak: true, thread: false };
                BuildOptions { opt_level: OptLevel::O0, sanitizers, ..base }
            }
            Mode::Perf => base,
        }
    }

    pub fn options_split(self, split: Split) -> BuildOptions {
        BuildOptions { split, ..self.options() }
    }
}

/// What actually runs. A build's files last as long as its target.
#[derive(Clone, Debug)]
pub struct Executable {
    /// Absolute.
    pub path: PathBuf,
    /// Present when we built it from NURL.
    pub built: Option<Arc<Built>>,
}

impl Executable {
    fn of(built: Arc<Built>) -> Self {
        Executable { path: built.executable.clone(), built: Some(built) }
    }
}

type BuildResult = Result<Arc<Built>, Arc<BuildError>>;

/// One target's builds. Different ones may run side by side; a repeated one waits for the first.
#[derive(Debug, Default)]
pub(crate) struct Builds(Mutex<Vec<Arc<Slot>>>);

#[derive(Debug)]
struct Slot {
    options: BuildOptions,
    folder: Scratch,
    result: OnceLock<BuildResult>,
}

impl Builds {
    pub(crate) fn get(
        &self,
        source: &Path,
        options: &BuildOptions,
    ) -> Result<Executable, MeasureError> {
        // The usual build of a small program may be the unsplit one too.
        let usual = BuildOptions { split: Split::Auto, ..options.clone() };
        if options.split == Split::OneModule
            && let Some(built) = self.finished(&usual).filter(|built| built.parts == 1)
        {
            return Ok(Executable::of(built));
        }
        let slot = self.slot(options)?;
        let result = slot.result.get_or_init(|| {
            let out = slot.folder.path().join(source.file_stem().unwrap_or_default());
            nurl_driver::build(source, &out, options).map(Arc::new).map_err(Arc::new)
        });
        let built = result
            .clone()
            .map_err(|cause| MeasureError::Build { path: source.to_owned(), cause })?;
        Ok(Executable::of(built))
    }

    fn finished(&self, options: &BuildOptions) -> Option<Arc<Built>> {
        let slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        slots.iter().find(|slot| slot.options == *options)?.result.get()?.clone().ok()
    }

    fn slot(&self, options: &BuildOptions) -> Result<Arc<Slot>, MeasureError> {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(slot) = slots.iter().find(|slot| slot.options == *options) {
            return Ok(slot.clone());
        }
        let slot = Arc::new(Slot {
            options: options.clone(),
            folder: crate::scratch()?,
            result: OnceLock::new(),
        });
        slots.push(slot.clone());
        Ok(slot)
    }
}
