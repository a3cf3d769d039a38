use tideline_model::{Cache, Diagnostic, Millis, Span, Spanned};

use crate::sql::Checked;
use crate::sql::syntax::Name;

/// These change no result, since every query starts before the first record and never fails over.
const WITHOUT_EFFECT: [&str; 6] = [
    "auto.offset.reset",
    "processing.guarantee",
    "num.stream.threads",
    "ksql.suppress.enabled",
    "ksql.query.pull.interpreter.enabled",
    "ksql.query.pull.range.scan.enabled",
];

/// What SET has said, for the queries below it.
#[derive(Default)]
pub struct Settings {
    cache_off: Option<Span>,
    commit: Option<Spanned<Millis>>,
}

impl Settings {
    pub fn set(&mut self, property: &Name, value: &Name) -> Checked<()> {
        let span = property.span.to(value.span);
        let number = || {
            let number = value.text.parse::<u32>().map(Millis::from);
            number
                .map_err(|_| Diagnostic::error(value.span, format!("{} takes a whole number", property.text)))
        };
        match property.text.strip_prefix("ksql.streams.").unwrap_or(&property.text) {
            "cache.max.bytes.buffering" | "statestore.cache.max.bytes" => {
                self.cache_off = (number()? == 0).then_some(span)
            }
            "commit.interval.ms" => {
                self.commit = Some(Spanned { value: number()?, span }).filter(|commit| commit.value > 0)
            }
            "ksql.query.pull.table.scan.enabled" if value.text.eq_ignore_ascii_case("true") => {}
            name if WITHOUT_EFFECT.contains(&name) => {}
            name => {
                return Err(Diagnostic::error(
                    span,
                    format!("setting '{name}' to '{}' is not supported", value.text),
                )
                .with_hint(
                    "SET takes 'cache.max.bytes.buffering', 'commit.interval.ms' and 'auto.offset.reset'",
                ));
            }
        }
        Ok(())
    }

    pub fn cache(&self) -> Option<Spanned<Cache>> {
        let off = self.cache_off.map(|span| Spanned { value: Cache::Off, span });
        off.or(self.commit.map(|Spanned { value, span }| Spanned { value: Cache::Commit(value), span }))
    }
}
