//! Runs a `Scenario` on a virtual clock.

pub mod group;
mod job;
mod keys;
mod log;
mod partition;
mod produce;
mod values;

pub use job::{Job, Pace};
pub use keys::{Interner, KeyId, Keys, NULL_KEY};
pub use log::{Entry, Log, LogBuilder, Tag};
pub use partition::Partition;
pub use produce::{Produced, place, produce};
pub use values::{Column, Values};
