//! `NURL_ALLOC_CHECK`.

/// Called once, before global initialisers and `main`.
pub fn install() {}
