//! The order of functions in which a piece compresses best.

use std::cmp::Reverse;

use crate::module::Module;
use crate::plan::Piece;

/// Indices below this take one byte.
const SHORT: usize = 128;

/// The functions that the piece imports and those that it defines. The most called come first. The rest go by
/// name, which puts the instances of a generic function within gzip's sight of each other.
pub fn arrange(module: &Module, piece: &Piece, mut imported: Vec<u32>) -> (Vec<u32>, Vec<u32>) {
    let function = |index: u32| &module.functions[index as usize];
    let mut calls = vec![0_u32; module.functions.len()];
    piece
        .functions()
        .flat_map(|index| function(index).callees())
        .for_each(|callee| calls[callee as usize] += 1);
    let mut defined: Vec<u32> = piece.functions().filter(|&index| function(index).body.is_some()).collect();
    for list in [&mut imported, &mut defined] {
        list.sort_by_key(|&index| Reverse(calls[index as usize]));
    }
    let short = SHORT.saturating_sub(imported.len()).min(defined.len());
    defined[short..].sort_by_key(|&index| &function(index).name);
    (imported, defined)
}
