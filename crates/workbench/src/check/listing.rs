//! Compares the lines of an expectation with the records of a run.

use tideline_expr::Value;
use tideline_model::{About, Diagnostic, Fact, Listing, Notation, Span, Spanned};

use super::{holds, written};

/// How many records a failure shows.
const SHOWN: usize = 8;

pub struct Records<'a> {
    pub rows: Vec<usize>,
    pub find: &'a dyn Fn(usize, &About) -> Option<Value>,
    pub notation: Notation,
    pub noun: &'static str,
}

impl Records<'_> {
    pub fn compare(&self, listing: &Listing, span: Span) -> Result<(), Diagnostic> {
        let (noun, total) = (self.noun, self.rows.len());
        let mut next = 0;
        for Spanned { value: facts, span } in &listing.rows {
            let reach = if listing.partial { total } else { total.min(next + 1) };
            let Some(found) = (next..reach).find(|&at| self.matches(at, facts)) else {
                let message = match next {
                    _ if next == total => format!("expected one more {noun}, but the run has {total} in all"),
                    0 if listing.partial => format!("no {noun} matches this"),
                    _ if listing.partial => format!("no {noun} after the one above matches this"),
                    _ => format!("{noun} {} of {total} is `{}`", next + 1, self.describe(next, facts)),
                };
                return Err(self.with_excerpt(Diagnostic::error(*span, message), next, facts));
            };
            next = found + 1;
        }
        let is_complete = !listing.partial && (listing.count.is_none() || !listing.rows.is_empty());
        let wanted =
            listing.count.filter(|&count| count != total as u64).or(is_complete.then_some(next as u64));
        match wanted.filter(|&wanted| wanted != total as u64) {
            Some(wanted) => {
                let error = Diagnostic::error(
                    span,
                    format!(
                        "expected {wanted} {noun}{}, but the run has {total}",
                        if wanted == 1 { "" } else { "s" }
                    ),
                );
                Err(self.with_excerpt(error, next, listing.rows.last().map_or(&[], |row| &row.value)))
            }
            None => Ok(()),
        }
    }

    fn matches(&self, at: usize, facts: &[Fact]) -> bool {
        facts
            .iter()
            .all(|fact| (self.find)(self.rows[at], &fact.about).is_some_and(|value| holds(fact, &value)))
    }

    /// A record in the terms of an expected line. Without one, or with a field that it lacks, it is shown whole.
    fn describe(&self, at: usize, like: &[Fact]) -> String {
        let say = |about: &About| Some(written(about, &(self.find)(self.rows[at], about)?, self.notation));
        let alike: Option<Vec<_>> = like.iter().map(|fact| say(&fact.about)).collect();
        let whole =
            || [About::Key, About::Value, About::Instant("timestamp")].iter().filter_map(say).collect();
        alike.filter(|words| !words.is_empty()).unwrap_or_else(whole).join(" ")
    }

    /// Lists the records around the one at which the two part.
    fn with_excerpt(&self, error: Diagnostic, at: usize, like: &[Fact]) -> Diagnostic {
        let from = at.saturating_sub(SHOWN / 4);
        let lines = (from..self.rows.len().min(from + SHOWN))
            .map(|at| format!("\n{:>4}  {}", at + 1, self.describe(at, like)));
        if self.rows.is_empty() {
            error
        } else {
            error.with_hint(format!("the run has:{}", lines.collect::<String>()))
        }
    }
}
