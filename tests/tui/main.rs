//! The interactive workbench, driven through a pseudo-terminal.

#[path = "../support/mod.rs"]
mod support;
#[path = "../support/terminal.rs"]
mod terminal;

mod endings;
mod journeys;
mod opening;
