//! Makes the link, or the files that stand in for one.

use tideline_exchange::link;
use tideline_model::{Disclosure, Redaction};
use tideline_protocol::Request;

use super::App;
use crate::panels::Sharing;
use crate::save;

impl App {
    /// A link to the text as it is need not wait for the worker.
    pub(super) fn share(&mut self) {
        let sharing = &mut self.state.sharing;
        (sharing.link, sharing.disclosure) = (None, None);
        let redaction = sharing.redaction;
        self.redact(redaction);
        if redaction == Redaction::default() {
            self.link();
        }
    }

    pub(super) fn redact(&mut self, redaction: Redaction) {
        (self.state.sharing.redaction, self.state.sharing.is_busy) = (redaction, true);
        self.engine.send(&Request::Disclose(redaction));
    }

    /// Says whether it is about what is wanted now.
    pub(super) fn disclose(&mut self, wanted: Redaction, disclosure: Option<Disclosure>) -> bool {
        if wanted != self.state.sharing.redaction {
            return false;
        }
        let linked = self.state.sharing.link.is_some().then(|| self.shared_text().to_owned());
        (self.state.sharing.disclosure, self.state.sharing.is_busy) = (disclosure, false);
        if linked.as_deref() != Some(self.shared_text()) {
            self.link();
        }
        true
    }

    /// Of a text that has not run, nothing was taken out.
    pub(super) fn save_shared(&mut self) {
        if self.state.sharing.disclosure.is_none() {
            return save::scenario(&self.host, &self.state);
        }
        self.pieces.clear();
        self.state.sharing.is_busy = true;
        self.engine.send(&Request::Bundle);
    }

    /// Says whether the file is whole.
    pub(super) fn gather(&mut self, piece: Option<String>) -> bool {
        let Some(piece) = piece else {
            save::pieces(&self.host, &self.state, std::mem::take(&mut self.pieces));
            self.state.sharing.is_busy = false;
            return true;
        };
        self.pieces.push(piece.into());
        false
    }

    fn shared_text(&self) -> &str {
        self.state.sharing.disclosure.as_ref().map_or(&self.state.text, |disclosure| &disclosure.text)
    }

    fn link(&mut self) {
        let link = link::encode(self.shared_text()).map(|fragment| format!("{}#{fragment}", self.state.site));
        let Sharing { redaction, disclosure, .. } = &self.state.sharing;
        // A link that holds more than was asked for is only shown.
        let unmet = disclosure.as_ref().map_or(*redaction, |disclosure| disclosure.refused);
        if let Some(link) = link.as_ref().ok().filter(|_| unmet == Redaction::default()) {
            self.copy(link);
        }
        (self.state.sharing.link, self.state.copied) = (Some(link), false);
    }
}
