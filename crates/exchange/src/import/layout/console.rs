//! What `kafka-console-consumer` writes: labelled numbers, then headers, key and value, each of them optional.

use tideline_expr::Value;

use super::{Content, Row, after, by_line, is_chatter, lines, payload};

/// With the fields that they fill.
const LABELS: [(&str, &str); 7] = [
    ("CreateTime:", "timestamp"),
    ("LogAppendTime:", "timestamp"),
    ("NO_TIMESTAMP", "timestamp"),
    ("Partition:", "partition"),
    ("Offset:", "offset"),
    ("Delivery:NOT_PRESENT", "delivery"),
    ("Delivery:", "delivery"),
];

/// The unlabelled parts can be told apart only by what all lines have in common.
pub struct Console {
    /// A space stands for any run of spaces, which is what a terminal makes of a tab.
    separator: String,
    has_labels: bool,
    has_headers: bool,
    has_key: bool,
}

pub fn is_labelled(line: &str) -> bool {
    label(line).is_some_and(|(_, _, rest)| !rest.trim_matches([',', ';', '\t']).is_empty())
}

/// `print.key` alone, with a JSON value.
pub fn is_key_and_json(line: &str) -> bool {
    line.split_once('\t').is_some_and(|(key, value)| !key.contains(['{', '[']) && value.starts_with("{\""))
}

/// The field that a line starts with, its digits, and the rest of the line.
fn label(line: &str) -> Option<(&'static str, &str, &str)> {
    LABELS.iter().find_map(|&(label, field)| {
        let rest = after(line, label)?;
        let unsigned = rest.strip_prefix('-').unwrap_or(rest);
        let end = unsigned.trim_start_matches(|c: char| c.is_ascii_digit());
        match label.ends_with(':') {
            true => (end.len() < unsigned.len()).then(|| (field, &rest[..rest.len() - end.len()], end)),
            false => Some((field, "", rest)),
        }
    })
}

impl Console {
    pub fn of(text: &str) -> Self {
        let mut sample: Vec<_> =
            lines(text).map(|(_, line)| line).filter(|line| !is_chatter(line)).take(1000).collect();
        let first = sample.iter().copied().find(|line| is_labelled(line));
        let separator = first.and_then(label).map_or("\t", |(_, _, rest)| separator(rest)).into();
        let mut console = Self { separator, has_labels: first.is_some(), has_headers: false, has_key: false };
        sample.retain(|line| console.is_record(line));
        let rests: Vec<_> = sample.iter().map(|line| console.labelled(line).1).collect();
        let splits: Vec<_> = rests.iter().filter_map(|rest| console.split(rest)).collect();
        let is_headers = |&(first, rest): &(&str, &str)| {
            first == "NO_HEADERS"
                || (first.contains(':') && !first.starts_with('{') && console.split(rest).is_some())
        };
        console.has_headers = !splits.is_empty() && splits.iter().all(is_headers);
        // An empty value leaves its line without a last separator, so a few may lack one.
        let keyed = rests.iter().filter(|rest| console.split(console.without_headers(rest)).is_some());
        console.has_key = keyed.count() * 2 > rests.len();
        console
    }

    pub fn pieces<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (usize, Content)> + 'a {
        by_line(text, |line| self.is_record(line), |line| self.row(line))
    }

    fn is_record(&self, line: &str) -> bool {
        if self.has_labels { label(line).is_some() } else { line.contains('\t') && !is_chatter(line) }
    }

    fn row(&self, line: &str) -> Row {
        let (mut row, rest) = self.labelled(line);
        let mut value = self.without_headers(rest);
        if self.has_key {
            let key;
            (key, value) = self.split(value).unwrap_or((value, ""));
            row.push(("key".into(), if key == "null" { Value::Null } else { key.into() }));
        }
        row.push(("value".into(), payload(value)));
        row
    }

    /// The labelled fields of a line, and what follows them.
    fn labelled<'a>(&self, mut line: &'a str) -> (Row, &'a str) {
        let mut row = Row::new();
        while let Some((field, digits, rest)) =
            label(line).filter(|(field, ..)| row.iter().all(|(seen, _)| **seen != **field))
        {
            row.push((field.into(), Value::number(digits).unwrap_or_default()));
            line = if self.separator == " " {
                rest.trim_start()
            } else {
                rest.strip_prefix(&self.separator).unwrap_or(rest)
            };
        }
        (row, line)
    }

    fn without_headers<'a>(&self, rest: &'a str) -> &'a str {
        self.split(rest).filter(|_| self.has_headers).map_or(rest, |(_, rest)| rest)
    }

    /// Cuts off the first part. A separator inside JSON is not one.
    fn split<'a>(&self, text: &'a str) -> Option<(&'a str, &'a str)> {
        let json = text.starts_with(['{', '[']).then(|| Value::json_prefix(text));
        let from = match json {
            Some(Ok((_, length))) => length,
            Some(Err(_)) if self.separator != "\t" => return None,
            _ => 0,
        };
        let tail = &text[from..];
        if self.separator != " " {
            let at = from + tail.find(&self.separator)?;
            return Some((&text[..at], &text[at + self.separator.len()..]));
        }
        // A key may have single spaces in it.
        let json_start = tail.find(" {").unwrap_or(tail.len());
        let wide = tail[..json_start]
            .find("  ")
            .or((json_start < tail.len() && !self.has_headers).then_some(json_start));
        let at = from + wide.or_else(|| tail.find(char::is_whitespace))?;
        Some((&text[..at], text[at..].trim_start()))
    }
}

/// What follows the first label's number, up to the next label or the start of a key or value.
fn separator(rest: &str) -> &str {
    let end = rest.find(|c: char| c.is_alphanumeric() || "{[\"".contains(c)).unwrap_or(rest.len());
    match &rest[..end] {
        found if found.is_empty() || found.starts_with('\t') => "\t",
        found if found.trim().is_empty() => " ",
        found => found,
    }
}
