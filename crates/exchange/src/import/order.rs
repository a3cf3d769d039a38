//! Puts the records in an order of arrival that keeps the order of each partition.

use tideline_model::ImportSetting::{Arrival, Partition};
use tideline_model::Millis;

use super::reader::{Record, Records};
use super::remarks::{Fault, Notes};
use super::roles::{Arrives, Roles};

/// Afterwards the records go by topic and then by arrival.
pub fn arrange(records: &mut Records, roles: &Roles, notes: &Notes) -> Result<(), Fault> {
    drop_unsound_offsets(&mut records.list, notes);
    let in_file: Vec<_> = records.list.iter().map(lane).collect();
    // Only a list of one's own says by its arrivals what the order was. A dump of a topic is in that order.
    let by_arrival = records.has_arrivals && !roles.is_kafka;
    sort(&mut records.list, &|record| {
        (lane(record), record.offset.unwrap_or(if by_arrival { record.arrives } else { 0 }))
    });
    drop_repeats(records, notes)?;
    let list = &mut records.list;
    if runs_backwards(list) {
        notes.whole(
            "each record is older than the one above it; if the newest come first, reverse the rows",
            &[],
        );
    }
    if matches!(roles.arrives, Arrives::InFileOrder) {
        interleave(list, &in_file);
        hold_back(list, |record| (record.topic, None), &Notes::default());
    } else {
        let quiet = Notes::default();
        hold_back(list, lane, if records.has_arrivals { notes } else { &quiet });
        sort(list, &|record| ((record.topic, None), record.arrives));
    }
    if !records.has_arrivals {
        notes.whole(assumption(roles), &[Arrival]);
    }
    Ok(())
}

fn assumption(roles: &Roles) -> &'static str {
    match (&roles.arrives, &roles.partition) {
        (Arrives::ByEventTime, Some(_)) => {
            "the dump has no arrival times; each record is assumed to arrive at its event time, or right after \
             the record before it on its partition if that is later"
        }
        _ => {
            "the dump has no arrival times; each record is assumed to arrive at its event time, or right after \
             the record above it if that is later"
        }
    }
}

type Lane = (u16, Option<u16>);

fn lane(record: &Record) -> Lane {
    (record.topic, record.partition)
}

/// Stable, and one copy of the sort for all its uses.
fn sort(list: &mut [Record], key: &dyn Fn(&Record) -> (Lane, i64)) {
    list.sort_by_key(key);
}

/// Offsets order nothing unless every record has one, and it is known which partition each counts in.
fn drop_unsound_offsets(list: &mut [Record], notes: &Notes) {
    let unplaced = || list.iter().filter(|record| record.partition.is_none());
    let rise = unplaced().is_sorted_by(|a, b| a.offset < b.offset)
        || unplaced().is_sorted_by(|a, b| a.offset > b.offset);
    let is_mixed = unplaced().next().is_some() && list.iter().any(|record| record.partition.is_some());
    if list.iter().any(|record| record.offset.is_some())
        && (!rise || is_mixed || list.iter().any(|record| record.offset.is_none()))
    {
        notes.whole(
            "the offsets are left out, since not every row has one and names its partition",
            &[Partition],
        );
        list.iter_mut().for_each(|record| record.offset = None);
    }
}

fn runs_backwards(list: &[Record]) -> bool {
    let mut neighbours = list.windows(2).filter(|pair| lane(&pair[0]) == lane(&pair[1]));
    neighbours.clone().nth(2).is_some()
        && neighbours.all(|pair| pair[0].offset.is_none() && pair[0].time > pair[1].time)
}

/// Dumps that overlap have some records twice.
fn drop_repeats(records: &mut Records, notes: &Notes) -> Result<(), Fault> {
    let is_twin = |a: &Record, b: &Record| a.offset.is_some() && (lane(a), a.offset) == (lane(b), b.offset);
    for pair in records.list.windows(2).filter(|pair| is_twin(&pair[0], &pair[1])) {
        let [first, second] = [0, 1].map(|side| (pair[side].time, records.key_and_value(&pair[side])));
        if first != second {
            let (offset, partition) = (pair[1].offset.unwrap_or(0), pair[1].partition.unwrap_or(0));
            let message = format!(
                "an earlier record also has offset {offset} of partition {partition}; import one topic at a time"
            );
            return Err(Fault::new(message).at(pair[1].at as usize));
        }
        notes.row(pair[1].at as usize, "this repeats an earlier record with its offset, and is left out");
    }
    records.list.dedup_by(|a, b| is_twin(a, b));
    Ok(())
}

/// Takes the records, which go by partition, in the turns that their partitions have in the dump.
fn interleave(list: &mut Vec<Record>, turns: &[Lane]) {
    let mut queues: Vec<_> =
        list.chunk_by(|a, b| lane(a) == lane(b)).map(|queue| (lane(&queue[0]), queue.iter())).collect();
    let mut next = |turn| {
        let index = queues.binary_search_by_key(turn, |&(lane, _)| lane).ok()?;
        queues[index].1.next().cloned()
    };
    *list = turns.iter().filter_map(&mut next).collect();
    sort(list, &|record| ((record.topic, None), 0));
}

/// Lets no record arrive before the one ahead of it in its queue.
fn hold_back(list: &mut [Record], queue: fn(&Record) -> Lane, notes: &Notes) {
    for queue in list.chunk_by_mut(|a, b| queue(a) == queue(b)) {
        let mut last = Millis::MIN;
        for record in queue {
            if record.arrives < last {
                notes.row(
                    record.at as usize,
                    "this arrives later than it says, to keep the order of its partition",
                );
            }
            last = last.max(record.arrives);
            record.arrives = last;
        }
    }
}
