//! NURL sources, diagnostics, tokens and declarations.
