//! The files that a view can be written to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use nurl_wb_model::{Measurement, ProfileBuilder};
use nurl_wb_reports::perf::{differential, folded, pprof};
use nurl_wb_reports::{ReportError, coverage, flame, html, json, report};

use crate::data::{Subject, Weights, coverage_in};

type Render = Box<dyn FnOnce(&mut Vec<u8>) -> Result<(), ReportError> + Send>;

pub struct Export {
    pub label: &'static str,
    pub extension: &'static str,
    pub render: Render,
}

impl Export {
    pub fn new(
        label: &'static str,
        extension: &'static str,
        render: impl FnOnce(&mut Vec<u8>) -> Result<(), ReportError> + Send + 'static,
    ) -> Self {
        Export { label, extension, render: Box::new(render) }
    }

    pub fn text(
        label: &'static str,
        extension: &'static str,
        render: impl FnOnce() -> Result<String, ReportError> + Send + 'static,
    ) -> Self {
        Export::new(label, extension, |out| render().map(|text| *out = text.into_bytes()))
    }
}

/// A page of the measurements, and the JSON of a single one.
pub fn of_measurements(measurements: Vec<Arc<Measurement>>, subject: &Subject) -> Vec<Export> {
    let json = match measurements.as_slice() {
        [] => return Vec::new(),
        [one] => Some(one.clone()),
        _ => None,
    };
    let (title, sources) = (subject.name.clone(), subject.checkout.sources());
    let page = Export::text("A page to send to someone", "html", move || {
        let sections = measurements.iter().map(|one| report::section(one, &sources));
        html::page(&title, &sections.collect::<Result<Vec<_>, _>>()?, &sources)
    });
    let json =
        json.map(|one| Export::new("JSON", "json", move |out| Ok(json::write_value(out, &*one)?)));
    [page].into_iter().chain(json).collect()
}

pub fn of_coverage(measured: &Arc<Measurement>, subject: &Subject) -> Vec<Export> {
    let mut exports = of_measurements(vec![measured.clone()], subject);
    let measured = measured.clone();
    exports.push(Export::new("An lcov tracefile", "info", move |out| {
        Ok(coverage_in(&measured).map_or(Ok(()), |counts| coverage::lcov::write(out, counts))?)
    }));
    exports
}

/// `zoom` names the functions on the way to the frame that the exported stacks have to go through.
pub fn of_profile(weights: &Arc<Weights>, zoom: Vec<String>, subject: &Subject) -> Vec<Export> {
    let shown = || {
        let (weights, zoom) = (weights.clone(), zoom.clone());
        move || through(weights.profile(), &zoom)
    };
    let (svg, stacks, protobuf, title) = (shown(), shown(), shown(), subject.name.clone());
    let mut exports = vec![
        Export::text("A flame graph", "svg", move || flame::svg(&svg(), &title)),
        Export::new("Folded stacks", "folded", move |out| Ok(folded::write(&stacks(), out)?)),
        Export::new("A profile for pprof", "pb.gz", move |out| Ok(pprof::write(&protobuf(), out)?)),
    ];
    exports.extend(of_measurements(vec![weights.measurement.clone()], subject));
    exports
}

pub fn of_comparison(measured: &Arc<Measurement>, subject: &Subject) -> Vec<Export> {
    let mut exports = of_measurements(vec![measured.clone()], subject);
    let measured = measured.clone();
    exports.push(Export::text("A differential flame graph", "svg", move || match &*measured {
        Measurement::Compare(comparison) => differential::svg(comparison),
        _ => Ok(String::new()),
    }));
    exports
}

/// The stacks that start with these functions.
fn through(profile: &nurl_wb_model::Profile, way: &[String]) -> nurl_wb_model::Profile {
    let mut kept = ProfileBuilder::new(profile.unit());
    // For each node on or past the way: its copy, and how deep it is.
    let mut copies = Vec::with_capacity(profile.nodes().len());
    for (id, node) in profile.node_ids().zip(profile.nodes()) {
        let parent = node.parent.map_or(Some((None, 0)), |parent| copies[parent.index()]);
        let frame = profile.frame(id);
        let fits =
            |&(_, depth): &(_, usize)| way.get(depth).is_none_or(|name| *name == frame.function);
        copies.push(parent.filter(fits).map(|(parent, depth)| {
            let frame = kept.intern(frame);
            let copy = kept.child(parent, frame);
            if depth + 1 >= way.len() {
                kept.add(copy, node.weight, node.calls);
            }
            (Some(copy), depth + 1)
        }));
    }
    kept.finish()
}

/// A name in `folder` that nothing has yet.
pub fn free_name(folder: &Path, stem: &str, extension: &str) -> PathBuf {
    let mut name = format!("{stem}.{extension}");
    let mut number = 1;
    while folder.join(&name).symlink_metadata().is_ok() {
        number += 1;
        name = format!("{stem}-{number}.{extension}");
    }
    name.into()
}
