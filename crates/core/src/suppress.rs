//! Holds updates back until their window has closed by a clock of its own.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use crate::{Cell, Change, DAWN, Emission, Key, Millis, Window};

pub struct Suppressor<S> {
    /// How long after its end a window is released.
    wait: Millis,
    /// The highest timestamp among the updates so far.
    time: Millis,
    /// By end, key and start.
    held: BTreeMap<(Millis, Key, Millis), Cell<S>>,
}

impl<S> Suppressor<S> {
    pub fn new(wait: Millis) -> Self {
        Self { wait, time: DAWN, held: BTreeMap::new() }
    }

    /// Takes one update, and releases all that is due after it.
    pub fn put(&mut self, update: Emission<S>, out: &mut Vec<Emission<S>>) {
        let Emission { change, key, window, cell } = update;
        self.time = self.time.max(cell.newest);
        if change == Change::Merged {
            self.held.remove(&(window.end, key, window.start));
        } else {
            self.held.insert((window.end, key, window.start), cell);
        }
        while let Some(first) = self.held.first_entry().filter(|first| first.key().0 + self.wait <= self.time)
        {
            let ((end, key, start), cell) = first.remove_entry();
            out.push(Emission { change: Change::Final, key, window: Window { start, end }, cell });
        }
    }
}
