//! The other end of `web/worker/src/annex.rs`.

mod import;

use tideline_expr::annex::Annex;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn matches(pattern: &str, text: &str, most: usize) -> Vec<u8> {
    tideline_protocol::encode(&(Annex::LINKED.matches)(pattern, text, most))
}

#[wasm_bindgen(js_name = zoneRules)]
pub fn zone_rules(name: &str) -> Option<Vec<u8>> {
    (Annex::LINKED.zone_rules)(name)
}
