//! The values of a log, kept in columns.

use std::rc::Rc;

use tideline_expr::Value;

/// Stays a plain array of integers for as long as it is given nothing else.
#[derive(Clone, Debug)]
pub enum Column {
    Ints(Vec<i64>),
    Mixed(Vec<Value>),
}

impl Default for Column {
    fn default() -> Self {
        Self::Ints(Vec::new())
    }
}

impl Column {
    #[inline]
    pub fn push(&mut self, value: Value) {
        match (&mut *self, value) {
            (Self::Ints(ints), Value::Int(int)) => ints.push(int),
            (Self::Mixed(values), value) => values.push(value),
            (Self::Ints(ints), value) => {
                *self = Self::Mixed(ints.iter().map(|&int| int.into()).chain([value]).collect());
            }
        }
    }

    #[inline]
    pub fn get(&self, row: usize) -> Value {
        match self {
            Self::Ints(ints) => Value::Int(ints[row]),
            Self::Mixed(values) => values[row].clone(),
        }
    }

    pub fn reserve(&mut self, more: usize) {
        match self {
            Self::Ints(ints) => ints.reserve_exact(more),
            Self::Mixed(values) => values.reserve_exact(more),
        }
    }

    pub fn as_ints(&self) -> Option<&[i64]> {
        match self {
            Self::Ints(ints) => Some(ints),
            Self::Mixed(_) => None,
        }
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        match self {
            Self::Ints(ints) => Self::Ints(select(ints, rows)),
            Self::Mixed(values) => Self::Mixed(select(values, rows)),
        }
    }
}

/// These rows of a column, or none of one that is left empty.
pub(crate) fn select<T: Clone>(column: &[T], rows: &[u32]) -> Vec<T> {
    if column.is_empty() {
        Vec::new()
    } else {
        rows.iter().map(|&row| column[row as usize].clone()).collect()
    }
}

#[derive(Clone, Debug)]
pub enum Values {
    Whole(Column),
    /// Objects that all have the same fields, as a query's results do.
    Fields(Vec<(Rc<str>, Column)>),
}

impl Default for Values {
    fn default() -> Self {
        Self::Whole(Column::default())
    }
}

impl Values {
    #[inline]
    pub fn get(&self, row: usize) -> Value {
        match self {
            Self::Whole(column) => column.get(row),
            Self::Fields(fields) => {
                Value::object(fields.iter().map(|(name, column)| (name.clone(), column.get(row))))
            }
        }
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        match self {
            Self::Whole(column) => Self::Whole(column.select(rows)),
            Self::Fields(fields) => Self::Fields(
                fields.iter().map(|(name, column)| (name.clone(), column.select(rows))).collect(),
            ),
        }
    }
}
