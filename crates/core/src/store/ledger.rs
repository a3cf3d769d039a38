//! Windows whose bounds come from the records, so that each key has its own.

use alloc::vec::Vec;

use super::sorted::Sorted;
use super::wheel::Wheel;
use crate::operator::Context;
use crate::{Aggregate, Arrange, Cell, Change, Emission, Key, Millis, NEVER, Window};

const PORTION: usize = 1024;

/// Each key has one timer, which is never later than its next window. A session that grows leaves the timer
/// where it is, and it is set again when it goes off.
pub struct Ledger<S> {
    keys: Vec<Page<S>>,
    timers: Wheel,
    /// Windows with one end go by start before key.
    by_start: bool,
}

struct Page<S> {
    windows: Sorted<Cell<S>>,
    timer: Millis,
}

impl<S: Clone + Default> Ledger<S> {
    pub fn new(keys: usize, by_start: bool) -> Self {
        let keys = (0..keys).map(|_| Page { windows: Sorted::default(), timer: NEVER }).collect();
        Self { keys, timers: Wheel::new(), by_start }
    }

    #[inline]
    pub fn windows(&mut self, key: Key) -> &mut Sorted<Cell<S>> {
        &mut self.keys[key as usize].windows
    }

    /// Sees to it that a window which has just been stored will fire. Where none fire, this is instead the
    /// time to let go of the key's windows that end by `forgotten`.
    #[inline]
    pub fn stored<A: Aggregate>(
        &mut self,
        key: Key,
        window: Window,
        forgotten: Millis,
        context: &mut Context<A>,
    ) {
        let page = &mut self.keys[key as usize];
        let fires_at = context.rules.fires_at(window);
        if !context.rules.emit_final {
            page.windows.forget(forgotten);
        } else if fires_at < page.timer && context.time < fires_at {
            page.timer = fires_at;
            self.timers.set(fires_at, key, context.time);
            context.due = context.due.min(fires_at);
        }
    }

    /// Emits a portion of the windows that are due, by end.
    pub fn fire<A: Aggregate<State = S>>(
        &mut self,
        forgotten: Millis,
        context: &mut Context<A>,
        is_lost: impl Fn(Window) -> bool,
    ) {
        let (fires_after, enough) = (context.rules.fires_after, context.emissions.len() + PORTION);
        let mut deadline = context.due;
        while deadline <= context.time && context.emissions.len() < enough {
            let (from, end) = (context.emissions.len(), deadline - fires_after);
            while let Some(key) = self.timers.take(deadline) {
                let page = &mut self.keys[key as usize];
                if page.timer != deadline {
                    continue;
                }
                page.timer = NEVER;
                for (window, cell) in page.windows.cells_from(end) {
                    if window.end > end {
                        page.timer = window.end + fires_after;
                        self.timers.set(page.timer, key, deadline);
                        break;
                    }
                    context.emit(
                        if is_lost(window) { Change::Expired } else { Change::Final },
                        key,
                        window,
                        cell,
                    );
                }
                page.windows.forget(forgotten.min(end));
            }
            if context.emissions.len() > from + 1 {
                self.sort(&mut context.emissions[from..]);
            }
            deadline = self.timers.next_from(deadline);
        }
        context.due = deadline;
    }

    /// Emits all the windows that have not fired.
    pub fn emit_early<A: Aggregate<State = S>>(&self, context: &mut Context<A>) {
        let mut keys: Vec<_> = self.timers.keys().collect();
        keys.sort_unstable();
        keys.dedup();
        let (from, unfired) = (context.emissions.len(), context.time - context.rules.fires_after + 1);
        for key in keys {
            for (window, cell) in self.keys[key as usize].windows.cells_from(unfired) {
                context.emit(Change::Early, key, window, cell);
            }
        }
        self.sort(&mut context.emissions[from..]);
    }

    fn sort(&self, emissions: &mut [Emission<S>]) {
        let rank =
            |it: &Emission<S>| (it.window.end, if self.by_start { it.window.start } else { 0 }, it.key);
        match emissions {
            [first, second] if rank(first) > rank(second) => core::mem::swap(first, second),
            [_, _] => {}
            _ => emissions.arrange_by_key(rank),
        }
    }
}
