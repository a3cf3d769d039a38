//! CREATE STREAM and CREATE TABLE, and the properties in their WITH.

use std::rc::Rc;

use tideline_expr::{Format, Value};
use tideline_model::{Diagnostic, KeyFormat, MAX_TIME, Span, Spanned, TopicId};

use super::Planner;
use super::source::{Formats, Origin, Source, key_format, refuse_system_name};
use crate::sql::Checked;
use crate::sql::syntax::{Create, Name, Property, Shape};
use crate::suggest::unknown;

const PROPERTIES: [&str; 18] = [
    "KAFKA_TOPIC",
    "FORMAT",
    "KEY_FORMAT",
    "VALUE_FORMAT",
    "KEY_DELIMITER",
    "VALUE_DELIMITER",
    "WRAP_SINGLE_VALUE",
    "PARTITIONS",
    "TIMESTAMP",
    "TIMESTAMP_FORMAT",
    "RETENTION_MS",
    // These change no result.
    "REPLICAS",
    "CLEANUP_POLICY",
    "VALUE_AVRO_SCHEMA_FULL_NAME",
    "KEY_SCHEMA_FULL_NAME",
    "VALUE_SCHEMA_FULL_NAME",
    "KEY_SCHEMA_ID",
    "VALUE_SCHEMA_ID",
];
const REGISTRY_FORMATS: [&str; 4] = ["AVRO", "PROTOBUF", "PROTOBUF_NOSR", "JSON_SR"];
const MAX_PARTITIONS: u16 = 1000;

/// The entries of a WITH.
#[derive(Clone, Copy)]
pub struct Properties<'a>(&'a [Property]);

impl<'a> Properties<'a> {
    fn new(list: &'a [Property]) -> Checked<Self> {
        let Some(Property { name, .. }) =
            list.iter().find(|property| !PROPERTIES.contains(&&*property.name.text))
        else {
            return Ok(Self(list));
        };
        Err(match &*name.text {
            "WINDOW_TYPE" | "WINDOW_SIZE" => {
                Diagnostic::error(name.span, "a source with windowed keys (WINDOW_TYPE) is not supported")
            }
            "KEY" => Diagnostic::error(name.span, "ksqlDB no longer has the KEY property")
                .with_hint("mark the column: id STRING KEY"),
            _ => unknown(name.span, format!("there is no property {}", name.text), &name.text, &PROPERTIES),
        })
    }

    fn get(self, name: &str) -> Option<Name> {
        let property =
            self.0.iter().find(|property| *property.name.text == *name && property.value != Value::Null)?;
        Some(Name { text: property.value.to_string().into(), span: property.span })
    }

    fn parsed<T: std::str::FromStr>(self, name: &str, wanted: &str) -> Checked<Option<Spanned<T>>> {
        let parse = |Name { text, span }| match text.to_lowercase().parse() {
            Ok(value) => Ok(Spanned { value, span }),
            Err(_) => Err(Diagnostic::error(span, format!("{name} takes {wanted}"))),
        };
        self.get(name).map(parse).transpose()
    }

    pub fn time_column(self) -> Option<Name> {
        let Name { text, span } = self.get("TIMESTAMP")?;
        let quoted = text.strip_prefix('`').and_then(|name| name.strip_suffix('`'));
        Some(Name { text: quoted.map_or_else(|| text.to_uppercase(), String::from).into(), span })
    }

    /// The format of the key or the value.
    fn format(
        self,
        part: &str,
        inherited: Option<Format>,
        notes: &mut Vec<Diagnostic>,
    ) -> Checked<Option<Format>> {
        let (own, both) = (self.get(&format!("{part}_FORMAT")), self.get("FORMAT"));
        if let (Some(own), Some(_)) = (&own, &both) {
            return Err(Diagnostic::error(own.span, format!("FORMAT sets {part}_FORMAT too"))
                .with_hint("give only one of them"));
        }
        let format = match own.or(both).map(|name| (name.text.to_uppercase(), name.span)) {
            None => inherited,
            Some((name, span)) => match &*name {
                "JSON" => Some(Format::Json),
                "KAFKA" => Some(Format::Kafka),
                "DELIMITED" => inherited
                    .filter(|format| matches!(format, Format::Delimited(_)))
                    .or(Some(Format::Delimited(b','))),
                "NONE" if part == "KEY" => None,
                _ if REGISTRY_FORMATS.contains(&&*name) => {
                    let note = Diagnostic::note(
                        span,
                        format!("{name} is read and written as the JSON values of the script"),
                    );
                    notes.extend((notes.last() != Some(&note)).then_some(note));
                    Some(Format::Json)
                }
                _ => {
                    return Err(unknown(
                        span,
                        format!("there is no format {name}"),
                        &name,
                        &["'JSON'", "'DELIMITED'", "'KAFKA'", "'AVRO'", "'PROTOBUF'"],
                    ));
                }
            },
        };
        self.with_delimiter(part, format)
    }

    fn with_delimiter(self, part: &str, format: Option<Format>) -> Checked<Option<Format>> {
        let Some(delimiter) = self.get(&format!("{part}_DELIMITER")) else { return Ok(format) };
        let refuse = |message: String| Err(Diagnostic::error(delimiter.span, message));
        match (format, delimiter.text.as_bytes()) {
            (Some(Format::Delimited(_)), b"TAB") => Ok(Some(Format::Delimited(b'\t'))),
            (Some(Format::Delimited(_)), b"SPACE") => Ok(Some(Format::Delimited(b' '))),
            (Some(Format::Delimited(_)), &[byte]) if byte.is_ascii_graphic() && byte != b'"' => {
                Ok(Some(Format::Delimited(byte)))
            }
            (Some(Format::Delimited(_)), _) => {
                refuse("a delimiter is one ASCII character, 'TAB' or 'SPACE'".into())
            }
            _ => refuse(format!("{part}_DELIMITER is for the DELIMITED format")),
        }
    }

