//! Stretches of records that the operator takes in a tight loop, after which time is told only what matters.

use tideline_core::{END_OF_TIME, Event, Lull, Millis, NEVER};

use super::source::Batch;
use super::{Halt, Outlet, Task};
use crate::NULL_KEY;
use crate::preset::Timekeeping;
use crate::query::feed::BYPASS;
use crate::query::fold::Fold;

impl<F: Fold, O: Outlet<F>> Task<'_, F, O> {
    pub(super) fn has_lulls(&self) -> bool {
        // Early results would see records that are yet to come, if windows fire during a lull.
        let is_watched = self.plan.early.is_some() && !self.plan.is_aligned();
        self.splits().len() <= 1 && !is_watched && self.operator.has_lulls()
    }

    /// Reads on after a record of the batch for as long as there is a lull, and says how many records that was.
    #[inline(never)]
    pub(super) fn read_lull(&mut self, batch: &Batch<F::Input>, from: usize) -> Result<usize, Halt> {
        let Some(mut lull) = batch.time.get(from).and_then(|&first| self.operator.lull(first)) else {
            return Ok(0);
        };
        let clocks = &batch.clock[from..];
        let gate = self.bound(&mut lull, clocks[0]);
        let is_early = |&clock: &Millis| clock < gate;
        let length =
            if clocks.last().is_some_and(is_early) { clocks.len() } else { clocks.partition_point(is_early) };

        // Time follows a record's own arrival, or the timestamps of those before it.
        let follows_by = self.watermarks.as_ref().and_then(|watermarks| watermarks.follows_by());
        let (leads, lag) = match self.plan.time {
            Timekeeping::Clock(rule) => (clocks, rule.lag),
            _ => (&batch.time[from - 1..], follows_by.unwrap_or(END_OF_TIME)),
        };
        let (keys, times) = (&batch.key[from..][..length], &batch.time[from..][..length]);
        let (inputs, leads) = (&batch.input[from..][..length], &leads[..length]);
        let events = (0..length)
            .map(|at| (Event { key: keys[at], time: times[at], input: inputs[at] }, leads[at] - lag))
            .take_while(|(event, _)| event.key != NULL_KEY && event.key != BYPASS);
        let (count, latest) = self.operator.absorb(&lull, events);

        match (self.plan.time, &self.watermarks) {
            _ if count == 0 => {}
            (Timekeeping::Clock(rule), _) => {
                self.operator.foresee(rule.time(clocks[count - 1], self.last_record));
                self.arrive(batch.first + from + count - 1, clocks[count - 1])?;
            }
            (_, Some(watermarks)) => {
                self.operator.foresee(watermarks.value_after(latest));
                self.observe_lull(batch.first + from, &times[..count], clocks, latest, follows_by)?;
            }
            _ => {}
        }
        Ok(count)
    }

    /// Narrows a lull to timestamps that are allowed and do not end it, and gives the time on the clock that does.
    #[inline(always)]
    fn bound(&self, lull: &mut Lull, clock: Millis) -> Millis {
        let (allowed, timestamps) = (self.plan.allowed_times(), &mut lull.timestamps);
        *timestamps = timestamps.start.max(*allowed.start())..timestamps.end.min(allowed.end() + 1);
        match (self.plan.time, &self.watermarks) {
            (Timekeeping::Clock(rule), _) => {
                let moves = rule.reaches(lull.until, self.last_record);
                moves.unwrap_or(rule.stops_at(self.last_record)).min(self.rounds.next())
            }
            (_, Some(watermarks)) => {
                timestamps.end =
                    timestamps.end.min(watermarks.follows_by().map_or(NEVER, |lag| lull.until + lag));
                self.gate.min(watermarks.next_publication(clock))
            }
            _ => self.gate,
        }
    }

    /// Shows the watermark those of a lull's records that may make a window due, and the latest.
    #[inline(always)]
    fn observe_lull(
        &mut self,
        first: usize,
        times: &[Millis],
        clocks: &[Millis],
        latest: Millis,
        follows_by: Option<Millis>,
    ) -> Result<(), Halt> {
        let mut place = 0;
        loop {
            let wanted = follows_by.map_or(NEVER, |lag| self.operator.due().saturating_add(lag)).min(latest);
            while times[place] < wanted {
                place += 1;
            }
            self.observe(0, first + place, times[place], clocks[place]);
            if self.operator.is_due() {
                self.deliver_for(self.source.row(first + place))?;
            }
            if times[place] == latest {
                return Ok(());
            }
            place += 1;
        }
    }
}
