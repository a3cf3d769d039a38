//! A query with an aggregate: its tasks, one after another.

use std::cell::Cell;
use std::rc::Rc;

use tideline_core::{DAWN, END_OF_TIME, MAX_TIME, Millis};
use tideline_expr::{Column, Expr, Row};
use tideline_model::{Aggregate, Aggregation, Grouping, KeyFormat, Query, Span, Topic, duration};

use super::feed::Feed;
use super::fold::{Fold, General, IntSum};
use super::results::{Decisions, Results};
use super::shares::Shares;
use super::sheet::Sheet;
use super::steps::Fault;
use super::task::{Checkpoint, Halt, Task};
use crate::limits::OPEN_STATE;
use crate::{Clock, Log, Pace, Plan};

/// All that it takes to run an aggregation, or to replay part of it.
pub struct Aggregator {
    pub plan: Plan,
    pub feed: Feed,
    pub(super) shares: Shares,
    /// Whether `IntSum` serves.
    pub(super) is_compact: bool,
    /// For each task.
    pub(super) logbooks: Vec<Logbook>,
}

/// What a task's run leaves for its replays.
pub(super) struct Logbook {
    pub checkpoints: Vec<Checkpoint>,
    /// A replay of some keys needs the records of all.
    pub has_mixed_keys: bool,
    /// The end of the first window whose result was left out, or `NEVER`.
    pub first_omission: Millis,
}

pub struct Aggregated {
    pub results: Log,
    pub decisions: Decisions,
    /// When its last timer ran.
    pub stop: Millis,
    pub lowest_time: Millis,
}

impl Aggregator {
    pub async fn new(
        query: &Query,
        aggregation: &Aggregation,
        plan: Plan,
        (topic, input): (&Topic, Rc<Log>),
        key_format: KeyFormat,
        pace: &Pace,
    ) -> Result<Self, Fault> {
        let feed = Feed::new(query, aggregation, &plan, input, key_format, pace).await?;
        let partitions = if plan.task_per_partition { topic.partitions_at(Millis::MAX) } else { 1 };
        let shares = Shares::new(&feed, partitions, aggregation.grouping != Grouping::ByKey);
        Ok(Self { plan, feed, shares, is_compact: true, logbooks: Vec::new() })
    }

    /// Runs with room for so many results.
    pub async fn run(
        &mut self,
        query: &Query,
        aggregation: &Aggregation,
        clock: &Clock,
        room: usize,
        pace: &Pace,
    ) -> Result<Aggregated, Fault> {
        let shortcut = aggregation.shortcut.as_ref().filter(|_| self.feed.allows_shortcut());
        let aggregates = shortcut.map_or(&aggregation.aggregates, |shortcut| &shortcut.aggregates);
        let overflowed = Cell::new(false);
        let mut outcome = None;
        if let Some(fold) = IntSum::new(aggregates, &self.feed, &overflowed) {
            let ran = self.run_tasks(fold, aggregates, clock, room, pace).await;
            outcome = (!overflowed.get()).then(|| ran.map_err(|halt| self.fault(halt, query)));
        }
        self.is_compact = outcome.is_some();
        let (mut aggregated, logbooks) = match outcome {
            Some(outcome) => outcome?,
            None => {
                let fold = General::new(aggregates, &self.feed);
                let ran = self.run_tasks(&fold, aggregates, clock, room, pace).await;
                ran.map_err(|halt| fold.fault.take().unwrap_or_else(|| self.fault(halt, query)))?
            }
        };
        self.logbooks = logbooks;
        if let Some(shortcut) = shortcut {
            aggregated.results.values = values(&aggregated.results, &shortcut.value, aggregates[0].span)?;
        }
        Ok(aggregated)
    }

    pub(super) fn has_mixed_keys(&self) -> bool {
        self.logbooks.iter().any(|logbook| logbook.has_mixed_keys)
    }

    async fn run_tasks<F: Fold>(
        &self,
        fold: F,
        aggregates: &[Aggregate],
        clock: &Clock,
        room: usize,
        pace: &Pace,
    ) -> Result<(Aggregated, Vec<Logbook>), Halt> {
        let plan = self.plan.simplified();
        let mut results = Results::new(&plan, &self.feed, aggregates.len(), room);
        let (mut stop, mut lowest_time) = (DAWN, END_OF_TIME);
        let mut logbooks = Vec::new();
        for share in self.shares.iter() {
            results.keys = share.keys.as_deref();
            let source = self.shares.source(share, &self.feed);
            let (mut task, mut passed) = (Task::new(&plan, source, clock, fold, &mut results), Vec::new());
            let interval = task.checkpoint_interval();
            for from in (0..source.len()).step_by(interval) {
                passed.extend((from > 0).then(|| task.checkpoint()));
                task.read_to(source.len().min(from + interval), pace).await?;
            }
            stop = stop.max(task.finish()?);
            lowest_time = lowest_time.min(task.time());
            let (has_mixed_keys, first_omission) =
                (task.operator().has_mixed_keys(), task.operator().first_omission());
            logbooks.push(Logbook { checkpoints: passed, has_mixed_keys, first_omission });
        }
        let (results, decisions) = results.finish(aggregates);
        Ok((Aggregated { results, decisions, stop, lowest_time }, logbooks))
    }

    fn fault(&self, halt: Halt, query: &Query) -> Fault {
        let engine = query.engine.name();
        let (row, message, hint) = match halt {
            Halt::TimeOutOfRange(row) if (-MAX_TIME..0).contains(&self.feed.time()[row]) => (
                Some(row),
                format!(
                    "{engine} fails on a timestamp below zero, such as {}",
                    duration(self.feed.time()[row])
                ),
                "move the record, or add `origin 2026-01-01` so that times count from there",
            ),
            Halt::TimeOutOfRange(row) => (
                Some(row),
                format!("the timestamp {} is over 4,000 years from 1970", self.feed.time()[row]),
                "Flink's count windows stamp their results with the largest time: try `time=processing`",
            ),
            Halt::NullKey(row) => (
                Some(row),
                format!("{engine} fails on a record that is grouped by null"),
                "give it a key, leave it out with `where … is not null`, or write `group by none`",
            ),
            Halt::TooManyResults | Halt::FoldFailed => return Fault::too_many_results(query.span),
            Halt::TooManyWindows => (
                None,
                format!(
                    "the open windows, their aggregates and the values in those may number {OPEN_STATE} at most"
                ),
                "make `advance` larger or the grace shorter",
            ),
        };
        Fault { row, span: query.span, message, hint: Some(hint.into()) }
    }
}

/// What an expression makes of each result. A tombstone too has fields, which are never read.
fn values(results: &Log, value: &Expr, span: Span) -> Result<Column, Fault> {
    let of_row = |row| {
        let fields = results.values.get(row);
        value
            .eval(&Row::new(results.key(row), &fields))
            .map_err(|failure| Fault { row: None, ..Fault::new(0, span, &failure) })
    };
    Sheet::of_values(results).eval(value).map_or_else(|| (0..results.len()).map(of_row).collect(), Ok)
}
