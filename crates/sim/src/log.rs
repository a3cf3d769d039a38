//! A topic's records, in the order in which they were appended.

use std::rc::Rc;

use tideline_core::{Millis, Moment, Window};
use tideline_expr::Value;
use tideline_model::{KeyFormat, ResultKind};

use crate::keys::Interner;
use crate::{Column, KeyId, Keys, Numbering};

/// Each vector is a column with an item for every row, except where it says that it may be empty.
#[derive(Clone, Debug, Default)]
pub struct Log {
    /// With `arrived`, the `Moment` of the append. Moments never go back.
    pub clock: Vec<Millis>,
    pub arrived: Vec<u32>,
    pub timestamp: Vec<Millis>,
    pub key: Vec<KeyId>,
    pub keys: Rc<Keys>,
    pub values: Column,
    pub tag: Vec<Tag>,
    /// Empty if no key is windowed.
    pub window: Vec<Window>,
    /// Both are empty if every record is on partition 0, where the nth record is in the nth row.
    pub partition: Vec<u16>,
    pub nth: Vec<u32>,
    pub numbering: Numbering,
}

/// Where a record comes from. The default is a scripted record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tag {
    /// What kind of aggregate result it is, if it is one.
    pub kind: Option<ResultKind>,
    /// A timer led to it, and no scripted record.
    pub by_timer: bool,
    pub windowed: bool,
    /// The script left its value out.
    pub omitted: bool,
}

impl Log {
    pub fn len(&self) -> usize {
        self.clock.len()
    }

    pub fn is_empty(&self) -> bool {
        self.clock.is_empty()
    }

    #[inline]
    pub fn moment(&self, row: usize) -> Moment {
        Moment { clock: self.clock[row], arrived: self.arrived[row] }
    }

    /// The number of the scripted record that this is, or that led to it.
    pub fn cause(&self, row: usize) -> Option<u32> {
        (!self.tag[row].by_timer).then(|| self.arrived[row] - 1)
    }

    pub fn has_null_key(&self) -> bool {
        self.keys.has_null_in(&self.key)
    }

    pub fn key(&self, row: usize) -> &Value {
        self.keys.value(self.key[row])
    }

    #[inline]
    pub fn value(&self, row: usize) -> Value {
        if self.is_tombstone(row) { Value::Null } else { self.values.get(row) }
    }

    #[inline]
    pub fn is_tombstone(&self, row: usize) -> bool {
        self.tag[row].kind == Some(ResultKind::Tombstone)
    }

    pub fn window(&self, row: usize) -> Option<Window> {
        self.tag[row].windowed.then(|| self.window[row])
    }

    #[inline]
    pub fn partition(&self, row: usize) -> u16 {
        self.partition.get(row).copied().unwrap_or(0)
    }

    /// How many records stand before it on its partition.
    #[inline]
    pub fn nth(&self, row: usize) -> u32 {
        self.nth.get(row).copied().unwrap_or(row as u32)
    }

    #[inline]
    pub fn offset(&self, row: usize) -> i64 {
        self.numbering.offset(self.partition(row), self.nth(row))
    }

    /// How many rows have been appended by `moment`.
    pub fn rows_by(&self, moment: Moment) -> usize {
        let from = self.clock.partition_point(|&clock| clock < moment.clock);
        let to = self.clock.partition_point(|&clock| clock <= moment.clock);
        from + self.arrived[from..to].partition_point(|&arrived| arrived <= moment.arrived)
    }

    /// How many rows were appended before `moment`.
    pub fn rows_before(&self, moment: Moment) -> usize {
        self.rows_by(match moment.arrived.checked_sub(1) {
            Some(arrived) => Moment { arrived, ..moment },
            None => Moment::end_of(moment.clock - 1),
        })
    }

    /// Puts each row on a partition, and numbers the rows of each.
    pub fn place(&mut self, partitions: Vec<u16>) {
        let mut ends = vec![0; partitions.iter().max().map_or(0, |&last| usize::from(last) + 1)];
        let offsets = partitions.iter().map(|&partition| {
            ends[usize::from(partition)] += 1;
            ends[usize::from(partition)] - 1
        });
        self.nth = offsets.collect();
        self.partition = partitions;
    }

    /// As `select`, but it lets go of each column once that is done, and so takes little more memory.
    pub(crate) fn reordered(self, rows: &[u32]) -> Self {
        fn take<T: Clone>(column: Vec<T>, rows: &[u32]) -> Vec<T> {
            select(&column, rows)
        }
        Self {
            clock: take(self.clock, rows),
            arrived: take(self.arrived, rows),
            timestamp: take(self.timestamp, rows),
            key: take(self.key, rows),
            keys: self.keys,
            tag: take(self.tag, rows),
            window: take(self.window, rows),
            partition: take(self.partition, rows),
            values: self.values.select(rows),
            ..Self::default()
        }
    }

