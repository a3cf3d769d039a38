//! The parts of the page. Each turns the state into HTML, and events into actions.

mod chart;
mod charts;
mod controls;
mod evidence;
mod header;
mod stage;
mod tables;
mod transport;
mod why;

use tideline_chart::Theme;
use tideline_model::Tone;
use yew::prelude::*;

use self::controls::{Icon, icon_button, tab};
use crate::action::{Action, Pane, Send, on};
use crate::state::{Notice, State};
use crate::words;

pub fn page(state: &State, send: &Send, editor_parent: &NodeRef) -> Html {
    let colours =
        state.theme.keys.iter().enumerate().map(|(index, colour)| format!("--key-{index}:{colour};"));
    let pane = match state.pane {
        Pane::Chart(_) => "chart",
        Pane::Script => "script",
        Pane::Tables => "tables",
    };
    // Only the first screenful: it stands in for the editor while that loads.
    let preview: String = state.text.split_inclusive('\n').take(60).collect();
    html! {
        <div class="page" style={colours.collect::<String>()}>
            {header::view(state, send)}
            <div role="alert">{notices(state, send)}</div>
            <main data-pane={pane}>
                {panes(state, send)}
                <section class="script" aria-label={words::SCRIPT}>
                    <pre>{preview}</pre>
                    <div ref={editor_parent} />
                </section>
                {stage::view(state, send)}
                {tables::view(state, send)}
            </main>
        </div>
    }
}

pub fn key_class(colour: u32) -> String {
    format!("key-{}", colour as usize % Theme::LIGHT.keys.len())
}

pub fn tone_class(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "plain",
        Tone::Waiting => "waiting",
        Tone::Loss => "loss",
    }
}

fn notices(state: &State, send: &Send) -> Html {
    let strip = |tone, text: &str, buttons: Html| html! { <div class={classes!("notice", tone_class(tone))}><p>{text}</p>{buttons}</div> };
    let dismiss = icon_button(Icon::Close, words::DISMISS, send, Some(Action::Dismiss));
    let notice = state.notice.as_ref().map(|notice| match notice {
        Notice::BadLink(error) => strip(Tone::Loss, &error.to_string(), dismiss),
        Notice::NotEditable => strip(Tone::Waiting, words::NOT_EDITABLE, dismiss),
        Notice::DraftKept(key) => {
            let back = on(send, Action::OpenDraft(key.clone()));
            strip(
                Tone::Plain,
                words::DRAFT_KEPT,
                html! { <><button onclick={back}>{words::BACK_TO_DRAFT}</button>{dismiss}</> },
            )
        }
    });
    notice
        .into_iter()
        .chain(state.unsaved.then(|| strip(Tone::Waiting, words::UNSAVED, Html::default())))
        .collect()
}

fn panes(state: &State, send: &Send) -> Html {
    if !state.phone {
        return Html::default();
    }
    let charts = state.charts().map(|chart| (Pane::Chart(chart), chart.title()));
    let panes = charts.chain([(Pane::Script, words::SCRIPT), (Pane::Tables, words::TABLES)]);
    let tabs = panes.map(|(pane, name)| tab(name.into(), pane == state.pane, send, Action::Pane(pane)));
    html! { <nav class="tabs panes" aria-label={words::PANES}>{for tabs}</nav> }
}
