//! Launches and watches a program.
