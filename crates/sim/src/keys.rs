//! Keys, interned by their bytes, since that is all that Kafka sees of them.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tideline_expr::Value;
use tideline_model::KeyFormat;

/// Within one `Keys`, ids rise with the keys' bytes, so results are sorted by comparing numbers.
pub type KeyId = u32;

pub const NULL_KEY: KeyId = 0;

#[derive(Clone, Debug)]
pub struct Keys(Vec<(Rc<[u8]>, Value)>);

impl Default for Keys {
    fn default() -> Self {
        Self(vec![(Rc::default(), Value::Null)])
    }
}

impl Keys {
    pub fn value(&self, key: KeyId) -> &Value {
        &self.0[key as usize].1
    }

    pub fn bytes(&self, key: KeyId) -> Option<&[u8]> {
        let (bytes, value) = &self.0[key as usize];
        (!value.is_null()).then_some(bytes)
    }

    /// The id of the key with these bytes.
    pub fn find(&self, bytes: Option<&[u8]>) -> Option<KeyId> {
        let Some(bytes) = bytes else { return Some(NULL_KEY) };
        self.0[1..].binary_search_by(|(other, _)| (**other).cmp(bytes)).ok().map(|index| index as KeyId + 1)
    }

    /// Whether a group without a key has an id beside `NULL_KEY`.
    pub fn has_nameless(&self) -> bool {
        self.0[1..].iter().any(|(_, key)| key.is_null())
    }

    /// Whether a topic with keys in this format would have these very keys.
    pub fn are_written_in(&self, format: KeyFormat) -> bool {
        self.0[1..]
            .iter()
            .all(|(bytes, key)| !key.is_null() && with_bytes(key, format, |written| *written == **bytes))
    }

    /// How many ids there are, the null key's included.
    pub fn count(&self) -> usize {
        self.0.len()
    }
}

fn with_bytes<T>(key: &Value, format: KeyFormat, take: impl FnOnce(&[u8]) -> T) -> T {
    match (key, format) {
        (Value::Text(text), _) if format != KeyFormat::Json => take(text.as_bytes()),
        (&Value::Int(int), KeyFormat::Int) if let Ok(int) = i32::try_from(int) => take(&int.to_be_bytes()),
        (Value::Int(int), KeyFormat::Long) => take(&int.to_be_bytes()),
        (_, KeyFormat::Double) if let Some(double) = key.as_f64() => take(&double.to_be_bytes()),
        _ => take(key.to_json().as_bytes()),
    }
}

/// Gives out provisional ids, which `finish` puts in order.
#[derive(Default)]
pub struct Interner {
    format: KeyFormat,
    keys: Keys,
    ids: FxHashMap<Rc<[u8]>, KeyId>,
    /// Spares writing a number out each time.
    ints: FxHashMap<i64, KeyId>,
}

impl Interner {
    pub fn new(format: KeyFormat) -> Self {
        Self { format, ..Self::default() }
    }

    pub fn intern(&mut self, key: &Value) -> KeyId {
        let Value::Int(int) = *key else { return self.intern_written(key) };
        self.ints.get(&int).copied().unwrap_or_else(|| {
            let id = self.intern_written(key);
            self.ints.insert(int, id);
            id
        })
    }

    fn intern_written(&mut self, key: &Value) -> KeyId {
        if key.is_null() {
            NULL_KEY
        } else {
            with_bytes(key, self.format, |bytes| self.intern_as(bytes, key))
        }
    }

    /// Interns a key that is written as these bytes.
    pub fn intern_as(&mut self, bytes: &[u8], key: &Value) -> KeyId {
        if let Some(&id) = self.ids.get(bytes) {
            return id;
        }
        let (id, bytes) = (self.keys.count() as KeyId, Rc::<[u8]>::from(bytes));
        self.ids.insert(bytes.clone(), id);
        self.keys.0.push((bytes, key.clone()));
        id
    }

    /// The id of a group that has no key, but unlike `NULL_KEY` is aggregated.
    pub fn nameless(&mut self) -> KeyId {
        // No text has this byte.
        self.intern_as(&[0xff], &Value::Null)
    }

    /// The ids here of all of `keys`.
    pub fn adopt(&mut self, keys: &Keys) -> Vec<KeyId> {
        let adopt = |(bytes, key): &(Rc<[u8]>, Value)| {
            if key.is_null() { NULL_KEY } else { self.intern_as(bytes, key) }
        };
        let others = keys.0[1..].iter().map(adopt);
        std::iter::once(NULL_KEY).chain(others).collect()
    }

    /// Sorts the keys, and rewrites the provisional ids in `column`.
    pub fn finish(self, column: &mut [KeyId]) -> Rc<Keys> {
        let mut sorted: Vec<_> = self.keys.0.into_iter().zip(0..).collect();
        sorted[1..].sort_unstable_by(|((a, _), _), ((b, _), _)| a.cmp(b));
        let mut ranks = vec![NULL_KEY; sorted.len()];
        for (rank, &(_, id)) in (0..).zip(&sorted) {
            ranks[id] = rank;
        }
        for key in column {
            *key = ranks[*key as usize];
        }
        Rc::new(Keys(sorted.into_iter().map(|(key, _)| key).collect()))
    }
}
