//! One file on the whole screen.

use std::cmp::Reverse;
use std::sync::Arc;

use nurl_wb_model::coverage::Coverage;
use nurl_wb_model::report::Topic;
use ratatui::layout::Rect;

use super::{Context, Reply, View, preview_below};
use crate::canvas::Canvas;
use crate::data::{Layer, Lookup, Place, coverage_in};
use crate::export::{self, Export};
use crate::job::Mode;
use crate::keys::{Action, Binding};
use crate::search::Direction;
use crate::widgets::listing::{Listing, covered_file};

const SIDEWAYS_STEP: usize = 8;

pub struct Source {
    place: Place,
    listing: Listing,
    /// That of the results that the layer is from.
    version: u64,
}

impl Source {
    pub fn new(place: Place, cx: &Context) -> Self {
        Source { listing: Listing::at(place.line), place, version: cx.subject.results.version }
    }

    fn go(&mut self, line: u32) {
        self.place.line = line;
        self.listing.list.jump(line.saturating_sub(1) as usize);
    }

    /// Where `n` stops without a search: at gaps, at the costliest lines, or at notes.
    fn next_stop(&mut self, direction: Direction, cx: &Context) -> Reply {
        let (path, here) = (self.place.path.clone(), self.place.line);
        let stops: Vec<u32> = match self.place.layer.clone() {
            Layer::Coverage(measured) => {
                let gap =
                    coverage_in(&measured).and_then(|all| next_gap(all, &self.place, direction));
                let Some((path, line)) = gap else {
                    return Reply::Say("Every line and branch ran".into());
                };
                self.place.path = path;
                self.go(line);
                return Reply::Done;
            }
            Layer::Cost(weights) => {
                let lines =
                    weights.lines(cx.workers).and_then(|lines| lines.by_file.of_file(&path));
                let mut lines: Vec<_> = lines.into_iter().flatten().collect();
                lines.sort_unstable_by_key(|&(&line, weight)| (Reverse(weight.total), line));
                lines.into_iter().map(|(&line, _)| line).collect()
            }
            Layer::Plain => {
                let notes = cx.digest().and_then(|digest| digest.notes.get(&path));
                notes.into_iter().flat_map(|notes| notes.keys().copied()).collect()
            }
        };
        let next = match stops.iter().position(|&line| line == here) {
            Some(at) => direction.positions(at, stops.len()).next().map(|next| stops[next]),
            None => stops.first().copied(),
        };
        next.map_or(Reply::Say("Nothing is marked in this file".into()), |line| {
            self.go(line);
            Reply::Done
        })
    }
}

/// It goes on into the next file, and round.
fn next_gap(coverage: &Coverage, from: &Place, direction: Direction) -> Option<(String, u32)> {
    let (at, current) = covered_file(coverage, &from.path)?;
    let backward = direction == Direction::Backward;
    let nearby = match backward {
        true => current.gap_starts().take_while(|&line| line < from.line).last(),
        false => current.gap_starts().find(|&line| line > from.line),
    };
    let mut others =
        direction.positions(at, coverage.files.len()).map(|index| &coverage.files[index]);
    let (file, line) = nearby.map(|line| (current, line)).or_else(|| {
        others.find_map(|file| {
            let line = if backward { file.gap_starts().last() } else { file.gap_starts().next() };
            Some((file, line?))
        })
    })?;
    Some((coverage.source_path(file), line))
}

impl View for Source {
    fn update(&mut self, cx: &Context) {
        let results = &cx.subject.results;
        if std::mem::replace(&mut self.version, results.version) != results.version {
            self.place.layer = match &self.place.layer {
                Layer::Plain => Layer::Plain,
                Layer::Coverage(_) => results.coverage_layer(),
                Layer::Cost(weights) => results.cost_layer(&[weights.metric]),
            };
        }
    }

    fn keys(&self, _: &Context) -> Vec<Binding> {
        let next = match self.place.layer {
            Layer::Coverage(_) => Binding::next("Next gap, previous gap").hint("gap"),
            Layer::Cost(_) => Binding::next("Next costliest line, previous").hint("hot line"),
            Layer::Plain => Binding::next("Go to the next marked line"),
        };
        vec![
            Binding::new("Esc", Action::Back, "Close the source").hint("back"),
            next,
            Binding::new("p", Action::Metric(None), "Next measurement beside it").hint("overlay"),
            Binding::sideways("Scroll sideways"),
        ]
    }

    fn act(&mut self, action: Action, cx: &Context) -> Reply {
        let text = match cx.text(&self.place.path) {
            Lookup::Found(text) => Some(text),
            Lookup::Reading | Lookup::Missing => None,
        };
        match (action, cx.query, text) {
            (Action::Move(motion), _, Some(text)) => {
                self.listing.list.apply(motion, text.file.line_count() as usize);
                self.place.line = self.listing.list.selected as u32 + 1;
            }
            (Action::Left, ..) => {
                self.listing.shift = self.listing.shift.saturating_sub(SIDEWAYS_STEP)
            }
            (Action::Right, ..) => self.listing.shift += SIDEWAYS_STEP,
            (Action::Find(direction), Some(query), Some(text)) => {
                let Some(line) = text.find(query, self.place.line, direction) else {
                    return Reply::Pass;
                };
                self.go(line);
            }
            (Action::Find(direction), None, _) => return self.next_stop(direction, cx),
            (Action::Metric(_), ..) => {
                let results = &cx.subject.results;
                let mut layers: Vec<Layer> =
                    results.profiles().into_iter().map(Layer::Cost).collect();
                layers.insert(0, results.coverage_layer());
                let at = layers.iter().position(|layer| match (layer, &self.place.layer) {
                    (Layer::Cost(one), Layer::Cost(other)) => one.metric == other.metric,
                    (one, other) => std::mem::discriminant(one) == std::mem::discriminant(other),
                });
                self.place.layer = layers.swap_remove(at.map_or(0, |at| (at + 1) % layers.len()));
            }
            (Action::Open, ..) => {}
            _ => return Reply::Pass,
        }
        Reply::Done
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect, cx: &Context) {
        self.listing.draw(canvas, area, &self.place, true, cx);
    }

    fn place(&self, _: &Context) -> Option<Place> {
        Some(self.place.clone())
    }

    fn mode(&self, _: &Context) -> Mode {
        match &self.place.layer {
            Layer::Plain => Mode::Everything,
            Layer::Coverage(_) => Mode::One(Topic::Coverage),
            Layer::Cost(weights) => weights.metric.mode(),
        }
    }

    fn exports(&self, cx: &Context) -> Vec<Export> {
        match &self.place.layer {
            Layer::Plain => Vec::new(),
            Layer::Coverage(measured) => export::of_coverage(measured, cx.subject),
            Layer::Cost(weights) => {
                export::of_measurements(vec![Arc::clone(&weights.measurement)], cx.subject)
            }
        }
    }

    fn split(&self, area: Rect, _: &Context) -> (Rect, Rect) {
        preview_below(area, false)
    }
}
