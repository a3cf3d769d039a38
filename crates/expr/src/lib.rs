//! Values, and the expressions and aggregates that compute them. Knows no syntax and no windows.

mod aggregate;
mod compare;
mod expr;
mod failure;
mod json;
mod number;
mod value;

pub use aggregate::{Accumulator, AggregateCall, AggregateFunction};
pub use compare::Comparison;
pub use expr::{Expr, Row};
pub use failure::Failure;
pub use json::JsonError;
pub use number::Arithmetic;
pub use value::Value;
