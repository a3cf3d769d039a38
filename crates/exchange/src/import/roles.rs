//! Which field is the time, which the key, and so on: by the settings, by name, or by what it holds.

use rustc_hash::FxHashSet;
use tideline_expr::Value;
use tideline_model::ImportSetting::{self, Arrival, Key, Partition, Time};
use tideline_model::ImportSettings;

use super::fields::{Field, Row, suggests_time, words};
use super::layout::Layout;
use super::remarks::{Fault, Notes, quoted};
use super::times::TimeField;
use super::{Dump, dates, numbers};

/// Names as `Field::word` gives them, the likeliest first.
const TIMESTAMPS: &[&str] = &["timestamp", "ts", "rowtime", "createtime"];
const EVENT_TIMES: &[&str] =
    &["eventtime", "eventtimestamp", "timestamp", "ts", "rowtime", "time", "datetime"];
const KEYS: &[&str] = &["key", "rowkey", "messagekey", "recordkey"];
const VALUES: &[&str] = &["value", "payload"];
const PARTITIONS: &[&str] = &["partition", "partitionid", "rowpartition"];
const OFFSETS: &[&str] = &["offset", "rowoffset"];
/// Words in a name.
const ARRIVALS: &[&str] =
    &["arrival", "arrives", "arrived", "ingest", "ingested", "ingestion", "received", "processing"];
const SUBJECTS: &[&str] = &["user", "customer", "account", "sensor", "device", "station", "symbol"];
const LABELS: &[&str] = &["key", "id", "name"];
/// What the tools export beside a record, which no query can read.
const METADATA: &[&str] = &[
    "tstype",
    "timestamptype",
    "broker",
    "headers",
    "delivery",
    "compression",
    "istransactional",
    "keysize",
    "valuesize",
    "keyschemaid",
    "valueschemaid",
    "exceededfields",
];

pub enum Arrives {
    /// At the later of its event time and the arrival of the record before it on its partition.
    ByEventTime,
    /// The same, but after the record before it in the dump.
    InFileOrder,
    At(TimeField),
}

pub struct Roles {
    pub time: TimeField,
    pub arrives: Arrives,
    pub key: Option<Field>,
    pub partition: Option<Field>,
    pub offset: Option<Field>,
    pub topic: Option<Field>,
    /// Without one, the value is an object of the row's fields, but for those that are `spent`.
    pub value: Option<Field>,
    pub spent: Vec<Field>,
    /// It flags a key or value that the export left out.
    pub exceeded: Option<Field>,
    /// The dump is of a Kafka topic, so its rows are in the order of their partitions' logs.
    pub is_kafka: bool,
}

struct Casting<'a> {
    settings: &'a ImportSettings,
    fields: &'a [Field],
    sample: &'a [Row],
}

impl Roles {
    pub fn cast(dump: &Dump, fields: &[Field], sample: &[Row], notes: &Notes) -> Result<Self, Fault> {
        let casting = Casting { settings: dump.settings, fields, sample };
        let partition = casting.chosen(Partition, || casting.outer(PARTITIONS))?;
        let (named_key, named_value) = (casting.outer(KEYS), casting.outer(VALUES));
        // Without a partition or a value beside it, an `offset` is just a reading.
        let offset = casting.outer(OFFSETS).filter(|_| partition.is_some() || named_value.is_some());
        let is_kafka = matches!(dump.layout, Layout::Console(_) | Layout::Print)
            || (offset.is_some() && named_value.is_some());
        let timestamp =
            casting.outer(TIMESTAMPS).filter(|field| is_kafka && field.values(sample).next().is_some());
        let time = casting.time(timestamp.as_ref())?;
        let arrives = casting.arrives(&time, timestamp)?;
        let key = casting.chosen(Key, || {
            named_key.clone().or_else(|| (!is_kafka).then(|| casting.subject(&time, notes))?)
        })?;
        let topic = casting.outer(&["topic"]).filter(|_| offset.is_some());
        let mut roles = Self {
            time,
            arrives,
            key,
            partition,
            offset,
            topic,
            value: None,
            spent: Vec::new(),
            exceeded: casting.outer(&["exceededfields"]),
            is_kafka,
        };
        // A bare JSON object is a record's whole value, and a query may want its time.
        roles.spend(named_key.as_ref(), dump.layout.table().is_some() || named_key.is_some());
        let others = |value: &Field| -> Vec<_> {
            let is_other = |field: &&Field| {
                field.is_outer()
                    && *field != value
                    && !roles.spent.contains(field)
                    && !METADATA.contains(&&*field.word())
            };
            fields.iter().filter(is_other).map(|field| quoted(field.name())).collect()
        };
        let is_whole = |field: &Field| {
            is_kafka
                || others(field).is_empty()
                || (named_key.is_some()
                    && field.values(sample).any(|value| matches!(value, Value::Object(_))))
        };
        let value = casting.chosen(ImportSetting::Value, || named_value.filter(is_whole))?;
        if let Some(left) = value.as_ref().map(others).filter(|left| !left.is_empty()) {
            notes.whole(
                &format!("what is beside the value is left out: {}", left.join(", ")),
                &[ImportSetting::Value],
            );
        }
        Ok(Self { value, ..roles })
    }

