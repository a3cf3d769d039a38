//! The other end of `web/src/importer.ts`.

use tideline_exchange::import::{Import, import};
use tideline_expr::annex::Annex;
use tideline_protocol::{Imported, decode, encode};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    pub type Observer;
    #[wasm_bindgen(method)]
    fn progress(this: &Observer, done: f32);
    #[wasm_bindgen(method)]
    fn attach(this: &Observer, name: &str, lines: &[u8]);
}

#[wasm_bindgen(js_name = importDump)]
pub fn import_dump(text: String, file_name: &str, settings: &[u8], observer: &Observer) -> Vec<u8> {
    Annex::LINKED.install();
    let settings = decode(settings).expect("the annex is of the page's release");
    let Import { preview, outcome } = import(&text, &settings, &|done| observer.progress(done));
    drop(text);
    let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem);
    let mut files = Vec::new();
    let scenario = outcome.map(|script| {
        let (text, attachments) = script.into_files(if stem.is_empty() { "pasted" } else { stem });
        for (name, lines) in attachments {
            observer.attach(&name, lines.as_bytes());
            files.push(name);
        }
        text
    });
    encode(&Imported { preview, scenario, files })
}
