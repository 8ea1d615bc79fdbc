//! Which lines, branches and functions ran.

#[derive(Debug, thiserror::Error)]
pub enum Error {}
