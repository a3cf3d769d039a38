//! What a task reads.

use std::borrow::Cow;
use std::ops::Range;

use tideline_core::Millis;

use crate::KeyId;
use crate::query::feed::Feed;

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub feed: &'a Feed,
    /// Without them, all rows.
    pub rows: Option<&'a [u32]>,
    /// For each row of the feed, its key as this task numbers them.
    pub key: &'a [KeyId],
    pub keys: usize,
}

/// Some of a task's rows, side by side even if they lie far apart in the feed.
pub struct Batch<'a, I: Clone> {
    /// The index in the source of the first.
    pub first: usize,
    pub clock: Cow<'a, [Millis]>,
    pub time: Cow<'a, [Millis]>,
    pub key: Cow<'a, [KeyId]>,
    pub input: Cow<'a, [I]>,
}

impl<'a> Source<'a> {
    pub fn len(&self) -> usize {
        self.rows.map_or(self.key.len(), <[u32]>::len)
    }

    #[inline]
    pub fn row(&self, index: usize) -> usize {
        self.rows.map_or(index, |rows| rows[index] as usize)
    }

    /// `inputs` is the fold's column of inputs, if it has one. Otherwise an input is made from its row.
    pub fn batch<I: Copy + From<u32>>(&self, indices: Range<usize>, inputs: Option<&'a [I]>) -> Batch<'a, I> {
        let rows = indices.clone().map(|index| I::from(self.row(index) as u32));
        Batch {
            first: indices.start,
            clock: self.part(&self.feed.input.clock, indices.clone()),
            time: self.part(self.feed.time(), indices.clone()),
            key: self.part(self.key, indices.clone()),
            input: inputs.map_or_else(|| rows.collect(), |inputs| self.part(inputs, indices)),
        }
    }

    fn part<T: Copy>(&self, column: &'a [T], indices: Range<usize>) -> Cow<'a, [T]> {
        match self.rows {
            None => column[indices].into(),
            Some(rows) => rows[indices].iter().map(|&row| column[row as usize]).collect(),
        }
    }
}
