//! The link, what it gives away, and how to make that less.

use tideline_exchange::link::{LinkError, SAFE_LENGTH};
use tideline_model::{Disclosure, Redaction, bundle};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::action::{Action, Send, on};
use crate::state::{State, attachments_of};
use crate::words::{self, word};

/// How many lines of the shared text are shown.
const LINES: usize = 200;

#[derive(Default)]
pub struct Sharing {
    pub link: Option<Result<String, LinkError>>,
    pub redaction: Redaction,
    /// There is none while the text does not run.
    pub disclosure: Option<Disclosure>,
    /// The worker is redacting, or writing the file.
    pub is_busy: bool,
}

pub fn view(state: &State, send: &Send) -> Html {
    let Sharing { link: made, redaction, disclosure, is_busy } = &state.sharing;
    let progress = html! { <progress aria-label={word("share-working")} hidden={!is_busy} /> };
    let Some(made) = made else { return progress };
    let has_files = disclosure
        .as_ref()
        .map_or_else(|| !attachments_of(&state.text).is_empty(), |it| !it.files.is_empty());
    let is_long = !made.as_ref().is_ok_and(|link| link.len() <= SAFE_LENGTH);
    html! {
        <>
            {link(made, state.copied, has_files)}
            <div class="contents">
                {disclosure.as_ref().map(|disclosure| contents(disclosure, *redaction, send))}
                if disclosure.is_none() && *redaction != Redaction::default() {
                    <p class="loss">{word("share-not-running")}</p>
                }
                if is_long || has_files {
                    <button disabled={*is_busy} onclick={on(send, Action::SaveShared)}>{word(if has_files { "share-save-files" } else { "share-save" })}</button>
                }
                {progress}
            </div>
        </>
    }
}

fn link(link: &Result<String, LinkError>, copied: bool, has_files: bool) -> Html {
    let onfocus = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    match link {
        Err(error) => html! { <p role="alert">{error.to_string()}</p> },
        Ok(link) => html! {
            <>
                <p role="status">{if copied { word("page-copied") } else { word("page-copy-by-hand") }}</p>
                <input readonly=true aria-label={word("page-link")} value={link.clone()} {onfocus} />
                if link.len() > SAFE_LENGTH {
                    <p>{word("page-link-is-long")}</p>
                } else if !has_files {
                    <p>{word("page-link-is-private")}</p>
                }
            </>
        },
    }
}

fn contents(disclosure: &Disclosure, wanted: Redaction, send: &Send) -> Html {
    let Disclosure { text, refused, records, keys, fields, files } = disclosure;
    let names: Vec<_> = files.iter().map(|(name, _)| name.as_str()).collect();
    let start: String = text.split_inclusive('\n').take(LINES).collect();
    let shown =
        files.iter().fold(start, |shown, (name, lines)| shown + &bundle::heading(name) + lines + "  …\n");
    let switch = |name: &str, checked: bool, is_refused: bool, toggled: Redaction| {
        html! {
            <>
                <label><input type="checkbox" {checked} onchange={on(send, Action::Redact(toggled))} />{word(name)}</label>
                if is_refused { <p class="loss">{word(&format!("{name}-refused"))}</p> }
            </>
        }
    };
    html! {
        <>
            if !files.is_empty() { <p class="loss">{words::not_shared(&names.join(", "))}</p> }
            if *records > 0 {
                <p>{words::shared(*records, &keys.join(", "), &fields.join(", "), !files.is_empty())}</p>
                {switch("share-keys", wanted.keys, refused.keys, Redaction { keys: !wanted.keys, ..wanted })}
                {switch("share-fields", wanted.fields, refused.fields, Redaction { fields: !wanted.fields, ..wanted })}
            }
            <details>
                <summary>{word("share-text")}</summary>
                <pre dir="ltr" tabindex="0">{shown}</pre>
            </details>
        </>
    }
}
