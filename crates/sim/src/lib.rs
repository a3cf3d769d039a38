//! Runs a `Scenario` on a virtual clock.

mod clock;
pub mod group;
mod job;
mod keys;
pub mod limits;
mod log;
mod numbering;
mod partition;
mod preset;
mod produce;
mod pull;
mod query;
mod run;

pub use clock::Clock;
pub use job::{Job, Pace};
pub use keys::{Interner, KeyId, Keys, NULL_KEY};
pub use log::{Entry, Log, LogBuilder, Tag};
pub use numbering::Numbering;
pub use partition::Partition;
pub use preset::{AtEnd, ClockRule, Plan, Splits, Timekeeping};
pub use produce::{Produced, place, produce};
pub use query::{Detail, Excerpt, Life, QueryRun, SplitStep, Trace, Trail};
pub use run::{Inputs, Run, review, run, run_at_once};
pub use tideline_expr::Column;