    /// These rows in this order. They keep their partitions, and have no offsets until `place` is called.
    pub fn select(&self, rows: &[u32]) -> Self {
        Self {
            clock: select(&self.clock, rows),
            arrived: select(&self.arrived, rows),
            timestamp: select(&self.timestamp, rows),
            key: select(&self.key, rows),
            keys: self.keys.clone(),
            values: self.values.select(rows),
            tag: select(&self.tag, rows),
            window: select(&self.window, rows),
            partition: select(&self.partition, rows),
            nth: Vec::new(),
            numbering: Numbering::default(),
        }
    }

    /// The same records with their keys written in `format`, unless they already are.
    pub(crate) fn respelled(&self, format: KeyFormat) -> Option<Self> {
        (!self.keys.are_written_in(format)).then(|| {
            let mut interner = Interner::new(format);
            let ids: Vec<_> =
                (0..self.keys.count()).map(|id| interner.intern(self.keys.value(id as KeyId))).collect();
            let mut key: Vec<_> = self.key.iter().map(|&id| ids[id as usize]).collect();
            Self { keys: interner.finish(&mut key), key, ..self.clone() }
        })
    }

    /// The records appended at `clock` or later, with their offsets.
    pub fn since(&self, clock: Millis) -> Self {
        let rows = Vec::from_iter(self.clock.partition_point(|&at| at < clock) as u32..self.len() as u32);
        let nth = rows.iter().map(|&row| self.nth(row as usize)).collect();
        Self { nth, numbering: self.numbering.clone(), ..self.select(&rows) }
    }

    pub fn entry(&self, row: usize, key: KeyId) -> Entry {
        Entry {
            moment: self.moment(row),
            timestamp: self.timestamp[row],
            key,
            value: self.value(row),
            tag: self.tag[row],
            window: self.window(row),
        }
    }
}

/// These rows of a column, or none of one that is left empty.
fn select<T: Clone>(column: &[T], rows: &[u32]) -> Vec<T> {
    if column.is_empty() {
        Vec::new()
    } else {
        rows.iter().map(|&row| column[row as usize].clone()).collect()
    }
}

/// One record on its way into a log.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Scripted record `n` has `arrived: n + 1`.
    pub moment: Moment,
    pub timestamp: Millis,
    /// From `LogBuilder::keys`.
    pub key: KeyId,
    pub value: Value,
    pub tag: Tag,
    pub window: Option<Window>,
}

#[derive(Default)]
pub struct LogBuilder {
    pub keys: Interner,
    log: Log,
}

impl LogBuilder {
    pub fn new(key_format: KeyFormat) -> Self {
        Self { keys: Interner::new(key_format), ..Self::default() }
    }

    #[inline]
    pub fn push(&mut self, entry: Entry) {
        let log = &mut self.log;
        if let Some(window) = entry.window {
            log.window.resize(log.len(), Window::default());
            log.window.push(window);
        }
        log.clock.push(entry.moment.clock);
        log.arrived.push(entry.moment.arrived);
        log.timestamp.push(entry.timestamp);
        log.key.push(entry.key);
        log.tag.push(Tag { windowed: entry.window.is_some(), ..entry.tag });
        log.values.push(entry.value);
    }

    /// Adds records that are numbered from `first`, with an item for each in every column.
    pub(crate) fn extend(
        &mut self,
        first: u32,
        [clock, timestamp]: [&[Millis]; 2],
        key: &[KeyId],
        values: &Column,
        tag: impl Fn(usize) -> Tag,
    ) {
        let log = &mut self.log;
        log.clock.extend_from_slice(clock);
        log.arrived.extend(first..first + key.len() as u32);
        log.timestamp.extend_from_slice(timestamp);
        log.key.extend_from_slice(key);
        log.tag.extend((0..key.len()).map(tag));
        log.values.append(values);
    }

    /// Makes room at once, since WebAssembly never gives back what growing by steps leaves behind.
    pub(crate) fn reserve(&mut self, rows: usize) {
        let log = &mut self.log;
        [&mut log.clock, &mut log.timestamp].into_iter().for_each(|column| column.reserve(rows));
        [&mut log.arrived, &mut log.key].into_iter().for_each(|column| column.reserve(rows));
        log.tag.reserve(rows);
        log.values.reserve(rows);
    }

    /// The log, with every record on partition 0 until `Log::place` is called.
    pub fn finish(mut self) -> Log {
        if !self.log.window.is_empty() {
            self.log.window.resize(self.log.len(), Window::default());
        }
        let keys = self.keys.finish(&mut self.log.key);
        Log { keys, ..self.log }
    }
}
