//! Turns a dump of records into a scenario.
//!
//! A `Layout` cuts the text into rows of named fields. `Roles` says which field is what, a `Reader` makes a
//! record of each row, `order` finds when they arrived, and `script` writes them down.

mod dates;
mod fields;
mod layout;
mod numbers;
mod order;
mod reader;
mod remarks;
mod roles;
mod script;
mod starter;
mod times;

use std::ops::Range;

use tideline_model::ImportSetting::BadRows;
use tideline_model::{ImportRemark, ImportSetting, ImportSettings, MAX_DUMP_BYTES, Preview};

use self::fields::{Field, Row};
use self::layout::{Content, Layout};
use self::reader::Reader;
use self::remarks::{Fault, Notes};
use self::roles::Roles;
pub use self::script::Script;

/// How many rows the defaults are worked out from.
const SAMPLE: usize = 1000;
/// How much of the start of a long dump gives a first look at it, in bytes.
const GLIMPSE: usize = 1 << 18;
/// How much of the work is done once a table's columns are known, and once the rows are read.
const SURVEYED: f32 = 0.25;
const READ: f32 = 0.95;

/// The preview is there in either case, so that a refusal can be settled from it.
pub struct Import {
    pub preview: Preview,
    pub outcome: Result<Script, ImportRemark>,
}

/// `progress` is told now and then how much of the work is done, from 0 to 1.
pub fn import(text: &str, settings: &ImportSettings, progress: &dyn Fn(f32)) -> Import {
    let mut preview = Preview { chosen: settings.clone(), ..Preview::default() };
    let notes = Notes::default();
    let outcome = convert(text, settings, progress, &notes, &mut preview);
    preview.notes = notes.remarks(text);
    Import { preview, outcome: outcome.map_err(|fault| fault.remark(text)) }
}

/// A preview of the start of a long dump, to be shown while all of it is read. The rest may yet change it.
pub fn glimpse(text: &str, settings: &ImportSettings) -> Option<Preview> {
    let start = text.get(..text.floor_char_boundary(GLIMPSE)).filter(|_| text.len() > 4 * GLIMPSE)?;
    // The cut may fall within a row.
    let mut lenient = settings.clone();
    lenient.set(BadRows, "skip");
    let Import { mut preview, outcome } = import(start, &lenient, &|_| {});
    preview.chosen.set(BadRows, "");
    preview.notes.clear();
    outcome.is_ok().then_some(preview)
}

fn convert(
    text: &str,
    settings: &ImportSettings,
    progress: &dyn Fn(f32),
    notes: &Notes,
    preview: &mut Preview,
) -> Result<Script, Fault> {
    check(text, settings)?;
    let dump = Dump { text, layout: Layout::of(text), settings, progress };
    preview.format = dump.layout.name().into();
    let sample = dump.sample()?;
    let fields = Field::all_in(&sample);
    preview.fields = fields.iter().map(Field::name).collect();
    let roles = Roles::cast(&dump, &fields, &sample, notes)?;
    roles.describe(&mut preview.chosen);
    let reader = Reader::new(&dump, &roles, sample, notes)?;
    reader.describe(&mut preview.chosen);
    let mut records = reader.read()?;
    order::arrange(&mut records, &roles, notes)?;
    Script::new(records, settings, notes, preview)
}

fn check(text: &str, settings: &ImportSettings) -> Result<(), Fault> {
    if text.len() > MAX_DUMP_BYTES {
        return Err(Fault::new(format!("a dump may be {} MiB long at most", MAX_DUMP_BYTES >> 20)));
    }
    let start = &text.as_bytes()[..text.len().min(200)];
    if start.starts_with(b"PK\x03\x04") || start.starts_with("\x1f\u{fffd}".as_bytes()) {
        return Err(Fault::new("this is a workbook or an archive: save it as CSV, or unpack it"));
    }
    if start.iter().filter(|&&byte| byte == 0).count() * 3 > start.len() {
        return Err(Fault::new("this is not UTF-8 text: save it as UTF-8"));
    }
    for setting in ImportSetting::ALL {
        let choices = setting.choices();
        if let Some(given) = settings.get(setting)
            && choices.open.is_empty()
            && !choices.words.contains(&given)
        {
            return Err(
                Fault::new(format!("`{given}` is not a choice for the {}", setting.word())).see(&[setting])
            );
        }
    }
    Ok(())
}

struct Dump<'a> {
    text: &'a str,
    layout: Layout,
    settings: &'a ImportSettings,
    progress: &'a dyn Fn(f32),
}

impl Dump<'_> {
    /// Each comes with the byte that it starts at.
    fn pieces(&self) -> impl Iterator<Item = (usize, Content)> {
        self.layout.pieces(self.text)
    }

    /// To be told of each byte reached in a pass over the text, which is this part of the work.
    fn pass(&self, part: Range<f32>) -> impl FnMut(usize) {
        let mut told = 0;
        move |at| {
            if at >> 20 > told {
                told = at >> 20;
                (self.progress)(part.start + (part.end - part.start) * at as f32 / self.text.len() as f32);
            }
        }
    }

    fn rows(&self) -> impl Iterator<Item = Row> {
        self.pieces()
            .filter_map(|(_, content)| if let Content::Row(row) = content { Some(row) } else { None })
    }

    fn sample(&self) -> Result<Vec<Row>, Fault> {
        let sample: Vec<_> = self.rows().take(SAMPLE).collect();
        if !sample.is_empty() {
            return Ok(sample);
        }
        let broken = |(at, content)| {
            if let Content::Broken(cause) = content { Some(Fault::new(cause).at(at)) } else { None }
        };
        Err(self.pieces().find_map(broken).unwrap_or_else(|| {
            Fault::new(if self.text.trim().is_empty() {
                "the dump is empty"
            } else {
                "the dump has no records"
            })
        }))
    }

    fn skips(&self, fault: &Fault) -> bool {
        self.settings.get(BadRows) == Some("skip") && fault.settings.contains(&BadRows)
    }
}
