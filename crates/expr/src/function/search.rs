//! Finds the matches of a regular expression in Rust's syntax.

use std::cell::RefCell;
use std::ops::Range;

use fancy_regex::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use crate::Failure;

/// Where each group of one match lies, the whole match first.
pub type Groups = Vec<Option<Range<usize>>>;

/// The first `most` matches.
pub fn search(pattern: &str, text: &str, most: usize) -> Result<Vec<Groups>, Failure> {
    thread_local!(static COMPILED: RefCell<FxHashMap<String, Regex>> = RefCell::default());
    let found: Result<_, fancy_regex::Error> = COMPILED.with_borrow_mut(|compiled| {
        if !compiled.contains_key(pattern) {
            if compiled.len() == 64 {
                compiled.clear();
            }
            compiled.insert(pattern.into(), RegexBuilder::new(pattern).build()?);
        }
        // Unlike the library's own iterator, Java finds an empty match right after another match.
        let (mut found, mut from) = (Vec::new(), 0);
        while found.len() < most && from <= text.len() {
            let Some(groups) = compiled[pattern].captures_from_pos(text, from)? else { break };
            let groups: Groups = groups.iter().map(|group| Some(group?.range())).collect();
            let whole = groups[0].clone().unwrap_or_default();
            let skipped = text[whole.end..].chars().next().map_or(1, char::len_utf8);
            from = whole.end + if whole.is_empty() { skipped } else { 0 };
            found.push(groups);
        }
        Ok(found)
    });
    found.map_err(Failure::limit)
}
