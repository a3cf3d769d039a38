//! A query's input as its aggregate sees it: the group, the time and the arguments of each record.

use std::rc::Rc;

use tideline_core::Millis;
use tideline_expr::{Expr, Value};
use tideline_model::{
    Aggregate, Aggregation, Grouping, KeyFormat, Outcome, Query, Span, Spanned, Step, TimeDomain,
};

use super::sheet::{Key, Sheet};
use super::steps::{Fault, Passing};
use crate::preset::{NullKeys, Plan, Timekeeping};
use crate::{Column, Interner, KeyId, Keys, Log, NULL_KEY, Pace};

/// In place of a key: the record reaches no aggregate, but moves time on its way.
pub const BYPASS: KeyId = KeyId::MAX;

/// Shares the input's own columns wherever the query reads them as they are.
pub struct Feed {
    pub input: Rc<Log>,
    /// What the groups are called.
    pub keys: Rc<Keys>,
    group: Option<Vec<KeyId>>,
    timestamp: Option<Rc<Vec<Millis>>>,
    outcomes: Option<Vec<Outcome>>,
    domain: TimeDomain,
    /// The distinct arguments of the aggregates.
    arguments: Vec<(Expr, Column)>,
    /// Those of their shortcut, unless one of them has failed on a record.
    shortcut: Option<Vec<(Expr, Column)>>,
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
        let (keys, domain) = (input.keys.clone(), plan.domain);
        let mut feed = Self {
            input: input.clone(),
            keys,
            group: None,
            timestamp: None,
            outcomes: None,
            domain,
            arguments: arguments(&aggregation.aggregates),
            shortcut: aggregation.shortcut.as_ref().map(|shortcut| arguments(&shortcut.aggregates)),
        };
        let mut grouper = Grouper::new(&input, &aggregation.grouping, plan, key_format);
        match feed.take_columns(query, &mut grouper) {
            Some(()) => pace.worked(grouper.group.len()).await,
            None => feed.take_rows(query, aggregation, &mut grouper, pace).await?,
        }
        if !grouper.group.is_empty() {
            feed.settle(grouper);
        }
        Ok(feed)
    }

    /// Leaves the grouper unused if every record's group is its own key.
    fn take_columns(&mut self, query: &Query, grouper: &mut Grouper) -> Option<()> {
        let (input, plan) = (grouper.input, grouper.plan);
        let (early_steps, late_steps) = around_watermark(query, plan);
        let sheet = Sheet::new(input)?.pass(early_steps)?;
        let reach_watermark = sheet.kept.clone();
        let sheet = sheet.pass(late_steps)?;
        let columns: Vec<_> =
            self.arguments.iter().map(|(argument, _)| sheet.eval(argument)).collect::<Option<_>>()?;
        let evaluate = |(argument, _): &(Expr, Column)| Some((argument.clone(), sheet.eval(argument)?));
        let shortcut = match &self.shortcut {
            Some(arguments) => Some(arguments.iter().map(evaluate).collect::<Option<_>>()?),
            None => None,
        };
        let key = if let Grouping::By(by) = grouper.grouping {
            sheet.eval_key(&by.value)?
        } else {
            sheet.key.clone()
        };
        let is_as_it_was = matches!((&key, &sheet.kept), (Key::Own, None))
            && grouper.keeps_keys()
            && !input.keys.has_nameless()
            && (plan.null_keys != NullKeys::Keep || !input.has_null_key())
            && !(plan.drops_null_values && sheet.value.may_have(Value::is_null));
        for row in 0..if is_as_it_was { 0 } else { input.len() } {
            match sheet.keeps(row) {
                true => grouper.add(row, key.of(input, row).as_ref(), sheet.value.is_null(row)),
                false => grouper.filter(reach_watermark.as_ref().is_none_or(|reach| reach[row])),
            }
        }
        self.arguments.iter_mut().zip(columns).for_each(|((_, slot), column)| *slot = column);
        self.shortcut = shortcut;
        self.timestamp = sheet.timestamp;
        Some(())
    }

    async fn take_rows(
        &mut self,
        query: &Query,
        aggregation: &Aggregation,
        grouper: &mut Grouper<'_>,
        pace: &Pace,
    ) -> Result<(), Fault> {
        let (input, (early_steps, late_steps)) = (grouper.input, around_watermark(query, grouper.plan));
        let mut timestamp = Vec::with_capacity(input.len());
        for batch in Pace::batches(input.len()) {
            for row in batch.clone() {
                let mut record = Passing::new(input, row);
                let early = record.pass(early_steps)?;
                let outcome = if early == Outcome::Taken { record.pass(late_steps)? } else { early };
                match (outcome, grouper.grouping) {
                    (Outcome::Taken, Grouping::By(by)) => {
                        grouper.add(row, Some(&record.eval(&by.value, by.span)?), record.value.is_null())
                    }
                    (Outcome::Taken, _) => grouper.add(row, record.new_key.as_ref(), record.value.is_null()),
                    (Outcome::Filtered, _) => grouper.filter(early == Outcome::Taken),
                    (outcome, _) => grouper.skip(outcome),
                }
                timestamp.push(record.timestamp);
                let is_used = grouper.group[row] != NULL_KEY;
                let evaluate =
                    |argument: &Expr| if is_used { argument.eval(&record.row()) } else { Ok(Value::Int(0)) };
                for (argument, column) in &mut self.arguments {
                    let fault = |failure| Fault::new(row, user(aggregation, argument), &failure);
                    column.push(evaluate(argument).map_err(fault)?);
                }
                self.shortcut.take_if(|arguments| {
                    arguments
                        .iter_mut()
                        .any(|(argument, column)| evaluate(argument).map(|it| column.push(it)).is_err())
                });
            }
            pace.after(batch, input.len()).await;
        }
        self.timestamp = (timestamp != input.timestamp).then(|| timestamp.into());
        Ok(())
    }

    fn settle(&mut self, Grouper { input, grouping, mut keys, mut group, outcomes, bypassing, .. }: Grouper) {
        if *grouping == Grouping::ByKey {
            // So that a key whose records were all left out still has a lane.
            keys.adopt(&input.keys);
        }
        self.keys = keys.finish(&mut group);
        bypassing.into_iter().for_each(|row| group[row as usize] = BYPASS);
        (self.group, self.outcomes) = (Some(group), Some(outcomes));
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

    pub fn allows_shortcut(&self) -> bool {
        self.shortcut.is_some()
    }

    /// The values of an argument of the aggregates.
    pub fn argument(&self, argument: &Expr) -> &Column {
        let found =
            self.arguments.iter().chain(self.shortcut.iter().flatten()).find(|(known, _)| known == argument);
        &found.expect("each argument has been evaluated").1
    }
}

