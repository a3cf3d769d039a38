//! Takes a whole log through steps: a query without an aggregate, or what follows an aggregate.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use tideline_core::{Millis, Window};
use tideline_expr::Value;
use tideline_model::{KeyFormat, Outcome, ResultKind, Spanned, Step};

use super::sheet::{Key, Sheet};
use super::steps::{Fault, Passing};
use crate::{Column, Entry, Interner, KeyId, Keys, Log, LogBuilder, NULL_KEY, Pace, Tag};

/// What the log holds.
#[derive(Clone, Copy)]
pub enum Passage {
    /// Records, whose new keys are written in this format.
    Records(KeyFormat),
    /// Results of an aggregate. Each stays in its group, however a step respells the key.
    Results,
}

impl Passage {
    fn tag(self, tag: Tag) -> Tag {
        if let Self::Records(_) = self { Tag { kind: None, ..tag } } else { tag }
    }
}

/// The records that leave the steps, and what became of each that entered. There is `room` for so many.
pub async fn run(
    steps: &[Spanned<Step>],
    (input, passage): (Rc<Log>, Passage),
    room: usize,
    pace: &Pace,
) -> Result<(Log, Vec<Outcome>), Fault> {
    if let Some(sheet) =
        Sheet::new(&input).filter(|_| input.len() <= room).and_then(|sheet| sheet.pass(steps))
    {
        let rewritten = Rewritten::new(sheet, &input, passage);
        pace.worked(input.len()).await;
        return Ok(rewritten.over(input, passage));
    }
    let input = &*input;
    let mut flow = Flow::new(input, passage, room);
    let mut outcomes = Vec::with_capacity(input.len());
    for batch in Pace::batches(input.len()) {
        for row in batch.clone() {
            outcomes.push(flow.pass(Passing::new(input, row), steps)?);
        }
        pace.after(batch, input.len()).await;
    }
    flow.output.keys = flow.keys.interner;
    Ok((flow.output.finish(), outcomes))
}

/// The columns that the steps have changed.
struct Rewritten {
    key: Option<(Vec<KeyId>, Rc<Keys>)>,
    values: Column,
    timestamp: Option<Rc<Vec<Millis>>>,
    kept: Option<Vec<bool>>,
}

impl Rewritten {
    fn new(sheet: Sheet, input: &Log, passage: Passage) -> Self {
        let keeps_bytes = match passage {
            Passage::Records(format) => input.keys.are_written_in(format),
            Passage::Results => !input.keys.has_nameless(),
        };
        let key = (!matches!(sheet.key, Key::Own) || !keeps_bytes).then(|| {
            let mut keys = Rekeying::new(input, passage);
            let id = |row| {
                if sheet.keeps(row) { keys.id(row, sheet.key.of(input, row).as_ref()) } else { NULL_KEY }
            };
            let mut ids: Vec<_> = (0..input.len()).map(id).collect();
            let keys = keys.interner.finish(&mut ids);
            (ids, keys)
        });
        Self { key, values: sheet.value, timestamp: sheet.timestamp, kept: sheet.kept }
    }

    /// The other columns are the input's, and are moved if nothing else holds it.
    fn over(self, input: Rc<Log>, passage: Passage) -> (Log, Vec<Outcome>) {
        let unplaced = Log { values: self.values, ..Log::default() };
        let Log { clock, arrived, timestamp, key, keys, mut tag, window, .. } = Rc::unwrap_or_clone(input);
        tag.iter_mut().for_each(|tag| *tag = passage.tag(*tag));
        let (key, keys) = self.key.unwrap_or((key, keys));
        let timestamp = self.timestamp.map_or(timestamp, Rc::unwrap_or_clone);
        let log = Log { clock, arrived, timestamp, key, keys, tag, window, ..unplaced };
        let Some(kept) = self.kept else {
            let outcomes = vec![Outcome::Taken; log.len()];
            return (log, outcomes);
        };
        let rows: Vec<u32> = (0..log.len() as u32).filter(|&row| kept[row as usize]).collect();
        (
            log.select(&rows),
            kept.iter().map(|&kept| if kept { Outcome::Taken } else { Outcome::Filtered }).collect(),
        )
    }
}

/// Gives the records that leave the steps the ids of their keys.
struct Rekeying<'a> {
    input: &'a Log,
    passage: Passage,
    interner: Interner,
    /// For each key of the input that stays what it is, once it is needed.
    ids: Vec<Option<KeyId>>,
}

