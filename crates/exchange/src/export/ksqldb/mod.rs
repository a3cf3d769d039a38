//! A ksqlDB script, and the input records as lines for kcat or the console producer.

mod expression;
mod statements;

use std::collections::BTreeMap;
use std::fmt::Write;

use tideline_expr::Value;
use tideline_model::{Cache, Emit, Millis, Step, TimeDomain, TopicId, WindowKind, Windowing};

use self::expression::{KEY, TIME, VALUE, Writer, quoted, text};
use super::columns::{Column, Kind};
use super::job::{Job, value};
use super::signs::in_largest_unit;
use super::template::fill;
use super::{Checked, File, Record};

pub fn project(jobs: &[Job]) -> Checked<Vec<File>> {
    if !jobs[0].scenario.sql.statements.is_empty() {
        return statements::project(jobs);
    }
    let mut sources = BTreeMap::<TopicId, (&Job, Column)>::new();
    let mut queries = String::new();
    for job in jobs {
        if jobs.iter().any(|other| other.query.to == job.query.from) {
            return Err(job
                .refuse(job.query.span)
                .with_hint("write a chain of queries as ksqlDB statements"));
        }
        let (_, value) = sources.entry(job.query.from).or_insert_with(|| (job, Column::root(job.traffic)));
        queries += &query(job, &mut Writer { value })?;
    }
    let mut script = preamble(&jobs[0]);
    let (mut files, mut commands) = (Vec::new(), String::new());
    for (job, value) in sources.values() {
        script += &stream(job, value);
        for file in lines(job, |record| (record.key.to_json().into(), stamped(record, value))) {
            let (topic, path) = (&job.input.name, &file.path);
            let partition = path.trim_end_matches(".txt").rsplit('-').next().unwrap_or_default();
            _ = writeln!(commands, "kcat -P -b localhost:9092 -t {topic} -p {partition} -K '\\t' -l {path}");
            files.push(file);
        }
    }
    let topic = &jobs[0].input.name;
    let readme =
        fill(include_str!("../templates/ksqldb/README.md"), &[("send", &commands), ("topic", topic)]);
    files.push(File { path: "README.md".into(), text: readme });
    files.push(File { path: "script.sql".into(), text: script + &queries });
    Ok(files)
}

fn preamble(job: &Job) -> String {
    let title = job.scenario.title.as_deref().map(|title| format!("-- {}\n", Value::from(title).to_json()));
    title.unwrap_or_default() + "SET 'auto.offset.reset' = 'earliest';\n"
}

fn stream(job: &Job, value: &Column) -> String {
    let keys = Kind::of(job.traffic.inputs.iter().map(|(record, _)| &record.key));
    let key = scalar_type(keys.unwrap_or(Kind::Text));
    let mut columns = vec![format!("{KEY} {key} KEY"), format!("{TIME} BIGINT")];
    if is_scalar(value) {
        columns.push(format!("{VALUE} {}", column_type(value)));
    }
    columns.extend(fields(value));
    format!(
        "\nCREATE STREAM {} (\n  {}\n) WITH (KAFKA_TOPIC = {}, PARTITIONS = {}, FORMAT = 'JSON', TIMESTAMP = '{TIME}');\n",
        quoted(&job.input.name),
        columns.join(",\n  "),
        text(&job.input.name),
        job.input.partitions
    )
}

fn is_scalar(value: &Column) -> bool {
    value.is_read && value.fields.is_empty()
}

fn fields(column: &Column) -> Vec<String> {
    column.fields.iter().map(|(name, field)| format!("{} {}", quoted(name), column_type(field))).collect()
}

fn column_type(column: &Column) -> String {
    match column.kind.unwrap_or(Kind::Whole) {
        Kind::Object => format!("STRUCT<{}>", fields(column).join(", ")),
        Kind::Decimal => format!("DECIMAL(38, {})", column.scale()),
        kind => scalar_type(kind).into(),
    }
}

fn scalar_type(kind: Kind) -> &'static str {
    match kind {
        Kind::Whole => "BIGINT",
        Kind::Decimal | Kind::Double => "DOUBLE",
        Kind::Bool => "BOOLEAN",
        Kind::Text | Kind::Object | Kind::Other => "STRING",
    }
}

/// A file for each partition. `written` gives a record's key and value. Text that would break a line is left as JSON.
fn lines(job: &Job, written: impl Fn(&Record) -> (Value, Value)) -> Vec<File> {
    let plain = |part: Value| {
        Some(part.to_string())
            .filter(|text| !text.contains(['\t', '\n', '\r']))
            .unwrap_or_else(|| part.to_json())
    };
    let mut partitions = BTreeMap::<_, String>::new();
    for (record, _) in &job.traffic.inputs {
        let (key, value) = written(record);
        _ = writeln!(partitions.entry(record.partition).or_default(), "{}\t{}", plain(key), plain(value));
    }
    let file = |(partition, text)| File { path: format!("records/{}-{partition}.txt", job.input.name), text };
    partitions.into_iter().map(file).collect()
}

