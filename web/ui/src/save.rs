//! Hands the user files.

use tideline_chart::{Frame, Picture};
use tideline_model::{Target, bundle};
use tideline_protocol::Printout;
use wasm_bindgen::prelude::*;

use crate::action::{Action, Send};
use crate::canvas;
use crate::host::Host;
use crate::state::{State, attachments_of};

/// Pictures are saved at one width, whatever the screen.
const WIDTH: u32 = 960;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Svg,
    Png,
    Results(Printout),
    Scenario,
    Page,
}

impl Format {
    pub const ALL: [Self; 6] = [
        Self::Svg,
        Self::Png,
        Self::Results(Printout::Csv),
        Self::Results(Printout::Json),
        Self::Scenario,
        Self::Page,
    ];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Results(Printout::Csv) => "csv",
            Self::Results(Printout::Json) => "json",
            Self::Scenario => "tide",
            Self::Page => "html",
        }
    }
}

pub fn text(host: &Host, state: &State, format: Format, content: &str) {
    host.download(&file_name(state, format), content);
}

/// The text, and after it the attachments that it names.
pub fn scenario(host: &Host, state: &State) {
    let named = attachments_of(&state.text);
    let files = host.attachments().files().into_iter().filter(|file| named.contains(&&*file.name()));
    let attachments = files.flat_map(|file| [bundle::heading(&file.name()).into(), file.into()]);
    pieces(host, state, [JsValue::from(&state.text)].into_iter().chain(attachments).collect());
}

pub fn pieces(host: &Host, state: &State, pieces: Vec<JsValue>) {
    host.download_pieces(&file_name(state, Format::Scenario), pieces);
}

pub fn svg(host: &Host, state: &State) {
    text(host, state, Format::Svg, &tideline_chart::svg(&state.view, WIDTH, state.theme));
}

pub fn png(host: &Host, state: &State) {
    let frame = |height| Frame { width: WIDTH as f32, height, theme: state.theme, measure: &canvas::measure };
    let view = state.view.captioned();
    let pictures: Vec<Picture> =
        state.charts().map(|chart| chart.draw(&view, frame(chart.usual_height()))).collect();
    let sheet = canvas::blank();
    canvas::paint(&sheet, &pictures.iter().collect::<Vec<_>>(), 2.0);
    host.download_canvas(&file_name(state, Format::Png), &sheet);
}

pub fn page(host: &Host, state: &State, send: Send) {
    let failed = Closure::once_into_js(move || send.emit(Action::NotPacked));
    host.download_page(&file_name(state, Format::Page), &state.text, &failed);
}

pub fn project(host: &Host, state: &State, target: Target, zip: &[u8]) {
    host.download_bytes(&format!("{}-{}.zip", stem(state), target.word()), zip);
}

fn file_name(state: &State, format: Format) -> String {
    format!("{}.{}", stem(state), format.extension())
}

fn stem(state: &State) -> String {
    let title = state.summary.title.as_deref().unwrap_or_default();
    let words = title.split(|letter: char| letter.is_ascii() && !letter.is_ascii_alphanumeric());
    let name =
        words.filter(|word| !word.is_empty()).take(8).collect::<Vec<_>>().join("-").to_ascii_lowercase();
    if name.is_empty() { "tideline".into() } else { name }
}
