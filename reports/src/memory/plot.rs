//! Memory over time.

use nurl_wb_model::memory::{Point, Rss};

use crate::ReportError;
use crate::plot::{Axis, BLUE, GREEN, Mark, ORANGE, Plot, RED, Series};

/// A limit far above the peak would flatten the curves.
const FARTHEST_LIMIT: u64 = 4;

pub fn svg(rss: &Rss, heap: &[Point], limits: &[(&str, u64)]) -> Result<String, ReportError> {
    let peaks = heap.iter().map(|point| point.bytes).chain(rss.together_peak_bytes);
    let top = peaks.fold(rss.peak_rss_bytes, u64::max);
    let (size_unit, size_scale) = [("GiB", 1u64 << 30), ("MiB", 1 << 20)]
        .into_iter()
        .find(|&(_, scale)| top >= 2 * scale)
        .unwrap_or(("KiB", 1 << 10));
    let (time_unit, time_scale) =
        if rss.seconds < 2.0 { ("milliseconds", 1e3) } else { ("seconds", 1.0) };
    let curve = |name: &str, color, mark, points: &[Point]| Series {
        name: name.to_owned(),
        color,
        mark,
        // Rounded as they are stored, so that a saved run is drawn as it was at first.
        points: points
            .iter()
            .map(|&point| <(f64, u64)>::from(point))
            .map(|(seconds, bytes)| (seconds * time_scale, bytes as f64 / size_scale as f64))
            .collect(),
    };
    let resident = if rss.together_timeline.is_empty() { "resident" } else { "largest process" };
    let mut series = vec![
        curve(resident, BLUE, Mark::Area, &rss.rss_timeline),
        curve("all processes", GREEN, Mark::Line, &rss.together_timeline),
        curve("heap", ORANGE, Mark::Area, heap),
    ];
    for &(name, bytes) in limits.iter().filter(|&&(_, bytes)| bytes / FARTHEST_LIMIT <= top) {
        series.push(curve(
            name,
            RED,
            Mark::Dashed,
            &[0.0, rss.seconds].map(|seconds| Point { seconds, bytes }),
        ));
    }
    series.retain(|series| !series.points.is_empty());
    let label = |value: f64| format!("{}", (value * 1e3).round() / 1e3);
    Plot {
        x: Axis { title: time_unit, label: &label },
        y: Axis { title: size_unit, label: &label },
        series,
    }
    .svg()
}
