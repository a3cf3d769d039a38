//! Aggregates: a starting state, a step for each row, a merge for sessions and panes, and a result.

use crate::{Arithmetic, Expr, Failure, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum AggregateFunction {
    /// The rows whose argument is not null, or all rows if there is no argument.
    Count,
    Sum,
    Avg,
    Min,
    Max,
    First,
    Last,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AggregateCall {
    pub function: AggregateFunction,
    pub args: Vec<Expr>,
}

/// The state of one call for one key and window.
#[derive(Clone, Debug, PartialEq)]
pub struct Accumulator {
    count: i64,
    value: Value,
}

impl AggregateCall {
    pub fn start(&self) -> Accumulator {
        let sums = matches!(self.function, AggregateFunction::Sum | AggregateFunction::Avg);
        Accumulator { count: 0, value: if sums { Value::Int(0) } else { Value::Null } }
    }

    /// Folds in one row, given the values of `self.args` for it.
    pub fn add(&self, state: &mut Accumulator, args: &[Value]) -> Result<(), Failure> {
        match args.first() {
            Some(Value::Null) => Ok(()),
            value => self.merge(state, &Accumulator { count: 1, value: value.cloned().into() }),
        }
    }

    /// Folds in the state of rows that come after those of `state`.
    pub fn merge(&self, state: &mut Accumulator, later: &Accumulator) -> Result<(), Failure> {
        use AggregateFunction::*;
        if later.count == 0 {
            return Ok(());
        }
        let (old, new) = (&state.value, &later.value);
        match self.function {
            Count => {}
            Sum | Avg => state.value = Arithmetic::Add.apply(old, new)?,
            Min if !old.is_null() && old.order(new)?.is_le() => {}
            Max if !old.is_null() && old.order(new)?.is_ge() => {}
            First if !old.is_null() => {}
            Min | Max | First | Last => state.value = new.clone(),
        }
        state.count += later.count;
        Ok(())
    }

    pub fn result(&self, state: &Accumulator) -> Result<Value, Failure> {
        Ok(match self.function {
            AggregateFunction::Count => state.count.into(),
            AggregateFunction::Avg if state.count == 0 => Value::Null,
            AggregateFunction::Avg => (state.value.double()? / state.count as f64).into(),
            _ => state.value.clone(),
        })
    }

    /// Whether the result is the same in any order and grouping of the rows, given no doubles.
    pub fn is_order_free(&self) -> bool {
        !matches!(self.function, AggregateFunction::First | AggregateFunction::Last)
    }

    /// Whether this is a count, sum or average whose state equals the starting one.
    pub fn is_blank(&self, state: &Accumulator) -> bool {
        match self.function {
            AggregateFunction::Count | AggregateFunction::Avg => state.count == 0,
            AggregateFunction::Sum => state.value.as_f64() == Some(0.0),
            _ => false,
        }
    }
}
