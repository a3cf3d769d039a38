//! A query's aggregates as one immutable record, which every engine can add to and merge.

use tideline_expr::{AggregateFunction, Nulls};
use tideline_model::{Aggregate, Target, WindowKind};

use super::code::{Code, Level};
use super::syntax::{Names, call, string};
use super::translate::Translator;
use crate::export::Checked;
use crate::export::columns::Kind;
use crate::export::job::Job;
use crate::export::template::{fill, indented};

#[derive(Default)]
pub struct Tally {
    components: Vec<Component>,
    /// The name of each field of the result, and its value.
    results: Vec<String>,
    names: Names,
}

struct Component {
    name: String,
    kind: Kind,
    /// Its value for one record.
    of: String,
    /// The method of `Pick` that combines two values. Without one they add up.
    pick: Option<&'static str>,
}

impl Tally {
    pub fn new(job: &Job, aggregates: &[Aggregate], translator: &mut Translator) -> Checked<Self> {
        let mut tally = Self::default();
        for taken in ["result", "key", "value", "other"] {
            tally.names.field(taken);
        }
        for aggregate in aggregates {
            if merges_out_of_order(job)
                && matches!(
                    aggregate.call.function,
                    AggregateFunction::First(..) | AggregateFunction::Last(..)
                )
            {
                let hint = "these windows are merged from parts, which do not know the order of arrival";
                return Err(job.refuse(aggregate.span).with_hint(hint));
            }
            let result = match &aggregate.call.args[..] {
                [] if aggregate.call.function == AggregateFunction::Count => {
                    tally.push(&aggregate.name, Kind::Whole, "1".into(), None)
                }
                [argument] => {
                    translator.translate(argument, aggregate.span, |code| tally.add(aggregate, &code))?
                }
                _ => return Err(job.refuse(aggregate.span)),
            };
            tally.results.push(format!("{}, {result}", string(&aggregate.name)));
        }
        Ok(tally)
    }

    /// Adds the components that an aggregate needs, and gives its result in terms of them.
    fn add(&mut self, aggregate: &Aggregate, argument: &Code) -> Option<String> {
        let (name, kind) = (&aggregate.name, argument.kind);
        let counted = Code { text: "1".into(), level: Level::Atom, ..argument.clone() }.or("0").text;
        let summed = kind.is_number().then(|| argument.or(zero(kind)).text);
        let pick = match aggregate.call.function {
            AggregateFunction::Count => return Some(self.push(name, Kind::Whole, counted, None)),
            AggregateFunction::Sum => return Some(self.push(name, kind, summed?, None)),
            AggregateFunction::Avg => {
                let sum = self.push(&format!("{name} sum"), kind, summed?, None);
                let count = self.push(&format!("{name} count"), Kind::Whole, counted, None);
                let sum = Code::new(sum, kind, Level::Atom).to(Kind::Double)?.text;
                return Some(format!("{count} == 0 ? null : {sum} / {count}"));
            }
            AggregateFunction::Min => "min",
            AggregateFunction::Max => "max",
            AggregateFunction::First(None, Nulls::Skip) => "first",
            AggregateFunction::Last(None, Nulls::Skip) => "last",
            _ => return None,
        };
        (kind < Kind::Object).then(|| self.push(name, kind, argument.or_null().text, Some(pick)))
    }

    fn push(&mut self, name: &str, kind: Kind, of: String, pick: Option<&'static str>) -> String {
        let name = self.names.field(name);
        self.components.push(Component { name: name.clone(), kind, of, pick });
        name
    }

    /// Whether one tally can be taken out of another.
    pub fn can_deduct(&self) -> bool {
        self.components.iter().all(|component| component.pick.is_none())
    }

    pub fn declaration(&self, value_class: &str, with_minus: bool) -> String {
        let each = |head: &str, part: &dyn Fn(&Component) -> String| {
            call(head, &self.components.iter().map(part).collect::<Vec<_>>())
        };
        let method = |name: &str, sign: char| {
            let sum = each("new Tally", &|component| component.combined(sign, with_minus));
            format!("Tally {name}(Tally other) {{\n    return {};\n}}", indented(&sum, "    "))
        };
        let minus = if with_minus { format!("\n\n{}", method("minus", '-')) } else { String::new() };
        let empty = |component: &Component| component.pick.map_or(zero(component.kind), |_| "null").into();
        fill(
            include_str!("../templates/common/Tally.java"),
            &[
                ("header", &each("public record Tally", &Component::declaration)),
                ("empty", &each("new Tally", &empty)),
                ("value", value_class),
                ("of", &each("new Tally", &|component| component.of.clone())),
                ("methods", &(method("plus", '+') + &minus)),
                ("result", &call("Json.object", &self.results)),
            ],
        )
    }
}

impl Component {
    fn declaration(&self) -> String {
        let primitive = self.pick.is_none() && self.kind != Kind::Decimal;
        let class = if primitive { self.kind.class().to_lowercase() } else { self.kind.class().into() };
        format!("{class} {}", self.name)
    }

    /// A tally that is deducted from must come to equal the empty one, and 0.0 does not equal 0.
    fn combined(&self, sign: char, deducts: bool) -> String {
        let name = &self.name;
        match (self.pick, self.kind) {
            (Some(pick), _) => format!("Pick.{pick}({name}, other.{name})"),
            (None, Kind::Decimal) => {
                let method = if sign == '+' { "add" } else { "subtract" };
                format!("{name}.{method}(other.{name}){}", if deducts { ".stripTrailingZeros()" } else { "" })
            }
            (None, _) => format!("{name} {sign} other.{name}"),
        }
    }
}

fn merges_out_of_order(job: &Job) -> bool {
    match job.window().map(|window| window.kind) {
        Some(WindowKind::Session { .. }) => true,
        Some(WindowKind::Hopping { .. }) => job.target == Target::Jet,
        _ => false,
    }
}

fn zero(kind: Kind) -> &'static str {
    if kind == Kind::Decimal { "BigDecimal.ZERO" } else { "0" }
}
