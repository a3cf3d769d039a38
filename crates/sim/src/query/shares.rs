//! How a query's input is divided among tasks.

use tideline_core::partition_of;

use super::feed::Feed;
use super::task::Source;
use crate::{KeyId, NULL_KEY};

pub struct Shares {
    shares: Vec<Share>,
    /// With several tasks, each row's key as its task numbers them.
    key: Option<Vec<KeyId>>,
    /// The partition of each key, if records are sent through a repartition step.
    homes: Option<Vec<u16>>,
}

/// The part of the input that one task reads.
pub struct Share {
    pub partition: u16,
    /// Without them, all rows.
    rows: Option<Vec<u32>>,
    /// With several tasks each numbers its own keys, so that it keeps no room for the others'.
    pub keys: Option<Vec<KeyId>>,
}

impl Shares {
    /// A task for each partition: of the input or, if the key has changed, of a repartition step.
    pub fn new(feed: &Feed, partitions: u16, regroups: bool) -> Self {
        if partitions == 1 {
            return Self {
                shares: vec![Share { partition: 0, rows: None, keys: None }],
                key: None,
                homes: None,
            };
        }
        let group = feed.group();
        let repartition = |key| partition_of(feed.keys.bytes(key).unwrap_or_default(), partitions);
        let homes = regroups.then(|| (0..feed.keys.count() as KeyId).map(repartition).collect());
        let mut rows = vec![Vec::new(); partitions.into()];
        for row in 0..group.len() {
            rows[usize::from(partition(feed, homes.as_ref(), row))].push(row as u32);
        }

        let mut local = vec![NULL_KEY; group.len()];
        let mut ranks = vec![NULL_KEY; feed.keys.count()];
        let mut seen_in = vec![u16::MAX; feed.keys.count()];
        let shares = (0..).zip(rows).filter(|(_, rows)| !rows.is_empty()).map(|(partition, rows)| {
            let is_new = |&key: &KeyId| std::mem::replace(&mut seen_in[key as usize], partition) != partition;
            let keys = std::iter::once(NULL_KEY).chain(rows.iter().map(|&row| group[row as usize]));
            let mut keys: Vec<_> = keys.filter(is_new).collect();
            keys.sort_unstable();
            (0..).zip(&keys).for_each(|(rank, &key)| ranks[key as usize] = rank);
            rows.iter().for_each(|&row| local[row as usize] = ranks[group[row as usize] as usize]);
            Share { partition, rows: Some(rows), keys: Some(keys) }
        });
        Self { shares: shares.collect(), key: Some(local), homes }
    }

    /// That of the share that has a row.
    #[inline]
    pub fn partition(&self, feed: &Feed, row: usize) -> u16 {
        self.key.as_ref().map_or(0, |_| partition(feed, self.homes.as_ref(), row))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Share> {
        self.shares.iter()
    }

    pub fn source<'a>(&'a self, share: &'a Share, feed: &'a Feed) -> Source<'a> {
        Source {
            feed,
            rows: share.rows.as_deref(),
            key: self.key.as_deref().unwrap_or(feed.group()),
            keys: share.keys.as_ref().map_or(feed.keys.count(), Vec::len),
            only: None,
        }
    }
}

#[inline]
fn partition(feed: &Feed, homes: Option<&Vec<u16>>, row: usize) -> u16 {
    homes.map_or_else(|| feed.input.partition(row), |homes| homes[feed.group()[row] as usize])
}
