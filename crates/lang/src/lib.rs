//! Reads a scenario's text, and edits it.

pub mod suggest;
