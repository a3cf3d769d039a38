//! Queries that keep running: CREATE … AS SELECT, INSERT … SELECT and push queries.

use std::rc::Rc;

use tideline_expr::function::operator::ZIP;
use tideline_expr::{Codec, Conversion, Expr, Format, function};
use tideline_model::{Aggregation, Diagnostic, Emit, Grouping, Query, Span, Spanned, Step};

use super::Planner;
use super::declare::Properties;
use super::grouping::{self, Key};
use super::projection::{self, Output};
use super::source::{Formats, Origin, Source, assemble, key_format, refuse_system_name, written};
use crate::sql::Checked;
use crate::sql::bind::{Allows, Binder, Names, Typed};
use crate::sql::syntax::{Create, Declared, Dialect, Name, Select, Shape};

/// A query up to its SELECT list, before it is known where the results go.
struct Draft {
    source: Rc<Source>,
    /// What comes before the aggregate, if there is one.
    steps: Vec<Spanned<Step>>,
    aggregation: Option<Aggregation>,
    keys: Vec<Key>,
    /// The keys are not the source's own.
    rekeys: bool,
    /// The record's key goes through as it is, though no column holds it.
    passes_key: bool,
    /// Each key as the SELECT list reads it.
    selected_keys: Vec<Expr>,
    outputs: Vec<Output>,
    tables: Vec<Expr>,
}

