//! Which functions belong to which part: a `[name]` line, then the paths of functions, types or modules.

use std::collections::HashSet;

use anyhow::{Context, Result};

use crate::module::Function;

/// So many instructions are hardly more than a stub.
const TRIFLE: usize = 40;

pub struct Manifest<'a> {
    parts: Vec<(&'a str, Vec<&'a str>)>,
}

impl<'a> Manifest<'a> {
    pub fn read(text: &'a str) -> Result<Self> {
        let mut parts = Vec::new();
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
            match line.strip_prefix('[').and_then(|name| name.strip_suffix(']')) {
                Some(name) => parts.push((name, Vec::new())),
                None => parts.last_mut().with_context(|| format!("`{line}` is in no part"))?.1.push(line),
            }
        }
        Ok(Self { parts })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().map(|(name, _)| *name)
    }

    /// For each function, the first part that lists it.
    pub fn owners(&self, functions: &[Function]) -> Vec<Option<usize>> {
        let paths: Vec<String> = functions.iter().map(|function| path(&function.name)).collect();
        // The compiler merges equal functions under the name of either, so a trifle may serve any module.
        let called = functions.iter().flat_map(Function::callees).map(|callee| callee as usize);
        let trifles: HashSet<usize> =
            called.filter(|&callee| functions[callee].code.len() < TRIFLE).collect();
        let mut owners = vec![None; paths.len()];
        for (part, (name, prefixes)) in self.parts.iter().enumerate() {
            for prefix in prefixes {
                let is_listed = |&at: &usize| {
                    paths[at] == *prefix || (is_under(&paths[at], prefix) && !trifles.contains(&at))
                };
                let count = (0..paths.len())
                    .filter(is_listed)
                    .map(|at| owners[at] = owners[at].or(Some(part)))
                    .count();
                if count == 0 {
                    eprintln!("warning: [{name}] lists `{prefix}`, which is gone or needs #[inline(never)]");
                }
            }
        }
        owners
    }
}

fn is_under(path: &str, prefix: &str) -> bool {
    path.strip_prefix(prefix).is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
}

/// A method's name begins with its type in angle brackets.
fn path(name: &str) -> String {
    name.replace(['<', '>'], "")
}
