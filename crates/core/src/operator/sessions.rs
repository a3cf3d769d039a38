//! Session windows.

use super::{Change, Context, Verdict};
use crate::store::{Ledger, Sorted};
use crate::{Aggregate, Cell, DAWN, Event, Gap, Key, Window};

pub struct Sessions<S> {
    gap: Gap,
    ledger: Ledger<S>,
}

impl<S: Clone + Default> Sessions<S> {
    pub fn new(gap: Gap, keys: usize) -> Self {
        Self { gap, ledger: Ledger::new(keys) }
    }

    #[inline]
    pub fn accept<A: Aggregate<State = S>>(
        &mut self,
        event: Event<A::Input>,
        context: &mut Context<A>,
    ) -> Verdict {
        let (Gap { reach, tail, .. }, Event { key, time, .. }) = (self.gap, event);
        let forgotten = self.forgotten(context);
        let lowest_end = (time - reach + tail).max(forgotten + 1);
        let sessions = self.ledger.windows(key);

        // Sessions are more than `reach` apart, so the record touches two at the most, and only the newest
        // unless it comes before that one's start.
        let (earlier, later) = match sessions.newest() {
            Some(newest) if newest.start > time => sessions.first_two(lowest_end, time + reach),
            newest => (newest.filter(|newest| newest.end >= lowest_end), None),
        };
        let merged = Window {
            start: earlier.map_or(time, |session| session.start.min(time)),
            end: later.or(earlier).map_or(time + tail, |session| session.end.max(time + tail)),
        };
        if context.has_closed(merged) {
            return Verdict::Late(Some(merged));
        }

        let mut cell =
            earlier.map(|window| absorb(None, key, window, merged, sessions, context)).unwrap_or_default();
        if let Some(window) = later {
            cell = absorb(Some(cell), key, window, merged, sessions, context);
        }
        cell.add(&context.aggregate, event);
        context.updated(key, merged, &cell);
        self.ledger.store(key, merged, cell, forgotten, context);
        context.taken_by(merged)
    }

    pub fn fire<A: Aggregate<State = S>>(&mut self, context: &mut Context<A>) {
        // A record that moves time writes a session that ends there, so time is the highest position.
        let (rules, highest) = (context.rules, context.time);
        let from = context.emissions.len();
        self.ledger.fire(self.forgotten(context), context, |window| rules.has_lost(window.end, highest));
        self.sort(from, context);
    }

    pub fn emit_early<A: Aggregate<State = S>>(&self, context: &mut Context<A>) {
        let from = context.emissions.len();
        self.ledger.emit_early(context);
        self.sort(from, context);
    }

    fn sort<A: Aggregate>(&self, from: usize, context: &mut Context<A>) {
        let by_start = self.gap.ordered_by_start;
        context.emissions[from..].sort_unstable_by_key(|emission| {
            (emission.window.end, if by_start { emission.window.start } else { 0 }, emission.key)
        });
    }

    /// Sessions that end by this can no longer be merged with.
    #[inline]
    fn forgotten<A: Aggregate>(&self, context: &Context<A>) -> i64 {
        self.gap.merges_until.map_or(DAWN, |until| context.time - until)
    }
}

/// Takes a session out of the store and merges it into a cell.
#[inline(always)]
fn absorb<A: Aggregate>(
    cell: Option<Cell<A::State>>,
    key: Key,
    window: Window,
    merged: Window,
    sessions: &mut Sorted<Cell<A::State>>,
    context: &mut Context<A>,
) -> Cell<A::State> {
    let session = sessions.remove(window);
    // Only a session of one instant is known to be the same session afterwards.
    if context.rules.emit_updates && merged.start != merged.end {
        context.emit(Change::Merged, key, window, &session);
    }
    // A user's own merge may tell merging into an empty state from not merging.
    if cell.is_none() && context.aggregate.is_order_free() {
        return session;
    }
    let mut cell = cell.unwrap_or_default();
    cell.merge(&context.aggregate, &session);
    cell
}
