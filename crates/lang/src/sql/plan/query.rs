//! Queries that keep running: CREATE … AS SELECT, INSERT … SELECT and push queries.

use tideline_expr::{Codec, Conversion, Expr, Format};
use tideline_model::{Aggregation, Diagnostic, Grouping, Query, Span, Spanned, Step};

use super::declare::Properties;
use super::draft::Draft;
use super::source::{Formats, Origin, Source, assemble, key_format, written};
use super::{Planner, grouping, projection};
use crate::sql::Checked;
use crate::sql::syntax::{Create, Declared, Name, Select, Shape};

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
        let sink = Source {
            is_windowed: select.window.is_some(),
            ..Source::new(&create.name, shape, topic, columns, formats, origin)
        };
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
}
