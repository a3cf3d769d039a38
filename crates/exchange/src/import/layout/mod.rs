//! The forms that a dump comes in. Each is cut into rows of named fields.

mod console;
mod json;
mod print;
mod table;

use tideline_expr::Value;

use self::console::Console;
pub use self::table::Table;
use super::fields::Row;

pub enum Content {
    Row(Row),
    /// A title, a total, or what a tool says beside its records.
    Aside,
    /// kcat has reached the end of this partition of this topic, which may have had no rows.
    End(String, u16),
    /// What was meant as a row, and why it is none.
    Broken(String),
}

pub enum Layout {
    Json,
    Console(Console),
    Print,
    Table(Table),
}

impl Layout {
    /// The first line that could belong to just one layout decides.
    pub fn of(text: &str) -> Self {
        let mut may_be_table = false;
        for (_, line) in lines(text).filter(|(_, line)| !is_chatter(line)).take(50) {
            if print::is_line(line) {
                return Self::Print;
            }
            if console::is_labelled(line) || (!may_be_table && console::is_key_and_json(line)) {
                return Self::Console(Console::of(text));
            }
            if !may_be_table && json::starts(line) {
                return Self::Json;
            }
            may_be_table |= line.bytes().any(|byte| table::SEPARATORS.contains(&byte));
        }
        Self::Table(Table::of(text))
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Json => "JSON",
            Self::Console(_) => "kafka-console-consumer",
            Self::Print => "ksqlDB PRINT",
            Self::Table(table) if table.separator == b'\t' => "TSV",
            Self::Table(_) => "CSV",
        }
    }

    pub fn table(&self) -> Option<&Table> {
        if let Self::Table(table) = self { Some(table) } else { None }
    }

    /// All that is not blank, with the byte that each piece starts at.
    pub fn pieces<'a>(&'a self, text: &'a str) -> Box<dyn Iterator<Item = (usize, Content)> + 'a> {
        match self {
            Self::Json => Box::new(json::pieces(text)),
            Self::Console(console) => Box::new(console.pieces(text)),
            Self::Print => Box::new(print::pieces(text)),
            Self::Table(table) => Box::new(table.pieces(text)),
        }
    }
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

/// The lines that are not blank, trimmed, with the byte that each starts at.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let trimmed = text.split(['\n', '\r']).map(|line| line.trim_matches(is_space));
    trimmed.filter(|line| !line.is_empty()).map(|line| (line.as_ptr().addr() - text.as_ptr().addr(), line))
}

/// What is copied along with records: prompts, logs, comments, code fences and a tool's last words.
fn is_chatter(line: &str) -> bool {
    const STARTS: [&str; 13] = [
        "```",
        "% ",
        "# ",
        "//",
        "$ ",
        "ksql>",
        "Processed a total of",
        "Topic printing ceased",
        "Key format:",
        "Value format:",
        "Press CTRL-C",
        "org.apache.kafka.",
        "SLF4J",
    ];
    let line = line.trim_start_matches("^C");
    let is_log = line.starts_with("[20") && line.get(5..6) == Some("-");
    // A chat or a web page may have made its spaces unbreakable.
    let starts = |start: &&str| {
        let mut letters = line.chars().map(|c| if c == '\u{a0}' { ' ' } else { c });
        start.chars().all(|c| letters.next() == Some(c))
    };
    line.is_empty() || is_log || STARTS.iter().any(starts)
}

/// A record's value as a tool printed it: JSON if it reads as such, and otherwise text.
fn payload(text: &str) -> Value {
    Value::from_json(text).unwrap_or_else(|_| text.into())
}

/// Reads a layout with a record on each line. What stands above the first is an aside. A JSON value that is
/// spread over lines is handed to `read` as a part of its record's line.
fn by_line<'a>(
    text: &'a str,
    is_record: impl Fn(&str) -> bool + 'a,
    read: impl Fn(&str) -> Row + 'a,
) -> impl Iterator<Item = (usize, Content)> + 'a {
    let (mut lines, mut has_begun) = (lines(text).peekable(), false);
    std::iter::from_fn(move || {
        let (at, mut line) = lines.next()?;
        if !is_record(line) {
            let cause = || {
                format!(
                    "{} is not a record, though it may belong to the value above",
                    super::remarks::quoted(line)
                )
            };
            return Some((
                at,
                if has_begun && !is_chatter(line) { Content::Broken(cause()) } else { Content::Aside },
            ));
        }
        has_begun = true;
        if line.ends_with(['{', '[']) {
            while let Some((from, more)) = lines.next_if(|(_, next)| !is_record(next) && !is_chatter(next)) {
                line = &text[at..from + more.len()];
            }
        }
        Some((at, Content::Row(read(line))))
    })
}

/// `text` without `prefix`, in any letter case.
fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}
