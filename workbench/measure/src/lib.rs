//! Turns a target into a measurement.
