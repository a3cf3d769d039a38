//! What a scenario gives away when it is shared, and how to make that less.

use serde::{Deserialize, Serialize};

/// What to take out of the written records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Redaction {
    /// Replaces each key by a number.
    pub keys: bool,
    /// Drops the fields and values that nothing reads.
    pub fields: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Disclosure {
    pub text: String,
    /// The parts of the redaction that were not made, since they would change the outcome.
    pub refused: Redaction,
    /// Of `text` and its attachments: how many records they write out, and the first few keys and fields.
    pub records: u32,
    pub keys: Vec<String>,
    pub fields: Vec<String>,
    /// Its attachments, which a link only names, with the first few lines of each.
    pub files: Vec<(String, String)>,
}
