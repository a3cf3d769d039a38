//! The numbers in a table's cells, however a spreadsheet has spelt them.

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tideline_expr::Value;
use tideline_model::ImportSetting::Decimal;

use super::fields::{Field, Row};
use super::layout::Table;
use super::remarks::{Fault, Notes, quoted};
use super::{Dump, SURVEYED};

/// What stands in a cell for a number that is missing.
const BLANKS: [&str; 8] = ["null", "none", "nan", "na", "n/a", "-", "–", "\\n"];

/// A cell that may be a number, without its sign, currency and spaces.
struct Spelling<'a> {
    is_negative: bool,
    digits: Cow<'a, str>,
}

impl<'a> Spelling<'a> {
    fn of(cell: &'a str) -> Option<Self> {
        const MINUS: [char; 2] = ['-', '−'];
        const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₪', '₺', '₽', ' '];
        if cell.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.' || byte == b',') {
            return Some(Self { is_negative: false, digits: cell.into() });
        }
        // Most text is told at once.
        if cell.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return None;
        }
        let cell = cell.trim_matches(CURRENCIES);
        let bracketed = || cell.strip_prefix('(')?.strip_suffix(')');
        let negated = cell.strip_prefix(MINUS).or_else(|| cell.strip_suffix(MINUS)).or_else(bracketed);
        let unsigned = negated.unwrap_or(cell).trim_matches(CURRENCIES);
        let plain = |c: char| match c {
            '０'..='９' => char::from_digit(c as u32 - '０' as u32, 10),
            '．' => Some('.'),
            ' ' | '\u{a0}' | '\u{202f}' | '\'' | '’' => Some(' '),
            '0'..='9' | '.' | ',' | 'e' | 'E' | '+' | '-' => Some(c),
            _ => None,
        };
        let mut digits = String::with_capacity(unsigned.len());
        unsigned.chars().try_for_each(|c| plain(c).map(|c| digits.push(c)))?;
        Some(Self { is_negative: negated.is_some(), digits: digits.into() })
    }

    /// Its value if `mark` is the decimal mark, and any other mark groups thousands.
    fn with(&self, mark: u8) -> Option<Value> {
        let is_digits = |part: &[u8]| part.iter().all(u8::is_ascii_digit);
        let digits = self.digits.as_bytes();
        let end = digits.iter().position(|byte| byte.eq_ignore_ascii_case(&b'e')).unwrap_or(digits.len());
        let point = digits[..end].iter().position(|&byte| byte == mark).unwrap_or(end);
        let (whole, fraction) = (&digits[..point], &digits[end.min(point + 1)..end]);
        let mut groups = whole.split(|byte| matches!(byte, b',' | b'.' | b' '));
        let first = groups.next()?;
        let is_grouped = first.len() < whole.len();
        let is_sound = is_digits(first)
            && is_digits(fraction)
            && (first.len() + fraction.len() > 0)
            // `007` is a name.
            && (!first.starts_with(b"0") || whole == b"0")
            && (!is_grouped || ((1..=3).contains(&first.len()) && groups.all(|group| group.len() == 3 && is_digits(group))));
        if !is_sound {
            return None;
        }
        if !self.is_negative && !is_grouped && (point == end || (mark == b'.' && !fraction.is_empty())) {
            return Value::number(&self.digits);
        }
        let mut plain = String::with_capacity(digits.len() + 1);
        plain.extend(self.is_negative.then_some('-'));
        plain.extend(self.digits[..point].chars().filter(char::is_ascii_digit));
        plain.extend((!fraction.is_empty()).then_some('.'));
        Value::number(&(plain + &self.digits[end - fraction.len()..]))
    }

    /// With a decimal point, and with a decimal comma.
    fn readings(&self) -> [Option<Value>; 2] {
        let with_point = self.with(b'.');
        let has_mark = self.digits.bytes().any(|byte| byte == b'.' || byte == b',');
        let with_comma = if has_mark { self.with(b',') } else { with_point.clone() };
        [with_point, with_comma]
    }
}

fn readings(cell: &str) -> [Option<Value>; 2] {
    Spelling::of(cell).map_or([None, None], |spelling| spelling.readings())
}

pub fn is_number(cell: &str) -> bool {
    readings(cell).iter().any(Option::is_some)
}