    fn spend(&mut self, named_key: Option<&Field>, times_too: bool) {
        let arrival = if let Arrives::At(arrival) = &self.arrives { Some(arrival) } else { None };
        let times = std::iter::once(&self.time)
            .chain(arrival)
            .flat_map(TimeField::fields)
            .filter(|_| times_too || self.is_kafka);
        let key = named_key.filter(|&key| Some(key) == self.key.as_ref());
        let places = [&self.partition, &self.offset, &self.topic].into_iter().flatten();
        self.spent = times.chain(key).chain(places).cloned().collect();
    }

    pub fn describe(&self, chosen: &mut ImportSettings) {
        let name = |field: &Option<Field>| field.as_ref().map_or("none".into(), Field::name);
        chosen.set(Time, self.time.name());
        chosen.set(Key, name(&self.key));
        chosen.set(Partition, name(&self.partition));
        chosen.set(ImportSetting::Value, self.value.as_ref().map(Field::name).unwrap_or_default());
        chosen.set(
            Arrival,
            match &self.arrives {
                Arrives::ByEventTime => "event-time".into(),
                Arrives::InFileOrder => "file-order".into(),
                Arrives::At(field) => field.name(),
            },
        );
    }
}

impl Casting<'_> {
    fn outer(&self, names: &[&str]) -> Option<Field> {
        names
            .iter()
            .find_map(|name| self.fields.iter().find(|field| field.is_outer() && field.word() == *name))
            .cloned()
    }

    fn chosen(
        &self,
        setting: ImportSetting,
        usual: impl FnOnce() -> Option<Field>,
    ) -> Result<Option<Field>, Fault> {
        match self.settings.get(setting) {
            None => Ok(usual()),
            Some(word) if setting.choices().words.contains(&word) => Ok(None),
            Some(name) => self.named(name, setting).map(Some),
        }
    }

    fn named(&self, name: &str, setting: ImportSetting) -> Result<Field, Fault> {
        Field::named(name.trim(), self.fields, self.sample)
            .ok_or_else(|| self.lacks(&format!("there is no field {}", quoted(name)), setting))
    }

    fn lacks(&self, cause: &str, setting: ImportSetting) -> Fault {
        let names: Vec<_> = self.fields.iter().take(30).map(|field| quoted(field.name())).collect();
        Fault::new(format!(
            "{cause}; the dump has {}",
            if names.is_empty() { "no fields".into() } else { names.join(", ") }
        ))
        .see(&[setting])
    }

    /// `date+time` joins two columns.
    fn time_named(
        &self,
        name: &str,
        setting: ImportSetting,
        timestamp: Option<&Field>,
    ) -> Result<TimeField, Fault> {
        let (field, time_of_day) = match (self.named(name, setting), name.split_once('+')) {
            (Err(_), Some((day, time))) => (self.named(day, setting)?, Some(self.named(time, setting)?)),
            (field, _) => (field?, None),
        };
        Ok(TimeField { is_kafka: Some(&field) == timestamp, field, time_of_day })
    }

    fn time(&self, timestamp: Option<&Field>) -> Result<TimeField, Fault> {
        if let Some(name) = self.settings.get(Time) {
            return self.time_named(name, Time, timestamp);
        }
        if let Some(field) = timestamp {
            return Ok(TimeField { field: field.clone(), time_of_day: None, is_kafka: true });
        }
        let candidates = || self.fields.iter().filter(|field| !has_word(field, ARRIVALS));
        let is_clock = |field: &&Field| self.mostly(field, dates::is_time_of_day);
        let is_date = |field: &&Field| self.mostly(field, dates::is_date);
        let is_epoch = |field: &&Field| {
            self.mostly(field, |text| {
                [10, 13].contains(&text.len()) && text.starts_with('1') && numbers::is_number(text)
            })
        };
        let day =
            candidates().find(|field| self.mostly(field, |text| dates::is_date(text) && !text.contains(':')));
        let field = EVENT_TIMES
            .iter()
            .find_map(|name| {
                candidates().find(|field| field.word() == *name && field.values(self.sample).next().is_some())
            })
            .or_else(|| {
                candidates()
                    .filter(|field| suggests_time(field.last()))
                    .find(|field| is_date(field) || is_epoch(field))
            })
            .or_else(|| candidates().find(is_date))
            .or_else(|| {
                candidates()
                    .find(|field| suggests_time(field.last()) && self.mostly(field, numbers::is_number))
            })
            .or_else(|| candidates().find(is_epoch))
            .or_else(|| self.fields.iter().find(|field| is_date(field) || is_epoch(field)))
            .ok_or_else(|| self.lacks("no field looks like a time", Time))?;
        let clock = candidates().find(is_clock);
        Ok(match day.zip(clock).filter(|&(day, clock)| field == day || field == clock) {
            Some((day, clock)) => {
                TimeField { field: day.clone(), time_of_day: Some(clock.clone()), is_kafka: false }
            }
            None => TimeField { field: field.clone(), time_of_day: None, is_kafka: false },
        })
    }

    /// Where the event time is inside the value, the record's timestamp is the nearest thing to its arrival.
    fn arrives(&self, time: &TimeField, timestamp: Option<Field>) -> Result<Arrives, Fault> {
        let is_arrival = |field: &&Field| {
            field.is_outer()
                && has_word(field, ARRIVALS)
                && (suggests_time(field.last())
                    || field.word().starts_with("arriv")
                    || self.mostly(field, dates::is_date))
        };
        Ok(match self.settings.get(Arrival) {
            Some("event-time") => Arrives::ByEventTime,
            Some("file-order") => Arrives::InFileOrder,
            Some(name) => Arrives::At(self.time_named(name, Arrival, timestamp.as_ref())?),
            None => {
                let field = timestamp
                    .as_ref()
                    .or(self.fields.iter().find(is_arrival))
                    .filter(|&field| *field != time.field);
                field.map_or(Arrives::ByEventTime, |field| {
                    Arrives::At(TimeField {
                        field: field.clone(),
                        time_of_day: None,
                        is_kafka: timestamp.is_some(),
                    })
                })
            }
        })
    }

    /// What the rows are about, in a dump without keys. One that most rows have and whose name says so comes
    /// first, and then one that repeats, which a row's own id does not.
    fn subject(&self, time: &TimeField, notes: &Notes) -> Option<Field> {
        let is_word = |text: &str| {
            !numbers::is_number(text) && !dates::is_date(text) && !["true", "false"].contains(&text)
        };
        let score = |field: &Field| {
            let values: Vec<_> = field.values(self.sample).collect();
            let is_scalar = values.iter().all(|value| matches!(value, Value::Text(_) | Value::Int(_)));
            let repeats = values.iter().collect::<FxHashSet<_>>().len() < values.len();
            let (is_subject, is_usual) = (has_word(field, SUBJECTS), values.len() * 2 > self.sample.len());
            let is_named = is_subject || has_word(field, LABELS);
            let suits = is_scalar
                && !values.is_empty()
                && field.is_outer()
                && !time.fields().any(|time| time == field);
            (suits && (is_named || self.mostly(field, is_word)))
                .then_some((is_usual, is_subject, repeats, is_named))
        };
        let (_, field) = self
            .fields
            .iter()
            .rev()
            .filter_map(|field| Some((score(field)?, field)))
            .max_by_key(|&(score, _)| score)?;
        notes.whole(&format!("no field is named `key`, so {} is taken for it", quoted(field.name())), &[Key]);
        Some(field.clone())
    }

    fn mostly(&self, field: &Field, holds: impl Fn(&str) -> bool) -> bool {
        let scalars = field
            .values(self.sample)
            .take(20)
            .filter(|value| !matches!(value, Value::Object(_) | Value::Array(_)));
        let verdicts: Vec<_> = scalars.map(|value| holds(value.to_string().trim())).collect();
        verdicts.iter().filter(|&&holds| holds).count() * 2 > verdicts.len()
    }
}

fn has_word(field: &Field, among: &[&str]) -> bool {
    words(field.last()).iter().any(|word| among.contains(&word.as_str()))
}
