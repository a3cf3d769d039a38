//! Where the text comes from and where it goes: lessons, drafts and links.

use tideline_exchange::link::{self, LinkError};
use tideline_model::Selection;
use tideline_protocol::{Reply, decode};
use wasm_bindgen::prelude::*;

use super::App;
use crate::action::{Action, Taken};
use crate::drafts::{Saved, Work};
use crate::guide::Guide;
use crate::host::window;
use crate::panels::Sharing;
use crate::state::Notice;
use crate::{FIRST_LESSON, drafts};

impl App {
    pub(super) fn open_first(&mut self) {
        let is_embed = self.state.embedding.is_some();
        let own = if is_embed {
            None
        } else {
            self.host.packed_text().as_deref().map(Work::new).or_else(|| self.drafts.restore())
        };
        if !self.open_link() && !is_embed {
            self.resume(own.unwrap_or_else(|| Work::new(FIRST_LESSON)));
        }
        let opening = self.host.opening().filter(|_| self.state.text == FIRST_LESSON);
        for reply in opening.and_then(|bytes| decode::<Vec<Reply>>(&bytes)).unwrap_or_default() {
            self.hear(reply);
        }
    }

    /// Says whether the address held a scenario.
    pub(super) fn open_link(&mut self) -> bool {
        match link::decode(&window().location().hash().unwrap_or_default()) {
            Ok(text) if self.state.embedding.is_some() => self.open(&text),
            Ok(text) => {
                self.open(&text);
                let kept = self
                    .drafts
                    .set_aside()
                    .or_else(|| drafts::list().into_iter().next().map(|draft| draft.key));
                self.state.notice = kept.map(Notice::DraftKept);
                return true;
            }
            Err(LinkError::NoScenario) => {}
            Err(error) => self.state.notice = Some(Notice::BadLink(error)),
        }
        false
    }

    pub(super) fn open_gallery(&mut self) {
        self.state.drafts = drafts::list();
        if self.state.lessons.is_empty() {
            let send = self.send.clone();
            self.host.fetch_lessons(&Closure::once_into_js(move |lessons| {
                send.emit(Action::ListLessons(lessons))
            }));
        }
    }

    pub(super) fn open_lesson(&mut self, index: usize) {
        let lesson = Work::new(&self.state.lessons[index].text());
        self.turn_to(&lesson, None);
        self.resume(lesson);
    }

    pub(super) fn open_draft(&mut self, key: &str) {
        if let Some(draft) = drafts::read(key) {
            self.turn_to(&draft.work, Some(key));
            self.resume(draft.work);
        }
    }

    /// Unlike a lesson, what was dropped is nowhere else to be had, so it is a draft at once.
    pub(super) fn take(&mut self, scenario: Option<Taken>, files: Vec<u32>) {
        if let Some(Taken::Saved(text) | Taken::Imported(text)) = &scenario {
            self.turn_to(&Work::new(text), None);
            self.begin(text);
        }
        self.state.inbox.attach(files);
        if matches!(scenario, Some(Taken::Imported(_))) || !self.host.attachments().ids().is_empty() {
            self.share_sparingly();
        }
        self.save_draft();
        self.run();
    }

    /// Real records lose what they can when they are shared, unless the user asks otherwise.
    fn share_sparingly(&mut self) {
        self.state.sharing.redaction.fields = true;
    }

    pub(super) fn delete_draft(&mut self, key: &str) {
        let had_attachments = drafts::read(key).is_some_and(|draft| !draft.work.attachments.is_empty());
        drafts::delete(key);
        if had_attachments {
            self.keep_attachments();
        }
        self.state.drafts.retain(|draft| draft.key != key);
    }

    pub(super) fn write(&mut self, text: String, cursor: Option<u32>) -> bool {
        self.state.text = text;
        if let Some(cursor) = cursor {
            self.state.focus.selected = Some(Selection::Text(cursor));
            self.basis = None;
        }
        self.is_new = false;
        self.run();
        // A reader's experiments in a course page are not drafts.
        if self.state.embedding.is_some() {
            return false;
        }
        self.save_draft()
    }

    /// Says whether the page has something else to say about that than before.
    fn save_draft(&mut self) -> bool {
        leave_link();
        let work = Work { text: self.state.text.clone(), attachments: self.host.attachments().ids() };
        let saved = self.drafts.save(&work);
        if saved == Saved::WithOtherAttachments {
            self.keep_attachments();
        }
        std::mem::replace(&mut self.state.unsaved, saved == Saved::Not) != (saved == Saved::Not)
    }

    /// The drafts are asked at the last moment, since another tab may just have added one.
    fn keep_attachments(&self) {
        let (wanted, send) =
            (Closure::<dyn Fn() -> Vec<String>>::new(drafts::attachments), self.send.clone());
        let done = Closure::once_into_js(move |is_kept| send.emit(Action::Kept(is_kept)));
        self.host.attachments().keep(&wanted.into_js_value(), &done);
    }

    pub(super) fn copy(&self, text: &str) {
        let send = self.send.clone();
        self.host.copy(text, &Closure::once_into_js(move || send.emit(Action::Copied)));
    }

    fn turn_to(&mut self, work: &Work, draft: Option<&str>) {
        leave_link();
        self.drafts.turn_to(work, draft);
        self.state.notice = None;
    }

    /// Opens the user's own work. Nothing else gets at stored attachments.
    fn resume(&mut self, Work { text, attachments }: Work) {
        self.begin(&text);
        if !attachments.is_empty() {
            self.is_restoring = true;
            self.share_sparingly();
            let send = self.send.clone();
            self.host
                .attachments()
                .restore(attachments, &Closure::once_into_js(move || send.emit(Action::Restored)));
        }
        self.run();
    }

    pub(super) fn open(&mut self, text: &str) {
        self.resume(Work::new(text));
    }

    fn begin(&mut self, text: &str) {
        // The editor knows only one line ending, and its places must agree with the parser's.
        self.state.text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        self.state.focus = self.fresh_focus();
        self.state.study = None;
        self.state.sharing = Sharing::default();
        // The text may be a stranger's, and must not get at what was attached to another.
        if self.host.attachments().clear() {
            self.restart();
        }
        (self.is_restoring, self.state.unkept) = (false, false);
        self.state.player.pause();
        self.state.guide = Guide::default();
        (self.basis, self.is_new, self.must_fold) = (None, true, true);
        self.editor.open(&self.state.text);
    }
}

/// The page's address without a fragment.
fn address() -> String {
    let whole = window().location().href().unwrap_or_default();
    whole.split('#').next().unwrap_or_default().into()
}

/// Takes a link out of the address once the text is another, so that a reload does not go back to it.
fn leave_link() {
    if window().location().hash().is_ok_and(|hash| !hash.is_empty()) {
        // A sandboxed frame may refuse.
        window()
            .history()
            .and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(&address())))
            .ok();
    }
}
