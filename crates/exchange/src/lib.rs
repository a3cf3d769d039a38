//! Scenarios on their way in and out of Tideline.

pub mod embed;
#[cfg(feature = "export")]
pub mod export;
#[cfg(feature = "import")]
pub mod import;
pub mod link;
