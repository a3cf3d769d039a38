//! Runs a query's tasks again, up to and through an excerpt.

use std::cell::Cell as Flag;
use std::ops::Range;

use tideline_core::{Admission, Arrange, DAWN, Millis, Moment, Shape, Split};
use tideline_model::{Aggregation, Outcome};

use super::recorder::Recorder;
use super::{Detail, Excerpt, SplitStep, Trace, Trail};
use crate::query::aggregation::Aggregator;
use crate::query::fold::{Fold, General, IntSum};
use crate::query::task::{Checkpoint, Halt, Source, Task};
use crate::{Clock, Pace, Plan};

/// How many windows overlap after thinning.
const MOST_OVERLAP: Millis = 12;
/// In a long excerpt, time is noted about this many times, or fewer if each of many splits has to be.
const MOST_STEPS: usize = 1000;
const MOST_SPLIT_STEPS: usize = 100_000;
const FEWEST_STEPS: usize = 24;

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
        let (fields, has_mixed_keys) = (aggregation.aggregates.len(), self.has_mixed_keys());
        let replay = Replay { aggregator: self, fields, has_mixed_keys, outcomes, clock, excerpt };
        let trace = compact.and_then(|fold| replay.run(fold).ok());
        trace
            .or_else(|| replay.run(&General::new(&aggregation.aggregates, &self.feed)).ok())
            .unwrap_or_default()
    }
}

pub(super) struct Replay<'a> {
    pub aggregator: &'a Aggregator,
    pub fields: usize,
    pub has_mixed_keys: bool,
    pub outcomes: &'a [Outcome],
    clock: &'a Clock,
    pub excerpt: &'a Excerpt<'a>,
}

/// A task on its way along a route.
struct Reader<'a, F: Fold> {
    task: Task<'a, F, Recorder<'a, F>>,
    checkpoints: &'a [Checkpoint],
    unread: &'a [usize],
    pace: Pace,
}

impl Replay<'_> {
    fn run<F: Fold>(&self, fold: F) -> Result<Trace, Halt> {
        let Aggregator { feed, shares, .. } = self.aggregator;
        let (plan, thinning) = self.plan();
        let mut trace = Trace { thinning, ..Trace::default() };
        for route in self.routes() {
            let source = shares.source(route.share, feed).of_keys(&route.keys);
            let task = Task::new(&plan, source, self.clock, fold, Recorder::new(self, &plan, &route.keys));
            let mut reader =
                Reader { task, checkpoints: route.checkpoints, unread: &route.read, pace: Pace::default() };
            let indices = source.index(self.excerpt.rows.start)..source.index(self.excerpt.rows.end);
            let every = reader.stride(indices.len());
            trace.is_coarse |= every > 1;
            let trail = self.follow(&mut reader, source, (indices, every), &route.traced)?;
            if self.excerpt.detail == Detail::Unfired {
                reader.task.emit_unfired()?;
            }
            trace.lives.extend(reader.task.into_outlet().finish(fold, trace.trails.len()));
            trace.trails.push(Trail { partition: route.share.partition, ..trail });
        }
        trace.lives.arrange_by_key(|life| (life.key, life.window, life.values[0].0));
        Ok(trace)
    }

    /// The same windows, emitting every change. Whether a record is refused as a whole is already known.
    fn plan(&self) -> (Plan, Millis) {
        let mut plan =
            Plan { cache: None, suppress: None, scan_interval: None, early: None, ..self.aggregator.plan };
        (plan.rules.emit_updates, plan.rules.emit_final) = (self.excerpt.detail != Detail::Unfired, false);
        plan.rules.admission = Admission::EachOpenWindow;
        let Shape::Aligned(grid) = &mut plan.rules.shape else { return (plan, 1) };
        grid.framed = false;
        let thinning = if self.excerpt.detail == Detail::Thinned {
            (grid.overlap() + MOST_OVERLAP - 1) / MOST_OVERLAP
        } else {
            1
        };
        grid.advance *= thinning;
        (plan, thinning)
    }

    /// Goes through the excerpt's indices, and notes time at every so many and at the traced ones.
    fn follow<F: Fold>(
        &self,
        reader: &mut Reader<F>,
        source: Source,
        (Range { start, end }, every): (Range<usize>, usize),
        mut traced: &[usize],
    ) -> Result<Trail, Halt> {
        let (input, rows) = (&self.aggregator.feed.input, &self.excerpt.rows);
        let before = |index: usize| index.checked_sub(1).map(|last| input.moment(source.row(last)));
        let mut trail = Trail::default();
        reader.go_to(start)?;
        trail.note(&reader.task, Moment::BEFORE_ALL);

        let mut next = start;
        loop {
            let index = next.next_multiple_of(every).min(traced.first().map_or(end, |&first| first));
            if index >= end {
                break;
            }
            let row = source.row(index);
            reader.go_to(index)?;
            if let Some(moment) = before(index).filter(|_| every > 1) {
                trail.note(&reader.task, moment);
            }
            trail.run_timers(&mut reader.task, input.clock[row])?;
            if let Some(rest) = traced.strip_prefix(&[index]) {
                trail.met.push((row as u32, reader.task.time()));
                traced = rest;
            }
            next = index + 1;
            reader.go_to(next)?;
            trail.note(&reader.task, input.moment(row));
        }
        reader.go_to(end)?;
        let task = &mut reader.task;
        trail.note(task, before(end).unwrap_or(Moment::BEFORE_ALL));

        let next_record = input.clock.get(rows.end).copied();
        let end = task.end_of_input().filter(|_| next_record.is_none());
        trail.run_timers(task, next_record.or(end.map(|end| end.clock)).unwrap_or(self.clock.runs_to))?;
        if let Some(end) = end {
            task.finish()?;
            trail.note(task, end);
        }
        Ok(trail)
    }
}

