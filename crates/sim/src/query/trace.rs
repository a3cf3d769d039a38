//! Replays part of a run to see what its results do not show: each change to a window, and time itself.
//!
//! A run keeps neither, so that what it costs does not depend on what anyone might look at.

use std::cell::Cell as Flag;
use std::ops::Range;

use rustc_hash::FxHashMap;
use tideline_core::{Admission, Arrange, Cell, Change, DAWN, Emission, Millis, Moment, Shape, Window};
use tideline_expr::Value;
use tideline_model::{Aggregation, Interval, Outcome};

use super::aggregation::Aggregator;
use super::feed::BYPASS;
use super::fold::{Fold, General, IntSum};
use super::task::{Halt, Mark, Outlet, Source, Task};
use crate::{Clock, KeyId, NULL_KEY, Pace, Plan};

/// How many windows overlap after thinning.
const MOST_OVERLAP: Millis = 12;
/// In a long excerpt, time is noted about this many times.
const MOST_STEPS: usize = 2000;

/// The part of a run to trace.
pub struct Excerpt<'a> {
    pub rows: Range<usize>,
    /// In order.
    pub keys: &'a [KeyId],
    /// Only windows that reach into this are traced.
    pub time: Interval,
    /// Of windows that overlap a great deal, only every so many are traced.
    pub thins: bool,
}

#[derive(Default)]
pub struct Trace {
    /// By key, then by window.
    pub lives: Vec<Life>,
    /// One for each task that has a traced key.
    pub trails: Vec<Trail>,
    /// One window in so many was traced.
    pub thinning: Millis,
}

/// One window of one key.
pub struct Life {
    pub key: KeyId,
    pub window: Window,
    /// An index into `Trace::trails`.
    pub trail: usize,
    /// Its aggregates from each moment on. Of those before the excerpt, only the last.
    pub values: Vec<(Moment, Vec<Value>)>,
    /// When it became part of another.
    pub merged: Option<Moment>,
    /// When a count window filled up.
    pub filled: Option<Moment>,
    /// When it fell due, if its store had lost it by then.
    pub expired: Option<Moment>,
}

/// How time moved in one task.
#[derive(Default)]
pub struct Trail {
    pub partition: u16,
    pub steps: Vec<(Moment, Millis)>,
    /// For each split, if there are several.
    pub splits: Vec<Vec<SplitStep>>,
    /// The time that each traced record met, by row.
    pub met: Vec<(u32, Millis)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SplitStep {
    pub moment: Moment,
    pub watermark: Millis,
    pub idle: bool,
    pub last_seen: Option<Millis>,
}

impl Aggregator {
    pub(super) fn trace(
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

struct Replay<'a> {
    aggregator: &'a Aggregator,
    fields: usize,
    outcomes: &'a [Outcome],
    clock: &'a Clock,
    excerpt: &'a Excerpt<'a>,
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
    /// Where each split stands at some moment.
    pub fn splits_at(&self, now: Moment) -> impl Iterator<Item = SplitStep> {
        self.splits.iter().map(move |steps| steps[steps.partition_point(|step| step.moment <= now) - 1])
    }

    /// The split with the lowest watermark, of those that are not idle.
    pub fn slowest_split(&self, now: Moment) -> Option<(usize, SplitStep)> {
        self.splits_at(now).enumerate().filter(|(_, step)| !step.idle).min_by_key(|(_, step)| step.watermark)
    }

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

/// Follows the traced windows of one task.
struct Recorder<'a, F: Fold> {
    replay: &'a Replay<'a>,
    keys: Option<&'a [KeyId]>,
    /// When the excerpt begins.
    start: Moment,
    /// Windows that are not cut by time change their bounds, and a key has one at a time.
    is_windowed: bool,
    living: FxHashMap<(KeyId, Option<Window>), Draft<F::State>>,
    ended: Vec<(KeyId, Draft<F::State>)>,
}

struct Draft<S> {
    window: Window,
    cells: Vec<(Moment, Cell<S>)>,
    merged: Option<Moment>,
    filled: Option<Moment>,
}

impl<'a, F: Fold> Recorder<'a, F> {
    fn new(replay: &'a Replay<'a>, plan: &Plan, keys: Option<&'a [KeyId]>) -> Self {
        let (input, first) = (&replay.aggregator.feed.input, replay.excerpt.rows.start);
        let start = if first < input.len() { input.moment(first) } else { Moment::AFTER_ALL };
        Self {
            replay,
            keys,
            start,
            is_windowed: plan.is_windowed(),
            living: FxHashMap::default(),
            ended: Vec::new(),
        }
    }

    fn record(
        &mut self,
        moment: Moment,
        key: KeyId,
        Emission { change, window, cell, .. }: &Emission<F::State>,
    ) {
        let id = (key, self.is_windowed.then_some(*window));
        if (*change == Change::Merged || !self.is_windowed)
            && let Some(draft) = self.living.remove(&id)
            && moment >= self.start
        {
            self.ended.push((key, Draft { merged: Some(moment), ..draft }));
        }
        let Interval { from, to } = self.replay.excerpt.time;
        if *change == Change::Merged || window.end < from || window.start > to {
            return;
        }
        let fresh = || Draft { window: *window, cells: Vec::new(), merged: None, filled: None };
        let draft = self.living.entry(id).or_insert_with(fresh);
        draft.cells.pop_if(|(last, _)| *last == moment || moment < self.start);
        draft.cells.push((moment, cell.clone()));
        if *change == Change::Final {
            self.ended
                .extend(self.living.remove(&id).map(|draft| (key, Draft { filled: Some(moment), ..draft })));
        }
    }

    fn finish(self, fold: F, trail: usize) -> Vec<Life> {
        let values =
            |cell: &Cell<F::State>| (0..self.replay.fields).map(|field| fold.result(field, cell)).collect();
        let drafts = self.living.into_iter().map(|((key, _), draft)| (key, draft)).chain(self.ended);
        let life = |(key, Draft { window, cells, merged, filled })| {
            let values = cells.iter().map(|(moment, cell)| (*moment, values(cell))).collect();
            Life { key, window, trail, values, merged, filled, expired: None }
        };
        drafts.map(life).collect()
    }
}

impl<F: Fold> Outlet<F> for Recorder<'_, F> {
    fn emit(&mut self, _: F, emissions: &[Emission<F::State>], marks: &[Mark]) -> Result<(), Halt> {
        for (mark, emission) in Mark::each(marks, emissions) {
            let key = self.keys.map_or(emission.key, |keys| keys[emission.key as usize]);
            if self.replay.excerpt.keys.binary_search(&key).is_ok() {
                self.record(mark.moment, key, emission);
            }
        }
        Ok(())
    }
}
