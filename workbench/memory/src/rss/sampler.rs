//! Reads resident memory from `/proc` while a program runs.

use std::collections::BTreeMap;
use std::fs;
use std::time::{Duration, Instant};

use nurl_wb_model::memory::Point;
use nurl_wb_process::{Launch, LaunchError};

use super::{Samples, Watched};
use crate::timeline::Recorder;

const SHORTEST_INTERVAL: Duration = Duration::from_millis(1);
const LONGEST_INTERVAL: Duration = Duration::from_millis(10);
/// Sampling rests this many times as long as it works.
const REST: u32 = 20;

#[derive(Clone, Copy, Debug, Default)]
pub struct Watch {
    /// Kills the run once a process, or all of them together, hold more than this.
    pub limit_bytes: Option<u64>,
    /// Also measures what the processes hold together.
    pub together: bool,
}

/// Runs the program to its end.
pub fn watch(launch: &Launch, options: Watch) -> Result<Watched, LaunchError> {
    let running = launch.spawn()?;
    let (started, clock) = (read_clock(libc::CLOCK_MONOTONIC), Instant::now());
    let (mut processes, mut together) = (BTreeMap::<u32, Samples>::new(), Recorder::default());
    let limit = options.limit_bytes.unwrap_or(u64::MAX);
    let mut interval = SHORTEST_INTERVAL;
    let mut next_sum = Duration::ZERO;
    while !running.ends_within(interval) {
        let (now, worked) = (clock.elapsed(), cpu_time());
        let point = |bytes| Point { seconds: now.as_secs_f64(), bytes };
        let statuses: Vec<Status> =
            running.processes().into_iter().filter_map(Status::read).collect();
        let mut most = 0;
        for status in &statuses {
            let samples = processes.entry(status.pid).or_default();
            // A peak that has risen was reached since the last sample, however briefly.
            samples.timeline.add(point(if status.peak > samples.peak {
                status.peak
            } else {
                status.rss
            }));
            samples.peak = status.peak;
            most = most.max(status.peak);
        }
        let cost = cpu_time() - worked;
        interval = match options.limit_bytes {
            Some(_) => SHORTEST_INTERVAL.max(cost * 4),
            None => (now / 100).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL).max(cost * REST),
        };

        let may_be_over = statuses.iter().map(|status| status.rss).sum::<u64>() > limit;
        if may_be_over || (options.together && now >= next_sum) {
            if statuses.len() > 1 {
                let sum = proportional_sum(&statuses);
                together.add(point(sum));
                most = most.max(sum);
                let cost = cpu_time() - worked;
                next_sum = now + cost * REST;
                interval = interval.max(cost);
            } else if !together.points().is_empty() {
                together.add(point(statuses.first().map_or(0, |status| status.rss)));
            }
        }
        if most > limit {
            running.stop();
            break;
        }
    }
    Ok(Watched { finished: running.wait()?, started, processes, together })
}

struct Status {
    pid: u32,
    parent: u64,
    virtual_size: u64,
    rss: u64,
    peak: u64,
}

impl Status {
    /// `None` once the process has ended.
    fn read(pid: u32) -> Option<Self> {
        let text = fs::read(format!("/proc/{pid}/status")).ok()?;
        let text = String::from_utf8_lossy(&text);
        Some(Status {
            pid,
            parent: field(&text, "PPid:")?,
            virtual_size: field(&text, "VmSize:")?,
            rss: field(&text, "VmRSS:")? * 1024,
            peak: field(&text, "VmHWM:")? * 1024,
        })
    }

    /// A child of `vfork` has its parent's memory until it calls `exec`.
    fn is_vfork_of(&self, other: &Status) -> bool {
        self.parent == u64::from(other.pid)
            && (self.virtual_size, self.rss) == (other.virtual_size, other.rss)
    }
}

fn field(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}

/// What the processes hold together, with each shared page counted once.
fn proportional_sum(statuses: &[Status]) -> u64 {
    let proportional = |status: &Status| {
        field(&fs::read_to_string(format!("/proc/{}/smaps_rollup", status.pid)).ok()?, "Pss:")
    };
    let own =
        statuses.iter().filter(|status| !statuses.iter().any(|other| status.is_vfork_of(other)));
    let sum = || own.clone().filter_map(proportional).sum::<u64>() * 1024;
    // A process that ends in mid-pass hands its share to those that are read after it.
    sum().min(sum())
}

/// Unlike the time that passes, it does not grow with the machine's load.
fn cpu_time() -> Duration {
    Duration::from_nanos(read_clock(libc::CLOCK_THREAD_CPUTIME_ID))
}

/// In ns.
fn read_clock(clock: libc::clockid_t) -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is a place for the result.
    unsafe { libc::clock_gettime(clock, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}
