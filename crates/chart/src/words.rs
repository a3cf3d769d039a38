//! Everything that the charts say in their own words.

use tideline_model::{Fate, MAX_TIME, Millis, Notation, Phase, ResultKind, TimeDomain, duration};

pub const WINDOWS: &str = "Windows";
pub const PROGRESS: &str = "Progress";
pub const VALUES: &str = "Results";
pub const ARRIVAL_AXIS: &str = "arrival time ↓";
pub const NO_DELAY: &str = "no delay";
pub const WAIT: &str = "grace";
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
    format!("at {time}, arrives at {arrival}\nvalue {value}, partition {partition}")
}

pub fn result_tip(value: f64, at: &str) -> String {
    format!("{value}, emitted at {at}")
}
