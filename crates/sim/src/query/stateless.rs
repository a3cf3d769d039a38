//! Takes a whole log through steps: a query without an aggregate, or what follows an aggregate.

use rustc_hash::FxHashSet;
use tideline_core::Window;
use tideline_expr::Value;
use tideline_model::{KeyFormat, Outcome, Spanned, Step};

use super::steps::{Fault, Passing};
use crate::{Entry, KeyId, Log, LogBuilder, NULL_KEY, Pace, Tag};

/// What the log holds.
#[derive(Clone, Copy)]
pub enum Passage {
    /// Records, whose new keys are written in this format.
    Records(KeyFormat),
    /// Results of an aggregate. Each stays in its group, however a step respells the key.
    Results,
}

/// The records that leave the steps, and what became of each that entered. There is `room` for so many.
pub async fn run(
    steps: &[Spanned<Step>],
    (input, passage): (&Log, Passage),
    room: usize,
    pace: &Pace,
) -> Result<(Log, Vec<Outcome>), Fault> {
    let mut flow = Flow::new(input, passage, room);
    let mut outcomes = Vec::with_capacity(input.len());
    for batch in Pace::batches(input.len()) {
        for row in batch.clone() {
            outcomes.push(flow.pass(Passing::new(input, row), steps)?);
        }
        pace.after(batch, input.len()).await;
    }
    Ok((flow.output.finish(), outcomes))
}

/// What the steps remember between records. A list has one `FilterTable` and one `Limit` at most.
struct Flow<'a> {
    input: &'a Log,
    passage: Passage,
    output: LogBuilder,
    room: usize,
    /// The ids in the output of the input's keys, once they are needed.
    keys: Vec<Option<KeyId>>,
    /// The rows of the table that passed the filter when they last changed.
    passing: FxHashSet<(Value, Option<Window>)>,
    let_through: u32,
}

impl<'a> Flow<'a> {
    fn new(input: &'a Log, passage: Passage, room: usize) -> Self {
        let output = match passage {
            Passage::Records(format) => LogBuilder::new(format),
            Passage::Results => LogBuilder::default(),
        };
        let keys = vec![None; input.keys.count()];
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
            record.value = Value::Null;
        } else {
            return Outcome::Filtered;
        }
        Outcome::Taken
    }

    fn append(&mut self, record: Passing) {
        let (input, row, keys) = (self.input, record.row, &mut self.output.keys);
        let key = match (&record.new_key, self.passage, input.keys.bytes(input.key[row])) {
            (Some(key), Passage::Records(_), _) | (Some(key), _, None) => keys.intern(key),
            (.., None) => NULL_KEY,
            (.., Some(bytes)) => {
                *self.keys[input.key[row] as usize].get_or_insert_with(|| keys.intern_as(bytes, record.key()))
            }
        };
        let tag = match self.passage {
            Passage::Records(_) => Tag { kind: None, ..input.tag[row] },
            Passage::Results => input.tag[row],
        };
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
