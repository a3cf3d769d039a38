//! The numbers in a table's cells, however a spreadsheet has spelt them.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tideline_expr::Value;
use tideline_model::ImportSetting::Decimal;

use super::fields::{Field, Row};
use super::remarks::{Fault, Notes, quoted};

/// What stands in a cell for a number that is missing.
const BLANKS: [&str; 8] = ["null", "none", "nan", "na", "n/a", "-", "–", "\\n"];

/// A cell that may be a number, without its sign, currency and spaces.
struct Spelling {
    is_negative: bool,
    digits: String,
}

impl Spelling {
    fn of(cell: &str) -> Option<Self> {
        const MINUS: [char; 2] = ['-', '−'];
        const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₪', '₺', '₽', ' '];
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
        let digits = unsigned.chars().map(plain).collect::<Option<String>>()?;
        Some(Self { is_negative: negated.is_some(), digits })
    }

    /// Its value if `mark` is the decimal mark, and any other mark groups thousands.
    fn with(&self, mark: char) -> Option<Value> {
        let (mantissa, exponent) =
            self.digits.split_at(self.digits.find(['e', 'E']).unwrap_or(self.digits.len()));
        let (whole, fraction) = mantissa.split_once(mark).unwrap_or((mantissa, ""));
        let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        let mut groups = whole.split([',', '.', ' ']);
        let first = groups.next()?;
        let is_grouped = first.len() < whole.len();
        let is_sound = is_digits(first)
            && is_digits(fraction)
            && (first.len() + fraction.len() > 0)
            // `007` is a name.
            && (!first.starts_with('0') || whole == "0")
            && (!is_grouped || ((1..=3).contains(&first.len()) && groups.all(|group| group.len() == 3 && is_digits(group))));
        let mut plain = String::from(if self.is_negative { "-" } else { "" });
        plain.extend(is_sound.then_some(whole)?.chars().filter(char::is_ascii_digit));
        if !fraction.is_empty() {
            plain.extend([".", fraction]);
        }
        Value::number(&(plain + exponent))
    }

    /// With a decimal point, and with a decimal comma.
    fn readings(&self) -> [Option<Value>; 2] {
        let with_point = self.with('.');
        let with_comma = if self.digits.contains(['.', ',']) { self.with(',') } else { with_point.clone() };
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
    pub fn survey(
        rows: impl Iterator<Item = Row>,
        key: Option<&Field>,
        separator: u8,
        mark: Option<&str>,
    ) -> Self {
        let mut columns = FxHashMap::<_, Column>::default();
        for (name, value) in rows.flatten() {
            if let Value::Text(cell) = value
                && !key.is_some_and(|key| key.is(&name))
            {
                columns.entry(name).or_default().see(&cell);
            }
        }
        let numeric = || columns.values().filter(|column| column.is_numeric());
        let shown = is_comma([0, 1].map(|mark| numeric().any(|column| column.marks[mark])));
        Self { given: mark.map(|mark| mark == "comma"), shown, has_semicolons: separator == b';', columns }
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
