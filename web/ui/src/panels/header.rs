//! The bar at the top, and its menus.

use js_sys::Date;
use tideline_exchange::link::SAFE_LENGTH;
use tideline_model::{Change, Engine, Study};
use wasm_bindgen::JsValue;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::controls::{Icon, icon_button, tab};
use crate::action::{Action, Send, on};
use crate::drafts::Draft;
use crate::save::Format;
use crate::state::State;
use crate::{EXAMPLES, words};

pub fn view(state: &State, send: &Send) -> Html {
    html! {
        <header>
            <span class="brand"><img src="icon.svg" alt="" width="22" height="22" />{words::NAME}</span>
            <button class="examples" popovertarget="examples" onclick={on(send, Action::ListDrafts)}>
                {words::EXAMPLES}{Icon::Down.view()}
            </button>
            {examples(state, send)}
            <h1 dir="auto">{state.summary.title.as_deref().unwrap_or(words::UNTITLED)}</h1>
            {engines(state, send)}
            <div class="actions">
                <button popovertarget="save">{words::SAVE}</button>
                <ul id="save" popover="auto">
                    {for Format::ALL.map(|format| html! {
                        <li>{item("save", words::format(format), &format!(".{}", format.extension()), send, Action::Save(format))}</li>
                    })}
                </ul>
                <button class="solid" popovertarget="share" onclick={on(send, Action::Share)}>{words::SHARE}</button>
                <div id="share" popover="auto">{share(state)}</div>
            </div>
        </header>
    }
}

/// A button that closes its menu.
fn item(menu: &'static str, name: &str, aside: &str, send: &Send, action: Action) -> Html {
    html! {
        <button popovertarget={menu} popovertargetaction="hide" onclick={on(send, action)}>
            <bdi>{name}</bdi><small>{aside}</small>
        </button>
    }
}

fn examples(state: &State, send: &Send) -> Html {
    let example = |(index, text): (usize, &&str)| html! { <li>{item("examples", title_of(text), "", send, Action::OpenExample(index))}</li> };
    let draft = |Draft { key, saved, text }: &Draft| {
        let saved =
            String::from(Date::new(&(*saved).into()).to_locale_string("default", &JsValue::UNDEFINED));
        html! {
            <li>
                {item("examples", title_of(text), &saved, send, Action::OpenDraft(key.clone()))}
                {icon_button(Icon::Close, &words::delete(title_of(text)), send, Some(Action::DeleteDraft(key.clone())))}
            </li>
        }
    };
    html! {
        <div id="examples" popover="auto">
            <ul>{for EXAMPLES.iter().enumerate().map(example)}</ul>
            if !state.drafts.is_empty() {
                <h2>{words::DRAFTS}</h2>
                <ul>{for state.drafts.iter().map(draft)}</ul>
            }
        </div>
    }
}

/// A name for a text that has not been parsed: its title as written, or else its first line.
fn title_of(text: &str) -> &str {
    let titled = text.lines().find_map(|line| line.strip_prefix("title ")?.split('"').nth(1));
    titled.or_else(|| text.lines().find(|line| !line.trim().is_empty())).unwrap_or(words::UNTITLED)
}

fn engines(state: &State, send: &Send) -> Html {
    let running = state.summary.queries.get(state.focus.query).map(|&(_, engine)| engine);
    let comparing = state.study == Some(Study::Compare);
    let button = |engine: Engine| {
        let same = running == Some(engine);
        let onclick =
            on(send, if same { Action::Study(None) } else { Action::Change(Change::Engine(engine), false) });
        html! {
            <button aria-pressed={(same && !comparing).to_string()} title={words::release(engine)} disabled={running.is_none()} {onclick}>
                {engine.name()}
            </button>
        }
    };
    html! {
        <div class="engines" role="group" aria-label={words::ENGINE}>
            {for Engine::ALL.map(button)}
            {tab(words::COMPARE.into(), comparing, send, Action::Study(Some(Study::Compare)))}
        </div>
    }
}

fn share(state: &State) -> Html {
    match &state.link {
        None => Html::default(),
        Some(Err(error)) => html! { <p role="alert">{error.to_string()}</p> },
        Some(Ok(link)) => {
            let onfocus = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
            html! {
                <>
                    <p role="status">{if state.copied { words::COPIED } else { words::COPY_BY_HAND }}</p>
                    <input readonly=true aria-label={words::LINK} value={link.clone()} {onfocus} />
                    <p>{if link.len() > SAFE_LENGTH { words::LINK_IS_LONG } else { words::LINK_IS_PRIVATE }}</p>
                </>
            }
        }
    }
}
