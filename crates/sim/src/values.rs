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
}
