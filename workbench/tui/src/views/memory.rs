//! Resident memory and the heap over time, and the lines that held it.

use std::sync::Arc;

use nurl_wb_model::memory::{Bound, Heap, MemLimits, Rss, Site};
use nurl_wb_model::report::Topic;
use nurl_wb_model::{Measurement, units};
use nurl_wb_reports::memory::heap;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Context, Reply, TALL, View, chosen, draw_absence};
use crate::canvas::{Canvas, below, inset, marked, row, split_bottom, split_rows, tail};
use crate::data::{Metric, Place};
use crate::export::{self, Export};
use crate::job::Mode;
use crate::keys::{Action, Binding};
use crate::theme::{BAD, GOOD, HEAP, MUTED, PLACE, RESIDENT, WARN};
use crate::widgets::list::{Focus, List};
use crate::widgets::table::{Column, Table};
use crate::widgets::timeline::{Timeline, draw_time_axis};

const MODE: Mode = Mode::One(Topic::Mem);
const RANKINGS: [&str; 3] = ["Held at the peak", "Allocations", "Short-lived"];

#[derive(Default)]
pub struct MemoryView {
    measured: Option<Arc<Measurement>>,
    ranking: usize,
    list: List,
}

impl MemoryView {
    fn heap(&self) -> Option<&Heap> {
        Metric::heap(self.measured.as_ref()?)
    }

    /// Each with its figure and its share.
    fn sites(&self) -> Vec<(&Site, String, String)> {
        let Some(heap) = self.heap() else { return Vec::new() };
        let heap::Ranking { rows, unit, total, .. } = heap::View::ALL[self.ranking].ranking(heap);
        let row = |(site, figure)| (site, unit.show(figure), units::percent(figure, total));
        rows.into_iter().map(row).collect()
    }

    fn draw_sites(&mut self, canvas: &mut Canvas, area: Rect, cx: &Context) {
        canvas.fill(row(area, 0), "─", MUTED);
        canvas.choices(inset(area, 1), &RANKINGS, self.ranking, Action::Layout);
        let columns = [
            Column::figure("", 10),
            Column::figure("", 6),
            Column::stretch("", 2),
            Column::stretch("", 2),
            Column::stretch("", 5).from(110),
        ];
        let (table, sites, mut list) = (Table::new(area, columns), self.sites(), self.list);
        list.draw(canvas, below(area, 1), sites.len(), Focus::ONLY, |canvas, cells, index| {
            let (Site { frame, .. }, figure, share) = &sites[index];
            let place = frame.location().map(|place| tail(&cx.short(place), table.widths[3]));
            let texts = [
                figure.as_str().into(),
                Line::styled(share, MUTED),
                marked(Span::raw(&frame.function), cx.query),
                Line::styled(place.unwrap_or_default(), PLACE),
                frame.location().map(|place| cx.excerpt(place)).unwrap_or_default(),
            ];
            table.row(canvas, cells, texts);
        });
        self.list = list;
    }
}

/// The budget of `nurl-wb.toml` as it is now, or else that of the run.
fn limits(cx: &Context) -> MemLimits {
    let gate = cx.subject.results.newest_first().find_map(|measured| match measured {
        Measurement::MemGate(gate) => Some(gate.limits),
        _ => None,
    });
    let gate = gate.unwrap_or_default();
    MemLimits { budget_bytes: cx.subject.budget_bytes.or(gate.budget_bytes), ..gate }
}

fn draw_rss(canvas: &mut Canvas, area: Rect, rss: &Rss, cx: &Context) {
    let together = rss.together_peak_bytes.filter(|&together| together > rss.peak_rss_bytes);
    let (what, points, peak) = match together {
        Some(peak) => ("Resident in all processes", &rss.together_timeline, peak),
        None => ("Resident", &rss.rss_timeline, rss.peak_rss_bytes),
    };
    let bounds: Vec<Bound> = limits(cx).bounds(rss).collect();
    let limits: Vec<_> = bounds.iter().map(|bound| (bound.name, bound.most_bytes)).collect();
    let verdict = match bounds.iter().min_by_key(|bound| (!bound.is_broken(), bound.most_bytes)) {
        Some(bound) if bound.is_broken() => Line::styled(format!("✗ {bound}"), BAD),
        Some(bound) => Line::styled(format!("✓ {bound}"), GOOD),
        None => Line::styled("no budget is set", MUTED),
    };
    let body = canvas.pane(area, format!("{what}: peak {}", units::bytes(peak)), verdict);
    let seconds = rss.seconds;
    Timeline { points, peak_bytes: peak, seconds, limits: &limits, style: RESIDENT }
        .draw(canvas, body);
}

