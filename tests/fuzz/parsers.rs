//! One target for every parser. `PARSER` picks which, and its corpus keeps the search in that language.

#![no_main]

use std::sync::LazyLock;

use tideline_robustness::{dump, link, scenario};

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").unwrap_or_default());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match PARSER.as_str() {
    "link" => link(bytes),
    "dump" => dump(&String::from_utf8_lossy(bytes)),
    _ => scenario(&String::from_utf8_lossy(bytes)),
});
