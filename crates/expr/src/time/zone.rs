use std::cell::RefCell;
use std::rc::Rc;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use rustc_hash::FxHashMap;

use crate::{Failure, annex};

/// A time zone, under the name that it was given by.
#[derive(Clone)]
pub struct Zone {
    pub(super) name: Rc<str>,
    pub(super) rules: TimeZone,
}

impl Zone {
    pub(crate) fn utc(name: &str) -> Self {
        Self { name: name.into(), rules: TimeZone::UTC }
    }

    /// A region such as `Europe/Oslo`, or an offset such as `+01:00` or `GMT-8`.
    pub fn named(name: &str) -> Result<Self, Failure> {
        thread_local!(static KNOWN: RefCell<FxHashMap<String, Zone>> = RefCell::default());
        let offset = ["UTC", "GMT", "UT"].iter().find_map(|prefix| name.strip_prefix(prefix));
        if name == "Z" || offset == Some("") {
            return Ok(Self::utc(name));
        }
        if let Some(zone) = Self::offset(offset.unwrap_or(name)) {
            let prefix = &name[..name.len() - offset.unwrap_or(name).len()];
            return Ok(Self { name: format!("{prefix}{}", zone.name).into(), ..zone });
        }
        KNOWN.with_borrow_mut(|known| {
            if !known.contains_key(name) {
                let rules = annex::zone_rules(name).and_then(|rules| TimeZone::tzif(name, &rules).ok());
                let rules = rules.ok_or_else(|| Failure::expected("a time zone", &name.into()))?;
                known.insert(name.into(), Self { name: name.into(), rules });
            }
            Ok(known[name].clone())
        })
    }

    /// `+h`, `+hh`, `+hhmm` or `+hhmmss`, with or without colons.
    pub(super) fn offset(text: &str) -> Option<Self> {
        let digits = text.strip_prefix(['+', '-'])?.replace(':', "");
        let number: i32 = digits.parse().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()))?;
        let number = match digits.len() {
            1 | 2 => number * 10_000,
            4 => number * 100,
            6 => number,
            _ => return None,
        };
        let (hours, minutes, seconds) = (number / 10_000, number / 100 % 100, number % 100);
        let seconds = (number <= 180_000 && minutes < 60 && seconds < 60)
            .then_some(hours * 3600 + minutes * 60 + seconds)?;
        let offset = Offset::from_seconds(if text.starts_with('-') { -seconds } else { seconds }).ok()?;
        Some(Self {
            name: super::print::offset(offset.seconds(), 'x', 5).into(),
            rules: TimeZone::fixed(offset),
        })
    }

    /// How many milliseconds the zone is ahead of UTC at an instant.
    pub(crate) fn lead(&self, ms: i64) -> Result<i64, Failure> {
        Ok(i64::from(self.rules.to_offset(instant(ms)?).seconds()) * 1000)
    }

    /// The instant at which the zone's clocks show `local`.
    pub fn resolve(&self, local: DateTime) -> Option<i64> {
        let instant = self.rules.to_timestamp(local).ok()?;
        Some(instant.as_nanosecond().div_euclid(1_000_000) as i64)
    }
}

pub(super) fn instant(ms: i64) -> Result<Timestamp, Failure> {
    Timestamp::from_millisecond(ms).map_err(|_| {
        Failure::limit(format_args!("{ms} ms lies beyond the year 9999, where Tideline's calendar ends"))
    })
}
