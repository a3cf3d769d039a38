//! The part of a query that fits on a screen: some lanes, and a few hundred of their records.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use tideline_core::{Moment, Shape};
use tideline_explain::Standing;
use tideline_model::{Fate, Focus, Interval, Millis};
use tideline_sim::{Excerpt, KeyId, Trace};

use crate::bars::{self, Layout};
use crate::fit::{fit, widen};
use crate::stage::Stage;

/// Lanes with more records than this are cut into pages of half as many.
const MOST_RECORDS: usize = 600;
const MOST_LANES: u32 = 256;
const MOST_POINTS: usize = 2000;

/// Some lanes, and all their records within the zoom.
pub struct Strip {
    asked: (u32, u32, Option<Interval>),
    /// Places in `Index::lanes`.
    pub lanes: Range<usize>,
    /// The lanes' keys, in order of their ids.
    pub keys: Vec<KeyId>,
    pub rows: Vec<u32>,
}

pub struct Page {
    pub strip: Rc<Strip>,
    pub number: usize,
    /// Places in `Strip::rows`.
    pub records: Range<usize>,
    pub fates: Vec<Fate>,
    pub time: Interval,
    pub clock: Interval,
    pub windows: Windows,
    pub layout: Layout,
    /// The rows of the results to plot.
    pub points: Vec<u32>,
}

/// Traced windows, and their results.
pub struct Windows {
    pub trace: Trace,
    /// For each life, the rows of its results.
    results: Vec<Vec<u32>>,
}

impl Strip {
    pub fn new(stage: &Stage, focus: &Focus) -> Self {
        let index = stage.index();
        let first = (focus.first_lane as usize).min(index.lanes.len().saturating_sub(1));
        let lanes = first..index.lanes.len().min(first + focus.lanes.clamp(1, MOST_LANES) as usize);
        let mut keys = index.lanes[lanes.clone()].to_vec();
        keys.sort_unstable();
        let (times, zoom) =
            (stage.outcome.times(), focus.zoom.map_or(Millis::MIN..=Millis::MAX, |zoom| zoom.from..=zoom.to));
        // A run that fits on one page keeps all its records, so that zooming only moves the axis.
        let is_small = times.len() <= MOST_RECORDS;
        let shown = |&(row, key): &(usize, KeyId)| {
            lanes.contains(&(index.place[key as usize] as usize)) && (is_small || zoom.contains(&times[row]))
        };
        let rows = stage.lanes().enumerate().filter(shown).map(|(row, _)| row as u32).collect();
        Self { asked: (focus.first_lane, focus.lanes, focus.zoom), lanes, keys, rows }
    }

    pub fn serves(&self, focus: &Focus) -> bool {
        self.asked == (focus.first_lane, focus.lanes, focus.zoom)
    }

    fn page_length(&self) -> usize {
        if self.rows.len() <= MOST_RECORDS { MOST_RECORDS } else { MOST_RECORDS / 2 }
    }

    /// The page that is shown once so many rows have been read.
    pub fn page_at(&self, read: usize) -> usize {
        self.rows.partition_point(|&row| (row as usize) < read).saturating_sub(1) / self.page_length()
    }
}

