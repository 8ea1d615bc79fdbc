//! The differential flame graph.
//!
//! inferno's own is as wide as the head and colours a frame by its own weight, so a function that
//! has gone is invisible and a caller never shows what its callees gained. Here each stack is as
//! wide as on its larger side, and is labelled and coloured by its change with all that it calls.

use inferno::flamegraph::color::{Color, PaletteMap};
use nurl_wb_model::perf::Comparison;
use nurl_wb_model::profile::NodeId;
use nurl_wb_model::{Frame, Profile, ProfileBuilder, ProfileDiff, units};
use rustc_hash::FxHashMap;

use crate::{ReportError, Sources, flame};

/// Narrower frames are drawn as part of their callers, so they need no label.
const RESOLUTION: u64 = 10_000;
const UNCHANGED: [f64; 3] = [226.0, 228.0, 232.0];
const GROWN: [f64; 3] = [244.0, 92.0, 84.0];
const SHRUNK: [f64; 3] = [84.0, 152.0, 250.0];

pub fn svg(comparison: &Comparison) -> Result<String, ReportError> {
    draw(comparison).map(|(svg, _)| svg)
}

pub fn html(comparison: &Comparison, sources: &Sources) -> Result<String, ReportError> {
    let (svg, labelled) = draw(comparison)?;
    flame::embed(&svg, &labelled, sources)
}

fn draw(comparison: &Comparison) -> Result<(String, Profile), ReportError> {
    let diff =
        ProfileDiff::new(&comparison.base.breakdown.profile, &comparison.head.breakdown.profile);
    let (base, head) = (diff.base.totals(), diff.head.totals());
    let narrowest = comparison.base.instructions.max(comparison.head.instructions) / RESOLUTION;
    let places: FxHashMap<&str, _> =
        comparison.head.breakdown.functions.iter().map(|cost| (cost.name.as_str(), cost)).collect();

    let mut tree = ProfileBuilder::new(diff.head.unit());
    let mut palette = PaletteMap::default();
    palette.insert("", color(0, 0));
    let mut drawn: Vec<NodeId> = Vec::with_capacity(base.len());
    for id in diff.head.node_ids() {
        let (before, after) = (base[id.index()], head[id.index()]);
        let parent = diff.head.node(id).parent.map(|parent| drawn[parent.index()]);
        let node = parent.filter(|_| before.max(after) < narrowest).unwrap_or_else(|| {
            let name = diff.head.frame(id).function.as_str();
            let function = format!("{name}{}", change(before, after));
            palette.insert(flame::label(&function), color(before, after));
            let (file, line) =
                places.get(name).map_or((None, None), |cost| (cost.file.clone(), cost.line));
            let frame = tree.intern(&Frame { file, line, ..Frame::named(function) });
            tree.child(parent, frame)
        });
        tree.add(node, diff.base.node(id).weight.max(diff.head.node(id).weight), 0);
        drawn.push(node);
    }
    let labelled = tree.finish();
    let stacks = flame::visible_stacks(&[&labelled]);
    let lines: Vec<String> =
        stacks.iter().map(|(stack, weights)| format!("{stack} {}", weights[0])).collect();
    let mut options = flame::options(labelled.unit(), &comparison.summary());
    options.palette_map = Some(&mut palette);
    options.count_name += " on the larger side";
    // Otherwise the colours come from a hash of the name.
    options.deterministic = false;
    Ok((flame::draw(&lines, &mut options)?, labelled))
}

fn change(before: u64, after: u64) -> String {
    match (before, after) {
        _ if before == after => String::new(),
        (0, _) => " [new]".into(),
        (_, 0) => " [gone]".into(),
        _ if before.abs_diff(after) < before / 1000 => {
            format!(" [{}]", units::signed_count(after.wrapping_sub(before) as i64))
        }
        _ => format!(" [{:+.1}%]", 100.0 * (after as f64 - before as f64) / before as f64),
    }
}

fn color(before: u64, after: u64) -> Color {
    // The root makes a change of one percent visible.
    let strength = (before.abs_diff(after) as f64 / before.max(after).max(1) as f64).cbrt();
    let full = if after > before { GROWN } else { SHRUNK };
    let [r, g, b] = std::array::from_fn(|channel| {
        (UNCHANGED[channel] + strength * (full[channel] - UNCHANGED[channel])) as u8
    });
    Color { r, g, b }
}
