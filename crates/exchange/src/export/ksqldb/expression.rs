//! Expressions in ksqlDB's SQL.

use std::rc::Rc;

use tideline_expr::{AggregateCall, AggregateFunction, Comparison, Conversion, Expr, Nulls, Value};

use crate::export::columns::{Column, Kind};
use crate::export::signs::{arithmetic_sign, comparison_sign};

pub const KEY: &str = "RECORD_KEY";
/// The column of a value that is not an object.
pub const VALUE: &str = "RECORD_VALUE";
pub const TIME: &str = "EVENT_TIME";

pub fn quoted(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

pub fn text(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// Writes expressions, and notes in `value` which columns they read. None stands for what has no SQL.
pub struct Writer<'a, 'b> {
    pub value: &'b mut Column<'a>,
}

impl Writer<'_, '_> {
    pub fn expression(&mut self, expr: &Expr) -> Option<String> {
        Some(match expr {
            Expr::Literal(Value::Text(literal)) => text(literal),
            Expr::Literal(Value::Array(_) | Value::Object(_) | Value::Bytes(_)) => return None,
            Expr::Literal(literal) => literal.to_string(),
            Expr::Key => KEY.into(),
            Expr::Timestamp => "ROWTIME".into(),
            Expr::Partition => "ROWPARTITION".into(),
            Expr::Offset => "ROWOFFSET".into(),
            Expr::Value | Expr::Field(..) => self.column(&path(expr)?)?,
            Expr::Arithmetic(operator, a, b) => self.joined([&**a, b], arithmetic_sign(*operator))?,
            Expr::Compare(Comparison::Equal, a, b) => self.joined([&**a, b], "=")?,
            Expr::Compare(operator, a, b) => self.joined([&**a, b], comparison_sign(*operator))?,
            Expr::And(conditions) => self.joined(conditions, "AND")?,
            Expr::Or(conditions) => self.joined(conditions, "OR")?,
            Expr::Not(condition) => format!("NOT {}", self.operand(condition)?),
            Expr::IsNull(operand) => format!("{} IS NULL", self.operand(operand)?),
            Expr::Concat(parts) => {
                let parts = parts.iter().map(|part| match part {
                    Expr::Literal(Value::Text(_)) => self.expression(part),
                    _ => Some(format!("CAST({} AS STRING)", self.expression(part)?)),
                });
                parts.collect::<Option<Vec<_>>>()?.join(" + ")
            }
            Expr::Case(branches, otherwise) => {
                let branches = branches.iter().map(|(condition, result)| {
                    Some(format!("WHEN {} THEN {} ", self.expression(condition)?, self.expression(result)?))
                });
                format!(
                    "CASE {}ELSE {} END",
                    branches.collect::<Option<String>>()?,
                    self.expression(otherwise)?
                )
            }
            Expr::Convert(operand, conversion) => {
                let Conversion::Cast { to, .. } = &**conversion else { return None };
                format!("CAST({} AS {to})", self.expression(operand)?)
            }
            Expr::Call(function, arguments, lambdas) if lambdas.is_empty() => {
                self.call(function.name, arguments)?
            }
            _ => return None,
        })
    }

    pub fn aggregate(&mut self, call: &AggregateCall) -> Option<String> {
        let name = match call.function {
            AggregateFunction::Count if call.args.is_empty() => return Some("COUNT(*)".into()),
            AggregateFunction::Count => "COUNT",
            AggregateFunction::Sum | AggregateFunction::DecimalSum(_) => "SUM",
            AggregateFunction::Avg => "AVG",
            AggregateFunction::Min => "MIN",
            AggregateFunction::Max => "MAX",
            AggregateFunction::StdDev(_) => "STDDEV_SAMPLE",
            AggregateFunction::Histogram => "HISTOGRAM",
            AggregateFunction::First(None, Nulls::Skip) => "EARLIEST_BY_OFFSET",
            AggregateFunction::Last(None, Nulls::Skip) => "LATEST_BY_OFFSET",
            _ => return None,
        };
        self.call(name, &call.args)
    }

    fn call(&mut self, name: &str, arguments: &[Expr]) -> Option<String> {
        let arguments: Vec<_> =
            arguments.iter().map(|argument| self.expression(argument)).collect::<Option<_>>()?;
        Some(format!("{name}({})", arguments.join(", ")))
    }

    fn joined<'e>(&mut self, operands: impl IntoIterator<Item = &'e Expr>, operator: &str) -> Option<String> {
        let operands: Vec<_> =
            operands.into_iter().map(|operand| self.operand(operand)).collect::<Option<_>>()?;
        Some(operands.join(&format!(" {operator} ")))
    }

    fn operand(&mut self, expr: &Expr) -> Option<String> {
        use Expr::*;
        let compound =
            matches!(expr, Arithmetic(..) | Compare(..) | And(_) | Or(_) | Not(_) | IsNull(_) | Concat(_));
        self.expression(expr).map(|sql| if compound { format!("({sql})") } else { sql })
    }

    fn column(&mut self, path: &[Rc<str>]) -> Option<String> {
        let kind = self.value.read(path)?.kind;
        let is_taken = path
            .first()
            .is_some_and(|name| [KEY, VALUE, TIME].iter().any(|own| name.eq_ignore_ascii_case(own)));
        if is_taken || kind >= Some(Kind::Object) {
            return None;
        }
        let names: Vec<_> = path.iter().map(|name| quoted(name)).collect();
        Some(if path.is_empty() { VALUE.into() } else { names.join("->") })
    }
}

/// The names that lead from the value to a field.
fn path(expr: &Expr) -> Option<Vec<Rc<str>>> {
    match expr {
        Expr::Value => Some(Vec::new()),
        Expr::Field(object, name) => Some([path(object)?, vec![name.clone()]].concat()),
        _ => None,
    }
}
