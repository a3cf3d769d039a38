//! Keeps what was typed. Each tab writes a draft of its own, which starts at its first edit, so neither another
//! tab nor an opened link or example ever replaces one.

use js_sys::{Date, Math};
use web_sys::Storage;

use crate::host::window;

/// In local storage, before a draft's name. The value is its work, headed by the time of saving.
const DRAFT: &str = "tideline.draft.";
/// In session storage, which belongs to the tab: its work, headed by its draft's key, if any.
const TAB: &str = "tideline.tab";

#[derive(Clone, Default, PartialEq)]
pub struct Work {
    pub text: String,
    /// The ids under which `web/src/attachments.ts` stores them.
    pub attachments: Vec<String>,
}

impl Work {
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), attachments: Vec::new() }
    }

    /// The head and the ids on a line, and then the text.
    fn pack(&self, head: &str) -> String {
        self.attachments.iter().fold(head.to_owned(), |line, id| line + " " + id) + "\n" + &self.text
    }

    fn unpack(packed: &str) -> Option<(&str, Self)> {
        let (line, text) = packed.split_once('\n')?;
        let mut words = line.split(' ');
        Some((words.next()?, Self { text: text.into(), attachments: words.map(String::from).collect() }))
    }
}

pub struct Draft {
    pub key: String,
    pub saved: f64,
    pub work: Work,
}

#[derive(Default)]
pub struct Drafts {
    /// The key that this tab writes to, and what it expects there.
    own: Option<(String, Work)>,
}

#[derive(PartialEq)]
pub enum Saved {
    Not,
    /// The draft had these attachments already.
    Text,
    /// It has others than before, which are yet to be stored or deleted.
    WithOtherAttachments,
}

impl Drafts {
    /// The work of this tab before it was reloaded, or else the newest draft.
    pub fn restore(&mut self) -> Option<Work> {
        let remembered = session().and_then(|session| session.get_item(TAB).ok()?);
        let Some((key, work)) = remembered.as_deref().and_then(Work::unpack) else {
            return list().into_iter().next().map(|draft| draft.work);
        };
        self.own = Some((key.into(), work.clone())).filter(|_| !key.is_empty());
        Some(work)
    }

    /// Turns to work that is not a draft yet, or to the draft that is kept under `key`.
    pub fn turn_to(&mut self, work: &Work, key: Option<&str>) {
        self.own = key.map(|key| (key.into(), work.clone()));
        remember(&work.pack(key.unwrap_or_default()));
    }

    /// Stops writing to the tab's draft, and gives its key. A reload without an edit still comes back to it.
    pub fn set_aside(&mut self) -> Option<String> {
        self.own.take().map(|(key, _)| key)
    }

    pub fn save(&mut self, work: &Work) -> Saved {
        // A duplicated tab inherits the key. Whichever finds another's work there moves to a new one.
        let untouched =
            self.own.take().filter(|(key, expected)| read(key).is_some_and(|kept| kept.work == *expected));
        let (key, before) = untouched
            .unwrap_or_else(|| (format!("{DRAFT}{}", (Math::random() * 1e15) as u64), Work::default()));
        let packed = work.pack(&(Date::now() as u64).to_string());
        self.turn_to(work, Some(&key));
        match local().map(|local| local.set_item(&key, &packed)) {
            Some(Ok(())) if before.attachments == work.attachments => Saved::Text,
            Some(Ok(())) => Saved::WithOtherAttachments,
            _ => Saved::Not,
        }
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

/// The ids that any draft has.
pub fn attachments() -> Vec<String> {
    list().into_iter().flat_map(|draft| draft.work.attachments).collect()
}

pub fn read(key: &str) -> Option<Draft> {
    let value = local()?.get_item(key).ok()??;
    let (saved, work) = Work::unpack(&value)?;
    Some(Draft { key: key.into(), saved: saved.parse::<u64>().ok()? as f64, work })
}

pub fn delete(key: &str) {
    local().map(|local| local.remove_item(key));
}

fn remember(packed: &str) {
    // An older text would hide the newer draft after a reload.
    if let Some(session) = session().filter(|session| session.set_item(TAB, packed).is_err()) {
        session.remove_item(TAB).ok();
    }
}

fn local() -> Option<Storage> {
    window().local_storage().ok()?
}

fn session() -> Option<Storage> {
    window().session_storage().ok()?
}
