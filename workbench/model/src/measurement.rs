//! Any one measurement, as a part of a larger document.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::by_kind::{ByKind, OfKind};
use crate::coverage::Coverage;
use crate::faults::{CrashRun, Sanitized};
use crate::memory::{LeakGate, Mem, MemGate};
use crate::perf::{Comparison, Count, Recording};
use crate::{DeepCopy, Document};

macro_rules! measurements {
    ($($variant:ident($document:ty)),*) => {
        /// It is written as the document that it holds, whose `kind` is the variant's name.
        #[derive(Clone, Debug)]
        pub enum Measurement {
            $($variant(Box<$document>),)*
        }

        impl Measurement {
            pub const KINDS: &[&str] = &[$(<$document>::KIND),*];
        }

        impl OfKind for Measurement {
            fn of_kind<'de, D: Deserializer<'de>>(kind: &str, rest: D) -> Result<Self, D::Error> {
                match kind {
                    $(<$document>::KIND => Box::deserialize(rest).map(Measurement::$variant),)*
                    _ => Err(Error::unknown_variant(kind, Self::KINDS)),
                }
            }
        }

        impl Serialize for Measurement {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                match self {
                    $(Measurement::$variant(document) => document.tagged().serialize(serializer),)*
                }
            }
        }

        $(impl From<$document> for Measurement {
            fn from(document: $document) -> Self {
                Measurement::$variant(Box::new(document))
            }
        })*
    };
}

measurements!(
    Crash(CrashRun),
    Sanitize(Sanitized),
    Coverage(Coverage),
    Count(Count),
    Record(Recording),
    Compare(Comparison),
    Mem(Mem),
    MemGate(MemGate),
    LeakGate(LeakGate)
);

impl<'de> Deserialize<'de> for Measurement {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        ByKind::deserialize(deserializer).map(|document| document.body)
    }
}

impl Measurement {
    /// The hidden copies in a NURL target's own source, for the source views to mark.
    pub fn copies(&self) -> &[DeepCopy] {
        match self {
            Measurement::Coverage(coverage) => &coverage.copies,
            Measurement::Count(count) => &count.breakdown.copies,
            Measurement::Record(recording) => &recording.breakdown.copies,
            Measurement::Compare(comparison) => &comparison.head.breakdown.copies,
            Measurement::Mem(mem) => &mem.copies,
            _ => &[],
        }
    }
}
