//! The page's end of the line to the worker.

use js_sys::Uint8Array;
use tideline_model::Focus;
use tideline_protocol::{Reply, Request, decode, encode};
use wasm_bindgen::prelude::*;
use yew::Callback;

use crate::host::{self, Connection};
use crate::state::State;

/// A worker that owes an answer for this many milliseconds is replaced when the next text comes.
const PATIENCE: f64 = 5000.0;

pub struct Engine {
    connection: Connection,
    owing_since: Option<f64>,
    /// One `Look` is in flight at a time, so a slow device skips frames and never falls behind.
    looking: bool,
    next_look: Option<Focus>,
    /// Kept for the next worker.
    translation: String,
}

impl Engine {
    /// `heard` gets `None` when the worker has died.
    pub fn connect(connection: Connection, heard: Callback<Option<Box<Reply>>>) -> Self {
        let died = heard.clone();
        let on_reply =
            Closure::<dyn Fn(Uint8Array)>::new(move |bytes: Uint8Array| heard.emit(decode(&bytes.to_vec())));
        connection.set_on_reply(on_reply.into_js_value().unchecked_ref());
        connection
            .set_on_death(Closure::<dyn Fn()>::new(move || died.emit(None)).into_js_value().unchecked_ref());
        Self { connection, owing_since: None, looking: false, next_look: None, translation: String::new() }
    }

    pub fn send(&self, request: &Request) {
        self.connection.send(encode(request));
    }

    pub fn speak(&mut self, translation: String) {
        self.send(&Request::Translate(translation.clone()));
        self.translation = translation;
    }

    pub fn run(&mut self, revision: u32, state: &State) {
        if self.owing_since.is_some_and(|since| host::now() - since > PATIENCE) {
            self.restart();
        }
        self.owing_since.get_or_insert_with(host::now);
        self.next_look = None;
        self.send(&Request::Run {
            revision,
            text: state.text.clone(),
            focus: state.focus.clone(),
            study: state.study,
        });
    }

    pub fn look(&mut self, focus: Focus) {
        if std::mem::replace(&mut self.looking, true) {
            self.next_look = Some(focus);
        } else {
            self.send(&Request::Look(focus));
        }
    }

    /// To be told of every reply.
    pub fn note(&mut self, reply: &Reply) {
        match reply {
            Reply::Read(_) | Reply::Working(_) => self.owing_since = Some(host::now()),
            Reply::Ran { .. } | Reply::Refused { .. } => self.owing_since = None,
            Reply::Seen(_) => {
                self.looking = false;
                if let Some(focus) = self.next_look.take() {
                    self.look(focus);
                }
            }
            _ => {}
        }
    }

    pub fn restart(&mut self) {
        self.connection.restart();
        self.speak(self.translation.clone());
        (self.owing_since, self.looking, self.next_look) = (None, false, None);
    }
}
