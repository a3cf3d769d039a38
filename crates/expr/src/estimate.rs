//! ksqlDB's COUNT_DISTINCT: the HyperLogLog of stream-lib, down to its hash, so that it errs alike.

use rustc_hash::FxHashMap;

use crate::{Value, java};

const INDEX_BITS: u32 = 14;
const REGISTERS: f64 = (1 << INDEX_BITS) as f64;
const MULTIPLIER: u32 = 0x5bd1_e995;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Estimate {
    /// The registers that are not zero.
    ranks: FxHashMap<u16, u8>,
    /// The sum of 2^-rank over them, which a double holds exactly.
    weight: f64,
}

impl Estimate {
    pub(crate) fn add(&mut self, value: &Value) {
        let hash = match value {
            Value::Int(int) => murmur(&int.to_le_bytes(), 0),
            Value::Double(double) => murmur(&double.to_le_bytes(), 0),
            _ => {
                let text = java::text(value);
                murmur(text.as_bytes(), !(text.len() as u32))
            }
        };
        let rank = (hash << INDEX_BITS | 1 << (INDEX_BITS - 1)).leading_zeros() + 1;
        self.raise((hash >> (32 - INDEX_BITS)) as u16, rank as u8);
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        other.ranks.iter().for_each(|(&register, &rank)| self.raise(register, rank));
    }

    fn raise(&mut self, register: u16, rank: u8) {
        let weight = |rank: u8| if rank == 0 { 0.0 } else { 1.0 / f64::from(1 << rank) };
        let old = self.ranks.entry(register).or_default();
        if rank > *old {
            self.weight += weight(rank) - weight(*old);
            *old = rank;
        }
    }

    pub(crate) fn count(&self) -> i64 {
        let empty = REGISTERS - self.ranks.len() as f64;
        let raw = 0.7213 / (1.0 + 1.079 / REGISTERS) * REGISTERS * REGISTERS * (1.0 / (self.weight + empty));
        let count = if raw <= 2.5 * REGISTERS { REGISTERS * libm::log(REGISTERS / empty) } else { raw };
        count.round() as i64
    }
}

/// MurmurHash2 as stream-lib has it: the last bytes are signed, and taken in reverse.
fn murmur(bytes: &[u8], mut hash: u32) -> u32 {
    let (words, tail) = bytes.as_chunks();
    for &word in words {
        let word = u32::from_le_bytes(word).wrapping_mul(MULTIPLIER);
        hash = hash.wrapping_mul(MULTIPLIER) ^ (word ^ word >> 24).wrapping_mul(MULTIPLIER);
    }
    if !tail.is_empty() {
        let shifted = tail.iter().rev().enumerate().map(|(place, &byte)| (byte as i8 as u32) << (8 * place));
        hash = shifted.fold(hash, |hash, byte| hash ^ byte).wrapping_mul(MULTIPLIER);
    }
    hash = (hash ^ hash >> 13).wrapping_mul(MULTIPLIER);
    hash ^ hash >> 15
}
