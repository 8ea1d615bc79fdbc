//! pprof's format: a gzipped `perftools.profiles.Profile`, of which these are the fields that we fill.

use std::io::{self, BufWriter, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use nurl_wb_model::{Profile, Unit};
use prost::Message;
use rustc_hash::FxHashMap;

#[derive(Message)]
struct Tables {
    #[prost(message, repeated, tag = 1)]
    sample_types: Vec<ValueType>,
    #[prost(message, repeated, tag = 2)]
    samples: Vec<Sample>,
    #[prost(message, repeated, tag = 4)]
    locations: Vec<Location>,
    #[prost(message, repeated, tag = 5)]
    functions: Vec<Function>,
    #[prost(string, repeated, tag = 6)]
    strings: Vec<String>,
}

#[derive(Message)]
struct ValueType {
    #[prost(uint64, tag = 1)]
    name: u64,
    #[prost(uint64, tag = 2)]
    unit: u64,
}

#[derive(Message)]
struct Sample {
    /// Innermost first.
    #[prost(uint64, repeated, tag = 1)]
    locations: Vec<u64>,
    #[prost(uint64, repeated, tag = 2)]
    values: Vec<u64>,
}

#[derive(Message)]
struct Location {
    #[prost(uint64, tag = 1)]
    id: u64,
    #[prost(message, repeated, tag = 4)]
    lines: Vec<Line>,
}

#[derive(Message)]
struct Line {
    #[prost(uint64, tag = 1)]
    function: u64,
    #[prost(uint64, tag = 2)]
    line: u64,
}

#[derive(Message)]
struct Function {
    #[prost(uint64, tag = 1)]
    id: u64,
    #[prost(uint64, tag = 2)]
    name: u64,
    #[prost(uint64, tag = 4)]
    file: u64,
}

pub fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let mut tables = Tables::default();
    let mut string_ids = FxHashMap::<&str, u64>::default();
    let mut string = |text| {
        *string_ids.entry(text).or_insert_with(|| {
            tables.strings.push(text.into());
            tables.strings.len() as u64 - 1
        })
    };
    // The format wants the empty string first.
    string("");
    tables.sample_types.push(ValueType {
        name: string(profile.unit().name()),
        unit: string(if profile.unit() == Unit::Bytes { "bytes" } else { "count" }),
    });
    let mut function_ids = FxHashMap::default();
    for (frame, id) in profile.frames().iter().zip(1..) {
        let (name, file) =
            (string(&frame.function), string(frame.file.as_deref().unwrap_or_default()));
        let function = *function_ids.entry((name, file)).or_insert_with(|| {
            tables.functions.push(Function { id, name, file });
            id
        });
        tables.locations.push(Location {
            id,
            lines: vec![Line { function, line: frame.line.unwrap_or(0).into() }],
        });
    }
    let mut gzip = BufWriter::new(GzEncoder::new(out, Compression::fast()));
    gzip.write_all(&tables.encode_to_vec())?;
    // Messages that follow one another are read as one, so the samples need not all be in memory.
    for id in profile.node_ids().filter(|&id| profile.node(id).weight > 0) {
        let stack = std::iter::successors(Some(id), |&id| profile.node(id).parent);
        let locations = stack.map(|id| profile.node(id).frame.index() as u64 + 1).collect();
        let samples = vec![Sample { locations, values: vec![profile.node(id).weight] }];
        gzip.write_all(&Tables { samples, ..Tables::default() }.encode_to_vec())?;
    }
    gzip.into_inner()?.finish().map(drop)
}
