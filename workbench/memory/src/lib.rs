//! Measures resident memory, the heap and leaks.
