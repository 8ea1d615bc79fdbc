//! Gets an object file for each module: from the cache, or from the compiler, on every core.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::thread;

use super::Native;
use super::tools::Early;
use crate::cache::{Key, Kind};
use crate::{BuildError, Lto};

/// In bytes of source: about the work that clang does in the time that it takes to start, and its work on any module.
const START_COST: usize = 12_000;
const MODULE_COST: usize = 1_500;
/// Modules share a process only until its start no longer matters. Short jobs then keep every core busy to the end.
const MAX_BATCH_COST: usize = 10 * START_COST;

/// A module whose source is in the scratch folder, and whose object is not.
pub(super) struct Job {
    kind: Kind,
    key: Key,
    source: PathBuf,
    cost: usize,
}

/// Shares the jobs out into batches of like cost, the dearest first.
fn batches(mut jobs: Vec<Job>, cores: usize, may_share: bool) -> Vec<Vec<Job>> {
    let total: usize = jobs.iter().map(|job| job.cost.min(MAX_BATCH_COST)).sum();
    let wanted =
        total.div_ceil(MAX_BATCH_COST).next_multiple_of(cores).min(total.div_ceil(START_COST));
    let mut batches: Vec<(usize, Vec<Job>)> = Vec::new();
    batches
        .resize_with(if may_share { wanted.min(jobs.len()) } else { jobs.len() }, Default::default);
    jobs.sort_by_key(|job| Reverse(job.cost));
    for job in jobs {
        if let Some((cost, lightest)) = batches.iter_mut().min_by_key(|batch| batch.0) {
            *cost += job.cost;
            lightest.push(job);
        }
    }
    batches.sort_by_key(|batch| Reverse(batch.0));
    batches.into_iter().map(|batch| batch.1).collect()
}

impl Native<'_> {
    /// The path that the module's object has, or will have once the job, if any, is done.
    pub(super) fn look_up(
        &self,
        kind: Kind,
        text: &str,
    ) -> Result<(PathBuf, Option<Job>), BuildError> {
        let key = Key::of((self.recipe.key, text));
        // The name ends up in the symbol table, so it too must follow from the text alone.
        let source = PathBuf::from(format!("{key:.16}.{}", self.recipe.extension()));
        let object = self.tools.folder().join(&source).with_extension("o");
        if !(self.options.fresh && kind == Kind::Part)
            && let Some(contents) = self.cache.get(kind, key)
        {
            return Ok((self.tools.write(object, &contents)?, None));
        }
        self.tools.write(&source, text.as_bytes())?;
        Ok((object, Some(Job { kind, key, source, cost: MODULE_COST + text.len() })))
    }

    /// Does the jobs, and `meanwhile`.
    pub(super) fn compile<T>(
        &self,
        jobs: Vec<Job>,
        mut early: Option<Early>,
        meanwhile: impl FnOnce() -> T,
    ) -> Result<T, BuildError> {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        // Given several files, clang would name their bitcode otherwise.
        let batches = batches(jobs, cores, self.options.lto == Lto::Off);
        let workers = cores.min(batches.len());
        let queue = Mutex::new(batches.into_iter());
        let queue = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let next = || queue().next();
        let work = |first: Option<Vec<Job>>, mut early: Option<Early>| {
            let mut mine = first.into_iter().chain(std::iter::from_fn(next));
            let done = mine.try_for_each(|batch| self.compile_batch(&batch, early.take()));
            done.inspect_err(|_| *queue() = Default::default())
        };
        thread::scope(|scope| {
            let start = |_| {
                let (first, early) = (next(), early.take());
                scope.spawn(move || work(first, early))
            };
            let workers: Vec<_> = (0..workers).map(start).collect();
            let result = meanwhile();
            for worker in workers {
                worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            }
            Ok(result)
        })
    }

    fn compile_batch(&self, batch: &[Job], early: Option<Early>) -> Result<(), BuildError> {
        let sources: Vec<_> = batch.iter().map(|job| job.source.clone()).collect();
        let command = self.tools.inside(self.recipe.compile(&sources));
        self.judge_compile(&self.tools.run(&command, early)?)?;
        for job in batch {
            self.cache.put(job.kind, job.key, &self.tools.read(job.source.with_extension("o"))?);
        }
        Ok(())
    }
}
