//! What a build spent.

use std::time::{Duration, Instant};

#[derive(Debug)]
pub struct Effort {
    /// In order. They add up to the whole build.
    pub phases: Vec<(&'static str, Duration)>,
    /// The whole build came from the cache, and the front end did not run.
    pub was_cached: bool,
    /// The parts and library units that the cache did not have.
    pub compiled_modules: usize,
    /// Each run of the compiler and the linker.
    pub commands: Vec<String>,
    lap_start: Instant,
}

impl Effort {
    pub(crate) fn start() -> Self {
        let (phases, commands) = Default::default();
        Self { phases, was_cached: true, compiled_modules: 0, commands, lap_start: Instant::now() }
    }

    /// Ends a phase.
    pub(crate) fn lap(&mut self, phase: &'static str) {
        let now = Instant::now();
        self.phases.push((phase, now - std::mem::replace(&mut self.lap_start, now)));
    }
}
