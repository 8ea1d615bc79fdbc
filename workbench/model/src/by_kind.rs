//! Reads a document whose `kind` decides its type, in one pass.
//!
//! serde's own `tag` would first copy all of it into a tree of values.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, StringDeserializer};
use serde::de::{DeserializeSeed, Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use crate::store::RunInfo;

pub(crate) trait OfKind: Sized {
    fn of_kind<'de, D: Deserializer<'de>>(kind: &str, fields: D) -> Result<Self, D::Error>;
}

pub(crate) struct ByKind<T> {
    pub format: Option<u64>,
    pub run: Option<RunInfo>,
    pub body: T,
}

impl<'de, T: OfKind> Deserialize<'de> for ByKind<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Reader(PhantomData))
    }
}

struct Reader<T>(PhantomData<T>);

impl<'de, T: OfKind> Visitor<'de> for Reader<T> {
    type Value = ByKind<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a document with a `kind`")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<ByKind<T>, A::Error> {
        let mut fields = Body { map, format: None, run: None };
        let mut early = Map::new();
        while let Some(key) = fields.next_key::<String>()? {
            // That is our order. A tool that sorts the keys leaves another.
            if key == "kind" && early.is_empty() {
                let kind: String = fields.next_value()?;
                let body = T::of_kind(&kind, MapAccessDeserializer::new(&mut fields))?;
                return Ok(ByKind { format: fields.format, run: fields.run, body });
            }
            early.insert(key, fields.next_value()?);
        }
        let Some(Value::String(kind)) = early.remove("kind") else {
            return Err(Error::missing_field("kind"));
        };
        let body = T::of_kind(&kind, Value::Object(early)).map_err(Error::custom)?;
        Ok(ByKind { format: fields.format, run: fields.run, body })
    }
}

/// The fields of a document, less those that every one has, which it keeps.
struct Body<A> {
    map: A,
    format: Option<u64>,
    run: Option<RunInfo>,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Body<A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, A::Error> {
        while let Some(key) = self.map.next_key::<String>()? {
            match key.as_str() {
                "format" => self.format = self.map.next_value()?,
                "run" => self.run = self.map.next_value()?,
                _ => return seed.deserialize(StringDeserializer::new(key)).map(Some),
            }
        }
        Ok(None)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.map.next_value_seed(seed)
    }
}
