//! A query's input as its aggregate sees it: the group, the time and the arguments of each record.

use std::rc::Rc;

use tideline_core::Millis;
use tideline_expr::{Expr, Value};
use tideline_model::{Aggregation, Grouping, KeyFormat, Outcome, Query, Span, TimeDomain};

use super::steps::{Fault, Passing};
use crate::preset::{NullKeys, Plan, Timekeeping};
use crate::{Column, Interner, KeyId, Keys, Log, NULL_KEY, Pace, Values};

/// In place of a key: the record reaches no aggregate, but moves time on its way.
pub const BYPASS: KeyId = KeyId::MAX;

/// Borrows the input's own columns wherever the query reads them as they are.
pub struct Feed {
    pub input: Rc<Log>,
    /// What the groups are called.
    pub keys: Rc<Keys>,
    group: Option<Vec<KeyId>>,
    timestamp: Option<Vec<Millis>>,
    outcomes: Option<Vec<Outcome>>,
    domain: TimeDomain,
    /// The distinct arguments of the aggregates.
    arguments: Vec<(Expr, Option<Column>)>,
}

impl Feed {
    pub async fn new(
        query: &Query,
        aggregation: &Aggregation,
        plan: &Plan,
        input: Rc<Log>,
        key_format: KeyFormat,
        pace: &Pace,
    ) -> Result<Self, Fault> {
        let mut arguments: Vec<(Expr, Option<Column>)> = Vec::new();
        for argument in aggregation.aggregates.iter().flat_map(|aggregate| &aggregate.call.args) {
            if arguments.iter().all(|(known, _)| known != argument) {
                arguments.push((argument.clone(), None));
            }
        }
        let (keys, domain) = (input.keys.clone(), plan.domain);
        let mut feed = Self { input, keys, group: None, timestamp: None, outcomes: None, domain, arguments };
        if !feed.is_ready(query, aggregation, plan) {
            feed.evaluate(query, aggregation, plan, key_format, pace).await?;
        }
        Ok(feed)
    }

    fn is_ready(&self, query: &Query, aggregation: &Aggregation, plan: &Plan) -> bool {
        let input = &*self.input;
        let no_null_values = || match &input.values {
            Values::Whole(column) => matches!(column, Column::Ints(_)),
            Values::Fields(_) => (0..input.len()).all(|row| !input.is_tombstone(row)),
        };
        let whole_values = matches!(input.values, Values::Whole(_));
        query.steps.is_empty()
            && aggregation.grouping == Grouping::ByKey
            && !input.keys.has_nameless()
            && self.arguments.iter().all(|(argument, _)| stored(input, argument).is_some())
            && (plan.null_keys != NullKeys::Keep || !input.key.contains(&NULL_KEY))
            && ((whole_values && !plan.drops_null_values) || no_null_values())
    }

    async fn evaluate(
        &mut self,
        query: &Query,
        aggregation: &Aggregation,
        plan: &Plan,
        key_format: KeyFormat,
        pace: &Pace,
    ) -> Result<(), Fault> {
        let input = &*self.input;
        let mut grouper = Grouper::new(input, &aggregation.grouping, plan, key_format);
        let (mut group, mut timestamp) = (Vec::with_capacity(input.len()), Vec::with_capacity(input.len()));
        let mut outcomes = Vec::with_capacity(input.len());
        let mut columns = vec![Column::default(); self.arguments.len()];
        let after_watermark = match plan.time {
            Timekeeping::Records { splits, .. } if splits.at_source => query.steps.len(),
            _ => query.watermark.steps_after,
        };
        let (early_steps, late_steps) = query.steps.split_at(query.steps.len() - after_watermark);
        let mut bypassing = Vec::new();
        for batch in Pace::batches(input.len()) {
            for row in batch.clone() {
                let mut record = Passing::new(input, row);
                let mut outcome = record.pass(early_steps)?;
                if outcome == Outcome::Taken {
                    outcome = record.pass(late_steps)?;
                    bypassing.extend((outcome == Outcome::Filtered).then_some(row));
                }
                let key = match outcome {
                    Outcome::Taken => grouper.group(row, &record)?,
                    outcome => Err(outcome),
                };
                outcomes.push(key.err().unwrap_or_default());
                group.push(key.unwrap_or(NULL_KEY));
                timestamp.push(record.timestamp);
                for ((argument, _), column) in self.arguments.iter().zip(&mut columns) {
                    let value = if key.is_ok() { argument.eval(&record.row()) } else { Ok(Value::Int(0)) };
                    column.push(
                        value.map_err(|failure| Fault::new(row, user(aggregation, argument), &failure))?,
                    );
                }
            }
            pace.after(batch, input.len()).await;
        }
        if aggregation.grouping == Grouping::ByKey {
            // So that a key whose records were all left out still has a lane.
            grouper.keys.adopt(&input.keys);
        }
        self.keys = grouper.keys.finish(&mut group);
        bypassing.into_iter().for_each(|row| group[row] = BYPASS);
        (self.group, self.timestamp) = (Some(group), (timestamp != input.timestamp).then_some(timestamp));
        self.outcomes = Some(outcomes);
        self.arguments.iter_mut().zip(columns).for_each(|((_, slot), column)| *slot = Some(column));
        Ok(())
    }

