//! Reads a scenario's text, and edits it.

pub mod edit;
mod java;
mod report;
mod script;
mod sql;
pub mod suggest;

pub use java::reference as java_reference;
pub use report::render;
pub use script::{
    Attached, MAX_BYTES, Parsed, complete, define, instant, parse, parse_with, records, reference,
};
