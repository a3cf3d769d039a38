//! Consumer groups. They feed nothing but `__consumer_offsets`, so each runs alone over finished logs.

mod actions;
mod coordinator;
mod history;
mod ledger;
mod member;
mod offsets_topic;
mod poll;

use std::ops::Range;

use tideline_model::{Act, Action, Diagnostic, Group, MAX_TIME, Millis, Moment, Scenario, Spanned, TopicId};

use self::coordinator::{Rebalance, Timer};
pub use self::history::*;
pub use self::ledger::{Ledger, Outcome, Pass, Steps};
use self::member::{Member, Step};
pub use self::offsets_topic::offsets_log;
use crate::{Log, Pace, Partition};

/// A group that keeps throwing out its members never settles. Both limits are for all groups together.
const MAX_REBALANCES: usize = 5000;
const MAX_STEPS: usize = 100_000_000;
const MAX_RECORDS: usize = 20_000_000;

/// Runs every group from `start`. `source` gives a topic's log and its partitions.
pub async fn consume<'a>(
    scenario: &'a Scenario,
    source: impl Fn(TopicId) -> (&'a Log, &'a [Partition]),
    start: Millis,
    pace: &Pace,
) -> Result<Vec<History>, Diagnostic> {
    let (mut histories, mut spent) = (Vec::new(), Effort::default());
    for group in &scenario.groups {
        let topics = subscribed(scenario, group);
        spent.records +=
            topics.iter().map(|&topic| source(topic)).map(|(log, all)| log.len() + all.len()).sum::<usize>();
        if spent.records > MAX_RECORDS {
            let message =
                format!("the groups of a scenario may read {MAX_RECORDS} records at most, all together");
            return Err(
                Diagnostic::error(group.span, message).with_hint("send fewer records, or remove a group")
            );
        }
        histories
            .push(Simulation::new(scenario, group, &topics, &source, start).run(&mut spent, pace).await?);
    }
    Ok(histories)
}

/// In order of their names.
fn subscribed(scenario: &Scenario, group: &Group) -> Vec<TopicId> {
    let own = group.consumers.iter().flat_map(|consumer| &consumer.topics);
    let mut topics: Vec<_> = own.copied().collect();
    topics.sort_by_key(|&topic| &scenario.topics[topic].name);
    topics.dedup();
    topics
}

#[derive(Default)]
struct Effort {
    records: usize,
    steps: usize,
    rebalances: usize,
}

struct Subscription {
    id: TopicId,
    first_ledger: LedgerId,
    /// How many of its partitions the group knows of.
    known: u16,
}

struct Simulation<'a> {
    scenario: &'a Scenario,
    group: &'a Group,
    topics: Vec<Subscription>,
    /// By `LedgerId`.
    sources: Vec<(&'a Log, &'a Partition)>,
    now: Millis,
    /// In order of their starts.
    members: Vec<Member<'a>>,
    /// How often each consumer has been started.
    lives: Vec<u16>,
    rebalance: Option<Rebalance>,
    rebalances: usize,
    /// When its last member went, and who that was.
    emptied: Option<(Millis, MemberId)>,
    history: History,
}

/// Of those due in one millisecond, the first here comes first.
enum Due {
    Action(Spanned<Action>),
    Timer(Timer),
    Member(usize, Step),
}

impl<'a> Simulation<'a> {
    fn new(
        scenario: &'a Scenario,
        group: &'a Group,
        topics: &[TopicId],
        source: impl Fn(TopicId) -> (&'a Log, &'a [Partition]),
        start: Millis,
    ) -> Self {
        let mut simulation = Self {
            scenario,
            group,
            topics: Vec::new(),
            sources: Vec::new(),
            now: start,
            members: Vec::new(),
            lives: vec![0; group.consumers.len()],
            rebalance: None,
            rebalances: 0,
            emptied: None,
            history: History::default(),
        };
        for &id in topics {
            let (log, partitions) = source(id);
            simulation.topics.push(Subscription { id, first_ledger: simulation.sources.len(), known: 0 });
            simulation.sources.extend(partitions.iter().map(|partition| (log, partition)));
            let ledgers =
                (0..).zip(partitions).map(|(number, partition)| Ledger::new(id, number, partition.records()));
            simulation.history.ledgers.extend(ledgers);
        }
        simulation
    }

    async fn run(mut self, spent: &mut Effort, pace: &Pace) -> Result<History, Diagnostic> {
        let actions = self.begin();
        let mut actions = actions.as_slice();
        let horizon = self.scenario.until.unwrap_or(MAX_TIME);
        while let Some((at, due)) = self.next(actions.first()).filter(|&(at, _)| at <= horizon) {
            self.now = at;
            match due {
                Due::Action(action) => {
                    actions = &actions[1..];
                    self.act(action)?;
                }
                Due::Timer(timer) => self.ring(timer),
                Due::Member(m, Step::Poll) => self.poll(m)?,
                Due::Member(m, Step::Process) => self.process(m),
                Due::Member(m, Step::TimeOut) => self.time_out(m),
                Due::Member(m, Step::Expire) => self.expire(m),
            }
            self.history.settled = Some(at);
            spent.steps += 1;
            spent.rebalances += std::mem::take(&mut self.rebalances);
            if spent.rebalances > MAX_REBALANCES || spent.steps > MAX_STEPS {
                return Err(self.unsettled());
            }
            pace.worked(self.members.len()).await;
        }
        Ok(self.history)
    }

    /// Starts the consumers that are there from the start, and gives all that the script does later.
    fn begin(&mut self) -> Vec<Spanned<Action>> {
        let mut actions = Vec::new();
        for (index, consumer) in self.group.consumers.iter().enumerate() {
            match consumer.joins {
                Some(at) => actions.push(Spanned {
                    value: Action { at, consumer: index, act: Act::Restart },
                    span: consumer.span,
                }),
                None => self.start(index),
            }
        }
        self.assign_at_start();
        actions.extend(&self.group.actions);
        actions.sort_by_key(|action| action.value.at);
        actions
    }

    fn next(&self, action: Option<&Spanned<Action>>) -> Option<(Millis, Due)> {
        let timer = self.next_timer(action.is_some()).map(|(at, timer)| (at, Due::Timer(timer)));
        let action = action.map(|&action| (action.value.at, Due::Action(action)));
        let began = self.rebalance.map(|rebalance| rebalance.began);
        let members = self.members.iter().enumerate().filter_map(|(m, member)| {
            member
                .next(self.group, began, self.now)
                .map(|(at, step)| (at.max(self.now), Due::Member(m, step)))
        });
        action.into_iter().chain(timer).chain(members).min_by_key(|&(at, _)| at)
    }

    fn unsettled(&self) -> Diagnostic {
        let (name, now) = (&self.group.name, self.scenario.notation.instant(self.now));
        let message = format!(
            "`{name}` has not settled by {now}: a run may have {MAX_REBALANCES} rebalances and {MAX_STEPS} polls and processed records at most"
        );
        Diagnostic::error(self.group.span, message).with_hint(
            "a batch that outlasts `max-poll` is read again and again; lower `batch=` or `work=`, or watch a few rounds with `run until=`",
        )
    }

    /// The offsets that a partition holds now. A poll sees all that arrives in its millisecond.
    fn held(&self, ledger: LedgerId) -> Range<u32> {
        let (log, partition) = self.sources[ledger];
        partition.start(self.now)..partition.end(log.rows_by(Moment::end_of(self.now)))
    }

    fn note(&mut self, m: usize, what: Happening) -> EventId {
        self.history.events.push(Event { at: self.now, member: self.members[m].id, what });
        self.history.events.len() - 1
    }
}