impl Planner<'_> {
    pub(super) fn create_as(
        &mut self,
        create: &Create,
        select: &Select,
        properties: Properties,
        span: Span,
    ) -> Checked<Source> {
        let mut draft = self.draft(select)?;
        let shape = draft.shape();
        if shape != create.shape {
            let message = format!("this query gives a {}, not a {}", shape.word(), create.shape.word());
            return Err(Diagnostic::error(create.name.span, message)
                .with_hint(format!("write CREATE {}", shape.word())));
        }
        if let Some(time) = properties
            .time_column()
            .filter(|time| draft.outputs.iter().all(|output| output.name.text != time.text))
        {
            return Err(Diagnostic::error(
                time.span,
                format!("TIMESTAMP names {}, which the query does not select", time.text),
            ));
        }
        let columns = draft.stored_columns(select)?;
        let key = draft.source.formats.key.or((!draft.keys.is_empty()).then_some(Format::Kafka));
        let values = columns.len() - draft.keys.len();
        let formats = properties.formats(Formats { key, ..draft.source.formats }, values, self.notes)?;
        let (topic, origin) =
            (self.sink_topic(&create.name, properties), Origin::Query(self.scenario.queries.len()));
        let (name, is_windowed) = (create.name.text.clone(), select.window.is_some());
        let sink = Source { name, shape, topic, columns, formats, time: None, is_windowed, origin };
        let sink = self.settle(sink, properties, self.scenario.topics[draft.source.topic].partitions)?;
        self.scenario.queries.push(self.persistent(draft, &sink, sink.name.to_string(), span));
        Ok(sink)
    }

    pub(super) fn insert_select(&mut self, into: &Name, select: &Select, span: Span) -> Checked<()> {
        let (sink, mut draft) = (self.writable(into)?, self.draft(select)?);
        if sink.shape == Shape::Table || draft.shape() == Shape::Table {
            return Err(Diagnostic::error(
                into.span,
                "INSERT … SELECT takes a stream into a stream, and no table",
            ));
        }
        let list = |columns: &[Declared]| {
            let (keys, values): (Vec<_>, Vec<_>) = columns.iter().partition(|column| column.is_key);
            let spell = |column: &Declared| {
                format!("{} {}{}", column.name.text, column.of, if column.is_key { " KEY" } else { "" })
            };
            keys.into_iter().chain(values).map(spell).collect::<Vec<_>>().join(", ")
        };
        let (given, wanted) = (list(&draft.stored_columns(select)?), list(&sink.columns));
        if given != wanted {
            return Err(Diagnostic::error(
                into.span,
                format!("{} has ({wanted}), and the query gives ({given})", into.text),
            ));
        }
        let name = format!("INSERTQUERY_{}", self.scenario.queries.len());
        self.scenario.queries.push(self.persistent(draft, &sink, name, span));
        Ok(())
    }

    pub(super) fn push_query(&mut self, select: &Select, span: Span) -> Checked<()> {
        let mut draft = self.draft(select)?;
        draft.passes_key = draft.keys.is_empty();
        self.push_queries += 1;
        let name = format!("query-{}", self.push_queries);
        let fields = draft.keys.iter().map(|key| (key.column.name.clone(), key.column.of.clone()));
        let key = draft.source.formats.key_codec(fields.collect());
        let mut finish = draft.project(&key, projection::object(&draft.outputs), span);
        if draft.shape() == Shape::Stream {
            finish.insert(0, Spanned { value: Step::Filter(Expr::Value.is_not_null()), span });
        }
        finish
            .extend(select.limit.map(|limit| Spanned { value: Step::Limit(limit.value), span: limit.span }));
        let to = self.topic(&name, span);
        self.scenario.topics[to].key_format = key_format(&key);
        self.scenario.queries.push(Query { name, to, ..self.query(draft, &key, finish, span) });
        Ok(())
    }

    fn persistent(&self, draft: Draft, sink: &Source, name: String, span: Span) -> Query {
        let (key, value) = (sink.key_codec(), sink.value_codec());
        let row = assemble(&value, draft.outputs.iter().map(|output| output.typed.expr.clone().or_null()));
        let mut finish = draft.project(&key, row, span);
        if let Some(time) = &sink.time {
            let time_or_own =
                Expr::Case(vec![(Expr::Value.is_null(), Expr::Timestamp)], time.value.clone().into());
            finish.push(Spanned { value: Step::Retime(time_or_own), span: time.span });
        }
        let (written_key, value) = (written(key.clone(), Expr::Key), written(value, Expr::Value));
        if (&written_key, &value) != (&Expr::Key, &Expr::Value) {
            finish.push(Spanned { value: Step::Rewrite { key: Some(written_key), value }, span });
        }
        Query { name, to: sink.topic, ..self.query(draft, &key, finish, span) }
    }

    /// `key` is how the results' key is written, and `finish` makes each result.
    fn query(&self, draft: Draft, key: &Codec, mut finish: Vec<Spanned<Step>>, span: Span) -> Query {
        let Draft { source, mut steps, mut aggregation, keys, .. } = draft;
        match &mut aggregation {
            None => steps.append(&mut finish),
            Some(Aggregation { grouping, then, .. }) => {
                // Groups are told apart by the bytes of their key, so it is written before the aggregate.
                if let Grouping::By(group) = grouping {
                    group.value = written(key.clone(), grouping::group(key, &keys));
                    let read = Expr::Key.convert(Conversion::Read(key.clone()));
                    let read = Spanned { value: Step::Rewrite { key: Some(read), value: Expr::Value }, span };
                    then.splice(0..0, matches!(key.format, Format::Delimited(_)).then_some(read));
                }
                then.append(&mut finish);
            }
        }
        let cache = self.settings.cache().filter(|_| aggregation.is_some());
        Query { span, from: source.topic, steps, aggregation, cache, ..Query::default() }
    }

    fn draft(&mut self, select: &Select) -> Checked<Draft> {
        let source = self.source(&select.from)?;
        check_clauses(select, &source)?;
        let columns = source.columns(select);
        let mut binder = Binder::new(Dialect::Sql, self.functions, Names::Columns(&columns));
        let mut steps = source.reading(select.from.span);
        if let Some(filter) = &select.filter {
            let holds = Expr::And(vec![
                Expr::Value.is_not_null(),
                binder.enter("WHERE", Allows::Scalars).condition(filter)?,
            ]);
            let step =
                if source.shape == Shape::Table { Step::FilterTable(holds) } else { Step::Filter(holds) };
            steps.push(Spanned { value: step, span: filter.span });
        }
        let keys = grouping::keys(&mut binder, select, &columns)?;
        let rekeys = (select.group_by.is_some() || select.partition_by.is_some())
            && !grouping::are_the_sources(&keys, &columns);
        grouping::check_calls(&binder, select)?;
        let stand_ins = stand_ins(&keys, rekeys);
        let (allows, selected_keys) = match select.group_by {
            Some(_) => {
                (Allows::Aggregates(&stand_ins), stand_ins.iter().map(|(_, key)| key.expr.clone()).collect())
            }
            None => (Allows::TableFunctions, keys.iter().map(|key| key.column.expr.clone()).collect()),
        };
        let all = if select.partition_by.is_some() {
            grouping::repartitioned(&keys, &columns)
        } else {
            projection::stored(&columns)
        };
        let outputs = projection::outputs(binder.enter("SELECT", allows), &select.items, &columns, &all)?;
        if source.shape == Shape::Table && !binder.tables.is_empty() {
            return Err(Diagnostic::error(
                select.from.span,
                "a table function can read a stream, and this is a table",
            ));
        }
        let aggregation = select
            .group_by
            .as_ref()
            .map(|by| self.aggregation(binder.enter("HAVING", allows), select, by.span, rekeys));
        let aggregation = aggregation.transpose()?;
        self.notes.append(&mut binder.notes);
        let passes_key = source.origin == Origin::Inferred;
        Ok(Draft {
            passes_key,
            source,
            steps,
            aggregation,
            rekeys,
            selected_keys,
            outputs,
            tables: binder.tables,
            keys,
        })
    }

    fn aggregation(
        &mut self,
        binder: &mut Binder,
        select: &Select,
        span: Span,
        regroups: bool,
    ) -> Checked<Aggregation> {
        let mut then = Vec::new();
        if let Some(having) = &select.having {
            then.push(Spanned { value: Step::FilterTable(binder.condition(having)?), span: having.span });
        }
        Ok(Aggregation {
            publish: Vec::new(),
            // The expression follows once the key's format is known.
            grouping: if regroups {
                Grouping::By(Spanned { value: Expr::NULL, span })
            } else {
                Grouping::ByKey
            },
            window: grouping::window(select, self.notes),
            aggregates: std::mem::take(&mut binder.aggregates),
            emit: select.emit,
            early: None,
            then,
        })
    }
}

