//! The records as a scenario's text.

use std::fmt::Write;

use tideline_expr::Value;
use tideline_model::ImportSetting::{Partitions, Topic};
use tideline_model::{
    ATTACHMENT_SUFFIX, ImportSettings, MAX_PARTITIONS, Millis, Notation, Preview, TimeStyle,
};

use super::reader::{Record, Records};
use super::remarks::{Fault, Notes, quoted};

/// More than this makes the editor slow, and a link too long.
const MOST_RECORDS_IN_TEXT: u32 = 2000;
const MOST_BYTES_IN_TEXT: usize = 400_000;
const ROWS_IN_PREVIEW: usize = 6;

pub struct Script {
    /// What the scenario says of its arrival times.
    preamble: &'static str,
    blocks: Vec<Block>,
    query: String,
    records: u32,
}

struct Block {
    /// As it must be typed.
    topic: String,
    partitions: u16,
    lines: String,
}

impl Script {
    pub(super) fn new(
        records: &Records,
        settings: &ImportSettings,
        notes: &Notes,
        preview: &mut Preview,
    ) -> Result<Self, Fault> {
        let notation = Notation { style: TimeStyle::suiting(records.list[0].time), origin: 0 };
        let by_topic: Vec<_> = records.list.chunk_by(|a, b| a.topic == b.topic).collect();
        let mut blocks = Vec::new();
        for list in &by_topic {
            let (name, known) = &records.topics[usize::from(list[0].topic)];
            let partitions = partitions(*known, settings, notes)?;
            // Offsets say nothing of a partition that the key is to pick.
            let has_offsets = partitions == 1 || list[0].partition.is_some();
            let lines = lines(records, list, notation, partitions, has_offsets);
            let mut topic = String::new();
            write_literal(&name.as_str().into(), &mut topic);
            blocks.push(Block { topic, partitions, lines });
        }
        let fullest = (0..blocks.len()).rev().max_by_key(|&index| by_topic[index].len()).unwrap_or(0);
        let is_free = |name: &String| blocks.iter().all(|block| block.topic != *name);
        let name = std::iter::once("totals".into())
            .chain((2..).map(|n| format!("totals{n}")))
            .find(is_free)
            .unwrap_or_default();
        let query = records.starter.query(&name, &blocks[fullest].topic, by_topic[fullest]);

        preview.records = records.list.len() as u32;
        preview.rows = by_topic[fullest]
            .iter()
            .take(ROWS_IN_PREVIEW)
            .map(|record| cells(records, record, notation))
            .collect();
        preview.chosen.set(Partitions, blocks[fullest].partitions.to_string());
        preview.chosen.set(Topic, &records.topics[usize::from(by_topic[fullest][0].topic)].0);
        let preamble = if records.has_arrivals {
            ""
        } else {
            "# The dump has no arrival times. Each record is assumed to arrive at its event\n# time, or right after the line above it if that is later.\n"
        };
        Ok(Self { preamble, blocks, query, records: preview.records })
    }

    fn is_large(&self) -> bool {
        self.records > MOST_RECORDS_IN_TEXT
            || self.blocks.iter().map(|block| block.lines.len()).sum::<usize>() > MOST_BYTES_IN_TEXT
    }

    /// A scenario with all its records.
    pub fn whole(&self) -> String {
        self.text(|_, block, text| text.extend(["\n", &block.lines]))
    }

    /// A scenario and, if its records are many, the attachments that hold them. Their names start with `stem`.
    pub fn into_files(self, stem: &str) -> (String, Vec<(String, String)>) {
        if !self.is_large() {
            return (self.whole(), Vec::new());
        }
        let name = |index: usize| {
            format!(
                "{stem}{}{ATTACHMENT_SUFFIX}",
                if index == 0 { String::new() } else { format!("-{}", index + 1) }
            )
        };
        let text =
            self.text(|index, _, text| _ = writeln!(text, " file={}", Value::from(name(index)).to_json()));
        (text, self.blocks.into_iter().enumerate().map(|(index, block)| (name(index), block.lines)).collect())
    }

    fn text(&self, end_send: impl Fn(usize, &Block, &mut String)) -> String {
        let mut text = String::new();
        for (index, block @ Block { topic, partitions, .. }) in self.blocks.iter().enumerate() {
            _ = write!(text, "topic {topic} partitions={partitions}\n\n{}send {topic}", self.preamble);
            end_send(index, block, &mut text);
            text.push('\n');
        }
        text + &self.query
    }
}

fn partitions(known: u16, settings: &ImportSettings, notes: &Notes) -> Result<u16, Fault> {
    let Some(given) = settings.get(Partitions) else {
        let message =
            format!("the partition count is taken to be {known}, but an empty partition leaves no rows");
        notes.whole(&message, &[Partitions]);
        return Ok(known);
    };
    let count =
        given.parse().ok().filter(|&count: &u16| count >= known && i64::from(count) <= MAX_PARTITIONS);
    count.ok_or_else(|| {
        Fault::new(format!(
            "this dump takes from {known} to {MAX_PARTITIONS} partitions, and not {}",
            quoted(given)
        ))
        .see(&[Partitions])
    })
}

/// Settings are written only where a record departs from what the language assumes.
fn lines(
    records: &Records,
    list: &[Record],
    notation: Notation,
    partitions: u16,
    has_offsets: bool,
) -> String {
    let (mut lines, mut above) = (String::new(), Millis::MIN);
    let mut next_offsets = vec![0; partitions.into()];
    for record in list {
        let (key, value) = records.key_and_value(record);
        lines.extend(["  ", &notation.instant(record.time), "  ", key, "  ", value]);
        if let Some(partition) = record.partition.filter(|_| partitions > 1) {
            _ = write!(lines, "  partition={partition}");
        }
        let next = &mut next_offsets[usize::from(record.partition.unwrap_or(0))];
        if let Some(offset) =
            record.offset.filter(|&offset| has_offsets && std::mem::replace(next, offset + 1) != offset)
        {
            _ = write!(lines, "  offset={offset}");
        }
        if record.arrives != record.time.max(above) {
            _ = write!(lines, "  arrives={}", notation.instant(record.arrives));
        }
        above = record.arrives;
        lines.push('\n');
    }
    lines
}

fn cells(records: &Records, record: &Record, notation: Notation) -> [String; 5] {
    let (key, value) = records.key_and_value(record);
    let short = |text: &str| text.chars().take(200).collect();
    let number = |number: Option<i64>| number.map(|number| number.to_string()).unwrap_or_default();
    [
        notation.instant(record.time),
        short(key),
        short(value),
        number(record.partition.map(i64::from)),
        number(record.offset),
    ]
}

/// As a bare word if it can be nothing but that text, and otherwise as JSON.
pub fn write_literal(value: &Value, out: &mut String) {
    match value {
        Value::Text(text)
            if text.starts_with(char::is_alphabetic)
                && text.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
                && !matches!(&**text, "null" | "true" | "false") =>
        {
            out.push_str(text);
        }
        _ => value.write_json(out),
    }
}
