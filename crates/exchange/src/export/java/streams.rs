//! Kafka Streams' DSL.

use tideline_model::{Cache, Emit, WindowKind, Windowing};

use super::logic::Logic;
use super::syntax::{call, duration, long};
use super::{Flavour, helpers};
use crate::export::Checked;
use crate::export::job::{Job, value};
use crate::export::template::fill;

pub(super) const FLAVOUR: Flavour = Flavour {
    dependencies: &[
        "org.apache.kafka:kafka-streams:${engine.version}",
        "org.apache.kafka:kafka-streams-test-utils:${engine.version}:test",
    ],
    helpers: helpers!("streams": "JsonSerde", "Replay"),
    application,
    test,
};

fn application(logic: &Logic) -> Checked<String> {
    let job = logic.job;
    let parsed = logic.value_class.filter(|_| logic.tally.is_some());
    let serde = parsed.map_or("Serdes.String()".into(), |class| format!("JsonSerde.of({class}.class)"));
    let steps = match (&logic.tally, &logic.condition) {
        (Some(_), _) => aggregation(logic, &serde)?,
        (None, Some(_)) => format!(".filter((key, json) -> keep(key, {}))", logic.parsed("json")),
        (None, None) => String::new(),
    };
    let cache_off = value(job.query.cache) == Some(Cache::Off);
    Ok(fill(
        include_str!("../templates/streams/App.java"),
        &[
            ("class", &logic.class),
            ("topics", &logic.topics()),
            ("cluster_config", &cluster_config(job)),
            (
                "config",
                if cache_off {
                    "config.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);"
                } else {
                    ""
                },
            ),
            ("serde", &serde),
            ("steps", &steps),
            ("members", &logic.members(false, &[])),
        ],
    ))
}

fn cluster_config(job: &Job) -> String {
    let mut config = String::new();
    if let Some(Cache::Commit(interval)) = value(job.query.cache) {
        config += &format!("config.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, {});\n", long(interval));
    } else {
        config += "// As in the scenario, results go out at once. By default they merge for 30 seconds.\n";
        config += "config.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 0);\n";
        if job.emit() == Some(Emit::Final) {
            config += "config.put(StreamsConfig.InternalConfig.EMIT_INTERVAL_MS_KSTREAMS_WINDOWED_AGGREGATION, 0);\n";
        }
    }
    if job.by_processing_time() {
        config += "config.put(StreamsConfig.DEFAULT_TIMESTAMP_EXTRACTOR_CLASS_CONFIG, WallclockTimestampExtractor.class);";
    }
    config
}

fn aggregation(logic: &Logic, serde: &str) -> Checked<String> {
    let (job, class) = (logic.job, &logic.class);
    let mut steps = Vec::from_iter(logic.condition.as_ref().map(|_| format!(".filter({class}::keep)")));
    steps.push(match logic.group {
        Some(_) => format!(".groupBy({class}::group, Grouped.with(Serdes.String(), {serde}))"),
        None => ".groupByKey()".into(),
    });
    if let Some(window) = job.window() {
        steps.push(format!(".windowedBy({})", windows(job, window)?));
    }
    if job.emit() == Some(Emit::Final) {
        steps.push(".emitStrategy(EmitStrategy.onWindowClose())".into());
    }
    steps.push(aggregate(job.window()));
    if job.emit() == Some(Emit::Suppress) {
        steps.push(".suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))".into());
    }
    steps.push(".toStream()".into());
    let group = if job.window().is_some() { "group.key()" } else { "group" };
    let key = logic.result_key(group, "group.window().start(), group.window().end()");
    let result = "tally == null ? null : Json.write(tally.result())";
    steps.push(call(".map((group, tally) -> KeyValue.<String, String>pair", &[key, result.into()]) + ")");
    Ok(steps.join("\n"))
}

fn windows(job: &Job, window: Windowing) -> Checked<String> {
    let with_grace =
        |factory: &str, length| format!("{factory}({}, {})", duration(length), duration(job.patience()));
    Ok(match window.kind {
        WindowKind::Tumbling { size } => with_grace("TimeWindows.ofSizeAndGrace", size),
        WindowKind::Hopping { size, advance } => {
            format!(
                "{}\n        .advanceBy({})",
                with_grace("TimeWindows.ofSizeAndGrace", size),
                duration(advance)
            )
        }
        WindowKind::Sliding { size } => with_grace("SlidingWindows.ofTimeDifferenceAndGrace", size),
        WindowKind::Session { gap } => with_grace("SessionWindows.ofInactivityGapAndGrace", gap),
        WindowKind::Count { .. } => return Err(job.refuse_window()),
    })
}

fn aggregate(window: Option<Windowing>) -> String {
    let sessions = matches!(window, Some(Windowing { kind: WindowKind::Session { .. }, .. }));
    let serdes = "with(Serdes.String(), JsonSerde.of(Tally.class))";
    let store = match window.and_then(|window| value(window.retention)) {
        Some(retention) => format!(
            "Materialized.<String, Tally, {}<Bytes, byte[]>>{serdes}\n                .withRetention({})",
            if sessions { "SessionStore" } else { "WindowStore" },
            duration(retention)
        ),
        None => format!("Materialized.{serdes}"),
    };
    let mut arguments =
        vec!["() -> Tally.EMPTY".into(), "(key, value, tally) -> tally.plus(Tally.of(key, value))".into()];
    arguments.extend(sessions.then(|| "(key, earlier, later) -> earlier.plus(later)".into()));
    arguments.push(store);
    call(".aggregate", &arguments)
}

fn test(logic: &Logic) -> Checked<String> {
    Ok(fill(include_str!("../templates/streams/Test.java"), &[("class", &logic.class)]))
}
