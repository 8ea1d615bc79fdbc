//! Mess around `nurl` and `nurlc`.
