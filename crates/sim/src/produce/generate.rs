//! Makes the records of a `generate` block.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use tideline_core::Random;
use tideline_expr::{Expr, Row, Value};
use tideline_model::{
    Diagnostic, Draw, Generator, Items, MAX_TIME, Millis, Recipe, Record, Scenario, Span, Spanned,
};

use super::draw::{self, Urn};
use super::script::Outbox;
use super::timetable::Timetable;
use crate::Pace;

/// How many records' worth of time it runs for.
fn length(generator: &Generator) -> f64 {
    let by_time = generator.until.map_or(f64::INFINITY, |until| Timetable::new(generator).due_before(until));
    generator.count.map_or(by_time, |count| by_time.min(count as f64))
}

pub fn count(generator: &Generator) -> u64 {
    length(generator).ceil() as u64
}

/// How many numbered keys it makes before it starts.
pub fn items(generator: &Generator) -> u64 {
    match generator.key.draw {
        Some(Draw::OneOf { items: Items::Numbered { count, .. }, .. }) => count.into(),
        _ => 0,
    }
}

pub async fn send(
    scenario: &Scenario,
    index: usize,
    outbox: &mut Outbox<'_>,
    pace: &Pace,
) -> Result<(), Diagnostic> {
    let generator = &scenario.generators[index];
    let stream = |purpose| Random::new(scenario.seed, (index as u64) << 8 | purpose);
    let mut maker = Maker {
        generator,
        origin: scenario.notation.origin,
        timetable: Timetable::new(generator),
        length: length(generator),
        count: count(generator) as usize,
        due: 0.0,
        spacing: stream(0),
        delays: stream(1),
        key: Part::new(&generator.key, stream(2)),
        value: Part::new(&generator.value, stream(3)),
    };
    for batch in Pace::batches(maker.count) {
        batch.clone().try_for_each(|i| outbox.send(&maker.record(i)?))?;
        pace.after(batch, maker.count).await;
    }
    Ok(())
}

struct Maker<'a> {
    generator: &'a Generator,
    origin: Millis,
    timetable: Timetable,
    length: f64,
    count: usize,
    /// Where on the timetable the last record stood.
    due: f64,
    spacing: Random,
    delays: Random,
    key: Part<'a>,
    value: Part<'a>,
}

impl Maker<'_> {
    #[inline]
    fn record(&mut self, i: usize) -> Result<Record, Diagnostic> {
        let Generator { span, partition, delay, .. } = *self.generator;
        let (drawn_key, drawn_value) = (self.key.draw(), self.value.draw());
        let drawn = Row::new(
            drawn_key.as_ref().unwrap_or(&Value::Null),
            drawn_value.as_ref().unwrap_or(&Value::Null),
        );
        let mut row = Row { offset: i as u64, ..drawn };
        row.timestamp = self.timestamp(i, &row)?;
        let delay = delay.map(|delay| {
            let length = draw::number(delay.length, &mut self.delays).max(0);
            if self.delays.unit() < delay.share { length } else { 0 }
        });
        let (timestamp, key, value) = (row.timestamp, self.key.compute(&row)?, self.value.compute(&row)?);
        Ok(Record {
            span,
            timestamp,
            arrives: delay.map(|delay| in_range(timestamp + delay, i, span)).transpose()?,
            key: key.or(drawn_key).unwrap_or_default(),
            value: value.or(drawn_value),
            partition,
            offset: None,
        })
    }

    #[inline]
    fn timestamp(&mut self, i: usize, row: &Row) -> Result<Millis, Diagnostic> {
        let Some(time) = &self.generator.time else {
            self.due = match self.generator.irregular {
                true => draw::lowest(self.count - i, self.due, self.length, &mut self.spacing),
                false => i as f64,
            };
            return in_range(self.timetable.time_of(self.due), i, self.generator.span);
        };
        match evaluate(time, row)? {
            Value::Int(elapsed) => in_range(self.origin.saturating_add(elapsed), i, time.span),
            other => {
                Err(Diagnostic::error(time.span, format!("for i = {i}, the time is {}", other.to_json()))
                    .with_hint("it must be a whole number of milliseconds"))
            }
        }
    }
}

/// The key or the value.
struct Part<'a> {
    urn: Option<Urn>,
    random: Random,
    expr: Option<&'a Spanned<Expr>>,
    /// For text with one varying part, as in `'k' || i % 10`: that part, and the text for each of its values.
    texts: Option<(&'a Expr, FxHashMap<Value, Value>)>,
}

impl<'a> Part<'a> {
    fn new(recipe: &'a Recipe, random: Random) -> Self {
        let expr = recipe.expr.as_ref();
        let texts = expr.and_then(|expr| sole_variable(&expr.value)).map(|part| (part, FxHashMap::default()));
        Self { urn: recipe.draw.as_ref().map(Urn::new), random, expr, texts }
    }

    #[inline]
    fn draw(&mut self) -> Option<Value> {
        self.urn.as_ref().map(|urn| urn.draw(&mut self.random))
    }

    #[inline]
    fn compute(&mut self, row: &Row) -> Result<Option<Value>, Diagnostic> {
        let Some(expr) = self.expr else { return Ok(None) };
        if let Some((part, texts)) = &mut self.texts
            && let Ok(varying) = part.eval(row)
        {
            return Ok(Some(match texts.entry(varying) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(new) => new.insert(evaluate(expr, row)?).clone(),
            }));
        }
        evaluate(expr, row).map(Some)
    }
}

fn sole_variable(expr: &Expr) -> Option<&Expr> {
    let Expr::Concat(parts) = expr else { return None };
    let mut varying = parts.iter().filter(|part| !matches!(part, Expr::Literal(_)));
    varying.next().filter(|_| varying.next().is_none())
}

#[inline]
fn evaluate(expr: &Spanned<Expr>, row: &Row) -> Result<Value, Diagnostic> {
    expr.value
        .eval(row)
        .map_err(|failure| Diagnostic::error(expr.span, format!("for i = {}, {failure}", row.offset)))
}

#[inline]
fn in_range(time: Millis, i: usize, span: Span) -> Result<Millis, Diagnostic> {
    if (-MAX_TIME..=MAX_TIME).contains(&time) {
        return Ok(time);
    }
    Err(Diagnostic::error(span, format!("for i = {i}, the time is more than 4,400 years from 1970"))
        .with_hint("make fewer records, or put them closer together"))
}
