//! The order of functions in which a piece compresses best.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::module::Module;
use crate::plan::Piece;

/// Indices below this take one byte.
const SHORT: usize = 128;
/// Two functions are alike if they share rare phrases of this many bytes.
const PHRASE: usize = 6;
/// A phrase is rare in up to this many functions.
const RARE: usize = 40;
/// About how many bytes back gzip finds a match at a good price.
const SIGHT: f32 = 10_000.0;

/// The functions that the piece imports and those that it defines. The most called come first.
pub fn arrange(module: &Module, piece: &Piece, mut imported: Vec<u32>) -> (Vec<u32>, Vec<u32>) {
    let function = |index: u32| &module.functions[index as usize];
    let mut calls = vec![0_u32; module.functions.len()];
    for callee in piece.functions().flat_map(|index| function(index).callees()) {
        calls[callee as usize] += 1;
    }
    let with_body = |index| Some((index, function(index).body.as_ref()?.as_bytes()));
    let mut defined: Vec<_> = piece.functions().filter_map(with_body).collect();
    imported.sort_by_key(|&index| Reverse(calls[index as usize]));
    defined.sort_by_key(|&(index, _)| Reverse(calls[index as usize]));
    let (first, rest) = defined.split_at(SHORT.saturating_sub(imported.len()).min(defined.len()));
    let bodies: Vec<&[u8]> = rest.iter().map(|&(_, body)| body).collect();
    let defined = first.iter().chain(by_likeness(&bodies).into_iter().map(|at| &rest[at]));
    (imported, defined.map(|&(index, _)| index).collect())
}

/// Each next body is the one with the largest share of its phrases in those just before it.
fn by_likeness(bodies: &[&[u8]]) -> Vec<usize> {
    let mut holders = HashMap::<&[u8], Vec<usize>>::new();
    for (at, body) in bodies.iter().enumerate() {
        for phrase in body.windows(PHRASE) {
            let holders = holders.entry(phrase).or_default();
            holders.extend(Some(at).filter(|at| holders.last() != Some(at)));
        }
    }
    let (mut left, mut order) = (Vec::from_iter(0..bodies.len()), Vec::new());
    let mut likeness = vec![0_f32; bodies.len()];
    while let Some(best) = (0..left.len()).max_by(|&a, &b| likeness[left[a]].total_cmp(&likeness[left[b]])) {
        let next = left.swap_remove(best);
        let still_seen = SIGHT / (SIGHT + bodies[next].len() as f32);
        likeness.iter_mut().for_each(|likeness| *likeness *= still_seen);
        let shared = bodies[next].windows(PHRASE).map(|phrase| &holders[phrase]);
        for holders in shared.filter(|holders| holders.len() <= RARE) {
            for &other in holders {
                likeness[other] += 1.0 / (holders.len() * bodies[other].len()) as f32;
            }
        }
        order.push(next);
    }
    order
}
