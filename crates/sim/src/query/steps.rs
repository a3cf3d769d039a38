//! What happens to each record on its own, before any aggregate.

use tideline_core::Millis;
use tideline_expr::{Failure, Row, Value};
use tideline_model::{Outcome, Span, Spanned, Step};

use crate::Log;

/// A record on its way through the steps.
pub struct Passing<'a> {
    log: &'a Log,
    row: usize,
    pub value: Value,
    pub timestamp: Millis,
}

/// An expression could not be evaluated for a record.
pub struct Fault {
    /// The row of the query's input, if one is to blame.
    pub row: Option<usize>,
    /// The part of the query that failed.
    pub span: Span,
    pub message: String,
    pub hint: Option<String>,
}

impl Fault {
    pub fn new(row: usize, span: Span, failure: &Failure) -> Self {
        Self { row: Some(row), span, message: failure.to_string(), hint: None }
    }
}

impl<'a> Passing<'a> {
    pub fn new(log: &'a Log, row: usize) -> Self {
        Self { log, row, value: log.value(row), timestamp: log.timestamp[row] }
    }

    pub fn row(&self) -> Row<'_> {
        Row {
            timestamp: self.timestamp,
            partition: self.log.partition(self.row).into(),
            offset: self.log.offset(self.row).into(),
            window: self.log.window(self.row).map(|window| (window.start, window.end)),
            ..Row::new(self.log.key(self.row), &self.value)
        }
    }

    /// `Outcome::Taken` if the record comes out at the other end.
    pub fn pass(&mut self, steps: &[Spanned<Step>]) -> Result<Outcome, Fault> {
        for step in steps {
            let row = self.row;
            let fault = |failure| Fault::new(row, step.span, &failure);
            match &step.value {
                Step::Filter(condition) if condition.holds(&self.row()).map_err(fault)? => {}
                Step::Filter(_) => return Ok(Outcome::Filtered),
                Step::Map(value) => self.value = value.eval(&self.row()).map_err(fault)?,
            }
        }
        Ok(Outcome::Taken)
    }
}
