//! Session windows.

use super::{Change, Context, Verdict};
use crate::store::Ledger;
use crate::{Aggregate, DAWN, END_OF_TIME, Event, Gap, Millis, Rules, Window};

pub struct Sessions<S> {
    gap: Gap,
    ledger: Ledger<S>,
}

impl<S: Clone + Default> Sessions<S> {
    pub fn new(gap: Gap, keys: usize) -> Self {
        Self { gap, ledger: Ledger::new(keys, gap.ordered_by_start) }
    }

    #[inline(never)]
    pub fn accept_one<A: Aggregate<State = S>>(
        &mut self,
        event: Event<A::Input>,
        context: &mut Context<A>,
    ) -> Verdict {
        self.accept(event, context)
    }

    /// Gives the number of the events, and their latest time.
    #[inline]
    pub fn accept_each<A: Aggregate<State = S>>(
        &mut self,
        events: impl Iterator<Item = Event<A::Input>>,
        context: &mut Context<A>,
    ) -> (usize, Millis) {
        let (mut count, mut latest) = (0, DAWN);
        for event in events {
            self.accept(event, context);
            (count, latest) = (count + 1, latest.max(event.time));
        }
        (count, latest)
    }

    #[inline(always)]
    fn accept<A: Aggregate<State = S>>(
        &mut self,
        event: Event<A::Input>,
        context: &mut Context<A>,
    ) -> Verdict {
        let (Gap { reach, tail, .. }, Event { key, time, .. }) = (self.gap, event);
        let forgotten = context.time - self.kept();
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

        let bridged = later.map(|window| (window, sessions.remove(window)));
        let cell = sessions.rebound(earlier, merged);
        // Only a session of one instant is known to be the same session afterwards.
        let takes_back = context.rules.emit_updates && merged.start != merged.end;
        if let Some(window) = earlier {
            if takes_back {
                context.emit(Change::Merged, key, window, cell);
            }
            // A user's own merge may tell merging into an empty state from not merging.
            if !context.aggregate.is_order_free() {
                let session = core::mem::take(cell);
                cell.merge(&context.aggregate, &session);
            }
        }
        if let Some((window, session)) = bridged {
            if takes_back {
                context.emit(Change::Merged, key, window, &session);
            }
            cell.merge(&context.aggregate, &session);
        }
        cell.add(&context.aggregate, event);
        context.updated(key, merged, cell);
        self.ledger.stored(key, merged, forgotten, context);
        context.taken_by(merged)
    }

    pub fn fire<A: Aggregate<State = S>>(&mut self, context: &mut Context<A>) {
        // A record that moves time writes a session that ends there, so time is the highest position.
        let (rules, highest) = (context.rules, context.time);
        self.ledger.fire(self.kept(), context, |window| rules.has_lost(window.end, highest));
    }

    pub fn emit_early<A: Aggregate<State = S>>(&self, context: &mut Context<A>) {
        self.ledger.emit_early(context);
    }

    /// While a record's timestamp and this are more than time, its own session has not ended, and none that it
    /// can reach has fired or been forgotten.
    pub fn leeway(&self, rules: &Rules) -> Millis {
        let Gap { reach, tail, .. } = self.gap;
        (tail + rules.ends_after).min(tail - reach + rules.fires_after.min(self.kept()))
    }

    /// How long after its end a session can be merged with.
    #[inline]
    fn kept(&self) -> Millis {
        self.gap.merges_until.unwrap_or(2 * END_OF_TIME)
    }
}
