//! Runs a query's tasks again, up to and through an excerpt.

use std::cell::Cell as Flag;

use tideline_core::{Admission, Arrange, DAWN, Millis, Moment, Shape};
use tideline_model::{Aggregation, Interval, Outcome};

use super::recorder::Recorder;
use super::{Excerpt, SplitStep, Trace, Trail};
use crate::query::aggregation::Aggregator;
use crate::query::feed::BYPASS;
use crate::query::fold::{Fold, General, IntSum};
use crate::query::task::{Halt, Source, Task};
use crate::{Clock, KeyId, NULL_KEY, Pace, Plan};

/// How many windows overlap after thinning.
const MOST_OVERLAP: Millis = 12;
/// In a long excerpt, time is noted about this many times.
const MOST_STEPS: usize = 2000;

impl Aggregator {
    pub(in crate::query) fn trace(
        &self,
        aggregation: &Aggregation,
        outcomes: &[Outcome],
        clock: &Clock,
        excerpt: &Excerpt,
    ) -> Trace {
        let overflowed = Flag::new(false);
        let compact =
            IntSum::new(&aggregation.aggregates, &self.feed, &overflowed).filter(|_| self.is_compact);
        let replay =
            Replay { aggregator: self, fields: aggregation.aggregates.len(), outcomes, clock, excerpt };
        let trace = compact.and_then(|fold| replay.run(fold).ok());
        trace
            .or_else(|| replay.run(&General::new(&aggregation.aggregates, &self.feed)).ok())
            .unwrap_or_default()
    }
}

pub(super) struct Replay<'a> {
    pub aggregator: &'a Aggregator,
    pub fields: usize,
    outcomes: &'a [Outcome],
    clock: &'a Clock,
    pub excerpt: &'a Excerpt<'a>,
}

