//! What this machine can measure.

use serde::Serialize;

use crate::{Document, Outcome};

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub abilities: Vec<Ability>,
}

impl Document for Diagnosis {
    const KIND: &'static str = "doctor";
}

#[derive(Debug, Serialize)]
pub struct Ability {
    pub name: &'static str,
    pub works: bool,
    /// Another ability does the same job, or few commands need this one.
    pub optional: bool,
    /// What was found, or why it does not work.
    pub detail: String,
    /// The command that mends a gap, where there is one.
    pub fix: Option<String>,
}

impl Diagnosis {
    pub fn outcome(&self) -> Outcome {
        if self.abilities.iter().all(|ability| ability.works || ability.optional) {
            Outcome::Pass
        } else {
            Outcome::Fail
        }
    }
}
