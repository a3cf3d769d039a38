//! A task's way through its records.

use std::ops::Range;

use tideline_core::{DAWN, Event, Millis, Verdict, Window};
use tideline_model::{Outcome, Refusal};

use super::{BATCH, FIRST_WEIGHING, Halt, Mark, Outlet, Task};
use crate::limits::OPEN_STATE;
use crate::preset::{NullKeys, Timekeeping};
use crate::query::feed::BYPASS;
use crate::query::fold::Fold;
use crate::{KeyId, NULL_KEY, Pace};

impl<F: Fold, O: Outlet<F>> Task<'_, F, O> {
    /// Reads the rows up to this index.
    pub async fn read_to(&mut self, end: usize, pace: &Pace) -> Result<(), Halt> {
        let cost = self.operator.windows_per_record();
        while self.read < end {
            let batch = self.read..end.min(self.read + BATCH.div_ceil(cost)).min(self.rounds.pause_at());
            self.read_batch(batch.clone())?;
            self.rounds.after_reading(self.read, self.read - self.unused, self.source, &mut self.now);
            // Without early results, an earlier stage keeps the records back until time has passed them.
            if self.plan.early.is_some() && self.read > self.unused && self.operator.time() == DAWN {
                self.operator.give_head_start();
            }
            self.gate = DAWN;
            self.hand_over()?;
            self.weigh(batch.len() * cost)?;
            pace.worked(batch.len() * (cost - 1)).await;
            pace.after(batch, self.source.len()).await;
        }
        Ok(())
    }

    /// Stops a task whose windows outgrow the limit. That takes a walk over them all, so it is done ever less often.
    fn weigh(&mut self, changes: usize) -> Result<(), Halt> {
        self.changes += changes as u64;
        if self.changes < self.next_weighing {
            return Ok(());
        }
        self.next_weighing = self.changes + (self.changes / 4).clamp(FIRST_WEIGHING, OPEN_STATE as u64 / 8);
        let weight = self.operator.overlapping_weight(|state| 1 + self.fold.weight(state));
        if weight > OPEN_STATE { Err(Halt::TooManyWindows) } else { Ok(()) }
    }

    fn read_batch(&mut self, indices: Range<usize>) -> Result<(), Halt> {
        let (source, fold) = (self.source, self.fold);
        let batch = source.batch(indices.clone(), fold.inputs());
        let length = indices.len();
        let (clocks, times) = (&batch.clock[..length], &batch.time[..length]);
        let (keys, inputs) = (&batch.key[..length], &batch.input[..length]);
        let (allowed_times, splits, has_lulls) =
            (self.plan.allowed_times(), self.splits().len(), self.has_lulls());
        // A scan that finds nothing still puts off the next.
        let scans = self.plan.scan_interval.is_some();

        let mut next = 0;
        while next < length {
            let (clock, time, key, input) = (clocks[next], times[next], keys[next], inputs[next]);
            let index = batch.first + next;
            next += 1;
            if clock >= self.gate {
                self.arrive(index, clock)?;
            }
            if !allowed_times.contains(&time) {
                return Err(Halt::TimeOutOfRange(source.row(index)));
            }
            let mut is_plain = false;
            if key != NULL_KEY && key != BYPASS {
                match self.operator.accept(Event { key, time, input }) {
                    Verdict::Taken => is_plain = true,
                    verdict => self.note(source.row(index), verdict),
                }
            } else if !self.pass_by(source.row(index), key)? {
                continue;
            }
            self.pass_time(splits, index, (key, time, clock));
            if self.operator.is_due() || self.operator.emissions().len() > self.marked || scans {
                self.deliver_for(source.row(index))?;
            }
            if is_plain && has_lulls {
                next += self.read_lull(&batch, next)?;
            }
        }
        self.read = indices.end;
        Ok(())
    }

    /// Lets a record move time.
    #[inline(always)]
    pub(super) fn pass_time(
        &mut self,
        splits: usize,
        index: usize,
        (key, time, clock): (KeyId, Millis, Millis),
    ) {
        if splits <= 1 {
            return self.observe(0, index, time, clock);
        }
        let split = usize::from(self.source.feed.input.partition(self.source.row(index))) % splits;
        self.observe(split, index, time, clock);
        if let Some(watermarks) = self.watermarks.as_mut().filter(|_| key != BYPASS) {
            watermarks.hear(split);
        }
    }

    #[inline(always)]
    pub(super) fn observe(&mut self, split: usize, index: usize, time: Millis, clock: Millis) {
        if let Some(watermarks) = &mut self.watermarks
            && watermarks.observe(split, time, clock)
        {
            self.operator.move_time(watermarks.value());
            self.gate = self.gate.min(watermarks.next_timer());
            self.mover = Some(index as u32);
        }
    }

    /// Deals with a record that reaches no aggregate, and says whether it still moves time.
    #[inline(never)]
    fn pass_by(&mut self, row: usize, key: KeyId) -> Result<bool, Halt> {
        self.unused += 1;
        let outcome = self.source.feed.outcome(row);
        if key == BYPASS {
            self.outlet.decide(row, outcome);
            return Ok(true);
        }
        match outcome {
            Outcome::NullKey | Outcome::NullGroup if self.plan.null_keys == NullKeys::Fail => {
                return Err(Halt::NullKey(row));
            }
            Outcome::Filtered | Outcome::NullGroup => self.outlet.decide(row, outcome),
            _ => self.refuse(row, outcome, None),
        }
        Ok(false)
    }

    #[inline(never)]
    fn note(&mut self, row: usize, verdict: Verdict) {
        self.unused += usize::from(matches!(verdict, Verdict::Unassigned | Verdict::Late(_)));
        match verdict {
            Verdict::Taken => {}
            Verdict::InGrace => self.outlet.decide(row, Outcome::InGrace),
            Verdict::Unassigned => self.outlet.decide(row, Outcome::Unassigned),
            Verdict::PartlyLate(window) => self.refuse(row, Outcome::PartlyLate, Some(window)),
            Verdict::Late(window) => self.refuse(row, Outcome::Late, window),
        }
    }

    fn refuse(&mut self, row: usize, outcome: Outcome, window: Option<Window>) {
        let immediate = matches!(
            self.plan.time,
            Timekeeping::Records { rules, splits } if splits.count == 1 && rules.period.is_none()
        );
        self.outlet.decide(row, outcome);
        self.outlet.refuse(Refusal {
            row: row as u32,
            outcome,
            counted: outcome != Outcome::PartlyLate || self.plan.counts_partly_late,
            met: self.operator.time(),
            moved_by: self.mover.filter(|_| immediate).map(|index| self.source.row(index as usize) as u32),
            window,
        });
    }

    /// Emits all that follows from a record.
    #[inline(never)]
    pub(super) fn deliver_for(&mut self, row: usize) -> Result<(), Halt> {
        let moment = self.source.feed.input.moment(row);
        let mark = Mark { end: 0, moment, row: Some(row as u32) };
        if self.delivery.is_staged() {
            self.delivery.pass(self.operator.emissions(), self.marked, moment.clock);
            self.gate = self.gate.min(self.delivery.next_commit());
        }
        if let Some(interval) = self.plan.scan_interval {
            if moment.clock < self.next_scan {
                return self.mark(mark);
            }
            self.next_scan = moment.clock + interval;
        }
        self.fire(mark)
    }
}
