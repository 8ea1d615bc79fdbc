//! Shows measurements as text, JSON, HTML and CI formats.
