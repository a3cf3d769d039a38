//! Dates and times as text, in the pattern language of `java.time`.

mod database;
pub(crate) mod iso;
mod parse;
mod pattern;
mod print;
mod tzif;
mod zone;

pub(crate) use pattern::{Parts, Pattern};
pub use zone::Zone;
