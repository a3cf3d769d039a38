//! The values of many rows, kept so that numbers and the fields of objects lie side by side.

use std::rc::Rc;

use crate::Value;

/// Keeps the most compact form that suits all that it has been given. Cloning copies no values.
#[derive(Clone, Debug)]
pub enum Column {
    Ints(Rc<Vec<i64>>),
    Truths(Rc<Vec<bool>>),
    /// Objects that all have the same fields, of which there is at least one.
    Fields(Vec<(Rc<str>, Column)>),
    Mixed(Rc<Vec<Value>>),
    /// One value in so many rows.
    Same(Value, usize),
}

impl Default for Column {
    fn default() -> Self {
        Self::Ints(Rc::default())
    }
}

impl Column {
    pub fn len(&self) -> usize {
        match self {
            Self::Ints(ints) => ints.len(),
            Self::Truths(truths) => truths.len(),
            Self::Fields(fields) => fields.first().map_or(0, |(_, field)| field.len()),
            Self::Mixed(values) => values.len(),
            Self::Same(_, rows) => *rows,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, row: usize) -> Value {
        match self {
            Self::Ints(ints) => Value::Int(ints[row]),
            _ => self.build(row),
        }
    }

    fn build(&self, row: usize) -> Value {
        match self {
            Self::Ints(ints) => Value::Int(ints[row]),
            Self::Truths(truths) => Value::Bool(truths[row]),
            Self::Fields(fields) => {
                Value::object(fields.iter().map(|(name, field)| (name.clone(), field.get(row))))
            }
            Self::Mixed(values) => values[row].clone(),
            Self::Same(value, _) => value.clone(),
        }
    }

    pub fn as_ints(&self) -> Option<&[i64]> {
        if let Self::Ints(ints) = self { Some(ints) } else { None }
    }

    /// The values that lie outside the compact forms. Only these can be null or doubles.
    pub fn loose(&self) -> &[Value] {
        match self {
            Self::Mixed(values) => values,
            Self::Same(value, 1..) => std::slice::from_ref(value),
            _ => &[],
        }
    }

    #[inline]
    pub fn is_null(&self, row: usize) -> bool {
        self.loose().get(row).or(self.loose().first()).is_some_and(Value::is_null)
    }

    #[inline]
    pub fn push(&mut self, value: Value) {
        match (&mut *self, value) {
            (Self::Ints(ints), Value::Int(int)) => Rc::make_mut(ints).push(int),
            (_, value) => self.push_other(value),
        }
    }

    fn push_other(&mut self, value: Value) {
        if self.is_empty() {
            *self = Self::suiting(&value);
        }
        match (&mut *self, value) {
            (Self::Ints(ints), Value::Int(int)) => Rc::make_mut(ints).push(int),
            (Self::Truths(truths), Value::Bool(truth)) => Rc::make_mut(truths).push(truth),
            (Self::Mixed(values), value) => Rc::make_mut(values).push(value),
            (Self::Fields(columns), Value::Object(fields)) if have_same_names(columns, &fields) => {
                columns
                    .iter_mut()
                    .zip(&*fields)
                    .for_each(|((_, column), (_, field))| column.push(field.clone()));
            }
            (_, value) => {
                *self =
                    Self::Mixed(Rc::new((0..self.len()).map(|row| self.get(row)).chain([value]).collect()))
            }
        }
    }

    /// An empty column of the form for a value.
    fn suiting(value: &Value) -> Self {
        match value {
            Value::Int(_) => Self::default(),
            Value::Bool(_) => Self::Truths(Rc::default()),
            Value::Object(fields) if !fields.is_empty() => {
                Self::Fields(fields.iter().map(|(name, _)| (name.clone(), Self::default())).collect())
            }
            _ => Self::Mixed(Rc::default()),
        }
    }

    pub fn reserve(&mut self, more: usize) {
        match self {
            Self::Ints(ints) => Rc::make_mut(ints).reserve_exact(more),
            Self::Mixed(values) => Rc::make_mut(values).reserve_exact(more),
            Self::Fields(fields) => fields.iter_mut().for_each(|(_, field)| field.reserve(more)),
            Self::Truths(_) | Self::Same(..) => {}
        }
    }

    pub fn append(&mut self, more: &Self) {
        match (&mut *self, more) {
            (Self::Ints(ints), Self::Ints(more)) => Rc::make_mut(ints).extend_from_slice(more),
            (Self::Fields(columns), Self::Fields(more)) if have_same_names(columns, more) => {
                columns.iter_mut().zip(more).for_each(|((_, column), (_, more))| column.append(more));
            }
            _ => (0..more.len()).for_each(|row| self.push(more.get(row))),
        }
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        fn pick<T: Clone>(all: &[T], rows: &[u32]) -> Rc<Vec<T>> {
            Rc::new(rows.iter().map(|&row| all[row as usize].clone()).collect())
        }
        match self {
            Self::Ints(ints) => Self::Ints(pick(ints, rows)),
            Self::Truths(truths) => Self::Truths(pick(truths, rows)),
            Self::Fields(fields) => {
                Self::Fields(fields.iter().map(|(name, field)| (name.clone(), field.select(rows))).collect())
            }
            Self::Mixed(values) => Self::Mixed(pick(values, rows)),
            Self::Same(value, _) => Self::Same(value.clone(), rows.len()),
        }
    }
}

fn have_same_names<A, B>(a: &[(Rc<str>, A)], b: &[(Rc<str>, B)]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|((a, _), (b, _))| Rc::ptr_eq(a, b) || a == b)
}

impl From<Vec<i64>> for Column {
    fn from(ints: Vec<i64>) -> Self {
        Self::Ints(ints.into())
    }
}

impl FromIterator<Value> for Column {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        let mut column = Self::default();
        values.into_iter().for_each(|value| column.push(value));
        column
    }
}
