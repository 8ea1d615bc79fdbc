//! Counts with the CPU's own counter. The total is counted; its split by stack is sampled.

use nurl_wb_model::{ProfileBuilder, Unit, units};
use nurl_wb_process::Launch;
use perf_event::Builder;
use perf_event::events::{Event, Hardware};

use crate::sampler::{self, Sampler};
use crate::{Error, Program, Run};

/// A prime, so that the samples do not beat with a loop.
const INSTRUCTIONS_PER_SAMPLE: u64 = 2_000_003;

pub fn available() -> Result<(), String> {
    let probe = || {
        let mut counter = Builder::new().kind(Hardware::INSTRUCTIONS).build()?;
        counter.enable()?;
        counter.read()
    };
    match probe() {
        Ok(0) => {
            Err("the hardware counter is there but never counts, as in some virtual machines"
                .into())
        }
        Ok(_) => Ok(()),
        Err(error) => Err(sampler::explain(&error)),
    }
}

pub fn count(launch: Launch) -> Result<Run, Error> {
    count_event(launch, Hardware::INSTRUCTIONS, INSTRUCTIONS_PER_SAMPLE)
}

fn count_event(launch: Launch, event: impl Into<Event> + Clone, period: u64) -> Result<Run, Error> {
    let mut notes = Vec::new();
    let held = match (Launch { fixed_addresses: true, ..launch.clone() }).spawn_held() {
        Ok(held) => held,
        Err(_) => {
            notes.push("Address randomisation cannot be turned off here, so the count varies a little more.".into());
            launch.spawn_held()?
        }
    };
    let failed = |error| Error::Sampling(sampler::explain(&error));
    let mut total = sampler::following(event.clone(), held.pid()).build().map_err(failed)?;
    let sampler = Sampler::attach(event, period, held.pid()).map_err(failed)?;
    let mut run = sampler.run(held.release())?;
    let counted = total.read_count_and_time()?;
    if counted.time_running < counted.time_enabled {
        return Err(Error::Multiplexed(units::percent(counted.time_running, counted.time_enabled)));
    }
    let samples = spread(counted.count, &mut run.programs);
    notes.push(format!(
        "The total is counted. Its split by function is estimated from {}.",
        units::plural(samples, "sample")
    ));
    run.notes.extend(notes);
    Ok(run)
}

/// Shares `total` out in proportion to the samples, so that the weights add up to it. Returns their number.
fn spread(total: u64, programs: &mut [Program]) -> u64 {
    let samples: u64 = programs.iter().map(|program| program.profile.total()).sum();
    let share =
        |seen: u64| (u128::from(total) * u128::from(seen) / u128::from(samples.max(1))) as u64;
    let mut seen = 0;
    for (index, Program { profile, .. }) in programs.iter_mut().enumerate() {
        let mut tree = ProfileBuilder::new(Unit::Instructions);
        let frames: Vec<_> = profile.frames().iter().map(|frame| tree.intern(frame)).collect();
        for node in profile.nodes() {
            // Nodes are made in their old order, so they keep their ids.
            let id = tree.child(node.parent, frames[node.frame.index()]);
            tree.add(id, share(seen + node.weight) - share(seen), 0);
            seen += node.weight;
        }
        if samples == 0 && index == 0 {
            tree.add_stack(&[], total);
        }
        *profile = tree.finish();
    }
    samples
}

#[cfg(test)]
mod tests {
    use perf_event::events::Software;

    use super::*;

    /// Page faults stand in for instructions: the kernel counts and samples them on any machine.
    #[test]
    fn a_counted_total_is_shared_out_by_its_samples() {
        let scratch = nurl_wb_process::Scratch::new().unwrap();
        let source = "#include <sys/mman.h>
            static char *pages;
            #define TOUCH(name, count) void name(void) { for (int i = 0; i < count; i++) { *pages = 1; pages += 4096; } }
            TOUCH(few, 1000) TOUCH(many, 3000)
            int main(void) {
                pages = mmap(0, 4000 * 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
                madvise(pages, 4000 * 4096, MADV_NOHUGEPAGE);
                few(); many();
            }";
        std::fs::write(scratch.path().join("touch.c"), source).unwrap();
        assert!(
            Launch::shell("gcc touch.c -o touch").cwd(scratch.path()).run().unwrap().exit.success()
        );

        let run =
            count_event(Launch::new(scratch.path().join("touch")), Software::PAGE_FAULTS, 100)
                .unwrap();
        let profile = &run.programs[0].profile;
        assert!((4000..4200).contains(&profile.total()), "{}", profile.total());
        let own =
            |name| profile.functions().into_iter().find(|cost| cost.name == name).unwrap().own;
        assert!(
            own("few").abs_diff(1000) < 300 && own("many").abs_diff(3000) < 300,
            "{:?}",
            profile.functions()
        );
    }
}
