//! Reports of panics and fatal signals.

/// Called once, before global initialisers and `main`.
pub fn install() {}

/// Called on the panicking thread after the message is written, just before `abort`.
pub fn report_panic() {}