impl Replay<'_> {
    fn run<F: Fold>(&self, fold: F) -> Result<Trace, Halt> {
        let Aggregator { feed, shares, .. } = self.aggregator;
        let (plan, thinning) = self.plan();
        let mut trace = Trace { thinning, ..Trace::default() };
        let mut key = Vec::new();
        for share in shares.iter() {
            let has = |key| share.keys.as_ref().is_none_or(|keys| keys.binary_search(key).is_ok());
            if share.keys.is_some() && !self.excerpt.keys.iter().any(has) {
                continue;
            }
            let source = shares.source(share, feed);
            if key.is_empty() {
                key = self.masked(source.key, &plan);
            }
            let mut recorder = Recorder::new(self, &plan, share.keys.as_deref());
            let task = Task::new(&plan, Source { key: &key, ..source }, self.clock, fold, &mut recorder);
            let trail = self.follow(task, source)?;
            trace.lives.extend(recorder.finish(fold, trace.trails.len()));
            trace.trails.push(Trail { partition: share.partition, ..trail });
        }
        trace.lives.arrange_by_key(|life| (life.key, life.window, life.values[0].0));
        Ok(trace)
    }

    /// The same windows, emitting every change. Whether a record is refused as a whole is already known.
    fn plan(&self) -> (Plan, Millis) {
        let mut plan =
            Plan { cache: None, suppress: None, scan_interval: None, early: None, ..self.aggregator.plan };
        (plan.rules.emit_updates, plan.rules.emit_final) = (true, false);
        plan.rules.admission = Admission::EachOpenWindow;
        let Shape::Aligned(grid) = &mut plan.rules.shape else { return (plan, 1) };
        let thinning =
            if self.excerpt.thins { (grid.overlap() + MOST_OVERLAP - 1) / MOST_OVERLAP } else { 1 };
        grid.advance *= thinning;
        (plan, thinning)
    }

    /// The keys up to the end of the excerpt, less those of records that cannot change a traced window.
    fn masked(&self, key: &[KeyId], plan: &Plan) -> Vec<KeyId> {
        let (feed, Interval { from, to }) = (&self.aggregator.feed, self.excerpt.time);
        let mut traced = vec![false; feed.keys.count()];
        self.excerpt.keys.iter().for_each(|&key| traced[key as usize] = true);
        let (group, time) = (feed.group(), feed.time());
        let is_taken = |row: usize| self.outcomes[row].is_taken() && traced[group[row] as usize];
        let matters = |row: usize| match plan.rules.shape {
            // Even a late record may open a window, and what the store can still see depends on all keys.
            Shape::Sliding { .. } => {
                plan.rules.retention.is_some() || traced.get(group[row] as usize) == Some(&true)
            }
            Shape::Aligned(grid) => is_taken(row) && (from - grid.size..to + grid.size).contains(&time[row]),
            _ => is_taken(row),
        };
        let mask = |(row, &key)| if key == NULL_KEY || matters(row) { key } else { BYPASS };
        key[..self.excerpt.rows.end].iter().enumerate().map(mask).collect()
    }

    fn follow<F: Fold>(&self, mut task: Task<F, Recorder<F>>, source: Source) -> Result<Trail, Halt> {
        let (feed, rows) = (&self.aggregator.feed, &self.excerpt.rows);
        let index = |row: usize| {
            source.rows.map_or(row, |rows| rows.partition_point(|&other| (other as usize) < row))
        };
        let (indices, pace) = (index(rows.start)..index(rows.end), Pace::default());
        let mut trail = Trail::default();
        Pace::unbroken(task.read_to(indices.start, &pace))?;
        trail.note(&task, Moment::BEFORE_ALL);

        let every = indices.len().div_ceil(MOST_STEPS);
        for index in indices {
            let row = source.row(index);
            let is_traced = self.excerpt.keys.binary_search(&feed.group()[row]).is_ok();
            if is_traced || index % every == 0 {
                Pace::unbroken(task.read_to(index, &pace))?;
                if let Some(before) = index.checked_sub(1).filter(|_| every > 1) {
                    trail.note(&task, feed.input.moment(source.row(before)));
                }
                trail.run_timers(&mut task, feed.input.clock[row])?;
                trail.met.extend(is_traced.then(|| (row as u32, task.time())));
                Pace::unbroken(task.read_to(index + 1, &pace))?;
                trail.note(&task, feed.input.moment(row));
            }
        }
        Pace::unbroken(task.read_to(index(rows.end), &pace))?;
        let last_record = index(rows.end).checked_sub(1).map(|index| feed.input.moment(source.row(index)));
        trail.note(&task, last_record.unwrap_or(Moment::BEFORE_ALL));

        let next_record = feed.input.clock.get(rows.end).copied();
        let end = task.end_of_input().filter(|_| next_record.is_none());
        trail
            .run_timers(&mut task, next_record.or(end.map(|end| end.clock)).unwrap_or(self.clock.runs_to))?;
        if let Some(end) = end {
            task.finish()?;
            trail.note(&task, end);
        }
        Ok(trail)
    }
}

impl Trail {
    fn run_timers<F: Fold>(&mut self, task: &mut Task<F, Recorder<F>>, until: Millis) -> Result<(), Halt> {
        while task.next_timer() <= until {
            let moment = task.tick(until)?;
            self.note(task, moment);
        }
        task.catch_up(until)
    }

    fn note<F: Fold>(&mut self, task: &Task<F, Recorder<F>>, moment: Moment) {
        if task.time() > self.steps.last().map_or(DAWN, |&(_, time)| time) {
            self.steps.push((moment, task.time()));
        }
        if task.splits().len() > 1 {
            self.splits.resize(task.splits().len(), Vec::new());
            for (steps, split) in self.splits.iter_mut().zip(task.splits()) {
                let step = SplitStep {
                    moment,
                    watermark: split.watermark,
                    idle: split.idle,
                    last_seen: split.last_seen,
                };
                if steps.last().is_none_or(|&last| SplitStep { moment, ..last } != step) {
                    steps.push(step);
                }
            }
        }
    }
}
