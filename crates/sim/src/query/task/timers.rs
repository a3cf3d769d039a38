//! What a task does between records, and after the last.

use tideline_core::{DAWN, END_OF_TIME, Millis, Moment, NEVER, Watermarks};

use super::{Halt, Mark, Outlet, Task};
use crate::preset::{AtEnd, Timekeeping};
use crate::query::fold::Fold;

impl<F: Fold, O: Outlet<F>> Task<'_, F, O> {
    /// Runs the timers that are due by this time. They come before a record of the same millisecond.
    pub fn catch_up(&mut self, clock: Millis) -> Result<(), Halt> {
        while self.tick(clock)?.is_some() {}
        self.follow_clock(clock);
        Ok(())
    }

    /// Lets the clock catch up with the row at this index.
    #[inline(never)]
    pub(super) fn arrive(&mut self, index: usize, clock: Millis) -> Result<(), Halt> {
        self.read = index;
        self.catch_up(clock)?;
        if let Timekeeping::Clock(_) = self.plan.time {
            (self.last_record, self.gate) = (clock, clock + 1);
            self.follow_clock(clock);
            // Windows are due here only if time had stood still.
            if self.operator.is_due() {
                let row = self.source.row(index);
                return self.fire(Mark {
                    end: 0,
                    moment: self.source.feed.input.moment(row),
                    row: Some(row as u32),
                });
            }
        }
        Ok(())
    }

    fn follow_clock(&mut self, clock: Millis) {
        if let Timekeeping::Clock(rule) = self.plan.time {
            self.operator.move_time(rule.time(clock, self.last_record));
        }
    }

    /// When time may next move without a record.
    #[inline]
    fn next_move(&self) -> Millis {
        match (self.plan.time, self.operator.due()) {
            (Timekeeping::Clock { .. }, NEVER) => NEVER,
            (Timekeeping::Clock(rule), due) => {
                rule.reaches(due, self.last_record).map_or(NEVER, |clock| clock.max(self.now.clock))
            }
            _ => self.watermarks.as_ref().map_or(NEVER, Watermarks::next_timer),
        }
    }

    /// Runs the next timer if it is due by `quiet_until`, before which no record comes.
    #[inline]
    pub fn tick(&mut self, quiet_until: Millis) -> Result<Option<Moment>, Halt> {
        let next_move = self.next_move();
        let clock = next_move.min(self.delivery.next_commit()).min(self.rounds.next());
        if clock > quiet_until {
            self.gate = clock;
            return Ok(None);
        }
        self.now = self.clock.timer_after(self.now, clock);
        let mark = Mark { end: 0, moment: self.now, row: None };
        if clock == next_move {
            if let Some(watermarks) = &mut self.watermarks {
                watermarks.tick(clock);
                self.operator.move_time(watermarks.value());
            }
            self.follow_clock(clock);
            self.fire(mark)?;
        } else if clock == self.delivery.next_commit() {
            self.delivery.commit(self.operator.emissions());
            self.mark(mark)?;
        } else {
            self.operator.emit_early();
            let silent = self.operator.emissions().len() == self.marked;
            self.rounds.ran(self.read - self.unused, silent.then(|| quiet_until.min(next_move)));
            self.mark(mark)?;
        }
        Ok(Some(self.now))
    }

    /// Lets the clock run on after the last record, and gives the time at which it stops.
    pub fn finish(&mut self) -> Result<Millis, Halt> {
        let last_record = self.source.feed.input.clock.last().copied().unwrap_or(DAWN);
        let mut stop = self.clock.runs_to.max(last_record);
        if let Some(end) = self.end_of_input() {
            stop = end.clock;
            self.catch_up(stop)?;
            self.end_input(end)?;
        } else if self.clock.until.is_some() {
            self.catch_up(stop)?;
        } else {
            let mut next = Some(stop.max(self.last_watermark_change()));
            while let Some(change) = next {
                stop = change;
                self.catch_up(stop)?;
                next = self.next_change();
            }
        }
        self.hand_over()?;
        Ok(stop)
    }

    /// When this task is told that its input has ended, which is after all that upstream queries emit.
    pub fn end_of_input(&self) -> Option<Moment> {
        let end = self.clock.end_of_input.filter(|_| self.plan.at_end != AtEnd::CarryOn)?;
        Some(
            self.clock.after_arrivals(self.source.feed.input.clock.last().map_or(end, |&last| last.max(end))),
        )
    }

    fn end_input(&mut self, moment: Moment) -> Result<(), Halt> {
        self.now = moment;
        self.delivery.commit(self.operator.emissions());
        if self.plan.at_end == AtEnd::FireAll {
            self.operator.move_time(END_OF_TIME);
            self.fire(Mark { end: 0, moment, row: None })?;
        }
        self.mark(Mark { end: 0, moment, row: None })
    }

    /// When the watermark or a split's moves for the last time if no more records come.
    fn last_watermark_change(&self) -> Millis {
        let Some(mut watermarks) = self.watermarks.clone() else { return DAWN };
        let mut last = watermarks.pending_publication().unwrap_or(DAWN);
        while watermarks.next_timer() != NEVER {
            let (clock, before) = (watermarks.next_timer(), watermarks.value());
            watermarks.tick(clock);
            if watermarks.value() > before {
                last = last.max(clock);
            }
        }
        last
    }

    /// When a timer other than the watermark's will emit something new.
    fn next_change(&self) -> Option<Millis> {
        let holds_windows = self.operator.due() != NEVER;
        let round = self.rounds.next_with_news(self.read - self.unused).filter(|_| holds_windows);
        let firing = self.watermarks.is_none().then(|| self.next_move());
        [round, firing, Some(self.delivery.next_commit())]
            .into_iter()
            .flatten()
            .min()
            .filter(|&clock| clock != NEVER)
    }
}
