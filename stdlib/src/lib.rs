//! The NURL standard library, embedded.
