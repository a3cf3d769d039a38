//! INSERT … VALUES, which sends one record.

use std::rc::Rc;

use tideline_expr::{Expr, Row, Type, Value};
use tideline_model::{Diagnostic, MAX_TIME, Millis, Record, Send, Span};

use super::Planner;
use super::source::{Origin, Source, assemble, written};
use crate::sql::Checked;
use crate::sql::bind::{Allows, Binder, Columns, Names};
use crate::sql::syntax::{Dialect, Name, Node, Shape};

impl Planner<'_> {
    pub(super) fn writable(&mut self, name: &Name) -> Checked<Rc<Source>> {
        let source = self.source(name)?;
        match source.origin {
            Origin::ReadOnly => Err(Diagnostic::error(
                name.span,
                format!("{} was created as a SOURCE, which is read-only", name.text),
            )),
            _ if source.is_windowed => {
                Err(Diagnostic::error(name.span, "nothing can be inserted into a windowed table"))
            }
            _ => Ok(source),
        }
    }

    pub(super) fn insert_values(
        &mut self,
        into: &Name,
        names: Option<Vec<Name>>,
        values: &[Node],
        span: Span,
    ) -> Checked<()> {
        let sink = self.writable(into)?;
        let names = names.unwrap_or_else(|| sink.columns.iter().map(|column| column.name.clone()).collect());
        if names.len() != values.len() {
            return Err(Diagnostic::error(
                span,
                format!("there are {} values for {} columns", values.len(), names.len()),
            ));
        }
        let given = self.evaluate(&sink, &names, values)?;
        let value_of = |name: &str| {
            Value::from(names.iter().position(|given| *given.text == *name).map(|nth| given[nth].clone()))
        };
        let constant =
            |expr: Expr| expr.constant().map_err(|cause| Diagnostic::error(span, cause.to_string()));
        let codecs = [sink.key_codec(), sink.value_codec()];
        let [key, value] = codecs.each_ref().map(|codec| {
            constant(assemble(codec, codec.columns.iter().map(|(name, _)| Expr::Literal(value_of(name)))))
        });
        let (key, value) = (key?, value?);
        if sink.shape == Shape::Table && key.is_null() {
            return Err(Diagnostic::error(span, "a row of a table needs a value for its PRIMARY KEY"));
        }
        let own_time = sink.time.as_ref().and_then(|time| time.value.eval(&Row::new(&key, &value)).ok());
        let timestamp = match (value_of("ROWTIME"), own_time) {
            (Value::Int(time), _) if !(0..=MAX_TIME).contains(&time) => {
                return Err(Diagnostic::error(span, "ROWTIME is out of range"));
            }
            (Value::Int(time), _) | (_, Some(Value::Int(time @ 0..=MAX_TIME))) => Some(time),
            _ => None,
        };
        let (timestamp, arrives) = self.stamp(timestamp, span);
        let [key_codec, value_codec] = codecs;
        let (key, value) = (
            constant(written(key_codec, Expr::Literal(key)))?,
            constant(written(value_codec, Expr::Literal(value)))?,
        );
        let record =
            Record { span, timestamp, arrives: Some(arrives), key, value: Some(value), ..Record::default() };
        self.scenario.sends.push(Send::new(sink.topic, vec![record]));
        Ok(())
    }

    fn evaluate(&self, sink: &Source, names: &[Name], values: &[Node]) -> Checked<Vec<Value>> {
        let columns = Columns {
            source: sink.name.clone(),
            list: sink.stored_columns().collect(),
            makes_windows: false,
        };
        let mut binder = Binder::new(Dialect::Sql, self.functions, Names::Nothing);
        let evaluate = |(name, node): (&Name, &Node)| {
            let of = if &*name.text == "ROWTIME" { &Type::BigInt } else { &columns.find(name)?.of };
            let value = binder.enter("INSERT", Allows::Scalars).bind_strictly(node, of)?.constant();
            value.map_err(|cause| Diagnostic::error(node.span, cause.to_string()))
        };
        names.iter().zip(values).map(evaluate).collect()
    }

    /// A record's timestamp and arrival. It arrives after all that stand above it, and that is its time by default.
    fn stamp(&mut self, given: Option<Millis>, span: Span) -> (Millis, Millis) {
        let (now, covered) = &mut self.now;
        let is_above = |send: &&Send| send.all().next().is_none_or(|record| record.span.start < span.start);
        for send in self.scenario.sends[*covered..].iter().take_while(is_above) {
            let written = send.records.iter().map(|record| record.arrives.unwrap_or(record.timestamp));
            let attached = send.attached().into_iter().flat_map(|records| {
                records
                    .timestamps
                    .iter()
                    .enumerate()
                    .map(|(row, &time)| records.arrives.get(row).unwrap_or(time))
            });
            *now = written.chain(attached).max().max(*now);
            *covered += 1;
        }
        let timestamp = given.or(*now).unwrap_or(self.scenario.notation.origin);
        (timestamp, *now.insert(now.map_or(timestamp, |now| now.max(timestamp))))
    }
}
