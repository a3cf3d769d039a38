//! A query without an aggregate.

use tideline_model::{Outcome, Query};

use super::steps::{Fault, Passing};
use crate::{Entry, Log, LogBuilder, Pace, Tag};

/// The records that leave the steps, and what became of each that entered.
pub async fn run(query: &Query, input: &Log, pace: &Pace) -> Result<(Log, Vec<Outcome>), Fault> {
    let (mut output, mut outcomes) = (LogBuilder::default(), Vec::with_capacity(input.len()));
    let keys = output.keys.adopt(&input.keys);
    for batch in Pace::batches(input.len()) {
        for row in batch.clone() {
            let mut record = Passing::new(input, row);
            outcomes.push(record.pass(&query.steps)?);
            if outcomes[row] == Outcome::Taken {
                output.push(Entry {
                    moment: input.moment(row),
                    timestamp: record.timestamp,
                    key: keys[input.key[row] as usize],
                    value: record.value,
                    tag: Tag { kind: None, ..input.tag[row] },
                    window: input.window(row),
                });
            }
        }
        pace.after(batch, input.len()).await;
    }
    Ok((output.finish(), outcomes))
}
