//! What a view has to look up in all the rows of a query's input or results.

use tideline_core::Millis;

use super::QueryRun;
use crate::{KeyId, NULL_KEY};

impl QueryRun {
    /// The rows of the input that are the first of their group or, having none, the first such of their key.
    pub fn first_rows(&self) -> Vec<u32> {
        let (mut groups, mut keys) = (vec![false; self.keys().count()], vec![false; self.input.keys.count()]);
        let mut rows = Vec::new();
        for (row, &group) in self.groups().iter().enumerate() {
            let is_seen = match groups.get_mut(group as usize).filter(|_| group != NULL_KEY) {
                Some(is_seen) => is_seen,
                None => &mut keys[self.input.key[row] as usize],
            };
            if !*is_seen {
                *is_seen = true;
                rows.push(row as u32);
            }
        }
        rows
    }

    /// The rows of the input whose group is one of these keys, or which have none.
    pub fn rows_near(&self, keys: &[KeyId]) -> Vec<u32> {
        rows_of(self.groups(), self.keys().count(), [&[NULL_KEY], keys].concat())
    }

    /// The rows of the results that are of these groups, which are in order.
    pub fn results_of(&self, keys: &[KeyId]) -> Vec<u32> {
        let (groups, own) = (self.keys(), &*self.results.keys);
        let mut rows = rows_of(
            &self.results.key,
            own.count(),
            keys.iter().filter_map(|&key| own.counterpart(groups, key)).collect(),
        );
        rows.retain(|&row| {
            self.result_group(row as usize).is_some_and(|key| keys.binary_search(&key).is_ok())
        });
        rows
    }

    /// The group that a result is of.
    #[inline]
    pub fn result_group(&self, row: usize) -> Option<KeyId> {
        self.keys().counterpart(&self.results.keys, self.results.key[row])
    }

    /// The latest of the times of the first so many rows.
    pub fn latest_time(&self, rows: usize) -> Millis {
        const BLOCK: usize = 256;
        let latest = |before, times: &[Millis]| times.iter().copied().fold(before, Millis::max);
        let blocks = self.latest_times.get_or_init(|| {
            let mut blocks = vec![Millis::MIN];
            self.times().chunks(BLOCK).for_each(|times| blocks.push(latest(blocks[blocks.len() - 1], times)));
            blocks
        });
        latest(blocks[rows / BLOCK], &self.times()[rows - rows % BLOCK..rows])
    }
}

/// The rows of a column of ids that have one of the keys, or an id that is no key's.
fn rows_of(column: &[KeyId], ids: usize, keys: Vec<KeyId>) -> Vec<u32> {
    let (mut is_wanted, mut rows) = (vec![false; ids], Vec::new());
    keys.into_iter().for_each(|key| is_wanted[key as usize] = true);
    for (row, &key) in column.iter().enumerate() {
        if is_wanted.get(key as usize).is_none_or(|&is_wanted| is_wanted) {
            rows.push(row as u32);
        }
    }
    rows
}
