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
/// Work of this much for each core is not worth a second process there.
const LAST_BATCH_COST: usize = 16 * START_COST;
/// The cache gets a batch's objects when it ends, so an interrupt loses no more than this.
const MAX_BATCH_COST: usize = 100 * START_COST;

/// A module whose source is in the scratch folder, and whose object is not.
pub(super) struct Job {
    kind: Kind,
    key: Key,
    source: PathBuf,
    cost: usize,
}

/// One process does a batch. Each round gives every core one, and takes the dearer half of what is left: so there are
/// few starts, and the batches at the end are short enough for the cores to finish together.
fn batches(mut jobs: Vec<Job>, cores: usize) -> Vec<Vec<Job>> {
    jobs.sort_by_key(|job| Reverse(job.cost));
    let mut left: usize = jobs.iter().map(|job| job.cost).sum();
    let (mut jobs, mut batches) = (jobs.into_iter(), Vec::new());
    while left > 0 {
        let is_last = left <= cores * LAST_BATCH_COST;
        let until = if is_last { 0 } else { left - (left / 2).min(cores * MAX_BATCH_COST) };
        let mut round: Vec<(usize, Vec<Job>)> = Vec::new();
        round.resize_with(cores.min(left.div_ceil(START_COST)), Default::default);
        while let Some((cost, lightest)) = round.iter_mut().min_by_key(|batch| batch.0)
            && left > until
            && let Some(job) = jobs.next()
        {
            (*cost, left) = (*cost + job.cost, left - job.cost);
            lightest.push(job);
        }
        batches.extend(round.into_iter().map(|batch| batch.1).filter(|batch| !batch.is_empty()));
    }
    batches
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
        let batches = match self.options.lto {
            Lto::Off => batches(jobs, cores),
            // Given several files, clang would name their bitcode otherwise.
            Lto::Thin | Lto::Full => jobs.into_iter().map(|job| vec![job]).collect(),
        };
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
