//! The interactive workbench, driven through a pseudo-terminal.

#[path = "../support/mod.rs"]
mod support;

mod endings;
mod journeys;
mod opening;
mod terminal;
