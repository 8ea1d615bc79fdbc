//! The one look of every plot, drawn by plotters.

use plotters::prelude::*;

use crate::ReportError;

/// Mid-tones, which read on light and on dark pages.
pub const BLUE: RGBColor = RGBColor(0x3b, 0x82, 0xf6);
pub const ORANGE: RGBColor = RGBColor(0xe8, 0x83, 0x0c);
pub const GREEN: RGBColor = RGBColor(0x1f, 0xa4, 0x63);
pub const RED: RGBColor = RGBColor(0xe5, 0x48, 0x4d);
const INK: RGBColor = RGBColor(0x80, 0x88, 0x94);
const SIZE: (u32, u32) = (960, 280);
const NARROW_SIZE: (u32, u32) = (640, 260);

/// Lines over a shared x axis, with zero on the y axis.
pub struct Plot<'a> {
    pub x: Axis<'a>,
    pub y: Axis<'a>,
    pub series: Vec<Series>,
}

pub struct Axis<'a> {
    pub title: &'a str,
    /// Writes a tick's label.
    pub label: &'a dyn Fn(f64) -> String,
}

pub struct Series {
    pub name: String,
    pub color: RGBColor,
    pub mark: Mark,
    pub points: Vec<(f64, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Line,
    Area,
    /// A line with a dot at each point.
    Dots,
    /// For a limit, such as a budget.
    Dashed,
}

/// plotters never finishes looking for ticks on an infinite axis, and a saved run can hold any number.
fn drawable((x, y): &&(f64, f64)) -> bool {
    [x, y].into_iter().all(|value| *value == 0.0 || (1e-12..1e20).contains(&value.abs()))
}

impl Plot<'_> {
    /// An SVG that scales with its container, for a page or a file of its own.
    pub fn svg(&self) -> Result<String, ReportError> {
        self.svg_of_size(SIZE)
    }

    /// The same, for half the width of a page.
    pub fn narrow_svg(&self) -> Result<String, ReportError> {
        self.svg_of_size(NARROW_SIZE)
    }

    fn svg_of_size(&self, size: (u32, u32)) -> Result<String, ReportError> {
        let mut svg = String::new();
        self.draw(&mut svg, size)?;
        Ok(svg.replacen("<svg ", "<svg class=\"plot\" ", 1))
    }

    fn draw(&self, svg: &mut String, size: (u32, u32)) -> Result<(), ReportError> {
        let points = || self.series.iter().flat_map(|series| &series.points).filter(drawable);
        let left = points().map(|point| point.0).reduce(f64::min).unwrap_or(0.0);
        let right = points().map(|point| point.0).fold(left, f64::max);
        let top = points().map(|point| point.1).fold(0.0, f64::max);
        let x_range = if right > left { left..right } else { left - 1.0..right + 1.0 };
        let bottom = points().map(|point| point.1).fold(0.0, f64::min);
        let y_range = bottom * 1.08..if top > bottom { top * 1.08 } else { 1.0 };

        let area = SVGBackend::with_string(svg, size).into_drawing_area();
        let font = ("sans-serif", 15).into_font().color(&INK);
        let mut chart = ChartBuilder::on(&area)
            .margin_top(30)
            .margin_right(36)
            .x_label_area_size(44)
            .y_label_area_size(96)
            .build_cartesian_2d(x_range, y_range)?;
        chart
            .configure_mesh()
            .disable_x_mesh()
            .max_light_lines(0)
            .bold_line_style(INK.mix(0.2))
            .axis_style(INK.mix(0.6))
            .label_style(font.clone())
            .x_desc(self.x.title)
            .y_desc(self.y.title)
            .x_labels(size.0 as usize / 96)
            .y_labels(6)
            .x_label_formatter(&|&x| (self.x.label)(x))
            .y_label_formatter(&|&y| (self.y.label)(y))
            .draw()?;

        let mut legend_x = 96;
        for Series { name, color, mark, points } in &self.series {
            let (stroke, points) = (color.stroke_width(2), points.iter().filter(drawable).copied());
            match mark {
                Mark::Area => chart.draw_series(
                    AreaSeries::new(points, 0.0, color.mix(0.15)).border_style(stroke),
                )?,
                Mark::Dashed => chart.draw_series(DashedLineSeries::new(points, 8, 6, stroke))?,
                Mark::Line => chart.draw_series(LineSeries::new(points, stroke))?,
                Mark::Dots => {
                    chart.draw_series(LineSeries::new(points, stroke.filled()).point_size(3))?
                }
            };
            area.draw(&Rectangle::new([(legend_x, 9), (legend_x + 14, 13)], color.filled()))?;
            area.draw(&Text::new(
                crate::text::inert(name).into_owned(),
                (legend_x + 20, 6),
                font.clone(),
            ))?;
            legend_x += 44 + 7 * name.chars().count() as i32;
        }
        Ok(area.present()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn impossible_points_are_left_out_and_names_stay_text() {
        let points = vec![(0.0, 1.0), (f64::INFINITY, 2.0), (1.0, f64::NAN), (2.0, 3.0)];
        let series = vec![Series { name: "<b>".into(), color: BLUE, mark: Mark::Dots, points }];
        let axis = || Axis { title: "", label: &|_| String::new() };
        let svg = Plot { x: axis(), y: axis(), series }.svg().unwrap();
        assert_eq!(svg.matches("<circle").count(), 2);
        assert!(svg.contains("&lt;b&gt;") && !svg.contains("<b>"));
    }
}
