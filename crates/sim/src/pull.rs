//! Answers pull queries from the logs as they stood at a moment.

use rustc_hash::FxHashMap;
use tideline_core::{Arrange, Moment};
use tideline_expr::Value;
use tideline_model::{Diagnostic, Pull, Pulled, Scenario};

use crate::limits::RESULTS;
use crate::query::stateless::{self, Passage};
use crate::{Log, Pace, Run};

impl Run {
    /// Each row is an array with an item for each of the pull's columns.
    #[inline(never)] // See web/worker/parts.txt.
    pub fn answer(&self, scenario: &Scenario, pull: &Pull, at: Moment) -> Result<Vec<Value>, Diagnostic> {
        let pass = |steps, log: Log| match Pace::unbroken(stateless::run(
            steps,
            (log.into(), Passage::Results),
            RESULTS,
            &Pace::default(),
        )) {
            Ok((log, _)) => Ok(log),
            Err(fault) => Err(Diagnostic::error(fault.span, fault.message)),
        };
        let rows = match pull.rows {
            Pulled::Fixed(ref rows) => return Ok(rows.clone()),
            Pulled::Stream(topic) => {
                let log = &self.logs[topic];
                let mut rows = log.select(&Vec::from_iter(0..log.rows_by(at) as u32));
                (rows.nth, rows.numbering) = (log.nth.clone(), log.numbering.clone());
                rows
            }
            Pulled::Table(topic) => self.logs[topic].select(&latest(&self.logs[topic], at)),
            Pulled::Store(query) => {
                let aggregation = scenario.queries[query].aggregation.as_ref();
                pass(
                    aggregation.map_or(&[][..], |aggregation| &aggregation.then),
                    self.queries[query].stored(at),
                )?
            }
        };
        let rows = pass(&pull.steps, rows)?;
        Ok((0..rows.len()).map(|row| rows.value(row)).collect())
    }
}

/// The last row of each key and window by a moment, in order of key and then window.
pub(crate) fn latest(log: &Log, at: Moment) -> Vec<u32> {
    let last: FxHashMap<_, _> =
        (0..log.rows_by(at)).map(|row| ((log.key[row], log.window(row)), row as u32)).collect();
    let mut rows: Vec<_> = last.into_values().collect();
    rows.arrange_by_key(|&row| (log.key[row as usize], log.window(row as usize)));
    rows
}
