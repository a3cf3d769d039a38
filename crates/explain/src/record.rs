//! What became of a record.

use tideline_core::{Admission, DAWN, Shape, Window};
use tideline_model::{Diagnostic, Millis, Misfit, Outcome, Refusal, Tone, duration};
use tideline_sim::{Plan, Timekeeping};

use crate::narrator::{Mark, paragraph};
use crate::{Narrator, Sentence, say};

/// What a replay has shown of a record that was taken.
#[derive(Default)]
pub struct Reception {
    /// The windows that it changed, by start. Empty if they are not all known.
    pub windows: Vec<Window>,
    /// The stream time or watermark that it met.
    pub met: Option<Millis>,
    pub is_out_of_order: bool,
    /// Only the wait for the watermark's next tick kept it from being dropped.
    pub beat_the_tick: bool,
}

impl Narrator<'_> {
    /// For a record that is still to come.
    pub fn awaited(&self, row: usize) -> Sentence {
        let (arrival, time) = (self.outcome.input.clock[row], self.outcome.times()[row]);
        let name = if arrival > time { "arrives-delayed" } else { "arrives-later" };
        let delay = duration(arrival.saturating_sub(time));
        let text = say!(self, name, record = self.record(row), arrival = self.instant(arrival), delay);
        self.sentence(Tone::Plain, "not-arrived", [text])
    }

    pub fn fate(&self, row: usize, reception: &Reception) -> Sentence {
        if let Some(refusal) = self.outcome.refusal(row) {
            let headline = if refusal.outcome == Outcome::PartlyLate { "partly-late" } else { "dropped" };
            let late = self.outcome.plan().filter(|_| refusal.window.is_some());
            let default = late.and_then(|plan| self.default_wait(plan));
            return self.sentence(Tone::Loss, headline, self.refused(refusal).into_iter().chain(default));
        }
        let record = self.record(row);
        match (self.outcome.outcomes()[row], self.outcome.plan(), self.query) {
            (Outcome::Filtered, plan, _) => {
                self.sentence(Tone::Plain, "filtered", [self.filtered(row, plan)])
            }
            (Outcome::NullGroup, ..) => {
                self.sentence(Tone::Loss, "filtered", [say!(self, "null-group", record)])
            }
            (Outcome::Unassigned, ..) => {
                self.sentence(Tone::Loss, "unassigned", [say!(self, "between-windows", record)])
            }
            (_, Some(plan), _) => self.taken(row, plan, reception),
            (_, None, Some(query)) => {
                let topic = &self.scenario.topics[query.to].name;
                self.sentence(Tone::Plain, "passed-on", [say!(self, "went-through", record, topic)])
            }
            (_, None, None) => {
                let (input, topic) = (&self.outcome.input, &self.scenario.topics[self.topic].name);
                let (arrival, offset, partition) =
                    (self.instant(input.clock[row]), input.offset(row), input.partition(row));
                self.sentence(
                    Tone::Plain,
                    "sent",
                    [say!(self, "appended", record, arrival, offset, topic, partition)],
                )
            }
        }
    }

    /// Why a record was refused, without a headline.
    pub fn reason(&self, refusal: &Refusal) -> String {
        paragraph(self.refused(refusal))
    }

    /// A note on the line of a record that only the period of the watermark kept.
    pub fn tick_note(&self, row: usize) -> Option<Diagnostic> {
        let (engine, period) = (self.engine(), duration(period(self.outcome.plan()?)?));
        let span = self.span(row).or(self.query.map(|query| query.span))?;
        let note = Diagnostic::note(span, say!(self, "kept-before-tick", engine, period));
        Some(note.with_hint(say!(self, "kept-before-tick-hint")))
    }

    /// A note on a topic whose partitions, read in the order that this seed gives, make other records late.
    pub fn interleaving_note(&self, seed: u64) -> Diagnostic {
        let topic = &self.scenario.topics[self.topic];
        let note = Diagnostic::note(topic.span, say!(self, "order-matters", engine = self.engine()));
        note.with_hint(say!(self, "order-matters-hint", seed))
    }

    fn unreadable(&self, row: usize) -> String {
        let record = self.record(row);
        match self.query.and_then(|query| self.outcome.misfit(query, row)) {
            Some(Misfit::Columns(cause)) => say!(self, "unreadable", record, cause),
            _ => say!(self, "unreadable-time", record),
        }
    }

    fn refused(&self, refusal: &Refusal) -> Vec<String> {
        let (record, engine) = (self.record(refusal.row as usize), self.engine());
        let plan = match (refusal.outcome, self.outcome.plan()) {
            (Outcome::Late | Outcome::PartlyLate, Some(plan)) => plan,
            (Outcome::NullKey, _) => return vec![say!(self, "null-key", record, engine)],
            (Outcome::NullValue, _) => return vec![say!(self, "null-value", record, engine)],
            _ => return vec![self.unreadable(refusal.row as usize)],
        };
        let overlaps = match plan.rules.shape {
            Shape::Aligned(grid) => grid.overlap() > 1,
            shape => matches!(shape, Shape::Sliding { .. }),
        };
        let name = match (refusal.outcome, refusal.window, plan.rules.admission) {
            (Outcome::PartlyLate, ..) if refusal.counted => "partly-late-counted",
            (Outcome::PartlyLate, ..) => "partly-late-silent",
            (_, None, Admission::NotBehind) => "late-behind",
            (_, None, _) => "late-between",
            (.., Admission::AllWindowsOpen) if overlaps => "late-frame",
            _ if overlaps => "late-last-window",
            _ if matches!(plan.rules.shape, Shape::Session(_)) => "late-session",
            _ => "late-window",
        };
        let missed = refusal.window.unwrap_or_default();
        let (window, condition) = (self.bounds(missed), self.condition(plan, missed, Mark::Closing, true));
        let mut sentences =
            vec![say!(self, name, record, engine, window, condition), self.met(refusal, plan)];
        let late_topic = self.query.and_then(|query| query.late).filter(|_| plan.routes_late);
        if let Some(late) = late_topic.filter(|_| refusal.outcome == Outcome::Late) {
            sentences.push(say!(self, "sent-to-late-topic", topic = self.scenario.topics[late.value].name));
        }
        sentences
    }

    /// How far time had got, and what took it there.
    fn met(&self, refusal: &Refusal, plan: &Plan) -> String {
        let (time, met) = (self.time(plan, None), self.instant(refusal.met));
        match (plan.time, refusal.moved_by.map(|row| row as usize)) {
            (Timekeeping::Clock(rule), _) => {
                let arrival = self.instant(self.outcome.input.clock[refusal.row as usize]);
                say!(self, "met-clock", arrival, met, lag = duration(rule.lag))
            }
            (_, Some(mover)) => {
                let behind = self.outcome.times()[mover] - refusal.met;
                let name = if behind > 0 { "met-moved-lagging" } else { "met-moved" };
                say!(self, name, mover = self.mention(mover), time, met, behind = duration(behind))
            }
            (_, None) => say!(self, "met-plain", time, met),
        }
    }

    fn filtered(&self, row: usize, plan: Option<&Plan>) -> String {
        let record = self.record(row);
        match plan.map(|plan| (plan, plan.time)) {
            Some((_, Timekeeping::Records { splits, .. })) if splits.at_source => {
                say!(self, "fails-filter-seen", record)
            }
            Some((plan, Timekeeping::Records { .. })) => {
                say!(self, "fails-filter-unseen", record, time = self.time(plan, None))
            }
            _ => say!(self, "fails-filter", record),
        }
    }

    fn taken(&self, row: usize, plan: &Plan, reception: &Reception) -> Sentence {
        let (record, time) = (self.record(row), self.time(plan, None));
        if !plan.is_windowed() {
            let name = if plan.rules.shape == Shape::Unbounded { "joined-total" } else { "joined-count" };
            let window = self.window(self.outcome.keys().value(self.outcome.group(row)), Window::default());
            return self.sentence(Tone::Plain, "counted", [say!(self, name, record, window)]);
        }
        let met = reception.met.filter(|&met| met > DAWN).map(|met| self.instant(met));
        let ended = reception.windows.iter().min_by_key(|window| window.end);
        if let (Outcome::InGrace, Some(&ended), Some(met)) = (self.outcome.outcomes()[row], ended, &met) {
            let (window, condition) = (self.bounds(ended), self.condition(plan, ended, Mark::Closing, true));
            let text = say!(self, "joined-ended", record, window, condition);
            return self.sentence(Tone::Plain, "in-grace", [text, say!(self, "met-only", time, met)]);
        }
        let joined = match self.list(&reception.windows) {
            Some(windows) => say!(self, "joined", record, windows),
            None => say!(self, "joined-some", record),
        };
        let remark = match (period(plan).filter(|_| reception.beat_the_tick).map(duration), met) {
            (Some(period), Some(met)) => {
                Some(say!(self, "joined-before-tick", engine = self.engine(), period, met))
            }
            (Some(period), None) => {
                Some(say!(self, "joined-before-first-tick", engine = self.engine(), period))
            }
            (None, Some(met)) if reception.is_out_of_order => Some(say!(self, "joined-behind", time, met)),
            (None, _) => None,
        };
        self.sentence(Tone::Plain, "counted", [joined].into_iter().chain(remark))
    }

    fn list(&self, windows: &[Window]) -> Option<String> {
        if let [first, _, _, .., last] = *windows {
            let (count, first, last) = (windows.len(), self.bounds(first), self.bounds(last));
            return Some(say!(self, "list-of-many", count, first, last));
        }
        windows.iter().map(|&window| self.bounds(window)).reduce(|list, item| say!(self, "list", list, item))
    }
}

pub(crate) fn period(plan: &Plan) -> Option<Millis> {
    match plan.time {
        Timekeeping::Records { rules, .. } => rules.period,
        _ => None,
    }
}
