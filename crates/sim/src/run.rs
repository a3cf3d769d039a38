//! A whole scenario: its queries run one after another, each once all that writes to its topic is done.

use std::cell::OnceCell;
use std::pin::Pin;
use std::rc::Rc;

use tideline_core::Arrange;
use tideline_model::{Diagnostic, Interval, Outcome, Query, Scenario, Span, Topic, TopicId};

use crate::group::{self, History};
use crate::limits::{READINGS, RESULTS};
use crate::query::{self, Fault};
use crate::{Clock, Log, LogBuilder, Pace, Partition, Plan, Produced, QueryRun, Tag, place};

pub struct Run {
    /// By `TopicId`.
    pub logs: Vec<Rc<Log>>,
    /// In the order of `Scenario::queries`.
    pub queries: Vec<QueryRun>,
    /// In the order of `Scenario::groups`.
    pub groups: Vec<History>,
    pub clock: Clock,
    /// How many scripted records arrived.
    pub records: u32,
    written: Rc<[(u32, Span)]>,
    /// By `TopicId`. A log is split when it is first asked for, by which time it is whole.
    split: Vec<(Topic, OnceCell<Vec<Partition>>)>,
}

/// The scripted records, ready to be run any number of times.
#[derive(Clone)]
pub struct Inputs {
    pub logs: Vec<Rc<Log>>,
    written: Rc<[(u32, Span)]>,
    records: u32,
    busy: Option<Interval>,
}

impl Inputs {
    /// By `TopicId`, without what queries add.
    pub fn logs(&self) -> &[Rc<Log>] {
        &self.logs
    }
}

impl From<Produced> for Inputs {
    fn from(Produced { logs, written, records, clock }: Produced) -> Self {
        Self { logs: logs.into_iter().map(Rc::new).collect(), written: written.into(), records, busy: clock }
    }
}

/// Finds all that the engines would refuse before they read a record, and all the settings that they ignore.
pub fn review(scenario: &Scenario) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::from_iter(order(scenario).err());
    for query in &scenario.queries {
        let refusal = query::plan(scenario, query, &mut diagnostics).err();
        diagnostics.extend(refusal);
    }
    diagnostics
}

/// Boxed, since each crate that awaits an `async fn` compiles a copy of it.
pub fn run<'a>(
    scenario: &'a Scenario,
    inputs: &'a Inputs,
    pace: &'a Pace,
) -> Pin<Box<dyn Future<Output = Result<Run, Diagnostic>> + 'a>> {
    Box::pin(run_to_end(scenario, inputs, pace))
}

async fn run_to_end(scenario: &Scenario, inputs: &Inputs, pace: &Pace) -> Result<Run, Diagnostic> {
    let mut clock = Clock::new(scenario, &inputs.logs, inputs.busy);
    let first = run_queries(scenario, inputs, clock.clone(), pace).await?;
    // Early results repeat for as long as any query keeps the clock running.
    let is_cut_short = |query: &QueryRun| {
        query.plan().is_some_and(|plan| plan.early.is_some()) && query.stop < first.clock.runs_to
    };
    if clock.end_of_input.is_some() || !first.queries.iter().any(is_cut_short) {
        return Ok(first);
    }
    clock.runs_to = first.clock.runs_to;
    drop(first);
    run_queries(scenario, inputs, clock, pace).await
}

/// For runs that are small enough not to be paused.
pub fn run_at_once(scenario: &Scenario, inputs: &Inputs) -> Result<Run, Diagnostic> {
    Pace::unbroken(run(scenario, inputs, &Pace::default()))
}

async fn run_queries(
    scenario: &Scenario,
    inputs: &Inputs,
    clock: Clock,
    pace: &Pace,
) -> Result<Run, Diagnostic> {
    let Inputs { logs, written, records, .. } = inputs.clone();
    let split = scenario.topics.iter().map(|topic| (topic.clone(), OnceCell::new())).collect();
    let mut run = Run { logs, queries: Vec::new(), groups: Vec::new(), clock, records, written, split };
    let mut done = Vec::new();
    let (mut room, mut readings) = (RESULTS, 0);
    tideline_expr::renew_allowance();
    for index in order(scenario)? {
        let query = &scenario.queries[index];
        let plan = query::plan(scenario, query, &mut Vec::new())?;
        let whole = &run.logs[query.from];
        readings += whole.len() + run.logs[query.to].len();
        if readings > READINGS {
            let message =
                format!("the queries of a scenario may read {READINGS} records at most, all together");
            return Err(Diagnostic::error(query.span, message)
                .with_hint("send fewer records, or split it into several"));
        }
        let input = query.starts.map_or_else(|| whole.clone(), |starts| whole.since(starts.value).into());
        let outcome =
            QueryRun::new(scenario, (query, plan), input.clone(), &run.clock.of(query), room, pace).await;
        let mut query_run = outcome.map_err(|fault| run.diagnose(scenario, query, &input, fault))?;
        room = room.saturating_sub(query_run.results.len());
        run.append(scenario, query.to, query_run.published.as_mut().unwrap_or(&mut query_run.results));
        if let Some(late) = query.late.filter(|_| plan.is_some_and(|plan: Plan| plan.routes_late)) {
            run.append(scenario, late.value, &mut late_records(&query_run).into());
        }
        done.push((index, query_run));
    }
    done.arrange_by_key(|&(index, _)| index);
    run.queries = done.into_iter().map(|(_, query)| query).collect();
    run.clock.runs_to = run.queries.iter().map(|query| query.stop).fold(run.clock.runs_to, i64::max);
    tideline_expr::renew_allowance();
    group::consume(scenario, &mut run, pace).await?;
    Ok(run)
}

