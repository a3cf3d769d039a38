//! Where a task's emissions and decisions go.

use tideline_core::{Emission, Moment};
use tideline_model::{Outcome, Refusal};

use crate::query::fold::Fold;

/// Takes what a task emits and decides.
pub trait Outlet<F: Fold> {
    /// Takes emissions, of which each mark covers those since the mark before.
    fn emit(&mut self, fold: F, emissions: &[Emission<F::State>], marks: &[Mark]) -> Result<(), Halt>;

    fn decide(&mut self, _row: usize, _outcome: Outcome) {}

    fn refuse(&mut self, _refusal: Refusal) {}
}

#[derive(Clone, Copy)]
pub struct Mark {
    pub end: usize,
    pub moment: Moment,
    /// The row of the input that led to the emissions, unless a timer did.
    pub row: Option<u32>,
}

impl Mark {
    /// Each emission with its mark.
    pub fn each<'a, S>(
        marks: &'a [Self],
        emissions: &'a [Emission<S>],
    ) -> impl Iterator<Item = (Self, &'a Emission<S>)> {
        let starts = std::iter::once(0).chain(marks.iter().map(|mark| mark.end));
        starts.zip(marks).flat_map(|(start, &mark)| {
            emissions[start..mark.end].iter().map(move |emission| (mark, emission))
        })
    }
}

/// Why a task cannot go on.
pub enum Halt {
    TimeOutOfRange(usize),
    NullKey(usize),
    TooManyResults,
    TooManyWindows,
    /// The fold knows why.
    FoldFailed,
}
