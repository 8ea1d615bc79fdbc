//! Resident memory, the heap and leaks.
