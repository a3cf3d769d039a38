//! Where a window stands at some moment, and what it is waiting for.

use tideline_core::{DAWN, Shape, next_tick};
use tideline_expr::Value;
use tideline_model::{Millis, Moment, Phase, ResultKind};
use tideline_sim::{Life, QueryRun, Run, Timekeeping, Trail};

pub struct Standing<'a> {
    pub life: &'a Life,
    pub trail: &'a Trail,
    pub now: Moment,
    pub values: &'a [Value],
    /// Its task's stream time or watermark.
    pub time: Millis,
    pub phase: Phase,
    /// The row of its latest result, early ones apart.
    pub result: Option<usize>,
    /// Why what it holds has not been emitted, if it has not.
    pub hold: Option<Hold>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    /// Time has not got to this.
    Time(Millis),
    /// It fires on every so many records.
    Records(u32),
    /// The cache is flushed at this time.
    Commit(Millis),
    /// It is due, and waits for the next look for final results.
    Scan,
    Expired,
    /// The engine omits it.
    Blank,
}

impl Hold {
    pub const fn is_for_good(self) -> bool {
        matches!(self, Self::Expired | Self::Blank)
    }
}

impl<'a> Standing<'a> {
    /// `results` are the rows of the window's results. Gives nothing before the window's first record.
    pub fn new(
        run: &Run,
        query: &QueryRun,
        life: &'a Life,
        trail: &'a Trail,
        results: &[u32],
        now: Moment,
    ) -> Option<Self> {
        let (plan, log) = (query.plan()?, &query.results);
        let (changed, values) =
            life.values[..life.values.partition_point(|&(moment, _)| moment <= now)].last()?;
        let steps = &trail.steps[..trail.steps.partition_point(|&(moment, _)| moment <= now)];
        let stepped = steps.last().map_or(DAWN, |&(_, time)| time);
        let time = match plan.time {
            Timekeeping::Clock(rule) => {
                rule.time(now.clock, query.last_arrival(&run.clock, now)).max(stepped)
            }
            _ => stepped,
        };
        let counts = |&row: &usize| log.moment(row) <= now && log.tag[row].kind != Some(ResultKind::Early);
        let result = results.iter().map(|&row| row as usize).rfind(counts);
        let expired = life.expired.is_some_and(|expired| expired <= now);
        let phase = match plan.rules.shape {
            _ if expired => Phase::Expired,
            Shape::Count { .. } if life.filled.is_some_and(|filled| filled <= now) => Phase::Closed,
            Shape::Count { .. } | Shape::Unbounded => Phase::Open,
            _ if time >= plan.rules.closes_at(life.window) => Phase::Closed,
            _ if time >= plan.rules.ends_at(life.window) => Phase::InGrace,
            _ => Phase::Open,
        };

        let is_emitted = result.is_some_and(|row| log.moment(row) >= *changed);
        let is_merged = life.merged.is_some_and(|merged| merged <= now);
        let commit = plan
            .cache
            .and_then(|cache| cache.commit)
            .map(|every| next_tick(run.clock.start, every, now.clock));
        let wait = plan.suppress.or(plan.rules.emit_final.then_some(plan.rules.fires_after));
        let needed = wait.map(|wait| life.window.end.saturating_add(wait)).filter(|&needed| time < needed);
        let hold = match (plan.rules.shape, needed, commit) {
            _ if is_emitted || is_merged => None,
            _ if expired => Some(Hold::Expired),
            (Shape::Count { every, .. }, ..) => Some(Hold::Records(every)),
            (_, Some(needed), _) => Some(Hold::Time(needed)),
            (.., Some(commit)) => Some(Hold::Commit(commit)),
            (Shape::Aligned(grid), ..) if grid.framed => Some(Hold::Blank),
            _ => plan.scan_interval.map(|_| Hold::Scan),
        };
        Some(Self { life, trail, now, values, time, phase, result, hold })
    }

    pub fn is_merged(&self) -> bool {
        self.life.merged.is_some_and(|merged| merged <= self.now)
    }
}
