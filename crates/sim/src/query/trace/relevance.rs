//! Which records can have a bearing on the windows of an excerpt.

use tideline_core::{Millis, Order, Shape};
use tideline_model::Interval;

use super::replay::Replay;
use crate::NULL_KEY;

/// Those of the rows, in the same order, that the traced windows need in order to come out as in the run.
pub(super) fn relevant(replay: &Replay, rows: &[u32]) -> Vec<u32> {
    let (feed, shape) = (&replay.aggregator.feed, replay.aggregator.plan.rules.shape);
    let (group, time, Interval { from, to }) = (feed.group(), feed.time(), replay.excerpt.time);
    let times = match shape {
        Shape::Aligned(grid) => from.saturating_sub(grid.size)..=to.saturating_add(grid.size),
        _ => Millis::MIN..=Millis::MAX,
    };
    // Even a late record may open a sliding window.
    let takes_all = matches!(shape, Shape::Sliding { .. });
    let mut kept = Vec::new();
    for &row in rows {
        let at = row as usize;
        if times.contains(&time[at])
            && (takes_all || replay.outcomes[at].is_taken())
            && group[at] != NULL_KEY
            && replay.excerpt.keys.binary_search(&group[at]).is_ok()
        {
            kept.push(row);
        }
    }
    // A record further than this from all of its key's later ones has no bearing on their windows.
    let reach = match shape {
        Shape::Session(gap) => gap.reach.max(gap.tail),
        Shape::Sliding { size } => 3 * size + 1,
        _ => return kept,
    };
    let (key_of, time_of) = (|at: usize| group[kept[at] as usize], |at: usize| time[kept[at] as usize]);
    let mut is_linked = vec![false; kept.len()];
    let (mut key, mut earliest) = (NULL_KEY, from);
    for at in Order::new(kept.len()).by(time_of).by(|at| key_of(at).into()).places().into_iter().rev() {
        let at = at as usize;
        if key_of(at) != key {
            (key, earliest) = (key_of(at), from);
        }
        if time_of(at) + reach >= earliest {
            (is_linked[at], earliest) = (true, earliest.min(time_of(at)));
        }
    }
    kept.into_iter().zip(is_linked).filter_map(|(row, is_linked)| is_linked.then_some(row)).collect()
}