/// A record's value, with its event time as a field.
fn stamped(record: &Record, value: &Column) -> Value {
    let fields = match &record.value {
        Value::Object(fields) if !is_scalar(value) => fields.to_vec(),
        other => vec![(VALUE.into(), other.clone())],
    };
    Value::object(fields.into_iter().chain([(TIME.into(), record.timestamp.into())]))
}

fn query(job: &Job, writer: &mut Writer) -> Checked<String> {
    if let Some(step) = job.aggregation().and_then(|aggregation| aggregation.then.first()) {
        return Err(job.refuse(step.span));
    }
    let mut conditions = Vec::new();
    for step in &job.query.steps {
        let Step::Filter(condition) = &step.value else { return Err(job.refuse(step.span)) };
        conditions.push(writer.expression(condition).ok_or_else(|| job.refuse(step.span))?);
    }
    let mut clauses = vec![format!("FROM {}", quoted(&job.input.name))];
    clauses.extend(job.window().map(|windowing| window(job, windowing)).transpose()?);
    match &conditions[..] {
        [] => {}
        [only] => clauses.push(format!("WHERE {only}")),
        several => clauses.push(format!("WHERE ({})", several.join(") AND ("))),
    }
    let mut selected = vec!["*".to_owned()];
    if let Some(aggregation) = job.aggregation() {
        let group = job.group().map(|by| writer.expression(by.value).ok_or_else(|| job.refuse(by.span)));
        let group = group.transpose()?.unwrap_or_else(|| text("all"));
        selected = vec![if group == KEY { group.clone() } else { format!("{group} AS GROUP_KEY") }];
        for aggregate in &aggregation.aggregates {
            let call = writer.aggregate(&aggregate.call).ok_or_else(|| job.refuse(aggregate.span))?;
            selected.push(format!("{call} AS {}", quoted(&aggregate.name)));
        }
        clauses.push(format!("GROUP BY {group}"));
    }
    Ok(format!(
        "\n{}\nCREATE {} {} WITH (KAFKA_TOPIC = {}) AS\n  SELECT {}\n  {}\n  EMIT {};\n",
        cache(job),
        job.aggregation().map_or("STREAM", |_| "TABLE"),
        quoted(&job.query.name),
        text(&job.output.name),
        selected.join(", "),
        clauses.join("\n  "),
        emit(job)?
    ))
}

fn cache(job: &Job) -> String {
    match value(job.query.cache) {
        Some(Cache::Off) => "SET 'cache.max.bytes.buffering' = '0';".into(),
        Some(Cache::Commit(interval)) => format!("SET 'commit.interval.ms' = '{interval}';"),
        Some(Cache::On) | None => "SET 'commit.interval.ms' = '0';".into(),
    }
}

fn emit(job: &Job) -> Checked<&'static str> {
    match job.aggregation().and_then(|aggregation| aggregation.emit) {
        Some(emit) if emit.value == Emit::Suppress => {
            Err(job.refuse(emit.span).with_hint("write `emit final`"))
        }
        Some(emit) if emit.value == Emit::Final => Ok("FINAL"),
        _ => Ok("CHANGES"),
    }
}

fn window(job: &Job, window: Windowing) -> Checked<String> {
    let (kind, lengths) = match window.kind {
        _ if window.time == TimeDomain::Processing => return Err(job.refuse_window()),
        WindowKind::Tumbling { size } => ("TUMBLING", format!("SIZE {}", duration(size))),
        WindowKind::Hopping { size, advance } => {
            ("HOPPING", format!("SIZE {}, ADVANCE BY {}", duration(size), duration(advance)))
        }
        WindowKind::Session { gap } => ("SESSION", duration(gap)),
        WindowKind::Sliding { .. } | WindowKind::Count { .. } => {
            return Err(job.refuse_window().with_hint("ksqlDB has tumbling, hopping and session windows"));
        }
    };
    let retention = value(window.retention).map(|length| format!(", RETENTION {}", duration(length)));
    // Left out, the grace would be a day.
    Ok(format!(
        "WINDOW {kind} ({lengths}{}, GRACE PERIOD {})",
        retention.unwrap_or_default(),
        duration(job.patience())
    ))
}

fn duration(length: Millis) -> String {
    let (count, unit) = in_largest_unit(length).unwrap_or((length, "Milliseconds"));
    format!("{count} {}", unit.to_uppercase())
}
