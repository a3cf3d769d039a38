//! Passes over records that a replay has no use for, keeping only time.

use tideline_core::{DAWN, Millis, Moment, Watermarks};

use super::{BATCH, Halt, Mark, Outlet, Task};
use crate::NULL_KEY;
use crate::query::fold::Fold;

/// Time as a task knew it between two records. It does not depend on what the windows hold.
pub struct Checkpoint {
    read: usize,
    time: Millis,
    now: Moment,
    last_record: Millis,
    watermarks: Option<Watermarks>,
}

impl<F: Fold, O: Outlet<F>> Task<'_, F, O> {
    /// So many records between checkpoints keep them to two or three bytes a record.
    pub fn checkpoint_interval(&self) -> usize {
        (32 * self.splits().len()).max(BATCH)
    }

    pub fn checkpoint(&self) -> Checkpoint {
        let Self { read, now, last_record, .. } = *self;
        Checkpoint { read, time: self.time(), now, last_record, watermarks: self.watermarks.clone() }
    }

    /// Lets the rows up to this index move time, and reach no window.
    pub fn skip_to(&mut self, end: usize, checkpoints: &[Checkpoint]) -> Result<(), Halt> {
        let passed = &checkpoints[..checkpoints.partition_point(|checkpoint| checkpoint.read <= end)];
        if let Some(checkpoint) = passed.last().filter(|checkpoint| checkpoint.read > self.read) {
            Checkpoint { read: self.read, now: self.now, last_record: self.last_record, .. } = *checkpoint;
            self.watermarks = checkpoint.watermarks.clone();
            self.operator.move_time(checkpoint.time);
            self.gate = DAWN;
        }
        let (source, splits) = (self.source, self.splits().len());
        let (clocks, times, groups) = (&source.feed.input.clock, source.feed.time(), source.feed.group());
        // Without a watermark, time depends on the last arrival alone.
        let from = if splits == 0 { self.read.max(end.saturating_sub(1)) } else { self.read };
        for index in from..end {
            let row = source.row(index);
            if clocks[row] >= self.gate {
                self.arrive(index, clocks[row])?;
            }
            if groups[row] != NULL_KEY {
                self.pass_time(splits, index, (groups[row], times[row], clocks[row]));
            }
        }
        self.read = end;
        self.fire(Mark { end: 0, moment: self.now, row: None })
    }
}
