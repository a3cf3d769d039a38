//! A task's way through its records.

use std::ops::Range;

use tideline_core::{Admission, DAWN, Event, MAX_TIME, Millis, Verdict, Window};
use tideline_model::{Outcome, Refusal};

use super::source::Batch;
use super::{Halt, Mark, Outlet, PORTION, Task};
use crate::limits::OPEN_WINDOWS;
use crate::preset::{NullKeys, Timekeeping};
use crate::query::feed::BYPASS;
use crate::query::fold::Fold;
use crate::{KeyId, NULL_KEY, Pace};

impl<F: Fold, O: Outlet<F>> Task<'_, F, O> {
    /// Reads the rows up to this index.
    pub async fn read_to(&mut self, end: usize, pace: &Pace) -> Result<(), Halt> {
        let cost = self.operator.windows_per_record();
        let mut unchecked = 0;
        while self.read < end {
            let batch = self.read..end.min(self.read + PORTION.div_ceil(cost)).min(self.rounds.pause_at());
            self.read_batch(batch.clone())?;
            self.rounds.after_reading(self.read, self.read - self.unused, self.source, &mut self.now);
            // Without early results, an earlier stage keeps the records back until time has passed them.
            if self.plan.early.is_some() && self.read > self.unused && self.operator.time() == DAWN {
                self.operator.give_head_start();
            }
            self.gate = DAWN;
            self.hand_over()?;
            unchecked += batch.len() * cost;
            if unchecked > OPEN_WINDOWS / 4 {
                unchecked = 0;
                if self.operator.overlapping_cells() > OPEN_WINDOWS {
                    return Err(Halt::TooManyWindows);
                }
            }
            pace.worked(batch.len() * (cost - 1)).await;
            pace.after(batch, self.source.len()).await;
        }
        Ok(())
    }

    fn read_batch(&mut self, indices: Range<usize>) -> Result<(), Halt> {
        let (source, fold) = (self.source, self.fold);
        let batch = source.batch(indices.clone(), fold.inputs());
        let length = indices.len();
        let (clocks, times) = (&batch.clock[..length], &batch.time[..length]);
        let (keys, inputs) = (&batch.key[..length], &batch.input[..length]);
        let latest = if self.plan.time == Timekeeping::None { Millis::MAX } else { MAX_TIME };
        let allowed_times = if self.plan.needs_positive_time { 0 } else { -MAX_TIME }..=latest;
        let splits = self.watermarks.as_ref().map_or(1, |watermarks| watermarks.splits().len());
        // A scan that finds nothing still puts off the next.
        let scans = self.plan.scan_interval.is_some();
        let is_steady = self.watermarks.is_none() || self.plan.rules.admission != Admission::NotBehind;
        let has_lulls = splits == 1 && !scans && is_steady && self.operator.has_lulls();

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
            let split = || usize::from(source.feed.input.partition(source.row(index))) % splits;
            self.observe(if splits == 1 { 0 } else { split() }, index, time, clock);
            if splits > 1
                && key != BYPASS
                && let Some(watermarks) = &mut self.watermarks
            {
                watermarks.hear(split());
            }
            if self.operator.is_due() || self.operator.emissions().len() > self.marked || scans {
                self.deliver_for(source.row(index))?;
            }
            if is_plain && has_lulls {
                next += self.read_lull(&batch, next);
            }
        }
        self.read = indices.end;
        Ok(())
    }

    #[inline(always)]
    fn observe(&mut self, split: usize, index: usize, time: Millis, clock: Millis) {
        if let Some(watermarks) = &mut self.watermarks
            && watermarks.observe(split, time, clock)
        {
            self.operator.move_time(watermarks.value());
            self.gate = self.gate.min(watermarks.next_timer());
            self.mover = Some(index as u32);
        }
    }

    /// Reads on for as long as records do nothing but add to one pane, and says how many did. Time then needs
    /// to hear only of the latest among them.
    #[inline(never)]
    fn read_lull(&mut self, batch: &Batch<F::Input>, from: usize) -> usize {
        let Some((&first, clocks)) = batch.time.get(from).zip(batch.clock.get(from..)) else { return 0 };
        let Some(mut lull) = self.operator.lull(first) else { return 0 };
        let mut gate = self.gate;
        if let Some(watermarks) = &self.watermarks {
            lull.timestamps.end = lull.timestamps.end.min(watermarks.timestamp_for(lull.until));
            gate = gate.min(watermarks.next_publication(clocks[0]));
        }
        let is_early = |&clock: &Millis| clock < gate;
        let end = from
            + if clocks.last().is_some_and(is_early) {
                clocks.len()
            } else {
                clocks.partition_point(is_early)
            };
        let times = &batch.time[from..end];
        let records = batch.key[from..end].iter().zip(times).zip(&batch.input[from..end]);
        let events = records.map(|((&key, &time), &input)| Event { key, time, input });
        let (count, latest) = self.operator.absorb(&lull, events.take_while(|event| event.key != NULL_KEY));
        if let Some(place) = times[..count].iter().position(|&time| time == latest) {
            self.observe(0, batch.first + from + place, latest, clocks[place]);
        }
        count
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
    fn deliver_for(&mut self, row: usize) -> Result<(), Halt> {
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
