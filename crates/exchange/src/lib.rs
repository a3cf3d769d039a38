//! Scenarios on their way in and out of Tideline.

#[cfg(feature = "import")]
pub mod import;
pub mod link;
