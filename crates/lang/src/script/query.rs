//! `query` and its clauses.

use tideline_expr::Expr;
use tideline_model::{
    Aggregation, Attached, Cache, Cadence, Diagnostic, Emit, Engine, Fix, Grouping, Query, Spanned, Step,
    TimeDomain, Watermark, WindowKind, Windowing,
};

use super::line::{millis, whole, word};
use super::{Line, Parser};
use crate::edit::line_after;
use crate::sql::Reads;

pub fn query(parser: &mut Parser, line: &Line) -> Option<()> {
    let (name, from) = (line.name("name")?, line.name("from")?);
    let (source, to) = (parser.read_topic(&from), parser.topic(line.name("to").as_ref().unwrap_or(&name)));
    let engine = line.get("engine", word);
    parser.scenario.queries.push(Query {
        name: name.value,
        span: line.span,
        from: source,
        to,
        engine: Engine::ALL.into_iter().find(|known| Some(known.word()) == engine).unwrap_or_default(),
        starts: line.spanned("starts", millis),
        parallelism: line.spanned("parallelism", whole),
        ..Query::default()
    });
    Some(())
}

pub fn filter(parser: &mut Parser, line: &Line) -> Option<()> {
    step(parser, line, "`where` filters", Step::Filter)
}

pub fn map(parser: &mut Parser, line: &Line) -> Option<()> {
    step(parser, line, "`map` changes", Step::Map)
}

pub fn explode(parser: &mut Parser, line: &Line) -> Option<()> {
    step(parser, line, "`explode` multiplies", Step::Explode)
}

fn step(parser: &mut Parser, line: &Line, does: &str, step: fn(Expr) -> Step) -> Option<()> {
    let operand = parser.expression(line, Reads::Record)?;
    if parser.clause("aggregate").is_some() {
        let note = Diagnostic::note(
            line.span,
            format!("{does} records before they are aggregated, wherever it stands"),
        );
        parser.report(note.with_hint("to work on results, read them with a second query"));
    }
    parser.open_query()?.steps.push(line.holding(step(operand.value)));
    Some(())
}

pub fn group_by(parser: &mut Parser, line: &Line) -> Option<()> {
    let written = &parser.text[line.entry("expression")?.span.range()];
    parser.aggregation()?.grouping = if written.eq_ignore_ascii_case("none") {
        Grouping::Together
    } else {
        match parser.expression(line, Reads::Record)? {
            Spanned { value: Expr::Key, .. } => Grouping::ByKey,
            by => Grouping::By(by),
        }
    };
    Some(())
}

pub fn window(parser: &mut Parser, line: &Line) -> Option<()> {
    let length = |name| line.get(name, millis);
    let kind = match (line.form.second_word()?, length("advance")) {
        (_, Some(advance)) => WindowKind::Hopping { size: length("size")?, advance },
        ("tumbling", _) => WindowKind::Tumbling { size: length("size")? },
        ("sliding", _) => WindowKind::Sliding { size: length("size")? },
        ("count", _) => {
            let size = line.get("size", whole)?;
            WindowKind::Count { size, every: line.get("every", whole).unwrap_or(size) }
        }
        _ => WindowKind::Session { gap: length("gap")? },
    };
    parser.aggregation()?.window = Some(line.holding(Windowing {
        kind,
        time: if line.get("time", word) == Some("processing") {
            TimeDomain::Processing
        } else {
            TimeDomain::Event
        },
        grace: line.spanned("grace", millis),
        lateness: line.spanned("lateness", millis),
        retention: line.spanned("retention", millis),
    }));
    Some(())
}

pub fn watermark(parser: &mut Parser, line: &Line) -> Option<()> {
    if line.is_bare() {
        parser.report(line.error("`watermark` has no settings"));
    }
    let attached = |word| if word == "after" { Attached::AfterSource } else { Attached::AtSource };
    parser.open_query()?.watermark = Watermark {
        lag: line.spanned("lag", millis),
        every: line.spanned("every", |given| Some(millis(given).map_or(Cadence::Record, Cadence::Period))),
        idle: line.spanned("idle", |given| millis(given).or(Some(0))),
        attached: line.spanned("attached", |given| word(given).map(attached)),
        steps_after: 0,
    };
    Some(())
}

pub fn aggregate(parser: &mut Parser, line: &Line) -> Option<()> {
    let read = parser.sql.aggregates(parser.text, line.entry("list")?.span, &mut parser.tokens);
    parser.aggregation()?.aggregates = parser.accept(read)?;
    Some(())
}

pub fn emit(parser: &mut Parser, line: &Line) -> Option<()> {
    if line.is_bare() {
        parser.report(line.error("`emit` lacks `updates`, `final` or `suppress`"));
    }
    let aggregation = parser.aggregation()?;
    aggregation.early = line.spanned("early", millis);
    aggregation.emit = line.spanned("mode", |given| {
        word(given).map(|mode| match mode {
            "updates" => Emit::Updates,
            "final" => Emit::Final,
            _ => Emit::Suppress,
        })
    });
    Some(())
}

pub fn cache(parser: &mut Parser, line: &Line) -> Option<()> {
    let cache = match (line.get("state", word), line.get("commit", millis)) {
        (Some("off"), None) => Cache::Off,
        (Some("on"), None) => Cache::On,
        (Some("on") | None, Some(interval)) => Cache::Commit(interval),
        (None, None) if !line.is_bare() => return None,
        _ => {
            parser.report(line.error("`cache` takes one of `on`, `off` and `commit=`"));
            return None;
        }
    };
    parser.open_query()?.cache = Some(line.holding(cache));
    Some(())
}

pub fn late(parser: &mut Parser, line: &Line) -> Option<()> {
    let topic = parser.topic(&line.name("topic")?);
    parser.open_query()?.late = Some(line.holding(topic));
    Some(())
}

impl Parser<'_> {
    fn open_query(&mut self) -> Option<&mut Query> {
        self.scenario.queries.last_mut()
    }

    fn aggregation(&mut self) -> Option<&mut Aggregation> {
        Some(self.open_query()?.aggregation.get_or_insert_default())
    }

    pub(super) fn expression(&mut self, line: &Line, reads: Reads) -> Option<Spanned<Expr>> {
        let span = line.entry("expression")?.span;
        let read = self.sql.expression(self.text, span, reads, &mut self.tokens);
        Some(Spanned { value: self.accept(read)?, span })
    }

    pub(super) fn close_query(&mut self) {
        const COUNT: &str = "aggregate n=count(*)";
        let needing = ["window", "group", "emit"].into_iter().find_map(|word| self.clause(word));
        if let (Some(span), None) = (needing, self.clause("aggregate")) {
            let fix = Fix { label: format!("Add {COUNT}"), edits: vec![line_after(self.text, span, COUNT)] };
            let error = Diagnostic::error(span, "the query does not say what to compute");
            self.report(error.with_hint(format!("add a line such as `{COUNT}`")).with_fix(fix));
        }
        if let (Some(span), Some(_)) = (self.clause("explode"), self.clause("aggregate")) {
            let error = Diagnostic::error(span, "one query cannot both explode and aggregate");
            self.report(error.with_hint("aggregate the results of this query in a second one"));
        }
    }
}
