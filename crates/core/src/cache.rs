//! The record cache: between flushes, only the last change to each window is kept.

use alloc::vec::Vec;

use crate::store::HashMap;
use crate::{Change, DAWN, Emission, Key, Millis, Window};

pub struct RecordCache<S> {
    dirty: HashMap<(Key, Window), Dirty<S>>,
    writes: u64,
    flushing: Vec<Dirty<S>>,
    /// How far behind the highest stored end a session is out of the store's sight.
    retention: Millis,
    highest_end: Millis,
    /// Without windows a key has one entry, though the span of its records grows.
    windowed: bool,
}

struct Dirty<S> {
    write: u64,
    /// The store behind the cache has an earlier value of this window.
    stored: bool,
    emission: Emission<S>,
}

impl<S> RecordCache<S> {
    pub fn new(retention: Millis, windowed: bool) -> Self {
        Self {
            dirty: HashMap::default(),
            writes: 0,
            flushing: Vec::new(),
            retention,
            highest_end: DAWN,
            windowed,
        }
    }

    pub fn is_clean(&self) -> bool {
        self.dirty.is_empty()
    }

    pub fn put(&mut self, emission: Emission<S>) {
        let Emission { change, key, window, ref cell } = emission;
        // A session that changes is first taken back, unless it is of one instant.
        let existed = change == Change::Merged || (window.start == window.end && cell.records > 1);
        let entry = (key, if self.windowed { window } else { Window::default() });
        let stored = self.dirty.get(&entry).map_or(existed, |dirty| dirty.stored);
        self.writes += 1;
        self.dirty.insert(entry, Dirty { write: self.writes, stored, emission });
    }

    /// Passes on the changes in the order of their last writes. Taking a session back is passed on only if
    /// the store can find it.
    pub fn flush(&mut self, out: &mut Vec<Emission<S>>) {
        self.flushing.extend(self.dirty.drain().map(|(_, dirty)| dirty));
        self.flushing.sort_unstable_by_key(|dirty| dirty.write);
        // Draining walks all the capacity, which one busy interval must not leave large for good.
        self.dirty.shrink_to(4 * self.flushing.len() + 8);
        for Dirty { stored, emission, .. } in self.flushing.drain(..) {
            let end = emission.window.end;
            if emission.change != Change::Merged || (stored && end > self.highest_end - self.retention) {
                self.highest_end = self.highest_end.max(end);
                out.push(emission);
            }
        }
    }
}
