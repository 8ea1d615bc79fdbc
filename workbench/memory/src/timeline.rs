//! Keeps timelines short without losing their peaks.

use nurl_wb_model::memory::{Point, Timeline};

const MOST_POINTS: usize = 512;

/// Takes any number of points in order, and keeps the highest of each stretch of time.
#[derive(Default)]
pub struct Recorder {
    points: Timeline,
    stretch_seconds: f64,
}

impl Recorder {
    pub fn add(&mut self, point: Point) {
        let stretch = |point: &Point| (point.seconds / self.stretch_seconds).floor();
        match self.points.last_mut() {
            Some(last) if self.stretch_seconds > 0.0 && stretch(last) == stretch(&point) => {
                last.bytes = last.bytes.max(point.bytes);
            }
            _ => self.points.push(point),
        }
        if self.points.len() > MOST_POINTS {
            self.stretch_seconds =
                (point.seconds - self.points[0].seconds) * 2.0 / MOST_POINTS as f64;
            std::mem::take(&mut self.points).into_iter().for_each(|point| self.add(point));
        }
    }

    pub fn points(&self) -> &[Point] {
        &self.points
    }
}

/// The largest of several timelines at each moment. Each holds its value until its next point.
pub fn envelope(mut timelines: Vec<Timeline>) -> Timeline {
    timelines.retain(|timeline| !timeline.is_empty());
    if timelines.len() <= 1 {
        return timelines.pop().unwrap_or_default();
    }
    let end =
        timelines.iter().flatten().map(|point| point.seconds).fold(f64::MIN_POSITIVE, f64::max);
    let slot = |point: &Point| (point.seconds / end * (MOST_POINTS - 1) as f64) as usize;
    let mut most = [0; MOST_POINTS];
    for timeline in &timelines {
        for (index, point) in timeline.iter().enumerate() {
            let until = timeline.get(index + 1).map_or(0, slot).max(slot(point) + 1);
            most[slot(point)..until].iter_mut().for_each(|bytes| *bytes = point.bytes.max(*bytes));
        }
    }
    let at =
        |(index, bytes)| Point { seconds: end * index as f64 / (MOST_POINTS - 1) as f64, bytes };
    most.into_iter().enumerate().map(at).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timeline(points: &[(f64, u64)]) -> Timeline {
        points.iter().map(|&(seconds, bytes)| Point { seconds, bytes }).collect()
    }

    #[test]
    fn a_long_recording_stays_short_and_keeps_its_spike() {
        let mut recorder = Recorder::default();
        for tick in 0..100_000 {
            recorder
                .add(Point { seconds: f64::from(tick), bytes: if tick == 777 { 9 } else { 1 } });
        }
        assert!((MOST_POINTS / 2..=MOST_POINTS).contains(&recorder.points().len()));
        let spikes: Vec<_> = recorder.points().iter().filter(|point| point.bytes == 9).collect();
        assert!(matches!(spikes[..], [spike] if spike.seconds <= 777.0));
    }

    #[test]
    fn an_envelope_follows_whichever_process_is_largest() {
        let parent = timeline(&[(0.0, 2), (10.0, 2)]);
        let child = timeline(&[(4.0, 7), (6.0, 7)]);
        let mut steps: Vec<u64> =
            envelope(vec![parent, child]).iter().map(|point| point.bytes).collect();
        steps.dedup();
        assert_eq!(steps, [2, 7, 2]);
    }
}
