//! Reads a field as a time: a date, or a number in a unit that holds for the whole dump.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use tideline_expr::{Value, Zone};
use tideline_model::ImportSetting::{self, BadRows, Dates, Time};
use tideline_model::{ImportSettings, MAX_TIME, Millis};

use super::Dump;
use super::dates::{self, Dated, Order};
use super::fields::{Field, Row, words};
use super::remarks::{Fault, Notes, quoted};

#[derive(Clone, Copy, PartialEq)]
struct Unit {
    word: &'static str,
    nanoseconds: i128,
    /// What the name of a field may call it.
    names: &'static [&'static str],
}

const SECONDS: Unit = Unit { word: "s", nanoseconds: 1_000_000_000, names: &["s", "sec", "secs", "seconds"] };
const MILLIS: Unit = Unit { word: "ms", nanoseconds: 1_000_000, names: &["ms", "millis", "milliseconds"] };
const MICROS: Unit = Unit { word: "us", nanoseconds: 1000, names: &["us", "µs", "micros", "microseconds"] };
const NANOS: Unit = Unit { word: "ns", nanoseconds: 1, names: &["ns", "nanos", "nanoseconds"] };
/// A spreadsheet's, from 30 December 1899 in local time.
const DAYS: Unit = Unit { word: "days", nanoseconds: 86_400_000_000_000, names: &[] };
const UNITS: [Unit; 5] = [SECONDS, MILLIS, MICROS, NANOS, DAYS];
const EPOCH_IN_DAYS: f64 = 25_569.0;

impl Unit {
    /// The one in which the number is a time from 1973 to 5138.
    fn evident(number: f64) -> Option<Self> {
        UNITS[..4].iter().copied().find(|unit| (1e17..1e20).contains(&(number * unit.nanoseconds as f64)))
    }
}

/// Where a time is written. A table may have the day in one column and the time of day in another.
#[derive(Clone, PartialEq)]
pub struct TimeField {
    pub field: Field,
    pub time_of_day: Option<Field>,
    /// It is the Kafka record's own timestamp.
    pub is_kafka: bool,
}

impl TimeField {
    pub fn name(&self) -> String {
        self.fields().map(Field::name).collect::<Vec<_>>().join("+")
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        std::iter::once(&self.field).chain(&self.time_of_day)
    }

    fn of(&self, row: &Row) -> Value {
        match (self.field.of(row), &self.time_of_day) {
            (day, Some(time)) => format!("{day} {}", time.of(row)).into(),
            (Value::Text(text), None) => {
                let text = text.trim();
                (!text.contains(':')).then(|| Value::number(text)).flatten().unwrap_or_else(|| text.into())
            }
            (value, None) => value.clone(),
        }
    }
}

pub struct Times<'a> {
    source: &'a TimeField,
    /// The setting that chose the field.
    setting: ImportSetting,
    unit: Option<Unit>,
    /// The unit was told from the size of the numbers, so each must be of that size.
    is_evident: bool,
    order: Option<Order>,
    zone: Option<Zone>,
}

impl<'a> Times<'a> {
    pub fn new(
        source: &'a TimeField,
        setting: ImportSetting,
        dump: &Dump,
        sample: &[Row],
        notes: &Notes,
    ) -> Result<Self, Fault> {
        let zone = dump.settings.get(ImportSetting::Zone).map(|name| {
            Zone::named(name).map_err(|_| {
                Fault::new(format!("{} is not a time zone such as Europe/Oslo or +01:00", quoted(name)))
                    .see(&[ImportSetting::Zone])
            })
        });
        let order = order(source, dump, sample);
        let mut times =
            Self { source, setting, unit: None, is_evident: false, order, zone: zone.transpose()? };
        times.choose_unit(dump.settings.get(ImportSetting::Unit), sample, notes);
        Ok(times)
    }

    fn choose_unit(&mut self, given: Option<&str>, sample: &[Row], notes: &Notes) {
        let values = sample.iter().map(|row| self.source.of(row));
        let numbers: Vec<_> =
            values.filter(|value| compact(value).is_none()).filter_map(|value| value.as_f64()).collect();
        let is_usual = |unit: &Unit| {
            numbers.iter().filter(|&&number| Unit::evident(number) == Some(*unit)).count() * 2 > numbers.len()
        };
        let evident = UNITS.into_iter().find(is_usual);
        let given = UNITS.into_iter().find(|unit| Some(unit.word) == given);
        let name = words(self.source.field.last());
        let named = UNITS
            .into_iter()
            .find(|unit| name.last().is_some_and(|word| unit.names.contains(&word.as_str())));
        // The unit is the event time's. An arrival takes it only where it cannot speak for itself.
        if given.is_some() && self.setting == Time {
            self.unit = given;
        } else if self.source.is_kafka {
            // Seconds here are a producer's slip or an export's doing, and only the reader knows which is wanted.
            self.unit =
                Some(MILLIS).filter(|_| evident.is_none_or(|unit| unit == MILLIS) || self.setting != Time);
        } else if evident.or(named).or(given).is_some() {
            (self.unit, self.is_evident) = (evident.or(named).or(given), evident.is_some());
        } else if !numbers.is_empty()
            && numbers.iter().all(|number| number.fract() == 0.0)
            && !numbers.iter().all(|number| (36_526.0..55_000.0).contains(number))
        {
            let message = format!(
                "{} is too small for its unit to show, and is read as milliseconds",
                quoted(self.source.name())
            );
            notes.whole(&message, &[ImportSetting::Unit]);
            self.unit = Some(MILLIS);
        }
    }