fn is_blank(cell: &str) -> bool {
    let is_spreadsheet_error = cell.starts_with('#') && (cell.ends_with(['!', '?']) || cell == "#N/A");
    is_spreadsheet_error || BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(cell))
}

fn truth(cell: &str) -> Option<bool> {
    [true, false].into_iter().find(|&truth| cell.eq_ignore_ascii_case(if truth { "true" } else { "false" }))
}

/// What the cells of a column have shown themselves to be.
#[derive(Default)]
struct Column {
    numbers: usize,
    truths: usize,
    others: usize,
    /// It has digits with a leading zero, so it holds codes.
    has_codes: bool,
    /// Whether a cell could only be read with a decimal point, or only with a decimal comma.
    marks: [bool; 2],
}

impl Column {
    fn see(&mut self, cell: &str) {
        match readings(cell) {
            [None, None] if is_blank(cell) => {}
            [None, None] if truth(cell).is_some() => self.truths += 1,
            [None, None] => {
                self.others += 1;
                self.has_codes |= cell.starts_with('0') && cell.bytes().all(|byte| byte.is_ascii_digit());
            }
            [point, comma] => {
                self.numbers += 1;
                self.marks = [self.marks[0] || comma.is_none(), self.marks[1] || point.is_none()];
            }
        }
    }

    fn is_numeric(&self) -> bool {
        self.numbers >= self.others.max(1) && !self.has_codes
    }
}

pub struct Numbers {
    columns: FxHashMap<Rc<str>, Column>,
    /// Whether the decimal mark is a comma: by the setting, and by all numeric columns together.
    given: Option<bool>,
    shown: Option<bool>,
    /// A file with semicolons is likely from where `1.234` is over a thousand.
    has_semicolons: bool,
}

impl Numbers {
    /// Looks at every cell but the key's, which stays text.
    pub fn survey(dump: &Dump, table: &Table, key: Option<&Field>) -> Self {
        let column = |name: &Rc<str>| (!key.is_some_and(|key| key.is(name))).then(Column::default);
        let mut columns: Vec<_> = table.names.iter().map(column).collect();
        let see = |column: usize, cell: &str| columns[column].iter_mut().for_each(|column| column.see(cell));
        table.texts(dump.text, see).for_each(dump.pass(0.0..SURVEYED));
        let named =
            table.names.iter().zip(columns).filter_map(|(name, column)| Some((name.clone(), column?)));
        let columns: FxHashMap<_, _> = named.collect();
        let numeric = || columns.values().filter(|column| column.is_numeric());
        let shown = is_comma([0, 1].map(|mark| numeric().any(|column| column.marks[mark])));
        let given = dump.settings.get(Decimal).map(|mark| mark == "comma");
        Self { given, shown, has_semicolons: table.separator == b';', columns }
    }

    pub fn read(&self, row: &mut Row, at: usize, notes: &Notes) -> Result<(), Fault> {
        for (name, value) in row {
            let (Value::Text(cell), Some(column)) = (&*value, self.columns.get(name)) else { continue };
            if column.is_numeric() {
                *value = self.number(cell, column, at, notes)?;
            } else if let Some(truth) = truth(cell).filter(|_| column.truths > column.others) {
                *value = truth.into();
            }
        }
        Ok(())
    }

    fn number(&self, cell: &str, column: &Column, at: usize, notes: &Notes) -> Result<Value, Fault> {
        match readings(cell) {
            [Some(point), Some(comma)] if point != comma => {
                let usual = (!self.has_semicolons && !cell.contains(',')).then_some(false);
                match self.given.or(is_comma(column.marks)).or(self.shown).or(usual) {
                    Some(is_comma) => Ok(if is_comma { comma } else { point }),
                    None => {
                        Err(Fault::new(format!("{} may be {point} or {comma}", quoted(cell))).see(&[Decimal]))
                    }
                }
            }
            [Some(number), _] | [_, Some(number)] => Ok(number),
            _ if is_blank(cell) => {
                notes.row(at, "a cell that stands for a missing number is read as null");
                Ok(Value::Null)
            }
            _ => {
                notes.row(at, "a cell in a column of numbers is not a number, and is kept as text");
                Ok(cell.into())
            }
        }
    }
}

fn is_comma([point, comma]: [bool; 2]) -> Option<bool> {
    (point != comma).then_some(comma)
}
