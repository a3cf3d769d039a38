//! Where a query's stream time or watermarks stand, as numbers.

use tideline_core::DAWN;
use tideline_model::{Millis, Moment};
use tideline_sim::{KeyId, Timekeeping, Trail};

use crate::progress::holding_back;
use crate::stage::Stage;

#[derive(Default)]
pub struct Times {
    /// The watermark that windows follow or, of several stream times, the lowest that is set.
    pub combined: Option<Millis>,
    /// For each partition, or for each subtask if the watermark is attached after the source.
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy, Default)]
pub struct Part {
    pub time: Option<Millis>,
    pub idle: bool,
    pub holds_back: bool,
}

pub fn at(stage: &Stage, now: Moment) -> Times {
    let Some(plan) = stage.outcome.plan() else { return Times::default() };
    match plan.time {
        Timekeeping::None => return Times::default(),
        Timekeeping::Clock(rule) => {
            let time = rule.time(now.clock, stage.outcome.last_arrival(&stage.session.run.clock, now));
            return Times { combined: Some(time), parts: Vec::new() };
        }
        Timekeeping::Records { .. } => {}
    }
    let trails = stage.trails_at(&Vec::from_iter(0..stage.outcome.keys().count() as KeyId), now);
    let time = |trail: &Trail| {
        trail.steps.iter().rfind(|&&(moment, _)| moment <= now).and_then(|&(_, time)| known(time))
    };
    let mut parts =
        vec![Part::default(); stage.session.scenario().topics[stage.topic].partitions_at(now.clock).into()];
    for trail in &trails {
        if !trail.splits.is_empty() {
            let slowest = holding_back(trail, now);
            let splits = trail.splits_at(now).enumerate();
            parts = splits
                .map(|(split, step)| Part {
                    time: known(step.watermark),
                    idle: step.idle,
                    holds_back: slowest == Some(split),
                })
                .collect();
        } else if let Some(part) = parts.get_mut(usize::from(trail.partition)) {
            part.time = time(trail);
        }
    }
    Times { combined: trails.iter().filter_map(time).min(), parts }
}

fn known(time: Millis) -> Option<Millis> {
    (time > DAWN).then_some(time)
}
