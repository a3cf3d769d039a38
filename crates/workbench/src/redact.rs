//! Takes keys and unused fields out of a text. Each change is kept only if the text then runs as before.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tideline_explain::brief;
use tideline_expr::Value;
use tideline_lang::edit;
use tideline_model::{Disclosure, Edit, Record, Redaction, Scenario, Token, TokenKind};
use tideline_sim::{Interner, Log, Pace};

use crate::{Produced, Session};

const MOST_NAMES: usize = 8;

/// How much of a value is dropped. The boldest is tried first.
#[derive(Clone, Copy, PartialEq)]
enum Cut {
    /// Unnamed fields at every depth, and a value that is no object.
    Deep,
    /// Unnamed fields of the value itself.
    Shallow,
    None,
}

/// New keys by the old.
#[derive(Default)]
struct Aliases(FxHashMap<Value, Value>);

impl Session {
    pub fn disclose(&self, wanted: Redaction) -> Disclosure {
        let (mut shared, mut refused) = (None, Redaction::default());
        let has_records = written(self.scenario()).next().is_some();
        if wanted.fields && has_records {
            shared =
                [Cut::Deep, Cut::Shallow].into_iter().find_map(|cut| self.redacted(cut, &Aliases::default()));
            refused.fields = shared.is_none();
        }
        if wanted.keys && has_records {
            let so_far = shared.as_ref().unwrap_or(self);
            let renamed = so_far.redacted(Cut::None, &Aliases::of(so_far.scenario()));
            refused.keys = renamed.is_none();
            shared = renamed.or(shared);
        }
        let shared = shared.as_ref().unwrap_or(self);
        let (scenario, mut fields) = (shared.scenario(), Vec::new());
        let mut keys = Vec::new();
        for record in written(scenario) {
            list(&mut keys, || brief(&record.key));
            match &record.value {
                Some(Value::Object(named)) => {
                    named.iter().for_each(|(name, _)| list(&mut fields, || name.to_string()))
                }
                Some(_) => list(&mut fields, || "value".into()),
                None => {}
            }
        }
        let files = scenario.files().map(|(file, _)| file.value.clone()).collect();
        Disclosure {
            text: shared.text().into(),
            refused,
            records: written(scenario).count() as u32,
            keys,
            fields,
            files,
        }
    }

    fn redacted(&self, cut: Cut, aliases: &Aliases) -> Option<Session> {
        let text: Rc<str> = edit::apply(self.text(), &self.edits(cut, aliases)).into();
        let (parsed, pace) = (self.produced.read(&text), Pace::default());
        let other =
            Pace::unbroken(async { Produced::new(text, parsed, &pace).await?.session(&pace).await }).ok()?;
        self.runs_like(&other, aliases).then_some(other)
    }

    fn edits(&self, cut: Cut, aliases: &Aliases) -> Vec<Edit> {
        let (text, scenario) = (self.text(), self.scenario());
        let (named, partitions) = (words_beside_records(text, scenario), self.partitions_by_line());
        let records: FxHashMap<_, _> = written(scenario).map(|record| (record.span.start, record)).collect();
        let (mut edits, mut done) = (Vec::new(), 0);
        for Token { span, kind } in self.produced.read(text).tokens {
            let Some(record) = records.get(&span.start) else {
                // An expectation names keys too.
                if kind == TokenKind::Key && span.start >= done {
                    let word = &text[span.range()];
                    let alias = aliases.0.get(&Value::from_json(word).unwrap_or_else(|_| word.into()));
                    edits.extend(alias.map(|alias| Edit { span, text: edit::word(alias) }));
                }
                continue;
            };
            let value = record.value.as_ref().and_then(|value| match value {
                Value::Object(_) | Value::Null => Some(pruned(value, cut, &named)),
                _ => (cut != Cut::Deep || named.contains("value")).then(|| value.clone()),
            });
            let value = value.map(|value| aliases.within(&value));
            let partition = partitions.get(&record.span.start).copied().filter(|_| !aliases.0.is_empty());
            edits.extend(edit::rewrite_record(
                text,
                record,
                aliases.key(&record.key),
                value.as_ref(),
                partition,
            ));
            done = record.span.end;
        }
        edits
    }

    /// Where each written record went, if its topic has a choice: another key would hash elsewhere.
    fn partitions_by_line(&self) -> FxHashMap<u32, u16> {
        let sent = self.produced.inputs.logs().iter().filter(|log| !log.partition.is_empty());
        let rows = sent.flat_map(|log| (0..log.len()).map(move |row| (log, row)));
        rows.filter_map(|(log, row)| Some((self.run.span(log.cause(row)?)?.start, log.partition(row))))
            .collect()
    }

    fn runs_like(&self, other: &Self, aliases: &Aliases) -> bool {
        let same_results = |old: &Log, new: &Log| {
            let same_row = |row| {
                (aliases.key(old.key(row)) == new.key(row) || aliases.within(old.key(row)) == *new.key(row))
                    && aliases.within(&old.value(row)) == new.value(row)
            };
            (&old.clock, &old.timestamp, &old.window, &old.tag)
                == (&new.clock, &new.timestamp, &new.window, &new.tag)
                && (0..old.len()).all(same_row)
        };
        let mut queries = self.run.queries.iter().zip(&other.run.queries);
        let mut groups = self.run.groups.iter().zip(&other.run.groups);
        let mut inputs = self.produced.inputs.logs().iter().zip(other.produced.inputs.logs());
        let answers = |session: &Self| Value::array(session.answers().flat_map(|(_, rows)| rows).cloned());
        inputs.all(|(old, new)| (&old.clock, &old.partition) == (&new.clock, &new.partition))
            && queries.all(|(old, new)| {
                old.outcomes() == new.outcomes() && same_results(&old.results, &new.results)
            })
            && groups.all(|(old, new)| old.times == new.times)
            && aliases.within(&answers(self)) == answers(other)
            && self.check().len() == other.check().len()
    }
}