impl Run {
    /// The line that sends the scripted record with this number, unless it was generated.
    pub fn span(&self, record: u32) -> Option<Span> {
        self.written
            .binary_search_by_key(&record, |&(number, _)| number)
            .ok()
            .map(|index| self.written[index].1)
    }

    /// The numbers of the records that are written out, rising, and their lines.
    pub fn written(&self) -> &[(u32, Span)] {
        &self.written
    }

    pub fn partitions(&self, topic: TopicId) -> &[Partition] {
        let (declared, partitions) = &self.split[topic];
        partitions.get_or_init(|| Partition::split(declared, &self.logs[topic]))
    }

    fn append(&mut self, scenario: &Scenario, topic: TopicId, records: &mut Rc<Log>) {
        if self.logs[topic].is_empty() {
            place(scenario, topic, Rc::make_mut(records));
            self.logs[topic] = records.clone();
            return;
        }
        let (earlier, mut added) = (&self.logs[topic], Log::clone(records));
        place(scenario, topic, &mut added);
        self.logs[topic] = merge([earlier, &added]).into();
    }

    fn diagnose(&self, scenario: &Scenario, query: &Query, input: &Log, fault: Fault) -> Diagnostic {
        let Fault { row, mut span, mut message, hint } = fault;
        if let Some(row) = row {
            let line = input
                .cause(row)
                .filter(|_| input.tag[row].kind.is_none())
                .and_then(|record| self.span(record));
            message = match line {
                Some(_) => format!("in `{}`, {message}", query.name),
                None => {
                    let (topic, partition) = (&scenario.topics[query.from].name, input.partition(row));
                    format!("at offset {} of {topic}-{partition}, {message}", input.offset(row))
                }
            };
            span = line.unwrap_or(span);
        }
        Diagnostic { hint, ..Diagnostic::error(span, message) }
    }
}

fn late_records(query: &QueryRun) -> Log {
    let late = query.refusals().iter().filter(|refusal| refusal.outcome == Outcome::Late);
    let mut log = query.input.select(&late.map(|refusal| refusal.row).collect::<Vec<_>>());
    log.tag.iter_mut().for_each(|tag| *tag = Tag { omitted: false, ..*tag });
    log
}

/// Interleaves two logs of one topic by the moments of their appends. Ties go to the first.
fn merge(logs: [&Log; 2]) -> Log {
    let mut merged = LogBuilder::default();
    let keys = logs.map(|log| merged.keys.adopt(&log.keys));
    let mut rows: Vec<_> =
        (0..2).flat_map(|side| (0..logs[side].len()).map(move |row| (side, row))).collect();
    rows.arrange_by_key(|&(side, row)| logs[side].moment(row));
    for &(side, row) in &rows {
        merged.push(logs[side].entry(row, keys[side][logs[side].key[row] as usize]));
    }
    let mut merged = merged.finish();
    merged.place(rows.iter().map(|&(side, row)| logs[side].partition(row)).collect());
    merged
}

/// The queries in an order in which each comes after those that write to its topic.
fn order(scenario: &Scenario) -> Result<Vec<usize>, Diagnostic> {
    let queries = &scenario.queries;
    let outputs = |query: &Query| [Some(query.to), query.late.map(|late| late.value)].into_iter().flatten();
    let mut writers = vec![0; scenario.topics.len()];
    queries.iter().flat_map(outputs).for_each(|topic| writers[topic] += 1);
    let mut waiting: Vec<_> = (0..queries.len()).collect();
    let mut order = Vec::new();
    while let Some(&first) = waiting.first() {
        let Some(ready) = waiting.iter().position(|&index| writers[queries[index].from] == 0) else {
            let message = format!("`{}` waits for results that go round in a loop", queries[first].name);
            return Err(Diagnostic::error(queries[first].span, message).with_hint(
                "a query cannot read its own results, even through others: give it another name or `to=`",
            ));
        };
        order.push(waiting.remove(ready));
        outputs(&queries[order[order.len() - 1]]).for_each(|topic| writers[topic] -= 1);
    }
    Ok(order)
}