/// For each GROUP BY expression, how a result of the aggregate gives its value.
fn stand_ins(keys: &[Key], regroups: bool) -> Vec<(Expr, Typed)> {
    let stand_in = |(nth, key): (usize, &Key)| {
        let expr = match keys {
            _ if !regroups => key.column.expr.clone(),
            [_] => Expr::Key,
            // By place, since the parts' names wait for the aliases in the SELECT list.
            _ => Expr::builtin("MAP_VALUES", [Expr::Key]).item(nth),
        };
        (key.column.expr.clone(), Typed::new(expr, key.column.of.clone(), key.span))
    };
    keys.iter().enumerate().map(stand_in).collect()
}

fn check_clauses(select: &Select, source: &Source) -> Checked<()> {
    let refuse = |span, message: &str| Err(Diagnostic::error(span, message));
    match select {
        Select { group_by: None, window: Some(window), .. } => refuse(window.span, "WINDOW needs GROUP BY"),
        Select { group_by: None, having: Some(having), .. } => {
            refuse(having.span, "HAVING needs GROUP BY; WHERE filters rows")
        }
        Select { window: None, emit: Some(Spanned { value: Emit::Final, span }), .. } => {
            refuse(*span, "EMIT FINAL needs a WINDOW")
        }
        Select { partition_by: Some(by), .. } if source.shape == Shape::Table => {
            refuse(by.span, "a table cannot be given another key with PARTITION BY")
        }
        Select { group_by: Some(by), .. } if source.shape == Shape::Table => {
            Err(Diagnostic::error(by.span, "GROUP BY over a table is not supported")
                .with_hint("aggregate the stream that feeds it"))
        }
        _ => Ok(()),
    }
}

