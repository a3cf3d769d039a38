//! What a text says, whichever syntax it was written in.

use tideline_core::Millis;
use tideline_expr::Value;

use crate::{Notation, Query, Span, Spanned};

/// An index into `Scenario::topics`.
pub type TopicId = usize;

/// Instants are counted from the Unix epoch: the script's origin has been added.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenario {
    pub title: Option<String>,
    pub notation: Notation,
    /// Decides whatever is left to chance.
    pub seed: u64,
    /// Every topic that is named anywhere, declared or not, in order of first mention.
    pub topics: Vec<Topic>,
    pub sends: Vec<Send>,
    pub queries: Vec<Query>,
    pub end_of_input: Option<EndOfInput>,
    /// When the clock stops. Without it, that is once no timer can change anything.
    pub until: Option<Millis>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Topic {
    pub name: String,
    pub span: Span,
    pub partitions: u16,
}

/// Records written out one by one.
#[derive(Clone, Debug, PartialEq)]
pub struct Send {
    pub topic: TopicId,
    pub records: Vec<Record>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub span: Span,
    pub timestamp: Millis,
    pub arrives: Option<Millis>,
    pub key: Value,
    /// An omitted value reads as 1, but cannot be summed.
    pub value: Option<Value>,
    pub partition: Option<Spanned<u16>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EndOfInput {
    pub span: Span,
    /// By default, right after the last record.
    pub at: Option<Millis>,
}
