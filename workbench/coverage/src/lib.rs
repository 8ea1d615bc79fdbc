//! Reads and merges gcno, gcda and lcov files.
