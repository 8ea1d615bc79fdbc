//! Instructions and build time against the number of parts.

use nurl_wb_model::perf::SweepPoint;
use nurl_wb_model::units;

use crate::ReportError;
use crate::plot::{Axis, BLUE, Mark, ORANGE, Plot, Series};

/// Two plots over one another, in one SVG.
pub fn svg(sweep: &[SweepPoint]) -> Result<String, ReportError> {
    let whole_parts =
        |parts: f64| if parts.fract() == 0.0 { parts.to_string() } else { String::new() };
    let plot =
        |name: &str, color, label: &dyn Fn(f64) -> String, value: &dyn Fn(&SweepPoint) -> f64| {
            let points = sweep.iter().map(|point| (point.parts as f64, value(point))).collect();
            let series = vec![Series { name: name.into(), color, mark: Mark::Dots, points }];
            Plot {
                x: Axis { title: "parts", label: &whole_parts },
                y: Axis { title: "", label },
                series,
            }
            .svg()
        };
    // The totals differ too little to show on an axis that starts at zero.
    let fewest = sweep.iter().map(|point| point.instructions).min().unwrap_or(0);
    let name = format!("instructions above the fewest, {}", units::count(fewest));
    let instructions = plot(&name, BLUE, &|count| units::count(count as u64), &|point| {
        (point.instructions - fewest) as f64
    })?;
    let time = plot("build time", ORANGE, &units::seconds, &|point| point.build_seconds)?;
    let [instructions, time] =
        [instructions, time].map(|svg| svg.replacen(" class=\"plot\"", "", 1));
    Ok(format!(
        r#"<svg class="plot" xmlns="http://www.w3.org/2000/svg" viewBox="0 0 960 560">{instructions}<g transform="translate(0 280)">{time}</g></svg>"#
    ))
}