impl Aliases {
    /// The new keys sort as the old ones do, which decides the order of results. Numbers stay numbers.
    fn of(scenario: &Scenario) -> Self {
        let mut interner = Interner::default();
        let mut ids: Vec<_> = written(scenario).map(|record| interner.intern(&record.key)).collect();
        let width = interner.finish(&mut ids).count().ilog10() as usize + 1;
        let alias = |(record, id): (&Record, u32)| {
            let alias = match record.key {
                Value::Null => return None,
                Value::Int(_) => Value::Int(10_i64.pow(width as u32) + i64::from(id)),
                _ => format!("k{id:0width$}").into(),
            };
            Some((record.key.clone(), alias))
        };
        Self(written(scenario).zip(ids).filter_map(alias).collect())
    }

    fn key<'a>(&'a self, key: &'a Value) -> &'a Value {
        self.0.get(key).unwrap_or(key)
    }

    /// A value often repeats its key. A number that equals one is left alone, being more likely an amount.
    fn within(&self, value: &Value) -> Value {
        match value {
            Value::Text(_) => self.key(value).clone(),
            Value::Array(items) => Value::array(items.iter().map(|item| self.within(item))),
            Value::Object(fields) => {
                Value::object(fields.iter().map(|(name, field)| (name.clone(), self.within(field))))
            }
            _ => value.clone(),
        }
    }
}

fn written(scenario: &Scenario) -> impl Iterator<Item = &Record> {
    scenario.sends.iter().filter(|send| send.file.is_none()).flat_map(|send| send.records.iter())
}

/// The text without its records, in lower case. A field is taken to be read if its name is in it.
fn words_beside_records(text: &str, scenario: &Scenario) -> Names {
    let mut rest = text.as_bytes().to_vec();
    written(scenario).for_each(|record| rest[record.span.range()].fill(b' '));
    let rest = String::from_utf8_lossy(&rest).to_lowercase();
    Names(words(&rest).map(String::from).collect())
}

struct Names(FxHashSet<String>);

impl Names {
    fn contains(&self, name: &str) -> bool {
        words(&name.to_lowercase()).all(|word| self.0.contains(word))
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn pruned(value: &Value, cut: Cut, named: &Names) -> Value {
    let (Value::Object(fields), Cut::Deep | Cut::Shallow) = (value, cut) else { return value.clone() };
    let inner = if cut == Cut::Deep { cut } else { Cut::None };
    let kept = fields.iter().filter(|(name, _)| named.contains(name));
    Value::object(kept.map(|(name, field)| (name.clone(), pruned(field, inner, named))))
}

/// Lists one more than is shown, as an ellipsis.
fn list(names: &mut Vec<String>, name: impl FnOnce() -> String) {
    if names.len() <= MOST_NAMES {
        let name = name();
        if !names.contains(&name) {
            names.push(if names.len() == MOST_NAMES { "…".into() } else { name });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOTH: Redaction = Redaction { keys: true, fields: true };

    fn disclose(text: &str, wanted: Redaction) -> Disclosure {
        crate::start(text).finish().unwrap().disclose(wanted)
    }

    #[test]
    fn keys_and_unused_fields_go_and_partitions_stay() {
        let text = r#"topic t partitions=3
send t
  1s zoe {"by": "zoe", "card": 4111, "trip": {"km": 3, "to": "home"}}
  9s "al b" {"by": "al b", "trip": {"km": 4}}
  2s zoe null partition=0
query q from=t
  window tumbling size=5s
  aggregate km=sum(trip->km), last=max(by)
expect results q match=some
  result zoe km=3
"#;
        let shared = disclose(text, BOTH);
        assert_eq!(shared.refused, Redaction::default());
        assert_eq!(
            (shared.records, shared.keys, shared.fields),
            (3, ["k2", "k1"].map(String::from).into(), ["by", "trip", "value"].map(String::from).into())
        );
        let partition = tideline_core::partition_of(b"zoe", 3);
        assert!(
            shared.text.contains(&format!(r#"1s k2 {{"by":"k2","trip":{{"km":3}}}} partition={partition}"#)),
            "{}",
            shared.text
        );
        assert!(shared.text.ends_with("result k2 km=3\n") && !shared.text.contains("zoe"));
    }

    #[test]
    fn a_value_that_nothing_reads_goes_whole() {
        let shared = disclose("send t\n1s 7 secret\nquery q from=t\naggregate n=count(*)", BOTH);
        assert!(shared.text.starts_with("send t\n1s 11 \n"), "{}", shared.text);
    }

    #[test]
    fn what_would_change_the_outcome_is_refused() {
        let text = "send t\n1s ann {\"a\": 1}\nquery q from=t\nwhere key = 'ann'";
        let shared = disclose(text, BOTH);
        assert_eq!((shared.refused, shared.text.as_str()), (BOTH, text));
    }
}
