//! Timers for keys.

use alloc::boxed::Box;
use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Reverse;

use crate::{DAWN, Key, Millis, NEVER};

const SLOTS: usize = 4096;
const WORD: usize = u64::BITS as usize;
const END: u32 = u32::MAX;

/// Deadlines in the next few seconds are listed in a slot for their millisecond. Others wait in a heap.
pub struct Wheel {
    /// The slots hold deadlines from this one on. None is earlier.
    first: Millis,
    heads: Box<[u32; SLOTS]>,
    /// A bit for each slot that is in use.
    used: [u64; SLOTS / WORD],
    /// The slots' lists and the free list: a key, and the next link.
    links: Vec<(Key, u32)>,
    free: u32,
    near: usize,
    far: BinaryHeap<Reverse<(Millis, Key)>>,
}

const fn slot(deadline: Millis) -> usize {
    deadline as usize % SLOTS
}

impl Wheel {
    pub fn new() -> Self {
        let (heads, used) = (Box::new([END; SLOTS]), [0; SLOTS / WORD]);
        Self { first: DAWN, heads, used, links: Vec::new(), free: END, near: 0, far: BinaryHeap::new() }
    }

    #[inline]
    pub fn set(&mut self, deadline: Millis, key: Key, now: Millis) {
        if self.near == 0 {
            self.first = now;
        }
        if !self.covers(deadline) {
            return self.far.push(Reverse((deadline, key)));
        }
        let slot = slot(deadline);
        let link = (key, self.heads[slot]);
        self.heads[slot] = self.free;
        if let Some(free) = self.links.get_mut(self.free as usize) {
            self.free = core::mem::replace(free, link).1;
        } else {
            self.heads[slot] = self.links.len() as u32;
            self.links.push(link);
        }
        self.used[slot / WORD] |= 1 << (slot % WORD);
        self.near += 1;
    }

    /// Takes one of the timers for this deadline, before which there must be none.
    #[inline]
    pub fn take(&mut self, deadline: Millis) -> Option<Key> {
        let (slot, is_near) = (slot(deadline), self.covers(deadline));
        let head = self.heads[slot];
        if let Some((key, next)) = self.links.get_mut(head as usize).filter(|_| is_near) {
            self.heads[slot] = core::mem::replace(next, self.free);
            self.used[slot / WORD] &= !(u64::from(self.heads[slot] == END) << (slot % WORD));
            (self.free, self.near) = (head, self.near - 1);
            return Some(*key);
        }
        self.far.peek().filter(|&&Reverse((far, _))| far == deadline)?;
        self.far.pop().map(|Reverse((_, key))| key)
    }

    /// The next deadline, given that none is before `now`.
    #[inline]
    pub fn next_from(&mut self, now: Millis) -> Millis {
        let far = self.far.peek().map_or(NEVER, |&Reverse((deadline, _))| deadline);
        if self.near == 0 {
            return far;
        }
        self.first = self.first.max(now);
        let mut deadline = self.first;
        loop {
            let (word, bit) = (slot(deadline) / WORD, slot(deadline) % WORD);
            match self.used[word] >> bit {
                0 => deadline += (WORD - bit) as Millis,
                ahead => return far.min(deadline + Millis::from(ahead.trailing_zeros())),
            }
        }
    }

    /// The key of each timer.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        let link = |index: u32| self.links.get(index as usize);
        let lists =
            self.heads.iter().flat_map(move |&head| core::iter::successors(link(head), move |it| link(it.1)));
        lists.map(|&(key, _)| key).take(self.near).chain(self.far.iter().map(|&Reverse((_, key))| key))
    }

    #[inline]
    fn covers(&self, deadline: Millis) -> bool {
        (0..SLOTS as Millis).contains(&(deadline - self.first))
    }
}
