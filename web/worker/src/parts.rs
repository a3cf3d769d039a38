//! The way from the module to `web/src/parts.ts`, which fetches the parts that `crates/split` cuts off it.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = parts)]
extern "C" {
    fn load(index: u32);
}

/// No Rust code calls this. The stubs that the split leaves in place of a part's functions do.
#[wasm_bindgen]
pub fn load_part(index: u32) {
    load(index);
}
