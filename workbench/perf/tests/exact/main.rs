//! The exact counter against a single-stepper, against arithmetic, and against native runs.

#![cfg(target_arch = "x86_64")]

mod stepper;

use std::collections::{BTreeMap, BTreeSet};

use nurl_wb_model::perf::Counter;
use nurl_wb_model::profile::FunctionCost;
use nurl_wb_model::{Frame, Profile, Unit};
use nurl_wb_perf::{Error, Run};
use nurl_wb_process::{Exit, Launch, Scratch, find_program};

struct Built(Scratch);

impl Built {
    /// `command` makes `a.out` from the sources in `$P`.
    fn by(command: &str) -> Self {
        let scratch = Scratch::new().unwrap();
        let programs = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs");
        let built = Launch::shell(command).env("P", programs).cwd(scratch.path()).run().unwrap();
        assert!(built.exit.success(), "{}", built.stderr.text());
        Built(scratch)
    }

    fn processes(flags: &str) -> Self {
        Built::by(&format!(r#"gcc -w -O1 {flags} "$P/processes.c" -pthread -ldl"#))
    }

    /// With no environment, which keeps the stepper's work small.
    fn launch(&self) -> Launch {
        let launch = Launch::new(self.0.path().join("a.out")).cwd(self.0.path());
        std::env::vars_os().fold(launch, |launch, (name, _)| launch.env_remove(name))
    }
}

fn count(launch: &Launch) -> Run {
    nurl_wb_perf::count(Counter::Exact, launch.clone()).unwrap()
}

fn profile(run: Run) -> Profile {
    nurl_wb_perf::merge(Unit::Instructions, run.programs)
}

fn cost(profile: &Profile, name: &str) -> FunctionCost {
    profile.functions().into_iter().find(|cost| cost.name == name).unwrap()
}

#[track_caller]
fn count_as_native(launch: &Launch) -> Run {
    let (native, run) = (launch.run().unwrap(), count(launch));
    assert_eq!(run.finished.stdout.text(), native.stdout.text(), "{}", run.finished.stderr.text());
    assert_eq!(run.finished.exit, native.exit);
    run
}

/// A stack's functions in the order of their first frames, then its innermost function and line.
/// This loses nothing of a stack without recursion, and of one with it only what folding may.
fn identity(outermost_first: Vec<Frame>) -> String {
    let name = |frame: &Frame| {
        let unnamed = frame.function.starts_with('[') || frame.function.contains("+0x");
        if unnamed { Frame::UNKNOWN_FUNCTION.to_owned() } else { frame.function.clone() }
    };
    let (leaf, callers) = outermost_first.split_last().unwrap();
    let mut seen = BTreeSet::new();
    let callers: Vec<String> =
        callers.iter().map(name).filter(|name| seen.insert(name.clone())).collect();
    format!("{} > {}:{}", callers.join(";"), name(leaf), leaf.line.unwrap_or(0))
}

fn assert_equals_stepper(build: &str) {
    let built = Built::by(build);
    let trace = stepper::trace(&built.launch());
    let frames = |&address: &u64| match trace.space.locate(address) {
        Some((binary, address)) if binary.path().ends_with("a.out") => binary.frames(address),
        place => {
            let symbol = place.and_then(|(binary, address)| binary.symbol(address));
            vec![Frame::named(
                symbol.map_or(Frame::UNKNOWN_FUNCTION.into(), |symbol| symbol.name()),
            )]
        }
    };
    let mut both = BTreeMap::<String, [u64; 2]>::new();
    for (stack, instructions) in &trace.stacks {
        let stack = stack.iter().flat_map(|address| frames(address).into_iter().rev());
        both.entry(identity(stack.collect())).or_default()[0] += instructions;
    }
    let counted = profile(count_as_native(&built.launch()));
    for id in counted.node_ids() {
        let mut stack: Vec<Frame> = counted.stack(id).cloned().collect();
        stack.reverse();
        both.entry(identity(stack)).or_default()[1] += counted.node(id).weight;
    }
    let stacks = both.len();
    both.retain(|_, [stepped, counted]| stepped != counted);
    assert!(both.is_empty(), "of {stacks} stacks, these differ (stepped, counted): {both:#?}");
    assert_eq!(counted.total(), trace.stacks.values().sum::<u64>());
}

#[test]
fn a_static_program_equals_the_stepper() {
    assert_equals_stepper(r#"gcc -O2 -static "$P/control.c""#);
}

#[test]
fn a_dynamic_program_equals_the_stepper_line_by_line() {
    assert_equals_stepper(r#"gcc -O2 -g "$P/control.c""#);
}

#[test]
fn exceptions_equal_the_stepper() {
    assert_equals_stepper(r#"g++ -O2 -static-pie "$P/exceptions.cpp""#);
}

#[test]
fn generated_code_and_coroutines_equal_the_stepper_in_total() {
    let built = Built::by(r#"gcc -O1 -static "$P/generated.c""#);
    let run = count_as_native(&built.launch());
    assert_eq!(run.finished.stdout.text(), "2 4 6 8 8 9 10 20 21 22 4\n");
    let counted = profile(run);
    assert_eq!(counted.total(), stepper::trace(&built.launch()).stacks.values().sum::<u64>());
    assert_eq!(cost(&counted, "[generated code]").own, 8 * 2 + 3 * 3 + 3 * 3);
    assert_eq!(cost(&counted, "coroutine").calls, 1);
}

#[test]
fn timer_signals_neither_add_nor_lose_an_instruction() {
    for flags in ["", "-g"] {
        let built = Built::processes(flags);
        let run = count(&built.launch().arg("interrupted"));
        let rounds: u64 = run.finished.stdout.text().trim().parse().unwrap();
        let counted = profile(run);
        let (spin, beat) = (cost(&counted, "spin"), cost(&counted, "beat"));
        assert_eq!((spin.own, spin.calls), (rounds * 60_001, rounds));
        assert_eq!((beat.own, beat.calls), (rounds * 10_000, rounds * 10_000));
        assert!(cost(&counted, "tick").calls >= 400);
    }
}

#[test]
fn waits_crashes_and_reloaded_libraries_behave_natively() {
    let built = Built::by(
        r#"gcc -w -O0 "$P/processes.c" -pthread -ldl
           echo 'int plugin(void) { return 1; }' | gcc -xc -shared - -o one.so
           echo 'int plugin(void) { return 2; }' | gcc -xc -shared - -o two.so"#,
    );
    let finished = |scenario| count_as_native(&built.launch().arg(scenario)).finished;
    assert_eq!(finished("waits").stdout.text(), "restarted 1\ninterrupted 1\ntrapped 1\n");
    assert_eq!(finished("plugins").stdout.text(), "2 1 2 1 2 1 ");
    assert_eq!(finished("aligned").stdout.text(), "5\n");
    assert_eq!(finished("handover").stdout.text(), "2 1 2 1 ");
    assert_eq!(finished("masks").stdout.text(), "110 110 101 ");
    assert_eq!(finished("crash").exit, Exit::Signal(libc::SIGSEGV));
}

#[test]
fn every_thread_and_child_is_counted_once() {
    for flags in ["", "-g -no-pie"] {
        let built = Built::processes(flags);
        let threads = count_as_native(&built.launch().arg("threads"));
        assert_eq!(threads.programs[0].tally.threads, Some(1 + 12 + 1));
        assert_eq!(cost(&profile(threads), "spin").own, 3 * (6 * 10_000 + 4));
        let children = profile(count_as_native(&built.launch().arg("children")));
        assert_eq!(cost(&children, "beat").calls, 111_111);
        assert_eq!(cost(&children, "spin").own, 6 * 111_111 + 6);
    }
}

#[test]
fn what_it_cannot_follow_is_refused_by_name() {
    let built = Built::processes("");
    let refusal = |launch| match nurl_wb_perf::count(Counter::Exact, launch) {
        Err(Error::Refused(reason)) => reason,
        other => panic!("{other:?}"),
    };
    assert!(refusal(built.launch().arg("gs")).starts_with("the program uses the gs segment, at /"));
    assert!(refusal(built.launch().arg("int80")).contains("a 32-bit system call"));
    // Also in a child whose failure nobody looks at.
    let narrow = Built::by("echo 'ret' | as --32 -o a.o && ld -m elf_i386 -e 0 a.o");
    let shell = Launch::shell("./a.out; true").cwd(narrow.0.path());
    assert_eq!(refusal(shell), "./a.out is not an intact x86-64 executable");
}

#[test]
fn an_executable_that_is_replaced_gets_no_names_from_its_successor() {
    let built = Built::by(
        "for name in first second; do echo \"int $name(void) { return 0; } int main(void) { return $name(); }\" | gcc -xc - -o $name; done",
    );
    let script = Launch::shell(
        "mv first a.out; ./a.out; touch -d yesterday second; mv second a.out; ./a.out",
    );
    let counted = profile(count(&script.cwd(built.0.path())));
    assert_eq!(cost(&counted, "second").calls, 1);
    assert!(cost(&counted, "[a.out, since replaced or removed]").own > 0);
}

#[test]
fn a_rust_program_behaves_natively_and_alone_gives_one_number() {
    let built = Built::by(r#"rustc --edition 2021 "$P/threads.rs" -o a.out -C strip=debuginfo"#);
    let run = count_as_native(&built.launch());
    assert_eq!((run.finished.exit, run.programs[0].tally.threads), (Exit::Code(3), Some(5)));
    // Its hash map is seeded at random, and its start-up reads /proc/self/maps.
    let totals: BTreeSet<u64> =
        (0..10).map(|_| profile(count(&built.launch().arg("alone"))).total()).collect();
    assert_eq!(totals.len(), 1, "{totals:?}");
}

#[test]
fn real_programs_behave_natively() {
    let query = "with recursive n(i) as (select 1 union all select i + 1 from n where i < 500) select sum(i * i) from n";
    assert_eq!(
        count_as_native(&Launch::new(find_program("sqlite3").unwrap()).args([":memory:", query]))
            .finished
            .stdout
            .text(),
        "41791750\n"
    );

    let script = "import os, sys; print(sum(range(100)), os.readlink('/proc/self/exe'), open('/proc/self/cmdline').read()); sys.exit(4)";
    assert_eq!(
        count_as_native(&Launch::new("/usr/bin/python3").args(["-S", "-c", script])).finished.exit,
        Exit::Code(4)
    );

    let folder = Built::by(
        "echo 'int main(void) { return 42; }' > a.c; printf '#!/bin/sh -e\\necho $0 $1' > script; chmod +x script",
    );
    let pipeline =
        Launch::shell("yes | head -2 | tr y n; ./script word; ./a.c; ./missing; exit $?");
    assert_eq!(count_as_native(&pipeline.cwd(folder.0.path())).finished.exit, Exit::Code(127));

    let compiled =
        count(&Launch::new(find_program("gcc").unwrap()).arg("a.c").cwd(folder.0.path()));
    assert!(compiled.programs.iter().any(|program| program.executable.ends_with("cc1")));
    assert_eq!(folder.launch().run().unwrap().exit, Exit::Code(42));
}