fn draw_heap(canvas: &mut Canvas, area: Rect, heap: &Heap, seconds: f64) {
    let (count, bytes) =
        (units::plural(heap.allocations, "allocation"), units::bytes(heap.allocated_bytes));
    let remark = Line::styled(format!("{count}, {bytes} in all"), MUTED);
    let (points, peak_bytes) = (&heap.heap_timeline, heap.peak_heap_bytes);
    let body = canvas.pane(area, format!("Heap: peak {}", units::bytes(peak_bytes)), remark);
    Timeline { points, peak_bytes, seconds, limits: &[], style: HEAP }.draw(canvas, body);
}

impl View for MemoryView {
    fn update(&mut self, cx: &Context) {
        self.measured = cx.subject.results.get(MODE).map(|part| part.measurement.clone());
    }

    fn keys(&self, _: &Context) -> Vec<Binding> {
        let ranking = Binding::new("v", Action::Layout(None), "Next ranking of the lines");
        let keys = [Binding::source().hint("source"), ranking.hint("ranking")];
        keys.into_iter().filter(|_| self.heap().is_some()).collect()
    }

    fn act(&mut self, action: Action, cx: &Context) -> Reply {
        let names: Vec<_> =
            self.sites().iter().map(|(site, ..)| site.frame.function.clone()).collect();
        match (action, cx.query) {
            (Action::Move(motion), _) => self.list.apply(motion, names.len()),
            (Action::Layout(asked), _) => {
                (self.ranking, self.list) =
                    (chosen(asked, self.ranking, RANKINGS.len()), List::default());
            }
            (Action::Find(direction), Some(query)) => {
                let matches = |index: usize| query.matches(&names[index]);
                return Reply::done_if(self.list.find(direction, names.len(), matches));
            }
            _ => return Reply::Pass,
        }
        Reply::Done
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect, cx: &Context) {
        let measured = self.measured.clone();
        let (rss, caveat) = match measured.as_deref() {
            Some(Measurement::Mem(mem)) => {
                (&mem.rss, mem.failure.clone().or(mem.unmeasured.first().map(ToString::to_string)))
            }
            Some(Measurement::MemGate(gate)) => (&gate.rss, gate.failure.clone()),
            _ => return draw_absence(canvas, area, "Memory has not been measured", &[MODE], cx),
        };
        let caveat =
            caveat.map(|caveat| format!("▲ {}", caveat.lines().next().unwrap_or_default()));
        let (area, foot) = split_bottom(area, caveat.is_some().into());
        canvas.put(inset(foot, 1), Span::styled(caveat.unwrap_or_default(), WARN));
        let heap = measured.as_deref().and_then(Metric::heap);
        let (charts, sites) = split_bottom(area, if heap.is_some() { area.height / 3 } else { 0 });
        let (charts, axis) = split_bottom(charts, 1);
        let seconds = rss.seconds;
        let (upper, lower) =
            split_rows(charts, charts.height.div_ceil(if heap.is_some() { 2 } else { 1 }));
        draw_rss(canvas, upper, rss, cx);
        draw_time_axis(canvas, axis, seconds);
        if let Some(heap) = heap {
            // A gate's heap is that of a second run, which may be longer.
            let last = heap.heap_timeline.last().map_or(0.0, |point| point.seconds);
            draw_heap(canvas, lower, heap, seconds.max(last));
            self.draw_sites(canvas, sites, cx);
        }
    }

    fn place(&self, cx: &Context) -> Option<Place> {
        let place = self.sites().get(self.list.selected)?.0.frame.location()?;
        Some(
            cx.subject.results.cost_layer(&[Metric::Heap(heap::View::ALL[self.ranking])]).at(place),
        )
    }

    fn mode(&self, _: &Context) -> Mode {
        MODE
    }

    fn exports(&self, cx: &Context) -> Vec<Export> {
        export::of_measurements(self.measured.iter().cloned().collect(), cx.subject)
    }

    fn split(&self, area: Rect, _: &Context) -> (Rect, Rect) {
        let is_tall = area.height >= TALL + 10 && !self.sites().is_empty();
        split_bottom(area, if is_tall { area.height / 4 } else { 0 })
    }
}
