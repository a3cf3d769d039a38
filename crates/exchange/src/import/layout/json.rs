//! JSON objects: on lines, in an array or one after another, as kcat, Kafka UI and Redpanda Console save them.

use std::rc::Rc;

use tideline_expr::Value;

use super::{Content, Row, is_chatter, is_space, payload};
use crate::import::remarks::{line_of, quoted};

/// The fields under which an API puts its list of records.
const LISTS: [&str; 7] = ["messages", "records", "events", "rows", "items", "results", "data"];

pub fn starts(line: &str) -> bool {
    line.starts_with(['{', '['])
}

pub fn pieces(mut text: &str) -> impl Iterator<Item = (usize, Content)> {
    let (mut at, mut has_begun) = (0, false);
    std::iter::from_fn(move || {
        let mut rest = next_piece(&text[at..]);
        if let Some(list) = (!has_begun).then(|| list(rest)).flatten() {
            text = &text[..list.as_ptr().addr() - text.as_ptr().addr() + list.len()];
            rest = next_piece(list);
        }
        let start = text.len() - rest.len();
        let (content, length) = match rest.chars().next()? {
            '{' => match Value::json_prefix(rest) {
                Ok((object, length)) => (Content::Row(row(&object)), length),
                Err(error) => (
                    Content::Broken(format!(
                        "the JSON that starts here is not valid at {}: {error}",
                        quoted(line_of(&rest[error.offset..]))
                    )),
                    resumption(rest, error.offset),
                ),
            },
            _ => {
                let line = line_of(rest);
                (other(line, has_begun), line.len())
            }
        };
        has_begun |= matches!(content, Content::Row(_));
        at = start + length;
        Some((start, content))
    })
}

/// Skips what stands between the items of an array. A line of a log starts with a bracket too.
fn next_piece(text: &str) -> &str {
    let ahead = text.trim_start_matches(|c| is_space(c) || c == ',' || c == ']');
    if ahead.starts_with("[20") {
        ahead
    } else {
        ahead.trim_start_matches(|c| is_space(c) || "[],".contains(c))
    }
}

/// The array of records, if the text is one object that only wraps them.
fn list(text: &str) -> Option<&str> {
    let fields = Value::json_fields(text.trim_end())?;
    let has_time = fields
        .iter()
        .any(|(name, _)| ["timestamp", "ts", "time"].iter().any(|time| name.eq_ignore_ascii_case(time)));
    let is_list =
        |json: &&str| json.strip_prefix('[').is_some_and(|items| items.trim_start().starts_with('{'));
    let named = |name: &&str| fields.iter().rfind(|(known, _)| known == name).map(|&(_, json)| json);
    LISTS.iter().filter(|_| !has_time).filter_map(named).find(is_list)
}

/// Where the next object starts a line, from the line on which reading failed.
fn resumption(text: &str, failed: usize) -> usize {
    let from = text[..failed].rfind(['\n', '\r']).unwrap_or(0);
    let mut breaks = text[from..].match_indices(['\n', '\r']).map(|(at, _)| from + at + 1);
    breaks.find(|&at| text[at..].trim_start_matches([' ', '\t']).starts_with('{')).unwrap_or(text.len())
}

fn other(line: &str, has_begun: bool) -> Content {
    let end = || {
        let (topic, rest) = line.strip_prefix("% Reached end of topic ")?.split_once(" [")?;
        Some(Content::End(topic.into(), rest.split_once(']')?.0.parse().ok()?))
    };
    match end() {
        Some(end) => end,
        None if is_chatter(line)
            || (!has_begun && line.starts_with(char::is_alphabetic) && line != "null") =>
        {
            Content::Aside
        }
        None => Content::Broken(format!("{} is not a JSON object", quoted(line))),
    }
}

fn row(object: &Value) -> Row {
    let Value::Object(fields) = object else { return Row::new() };
    let is_kafka = fields.iter().any(|(name, _)| name.eq_ignore_ascii_case("offset"));
    let open = |(name, value): &(Rc<str>, Value)| {
        let is = |known: &str| name.eq_ignore_ascii_case(known);
        let value = match value {
            _ if !(is("key") || is("value") || is("payload")) => value.clone(),
            // Redpanda Console wraps keys and values.
            Value::Object(_)
                if value.field("isPayloadNull").is_some()
                    || value.field("encoding").and(value.field("payload")).is_some() =>
            {
                let is_null = value.field("isPayloadNull") == Some(&Value::Bool(true));
                value.field("payload").filter(|_| !is_null).cloned().unwrap_or_default()
            }
            Value::Text(text) if !is("key") && (is_kafka || starts(text)) => payload(text),
            _ => value.clone(),
        };
        (name.clone(), value)
    };
    fields.iter().map(open).collect()
}