    /// `Outcome::Taken` if the record reaches the aggregate.
    pub fn outcome(&self, row: usize) -> Outcome {
        match &self.outcomes {
            Some(outcomes) => outcomes[row],
            None if self.input.key[row] == NULL_KEY => Outcome::NullKey,
            None => Outcome::Taken,
        }
    }

    /// Each record's group, or `NULL_KEY` or `BYPASS` if it reaches no aggregate.
    pub fn group(&self) -> &[KeyId] {
        self.group.as_deref().unwrap_or(&self.input.key)
    }

    pub fn timestamp(&self) -> &[Millis] {
        self.timestamp.as_deref().unwrap_or(&self.input.timestamp)
    }

    /// The times that windows go by.
    pub fn time(&self) -> &[Millis] {
        match self.domain {
            TimeDomain::Event => self.timestamp(),
            TimeDomain::Processing => &self.input.clock,
        }
    }

    /// The values of an argument of the aggregates.
    pub fn argument(&self, argument: &Expr) -> &Column {
        let evaluated = self
            .arguments
            .iter()
            .find(|(known, _)| known == argument)
            .and_then(|(_, column)| column.as_ref());
        evaluated
            .or_else(|| stored(&self.input, argument))
            .expect("each argument is stored or has been evaluated")
    }
}

/// The input's own column for an argument, if it has one.
fn stored<'a>(input: &'a Log, argument: &Expr) -> Option<&'a Column> {
    match (&input.values, argument) {
        (Values::Whole(column), Expr::Value) => Some(column),
        (Values::Fields(fields), Expr::Field(object, name)) if **object == Expr::Value => {
            fields.iter().rfind(|(field, _)| field == name).map(|(_, column)| column)
        }
        _ => None,
    }
}

/// The first aggregate that has this argument.
fn user(aggregation: &Aggregation, argument: &Expr) -> Span {
    let user = aggregation.aggregates.iter().find(|aggregate| aggregate.call.args.contains(argument));
    user.map(|aggregate| aggregate.span).unwrap_or_default()
}

struct Grouper<'a> {
    input: &'a Log,
    grouping: &'a Grouping,
    plan: &'a Plan,
    keys: Interner,
    /// The ids of the input's own keys, where those are the groups.
    adopted: Vec<KeyId>,
}

impl<'a> Grouper<'a> {
    fn new(input: &'a Log, grouping: &'a Grouping, plan: &'a Plan, format: KeyFormat) -> Self {
        Self { input, grouping, plan, keys: Interner::new(format), adopted: Vec::new() }
    }

    /// The record's group, or why it has none.
    fn group(&mut self, row: usize, record: &Passing) -> Result<Result<KeyId, Outcome>, Fault> {
        let (key, without) = match self.grouping {
            Grouping::ByKey if record.new_key.is_some() => (self.keys.intern(record.key()), Outcome::NullKey),
            Grouping::ByKey => {
                if self.adopted.is_empty() {
                    self.adopted = self.keys.adopt(&self.input.keys);
                }
                (self.adopted[self.input.key[row] as usize], Outcome::NullKey)
            }
            Grouping::By(by) => (self.keys.intern(&record.eval(&by.value, by.span)?), Outcome::NullGroup),
            Grouping::Together => (self.keys.nameless(), Outcome::NullGroup),
        };
        Ok(match key {
            NULL_KEY if self.plan.null_keys != NullKeys::Keep => Err(without),
            _ if self.plan.drops_null_values && record.value.is_null() => Err(Outcome::NullValue),
            NULL_KEY => Ok(self.keys.nameless()),
            key => Ok(key),
        })
    }
}
