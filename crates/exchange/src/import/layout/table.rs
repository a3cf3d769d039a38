//! CSV and its relatives, as programs write them and as spreadsheets save them.

use std::rc::Rc;

use csv::{ReaderBuilder, StringRecord};
use rustc_hash::FxHashSet;
use tideline_expr::Value;

use super::{Content, Row, is_chatter, is_space, payload};
use crate::import::fields::{squeezed, suggests_time};
use crate::import::{dates, numbers};

/// Of two that fit equally well, the later is taken.
pub const SEPARATORS: [u8; 4] = *b"|,;\t";
/// How many rows the header is looked for in.
const TOP: usize = 40;
const MAX_COLUMNS: usize = 1000;
const TOTALS: [&str; 8] = ["total", "totals", "grandtotal", "sum", "summe", "gesamt", "toplam", "итого"];

pub struct Table {
    pub separator: u8,
    /// The byte at which the rows start.
    body: usize,
    /// As written, and empty if the table has none.
    header: Vec<String>,
    /// What the fields are called. A column without a heading is numbered.
    pub names: Vec<Rc<str>>,
    /// Redpanda Console's CSV, which quotes nothing and writes semicolons for commas.
    pub is_lossy: bool,
}

/// A row that is not blank, without the empty cells at its end.
#[derive(Clone, Default)]
struct Cells {
    start: usize,
    end: usize,
    record: StringRecord,
    width: usize,
}

impl Cells {
    fn iter(&self) -> impl Iterator<Item = &str> {
        self.record.iter().take(self.width).map(trimmed)
    }

    fn filled(&self) -> usize {
        self.iter().filter(|cell| !cell.is_empty()).count()
    }

    fn has_data(&self) -> bool {
        self.iter().any(|cell| numbers::is_number(cell) || dates::is_date(cell))
    }
}

/// A quote after a space opens no quoted cell in CSV, but it is meant to.
fn trimmed(cell: &str) -> &str {
    let is_plain = |byte: Option<u8>| byte.is_some_and(|byte| byte.is_ascii_graphic());
    if is_plain(cell.bytes().next()) && is_plain(cell.bytes().next_back()) {
        return cell;
    }
    let bare = cell.trim_matches(is_space);
    let quoted = || bare.strip_prefix('"')?.strip_suffix('"');
    cell.starts_with(is_space).then(quoted).flatten().unwrap_or(bare)
}

/// What `take` makes of each row that is not blank. They all pass through one buffer.
fn rows<T>(text: &str, separator: u8, mut take: impl FnMut(&Cells) -> T) -> impl Iterator<Item = T> {
    let mut reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut cells = Cells::default();
    std::iter::from_fn(move || {
        loop {
            let (from, record) = (reader.position().byte() as usize, &mut cells.record);
            reader.read_record(record).ok().filter(|&more| more)?;
            cells.width =
                (0..record.len()).rfind(|&at| !trimmed(&record[at]).is_empty()).map_or(0, |last| last + 1);
            if cells.width > 0 {
                cells.start = text.len() - text[from..].trim_start_matches(['\n', '\r']).len();
                cells.end = reader.position().byte() as usize;
                return Some(take(&cells));
            }
        }
    })
}

impl Table {
    pub fn of(text: &str) -> Self {
        let top = |separator| rows(text, separator, Cells::clone).take(TOP).collect::<Vec<_>>();
        let separator = SEPARATORS.into_iter().max_by_key(|&separator| fit(&top(separator))).unwrap_or(b',');
        let mut top = top(separator);
        top.retain(|row| !is_chatter(&text[row.start..row.end]) || row.width > 1);
        let width = top.iter().map(Cells::filled).max().unwrap_or(0);
        // A title or a note on the export is narrower than the data, and stands above it.
        let first_data = top.iter().position(|row| row.filled() * 3 > width * 2 && row.has_data());
        let above = &top[..first_data.unwrap_or(top.len())];
        let headings = above.iter().rev().filter(|row| row.filled() > 1 && !row.has_data());
        let heading = headings.max_by_key(|row| (row.iter().any(suggests_time), row.filled()));
        let heading = heading.or(above.first().filter(|row| width == 1 && !row.has_data()));
        let header: Vec<_> = heading.iter().flat_map(|row| row.iter()).map(String::from).collect();
        let body = heading.map(|row| row.end).or(first_data.map(|first| top[first].start)).unwrap_or(0);
        let columns =
            heading.map_or(top.iter().map(|row| row.width).max().unwrap_or(0), |row| row.record.len());
        let names = names(&header, columns.min(MAX_COLUMNS));
        let is_lossy = ["partitionID", "keySize"].iter().all(|name| header.iter().any(|known| known == name));
        Self { separator, body, header, names, is_lossy }
    }