    pub fn describe(&self, chosen: &mut ImportSettings) {
        chosen.set(ImportSetting::Unit, self.unit.map_or("", |unit| unit.word));
        let words = Dates.choices().words;
        chosen.set(Dates, self.order.map_or("", |order| words[order as usize]));
    }

    pub fn read(&self, row: &Row, notes: &Notes) -> Result<Millis, Fault> {
        let value = self.source.of(row);
        let refuse =
            |cause: &str| Fault::new(format!("{} in {} {cause}", quoted(&value), quoted(self.source.name())));
        let is_missing = value.is_null() || (self.source.is_kafka && value == Value::Int(-1));
        let time = match &value {
            _ if is_missing => {
                return Err(Fault::new(format!("this row has no {}", quoted(self.source.name())))
                    .see(&[self.setting, BadRows]));
            }
            Value::Text(text) => match self.date(text)? {
                Some(Dated::Instant(time)) => Some(time),
                Some(Dated::Local(local)) => self.local(local, notes),
                None => None,
            },
            Value::Decimal(number) if number.fractional_digit_count() <= -4 && number.digits() <= 6 => {
                return Err(refuse(
                    "has been rounded, as a spreadsheet does: export the column with all its digits",
                ));
            }
            _ => match (value.as_f64(), self.unit) {
                (None, _) => None,
                (Some(number), Some(unit)) if self.is_evident && Unit::evident(number) != Some(unit) => {
                    return Err(refuse(&format!("is far from the other times, which are in {}", unit.word))
                        .see(&[ImportSetting::Unit, BadRows]));
                }
                (Some(number), Some(unit)) => {
                    let time = self.scaled(&value, number, unit, notes);
                    Some(time.ok_or_else(|| {
                        refuse(&format!("is over 4,400 years from 1970 in {}", unit.word))
                            .see(&[ImportSetting::Unit, BadRows])
                    })?)
                }
                (Some(_), None) if self.source.is_kafka => {
                    return Err(
                        refuse("is not of the size of Kafka's milliseconds").see(&[ImportSetting::Unit])
                    );
                }
                (Some(_), None) => {
                    let local = compact(&value)
                        .ok_or_else(|| refuse("does not show its unit").see(&[ImportSetting::Unit]))?;
                    self.local(local, notes)
                }
            },
        };
        let cause = match time {
            Some(time @ 0..=MAX_TIME) => return Ok(time),
            Some(..0) => "is before 1970, where Kafka has no timestamps",
            _ => "is not a time",
        };
        Err(refuse(cause).see(&[self.setting, BadRows]))
    }

    fn date(&self, text: &str) -> Result<Option<Dated>, Fault> {
        if self.order.is_some() || !dates::needs_order(text) {
            return Ok(dates::read(text, self.order.unwrap_or(Order::DayFirst)));
        }
        match dates::both(text) {
            [day_first, month_first] if day_first == month_first => Ok(day_first),
            _ => {
                Err(Fault::new(format!("{} is ambiguous: the day or the month may come first", quoted(text)))
                    .see(&[Dates]))
            }
        }
    }

    /// Cuts off what is finer than a millisecond.
    fn scaled(&self, value: &Value, number: f64, unit: Unit, notes: &Notes) -> Option<Millis> {
        let millis = unit.nanoseconds as f64 / 1e6;
        let time = match value {
            _ if unit == DAYS => {
                let time = Timestamp::from_millisecond(((number - EPOCH_IN_DAYS) * millis).round() as Millis)
                    .ok()?;
                self.local(Offset::UTC.to_datetime(time), notes)?
            }
            Value::Int(whole) => {
                (i128::from(*whole) * unit.nanoseconds).div_euclid(1_000_000).try_into().ok()?
            }
            // The product may fall a hair short of the whole number that the digits spell.
            _ => (number * millis + 0.0005).floor() as Millis,
        };
        (-MAX_TIME..=MAX_TIME).contains(&time).then_some(time)
    }

    fn local(&self, local: DateTime, notes: &Notes) -> Option<Millis> {
        match &self.zone {
            Some(zone) => zone.resolve(local),
            None => {
                notes.whole("times without a zone are read as UTC", &[ImportSetting::Zone]);
                Some(Offset::UTC.to_timestamp(local).ok()?.as_nanosecond().div_euclid(1_000_000) as Millis)
            }
        }
    }
}

fn compact(value: &Value) -> Option<DateTime> {
    if let Value::Int(number) = value { dates::compact(*number) } else { None }
}

/// By the setting, or else by the first date in the whole dump that can be read in one way only.
fn order(source: &TimeField, dump: &Dump, sample: &[Row]) -> Option<Order> {
    if let Some(given) = dump.settings.get(Dates) {
        return Some(if given == "day-first" { Order::DayFirst } else { Order::MonthFirst });
    }
    let text = |row: &Row| Some(source.of(row).to_string()).filter(|text| dates::needs_order(text));
    sample.iter().find_map(text)?;
    dump.rows().find_map(|row| match dates::both(&text(&row)?) {
        [Some(_), None] => Some(Order::DayFirst),
        [None, Some(_)] => Some(Order::MonthFirst),
        _ => None,
    })
}
