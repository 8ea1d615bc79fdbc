//! Resident memory: its peak, and its course over time.

mod sampler;

use std::collections::BTreeMap;

use nurl_wb_model::memory::{Point, ProgramPeak, Rss, Timeline, Unmeasured};
use nurl_wb_process::{Exit, Finished};
pub use sampler::{Watch, watch};

use crate::layout::{Header, Tick, flags};
use crate::record::Record;
use crate::timeline::{Recorder, envelope};
use crate::{Process, Session};

pub struct Watched {
    pub finished: Finished,
    /// On the monotonic clock, in ns.
    started: u64,
    processes: BTreeMap<u32, Samples>,
    together: Recorder,
}

#[derive(Default)]
struct Samples {
    timeline: Recorder,
    peak: u64,
}

impl Watched {
    pub fn hit_limit(&self) -> bool {
        self.finished.exit == Exit::Stopped
    }

    /// Of the whole run, where nothing was preloaded.
    pub fn rss(&self) -> Rss {
        let timelines = self.processes.values().map(|samples| samples.timeline.points().to_vec());
        let together = self.together.points();
        Rss {
            together_peak_bytes: together.iter().map(|point| point.bytes).max(),
            together_timeline: together.to_vec(),
            ..self.with_peak(self.finished.usage.peak_rss_bytes, timelines.collect())
        }
    }

    /// Of a whole run with the library in it, less what the library took.
    pub fn rss_without_library(&self, processes: &[Process]) -> Rss {
        let records = || processes.iter().filter_map(|process| process.record.as_ref());
        let footprint = records().map(|record| record.header.footprint).max().unwrap_or(0);
        let from_outside = self.finished.usage.peak_rss_bytes.saturating_sub(footprint);
        let peak = records().map(|record| record.header.peak_rss).fold(from_outside, u64::max);
        let by_pid: BTreeMap<u32, &Record> =
            records().map(|record| (record.header.pid as u32, record)).collect();
        let timelines =
            self.processes.keys().map(|&pid| self.own_timeline(pid, by_pid.get(&pid).copied()));
        self.with_peak(peak, timelines.collect())
    }

    /// Of just these processes.
    pub fn rss_of(&self, processes: &[Process], session: &Session) -> Result<Rss, Unmeasured> {
        let mut peaks = BTreeMap::<String, u64>::new();
        let mut timelines = Vec::new();
        for process in processes {
            let record = process.record(session)?;
            // After an `exec`, the samples of this id are another program's.
            let timeline = if process.replaced {
                Vec::new()
            } else {
                self.own_timeline(process.pid, Some(record))
            };
            // One that was killed has only its samples to show.
            let sampled = timeline.iter().filter(|_| !process.has(flags::ENDED));
            let peak = peaks.entry(process.name()).or_default();
            *peak =
                sampled.map(|point| point.bytes).fold(record.header.peak_rss.max(*peak), u64::max);
            timelines.push(timeline);
        }
        let mut programs: Vec<_> = peaks
            .into_iter()
            .map(|(executable, peak_rss_bytes)| ProgramPeak { executable, peak_rss_bytes })
            .collect();
        programs.sort_by_key(|program| std::cmp::Reverse(program.peak_rss_bytes));
        let peak = programs.first().map_or(0, |program| program.peak_rss_bytes);
        Ok(Rss { programs, ..self.with_peak(peak, timelines) })
    }

    /// The heap of the largest of these processes, over time.
    pub(crate) fn heap_timeline(&self, records: &[&Record]) -> Timeline {
        let of_process = |record: &&Record| {
            let mut points = Timeline::new();
            for (seconds, tick) in self.ticks(&record.header) {
                // The heap stayed as it was until this tick.
                points.extend(points.last().map(|&held| Point { seconds, ..held }));
                points
                    .extend([tick.most_heap, tick.last_heap].map(|bytes| Point { seconds, bytes }));
                points.dedup();
            }
            let samples = self.processes.get(&(record.header.pid as u32));
            let last_seen = samples.and_then(|samples| samples.timeline.points().last());
            if let Some((&last, seen)) =
                points.last().zip(last_seen).filter(|(last, seen)| last.seconds < seen.seconds)
            {
                points.push(Point { seconds: seen.seconds, ..last });
            }
            points
        };
        envelope(records.iter().map(of_process).collect())
    }

    /// The ticks in which something was recorded, with their times in this run.
    fn ticks<'a>(&self, header: &'a Header) -> impl Iterator<Item = (f64, &'a Tick)> + use<'a> {
        let start = header.started.saturating_sub(self.started) as f64;
        let timed = (0u64..)
            .map(move |index| (start + (index << header.tick_shift) as f64) / 1e9)
            .zip(&header.ticks);
        timed.filter(|(_, tick)| tick.footprint != 0)
    }

    fn own_timeline(&self, pid: u32, record: Option<&Record>) -> Timeline {
        let mut ticks = record.into_iter().flat_map(|record| self.ticks(&record.header)).peekable();
        let mut footprint = 0;
        let samples = self.processes.get(&pid).map_or(&[][..], |samples| samples.timeline.points());
        let without_library = |point: &Point| {
            while let Some((_, tick)) = ticks.next_if(|&(seconds, _)| seconds <= point.seconds) {
                footprint = tick.footprint;
            }
            Point { bytes: point.bytes.saturating_sub(footprint), ..*point }
        };
        samples.iter().map(without_library).collect()
    }

    fn with_peak(&self, peak_rss_bytes: u64, timelines: Vec<Timeline>) -> Rss {
        let seconds = self.finished.usage.wall.as_secs_f64();
        let is_one_process = timelines.len() <= 1;
        let mut rss_timeline = vec![Point { seconds: 0.0, bytes: 0 }];
        rss_timeline.extend(envelope(timelines));
        rss_timeline.iter_mut().for_each(|point| point.bytes = point.bytes.min(peak_rss_bytes));
        // Any earlier peak would have shown in the sample after it.
        if is_one_process && let Some(&last) = rss_timeline.last() {
            let seen = rss_timeline.iter().any(|point| point.bytes >= peak_rss_bytes / 20 * 19);
            let bytes = if seen { last.bytes } else { peak_rss_bytes };
            rss_timeline.push(Point { seconds: seconds.max(last.seconds), bytes });
        }
        Rss { peak_rss_bytes, seconds, rss_timeline, ..Rss::default() }
    }
}
