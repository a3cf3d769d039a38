//! Everything that the page says in its own words.

use tideline_model::{Counts, Engine};
use tideline_protocol::Printout;

use crate::save::Format;

pub const NAME: &str = "Tideline";
pub const UNTITLED: &str = "Untitled scenario";
pub const EXAMPLES: &str = "Examples";
pub const DRAFTS: &str = "Your drafts";
pub const ENGINE: &str = "Engine";
pub const COMPARE: &str = "Compare";
pub const SAVE: &str = "Save";
pub const SHARE: &str = "Share";
pub const LINK: &str = "Link to this scenario";
pub const COPIED: &str = "Link copied";
pub const COPY_BY_HAND: &str = "Copy this link";
pub const LINK_IS_PRIVATE: &str = "The whole scenario is in the link. Nothing is uploaded.";
pub const LINK_IS_LONG: &str =
    "This link is long, and some programs will cut it. Save the scenario as a file to be safe.";
pub const DISMISS: &str = "Dismiss";
pub const DRAFT_KEPT: &str = "Opened from a link. Your draft is kept.";
pub const BACK_TO_DRAFT: &str = "Back to it";
pub const UNSAVED: &str =
    "This browser is not saving your draft: its storage is blocked or full. Use Share or Save to keep it.";
pub const NOT_EDITABLE: &str = "That is set by pasted code, so change it in the text.";

pub const SCRIPT: &str = "Script";
pub const TABLES: &str = "Tables";
pub const PANES: &str = "Panes";
pub const QUERY: &str = "Query";
pub const STUDIES: &str = "What to show";
pub const TIMELINE: &str = "Timeline";
pub const TRADE_OFF: &str = "Trade-off";
pub const SILENCE: &str = "My job emits nothing";
pub const CHARTS: &str = "Charts";
pub const NOTHING_SENT: &str = "Nothing to draw yet. Send a few records, or open an example.";
pub const STALE: &str = "Stale: showing the last text that ran";
pub const CRASHED: &str = "The engine stopped.";
pub const CRASH_ADVICE: &str =
    "It may have run out of memory. Your text is safe, and the next edit runs it again.";
pub const HINT: &str =
    "Select a record, a window or a result to see why it is as it is. Drag a record to change it.";
pub const CHART_KEYS: &str = "Arrow keys select a record or a window, and with Shift move the record. \
                              Enter repeats it and Delete removes it. Plus, minus and 0 zoom.";

pub const ZOOM_IN: &str = "Zoom in";
pub const ZOOM_OUT: &str = "Zoom out";
pub const FIT: &str = "Fit";
pub const UNDO: &str = "Undo";
pub const REDO: &str = "Redo";
pub const KEYS: [&str; 3] = ["Previous keys", "keys", "Next keys"];
pub const ROWS: [&str; 3] = ["Earlier rows", "rows", "Later rows"];

pub const PLAY: &str = "Play";
pub const PAUSE: &str = "Pause";
pub const STEP_BACK: &str = "Step back";
pub const STEP_FORWARD: &str = "Step forward";
pub const PLAYHEAD: &str = "Playhead";
pub const SPEED: &str = "Speed";

pub const RESULTS: &str = "Results";
pub const DROPPED: &str = "Dropped";
pub const RECORDS: &str = "Records";
pub const WINDOWS: &str = "State";
pub const OFFSETS: &str = "Offsets";
pub const GROUPS: &str = "Groups";
pub const PARTITION: &str = "partition";
pub const END: &str = "end";
pub const GROUP: &str = "group";
pub const OWNER: &str = "owner";
pub const POSITION: &str = "position";
pub const COMMITTED: &str = "committed";
pub const LAG: &str = "lag";
pub const EVENT: &str = "event";
pub const NO_ROWS: &str = "None so far.";
pub const AT: &str = "at";
pub const KEY: &str = "key";
pub const WINDOW: &str = "window";
pub const KIND: &str = "kind";
pub const TIME: &str = "time";
pub const VALUE: &str = "value";
pub const REASON: &str = "reason";
pub const FATE: &str = "fate";
pub const PHASE: &str = "phase";
pub const COUNTS: &str = "What the query has done";

pub fn tab_title(title: Option<&str>) -> String {
    title.map_or(NAME.into(), |title| format!("{title} · {NAME}"))
}

pub fn delete(draft: &str) -> String {
    format!("Delete the draft {draft}")
}

pub fn release(engine: Engine) -> Option<String> {
    engine.release().map(|release| format!("As {} {release} behaves", engine.name()))
}

pub fn format(format: Format) -> &'static str {
    match format {
        Format::Svg => "Charts as SVG",
        Format::Png => "Charts as PNG",
        Format::Results(Printout::Csv) => "Results as CSV",
        Format::Results(Printout::Json) => "All topics as JSON",
        Format::Scenario => "Scenario as text",
    }
}

pub fn working(percent: u8) -> String {
    format!("Running… {percent}%")
}

pub fn line(number: usize) -> String {
    format!("Line {number}.")
}

pub fn more_errors(count: usize) -> String {
    format!("({count} more)")
}

pub fn page(things: &str, first: u32, last: u32, total: u32) -> String {
    format!("{things} {first}–{last} of {total}")
}

pub fn counts(counts: Counts) -> Vec<(u32, &'static str)> {
    let Counts { read, filtered, null_key, unreadable, late, held, emitted } = counts;
    let counts = [
        (read, "read"),
        (filtered, "filtered"),
        (null_key, "null key"),
        (unreadable, "unreadable"),
        (late, "late"),
    ];
    // It is known only when the whole run is in view.
    let held = held.map(|held| (held, "held"));
    counts.into_iter().chain(held).chain([(emitted, "emitted")]).collect()
}
