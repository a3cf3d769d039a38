//! Overlapping windows as a total that panes enter and leave.

use crate::store::{Table, Tables};
use crate::{Aggregate, DAWN, Event, Millis, Window};

pub struct RunningTotal<S> {
    total: Table<S>,
    /// The total is the merge of the panes that start in here.
    window: Window,
}

const NO_PANES: Window = Window { start: DAWN, end: DAWN };

impl<S: Clone + Default> RunningTotal<S> {
    pub fn new(keys: usize) -> Self {
        Self { total: Table::new(keys), window: NO_PANES }
    }

    pub fn emptied(&self) -> Self {
        Self { total: self.total.emptied(), window: NO_PANES }
    }

    /// Keeps up with a record for a pane that has already entered.
    pub fn add<A: Aggregate<State = S>>(&mut self, pane: Millis, event: Event<A::Input>, aggregate: &A) {
        if pane < self.window.end {
            self.total.cell(event.key).add(aggregate, event);
        }
    }

    /// Moves on to a later window. An aggregate that cannot deduct starts afresh from the window's panes.
    pub fn slide_to<A: Aggregate<State = S>>(
        &mut self,
        window: Window,
        panes: &Tables<S>,
        aggregate: &A,
    ) -> &Table<S> {
        if !A::DEDUCTS || self.window.end <= window.start {
            self.total.clear();
            self.window = Window { start: window.start, end: window.start };
        }
        for (_, pane) in panes.within(self.window.end..window.end) {
            pane.for_each(|key, cell| self.total.cell(key).merge(aggregate, cell));
        }
        for (_, pane) in panes.within(self.window.start..window.start) {
            pane.for_each(|key, cell| self.total.shrink(key, |total| total.deduct(aggregate, cell)));
        }
        self.window = window;
        &self.total
    }
}
