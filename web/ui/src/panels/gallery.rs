//! The lessons, in their suggested order, and a search through their whole texts.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::prose::paragraph;
use crate::action::{Action, Send, on};
use crate::host::Listing;
use crate::state::State;
use crate::words::word;

pub fn view(state: &State, send: &Send) -> Html {
    let wanted = state.search.to_ascii_lowercase();
    let matches = |(_, lesson): &(usize, &Listing)| {
        let text = lesson.text().to_ascii_lowercase();
        wanted.split_whitespace().all(|term| text.contains(term))
    };
    let found: Vec<_> = state.lessons.iter().enumerate().filter(matches).collect();
    let chapters = found.chunk_by(|a, b| a.1.chapter() == b.1.chapter()).map(|lessons| {
        html! {
            <>
                <h2>{word(&format!("chapter-{}", lessons[0].1.chapter()))}</h2>
                <ol>{lessons.iter().map(|&(index, lesson)| card(index, lesson, send)).collect::<Html>()}</ol>
            </>
        }
    });
    let oninput = send.reform(|event: InputEvent| {
        Action::Search(event.target_unchecked_into::<HtmlInputElement>().value())
    });
    html! {
        <div class="gallery">
            <input type="search" aria-label={word("gallery-search")} placeholder={word("gallery-search")} {oninput} />
            {chapters.collect::<Html>()}
            <p role="status">{(found.is_empty() && !state.lessons.is_empty()).then(|| word("gallery-no-match"))}</p>
        </div>
    }
}

fn card(index: usize, lesson: &Listing, send: &Send) -> Html {
    let onclick = on(send, Action::OpenLesson(index));
    html! {
        <li>
            <button popovertarget="lessons" popovertargetaction="hide" aria-label={lesson.title()} dir="auto" {onclick}>
                <small>{index + 1}</small>
                <b>{lesson.title()}</b>
                {paragraph("aside", &lesson.opening())}
                if lesson.has_task() { <i>{word("guide-task")}</i> }
            </button>
        </li>
    }
}
