//! Samples a program's stacks through `perf_event_open`, with no privileges and no frame pointers.
//!
//! The kernel copies the registers and the top of the stack, and we unwind them by the binaries'
//! call frame information.

mod records;
mod ring;
mod stacks;

use std::io;
use std::sync::mpsc;
use std::time::Duration;

use nurl_wb_model::units;
use nurl_wb_process::{Launch, Running};
use perf_event::Builder;
use perf_event::events::{Event, Software};

use self::records::Record;
use self::ring::Ring;
use self::stacks::Stacks;
use crate::{Error, Run};

/// For all CPUs together; halved until the limit on locked memory allows it.
const BUFFER_BYTES: usize = 64 << 20;
const LARGEST_RING: usize = 8 << 20;
const SMALLEST_RING: usize = 128 << 10;
/// The smallest ring holds three samples.
const DRAIN_INTERVAL: Duration = Duration::from_millis(2);

pub fn sampling_available() -> Result<(), String> {
    Builder::new().kind(Software::CPU_CLOCK).build().map(drop).map_err(|error| explain(&error))
}

/// Runs the program once, sampling each thread `frequency` times in a second of its user-space CPU time.
pub fn record(launch: Launch, frequency: u32) -> Result<Run, Error> {
    let held = launch.spawn_held()?;
    let nanoseconds = 1_000_000_000 / u64::from(frequency.max(1));
    let sampler = Sampler::attach(Software::CPU_CLOCK, nanoseconds, held.pid())
        .map_err(|error| Error::Sampling(explain(&error)))?;
    sampler.run(held.release())
}

/// Why `perf_event_open` failed, and what to do about it.
pub(crate) fn explain(error: &io::Error) -> String {
    let paranoia = std::fs::read_to_string("/proc/sys/kernel/perf_event_paranoid")
        .ok()
        .and_then(|level| level.trim().parse::<i32>().ok());
    match (error.raw_os_error(), paranoia) {
        (Some(libc::EACCES | libc::EPERM), Some(level @ 3..)) => {
            format!(
                "kernel.perf_event_paranoid is {level}; run `sudo sysctl kernel.perf_event_paranoid=2`"
            )
        }
        (Some(libc::EACCES | libc::EPERM), _) => {
            "perf_event_open is forbidden; in Docker, add `--cap-add PERFMON`".into()
        }
        (Some(libc::ENOENT | libc::EOPNOTSUPP | libc::ENODEV), _) => {
            "this CPU or virtual machine has no hardware counters".into()
        }
        (Some(libc::ENOSYS), _) => "this kernel has no perf_event_open".into(),
        _ => error.to_string(),
    }
}

/// An event for a held process and all that it starts, from its `exec` on, in user space only.
pub(crate) fn following<'a>(event: impl Into<Event>, pid: u32) -> Builder<'a> {
    let mut builder = Builder::new().kind(event).observe_pid(pid as libc::pid_t);
    builder.inherit(true).enable_on_exec(true);
    builder
}

pub(crate) struct Sampler(Vec<Ring>);

impl Sampler {
    /// An event that children inherit can have a ring only if it is bound to one CPU.
    pub fn attach(event: impl Into<Event> + Clone, period: u64, pid: u32) -> io::Result<Self> {
        let cpus = online_cpus()?;
        let mut bytes =
            (BUFFER_BYTES / cpus.len().next_power_of_two()).clamp(SMALLEST_RING, LARGEST_RING);
        loop {
            let open = |&cpu: &usize| {
                let mut builder = following(event.clone(), pid).one_cpu(cpu);
                records::request(builder.sample_period(period));
                builder.build()
            };
            let counters = cpus.iter().map(open).collect::<io::Result<Vec<_>>>()?;
            match counters.into_iter().map(|counter| Ring::map(counter, bytes)).collect() {
                Ok(rings) => return Ok(Sampler(rings)),
                Err(_) if bytes > SMALLEST_RING => bytes /= 2,
                Err(error) => {
                    return Err(io::Error::other(format!(
                        "cannot lock memory for samples ({error}); raise `ulimit -l`"
                    )));
                }
            }
        }
    }

    /// One thread only empties the rings, so that no sample is lost while the other reads a binary.
    pub fn run(mut self, running: Running) -> Result<Run, Error> {
        let (sender, rounds) = mpsc::sync_channel::<Vec<Record>>(4096);
        std::thread::scope(|scope| {
            let unwinder = scope.spawn(move || {
                let mut stacks = Stacks::new();
                let mut waiting: Vec<Record> = Vec::new();
                for round in rounds {
                    // Every ring has been read since the earlier rounds, so nothing older can still come.
                    let settled = waiting.last().map_or(0, |record| record.time);
                    waiting.extend(round);
                    waiting.sort_by_key(|record| record.time);
                    let ready = waiting.partition_point(|record| record.time <= settled);
                    waiting.drain(..ready).for_each(|record| stacks.add(record));
                }
                waiting.into_iter().for_each(|record| stacks.add(record));
                stacks.finish()
            });
            loop {
                let ended = running.ends_within(DRAIN_INTERVAL);
                let mut round = Vec::new();
                self.0
                    .iter_mut()
                    .for_each(|ring| ring.drain(|bytes| round.extend(Record::parse(bytes))));
                if !round.is_empty() && sender.send(round).is_err() || ended {
                    break;
                }
            }
            drop(sender);
            let (programs, lost) =
                unwinder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            let lost = (lost > 0).then(|| {
                format!(
                    "The kernel dropped {}; a lower frequency would avoid that.",
                    units::plural(lost, "sample")
                )
            });
            Ok(Run { finished: running.wait()?, programs, notes: Vec::from_iter(lost) })
        })
    }
}

/// From a list such as `0-3,6`.
fn online_cpus() -> io::Result<Vec<usize>> {
    let list = std::fs::read_to_string("/sys/devices/system/cpu/online")?;
    let span = |span: &str| {
        let (first, last) = span.split_once('-').unwrap_or((span, span));
        Some(first.parse().ok()?..=last.parse().ok()?)
    };
    Ok(list.trim().split(',').filter_map(span).flatten().collect())
}
