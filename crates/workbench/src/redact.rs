//! Takes keys and unused fields out of a scenario and its attachments. Each change is kept only if it then runs
//! as before.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tideline_core::{Placer, Random};
use tideline_expr::Value;
use tideline_lang::edit;
use tideline_model::{
    Attachment, Edit, Millis, Partitioner, Record, Records, RecordsBuilder, Redaction, Scenario, Spanned,
    Token, TokenKind, Topic,
};
use tideline_sim::{Interner, Log, Pace};

use crate::{Produced, Session};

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

/// What becomes of each record.
struct Rewrite<'a> {
    cut: Cut,
    named: Names,
    aliases: &'a Aliases,
}

impl Session {
    /// The run of a scenario with less in it, if anything could go, and what of `wanted` could not.
    pub(crate) async fn redact(&self, wanted: Redaction, pace: &Pace) -> (Option<Self>, Redaction) {
        let (mut shared, mut refused) = (None, Redaction::default());
        let has_records = self.scenario().sends.iter().any(|send| send.all().next().is_some());
        if wanted.fields && has_records {
            for cut in [Cut::Deep, Cut::Shallow] {
                if shared.is_none() {
                    shared = self.redacted(cut, &Aliases::default(), pace).await;
                }
            }
            refused.fields = shared.is_none();
        }
        if wanted.keys && has_records {
            let so_far = shared.as_ref().unwrap_or(self);
            let renamed = so_far.redacted(Cut::None, &Aliases::of(so_far.scenario()), pace).await;
            refused.keys = renamed.is_none();
            shared = renamed.or(shared);
        }
        (shared, refused)
    }

    async fn redacted(&self, cut: Cut, aliases: &Aliases, pace: &Pace) -> Option<Session> {
        let scenario = self.scenario();
        let rewrite = Rewrite { cut, named: words_beside_records(self.text(), scenario), aliases };
        let mut files = FxHashMap::default();
        for send in &scenario.sends {
            if let Some(file) = send.file.as_ref().filter(|file| !files.contains_key(&*file.name)) {
                files.insert(
                    &*file.name,
                    Rc::new(rewrite.attachment(file, &scenario.topics[send.topic], pace).await),
                );
            }
        }
        let text: Rc<str> = edit::apply(self.text(), &self.edits(&rewrite)).into();
        let parsed = crate::read_with(&text, &|name| files.get(name).cloned());
        let other = Produced::new(text, parsed, pace).await.ok()?.session(pace).await.ok()?;
        self.runs_like(&other, aliases).then_some(other)
    }

    fn edits(&self, rewrite: &Rewrite) -> Vec<Edit> {
        let (text, aliases, partitions) = (self.text(), rewrite.aliases, self.partitions_by_line());
        let records: FxHashMap<_, _> =
            written(self.scenario()).map(|record| (record.span.start, record)).collect();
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
            let partition = partitions.get(&record.span.start).copied().filter(|_| !aliases.0.is_empty());
            let (key, value) = (aliases.key(&record.key), rewrite.value(record));
            edits.extend(edit::rewrite_record(text, record, key, value.as_ref(), partition));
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

impl Rewrite<'_> {
    fn value(&self, record: &Record) -> Option<Value> {
        let value = match record.value.as_ref()? {
            value @ (Value::Object(_) | Value::Null) => pruned(value, self.cut, &self.named),
            _ if self.cut == Cut::Deep && !self.named.contains("value") => return None,
            value => value.clone(),
        };
        Some(if self.aliases.0.is_empty() { value } else { self.aliases.within(&value) })
    }

    /// A record whose key picked its partition now names it, since another key would hash elsewhere.
    async fn attachment(&self, file: &Attachment, topic: &Topic, pace: &Pace) -> Records {
        let mut interner = Interner::new(topic.key_format);
        let mut ids = file.records.keys.map(|key| interner.intern(&key));
        let keys = interner.finish(&mut ids);
        let pins = !self.aliases.0.is_empty()
            && topic.partitions_at(Millis::MAX) > 1
            && topic.partitioner != Partitioner::RoundRobin;
        let mut placer = Placer::new(topic.partitioner, Random::new(0, 0));
        let (mut rewritten, mut clock) = (RecordsBuilder::default(), Millis::MIN);
        for batch in Pace::batches(ids.len()) {
            for row in batch.clone() {
                let record = file.records.get(row, file.span);
                clock = record.arrival(clock);
                let partition = record.partition.or_else(|| {
                    let key = keys.bytes(ids[row]).filter(|_| pins)?;
                    Some(Spanned {
                        value: placer.place(Some(key), || 0, topic.partitions_at(clock)),
                        span: file.span,
                    })
                });
                let (key, value) = (self.aliases.key(&record.key).clone(), self.value(&record));
                rewritten.push(&Record { key, value, partition, ..record });
            }
            pace.after(batch, ids.len()).await;
        }
        rewritten.finish()
    }
}

impl Aliases {
    /// The new keys sort as the old ones do, which decides the order of results. Numbers stay numbers.
    fn of(scenario: &Scenario) -> Self {
        let (keys, mut interner) = (keys(scenario), Interner::default());
        let mut ids: Vec<_> = keys.iter().map(|key| interner.intern(key)).collect();
        let width = interner.finish(&mut ids).count().ilog10() as usize + 1;
        let alias = |(key, id): (Value, u32)| {
            let alias = match key {
                Value::Null => return None,
                Value::Int(_) => Value::Int(10_i64.pow(width as u32) + i64::from(id)),
                _ => format!("k{id:0width$}").into(),
            };
            Some((key, alias))
        };
        Self(keys.into_iter().zip(ids).filter_map(alias).collect())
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
    scenario.sends.iter().flat_map(|send| &send.records)
}

/// The distinct keys of the written and attached records, in order of first mention.
pub fn keys(scenario: &Scenario) -> Vec<Value> {
    let (mut keys, mut known) = (Vec::new(), FxHashSet::default());
    let mut see = |key: Value| keys.extend(known.insert(key.clone()).then_some(key));
    for send in &scenario.sends {
        send.records.iter().for_each(|record| see(record.key.clone()));
        send.attached().into_iter().for_each(|records| _ = records.keys.map(&mut see));
    }
    keys
}

/// The text without its records, in lower case. A field is taken to be read if its name is in it.
fn words_beside_records(text: &str, scenario: &Scenario) -> Names {
    let mut rest = text.as_bytes().to_vec();
    written(scenario).for_each(|record| rest[record.span.range()].fill(b' '));
    let rest = String::from_utf8_lossy(&rest).to_lowercase();
    Names { words: words(&rest).map(String::from).collect(), verdicts: RefCell::default() }
}

struct Names {
    words: FxHashSet<String>,
    /// Each of millions of records asks about the same few names.
    verdicts: RefCell<FxHashMap<String, bool>>,
}

impl Names {
    fn contains(&self, name: &str) -> bool {
        let mut verdicts = self.verdicts.borrow_mut();
        verdicts.get(name).copied().unwrap_or_else(|| {
            let is_named = words(&name.to_lowercase()).all(|word| self.words.contains(word));
            *verdicts.entry(name.into()).or_insert(is_named)
        })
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