    pub fn formats(self, inherited: Formats, values: usize, notes: &mut Vec<Diagnostic>) -> Checked<Formats> {
        let key = self.format("KEY", inherited.key, notes)?;
        let value = self.format("VALUE", Some(inherited.value), notes)?.unwrap_or(inherited.value);
        let wraps = self.parsed::<bool>("WRAP_SINGLE_VALUE", "true or false")?;
        match wraps {
            Some(wraps) if values != 1 => {
                Err(Diagnostic::error(wraps.span, "WRAP_SINGLE_VALUE is for exactly one value column"))
            }
            Some(wraps) if wraps.value && value != Format::Json => {
                Err(Diagnostic::error(wraps.span, "only the JSON format can wrap a single value"))
            }
            _ => Ok(Formats { key, value, wraps_value: wraps.is_none_or(|wraps| wraps.value) }),
        }
    }
}

impl Planner<'_> {
    pub(super) fn create(&mut self, create: &Create, span: Span) -> Checked<()> {
        if self.declared(&create.name.text).is_some() {
            let message = format!("{} already exists", create.name.text);
            if !create.may_exist {
                return Err(Diagnostic::error(create.name.span, message)
                    .with_hint("give this one another name; replacing one is not supported"));
            }
            self.notes.push(Diagnostic::note(
                create.name.span,
                format!("{message}, so this statement does nothing"),
            ));
            return Ok(());
        }
        let properties = Properties::new(&create.properties)?;
        let source = match &create.select {
            Some(select) => self.create_as(create, select, properties, span)?,
            None => self.declare(create, properties)?,
        };
        self.sources.push(Rc::new(source));
        Ok(())
    }

    fn declare(&mut self, create: &Create, properties: Properties) -> Checked<Source> {
        let missing = |property: &str, example| {
            Diagnostic::error(create.name.span, format!("{} needs {property}", create.name.text))
                .with_hint(format!("add {property}='{example}' in WITH (…)"))
        };
        let format = properties.get("VALUE_FORMAT").or(properties.get("FORMAT"));
        let format = format.ok_or_else(|| missing("VALUE_FORMAT", "JSON".into()))?.text.to_uppercase();
        let topic = properties
            .get("KAFKA_TOPIC")
            .ok_or_else(|| missing("KAFKA_TOPIC", create.name.text.to_lowercase()))?;
        let topic = self.topic(&topic.text, topic.span);
        let mut columns = create.columns.clone();
        columns.iter().try_for_each(|column| refuse_system_name(&column.name))?;
        // Where a schema registry would supply the value's columns, the records do.
        if columns.iter().all(|column| column.is_key) && REGISTRY_FORMATS.contains(&&*format) {
            let inferred = self.infer(&create.name, topic)?.columns.into_iter();
            columns.extend(
                inferred.filter(|column| create.columns.iter().all(|key| key.name.text != column.name.text)),
            );
        }
        if columns.is_empty() {
            return Err(Diagnostic::error(create.name.span, "no columns are declared")
                .with_hint("list them in brackets after the name"));
        }
        if create.shape == Shape::Table && !columns.iter().any(|column| column.is_key) {
            return Err(Diagnostic::error(create.name.span, "a TABLE needs a PRIMARY KEY column"));
        }
        let values = columns.iter().filter(|column| !column.is_key).count();
        let formats = properties.formats(Formats::PLAIN, values, self.notes)?;
        let origin = if create.is_source { Origin::ReadOnly } else { Origin::Declared };
        let source = Source::new(&create.name, create.shape, topic, columns, formats, origin);
        self.settle(source, properties, 1)
    }

    pub(super) fn sink_topic(&mut self, name: &Name, properties: Properties) -> TopicId {
        let topic = properties.get("KAFKA_TOPIC").unwrap_or(name.clone());
        self.topic(&topic.text, topic.span)
    }

    /// Checks a new source, finds its time, and sets its topic up.
    pub(super) fn settle(
        &mut self,
        mut source: Source,
        properties: Properties,
        partitions: u16,
    ) -> Checked<Source> {
        source.check_formats()?;
        if let Some(column) = properties.time_column() {
            source.time = Some(source.time_in(&column, properties.get("TIMESTAMP_FORMAT").as_ref())?);
        }
        let topic = &mut self.scenario.topics[source.topic];
        match properties.parsed::<u16>("PARTITIONS", "a whole number")? {
            Some(Spanned { value, span }) if !(1..=MAX_PARTITIONS).contains(&value) => {
                return Err(Diagnostic::error(
                    span,
                    format!("a topic has from 1 to {MAX_PARTITIONS} partitions"),
                ));
            }
            given if topic.partitions == 1 => {
                topic.partitions = given.map_or(partitions, |given| given.value)
            }
            Some(Spanned { value, span }) if value != topic.partitions => {
                return Err(Diagnostic::error(
                    span,
                    format!("`{}` already has {} partitions", topic.name, topic.partitions),
                ));
            }
            _ => {}
        }
        if let Some(retention) = properties.parsed::<i64>("RETENTION_MS", "a whole number")? {
            topic.retention = Some(retention.value).filter(|length| (0..MAX_TIME).contains(length));
        }
        if topic.key_format == KeyFormat::Text {
            topic.key_format = key_format(&source.key_codec());
        }
        Ok(source)
    }
}
