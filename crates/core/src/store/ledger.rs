//! Windows whose bounds come from the records, so that each key has its own.

use alloc::vec::Vec;

use super::sorted::Sorted;
use super::wheel::Wheel;
use crate::operator::Context;
use crate::{Aggregate, Cell, Change, DAWN, Key, Millis, NEVER, Window};

/// Each key has one timer, which is never later than its next window. A session that grows leaves the timer
/// where it is, and it is set again when it goes off.
pub struct Ledger<S> {
    keys: Vec<Page<S>>,
    timers: Wheel,
    ringing: Vec<(Millis, Key)>,
}

struct Page<S> {
    windows: Sorted<Cell<S>>,
    timer: Millis,
}

impl<S: Clone + Default> Ledger<S> {
    pub fn new(keys: usize) -> Self {
        let keys = (0..keys).map(|_| Page { windows: Sorted::default(), timer: NEVER }).collect();
        Self { keys, timers: Wheel::new(DAWN), ringing: Vec::new() }
    }

    #[inline]
    pub fn windows(&mut self, key: Key) -> &mut Sorted<Cell<S>> {
        &mut self.keys[key as usize].windows
    }

    /// Stores a window, and lets go of the key's windows that end by `forgotten` and will not fire.
    #[inline]
    pub fn store<A: Aggregate>(
        &mut self,
        key: Key,
        window: Window,
        cell: Cell<S>,
        forgotten: Millis,
        context: &mut Context<A>,
    ) {
        let page = &mut self.keys[key as usize];
        let fires_at = context.rules.fires_at(window);
        if !context.rules.emit_final {
            page.windows.forget(forgotten);
        } else if context.time < fires_at && fires_at < page.timer {
            page.timer = fires_at;
            self.timers.set(fires_at, key);
            context.due = context.due.min(fires_at);
        }
        page.windows.insert(window, cell);
    }

    /// Emits all the windows that are due, in no particular order.
    pub fn fire<A: Aggregate<State = S>>(
        &mut self,
        forgotten: Millis,
        context: &mut Context<A>,
        is_lost: impl Fn(Window) -> bool,
    ) {
        let fires_after = context.rules.fires_after;
        self.timers.take_due(context.time, &mut self.ringing);
        for (deadline, key) in self.ringing.drain(..) {
            let page = &mut self.keys[key as usize];
            if page.timer != deadline {
                continue;
            }
            page.timer = NEVER;
            for (window, cell) in page.windows.cells_from(deadline - fires_after) {
                if !context.has_fired(window) {
                    page.timer = context.rules.fires_at(window);
                    self.timers.set(page.timer, key);
                    break;
                }
                context.emit(
                    if is_lost(window) { Change::Expired } else { Change::Final },
                    key,
                    window,
                    cell,
                );
            }
            page.windows.forget(forgotten.min(context.time - fires_after));
        }
        context.due = self.timers.next();
    }

    /// Emits all the windows that have not fired, in no particular order.
    pub fn emit_early<A: Aggregate<State = S>>(&self, context: &mut Context<A>) {
        let mut keys: Vec<_> = self.timers.keys().collect();
        keys.sort_unstable();
        keys.dedup();
        let unfired = context.time - context.rules.fires_after + 1;
        for key in keys {
            for (window, cell) in self.keys[key as usize].windows.cells_from(unfired) {
                context.emit(Change::Early, key, window, cell);
            }
        }
    }
}
