use std::ops::RangeInclusive;

use tideline_core::Random;

/// The draws that make one case. They depend on the seed and the case's number alone.
pub struct Dice(Random);

impl Dice {
    pub fn new(seed: u64, case: u64) -> Self {
        Self(Random::new(seed, case))
    }

    pub fn within(&mut self, range: RangeInclusive<i64>) -> i64 {
        range.start() + self.0.below(range.end().abs_diff(*range.start()) + 1) as i64
    }

    pub fn one_in(&mut self, odds: u64) -> bool {
        self.0.below(odds) == 0
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.0.below(items.len() as u64) as usize].clone()
    }

    /// A draw once in `odds` times.
    pub fn rarely<T>(&mut self, odds: u64, draw: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.one_in(odds).then(|| draw(self))
    }
}
