//! Why an import stops, and what it has to say if it does not.

use std::cell::RefCell;
use std::fmt::Display;

use tideline_model::{ImportRemark, ImportSetting};

#[derive(Debug)]
pub struct Fault {
    message: String,
    /// The byte at which its row starts.
    at: Option<usize>,
    pub settings: Vec<ImportSetting>,
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), at: None, settings: Vec::new() }
    }

    pub fn at(self, at: usize) -> Self {
        Self { at: Some(at), ..self }
    }

    /// Names the settings that settle it.
    pub fn see(self, settings: &[ImportSetting]) -> Self {
        Self { settings: settings.into(), ..self }
    }

    pub fn remark(self, text: &str) -> ImportRemark {
        let place = self.at.map(|at| format!("line {}: ", line_number(text, at))).unwrap_or_default();
        ImportRemark { message: place + &self.message, settings: self.settings }
    }
}

/// One note of each kind, however many rows it is true of.
#[derive(Default)]
pub struct Notes(RefCell<Vec<Note>>);

struct Note {
    message: String,
    settings: Vec<ImportSetting>,
    /// Where the first few rows start, and how many there are.
    places: Vec<usize>,
    rows: usize,
}

impl Notes {
    const PLACES: usize = 5;

    pub fn whole(&self, message: &str, settings: &[ImportSetting]) {
        self.add(None, message, settings);
    }

    pub fn row(&self, at: usize, message: &str) {
        self.add(Some(at), message, &[]);
    }

    fn add(&self, at: Option<usize>, message: &str, settings: &[ImportSetting]) {
        let mut notes = self.0.borrow_mut();
        let index = notes.iter().position(|note| note.message == message).unwrap_or_else(|| {
            notes.push(Note {
                message: message.into(),
                settings: settings.into(),
                places: Vec::new(),
                rows: 0,
            });
            notes.len() - 1
        });
        let note = &mut notes[index];
        if let Some(at) = at.filter(|at| note.places.last() != Some(at)) {
            note.places.extend((note.rows < Self::PLACES).then_some(at));
            note.rows += 1;
        }
    }

    pub fn remarks(self, text: &str) -> Vec<ImportRemark> {
        let remark = |Note { mut message, settings, places, rows }| {
            if let Some(&first) = places.first() {
                let lines: Vec<_> = places.iter().map(|&at| line_number(text, at).to_string()).collect();
                let more = if rows > places.len() {
                    format!(" and {} more", rows - places.len())
                } else {
                    String::new()
                };
                let noun = if rows == 1 { "line" } else { "lines" };
                let excerpt = quoted(line_of(&text[first..]).trim());
                message = format!("{noun} {}{more} ({excerpt}): {message}", lines.join(", "));
            }
            ImportRemark { message, settings }
        };
        self.0.into_inner().into_iter().map(remark).collect()
    }
}

/// A piece of the dump within a message: short, and unable to steer a terminal.
pub fn quoted(piece: impl Display) -> String {
    const LONGEST: usize = 60;
    let piece = piece.to_string();
    let mut letters =
        piece.chars().filter(|&c| c != '\u{feff}').map(|c| if c.is_control() { ' ' } else { c });
    let shown: String = letters.by_ref().take(LONGEST).collect();
    format!("`{shown}{}`", if letters.next().is_some() { "…" } else { "" })
}

fn line_number(text: &str, at: usize) -> usize {
    let before = &text[..at];
    1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count()
}

/// Up to the end of the first line.
pub fn line_of(text: &str) -> &str {
    text.split(['\n', '\r']).next().unwrap_or(text)
}
