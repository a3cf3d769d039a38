//! Runs one query over the whole log of its topic.

mod aggregation;
mod delivery;
mod feed;
mod fold;
mod results;
mod rounds;
mod rows;
mod shares;
mod sheet;
pub(crate) mod stateless;
mod steps;
mod store;
mod task;
mod trace;

use std::cell::OnceCell;
use std::rc::Rc;

use tideline_core::{DAWN, MAX_TIME, Millis, Moment, NEVER, Shape};
use tideline_expr::{AggregateFunction, Expr};
use tideline_model::{
    Aggregation, Diagnostic, Expiry, KeyFormat, Misfit, Outcome, Query, Refusal, Scenario, Step,
};

use self::aggregation::{Aggregated, Aggregator};
use self::feed::BYPASS;
use self::results::Decisions;
use self::stateless::Passage;
pub(crate) use self::steps::Fault;
use self::steps::Passing;
pub use self::trace::{Detail, Excerpt, Life, SplitStep, Trace, Trail};
use crate::limits::RESULTS;
use crate::{Clock, KeyId, Keys, Log, NULL_KEY, Pace, Plan, preset};

/// What one query read, decided and emitted.
pub struct QueryRun {
    pub input: Rc<Log>,
    /// Its own results, whatever else its topic holds. Their keys are `QueryRun::keys`.
    pub results: Rc<Log>,
    /// What its topic gets, if that is not `results`.
    pub(crate) published: Option<Rc<Log>>,
    /// Every change to the store of its aggregate, if a pull query reads that.
    changes: Rc<Log>,
    decisions: Decisions,
    aggregator: Option<Aggregator>,
    /// When its last timer ran.
    pub(crate) stop: Millis,
    /// The lowest stream time or watermark of any task, at the end.
    lowest_time: Millis,
    /// For `latest_time`, at every so many rows.
    latest_times: OnceCell<Vec<Millis>>,
}

/// The plan of a query that aggregates.
pub(crate) fn plan(
    scenario: &Scenario,
    query: &Query,
    notes: &mut Vec<Diagnostic>,
) -> Result<Option<Plan>, Diagnostic> {
    let plan = |aggregation| preset::plan(query, aggregation, &scenario.topics[query.from], notes);
    query.aggregation.as_ref().map(plan).transpose()
}

impl QueryRun {
    /// Runs with room for so many results.
    pub(crate) async fn new(
        scenario: &Scenario,
        (query, plan): (&Query, Option<Plan>),
        input: Rc<Log>,
        clock: &Clock,
        room: usize,
        pace: &Pace,
    ) -> Result<Self, Fault> {
        let key_format = scenario.topics[query.to].key_format;
        let Some((aggregation, plan)) = query.aggregation.as_ref().zip(plan) else {
            let (results, outcomes) =
                stateless::run(&query.steps, (input.clone(), Passage::Records(key_format)), room, pace)
                    .await?;
            return Ok(Self {
                results: results.into(),
                decisions: Decisions::of(outcomes),
                ..Self::onlooker(input)
            });
        };
        let source = (&scenario.topics[query.from], input.clone());
        let mut aggregator = Aggregator::new(query, aggregation, plan, source, key_format, pace).await?;
        if scenario.sends.iter().any(|send| send.omits_values()) {
            refuse_omitted_values(aggregation, &aggregator.feed)?;
        }
        let Aggregated { results, decisions, stop, lowest_time } =
            aggregator.run(query, aggregation, clock, room, pace).await?;
        let (mut results, mut changes) = (Rc::new(results), Rc::default());
        if store::is_pulled(scenario, query) {
            changes = aggregator.changes(&results, query, clock, room, pace).await?;
        }
        let mut published = None;
        if !aggregation.publish.is_empty() {
            let passed = stateless::run(
                &aggregation.publish,
                (results.clone(), Passage::Records(KeyFormat::Text)),
                room,
                pace,
            )
            .await;
            let (mut log, _) = passed.map_err(|fault| Fault { row: None, ..fault })?;
            log.tag.iter_mut().for_each(|tag| tag.windowed = false);
            published = Some(log.into());
        }
        if !aggregation.then.is_empty() {
            let passed = stateless::run(&aggregation.then, (results, Passage::Results), room, pace).await;
            results = passed.map_err(|fault| Fault { row: None, ..fault })?.0.into();
        }
        // Results keep the bytes of their group, and the topic places them by those of the key that it is given.
        if published.is_none()
            && aggregation.then.iter().any(|step| matches!(step.value, Step::Rewrite { .. }))
        {
            published = results.respelled(key_format).map(Rc::new);
        }
        Ok(Self {
            input,
            results,
            published,
            changes,
            decisions,
            aggregator: Some(aggregator),
            stop,
            lowest_time,
            latest_times: OnceCell::new(),
        })
    }

    /// A topic's records as a query that lets them all through and emits nothing would see them.
    pub fn onlooker(input: Rc<Log>) -> Self {
        let decisions = Decisions { outcomes: vec![Outcome::Taken; input.len()], ..Decisions::default() };
        Self {
            input,
            results: Rc::default(),
            published: None,
            changes: Rc::default(),
            decisions,
            aggregator: None,
            stop: DAWN,
            lowest_time: DAWN,
            latest_times: OnceCell::new(),
        }
    }

