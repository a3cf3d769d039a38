//! Random cases that crowd their timestamps around the edges of windows.

use tideline_core::Millis;
use tideline_model::Engine;

use super::{Aggregate, Case, Emit, Event, Grouping, Kind, Query, Window};
use crate::dice::Dice;

/// The last two sort one way as UTF-8 and the other way as Java strings.
const KEYS: [&str; 6] = ["a", "b", "ab", "é", "ｚ", "🌊"];

impl Case {
    /// A case for Flink, Jet, or Kafka Streams in its test driver.
    pub fn random(engine: Engine, dice: &mut Dice) -> Self {
        let partitions = if engine == Engine::KafkaStreams { 1 } else { dice.pick(&[1, 1, 2, 3]) };
        Maker::new(engine, dice).case(partitions)
    }

    /// A case that only a broker can run: several partitions, and often a commit interval.
    pub fn random_on_broker(dice: &mut Dice) -> Self {
        let partitions = dice.pick(&[2, 3, 4]);
        let mut case = Maker::new(Engine::KafkaStreams, dice).case(partitions);
        if !case.query.cache_off && dice.one_in(2) {
            case.query.commit = Some(case.tick * dice.within(2..=12));
        }
        case
    }
}

struct Maker<'a> {
    engine: Engine,
    dice: &'a mut Dice,
    /// Lengths and timestamps in event time are near its multiples.
    unit: Millis,
    /// Lengths and arrivals on the wall clock are its multiples.
    tick: Millis,
}

impl<'a> Maker<'a> {
    fn new(engine: Engine, dice: &'a mut Dice) -> Self {
        // Large units cross RocksDB's segments, and large ticks reach Jet's default idle timeout.
        let unit = dice.pick(&[1, 1, 7, 100, 500, 1000, 1250, 10_000]);
        let tick = if engine == Engine::Jet { dice.pick(&[100, 10_000]) } else { 100 };
        Self { engine, dice, unit, tick }
    }

    fn case(mut self, partitions: u16) -> Case {
        let query = self.query();
        let records = self.records(partitions, &query);
        let until = records[records.len() - 1].at + self.tick * self.dice.pick(&[0, 2, 5, 12]);
        Case {
            engine: self.engine,
            partitions,
            records,
            query,
            tick: self.tick,
            until,
            ends: self.dice.one_in(4),
        }
    }

    fn query(&mut self) -> Query {
        use Grouping::*;
        let window = (!self.dice.one_in(12)).then(|| self.window());
        let mut query = Query {
            at_least: self.dice.rarely(5, |dice| dice.within(-2..=1)),
            grouping: self.dice.pick(&[Key, Key, Key, Key, Remainder, Together]),
            aggregates: self.aggregates(),
            window,
            parallelism: 1,
            ..Query::default()
        };
        if self.engine == Engine::KafkaStreams {
            query.cache_off = self.dice.one_in(2);
            query.emit = window.map(|_| self.dice.pick(&[Emit::Updates, Emit::Final, Emit::Suppress]));
        } else if window.is_some_and(Window::follows_watermark) {
            self.add_watermark(&mut query);
        }
        query
    }

    fn aggregates(&mut self) -> Vec<Aggregate> {
        use Aggregate::*;
        let choice = [Rows, Sum, Sum, Sum, Count, Avg, Min, Max, First, Last];
        (0..self.dice.pick(&[1, 1, 2, 4])).map(|_| self.dice.pick(&choice)).collect()
    }

    fn add_watermark(&mut self, query: &mut Query) {
        query.lag = self.wait();
        query.after_source = self.dice.one_in(4);
        query.parallelism = self.dice.pick(&[1, 1, 1, 2, 3]);
        let tick = self.tick;
        if self.engine == Engine::Flink {
            query.every_record = self.dice.one_in(2);
            query.period =
                self.dice.rarely(2, |dice| tick * dice.within(1..=4)).filter(|_| !query.every_record);
            query.idle = self.dice.rarely(2, |dice| tick * dice.within(1..=6));
        } else {
            query.idle =
                self.dice.rarely(2, |dice| tick * dice.within(0..=6)).filter(|_| !query.after_source);
            query.early = self.dice.rarely(4, |dice| tick * dice.within(1..=6));
            query.emit = Some(Emit::Final);
        }
    }

