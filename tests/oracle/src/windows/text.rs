//! A case as a scenario.

use std::fmt::{Display, Formatter, Result};

use serde_json::json;
use tideline_model::Engine;

use super::{Aggregate, Case, Grouping, Kind, Window};

impl Display for Case {
    fn fmt(&self, f: &mut Formatter) -> Result {
        writeln!(f, "topic input partitions={}\nsend input", self.partitions)?;
        for event in &self.records {
            write!(
                f,
                "  {}ms {} {} arrives={}ms",
                event.timestamp,
                json!(event.key),
                json!(event.value),
                event.at
            )?;
            match self.partitions {
                1 => writeln!(f)?,
                _ => writeln!(f, " partition={}", event.partition)?,
            }
        }
        self.write_query(f)?;
        if self.ends {
            writeln!(f, "end input at={}ms", self.until)?;
        }
        writeln!(f, "run until={}ms", self.until)
    }
}

impl Case {
    fn write_query(&self, f: &mut Formatter) -> Result {
        let query = &self.query;
        let parallelism =
            setting("parallelism", Some(query.parallelism).filter(|&subtasks| subtasks > 1), "");
        writeln!(f, "query output from=input engine={}{parallelism}", self.engine.word())?;
        if let Some(least) = query.at_least {
            writeln!(f, "  where value >= {least}")?;
        }
        match query.grouping {
            Grouping::Key => {}
            Grouping::Remainder => writeln!(f, "  group by value % 3")?,
            Grouping::Together => writeln!(f, "  group by none")?,
        }
        if let Some(window) = query.window {
            writeln!(f, "  window {window}")?;
        }
        if self.engine != Engine::KafkaStreams && query.window.is_some_and(Window::follows_watermark) {
            self.write_watermark(f)?;
        }
        if self.engine == Engine::Jet && query.window.is_some_and(|window| window.processing_time) {
            writeln!(f, "  watermark idle=off")?;
        }
        let calls = query.aggregates.iter().enumerate().map(|(index, call)| format!("a{index}={call}"));
        writeln!(f, "  aggregate {}", calls.collect::<Vec<_>>().join(", "))?;
        if let Some(emit) = query.emit {
            writeln!(f, "  emit {}{}", format!("{emit:?}").to_lowercase(), millis("early", query.early))?;
        }
        match (query.cache_off, query.commit) {
            (true, _) => writeln!(f, "  cache off"),
            (_, Some(interval)) => writeln!(f, "  cache commit={interval}ms"),
            _ => Ok(()),
        }
    }

    fn write_watermark(&self, f: &mut Formatter) -> Result {
        let query = &self.query;
        let every = if query.every_record { " every=record".into() } else { millis("every", query.period) };
        let idle = if query.idle == Some(0) { " idle=off".into() } else { millis("idle", query.idle) };
        let attached = if query.after_source { " attached=after" } else { "" };
        writeln!(f, "  watermark lag={}ms{every}{idle}{attached}", query.lag)
    }
}

impl Window {
    pub(super) fn follows_watermark(self) -> bool {
        self.kind != Kind::Count && !self.processing_time
    }
}

impl Display for Window {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let Self { size, advance, .. } = self;
        match self.kind {
            Kind::Tumbling => write!(f, "tumbling size={size}ms"),
            Kind::Hopping => write!(f, "hopping size={size}ms advance={advance}ms"),
            Kind::Sliding => write!(f, "sliding size={size}ms"),
            Kind::Session => write!(f, "session gap={size}ms"),
            Kind::Count => write!(f, "count size={size} every={advance}"),
        }?;
        let time = if self.processing_time { " time=processing" } else { "" };
        let [grace, lateness] = [("grace", self.grace), ("lateness", self.lateness)]
            .map(|(name, length)| millis(name, Some(length).filter(|&length| length > 0)));
        write!(f, "{time}{grace}{lateness}{}", millis("retention", self.retention))
    }
}

impl Display for Aggregate {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Rows => write!(f, "count(*)"),
            _ => write!(f, "{}(value)", format!("{self:?}").to_lowercase()),
        }
    }
}

fn millis(name: &str, length: Option<i64>) -> String {
    setting(name, length, "ms")
}

fn setting(name: &str, value: Option<impl Display>, unit: &str) -> String {
    value.map(|value| format!(" {name}={value}{unit}")).unwrap_or_default()
}
