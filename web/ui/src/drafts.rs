//! Keeps what was typed. Each tab writes a draft of its own, which starts at its first edit, so neither another
//! tab nor an opened link or example ever replaces one.

use js_sys::{Date, Math};
use web_sys::Storage;

use crate::host::window;

/// In local storage, before a draft's name. The value is the time of saving, a line break and the text.
const DRAFT: &str = "tideline.draft.";
/// In session storage, which belongs to the tab: its draft's key, if any, a line break and its text.
const TAB: &str = "tideline.tab";

pub struct Draft {
    pub key: String,
    pub saved: f64,
    pub text: String,
}

#[derive(Default)]
pub struct Drafts {
    /// The key that this tab writes to, and the text that it expects there.
    own: Option<(String, String)>,
}

impl Drafts {
    /// The text of this tab before it was reloaded, or else the newest draft.
    pub fn restore(&mut self) -> Option<String> {
        let remembered = session().and_then(|session| session.get_item(TAB).ok()?);
        let Some((key, text)) = remembered.as_ref().and_then(|tab| tab.split_once('\n')) else {
            return list().into_iter().next().map(|draft| draft.text);
        };
        self.own = Some((key.into(), text.into())).filter(|_| !key.is_empty());
        Some(text.into())
    }

    /// Turns to a text that is not a draft yet, or to the draft that is kept under `key`.
    pub fn turn_to(&mut self, text: &str, key: Option<&str>) {
        self.own = key.map(|key| (key.into(), text.into()));
        remember(key.unwrap_or_default(), text);
    }

    /// Stops writing to the tab's draft, and gives its key. A reload without an edit still comes back to it.
    pub fn set_aside(&mut self) -> Option<String> {
        self.own.take().map(|(key, _)| key)
    }

    /// Says whether the text was stored.
    pub fn save(&mut self, text: &str) -> bool {
        // A duplicated tab inherits the key. Whichever finds another's text there moves to a new one.
        let untouched =
            self.own.take().filter(|(key, expected)| read(key).is_some_and(|kept| kept.text == *expected));
        let key =
            untouched.map_or_else(|| format!("{DRAFT}{}", (Math::random() * 1e15) as u64), |(key, _)| key);
        let stored = local()
            .is_some_and(|local| local.set_item(&key, &format!("{}\n{text}", Date::now() as u64)).is_ok());
        self.turn_to(text, Some(&key));
        stored
    }
}

/// The newest first.
pub fn list() -> Vec<Draft> {
    let Some(local) = local() else { return Vec::new() };
    let keys = (0..local.length().unwrap_or(0)).filter_map(|index| local.key(index).ok()?);
    let mut drafts: Vec<Draft> =
        keys.filter(|key| key.starts_with(DRAFT)).filter_map(|key| read(&key)).collect();
    drafts.sort_unstable_by(|a, b| b.saved.total_cmp(&a.saved));
    drafts
}

pub fn read(key: &str) -> Option<Draft> {
    let value = local()?.get_item(key).ok()??;
    let (saved, text) = value.split_once('\n')?;
    Some(Draft { key: key.into(), saved: saved.parse::<u64>().ok()? as f64, text: text.into() })
}

pub fn delete(key: &str) {
    local().map(|local| local.remove_item(key));
}

fn remember(key: &str, text: &str) {
    // An older text would hide the newer draft after a reload.
    if let Some(session) =
        session().filter(|session| session.set_item(TAB, &format!("{key}\n{text}")).is_err())
    {
        session.remove_item(TAB).ok();
    }
}

fn local() -> Option<Storage> {
    window().local_storage().ok()?
}

fn session() -> Option<Storage> {
    window().session_storage().ok()?
}
