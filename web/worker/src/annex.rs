//! Reaches the libraries that `web/src/worker.ts` fetches on first use.

use tideline_expr::annex::Annex;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = annex)]
extern "C" {
    fn matches(pattern: &str, text: &str, most: usize) -> Vec<u8>;
    #[wasm_bindgen(js_name = zoneRules)]
    fn zone_rules(name: &str) -> Option<Vec<u8>>;
}

#[wasm_bindgen(start)]
fn install() {
    let decoded = |pattern: &str, text: &str, most| {
        tideline_protocol::decode(&matches(pattern, text, most))
            .expect("the annex is of the worker's release")
    };
    Annex { matches: decoded, zone_rules }.install();
}