impl<'a> Rekeying<'a> {
    fn new(input: &'a Log, passage: Passage) -> Self {
        let format = if let Passage::Records(format) = passage { format } else { KeyFormat::Text };
        Self { input, passage, interner: Interner::new(format), ids: vec![None; input.keys.count()] }
    }

    fn id(&mut self, row: usize, new_key: Option<&Value>) -> KeyId {
        let (own, interner) = (self.input.key[row], &mut self.interner);
        let key = new_key.unwrap_or(self.input.key(row));
        let known = &mut self.ids[own as usize];
        match (self.passage, self.input.keys.bytes(own)) {
            (Passage::Results, Some(bytes)) => *known.get_or_insert_with(|| interner.intern_as(bytes, key)),
            _ if new_key.is_none() => *known.get_or_insert_with(|| interner.intern(key)),
            _ => interner.intern(key),
        }
    }
}

/// What the steps remember between records. A list has one `FilterTable` and one `Limit` at most.
struct Flow<'a> {
    input: &'a Log,
    passage: Passage,
    output: LogBuilder,
    room: usize,
    keys: Rekeying<'a>,
    /// The rows of the table that passed the filter when they last changed.
    passing: FxHashSet<(Value, Option<Window>)>,
    let_through: u32,
}

impl<'a> Flow<'a> {
    fn new(input: &'a Log, passage: Passage, room: usize) -> Self {
        let (output, keys) = (LogBuilder::default(), Rekeying::new(input, passage));
        Self { input, passage, output, room, keys, passing: FxHashSet::default(), let_through: 0 }
    }

    fn pass(&mut self, mut record: Passing, steps: &[Spanned<Step>]) -> Result<Outcome, Fault> {
        for (index, step) in steps.iter().enumerate() {
            let outcome = match &step.value {
                Step::Explode(items) => {
                    let items = record.eval(items, step.span)?;
                    return self.explode(&record, &items, step, &steps[index + 1..]);
                }
                Step::FilterTable(condition) => {
                    let passes = !record.value.is_null() && record.holds(condition, step.span)?;
                    self.filter_table(&mut record, passes)
                }
                Step::Limit(most) if self.let_through == *most => Outcome::Filtered,
                Step::Limit(_) => {
                    self.let_through += 1;
                    Outcome::Taken
                }
                _ => record.pass(std::slice::from_ref(step))?,
            };
            if outcome != Outcome::Taken {
                return Ok(outcome);
            }
        }
        let full = || Fault::too_many_results(steps.last().map(|step| step.span).unwrap_or_default());
        self.room = self.room.checked_sub(1).ok_or_else(full)?;
        self.append(record);
        Ok(Outcome::Taken)
    }

    fn explode(
        &mut self,
        record: &Passing,
        items: &Value,
        step: &Spanned<Step>,
        rest: &[Spanned<Step>],
    ) -> Result<Outcome, Fault> {
        let items = match items {
            Value::Null => &[],
            _ => items.items().map_err(|failure| Fault::new(record.row, step.span, &failure))?,
        };
        let mut outcome = Outcome::Filtered;
        for item in items {
            if self.pass(Passing { value: item.clone(), ..record.clone() }, rest)? == Outcome::Taken {
                outcome = Outcome::Taken;
            }
        }
        Ok(outcome)
    }

    fn filter_table(&mut self, record: &mut Passing, passes: bool) -> Outcome {
        let row = (record.key().clone(), self.input.window(record.row));
        if passes {
            self.passing.insert(row);
        } else if self.passing.remove(&row) {
            (record.value, record.is_deletion) = (Value::Null, true);
        } else {
            return Outcome::Filtered;
        }
        Outcome::Taken
    }

    fn append(&mut self, record: Passing) {
        let (input, row) = (self.input, record.row);
        let kind = match input.tag[row].kind {
            // A step on a stream may give a tombstone a value.
            Some(ResultKind::Tombstone) if !record.value.is_null() => Some(ResultKind::Update),
            _ if record.is_deletion && record.value.is_null() => Some(ResultKind::Tombstone),
            kind => kind,
        };
        let (key, tag) =
            (self.keys.id(row, record.new_key.as_ref()), self.passage.tag(Tag { kind, ..input.tag[row] }));
        let Passing { timestamp, value, .. } = record;
        self.output.push(Entry {
            moment: input.moment(row),
            timestamp,
            key,
            value,
            tag,
            window: input.window(row),
        });
    }
}
