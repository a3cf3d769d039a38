//! Reads a scenario's text, and edits it.

pub mod edit;
mod report;
mod script;
mod sql;
pub mod suggest;

pub use report::render;
pub use script::{Attached, Parsed, complete, define, instant, parse, parse_with, records, reference};
