//! Reads the documents that hold a breakdown.
//!
//! serde's `flatten` would first copy the profile into a tree of values, which takes several times
//! as long as reading it.

use serde::{Deserialize, Deserializer};

use super::{Breakdown, Count, Counter, ProgramCost, Recording};
use crate::profile::{FunctionCost, LineCost};
use crate::{DeepCopy, Profile};

macro_rules! read_flat {
    ($document:ident { $($field:ident: $type:ty),* $(,)? }) => {
        impl<'de> Deserialize<'de> for $document {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                #[derive(Deserialize)]
                struct Flat {
                    $($field: $type,)*
                    notes: Vec<String>,
                    programs: Vec<ProgramCost>,
                    functions: Vec<FunctionCost>,
                    lines: Vec<LineCost>,
                    profile: Profile,
                    #[serde(default)]
                    copies: Vec<DeepCopy>,
                }
                let Flat { $($field,)* notes, programs, functions, lines, profile, copies } =
                    Flat::deserialize(deserializer)?;
                let breakdown = Breakdown { notes, programs, functions, lines, profile, copies };
                Ok($document { $($field,)* breakdown })
            }
        }
    };
}

read_flat!(Count {
    target: String,
    instructions: u64,
    counter: Counter,
    repeated_stores: Option<u64>,
    parts: Option<usize>,
    build_seconds: Option<f64>,
    binary_bytes: Option<u64>,
    peak_rss_bytes: Option<u64>,
    environment_bytes: u64,
});

read_flat!(Recording {
    target: String,
    samples: u64,
    frequency_hz: u32,
    user_seconds: f64,
    system_seconds: f64,
    wall_seconds: f64,
    failure: Option<String>,
});
