//! Where a query is refused, so that a run fits in a browser tab.

use tideline_core::Millis;

pub const WINDOWS_PER_RECORD: Millis = 100_000;

/// Over all the queries of a scenario.
pub const RESULTS: usize = 25_000_000;

/// What one query keeps at a time, where each record is in several windows. An open window counts one, as does
/// each of its aggregates and each value that they have room for.
pub const OPEN_STATE: usize = 20_000_000;

/// Records that the queries of a scenario read, all together. A query that writes a topic after another reads
/// that topic too, to merge the two.
pub const READINGS: usize = 200_000_000;
