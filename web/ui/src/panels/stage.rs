//! The charts, with the controls over them and the sentence under them.

use tideline_model::Study;
use yew::prelude::*;

use super::charts::Charts;
use super::controls::{Icon, choose, icon_button, pager, tab};
use super::{transport, why};
use crate::action::{Action, Pane, Send, on};
use crate::gesture::zoomed;
use crate::state::{State, Status};
use crate::words;

const STUDIES: [(Option<Study>, &str); 3] = [
    (None, words::TIMELINE),
    (Some(Study::TradeOff), words::TRADE_OFF),
    (Some(Study::Silence), words::SILENCE),
];

pub fn view(state: &State, send: &Send) -> Html {
    let charts: Vec<_> = match state.pane {
        _ if !state.phone => state.charts().collect(),
        Pane::Chart(chosen) => {
            state.charts().find(|&chart| chart == chosen).or(state.charts().next()).into_iter().collect()
        }
        _ => Vec::new(),
    };
    let badge = match state.status {
        Status::Working(percent) => Some(words::working(percent)),
        Status::Refused | Status::Crashed if !charts.is_empty() => Some(words::STALE.into()),
        _ => None,
    };
    html! {
        <div class="stage">
            {toolbar(state, send)}
            <Charts
                {charts}
                {badge}
                ready={state.status != Status::Starting}
                view={state.view.clone()}
                finding={state.finding.clone()}
                query={state.focus.query}
                zoom={state.focus.zoom}
                theme={state.theme}
                send={send.clone()}
            />
            {why::notes(state, send)}
            {why::view(state, send)}
            {transport::view(state, send)}
        </div>
    }
}

fn toolbar(state: &State, send: &Send) -> Html {
    let State { view, focus, summary, .. } = state;
    let query = |(index, (name, _)): (usize, &(String, _))| {
        html! { <option selected={index == focus.query}>{name}</option> }
    };
    let turns =
        [focus.first_lane.saturating_sub(focus.lanes), focus.first_lane + focus.lanes].map(Action::FirstLane);
    let shown = focus.first_lane..focus.first_lane + view.lanes.len() as u32;
    let zoom = |factor| Some(zoomed(view.time, view.time.from.midpoint(view.time.to), factor));
    html! {
        <div class="toolbar">
            <select aria-label={words::STUDIES} hidden={!state.phone} onchange={choose(send, |index| Action::Study(STUDIES[index].0))}>
                {for STUDIES.map(|(study, name)| html! { <option selected={study == state.study}>{name}</option> })}
            </select>
            <div class="tabs" role="group" aria-label={words::STUDIES} hidden={state.phone}>
                {for STUDIES.map(|(study, name)| tab(name.into(), study == state.study, send, Action::Study(study)))}
            </div>
            <span class="spacer" />
            if summary.queries.len() > 1 {
                <select aria-label={words::QUERY} onchange={choose(send, Action::Query)}>
                    {for summary.queries.iter().enumerate().map(query)}
                </select>
            }
            {pager(words::KEYS, shown, view.keys, send, turns)}
            {icon_button(Icon::Undo, words::UNDO, send, Some(Action::Undo))}
            {icon_button(Icon::Redo, words::REDO, send, Some(Action::Redo))}
            {icon_button(Icon::Minus, words::ZOOM_OUT, send, zoom(2.0))}
            {icon_button(Icon::Plus, words::ZOOM_IN, send, zoom(0.5))}
            <button disabled={focus.zoom.is_none()} onclick={on(send, Action::Zoom(None))}>{words::FIT}</button>
        </div>
    }
}
