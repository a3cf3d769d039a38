//! One operator on the virtual clock, with all that sits around it.

use std::ops::Range;

use tideline_core::{
    DAWN, END_OF_TIME, Emission, Event, MAX_TIME, Millis, Moment, NEVER, Operator, Split, Verdict,
    Watermarks, Window, floor,
};
use tideline_model::{Outcome, Refusal};

use super::delivery::Delivery;
use super::feed::{BYPASS, Feed};
use super::fold::Fold;
use super::rounds::Rounds;
use crate::limits::OPEN_WINDOWS;
use crate::preset::{AtEnd, NullKeys, Plan, Timekeeping};
use crate::{Clock, KeyId, NULL_KEY, Pace};

/// Emissions are handed over in portions that stay in the processor's cache.
const PORTION: usize = 2048;

/// Takes what a task emits and decides.
pub trait Outlet<F: Fold> {
    /// Takes emissions, of which each mark covers those since the mark before.
    fn emit(&mut self, fold: F, emissions: &[Emission<F::State>], marks: &[Mark]) -> Result<(), Halt>;

    fn decide(&mut self, _row: usize, _outcome: Outcome) {}

    fn refuse(&mut self, _refusal: Refusal) {}
}

#[derive(Clone, Copy)]
pub struct Mark {
    pub end: usize,
    pub moment: Moment,
    /// The row of the input that led to the emissions, unless a timer did.
    pub row: Option<u32>,
}

impl Mark {
    /// Each emission with its mark.
    pub fn each<'a, S>(
        marks: &'a [Self],
        emissions: &'a [Emission<S>],
    ) -> impl Iterator<Item = (Self, &'a Emission<S>)> {
        let starts = std::iter::once(0).chain(marks.iter().map(|mark| mark.end));
        starts.zip(marks).flat_map(|(start, &mark)| {
            emissions[start..mark.end].iter().map(move |emission| (mark, emission))
        })
    }
}

/// Why a task cannot go on.
pub enum Halt {
    TimeOutOfRange(usize),
    NullKey(usize),
    TooManyResults,
    TooManyWindows,
    /// The fold knows why.
    FoldFailed,
}

/// What a task reads.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub feed: &'a Feed,
    /// Without them, all rows.
    pub rows: Option<&'a [u32]>,
    /// For each row of the feed, its key as this task numbers them.
    pub key: &'a [KeyId],
    pub keys: usize,
}

impl Source<'_> {
    pub fn len(&self) -> usize {
        self.rows.map_or(self.key.len(), <[u32]>::len)
    }

    #[inline]
    pub fn row(&self, index: usize) -> usize {
        self.rows.map_or(index, |rows| rows[index] as usize)
    }
}

pub struct Task<'a, F: Fold, O> {
    plan: &'a Plan,
    source: Source<'a>,
    clock: &'a Clock,
    fold: F,
    operator: Operator<F>,
    watermarks: Option<Watermarks>,
    delivery: Delivery<F::State>,
    rounds: Rounds,
    outlet: &'a mut O,
    marks: Vec<Mark>,
    /// How many emissions the marks cover.
    marked: usize,
    /// A record that arrives from this time on must first let the clock catch up.
    gate: Millis,
    /// When a timer last did something.
    now: Moment,
    next_scan: Millis,
    /// How many of the rows have been read, and how many of those changed no window.
    read: usize,
    unused: usize,
    mover: Option<u32>,
}

impl<'a, F: Fold, O: Outlet<F>> Task<'a, F, O> {
    pub fn new(plan: &'a Plan, source: Source<'a>, clock: &'a Clock, fold: F, outlet: &'a mut O) -> Self {
        let watermarks = match plan.time {
            Timekeeping::Records { rules, splits } => {
                Some(Watermarks::new(rules, splits.count, splits.subtasks, clock.start))
            }
            _ => None,
        };
        Self {
            plan,
            source,
            clock,
            fold,
            operator: Operator::new(plan.rules, fold, source.keys),
            watermarks,
            delivery: Delivery::new(plan, clock.start),
            rounds: Rounds::new(plan, clock.start, source),
            outlet,
            marks: Vec::new(),
            marked: 0,
            gate: DAWN,
            now: Moment { clock: clock.start, arrived: 0 },
            next_scan: DAWN,
            read: 0,
            unused: 0,
            mover: None,
        }
    }

    /// Reads the rows up to this index.
    pub async fn read_to(&mut self, end: usize, pace: &Pace) -> Result<(), Halt> {
        let cost = self.operator.windows_per_record();
        let mut unchecked = 0;
        while self.read < end {
            let batch = self.read..end.min(self.read + PORTION.div_ceil(cost)).min(self.rounds.pause_at());
            self.read_batch(batch.clone())?;
            self.rounds.after_reading(self.read, self.source, &mut self.now);
            self.gate = DAWN;
            self.hand_over()?;
            unchecked += batch.len() * cost;
            if unchecked > OPEN_WINDOWS / 4 {
                unchecked = 0;
                if self.operator.overlapping_cells() > OPEN_WINDOWS {
                    return Err(Halt::TooManyWindows);
                }
            }
            pace.worked(batch.len() * (cost - 1)).await;
            pace.after(batch, self.source.len()).await;
        }
        Ok(())
    }

