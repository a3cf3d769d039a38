//! The timer of early results.

use tideline_core::{Millis, Moment, NEVER, next_tick};

use super::feed::BYPASS;
use super::task::Source;
use crate::NULL_KEY;
use crate::preset::Plan;

pub struct Rounds {
    period: Millis,
    next: Millis,
    /// Aligned windows hold the first round, due at the given time, until they have taken a record. The next
    /// record that they may take is at this index.
    opening: Option<(usize, Millis)>,
    /// How many records had changed a window at the last round.
    reported: usize,
}

impl Rounds {
    pub fn new(plan: &Plan, start: Millis, source: Source) -> Self {
        let Some(period) = plan.early else {
            return Self { period: 0, next: NEVER, opening: None, reported: 0 };
        };
        let due = start + period;
        let opening = next_keyed(source, 0).filter(|_| plan.is_aligned());
        let next = if opening.is_some() { NEVER } else { due };
        Self { period, next, opening: opening.map(|index| (index, due)), reported: 0 }
    }

    pub fn next(&self) -> Millis {
        self.next
    }

    pub fn next_with_news(&self, changes: usize) -> Option<Millis> {
        (changes != self.reported).then_some(self.next)
    }

    /// The index before which reading must pause for `after_reading`.
    pub fn pause_at(&self) -> usize {
        self.opening.map_or(usize::MAX, |(opening, _)| opening + 1)
    }

    pub fn after_reading(&mut self, read: usize, changes: usize, source: Source, now: &mut Moment) {
        let Some((opening, due)) = self.opening.take_if(|(opening, _)| *opening < read) else { return };
        if changes == 0 {
            self.opening = next_keyed(source, read).map(|index| (index, due));
        } else {
            *now = source.feed.input.moment(source.row(opening));
            self.next = now.clock.max(due);
        }
    }

    /// Notes a round. If it had nothing to report, neither will those before `silent_until`.
    pub fn ran(&mut self, changes: usize, silent_until: Option<Millis>) {
        self.reported = changes;
        self.next = next_tick(
            self.next,
            self.period,
            silent_until.map_or(self.next, |until| self.next.max(until - 1)),
        );
    }
}

fn next_keyed(source: Source, from: usize) -> Option<usize> {
    (from..source.len()).find(|&index| ![NULL_KEY, BYPASS].contains(&source.feed.group()[source.row(index)]))
}
