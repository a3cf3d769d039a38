//! One key's windows, in the order of their ends.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use either::Either::{Left, Right};

use crate::{Millis, Window};

/// A key mostly has a window or two, for which a vector is fastest. The tree keeps inserts cheap when it has
/// many.
pub enum Sorted<V> {
    Few(Vec<(Window, V)>),
    Many(BTreeMap<(Millis, Millis), V>),
}

const FEW: usize = 32;

const fn rank(window: Window) -> (Millis, Millis) {
    (window.end, window.start)
}

/// How many of the windows come before this rank. Most of the action is at the newest end.
#[inline]
fn before<V>(few: &[(Window, V)], limit: (Millis, Millis)) -> usize {
    few.iter().rposition(|&(window, _)| rank(window) < limit).map_or(0, |index| index + 1)
}

impl<V> Default for Sorted<V> {
    fn default() -> Self {
        Self::Few(Vec::new())
    }
}

impl<V: Default> Sorted<V> {
    #[inline]
    pub fn cells_from(&self, end: Millis) -> impl Iterator<Item = (Window, &V)> {
        let from = (end, Millis::MIN);
        match self {
            Self::Few(few) => Left(few[before(few, from)..].iter().map(|(window, value)| (*window, value))),
            Self::Many(many) => {
                Right(many.range(from..).map(|(&(end, start), value)| (Window { start, end }, value)))
            }
        }
    }

    #[inline]
    pub fn newest(&self) -> Option<Window> {
        match self {
            Self::Few(few) => few.last().map(|&(window, _)| window),
            Self::Many(many) => many.last_key_value().map(|(&(end, start), _)| Window { start, end }),
        }
    }

    /// The first two windows that end from `end` on, as far as they start by `start`.
    #[inline(never)]
    pub fn first_two(&self, end: Millis, start: Millis) -> (Option<Window>, Option<Window>) {
        let mut found =
            self.cells_from(end).map(|(window, _)| window).take_while(|window| window.start <= start);
        let first = found.next();
        (first, first.and_then(|_| found.next()))
    }

    /// The last of the windows that end from `first` to `last`.
    pub fn last_between(&self, first: Millis, last: Millis) -> Option<(Window, &V)> {
        let to = (last + 1, Millis::MIN);
        let found = match self {
            Self::Few(few) => few[..before(few, to)].last().map(|(window, value)| (*window, value)),
            Self::Many(many) => {
                many.range(..to).next_back().map(|(&(end, start), value)| (Window { start, end }, value))
            }
        };
        found.filter(|(window, _)| window.end >= first)
    }

    /// The windows that end from `first` to `last`.
    pub fn between(
        &mut self,
        first: Millis,
        last: Millis,
    ) -> impl DoubleEndedIterator<Item = (Window, &mut V)> {
        let (from, to) = ((first, Millis::MIN), ((last + 1).max(first), Millis::MIN));
        match self {
            Self::Few(few) => {
                let range = before(few, from)..before(few, to);
                Left(few[range].iter_mut().map(|(window, value)| (*window, value)))
            }
            Self::Many(many) => {
                Right(many.range_mut(from..to).map(|(&(end, start), value)| (Window { start, end }, value)))
            }
        }
    }

    /// Visits the windows that end from `first` to `last`, and gives the end of the next.
    #[inline]
    pub fn visit(
        &mut self,
        first: Millis,
        last: Millis,
        mut visit: impl FnMut(Window, &mut V),
    ) -> Option<Millis> {
        if let Self::Few(few) = self {
            for (window, value) in few {
                if window.end > last {
                    return Some(window.end);
                } else if window.end >= first {
                    visit(*window, value);
                }
            }
            return None;
        }
        self.between(first, last).for_each(|(window, value)| visit(window, value));
        self.cells_from(last + 1).next().map(|(window, _)| window.end)
    }

    /// Gives the value of `old` new bounds, or starts a new value. A window with those bounds is replaced.
    #[inline(always)]
    pub fn rebound(&mut self, old: Option<Window>, new: Window) -> &mut V {
        let is_last = |last: Window| {
            if old.is_some() { old == Some(last) && new.end >= last.end } else { last.end < new.end }
        };
        let stays_few = matches!(self, Self::Few(few) if few.len() < FEW && few.last().is_none_or(|&(last, _)| is_last(last)));
        match (stays_few, self) {
            (true, Self::Few(few)) => {
                if old.is_none() {
                    // Of very many keys, most have only ever one window.
                    if few.capacity() == 0 {
                        few.reserve_exact(1);
                    }
                    few.push((new, V::default()));
                }
                let (window, value) = few.last_mut().expect("there is an old window or a new one");
                *window = new;
                value
            }
            (_, sorted) => sorted.reinsert(old, new),
        }
    }

    #[inline(never)]
    fn reinsert(&mut self, old: Option<Window>, new: Window) -> &mut V {
        let value = old.map(|old| self.remove(old)).unwrap_or_default();
        if let Self::Few(few) = self
            && few.len() >= FEW
        {
            let mut many = BTreeMap::new();
            many.extend(few.drain(..).map(|(window, value)| (rank(window), value)));
            *self = Self::Many(many);
        }
        let place = match self {
            Self::Few(few) => {
                let index = before(few, rank(new));
                if few.get(index).is_none_or(|&(window, _)| window != new) {
                    few.insert(index, (new, V::default()));
                }
                &mut few[index].1
            }
            Self::Many(many) => many.entry(rank(new)).or_default(),
        };
        *place = value;
        place
    }

    /// The window must be present.
    pub fn remove(&mut self, window: Window) -> V {
        match self {
            Self::Few(few) => few.remove(before(few, rank(window))).1,
            Self::Many(many) => many.remove(&rank(window)).expect("only a window that was found is removed"),
        }
    }

    /// Drops the windows that end by `end`.
    #[inline]
    pub fn forget(&mut self, end: Millis) {
        match self {
            Self::Few(few) if few.first().is_none_or(|(first, _)| first.end > end) => {}
            Self::Few(few) if few.capacity() == 1 => *few = Vec::new(),
            Self::Few(few) => _ = few.drain(..before(few, (end + 1, Millis::MIN))),
            Self::Many(many) => {
                while let Some(first) = many.first_entry().filter(|first| first.key().0 <= end) {
                    first.remove();
                }
            }
        }
    }
}
