//! Takes in what is dropped, picked or pasted: a dump, a scenario, or a scenario's attachments.

mod dialog;

use js_sys::{Object, Reflect, Uint8Array};
use tideline_model::{ATTACHMENT_SUFFIX, ImportSetting, ImportSettings, MAX_DUMP_BYTES, resembles_dump};
use tideline_protocol::{Imported, decode, encode};
use wasm_bindgen::prelude::*;
use web_sys::HtmlDialogElement;
use yew::prelude::*;

use crate::action::{Action, Send};
use crate::host::Inbox;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub inbox: Inbox,
    pub send: Send,
    /// The attachments that the scenario in the editor names.
    pub wanted: Vec<String>,
}

#[derive(Clone)]
pub enum Message {
    Open,
    Pick,
    Received(Vec<String>, f64),
    ScenarioRead(String),
    Reported(JsValue),
    Set(ImportSetting, String),
    /// With `false`, only the attachments are taken, for the scenario in the editor.
    Accept(bool),
    Close,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Shut,
    Waiting,
    /// With how much of a pass is done.
    Reading(f64),
    Read,
    /// With the name of the message that says why.
    Failed(&'static str),
}

#[derive(Default)]
pub struct Importer {
    dialog: NodeRef,
    stage: Stage,
    names: Vec<String>,
    settings: ImportSettings,
    /// It stays on show while the dump is read with other settings.
    imported: Option<Imported>,
}

impl Component for Importer {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let received = context.link().callback(|(names, bytes)| Message::Received(names, bytes));
        let reported = context.link().callback(Message::Reported);
        let listeners = [
            (
                "claims",
                Closure::<dyn Fn(String) -> bool>::new(|text: String| resembles_dump(&text)).into_js_value(),
            ),
            (
                "received",
                Closure::<dyn Fn(Vec<String>, f64)>::new(move |names, bytes| received.emit((names, bytes)))
                    .into_js_value(),
            ),
            (
                "reported",
                Closure::<dyn Fn(JsValue)>::new(move |report| reported.emit(report)).into_js_value(),
            ),
        ];
        let recipient = Object::new();
        listeners.iter().for_each(|(name, listener)| _ = Reflect::set(&recipient, &(*name).into(), listener));
        context.props().inbox.listen(&recipient);
        Self::default()
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let Props { inbox, send, .. } = context.props();
        match message {
            Message::Open => self.stage = Stage::Waiting,
            Message::Pick => inbox.pick(),
            Message::Received(names, bytes) => self.receive(context, names, bytes),
            Message::ScenarioRead(text) => {
                send.emit(Action::OpenText(text));
                self.attach(context);
            }
            Message::Reported(report) => match (report.as_f64(), report.dyn_into::<Uint8Array>()) {
                (Some(done), _) => self.stage = Stage::Reading(done),
                (_, Ok(bytes)) => (self.stage, self.imported) = (Stage::Read, decode(&bytes.to_vec())),
                _ => self.stage = Stage::Failed("import-died"),
            },
            Message::Set(setting, value) => {
                self.settings.set(setting, value);
                self.read(inbox);
            }
            Message::Accept(opens) => {
                if let Some(text) =
                    self.imported.take().and_then(|imported| imported.scenario.ok()).filter(|_| opens)
                {
                    send.emit(Action::OpenImport(text));
                }
                send.emit(Action::AttachImported);
                self.stage = Stage::Shut;
            }
            Message::Close if self.stage == Stage::Shut => return false,
            Message::Close => {
                inbox.cancel();
                (self.stage, self.imported) = (Stage::Shut, None);
            }
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        dialog::view(self, &context.props().wanted, &context.link().callback(|message| message))
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        let Some(dialog) = self.dialog.cast::<HtmlDialogElement>() else { return };
        match (self.stage == Stage::Shut, dialog.open()) {
            (true, true) => dialog.close(),
            (false, false) => _ = dialog.show_modal(),
            _ => {}
        }
    }
}

impl Importer {
    fn receive(&mut self, context: &Context<Self>, names: Vec<String>, bytes: f64) {
        let inbox = &context.props().inbox;
        let scenario = names.iter().position(|name| has_suffix(name, ".tide"));
        let has_attachments = names.iter().any(|name| has_suffix(name, ATTACHMENT_SUFFIX));
        *self = Self { dialog: self.dialog.clone(), names, ..Self::default() };
        // An attachment may be twice as long as the dump that it was made of.
        if bytes > MAX_DUMP_BYTES as f64 * if has_attachments { 2.0 } else { 1.0 } {
            self.stage = Stage::Failed("import-too-large");
        } else if let Some(index) = scenario {
            let read = context.link().callback(Message::ScenarioRead);
            inbox.text(index, &Closure::once_into_js(move |text: String| read.emit(text)));
        } else if has_attachments {
            self.attach(context);
        } else {
            self.read(inbox);
        }
    }

    fn attach(&self, context: &Context<Self>) {
        let attachments =
            (0..self.names.len()).filter(|&index| has_suffix(&self.names[index], ATTACHMENT_SUFFIX));
        attachments.for_each(|index| context.props().send.emit(Action::Attach(index)));
    }

    fn read(&mut self, inbox: &Inbox) {
        self.stage = Stage::Reading(0.0);
        inbox.import(encode(&self.settings));
    }
}

fn has_suffix(name: &str, suffix: &str) -> bool {
    name.to_ascii_lowercase().ends_with(suffix)
}
