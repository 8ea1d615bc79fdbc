//! Any one measurement, as a part of a larger document.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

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

/// serde's own `tag` would first copy the whole document into a tree of values.
impl<'de> Deserialize<'de> for Measurement {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ByKind)
    }
}

struct ByKind;

impl<'de> Visitor<'de> for ByKind {
    type Value = Measurement;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a measurement")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Measurement, A::Error> {
        let mut fields = Map::new();
        while let Some(key) = map.next_key::<String>()? {
            // That is our order. A tool that sorts the keys leaves another.
            if key == "kind" && fields.keys().all(|key| key == "format") {
                let kind: String = map.next_value()?;
                return Measurement::of_kind(&kind, MapAccessDeserializer::new(map));
            }
            fields.insert(key, map.next_value()?);
        }
        let Some(Value::String(kind)) = fields.remove("kind") else {
            return Err(Error::missing_field("kind"));
        };
        Measurement::of_kind(&kind, Value::Object(fields)).map_err(Error::custom)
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