impl Draft {
    fn shape(&self) -> Shape {
        if self.aggregation.is_some() { Shape::Table } else { self.source.shape }
    }

    /// The sink's columns. Each key must be selected once, and leaves the outputs, since it goes in the record's key.
    fn stored_columns(&mut self, select: &Select) -> Checked<Vec<Declared>> {
        if self.source.is_windowed {
            let error =
                Diagnostic::error(select.from.span, "a persistent query cannot read a windowed table");
            return Err(error.with_hint("read it with a bare SELECT"));
        }
        if let Some(limit) = select.limit {
            return Err(Diagnostic::error(limit.span, "a persistent query cannot have a LIMIT"));
        }
        self.outputs
            .iter()
            .filter(|output| !output.is_implied)
            .try_for_each(|output| refuse_system_name(&output.name))?;
        let declared = |output: &Output, is_key| Declared {
            name: output.name.clone(),
            of: output.typed.of.clone(),
            is_key,
        };
        let mut columns = Vec::new();
        for (key, selected) in self.keys.iter().zip(&self.selected_keys) {
            let is_key = |output: &mut Output| {
                output.typed.expr == *selected
                    || (output.typed.literal().is_some() && output.typed.expr == key.column.expr)
            };
            match &self.outputs.extract_if(.., is_key).collect::<Vec<_>>()[..] {
                [only] => columns.push(declared(only, true)),
                [] => {
                    let error =
                        Diagnostic::error(key.span, "the key of the results is missing from the SELECT list");
                    let name = if key.column.name.starts_with("KSQL_COL") {
                        "this expression"
                    } else {
                        &key.column.name
                    };
                    return Err(error.with_hint(format!("select {name} too")));
                }
                [_, second, ..] => {
                    let error = Diagnostic::error(second.typed.span, "a key column is selected twice");
                    return Err(error.with_hint("write AS_VALUE(…) to copy it into the value"));
                }
            }
        }
        if self.outputs.is_empty() {
            return Err(Diagnostic::error(select.span, "only key columns are selected")
                .with_hint("select a value column too, such as AS_VALUE(key)"));
        }
        Ok(columns.into_iter().chain(self.outputs.iter().map(|output| declared(output, false))).collect())
    }

    /// The steps that give each result its `row` and its key, with the columns that `codec` names.
    fn project(&self, codec: &Codec, row: Expr, span: Span) -> Vec<Spanned<Step>> {
        let has_no_value = || Expr::Value.is_null();
        let parts = self.keys.iter().zip(&self.selected_keys).map(|(key, selected)| {
            match key.is_from_key || self.aggregation.is_some() {
                true => selected.clone().or_null(),
                false => selected.clone().or_null().unless(has_no_value()),
            }
        });
        let key = match assemble(codec, parts) {
            _ if self.passes_key && !self.rekeys => None,
            Expr::Key => None,
            key if self.rekeys => Some(key),
            key => Some(key.unless(Expr::Key.is_null())),
        };
        let steps = if self.tables.is_empty() {
            vec![Step::Rewrite { key, value: row.unless(has_no_value()) }]
        } else {
            let transform = function::named("TRANSFORM").expect("it is built in");
            let rows = Expr::Call(transform, [Expr::call(&ZIP, self.tables.clone())].into(), [row].into());
            vec![Step::Rewrite { key, value: rows.unless(has_no_value()) }, Step::Explode(Expr::Value)]
        };
        steps.into_iter().map(|value| Spanned { value, span }).collect()
    }
}
