//! Resident memory, the heap and leaks.

#[derive(Debug, thiserror::Error)]
pub enum Error {}
