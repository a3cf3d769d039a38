//! Expressions with every name resolved, and their evaluation.

use std::fmt::Write;
use std::rc::Rc;

use crate::{Arithmetic, Comparison, Failure, Value};

/// What an expression can read.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub key: &'a Value,
    pub value: &'a Value,
    pub timestamp: i64,
    pub partition: u32,
    pub offset: u64,
    /// The start and end of the key's window.
    pub window: Option<(i64, i64)>,
    /// The results of the query's aggregates, in the order of their calls.
    pub aggregates: &'a [Value],
}

impl<'a> Row<'a> {
    pub fn new(key: &'a Value, value: &'a Value) -> Self {
        Self { key, value, timestamp: 0, partition: 0, offset: 0, window: None, aggregates: &[] }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Literal(Value),
    Key,
    Value,
    Timestamp,
    Offset,
    Partition,
    WindowStart,
    WindowEnd,
    /// The result of the query's nth aggregate.
    Aggregate(usize),
    /// A field of an object. Null if there is none.
    Field(Box<Expr>, Rc<str>),
    Array(Vec<Expr>),
    Object(Vec<(Rc<str>, Expr)>),
    Arithmetic(Arithmetic, Box<Expr>, Box<Expr>),
    Compare(Comparison, Box<Expr>, Box<Expr>),
    /// True if all are, tried in order.
    And(Vec<Expr>),
    /// True if any is, tried in order.
    Or(Vec<Expr>),
    Not(Box<Expr>),
    IsNull(Box<Expr>),
    /// The parts as one text. Null if a part is.
    Concat(Vec<Expr>),
    /// The result of the first condition that holds, or else the last expression.
    Case(Vec<(Expr, Expr)>, Box<Expr>),
}

impl Expr {
    pub fn eval(&self, row: &Row) -> Result<Value, Failure> {
        Ok(match self {
            Self::Literal(value) => value.clone(),
            Self::Key => row.key.clone(),
            Self::Value => row.value.clone(),
            Self::Timestamp => Value::Int(row.timestamp),
            Self::Offset => Value::Int(row.offset as i64),
            Self::Partition => Value::Int(row.partition.into()),
            Self::WindowStart => row.window.map(|(start, _)| start).into(),
            Self::WindowEnd => row.window.map(|(_, end)| end).into(),
            Self::Aggregate(index) => row.aggregates.get(*index).cloned().into(),
            Self::Field(object, name) => object.eval(row)?.field(name).cloned().into(),
            Self::Array(items) => {
                Value::Array(items.iter().map(|item| item.eval(row)).collect::<Result<_, _>>()?)
            }
            Self::Object(fields) => {
                let fields = fields.iter().map(|(name, field)| Ok((name.clone(), field.eval(row)?)));
                Value::Object(fields.collect::<Result<_, _>>()?)
            }
            Self::Arithmetic(operator, a, b) => operator.apply(&a.eval(row)?, &b.eval(row)?)?,
            Self::Compare(operator, a, b) => operator.holds(&a.eval(row)?, &b.eval(row)?)?.into(),
            Self::And(conditions) => (!any_is(false, conditions, row)?).into(),
            Self::Or(conditions) => any_is(true, conditions, row)?.into(),
            Self::Not(condition) => (!condition.holds(row)?).into(),
            Self::IsNull(operand) => operand.eval(row)?.is_null().into(),
            Self::Concat(parts) => {
                let mut text = String::new();
                for part in parts {
                    match part.eval(row)? {
                        Value::Null => return Ok(Value::Null),
                        part => _ = write!(text, "{part}"),
                    }
                }
                text.into()
            }
            Self::Case(branches, otherwise) => {
                for (condition, result) in branches {
                    if condition.holds(row)? {
                        return result.eval(row);
                    }
                }
                otherwise.eval(row)?
            }
        })
    }

    /// Evaluates a condition. Null does not hold.
    pub fn holds(&self, row: &Row) -> Result<bool, Failure> {
        match self.eval(row)? {
            Value::Bool(holds) => Ok(holds),
            Value::Null => Ok(false),
            other => Err(Failure::expected("true or false", &other)),
        }
    }
}

fn any_is(wanted: bool, conditions: &[Expr], row: &Row) -> Result<bool, Failure> {
    for condition in conditions {
        if condition.holds(row)? == wanted {
            return Ok(true);
        }
    }
    Ok(false)
}
