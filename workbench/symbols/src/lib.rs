//! Resolves addresses to frames.
