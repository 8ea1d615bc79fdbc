//! What a measurement is, and the store of runs.
