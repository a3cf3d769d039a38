//! Scenarios on their way in and out of Tideline.

pub mod link;