    pub fn plan(&self) -> Option<&Plan> {
        self.aggregator.as_ref().map(|aggregator| &aggregator.plan)
    }

    /// For each row of the input.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.decisions.outcomes
    }

    /// By row.
    pub fn refusals(&self) -> &[Refusal] {
        &self.decisions.refusals
    }

    pub fn refusal(&self, row: usize) -> Option<&Refusal> {
        let found = self.refusals().binary_search_by_key(&row, |refusal| refusal.row as usize);
        found.ok().map(|index| &self.refusals()[index])
    }

    /// Why a row of the input is `Outcome::Unreadable`.
    pub fn misfit(&self, query: &Query, row: usize) -> Option<Misfit> {
        Passing::new(&self.input, row).misfit(&query.steps)
    }

    /// In the order in which they happened.
    pub fn expiries(&self) -> &[Expiry] {
        &self.decisions.expiries
    }

    /// When its last record had come by some moment or, before the first, when the clock started.
    pub fn last_arrival(&self, clock: &Clock, now: Moment) -> Millis {
        self.input.rows_by(now).checked_sub(1).map_or(clock.start, |row| self.input.clock[row])
    }

    /// What the groups are called.
    pub fn keys(&self) -> &Keys {
        self.aggregator.as_ref().map_or(&self.input.keys, |aggregator| &aggregator.feed.keys)
    }

    /// The group of a row of the input, or `NULL_KEY` if it has none.
    pub fn group(&self, row: usize) -> KeyId {
        Some(self.groups()[row]).filter(|&key| key != BYPASS).unwrap_or(NULL_KEY)
    }

    /// For each row its group or, if it has none, an id that is no key's.
    pub fn groups(&self) -> &[KeyId] {
        self.aggregator.as_ref().map_or(&self.input.key, |aggregator| aggregator.feed.group())
    }

    /// For each row of the input, the time that windows go by.
    pub fn times(&self) -> &[Millis] {
        self.aggregator.as_ref().map_or(&self.input.timestamp, |aggregator| aggregator.feed.time())
    }

    /// What to trace in order to find the windows that have not been emitted at the end of the run: none ends
    /// before this time. Those that were lost or omitted long ago are left out of a run that is too large to replay
    /// window by window.
    pub fn unemitted(&self) -> (Millis, Detail) {
        let Some(Aggregator { plan, logbooks, .. }) =
            self.aggregator.as_ref().filter(|it| it.plan.is_windowed())
        else {
            return (-MAX_TIME, Detail::Whole);
        };
        let overlap = if let Shape::Aligned(grid) = plan.rules.shape { grid.overlap() as usize } else { 1 };
        let lags = plan.cache.is_some_and(|cache| cache.commit.is_some()) || plan.rules.fires_late;
        let lost = self.expiries().iter().map(|expiry| expiry.window.end);
        let lost = lost
            .chain(logbooks.iter().map(|logbook| logbook.first_omission))
            .chain(lags.then_some(-MAX_TIME));
        let unfired = (self.lowest_time - plan.rules.fires_after).max(-MAX_TIME);
        match lost.min().filter(|&lost| lost != NEVER && self.input.len().saturating_mul(overlap) <= RESULTS)
        {
            Some(lost) => (lost.min(unfired), Detail::Whole),
            None if plan.is_aligned() && !plan.simplified().rules.emit_updates => (unfired, Detail::Unfired),
            None => (unfired, Detail::Whole),
        }
    }

    pub fn trace(&self, query: &Query, clock: &Clock, excerpt: &Excerpt) -> Trace {
        let Some((aggregator, aggregation)) = self.aggregator.as_ref().zip(query.aggregation.as_ref()) else {
            return Trace::default();
        };
        let mut trace = aggregator.trace(aggregation, self.outcomes(), &clock.of(query), excerpt);
        for expiry in self.expiries() {
            let found = trace
                .lives
                .binary_search_by_key(&(expiry.key, expiry.window), |life| (life.key, life.window));
            found.into_iter().for_each(|index| trace.lives[index].expired = Some(expiry.moment));
        }
        trace
    }
}

/// An omitted value reads as 1, so its sum would pass for that of values which were taken for keys.
fn refuse_omitted_values(aggregation: &Aggregation, feed: &feed::Feed) -> Result<(), Fault> {
    let sum = aggregation.aggregates.iter().find(|aggregate| {
        matches!(aggregate.call.function, AggregateFunction::Sum | AggregateFunction::Avg)
            && aggregate.call.args == [Expr::Value]
    });
    let omitted =
        (0..feed.input.len()).find(|&row| feed.input.tag[row].omitted && feed.outcome(row) == Outcome::Taken);
    let Some((sum, row)) = sum.zip(omitted) else { return Ok(()) };
    Err(Fault {
        row: Some(row),
        span: sum.span,
        message: format!("there is no value to add up, since {} is the key", feed.input.key(row).to_json()),
        hint: Some("write a time, a key and a value, as in `10s alice 42`".into()),
    })
}
