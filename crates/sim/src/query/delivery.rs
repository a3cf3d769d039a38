//! What stands between an operator's updates and its results: the record cache, then suppression.

use tideline_core::{Emission, Millis, NEVER, RecordCache, Suppressor, next_tick};

use crate::preset::Plan;

pub struct Delivery<S> {
    cache: Option<RecordCache<S>>,
    suppressor: Option<Suppressor<S>>,
    /// When the commits began, and how far apart they are.
    commits: Option<(Millis, Millis)>,
    next_commit: Millis,
    passing: Vec<Emission<S>>,
}

impl<S> Delivery<S> {
    pub fn new(plan: &Plan, start: Millis) -> Self {
        Self {
            cache: plan.cache.map(|cache| RecordCache::new(cache.retention, plan.is_windowed())),
            suppressor: plan.suppress.map(Suppressor::new),
            commits: plan.cache.and_then(|cache| Some((start, cache.commit?))),
            next_commit: NEVER,
            passing: Vec::new(),
        }
    }

    #[inline]
    pub fn is_staged(&self) -> bool {
        self.cache.is_some() || self.suppressor.is_some()
    }

    /// The next commit that has something to flush.
    pub fn next_commit(&self) -> Millis {
        self.next_commit
    }

    /// Replaces the updates of one record, which begin at `from`, with what they let through.
    pub fn pass(&mut self, emissions: &mut Vec<Emission<S>>, from: usize, clock: Millis) {
        match &mut self.cache {
            Some(cache) => emissions.drain(from..).for_each(|update| cache.put(update)),
            None => self.passing.extend(emissions.drain(from..)),
        }
        match self.commits {
            None => self.commit(emissions),
            Some((start, interval)) if self.next_commit == NEVER => {
                self.next_commit = next_tick(start, interval, clock)
            }
            Some(_) => {}
        }
    }

    pub fn commit(&mut self, emissions: &mut Vec<Emission<S>>) {
        self.next_commit = NEVER;
        if let Some(cache) = &mut self.cache {
            cache.flush(&mut self.passing);
        }
        match &mut self.suppressor {
            Some(suppressor) => self.passing.drain(..).for_each(|update| suppressor.put(update, emissions)),
            None => emissions.append(&mut self.passing),
        }
    }
}
