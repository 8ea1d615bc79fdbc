//! A C program that leaks, grows, slows down or crashes on request.

use super::{Project, line_of};

const SOURCE: &str = include_str!("../programs/knobs.c");

/// A project with `knobs.c`, built as `knobs` with these flags.
pub fn project(flags: &str) -> Project {
    let project = Project::new();
    project.write("knobs.c", SOURCE).sh(&format!("gcc -g {flags} knobs.c -o knobs"));
    project
}

/// The number of the line that ends in `/* MARK */`.
pub fn line(mark: &str) -> usize {
    line_of(SOURCE, &format!("/* {mark} */"))
}
