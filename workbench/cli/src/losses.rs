//! Outputs that could not be written. One that fails costs no other; each is named at the end.

use std::sync::{Mutex, PoisonError};

use nurl_wb_model::Outcome;

use crate::console;

static LOSSES: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Remembers a failure, and lets the command go on.
pub fn note<T>(written: Result<T, impl Into<anyhow::Error>>) -> Option<T> {
    let remember = |error: anyhow::Error| {
        let mut losses = LOSSES.lock().unwrap_or_else(PoisonError::into_inner);
        let loss = format!("{error:#}");
        if !losses.contains(&loss) {
            losses.push(loss);
        }
    };
    written.map_err(|error| remember(error.into())).ok()
}

/// Names them, and gives the least that the exit status can be.
pub fn confess() -> Outcome {
    let losses = LOSSES.lock().unwrap_or_else(PoisonError::into_inner);
    losses.iter().for_each(console::error);
    if losses.is_empty() { Outcome::Pass } else { Outcome::Unmeasured }
}
