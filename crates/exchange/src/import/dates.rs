//! Dates as people and programs spell them.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::rfc2822::DateTimeParser;
use jiff::fmt::strtime::BrokenDownTime;
use tideline_expr::Zone;
use tideline_model::Millis;

const YEAR_FIRST: &[&str] = &["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d"];
/// No country puts the month first between dots.
const DOTTED: &[&str] = &["%d.%m.%Y", "%d.%m.%y"];
const DAY_FIRST: &[&str] = &["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"];
const MONTH_FIRST: &[&str] = &["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"];
const NAMED: &[&str] = &[
    "%d %B %Y",
    "%d %b %Y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%d/%b/%Y",
    "%B %d, %Y",
    "%b %d, %Y",
    "%B %d %Y",
    "%b %d %Y",
    "%A, %B %d, %Y",
    "%A, %d %B %Y",
    "%a %b %d %Y",
];
const TIMES: &[&str] = &["%I:%M:%S%.f %p", "%H:%M:%S%.f", "%I:%M %p", "%H:%M"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dated {
    Instant(Millis),
    /// It names no zone. A time of day alone is on 1 January 1970.
    Local(DateTime),
}

pub fn read(text: &str, order: Order) -> Option<Dated> {
    if !(4..=64).contains(&text.len()) || !text.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let instant = |time: Timestamp| Dated::Instant(time.as_nanosecond().div_euclid(1_000_000) as Millis);
    if text.starts_with(|c: char| c.is_ascii_digit()) && text.get(4..5).is_some_and(|c| c != "/") {
        if let Ok(time) = text.parse() {
            return Some(instant(time));
        }
        // Eight digits alone are left to whoever reads numbers.
        if let Some(local) = text.parse().ok().filter(|_| text.len() > 8 && !text.contains('[')) {
            return Some(Dated::Local(local));
        }
    }
    spelt_out(text, order).or_else(|| DateTimeParser::new().parse_timestamp(text).ok().map(instant))
}

/// What the text means with the day first, and with the month first.
pub fn both(text: &str) -> [Option<Dated>; 2] {
    [Order::DayFirst, Order::MonthFirst].map(|order| read(text, order))
}

/// Whether it starts as `03/04/2026` does.
pub fn needs_order(text: &str) -> bool {
    let mut parts = text.split(['/', '-']).map(|part| part.len() <= 2 && part.parse::<u8>().is_ok());
    parts.next() == Some(true) && parts.next() == Some(true)
}

pub fn is_date(text: &str) -> bool {
    both(text).iter().any(Option::is_some)
}

pub fn is_time_of_day(text: &str) -> bool {
    prefix(TIMES, text, |parsed| parsed.to_time().ok()).is_some()
}

/// `20260131` or `20260131100005`, if the year is a likely one.
pub fn compact(number: i64) -> Option<DateTime> {
    let number = if number < 100_000_000 { number.checked_mul(1_000_000)? } else { number };
    let digits = (1990..2100).contains(&(number / 10_000_000_000)).then(|| number.to_string())?;
    DateTime::strptime("%Y%m%d%H%M%S", digits).ok()
}

/// A date, a time and a zone, of which the first two may each stand alone.
fn spelt_out(text: &str, order: Order) -> Option<Dated> {
    let text = text.replace(['\u{a0}', '\u{202f}'], " ");
    let numbered = if order == Order::DayFirst { DAY_FIRST } else { MONTH_FIRST };
    let is_whole_year = |date: &Date| date.year() >= 1000;
    let date = [YEAR_FIRST, numbered, DOTTED, NAMED]
        .iter()
        .find_map(|patterns| prefix(patterns, &text, |parsed| parsed.to_date().ok().filter(is_whole_year)));
    let rest = date.map_or(&*text, |(_, rest)| {
        rest.trim_start_matches([' ', ',', 'T', ':', '_']).trim_start_matches("at ")
    });
    let rest = rest.replacen(',', ".", 1);
    let time = prefix(TIMES, &rest, |parsed| parsed.to_time().ok());
    let local = match (date, time) {
        (None, None) => return None,
        _ => DateTime::from_parts(
            date.map_or(Date::constant(1970, 1, 1), |(date, _)| date),
            time.map_or(Time::MIN, |(time, _)| time),
        ),
    };
    // JavaScript adds the zone's name in brackets.
    let zone = time.map_or(&*rest, |(_, zone)| zone).split('(').next()?.trim();
    match zone {
        "" => Some(Dated::Local(local)),
        _ => Zone::named(zone).ok()?.resolve(local).map(Dated::Instant),
    }
}

/// What the first pattern that fits makes of the start of the text, and the rest.
fn prefix<'a, T>(
    patterns: &[&str],
    text: &'a str,
    make: impl Fn(BrokenDownTime) -> Option<T>,
) -> Option<(T, &'a str)> {
    patterns.iter().find_map(|pattern| {
        let (parsed, length) = BrokenDownTime::parse_prefix(pattern, text).ok()?;
        let rest = text.get(length..).filter(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))?;
        Some((make(parsed)?, rest))
    })
}
