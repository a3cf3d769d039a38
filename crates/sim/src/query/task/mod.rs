//! One operator on the virtual clock, with all that sits around it.

mod lull;
mod outlet;
mod reading;
mod skipping;
mod source;
mod timers;

use tideline_core::{DAWN, Millis, Moment, Operator, Split, Watermarks};

pub use self::outlet::{Halt, Mark, Outlet};
pub use self::skipping::Checkpoint;
pub use self::source::Source;
use super::delivery::Delivery;
use super::fold::Fold;
use super::rounds::Rounds;
use crate::Clock;
use crate::preset::{Plan, Timekeeping};

/// Emissions are handed over in portions that stay in the processor's cache.
const PORTION: usize = 2048;
/// So many records are read at a time, or fewer if each is in several windows.
const BATCH: usize = 8192;
const FIRST_WEIGHING: u64 = 100_000;

pub struct Task<'a, F: Fold, O> {
    plan: &'a Plan,
    source: Source<'a>,
    clock: &'a Clock,
    fold: F,
    operator: Operator<F>,
    watermarks: Option<Watermarks>,
    delivery: Delivery<F::State>,
    rounds: Rounds,
    outlet: O,
    marks: Vec<Mark>,
    /// How many emissions the marks cover.
    marked: usize,
    /// A record that arrives from this time on must first let the clock catch up.
    gate: Millis,
    /// When a timer last did something.
    now: Moment,
    /// Where time follows the clock, when the last record came, or else when the clock started.
    last_record: Millis,
    next_scan: Millis,
    /// How many of the rows have been read, and how many of those changed no window.
    read: usize,
    unused: usize,
    /// How many changes have been made to windows so far, and at how many they are next weighed.
    changes: u64,
    next_weighing: u64,
    /// The index of the last record that was news to the watermark.
    mover: Option<u32>,
}

impl<'a, F: Fold, O: Outlet<F>> Task<'a, F, O> {
    pub fn new(plan: &'a Plan, source: Source<'a>, clock: &'a Clock, fold: F, outlet: O) -> Self {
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
            last_record: clock.start,
            next_scan: DAWN,
            read: 0,
            unused: 0,
            changes: 0,
            next_weighing: FIRST_WEIGHING,
            mover: None,
        }
    }

    pub fn into_outlet(self) -> O {
        self.outlet
    }

    pub fn operator(&self) -> &Operator<F> {
        &self.operator
    }

    /// Emits what the windows that have not fired hold.
    pub fn emit_unfired(&mut self) -> Result<(), Halt> {
        self.operator.emit_early();
        self.mark(Mark { end: 0, moment: self.now, row: None })?;
        self.hand_over()
    }

    pub fn time(&self) -> Millis {
        self.operator.time()
    }

    pub fn splits(&self) -> &[Split] {
        self.watermarks.as_ref().map_or(&[], Watermarks::splits)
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
}
