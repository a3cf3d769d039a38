//! Makes the link, or the files that stand in for one.

use tideline_exchange::link;
use tideline_model::{Disclosure, Redaction};
use tideline_protocol::Request;

use super::App;
use crate::panels::Sharing;
use crate::save::{self, Format};

impl App {
    /// A link to the text as it is need not wait for the worker.
    pub(super) fn share(&mut self) {
        let sharing = &mut self.state.sharing;
        self.engine.send(&Request::Disclose(sharing.redaction));
        (sharing.link, sharing.disclosure) = (None, None);
        if sharing.redaction == Redaction::default() {
            self.link();
        }
    }

    pub(super) fn redact(&mut self, redaction: Redaction) {
        self.state.sharing.redaction = redaction;
        self.engine.send(&Request::Disclose(redaction));
    }

    pub(super) fn disclose(&mut self, disclosure: Option<Disclosure>) {
        let linked = self.state.sharing.link.is_some().then(|| self.shared_text().to_owned());
        self.state.sharing.disclosure = disclosure;
        if linked.as_deref() != Some(self.shared_text()) {
            self.link();
        }
    }

    pub(super) fn save_shared(&self) {
        save::text(&self.host, &self.state, Format::Scenario, self.shared_text());
        let files = self.state.sharing.disclosure.iter().flat_map(|disclosure| &disclosure.files);
        files.for_each(|name| self.host.download_attachment(name));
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