impl Page {
    pub fn new(stage: &Stage, strip: Rc<Strip>, number: usize) -> Self {
        let (outcome, clock, index) = (stage.outcome, &stage.session.run.clock, stage.index());
        let end = strip.rows.len().min((number + 1) * strip.page_length());
        // The last page reaches back, so that it is as full as the others.
        let records = end.saturating_sub(strip.page_length())..end;
        let shown = strip.rows[records.clone()].iter().map(|&row| row as usize);
        let first = shown.clone().next().filter(|_| records.start > 0);
        let next = strip.rows.get(end).map(|&row| row as usize);
        let rows = first.unwrap_or(0)..next.unwrap_or(outcome.input.len());

        let (zoom, unit) = (strip.asked.2, unit(stage));
        let fitted = fit(shown.clone().map(|row| outcome.times()[row]), unit);
        let fitted = fitted.unwrap_or(Interval { from: clock.start, to: clock.start });
        let time = zoom
            .map_or(fitted, |zoom| Interval { from: zoom.from.min(fitted.from), to: zoom.to.max(fitted.to) });
        let windows = Windows::new(stage, &Excerpt { rows, keys: &strip.keys, time, thins: true });
        let layout = bars::lay_out(stage, &windows.trace);

        let opens = first.map_or(Moment { clock: clock.start, arrived: 0 }, |row| outcome.input.moment(row));
        let closes = next.map_or(Moment::end_of(clock.runs_to), |row| outcome.input.moment(row));
        let arrivals = shown.clone().map(|row| outcome.input.clock[row]).chain([opens.clock, closes.clock]);
        Self {
            fates: shown.map(|row| index.fate(stage, row)).collect(),
            time: zoom.unwrap_or_else(|| widen(fitted, layout.extents.iter().copied())),
            clock: fit(arrivals, unit.max(60_000)).unwrap_or_default(),
            points: points(stage, &strip.keys, opens, closes),
            strip,
            number,
            records,
            windows,
            layout,
        }
    }

    pub fn rows(&self) -> &[u32] {
        &self.strip.rows[self.records.clone()]
    }

    /// The time that a record on the page met.
    pub fn met(&self, row: u32) -> Option<Millis> {
        self.windows.trace.trails.iter().find_map(|trail| {
            trail.met.binary_search_by_key(&row, |&(row, _)| row).ok().map(|index| trail.met[index].1)
        })
    }
}

impl Windows {
    pub fn new(stage: &Stage, excerpt: &Excerpt) -> Self {
        let (outcome, log) = (stage.outcome, &stage.outcome.results);
        let trace = stage
            .query
            .map(|query| outcome.trace(query, &stage.session.run.clock, excerpt))
            .unwrap_or_default();
        let mut lives: HashMap<_, Vec<usize>> = HashMap::new();
        for (index, life) in trace.lives.iter().enumerate() {
            lives.entry((life.key, life.window)).or_default().push(index);
        }
        let mut results = vec![Vec::new(); trace.lives.len()];
        for (row, window) in log.window.iter().enumerate().filter(|_| !lives.is_empty()) {
            if window.end < excerpt.time.from || window.start > excerpt.time.to {
                continue;
            }
            for &index in lives.get(&(log.key[row], *window)).into_iter().flatten() {
                let ended = trace.lives[index].merged.or(trace.lives[index].filled);
                if ended.is_none_or(|ended| log.moment(row) <= ended) && !log.is_tombstone(row) {
                    results[index].push(row as u32);
                }
            }
        }
        Self { trace, results }
    }

    /// Where each window stands that has begun by now, with its place in `Trace::lives`.
    pub fn standings<'a>(
        &'a self,
        stage: &'a Stage,
        now: Moment,
    ) -> impl Iterator<Item = (usize, Standing<'a>)> {
        self.trace.lives.iter().zip(&self.results).enumerate().filter_map(move |(index, (life, results))| {
            let trail = &self.trace.trails[life.trail];
            Some((index, Standing::new(&stage.session.run, stage.outcome, life, trail, results, now)?))
        })
    }
}

/// The length of time that matters to the query.
fn unit(stage: &Stage) -> Millis {
    let length = match stage.outcome.plan().map(|plan| plan.rules.shape) {
        Some(Shape::Aligned(grid)) => grid.size,
        Some(Shape::Sliding { size }) => size,
        Some(Shape::Session(gap)) => gap.reach,
        _ => 0,
    };
    length.max(1000)
}

fn points(stage: &Stage, keys: &[KeyId], opens: Moment, closes: Moment) -> Vec<u32> {
    let results = &stage.outcome.results;
    let first = results.clock.partition_point(|&clock| clock < opens.clock);
    let is_shown = |&row: &usize| stage.result_lane(row).is_some_and(|key| keys.binary_search(&key).is_ok());
    let rows: Vec<_> = (first..results.rows_by(closes)).filter(is_shown).map(|row| row as u32).collect();
    rows.iter().copied().step_by(rows.len().div_ceil(MOST_POINTS).max(1)).collect()
}