    fn read_batch(&mut self, batch: Range<usize>) -> Result<(), Halt> {
        let (source, fold) = (self.source, self.fold);
        let (clocks, times) = (&source.feed.input.clock[..], source.feed.time());
        let latest = if self.plan.time == Timekeeping::None { Millis::MAX } else { MAX_TIME };
        let allowed_times = if self.plan.needs_positive_time { 0 } else { -MAX_TIME }..=latest;
        let splits = self.watermarks.as_ref().map_or(1, |watermarks| watermarks.splits().len());
        for index in batch.clone() {
            let row = source.row(index);
            let (clock, time, key) = (clocks[row], times[row], source.key[row]);
            if clock >= self.gate {
                self.read = index;
                self.catch_up(clock)?;
            }
            if !allowed_times.contains(&time) {
                return Err(Halt::TimeOutOfRange(row));
            }
            if key != NULL_KEY && key != BYPASS {
                let verdict = self.operator.accept(Event { key, time, input: fold.input(row) });
                if verdict != Verdict::Taken {
                    self.note(row, verdict);
                }
            } else if !self.pass_by(row, key)? {
                continue;
            }
            if let Some(watermarks) = &mut self.watermarks {
                let split =
                    if splits == 1 { 0 } else { usize::from(source.feed.input.partition(row)) % splits };
                if watermarks.observe(split, time, clock) {
                    self.operator.move_time(watermarks.value());
                    self.gate = self.gate.min(watermarks.next_timer());
                    self.mover = Some(row as u32);
                }
            }
            if self.operator.is_due() || self.operator.emissions().len() > self.marked {
                self.deliver_for(row)?;
            }
        }
        self.read = batch.end;
        Ok(())
    }

    /// Deals with a record that reaches no aggregate, and says whether it still moves time.
    #[inline(never)]
    fn pass_by(&mut self, row: usize, key: KeyId) -> Result<bool, Halt> {
        self.unused += 1;
        let outcome = self.source.feed.outcome(row);
        if key == BYPASS {
            self.outlet.decide(row, outcome);
            return Ok(true);
        }
        match outcome {
            Outcome::NullKey | Outcome::NullGroup if self.plan.null_keys == NullKeys::Fail => {
                return Err(Halt::NullKey(row));
            }
            Outcome::Filtered | Outcome::NullGroup => self.outlet.decide(row, outcome),
            _ => self.refuse(row, outcome, None),
        }
        Ok(false)
    }

    #[inline(never)]
    fn note(&mut self, row: usize, verdict: Verdict) {
        self.unused += usize::from(matches!(verdict, Verdict::Unassigned | Verdict::Late(_)));
        match verdict {
            Verdict::Taken => {}
            Verdict::InGrace => self.outlet.decide(row, Outcome::InGrace),
            Verdict::Unassigned => self.outlet.decide(row, Outcome::Unassigned),
            Verdict::PartlyLate(window) => self.refuse(row, Outcome::PartlyLate, Some(window)),
            Verdict::Late(window) => self.refuse(row, Outcome::Late, window),
        }
    }

    fn refuse(&mut self, row: usize, outcome: Outcome, window: Option<Window>) {
        let immediate = matches!(
            self.plan.time,
            Timekeeping::Records { rules, splits } if splits.count == 1 && rules.period.is_none()
        );
        self.outlet.decide(row, outcome);
        self.outlet.refuse(Refusal {
            row: row as u32,
            outcome,
            counted: outcome != Outcome::PartlyLate || self.plan.counts_partly_late,
            met: self.operator.time(),
            moved_by: self.mover.filter(|_| immediate),
            window,
        });
    }

    /// Emits all that follows from a record.
    #[inline(never)]
    fn deliver_for(&mut self, row: usize) -> Result<(), Halt> {
        let moment = self.source.feed.input.moment(row);
        let mark = Mark { end: 0, moment, row: Some(row as u32) };
        if self.delivery.is_staged() {
            self.delivery.pass(self.operator.emissions(), self.marked, moment.clock);
            self.gate = self.gate.min(self.delivery.next_commit());
        }
        if let Some(interval) = self.plan.scan_interval {
            if moment.clock < self.next_scan {
                return self.mark(mark);
            }
            self.next_scan = moment.clock + interval;
        }
        self.fire(mark)
    }

    #[inline]
    fn fire(&mut self, mark: Mark) -> Result<(), Halt> {
        while self.operator.is_due() {
            self.operator.fire();
            if self.operator.emissions().len() >= PORTION {
                self.mark(mark)?;
            }
        }
        self.mark(mark)
    }

    #[inline]
    fn mark(&mut self, mark: Mark) -> Result<(), Halt> {
        let end = self.operator.emissions().len();
        if end > self.marked {
            self.marks.push(Mark { end, ..mark });
            self.marked = end;
        }
        if end >= PORTION { self.hand_over() } else { Ok(()) }
    }

