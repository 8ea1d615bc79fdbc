//! What every NURL program links.
