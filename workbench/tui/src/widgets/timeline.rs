//! Bytes over time as an area chart, with the limits that they are held against.

use nurl_wb_model::memory::Point;
use nurl_wb_model::units;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Sparkline, Widget};

use crate::canvas::{Canvas, inset, row, share, split_columns};
use crate::theme::{BAD, MUTED};

const AXIS_WIDTH: u16 = 11;
/// A limit that is further above the peak would flatten the chart, and is left to its title.
const FARTHEST_LIMIT: u64 = 5;

pub struct Timeline<'a> {
    pub points: &'a [Point],
    pub peak_bytes: u64,
    pub seconds: f64,
    pub limits: &'a [(&'a str, u64)],
    pub style: Style,
}

impl Timeline<'_> {
    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let (axis, plot) = split_columns(inset(area, 1), AXIS_WIDTH);
        if plot.is_empty() {
            return;
        }
        let is_near = |&&(_, bytes): &&(&str, u64)| bytes / FARTHEST_LIMIT <= self.peak_bytes;
        let limits = || self.limits.iter().filter(is_near);
        let top = limits().map(|&(_, bytes)| bytes).fold(self.peak_bytes.max(1), u64::max);
        // In thousandths, since the widget multiplies them.
        let heights =
            self.columns(plot.width).into_iter().map(|bytes| (1e3 * share(bytes, top)) as u64);
        let heights: Vec<u64> = heights.collect();
        Sparkline::default().data(&heights).max(1000).style(self.style).render(plot, canvas.buffer);
        canvas.fill(Rect { x: axis.right() - 1, width: 1, ..axis }, "│", MUTED);
        let mut label = |y: u16, bytes: u64, style| {
            let text = format!("{:>1$} ┤", units::bytes(bytes), usize::from(AXIS_WIDTH) - 2);
            canvas.put(row(axis, y), Line::styled(text, style));
        };
        let row_of = |bytes| ((1.0 - share(bytes, top)) * f64::from(plot.height)) as u16;
        let row_of = |bytes| row_of(bytes).min(plot.height - 1);
        label(plot.height - 1, 0, MUTED);
        label(row_of(self.peak_bytes), self.peak_bytes, self.style);
        limits().for_each(|&(_, bytes)| label(row_of(bytes), bytes, BAD));
        for &(name, bytes) in limits() {
            let line = row(plot, row_of(bytes));
            for position in line.positions() {
                if canvas.buffer[position].symbol() == " " {
                    canvas.buffer[position].set_symbol("╌");
                }
            }
            if self.peak_bytes > bytes {
                canvas.style(Rect { height: row_of(bytes) + 1, ..plot }, BAD);
            }
            canvas.style(line, BAD);
            canvas.put(line, Span::styled(format!("{name} "), BAD));
        }
    }

    /// The most that was held during each of `width` equal spans of time.
    fn columns(&self, width: u16) -> Vec<u64> {
        let mut points = self.points.iter().peekable();
        let mut held = None;
        let column = |index: u16| {
            let end = self.seconds * f64::from(index + 1) / f64::from(width);
            let mut most = None;
            while let Some(point) =
                points.next_if(|point| point.seconds <= end || index + 1 == width)
            {
                (most, held) = (most.max(Some(point.bytes)), Some(point.bytes));
            }
            most.or(held).unwrap_or(0)
        };
        (0..width).map(column).collect()
    }
}

pub fn draw_time_axis(canvas: &mut Canvas, area: Rect, seconds: f64) {
    let axis = split_columns(inset(area, 1), AXIS_WIDTH).1;
    let time = |part: f64| units::seconds(seconds * part);
    canvas.put(axis, Line::styled("0", MUTED));
    canvas.put(axis, Line::styled(time(0.5), MUTED).centered());
    canvas.put(axis, Line::styled(time(1.0), MUTED).right_aligned());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_spike_shows_and_a_gap_holds_the_last_value() {
        let points = [(0.5, 1), (1.1, 90), (1.2, 2), (3.5, 7)].map(Point::from);
        let timeline =
            Timeline { points: &points, peak_bytes: 90, seconds: 4.0, limits: &[], style: MUTED };
        assert_eq!(timeline.columns(4), [1, 90, 2, 7]);
    }
}
