//! Stretches of records that the operator takes in a tight loop, after which time is told only what matters.

use tideline_core::{DAWN, Event, Lull, Millis, NEVER, WatermarkRules, Watermarks, floor, next_tick};

use super::source::Batch;
use super::{Halt, Outlet, Task};
use crate::NULL_KEY;
use crate::preset::Timekeeping;
use crate::query::feed::BYPASS;
use crate::query::fold::Fold;

/// The records that a lull has taken.
struct Absorbed<'a> {
    /// The index of the first.
    first: usize,
    times: &'a [Millis],
    clocks: &'a [Millis],
    latest: Millis,
}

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
        let promised = self.watermarks.as_ref().map_or(DAWN, Watermarks::promised);
        let (clocks, gate) = (&batch.clock[from..], self.bound(&mut lull, promised));
        let length = before(clocks, gate);

        // Time follows a record's own arrival, or at the soonest the timestamps of those before it.
        let (leads, lag) = match self.plan.time {
            Timekeeping::Records { rules, .. } => (&batch.time[from - 1..], rules.behind),
            Timekeeping::Clock(rule) => (clocks, rule.lag),
            Timekeeping::None => return Ok(0),
        };
        let (keys, times) = (&batch.key[from..][..length], &batch.time[from..][..length]);
        let (inputs, leads) = (&batch.input[from..][..length], &leads[..length]);
        let events = (0..length)
            .map(|at| (Event { key: keys[at], time: times[at], input: inputs[at] }, leads[at] - lag))
            .take_while(|(event, _)| event.key != NULL_KEY && event.key != BYPASS);
        let (count, latest) = self.operator.absorb(&lull, promised, events);

        let absorbed =
            Absorbed { first: batch.first + from, times: &times[..count], clocks: &clocks[..count], latest };
        match self.plan.time {
            _ if count == 0 => {}
            Timekeeping::Records { rules: rules @ WatermarkRules { period: Some(period), .. }, .. } => {
                self.follow_ticks(&absorbed, rules, period)?
            }
            Timekeeping::Records { rules, .. } => self.follow_records(&absorbed, rules)?,
            Timekeeping::Clock(rule) => {
                self.operator.foresee(rule.time(clocks[count - 1], self.last_record));
                self.arrive(absorbed.first + count - 1, clocks[count - 1])?;
            }
            Timekeeping::None => {}
        }
        Ok(count)
    }

    /// Narrows a lull to timestamps that are allowed and do not end it, and gives the time on the clock that does.
    #[inline(always)]
    fn bound(&self, lull: &mut Lull, promised: Millis) -> Millis {
        let (allowed, timestamps) = (self.plan.allowed_times(), &mut lull.timestamps);
        *timestamps = timestamps.start.max(*allowed.start())..timestamps.end.min(allowed.end() + 1);
        let moves = match self.plan.time {
            Timekeeping::Records { rules, .. } => {
                timestamps.end = timestamps.end.min(lull.until + rules.behind);
                if promised < lull.until { NEVER } else { self.gate }
            }
            Timekeeping::Clock(rule) => {
                rule.reaches(lull.until, self.last_record).unwrap_or(rule.stops_at(self.last_record))
            }
            Timekeeping::None => NEVER,
        };
        moves.min(self.rounds.next())
    }

    /// Shows a watermark that moves at once those of the records that may make a window due, and the latest.
    #[inline(always)]
    fn follow_records(&mut self, absorbed: &Absorbed, rules: WatermarkRules) -> Result<(), Halt> {
        let Absorbed { first, times, clocks, latest } = *absorbed;
        self.operator.foresee(floor(latest - rules.behind, rules.stride));
        let mut place = 0;
        loop {
            let wanted = self.operator.due().saturating_add(rules.behind).min(latest);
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

    /// Shows a periodic watermark the latest of the records between one tick and the next. Where no window can
    /// fall due, only the last tick matters.
    fn follow_ticks(
        &mut self,
        absorbed: &Absorbed,
        rules: WatermarkRules,
        period: Millis,
    ) -> Result<(), Halt> {
        let Absorbed { first, times, clocks, latest } = *absorbed;
        let tick_after = |clock| next_tick(self.clock.start, period, clock);
        let published = before(clocks, tick_after(clocks[clocks.len() - 1]) - period);
        self.operator.foresee(
            times[..published].last().map_or(DAWN, |&time| floor(time - rules.behind, rules.stride)),
        );
        let mut place = 0;
        while place < times.len() {
            if clocks[place] >= self.gate {
                self.arrive(first + place, clocks[place])?;
            }
            let promised = self.watermarks.as_ref().map_or(DAWN, Watermarks::promised);
            let end = match place < published {
                true if promised.max(latest - rules.behind) < self.operator.due() => published,
                true => place + before(&clocks[place..], tick_after(clocks[place])),
                false => times.len(),
            };
            let largest = times[place..end].iter().fold(DAWN, |largest, &time| largest.max(time));
            self.observe(0, first + end - 1, largest, clocks[end - 1]);
            place = end;
        }
        Ok(())
    }
}

/// How many of the clocks are before a time.
#[inline]
fn before(clocks: &[Millis], time: Millis) -> usize {
    match clocks.last() {
        Some(&last) if last >= time => clocks.partition_point(|&clock| clock < time),
        _ => clocks.len(),
    }
}
