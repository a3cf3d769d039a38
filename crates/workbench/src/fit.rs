//! The ranges of axes.

use tideline_core::Arrange;
use tideline_model::{Interval, MAX_TIME, Millis};

/// A gap this many times all that is left would flatten it.
const OUTLYING: Millis = 100;

/// The range of the times, less those few that lie far from the rest. No gap below `unit` is far.
pub fn fit(times: impl Iterator<Item = Millis>, unit: Millis) -> Option<Interval> {
    let mut times: Vec<_> = times.map(|time| time.clamp(-MAX_TIME, MAX_TIME)).collect();
    times.arrange();
    let mut kept = &times[..];
    while let Some(cut) = (1..kept.len()).max_by_key(|&index| kept[index] - kept[index - 1]) {
        let most = if 2 * cut > kept.len() { &kept[..cut] } else { &kept[cut..] };
        let spread = most[most.len() - 1] - most[0];
        if 2 * most.len() <= times.len() || kept[cut] - kept[cut - 1] <= OUTLYING * spread.max(unit) {
            break;
        }
        kept = most;
    }
    Some(Interval { from: *kept.first()?, to: *kept.last()? })
}

/// Widens the records' range to take in their windows, unless those would squeeze the records together.
pub fn widen(records: Interval, windows: impl Iterator<Item = Interval>) -> Interval {
    let room = match records.to - records.from {
        0 => MAX_TIME,
        spread => 10 * spread,
    };
    windows.fold(records, |range, window| Interval {
        from: range.from.min(window.from.max(records.from - room)),
        to: range.to.max(window.to.min(records.to + room)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const YEAR: Millis = 31_536_000_000;

    #[test]
    fn outliers_on_either_side_are_left_off_the_axis() {
        let times = [1000, -3 * YEAR, 4000, 9000, YEAR];
        assert_eq!(fit(times.into_iter(), 5000), Some(Interval { from: 1000, to: 9000 }));
    }

    #[test]
    fn half_of_the_records_are_no_outliers() {
        assert_eq!(fit([0, 1, YEAR, YEAR + 1].into_iter(), 1), Some(Interval { from: 0, to: YEAR + 1 }));
    }
}
