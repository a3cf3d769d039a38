//! What `web/src/page.ts` lends the page.

use js_sys::Function;
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlCanvasElement, Window};

#[wasm_bindgen]
extern "C" {
    #[derive(Clone, PartialEq)]
    pub type Host;
    #[wasm_bindgen(method, getter)]
    pub fn connection(this: &Host) -> Connection;
    #[wasm_bindgen(method, getter)]
    pub fn editor(this: &Host) -> LateEditor;
    #[wasm_bindgen(method)]
    pub fn download(this: &Host, name: &str, content: &str);
    #[wasm_bindgen(method, js_name = downloadCanvas)]
    pub fn download_canvas(this: &Host, name: &str, canvas: &HtmlCanvasElement);
    #[wasm_bindgen(method)]
    pub fn copy(this: &Host, text: &str, done: &JsValue);

    pub type Connection;
    #[wasm_bindgen(method, setter = onReply)]
    pub fn set_on_reply(this: &Connection, listener: &Function);
    #[wasm_bindgen(method, setter = onDeath)]
    pub fn set_on_death(this: &Connection, listener: &Function);
    #[wasm_bindgen(method)]
    pub fn send(this: &Connection, request: Vec<u8>);
    #[wasm_bindgen(method)]
    pub fn restart(this: &Connection);

    pub type LateEditor;
    #[wasm_bindgen(method)]
    pub fn load(this: &LateEditor, parent: &Element, listener: JsValue);
    #[wasm_bindgen(method)]
    pub fn call(this: &LateEditor, method: &str, argument: JsValue);
}

pub fn window() -> Window {
    web_sys::window().expect("the page runs in a window")
}

/// Milliseconds on a clock that never goes back.
pub fn now() -> f64 {
    window().performance().map_or(0.0, |performance| performance.now())
}