    pub fn pieces<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (usize, Content)> + 'a {
        self.sorted(text, |cells| self.row(cells)).map(|(at, row)| (at, row.unwrap_or_else(|other| other)))
    }

    /// Shows the cells of the rows that are text, by their columns, and tells where each row starts.
    pub fn texts(&self, text: &str, mut see: impl FnMut(usize, &str)) -> impl Iterator<Item = usize> {
        let see_all = move |cells: &Cells| {
            let is_text = |column: usize, cell: &str| {
                !cell.is_empty()
                    && (!cell.starts_with(['{', '['])
                        || matches!(self.value(&self.names[column], cell), Value::Text(_)))
            };
            cells
                .iter()
                .enumerate()
                .filter(|&(column, cell)| is_text(column, cell))
                .for_each(|(column, cell)| see(column, cell));
        };
        self.sorted(text, see_all).map(|(at, _)| at)
    }

    /// What `take` makes of each sound row, or else what stands in its place.
    fn sorted<T>(
        &self,
        text: &str,
        mut take: impl FnMut(&Cells) -> T,
    ) -> impl Iterator<Item = (usize, Result<T, Content>)> {
        let mut is_first = true;
        let sort = move |cells: &Cells| {
            let raw = &text[cells.start..cells.end];
            let is_units = cells.start >= self.body
                && std::mem::take(&mut is_first)
                && !raw.contains(|c: char| c.is_ascii_digit());
            let is_header = || cells.iter().eq(self.header.iter().map(String::as_str));
            let is_last =
                || text[cells.end..].chars().all(|c| is_space(c) || c == '"' || c == self.separator.into());
            let is_total = || {
                cells.iter().any(|cell| TOTALS.contains(&squeezed(cell).as_str()))
                    && !cells.iter().any(dates::is_date)
                    && cells.filled() < self.names.len()
            };
            let is_aside = cells.start < self.body
                || is_units
                || is_header()
                || (cells.width == 1 && is_chatter(raw.trim()))
                || (is_last() && is_total());
            let row = match is_aside {
                true => Err(Content::Aside),
                false => self.check(cells, raw).map(|()| take(cells)).map_err(Content::Broken),
            };
            (self.header.is_empty() || cells.end != self.body).then_some((cells.start, row))
        };
        rows(text, self.separator, sort).flatten()
    }

    fn check(&self, cells: &Cells, raw: &str) -> Result<(), String> {
        let breaks_line = raw.trim_end().bytes().any(|byte| byte == b'\n' || byte == b'\r');
        if breaks_line && raw.matches('"').count() % 2 == 1 {
            return Err("a quote is opened and never closed".into());
        }
        let (given, known) = (cells.width, self.names.len());
        if given > known {
            return Err(match known {
                MAX_COLUMNS => format!("a table may have {MAX_COLUMNS} columns at most"),
                _ => format!(
                    "this row has {given} cells and the table {known} columns; a cell with a separator in it needs quotes"
                ),
            });
        }
        if cells.record.len() < self.header.len() {
            return Err(format!(
                "this row has {} cells and the table {} columns",
                cells.record.len(),
                self.header.len()
            ));
        }
        Ok(())
    }

    fn row(&self, cells: &Cells) -> Content {
        let cells = cells.iter().chain(std::iter::repeat(""));
        let named = self.names.iter().zip(cells).enumerate();
        let has_heading = |column: usize| {
            self.header.is_empty() || self.header.get(column).is_some_and(|heading| !heading.is_empty())
        };
        let kept = named.filter(|(column, (_, cell))| !cell.is_empty() || has_heading(*column));
        let mut row = Row::with_capacity(self.names.len());
        row.extend(kept.map(|(_, (name, cell))| (name.clone(), self.value(name, cell))));
        Content::Row(row)
    }

    /// Numbers are read later, since they take the whole column to tell.
    fn value(&self, name: &str, cell: &str) -> Value {
        match cell {
            "" => Value::Null,
            _ if name == "key" || !cell.starts_with(['{', '[']) => cell.into(),
            _ if self.is_lossy => payload(&cell.replace(';', ",")),
            _ => payload(cell),
        }
    }
}

/// How many rows have the commonest number of cells, and that number.
fn fit(top: &[Cells]) -> (usize, usize) {
    let widths = || top.iter().map(|row| row.record.len()).filter(|&width| width > 1);
    widths().map(|width| (widths().filter(|&other| other == width).count(), width)).max().unwrap_or_default()
}

/// `CM` and `Cm` become `cm`, while `userId` stays. A heading that is missing or repeated gets a number.
fn names(header: &[String], columns: usize) -> Vec<Rc<str>> {
    let mut taken = FxHashSet::default();
    let name = |column: usize| {
        let heading = header.get(column).map_or("", String::as_str);
        let is_camel =
            heading.chars().zip(heading.chars().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase());
        let name = if is_camel { heading.into() } else { heading.to_lowercase() };
        match taken.insert(name.clone()) {
            _ if name.is_empty() => format!("column{}", column + 1).into(),
            true => name.into(),
            false => format!("{name}{}", column + 1).into(),
        }
    };
    (0..columns).map(name).collect()
}
