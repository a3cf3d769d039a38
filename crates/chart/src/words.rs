//! Everything that the charts say in their own words.

use tideline_model::{
    Cell, Fate, IncidentKind, MAX_TIME, Mark, Millis, Notation, OffsetLane, Phase, Reader, ResultKind,
    TimeDomain, Trial, duration, percent,
};

pub const WINDOWS: &str = "Windows";
pub const PROGRESS: &str = "Progress";
pub const VALUES: &str = "Results";
pub const OFFSETS: &str = "Offsets";
pub const OFFSET_AXIS: &str = "offset →";
pub const LAG: &str = "Lag";
pub const LAG_AXIS: &str = "log end − committed, arrival time →";
pub const ARRIVAL_AXIS: &str = "arrival time ↓";
pub const TRADE_OFF: &str = "Trade-off";
pub const TRADE_OFF_AXES: &str = "records dropped ↑, delay of results →";
pub const IN_USE: &str = "in use";
pub const TRIED: &str = "click to use";
pub const NO_DELAY: &str = "no delay";
pub const DRAG_END: &str = "Drag to change the size";
pub const DRAG_WAIT: &str = "Drag to change how long it waits";

pub fn time_axis(domain: TimeDomain) -> &'static str {
    match domain {
        TimeDomain::Event => "event time →",
        TimeDomain::Processing => "processing time →",
    }
}

pub fn emission_axis(field: &str) -> String {
    format!("{field} as emitted, arrival time →")
}

pub fn fate(fate: Option<Fate>) -> &'static str {
    match fate {
        None => "not yet arrived",
        Some(Fate::InOrder) => "in order",
        Some(Fate::OutOfOrder) => "out of order",
        Some(Fate::InGrace) => "late, but counted",
        Some(Fate::PartlyLate) => "partly late",
        Some(Fate::Dropped) => "dropped",
        Some(Fate::Filtered) => "filtered",
        Some(Fate::Unassigned) => "in no window",
    }
}

/// What a term in a legend or a label means.
pub fn meaning(term: &str) -> Option<&'static str> {
    Some(match term {
        "in order" => "No record before it has a later timestamp.",
        "out of order" => "It arrived after a record with a later timestamp, and was still counted.",
        "dropped" => "The engine threw it away. Select one to see why.",
        "partly late" => "Some of its windows had closed, and the others counted it.",
        "not yet arrived" => "It arrives after the playhead.",
        "grace" => "How long past its end a window still takes records.",
        "lateness" => "How long after it has fired a window still takes records, and fires again.",
        "gap" => "A record within this time of a session joins it.",
        "stream time" => "The highest timestamp seen so far. Only a newer record moves it.",
        "watermark" => {
            "The engine's claim that no older records are still to come. Windows fire as it passes them."
        }
        "update" => "The window's value so far. A later result may replace it.",
        "early" => "A timer's report on a window that is still open.",
        "final" => "The value when the window's time was up.",
        "late" => "A late record changed a window that had already fired.",
        "tombstone" => "It takes back the result of a session that has grown or merged.",
        _ => return None,
    })
}

pub fn phase(phase: Phase) -> &'static str {
    match phase {
        Phase::Open => "open",
        Phase::InGrace => "in grace",
        Phase::Closed => "closed",
        Phase::Expired => "expired",
    }
}

pub fn result_kind(kind: ResultKind) -> &'static str {
    match kind {
        ResultKind::Update => "update",
        ResultKind::Final => "final",
        ResultKind::Early => "early",
        ResultKind::Late => "late",
        ResultKind::Tombstone => "tombstone",
    }
}

/// A stream time or a watermark. The end of the input moves it past every time.
pub fn reached(label: &str, value: Millis, notation: Notation) -> String {
    format!("{label} {}", if value >= MAX_TIME { "∞".into() } else { notation.brief(value) })
}

/// Hours away, seconds are noise.
pub fn closes_in(wait: Millis) -> String {
    format!("closes in {}", duration(if wait > 3_600_000 { wait - wait % 60_000 } else { wait }))
}

pub fn now(time: &str) -> String {
    format!("now {time}")
}

pub fn behind(length: Millis) -> String {
    format!("{} behind", duration(length))
}

pub fn too_late(bounds: &str) -> String {
    format!("too late for {bounds}")
}

pub fn record_tip(time: &str, arrival: &str, value: &str, partition: u16) -> String {
    let value = if value.is_empty() { String::new() } else { format!("\nvalue {value}") };
    format!("at {time}, arrives at {arrival} on partition {partition}{value}")
}

pub fn trial_tip(setting: &str, trial: &Trial) -> String {
    let (value, delay) = (duration(trial.value), duration(trial.delay));
    format!(
        "{setting}={value}\ndrops {}, and results come {delay} after their window",
        percent(trial.dropped)
    )
}

pub fn result_tip(value: f64, at: &str) -> String {
    format!("{value}, emitted at {at}")
}

pub fn mark(mark: Mark) -> &'static str {
    match mark {
        Mark::Waiting => "waiting",
        Mark::Once => "processed once",
        Mark::Repeated => "repeated",
        Mark::Skipped => "skipped",
    }
}

pub fn incident(kind: IncidentKind) -> &'static str {
    match kind {
        IncidentKind::Change => "join or leave",
        IncidentKind::Failure => "failure",
        IncidentKind::Rebalance => "rebalance",
    }
}

/// What a lane's cells do not show.
pub fn partition_facts(lane: &OffsetLane) -> String {
    let is_cut = lane.first > 0 || lane.cells.len() < lane.end.records as usize;
    let facts = [
        (!lane.exists).then(|| "not added yet".into()),
        (lane.exists && lane.end.records == 0).then(|| "empty".into()),
        is_cut.then(|| format!("end {}", lane.end.offset)),
        lane.share.filter(|_| lane.end.records > 0).map(|share| format!("{share}%")),
        lane.broker.map(|broker| format!("broker {broker}")),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

pub fn owner(reader: &Reader) -> String {
    match (&reader.owner, reader.position.map(|it| it.offset)) {
        (Some(owner), Some(position)) => format!("{owner} at {position}"),
        (Some(owner), None) => format!("{owner} is not reading"),
        (None, _) => "no owner".into(),
    }
}

pub fn committed(offset: Option<i64>) -> String {
    offset.map_or("no commit".into(), |offset| format!("committed {offset}"))
}

pub fn idle(group: &str, members: &[String]) -> String {
    format!("Idle in {group}, with no partition: {}.", members.join(", "))
}

pub fn more_partitions(count: u32) -> String {
    format!("Partitions not shown: {count}.")
}

pub fn offset_tip(Cell { offset, key, value, .. }: &Cell, time: &str) -> String {
    format!("offset {offset}, at {time}\nkey \u{2068}{key}\u{2069}, value \u{2068}{value}\u{2069}")
}
