//! The wording of every sentence, kept apart from the code so that it can be translated.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};

pub struct Catalogue(BTreeMap<&'static str, &'static str>);

/// What goes between the braces of a message, by name.
pub type Filling<'a> = [(&'a str, &'a dyn Display)];

/// `say!(catalogue, "name", key, time = …)` fills in a message, as `format!` would.
#[macro_export]
macro_rules! say {
    (@value $slot:ident) => { $slot };
    (@value $slot:ident, $value:expr) => { $value };
    ($catalogue:expr, $name:expr $(, $slot:ident $(= $value:expr)?)* $(,)?) => {
        $catalogue.say($name, &[$((stringify!($slot), &$crate::say!(@value $slot $(, $value)?))),*])
    };
}

impl Catalogue {
    pub fn english() -> Self {
        let lines = include_str!("../messages/en.txt").lines().filter(|line| !line.starts_with('#'));
        Self(lines.filter_map(|line| line.split_once(" = ")).collect())
    }

    /// What is filled in is never read as part of the message, so users' text may hold braces.
    pub fn say(&self, name: &str, filling: &Filling) -> String {
        debug_assert!(self.0.contains_key(name), "there is no message `{name}`");
        let mut pieces = self.0.get(name).unwrap_or(&name).split('{');
        let mut text = String::from(pieces.next().unwrap_or_default());
        for (slot, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
            let value = filling.iter().find(|(name, _)| *name == slot).map(|(_, value)| value);
            debug_assert!(value.is_some(), "`{name}` was given no `{slot}`");
            let _ = write!(text, "{}{rest}", value.unwrap_or(&(&"" as &dyn Display)));
        }
        text
    }
}
