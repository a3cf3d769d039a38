//! Timers for keys.

use alloc::collections::BinaryHeap;
use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;

use crate::{Key, Millis, NEVER};

const SLOTS: usize = 4096;
const WORD: usize = u64::BITS as usize;

/// Deadlines in the next few seconds sit in a slot for their millisecond. Others wait in a heap.
pub struct Wheel {
    /// The slots hold the deadlines from this one on.
    first: Millis,
    slots: Vec<Vec<Key>>,
    /// A bit for each slot that is in use.
    used: [u64; SLOTS / WORD],
    near: usize,
    far: BinaryHeap<Reverse<(Millis, Key)>>,
}

const fn slot(deadline: Millis) -> usize {
    deadline as usize % SLOTS
}

impl Wheel {
    pub fn new(first: Millis) -> Self {
        Self {
            first,
            slots: vec![Vec::new(); SLOTS],
            used: [0; SLOTS / WORD],
            near: 0,
            far: BinaryHeap::new(),
        }
    }

    #[inline]
    pub fn set(&mut self, deadline: Millis, key: Key) {
        if (0..SLOTS as Millis).contains(&(deadline - self.first)) {
            let slot = slot(deadline);
            self.slots[slot].push(key);
            self.used[slot / WORD] |= 1 << (slot % WORD);
            self.near += 1;
        } else {
            self.far.push(Reverse((deadline, key)));
        }
    }

    /// Moves the timers that are due by `time` to `due`.
    pub fn take_due(&mut self, time: Millis, due: &mut Vec<(Millis, Key)>) {
        while let Some(deadline) = self.next_near().filter(|&deadline| deadline <= time) {
            let slot = slot(deadline);
            self.near -= self.slots[slot].len();
            self.used[slot / WORD] &= !(1 << (slot % WORD));
            due.extend(self.slots[slot].drain(..).map(|key| (deadline, key)));
            self.first = deadline;
        }
        self.first = time + 1;
        while self.far.peek().is_some_and(|&Reverse((deadline, _))| deadline <= time) {
            due.extend(self.far.pop().map(|Reverse(timer)| timer));
        }
    }

    pub fn next(&self) -> Millis {
        let far = self.far.peek().map_or(NEVER, |&Reverse((deadline, _))| deadline);
        self.next_near().map_or(far, |near| near.min(far))
    }

    /// The key of each timer.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        let near = self.slots.iter().flatten().copied().take(self.near);
        near.chain(self.far.iter().map(|&Reverse((_, key))| key))
    }

    #[inline]
    fn next_near(&self) -> Option<Millis> {
        if self.near == 0 {
            return None;
        }
        let mut deadline = self.first;
        loop {
            let (word, bit) = (slot(deadline) / WORD, slot(deadline) % WORD);
            match self.used[word] >> bit {
                0 => deadline += (WORD - bit) as Millis,
                ahead => return Some(deadline + Millis::from(ahead.trailing_zeros())),
            }
        }
    }
}
