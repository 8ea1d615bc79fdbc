//! NURL imports, names, types, traits and generic instances.
