//! The lowered form of a NURL program: ownership, drops, coverage and parts.
