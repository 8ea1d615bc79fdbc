//! Optimised and split programs behave as unoptimised ones do, and get what the optimiser promises.

mod kernels;
mod loops;
mod parts;

use std::path::Path;
use std::process::Command;

use nurl_driver::{BuildOptions, Compiled, Input};

const KERNELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../bench/kernels");

fn options(flags: &[&str]) -> BuildOptions {
    let flags: Vec<_> = flags.iter().map(|&flag| flag.to_owned()).collect();
    BuildOptions::default().with_flags(&flags).unwrap()
}

#[track_caller]
fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn run(source: &Path, flags: &[&str], args: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    nurl_driver::build(source, &program, &options(flags)).unwrap_or_else(|error| panic!("{error}"));
    stdout(Command::new(program).args(args))
}

#[track_caller]
fn compiled<T>(input: Input, flags: &[&str], read: impl FnOnce(&Compiled) -> T) -> T {
    nurl_driver::compile(input, &options(flags), None, |compiled| Ok(read(&compiled)))
        .unwrap_or_else(|error| panic!("{error}"))
}