impl<F: Fold> Reader<'_, F> {
    /// At how many records apart to note time, in an excerpt of this length.
    fn stride(&self, length: usize) -> usize {
        let (splits, interval) = (self.task.splits().len().max(1), self.task.checkpoint_interval());
        match length.div_ceil((MOST_SPLIT_STEPS / splits).clamp(1, MOST_STEPS)) {
            _ if length <= MOST_STEPS => 1,
            // From one checkpoint to the next, nothing has to be read.
            stride if length >= FEWEST_STEPS * interval => stride.next_multiple_of(interval),
            stride => stride,
        }
    }

    /// Reads what is on the route before this index, and skips the rest.
    fn go_to(&mut self, end: usize) -> Result<(), Halt> {
        while let Some(&first) = self.unread.first().filter(|&&first| first < end) {
            let adjacent = (first..end).zip(self.unread).take_while(|&(index, &next)| index == next).count();
            self.task.skip_to(first, self.checkpoints)?;
            Pace::unbroken(self.task.read_to(first + adjacent, &self.pace))?;
            self.unread = &self.unread[adjacent..];
        }
        self.task.skip_to(end, self.checkpoints)
    }
}

impl Trail {
    fn run_timers<F: Fold>(&mut self, task: &mut Task<F, Recorder<F>>, until: Millis) -> Result<(), Halt> {
        while let Some(moment) = task.tick(until)? {
            self.note(task, moment);
        }
        task.catch_up(until)
    }

    fn note<F: Fold>(&mut self, task: &Task<F, Recorder<F>>, moment: Moment) {
        if task.time() > self.steps.last().map_or(DAWN, |&(_, time)| time) {
            self.steps.push((moment, task.time()));
        }
        if task.splits().len() > 1 {
            self.note_splits(task.splits(), moment);
        }
    }

    fn note_splits(&mut self, splits: &[Split], moment: Moment) {
        self.splits.resize(splits.len(), Vec::new());
        for (steps, &Split { watermark, idle, last_seen, .. }) in self.splits.iter_mut().zip(splits) {
            let step = SplitStep { moment, watermark, idle, last_seen };
            if steps.last().is_none_or(|&last| SplitStep { moment, ..last } != step) {
                steps.push(step);
            }
        }
    }
}