    fn hand_over(&mut self) -> Result<(), Halt> {
        self.outlet.emit(self.fold, self.operator.emissions(), &self.marks)?;
        self.operator.emissions().clear();
        self.marks.clear();
        self.marked = 0;
        if self.fold.has_failed() { Err(Halt::FoldFailed) } else { Ok(()) }
    }

    /// Runs the timers that are due by this time. They come before a record of the same millisecond.
    #[inline(never)]
    pub fn catch_up(&mut self, clock: Millis) -> Result<(), Halt> {
        while self.next_timer() <= clock {
            self.tick(clock)?;
        }
        self.gate = self.next_timer();
        if let Timekeeping::Clock { lag, stride } = self.plan.time {
            self.operator.move_time(floor(clock - lag, stride));
            self.gate = clock + 1;
        }
        Ok(())
    }

    pub fn next_timer(&self) -> Millis {
        self.next_move().min(self.delivery.next_commit()).min(self.rounds.next())
    }

    /// When time may next move without a record.
    fn next_move(&self) -> Millis {
        match (self.plan.time, self.operator.due()) {
            (Timekeeping::Clock { .. }, NEVER) => NEVER,
            (Timekeeping::Clock { lag, stride }, due) => {
                (floor(due + stride - 1, stride) + lag).max(self.now.clock)
            }
            _ => self.watermarks.as_ref().map_or(NEVER, Watermarks::next_timer),
        }
    }

    /// Runs the next timer, knowing that no record comes before `quiet_until`.
    pub fn tick(&mut self, quiet_until: Millis) -> Result<Moment, Halt> {
        let clock = self.next_timer();
        self.now = self.now.max(self.clock.before_arrivals(clock));
        let mark = Mark { end: 0, moment: self.now, row: None };
        if clock == self.next_move() {
            if let Some(watermarks) = &mut self.watermarks {
                watermarks.tick(clock);
                self.operator.move_time(watermarks.value());
            } else if let Timekeeping::Clock { lag, stride } = self.plan.time {
                self.operator.move_time(floor(clock - lag, stride));
            }
            self.fire(mark)?;
        } else if clock == self.delivery.next_commit() {
            self.delivery.commit(self.operator.emissions());
            self.mark(mark)?;
        } else {
            self.operator.emit_early();
            let silent = self.operator.emissions().len() == self.marked;
            self.rounds.ran(self.read - self.unused, silent.then(|| quiet_until.min(self.next_move())));
            self.mark(mark)?;
        }
        Ok(self.now)
    }

    /// Lets the clock run on after the last record, and gives the time at which it stops.
    pub fn finish(&mut self) -> Result<Millis, Halt> {
        let last_record = self.source.feed.input.clock.last().copied().unwrap_or(DAWN);
        let mut stop = self.clock.runs_to.max(last_record);
        if let Some(end) = self.end_of_input() {
            stop = end.clock;
            self.catch_up(stop)?;
            self.end_input(end)?;
        } else if self.clock.until.is_some() {
            self.catch_up(stop)?;
        } else {
            let mut next = Some(stop.max(self.last_watermark_change()));
            while let Some(change) = next {
                stop = change;
                self.catch_up(stop)?;
                next = self.next_change();
            }
        }
        self.hand_over()?;
        Ok(stop)
    }

    /// When this task is told that its input has ended, which is after all that upstream queries emit.
    pub fn end_of_input(&self) -> Option<Moment> {
        let end = self.clock.end_of_input.filter(|_| self.plan.at_end != AtEnd::CarryOn)?;
        Some(
            self.clock.after_arrivals(self.source.feed.input.clock.last().map_or(end, |&last| last.max(end))),
        )
    }

    fn end_input(&mut self, moment: Moment) -> Result<(), Halt> {
        self.now = moment;
        self.delivery.commit(self.operator.emissions());
        if self.plan.at_end == AtEnd::FireAll {
            self.operator.move_time(END_OF_TIME);
            self.fire(Mark { end: 0, moment, row: None })?;
        }
        self.mark(Mark { end: 0, moment, row: None })
    }

    /// When the watermark moves for the last time if no more records come.
    fn last_watermark_change(&self) -> Millis {
        let (Some(mut watermarks), mut last) = (self.watermarks.clone(), DAWN) else { return DAWN };
        while watermarks.next_timer() != NEVER {
            let (clock, before) = (watermarks.next_timer(), watermarks.value());
            watermarks.tick(clock);
            last = if watermarks.value() > before { clock } else { last };
        }
        last
    }

    /// When a timer other than the watermark's will emit something new.
    fn next_change(&self) -> Option<Millis> {
        let holds_windows = self.operator.due() != NEVER;
        let round = self.rounds.next_with_news(self.read - self.unused).filter(|_| holds_windows);
        let firing = self.watermarks.is_none().then(|| self.next_move());
        [round, firing, Some(self.delivery.next_commit())]
            .into_iter()
            .flatten()
            .min()
            .filter(|&clock| clock != NEVER)
    }

    pub fn time(&self) -> Millis {
        self.operator.time()
    }

    pub fn splits(&self) -> &[Split] {
        self.watermarks.as_ref().map_or(&[], Watermarks::splits)
    }
}
