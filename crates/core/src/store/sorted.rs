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

impl<V> Sorted<V> {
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

    /// Replaces a window with the same bounds.
    #[inline]
    pub fn insert(&mut self, window: Window, value: V) {
        match self {
            Self::Few(few) if few.len() < FEW => match before(few, rank(window)) {
                index if index == few.len() => few.push((window, value)),
                index if few[index].0 == window => few[index].1 = value,
                index => few.insert(index, (window, value)),
            },
            Self::Few(few) => {
                let all = few.drain(..).chain([(window, value)]);
                *self = Self::Many(all.map(|(window, value)| (rank(window), value)).collect());
            }
            Self::Many(many) => _ = many.insert(rank(window), value),
        }
    }

    /// The window must be present.
    #[inline]
    pub fn remove(&mut self, window: Window) -> V {
        let removed = match self {
            Self::Few(few) => match few.pop_if(|(last, _)| *last == window) {
                None => Some(few.remove(before(few, rank(window))).1),
                last => last.map(|(_, value)| value),
            },
            Self::Many(many) => many.remove(&rank(window)),
        };
        removed.expect("only a window that was found is removed")
    }

    /// Drops the windows that end by `end`.
    #[inline]
    pub fn forget(&mut self, end: Millis) {
        match self {
            Self::Few(few) if few.first().is_none_or(|(first, _)| first.end > end) => {}
            Self::Few(few) => _ = few.drain(..before(few, (end + 1, Millis::MIN))),
            Self::Many(many) => {
                while let Some(first) = many.first_entry().filter(|first| first.key().0 <= end) {
                    first.remove();
                }
            }
        }
    }
}