/// The distinct ones, each with an empty column.
fn arguments(aggregates: &[Aggregate]) -> Vec<(Expr, Column)> {
    let mut arguments: Vec<(Expr, Column)> = Vec::new();
    for argument in aggregates.iter().flat_map(|aggregate| &aggregate.call.args) {
        if arguments.iter().all(|(known, _)| known != argument) {
            arguments.push((argument.clone(), Column::default()));
        }
    }
    arguments
}

type Steps<'a> = &'a [Spanned<Step>];

/// The steps before and after the place where records move time.
fn around_watermark<'a>(query: &'a Query, plan: &Plan) -> (Steps<'a>, Steps<'a>) {
    query.steps.split_at(match plan.time {
        Timekeeping::Records { splits, .. } if splits.at_source => 0,
        _ => query.steps.len() - query.watermark.steps_after,
    })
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
    format: KeyFormat,
    keys: Interner,
    /// The group of each of the input's keys, where that is the group, once it is needed.
    own: Vec<Option<KeyId>>,
    /// For each record so far.
    group: Vec<KeyId>,
    outcomes: Vec<Outcome>,
    /// The rows that moved time before a filter removed them.
    bypassing: Vec<u32>,
}

impl<'a> Grouper<'a> {
    fn new(input: &'a Log, grouping: &'a Grouping, plan: &'a Plan, format: KeyFormat) -> Self {
        let (keys, own) = (Interner::new(format), vec![None; input.keys.count()]);
        Self {
            input,
            grouping,
            plan,
            format,
            keys,
            own,
            group: Vec::new(),
            outcomes: Vec::new(),
            bypassing: Vec::new(),
        }
    }

    /// Whether grouping by the records' own keys gives the input's ids, and treats a null key as the input has it.
    fn keeps_keys(&self) -> bool {
        match self.grouping {
            Grouping::ByKey => true,
            Grouping::By(_) => self.input.keys.are_written_in(self.format) && !self.input.has_null_key(),
            Grouping::Together => false,
        }
    }

    /// Notes the next record, whose group is `key` or else its own key.
    #[inline]
    fn add(&mut self, row: usize, key: Option<&Value>, has_null_value: bool) {
        let id = match (self.grouping, key) {
            (Grouping::Together, _) => self.keys.nameless(),
            (_, Some(key)) => self.keys.intern(key),
            (_, None) => *self.own[self.input.key[row] as usize]
                .get_or_insert_with(|| self.keys.intern(self.input.key(row))),
        };
        match id {
            NULL_KEY if self.plan.null_keys != NullKeys::Keep => {
                self.skip(if *self.grouping == Grouping::ByKey {
                    Outcome::NullKey
                } else {
                    Outcome::NullGroup
                });
            }
            _ if self.plan.drops_null_values && has_null_value => self.skip(Outcome::NullValue),
            NULL_KEY => {
                let nameless = self.keys.nameless();
                self.note(nameless, Outcome::Taken);
            }
            _ => self.note(id, Outcome::Taken),
        }
    }

    fn filter(&mut self, has_moved_time: bool) {
        self.bypassing.extend(has_moved_time.then_some(self.group.len() as u32));
        self.skip(Outcome::Filtered);
    }

    #[inline]
    fn skip(&mut self, outcome: Outcome) {
        self.note(NULL_KEY, outcome);
    }

    #[inline]
    fn note(&mut self, group: KeyId, outcome: Outcome) {
        if self.group.is_empty() {
            self.group.reserve_exact(self.input.len());
            self.outcomes.reserve_exact(self.input.len());
        }
        self.group.push(group);
        self.outcomes.push(outcome);
    }
}
