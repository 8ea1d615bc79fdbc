//! Which lines, branches and functions ran.
