//! One query over one topic. The Java side reads and writes these types under the same names.

mod answer;
mod random;
mod text;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_tuple::{Deserialize_tuple, Serialize_tuple};
use tideline_core::Millis;
use tideline_model::Engine;

use self::answer::Outcome;
use crate::trial::{Trial, shortened};

/// The wall clock runs from the first arrival to `until`. Arrivals and timers fall on its ticks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Case {
    engine: Engine,
    partitions: u16,
    records: Vec<Event>,
    query: Query,
    tick: Millis,
    until: Millis,
    ends: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize_tuple, Deserialize_tuple)]
struct Event {
    number: usize,
    at: Millis,
    partition: u16,
    timestamp: Millis,
    key: Option<String>,
    value: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Query {
    /// Filters out lower values.
    at_least: Option<i64>,
    grouping: Grouping,
    window: Option<Window>,
    aggregates: Vec<Aggregate>,
    emit: Option<Emit>,
    early: Option<Millis>,
    lag: Millis,
    every_record: bool,
    period: Option<Millis>,
    idle: Option<Millis>,
    after_source: bool,
    parallelism: u16,
    cache_off: bool,
    commit: Option<Millis>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Grouping {
    #[default]
    Key,
    /// By `value % 3`.
    Remainder,
    Together,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Aggregate {
    Rows,
    Count,
    Sum,
    Avg,
    Min,
    Max,
    First,
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Emit {
    Updates,
    Final,
    Suppress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    Tumbling,
    Hopping,
    Sliding,
    Session,
    Count,
}

/// The size of a session is its gap. A count window's size and advance are in records.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Window {
    kind: Kind,
    size: i64,
    advance: i64,
    processing_time: bool,
    grace: Millis,
    lateness: Millis,
    retention: Option<Millis>,
}

impl Case {
    pub fn kind(&self) -> Option<Kind> {
        self.query.window.map(|window| window.kind)
    }
}

impl Trial for Case {
    type Answer = Outcome;

    fn text(&self) -> String {
        self.to_string()
    }

    fn tideline_answer(&self) -> Result<Outcome> {
        Outcome::from_tideline(self)
    }

    fn facts(&self, outcome: &Outcome) -> Vec<String> {
        outcome.facts(self)
    }

    fn smaller(&self) -> Vec<Self> {
        let fewer = shortened(&self.records).map(|mut records| {
            records.iter_mut().enumerate().for_each(|(number, event)| event.number = number);
            Self { records, ..self.clone() }
        });
        let simpler = SIMPLIFICATIONS.iter().map(|simplify| {
            let mut case = self.clone();
            simplify(&mut case);
            case
        });
        fewer.chain(simpler.filter(|case| case != self)).collect()
    }
}

const SIMPLIFICATIONS: &[fn(&mut Case)] = &[
    |case| case.ends = false,
    |case| case.until = case.records.last().map_or(0, |event| event.at),
    |case| case.query.at_least = None,
    |case| case.query.aggregates.truncate(1),
    |case| case.query.early = None,
    |case| case.query.lag = 0,
    |case| case.query.idle = None,
    |case| case.query.after_source = false,
    |case| case.query.parallelism = 1,
    |case| case.query.cache_off = false,
    |case| case.query.commit = None,
    |case| {
        if case.records.iter().all(|event| event.key.is_some()) {
            case.query.grouping = Grouping::Key;
        }
    },
    |case| case.query.window.iter_mut().for_each(|window| window.retention = None),
    |case| case.query.window.iter_mut().for_each(|window| (window.grace, window.lateness) = (0, 0)),
    |case| case.records.iter_mut().for_each(|event| event.key = Some("a".into())),
    |case| case.records.iter_mut().for_each(|event| event.value = Some(1)),
    |case| {
        case.partitions = 1;
        case.records.iter_mut().for_each(|event| event.partition = 0);
    },
];
