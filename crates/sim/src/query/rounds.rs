//! The timer of early results.

use tideline_core::{Millis, Moment, NEVER, Shape, next_tick};

use super::feed::BYPASS;
use super::task::Source;
use crate::NULL_KEY;
use crate::preset::Plan;

pub struct Rounds {
    period: Millis,
    next: Millis,
    /// Aligned windows hold a round that is due until their first record, which is at this index.
    opening: Option<usize>,
    /// How many records had changed a window at the last round.
    reported: usize,
}

impl Rounds {
    pub fn new(plan: &Plan, start: Millis, source: Source) -> Self {
        let Some(period) = plan.early else {
            return Self { period: 0, next: NEVER, opening: None, reported: 0 };
        };
        let first =
            (0..source.len()).find(|&index| ![NULL_KEY, BYPASS].contains(&source.key[source.row(index)]));
        let overdue = |&index: &usize| source.feed.input.clock[source.row(index)] >= start + period;
        let opening = first.filter(overdue).filter(|_| matches!(plan.rules.shape, Shape::Aligned(_)));
        Self { period, next: if opening.is_some() { NEVER } else { start + period }, opening, reported: 0 }
    }

    pub fn next(&self) -> Millis {
        self.next
    }

    pub fn next_with_news(&self, changes: usize) -> Option<Millis> {
        (changes != self.reported).then_some(self.next)
    }

    /// The index before which reading must pause for `after_reading`.
    pub fn pause_at(&self) -> usize {
        self.opening.map_or(usize::MAX, |opening| opening + 1)
    }

    pub fn after_reading(&mut self, read: usize, source: Source, now: &mut Moment) {
        if let Some(opening) = self.opening.take_if(|opening| *opening < read) {
            *now = source.feed.input.moment(source.row(opening));
            self.next = now.clock;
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
