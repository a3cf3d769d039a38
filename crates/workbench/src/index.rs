//! What takes a pass over a query's whole input, and is then cheap to ask at any playhead.

use tideline_core::Millis;
use tideline_model::{Counts, Fate, Outcome};
use tideline_sim::KeyId;

use crate::stage::Stage;

const BLOCK: usize = 1024;

pub struct Index {
    /// The keys, in order of their first records.
    pub lanes: Vec<KeyId>,
    /// For each key, its place in `lanes`.
    pub place: Vec<u32>,
    /// The places in `QueryRun::refusals` of those that count as dropped.
    pub drops: Vec<u32>,
    /// What came before each block of rows.
    blocks: Vec<Before>,
}

#[derive(Clone, Copy)]
struct Before {
    counts: Counts,
    latest: Millis,
}

impl Before {
    fn add(&mut self, outcomes: &[Outcome], times: &[Millis]) {
        self.latest = times.iter().copied().fold(self.latest, Millis::max);
        self.counts.read += outcomes.len() as u32;
        if outcomes.iter().fold(true, |all, outcome| all & outcome.is_taken()) {
            return;
        }
        for outcome in outcomes {
            match outcome {
                Outcome::Taken | Outcome::InGrace | Outcome::PartlyLate => {}
                Outcome::Filtered | Outcome::Unassigned => self.counts.filtered += 1,
                Outcome::NullKey | Outcome::NullGroup => self.counts.null_key += 1,
                Outcome::NullValue | Outcome::Unreadable => self.counts.unreadable += 1,
                Outcome::Late => self.counts.late += 1,
            }
        }
    }
}

impl Index {
    pub fn new(stage: &Stage) -> Self {
        let outcome = stage.outcome;
        let (mut lanes, mut place) = (Vec::new(), vec![u32::MAX; outcome.keys().count()]);
        for row in outcome.first_rows() {
            let key = stage.lane(row as usize);
            if place[key as usize] == u32::MAX {
                place[key as usize] = lanes.len() as u32;
                lanes.push(key);
            }
        }
        let mut before = Before { counts: Counts::default(), latest: Millis::MIN };
        let mut blocks = vec![before];
        for (outcomes, times) in outcome.outcomes().chunks(BLOCK).zip(outcome.times().chunks(BLOCK)) {
            before.add(outcomes, times);
            blocks.push(before);
        }
        let drops =
            (0..).zip(outcome.refusals()).filter(|(_, refusal)| refusal.counted).map(|(index, _)| index);
        Self { lanes, place, drops: drops.collect(), blocks }
    }

    /// What became of the first so many rows.
    pub fn counts(&self, stage: &Stage, rows: usize) -> Counts {
        self.before(stage, rows).counts
    }

    pub fn fate(&self, stage: &Stage, row: usize) -> Fate {
        let is_timed = stage.outcome.plan().is_none_or(|plan| plan.is_windowed());
        match stage.outcome.outcomes()[row] {
            Outcome::Taken if is_timed && stage.outcome.times()[row] < self.before(stage, row).latest => {
                Fate::OutOfOrder
            }
            Outcome::Taken => Fate::InOrder,
            Outcome::InGrace => Fate::InGrace,
            Outcome::PartlyLate => Fate::PartlyLate,
            Outcome::Unassigned => Fate::Unassigned,
            Outcome::Filtered | Outcome::NullGroup => Fate::Filtered,
            Outcome::Late | Outcome::NullKey | Outcome::NullValue | Outcome::Unreadable => Fate::Dropped,
        }
    }

    fn before(&self, stage: &Stage, row: usize) -> Before {
        let (mut before, rest) = (self.blocks[row / BLOCK], row - row % BLOCK..row);
        before.add(&stage.outcome.outcomes()[rest.clone()], &stage.outcome.times()[rest]);
        before
    }
}
