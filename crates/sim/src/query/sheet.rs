//! A log after its steps, worked out a column at a time. Where that gives up, the steps go record by record.

use std::cell::OnceCell;
use std::rc::Rc;

use tideline_core::Millis;
use tideline_expr::{Bulk, Column, Expr, Value};
use tideline_model::{Spanned, Step};

use super::steps::TIMES;
use crate::{KeyId, Log};

pub struct Sheet<'a> {
    input: &'a Log,
    pub key: Key,
    pub value: Column,
    /// Without them, the input's own.
    pub timestamp: Option<Rc<Vec<Millis>>>,
    /// Which rows pass the filters. Without it, all do.
    pub kept: Option<Vec<bool>>,
    /// The input's own keys once they are needed, and the first id that is in use.
    own_keys: OnceCell<(Column, usize)>,
}

#[derive(Clone)]
pub enum Key {
    /// The input's own.
    Own,
    /// One for each of the input's keys, from which alone it follows.
    ById(Column),
    ByRow(Column),
}

impl Key {
    /// What has replaced a row's own key.
    #[inline]
    pub fn of(&self, input: &Log, row: usize) -> Option<Value> {
        match self {
            Self::Own => None,
            Self::ById(keys) => Some(keys.get(input.key[row] as usize)),
            Self::ByRow(keys) => Some(keys.get(row)),
        }
    }
}

impl<'a> Sheet<'a> {
    pub fn new(input: &'a Log) -> Option<Self> {
        let has_tombstones = !input.window.is_empty() && (0..input.len()).any(|row| input.is_tombstone(row));
        (!has_tombstones && !input.is_empty()).then(|| Self::of_values(input))
    }

    /// With the column of values as it is, even in the rows of tombstones.
    pub fn of_values(input: &'a Log) -> Self {
        let value = input.values.clone();
        Self { input, key: Key::Own, value, timestamp: None, kept: None, own_keys: OnceCell::new() }
    }

    pub fn pass(mut self, steps: &[Spanned<Step>]) -> Option<Self> {
        steps.iter().try_for_each(|step| self.take(&step.value)).map(|()| self)
    }

    pub fn keeps(&self, row: usize) -> bool {
        self.kept.as_ref().is_none_or(|kept| kept[row])
    }

    pub fn eval(&self, expr: &Expr) -> Option<Column> {
        Bulk { rows: self.input.len(), leaf: &|leaf| self.leaf(leaf) }.eval(expr)
    }

    /// Evaluates once for each key, if the key is all that the expression reads.
    pub fn eval_key(&self, expr: &Expr) -> Option<Key> {
        let ids = self.input.keys.count();
        let own = || (0..ids).map(|id| self.input.keys.value(id as u32).clone());
        let keys = |leaf: &Expr| match (leaf, &self.key) {
            (Expr::Key, Key::Own) => Some(own().collect()),
            (Expr::Key, Key::ById(keys)) => Some(keys.clone()),
            _ => None,
        };
        let by_id = |keys: Column, first: usize| {
            let is_own = own().enumerate().skip(first).all(|(id, own)| keys.get(id) == own);
            if is_own { Key::Own } else { Key::ById(keys) }
        };
        if let Some(keys) = (Bulk { rows: ids, leaf: &keys }).eval(expr) {
            return Some(by_id(keys, 0));
        }
        // The key may have passed through an object on its way.
        let keys = self.eval(expr)?;
        let own_keys = self.own_keys.get();
        let entries = own_keys.and_then(|(own, first)| Some(by_id(keys.entries_like(own)?.clone(), *first)));
        Some(entries.unwrap_or(Key::ByRow(keys)))
    }

    fn take(&mut self, step: &Step) -> Option<()> {
        match step {
            Step::Filter(condition) => {
                match (Bulk { rows: self.input.len(), leaf: &|leaf| self.leaf(leaf) }).truths(condition)? {
                    Column::Truths(holds) => match &mut self.kept {
                        Some(kept) => kept.iter_mut().zip(&*holds).for_each(|(kept, holds)| *kept &= holds),
                        None => self.kept = Some(Rc::unwrap_or_clone(holds)),
                    },
                    Column::Same(Value::Bool(true), _) => {}
                    _ => self.kept = Some(vec![false; self.input.len()]),
                }
            }
            Step::Map(value) => self.value = self.eval(value)?,
            Step::Rewrite { key, value } | Step::Read { key, value } => {
                let key = key.as_ref().map_or_else(|| Some(self.key.clone()), |key| self.eval_key(key))?;
                (self.key, self.value) = (key, self.eval(value)?);
            }
            Step::Retime(time) => match self.eval(time)? {
                Column::Ints(times) if times.iter().all(|time| TIMES.contains(time)) => {
                    self.timestamp = Some(times)
                }
                _ => return None,
            },
            Step::Explode(_) | Step::FilterTable(_) | Step::Limit(_) => return None,
        }
        Some(())
    }

    fn leaf(&self, leaf: &Expr) -> Option<Column> {
        let (input, rows) = (self.input, 0..self.input.len());
        let ints = |int: &dyn Fn(usize) -> i64| Column::from(rows.clone().map(int).collect::<Vec<_>>());
        let is_windowed = || input.tag.iter().all(|tag| tag.windowed);
        Some(match (leaf, &self.key) {
            (Expr::Value, _) => self.value.clone(),
            (Expr::Key, Key::Own) => self.own_keys.get_or_init(|| own_keys(input)).0.clone(),
            (Expr::Key, Key::ById(keys)) => keys.select(&input.key),
            (Expr::Key, Key::ByRow(keys)) => keys.clone(),
            (Expr::Timestamp, _) => {
                self.timestamp.clone().map_or_else(|| input.timestamp.clone().into(), Column::Ints)
            }
            (Expr::Partition, _) => ints(&|row| input.partition(row).into()),
            (Expr::Offset, _) => ints(&|row| input.offset(row)),
            (Expr::WindowStart, _) if is_windowed() => ints(&|row| input.window[row].start),
            (Expr::WindowEnd, _) if is_windowed() => ints(&|row| input.window[row].end),
            _ => return None,
        })
    }
}

fn own_keys(input: &Log) -> (Column, usize) {
    // A function would fail on the null key even if no row has it, so another then stands in.
    let first = KeyId::from(!input.is_empty() && !input.has_null_key());
    let keys = (0..input.keys.count() as KeyId).map(|id| input.keys.value(id.max(first)).clone());
    (Column::dictionary(keys.collect(), &input.key), first as usize)
}
