//! What an engine did with a case.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use serde_tuple::{Deserialize_tuple, Serialize_tuple};
use tideline_core::Millis;
use tideline_model::{Engine, ResultKind};
use tideline_sim::Log;

use super::Case;
use crate::trial::run;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    results: Vec<Emitted>,
    dropped: BTreeSet<u32>,
    refused: Option<String>,
}

#[derive(Clone, Debug, Serialize_tuple, Deserialize_tuple)]
struct Emitted {
    cause: Option<u32>,
    key: Option<String>,
    start: Option<Millis>,
    end: Option<Millis>,
    timestamp: Millis,
    /// None in a tombstone.
    values: Option<Vec<Value>>,
    early: bool,
}

impl Outcome {
    pub fn from_tideline(case: &Case) -> Result<Self> {
        let session = match run(&case.to_string()) {
            Ok(session) => session,
            Err(cause) => return Ok(Self { refused: Some(cause), ..Self::default() }),
        };
        let results = &session.run().queries[0].results;
        Ok(Self {
            results: (0..results.len())
                .map(|row| Emitted::read(results, row, case))
                .collect::<Result<_>>()?,
            dropped: session.dropped().filter_map(|dropped| dropped.record).collect(),
            refused: None,
        })
    }

    pub fn facts(&self, case: &Case) -> Vec<String> {
        if self.refused.is_some() {
            return vec!["refused".into()];
        }
        let mut results = self.results.clone();
        if case.engine != Engine::KafkaStreams {
            // Flink and Jet promise no order among the windows that close together.
            let together = results.chunk_by_mut(|a, b| a.cause == b.cause);
            together.for_each(|results| {
                results.sort_by_key(|result| (result.end, result.key.clone(), result.start))
            });
        } else if case.query.commit.is_some() {
            // A commit flushes the tasks in no fixed order, and one key may be on several of them.
            let together = results.chunk_by_mut(|a, b| a.cause.is_none() && b.cause.is_none());
            together.for_each(|results| results.sort_by_cached_key(Emitted::fact));
        }
        results.iter().map(Emitted::fact).chain([format!("dropped {:?}", self.dropped)]).collect()
    }
}

impl Emitted {
    fn read(log: &Log, row: usize, case: &Case) -> Result<Self> {
        let (key, window) = (log.key(row), log.window(row));
        let value: Value = serde_json::from_str(&log.value(row).to_json())?;
        let fields = (0..case.query.aggregates.len()).map(|index| value[format!("a{index}")].clone());
        Ok(Self {
            cause: log.cause(row),
            key: (!key.is_null()).then(|| key.to_string()),
            start: window.map(|window| window.start),
            end: window.map(|window| window.end),
            timestamp: log.timestamp[row],
            values: (!value.is_null()).then(|| fields.collect()),
            early: log.tag[row].kind == Some(ResultKind::Early),
        })
    }

    fn fact(&self) -> String {
        let Self { cause, key, start, end, timestamp, values, early } = self;
        let [cause, key, window, values] = [json!(cause), json!(key), json!([start, end]), json!(values)];
        format!("cause={cause} key={key} window={window} timestamp={timestamp} values={values} early={early}")
    }
}
