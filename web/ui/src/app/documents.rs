//! Where the text comes from and where it goes: examples, drafts and links.

use tideline_exchange::link::{self, LinkError};
use tideline_model::Selection;
use wasm_bindgen::prelude::*;

use super::App;
use crate::action::Action;
use crate::host::window;
use crate::state::Notice;
use crate::{EXAMPLES, drafts};

impl App {
    pub(super) fn open_first(&mut self) {
        let restored = self.drafts.restore();
        if !self.open_link() {
            self.open(restored.as_deref().unwrap_or(EXAMPLES[0]));
        }
    }

    /// Says whether the address held a scenario.
    pub(super) fn open_link(&mut self) -> bool {
        match link::decode(&window().location().hash().unwrap_or_default()) {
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

    pub(super) fn open_example(&mut self, index: usize) {
        self.turn_to(EXAMPLES[index], None);
    }

    pub(super) fn open_draft(&mut self, key: &str) {
        if let Some(draft) = drafts::read(key) {
            self.turn_to(&draft.text, Some(key));
        }
    }

    pub(super) fn delete_draft(&mut self, key: &str) {
        drafts::delete(key);
        self.state.drafts.retain(|draft| draft.key != key);
    }

    pub(super) fn write(&mut self, text: String, cursor: Option<u32>) -> bool {
        self.state.text = text;
        if let Some(cursor) = cursor {
            self.state.focus.selected = Some(Selection::Text(cursor));
            self.basis = None;
        }
        self.run();
        leave_link();
        let unsaved = !self.drafts.save(&self.state.text);
        std::mem::replace(&mut self.state.unsaved, unsaved) != unsaved
    }

    pub(super) fn share(&mut self) {
        let link = link::encode(&self.state.text).map(|fragment| format!("{}#{fragment}", address()));
        if let Ok(link) = &link {
            let send = self.send.clone();
            self.host.copy(link, &Closure::once_into_js(move || send.emit(Action::Copied)));
        }
        (self.state.link, self.state.copied) = (Some(link), false);
    }

    fn turn_to(&mut self, text: &str, draft: Option<&str>) {
        leave_link();
        self.drafts.turn_to(text, draft);
        self.state.notice = None;
        self.open(text);
    }

    fn open(&mut self, text: &str) {
        // The editor knows only one line ending, and its places must agree with the parser's.
        self.state.text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        self.state.focus = self.fresh_focus();
        self.state.study = None;
        self.state.player.pause();
        self.basis = None;
        self.editor.open(&self.state.text);
        self.run();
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
