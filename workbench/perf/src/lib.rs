//! Counts instructions and samples CPU time.
