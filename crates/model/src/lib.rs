//! The plain data that the other crates share: what a text says (`Scenario`) and what a page shows (`View`).

mod change;
mod decision;
mod expect;
mod generator;
mod group;
mod import;
mod lesson;
mod notation;
mod offsets;
mod pull;
mod query;
mod scenario;
mod share;
mod source;
mod study;
mod target;
mod view;

pub use change::*;
pub use decision::*;
pub use expect::*;
pub use generator::*;
pub use group::*;
pub use import::*;
pub use lesson::*;
pub use notation::*;
pub use offsets::*;
pub use pull::*;
pub use query::*;
pub use scenario::*;
pub use share::*;
pub use source::*;
pub use study::*;
pub use target::*;
pub use tideline_core::{Arrange, Assignor, MAX_TIME, Millis, Moment, Partitioner, Window};
pub use view::*;