    fn window(&mut self) -> Window {
        use Kind::*;
        let kind = match self.engine {
            Engine::KafkaStreams => self.dice.pick(&[Tumbling, Hopping, Sliding, Session]),
            Engine::Flink => self.dice.pick(&[Tumbling, Tumbling, Hopping, Hopping, Session, Session, Count]),
            _ => self.dice.pick(&[Tumbling, Hopping, Session]),
        };
        let processing_time = kind != Count && self.dice.one_in(12);
        let unit = if kind == Count {
            1
        } else if processing_time {
            self.tick
        } else {
            self.unit
        };
        let (size, advance) = self.lengths(kind, unit);
        let mut window =
            Window { kind, size, advance, processing_time, grace: 0, lateness: 0, retention: None };
        if self.engine == Engine::KafkaStreams {
            window.grace = self.wait();
            let least = window.grace + if kind == Sliding { 2 * size } else { size };
            window.retention =
                self.dice.rarely(4, |dice| least + dice.pick(&[-1, 0, 1, size, 5 * size, 1 << 30]));
        } else if self.engine == Engine::Flink && window.follows_watermark() {
            window.lateness = self.wait();
        }
        window
    }

    /// A size and an advance. Now and then they are a pair that the engine refuses.
    fn lengths(&mut self, kind: Kind, unit: Millis) -> (Millis, Millis) {
        let size = self.dice.within(1..=6);
        let any = self.engine == Engine::Flink || self.dice.one_in(30);
        let (size, advance) = match kind {
            Kind::Hopping | Kind::Count if any => (size, self.dice.within(1..=size + 1)),
            Kind::Hopping if self.engine == Engine::Jet => (self.dice.within(1..=4) * size, size),
            Kind::Hopping => (size, self.dice.within(1..=size)),
            _ => (size, size),
        };
        (size * unit, advance * unit)
    }

    fn wait(&mut self) -> Millis {
        self.unit * self.dice.pick(&[0, 0, 1, 2, 5]) + self.dice.pick(&[0, 0, 0, 1])
    }

    fn records(&mut self, partitions: u16, query: &Query) -> Vec<Event> {
        let keys: Vec<_> = (0..self.dice.within(1..=3)).map(|_| self.dice.pick(&KEYS)).collect();
        let (null_keys, null_values) = self.nulls(query);
        let floor =
            if self.engine == Engine::KafkaStreams { earliest_in_streams(query) } else { Millis::MIN };
        let mut front = self.unit * self.dice.pick(&[-8, 0, 0, 3, 55, 1_700_000]).max(floor / self.unit);
        let mut at = self.tick * self.dice.within(0..=20);
        let events = (0..self.dice.within(1..=40) as usize).map(|number| {
            let dice = &mut *self.dice;
            front +=
                self.unit * if dice.one_in(25) { dice.within(5..=30) } else { dice.pick(&[0, 0, 1, 1, 2]) };
            at += self.tick * dice.pick(&[0, 0, 0, 1, 1, 1, 2, 3, 8]);
            let behind = if dice.one_in(3) { self.unit * dice.within(1..=10) } else { 0 };
            let aside =
                if dice.one_in(4) { dice.within(0..=self.unit) } else { dice.pick(&[-1, 0, 0, 0, 1]) };
            Event {
                number,
                at,
                partition: dice.within(0..=i64::from(partitions) - 1) as u16,
                timestamp: (front - behind + aside).max(floor),
                key: (!(null_keys && dice.one_in(6))).then(|| dice.pick(&keys).into()),
                value: (!(null_values && dice.one_in(4))).then(|| dice.within(-3..=4)),
            }
        });
        events.collect()
    }

    /// Whether some keys and some values are null. A null group fails a job in Flink and in Jet, but
    /// a Jet member with one thread does not look.
    fn nulls(&mut self, query: &Query) -> (bool, bool) {
        let null_groups = match self.engine {
            Engine::KafkaStreams => true,
            Engine::Flink => self.dice.one_in(10),
            _ => false,
        };
        let keys = self.dice.one_in(5) && (null_groups || query.grouping != Grouping::Key);
        let values = self.dice.one_in(4) && (null_groups || query.grouping != Grouping::Remainder);
        (keys, values)
    }
}

/// A cached session store fails when it looks a whole segment, 60 s at least, back beyond 1970.
fn earliest_in_streams(query: &Query) -> Millis {
    query
        .window
        .filter(|window| window.kind == Kind::Session)
        .map_or(0, |session| (session.size - 59_999).max(0))
}
