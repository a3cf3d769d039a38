//! Seeded draws. `libm` gives the same bits on every machine, which the platform's functions do not.

use std::f64::consts::TAU;

use tideline_core::Random;
use tideline_expr::Value;
use tideline_model::{Distribution, Draw, Items};

pub enum Urn {
    /// With the running totals of the items' weights, unless all are alike.
    Items(Vec<Value>, Vec<f64>),
    Numbers(Distribution),
}

impl Urn {
    pub fn new(draw: &Draw) -> Self {
        let (items, skew) = match draw {
            Draw::Number(distribution) => return Self::Numbers(*distribution),
            Draw::OneOf { items: Items::Listed(items), skew } => (items.clone(), *skew),
            Draw::OneOf { items: Items::Numbered { prefix, count }, skew } => {
                ((0..*count).map(|number| format!("{prefix}{number}").into()).collect(), *skew)
            }
        };
        let weighted = if skew > 0.0 { items.len() } else { 0 };
        let totals = (1..=weighted).scan(0.0, |total, rank| {
            *total += libm::pow(rank as f64, -skew);
            Some(*total)
        });
        Self::Items(items, totals.collect())
    }

    #[inline]
    pub fn draw(&self, random: &mut Random) -> Value {
        match self {
            Self::Numbers(distribution) => number(*distribution, random).into(),
            Self::Items(items, totals) => {
                let index = match totals.last() {
                    None => random.below(items.len() as u64) as usize,
                    Some(whole) => {
                        let point = random.unit() * whole;
                        totals.partition_point(|&total| total < point)
                    }
                };
                items[index].clone()
            }
        }
    }
}

pub fn number(distribution: Distribution, random: &mut Random) -> i64 {
    match distribution {
        Distribution::Uniform { min, max } => min + random.below(max.abs_diff(min) + 1) as i64,
        Distribution::Exponential { mean } => libm::round(-libm::log(random.unit()) * mean as f64) as i64,
        Distribution::Normal { mean, deviation } => {
            let standard = libm::sqrt(-2.0 * libm::log(random.unit())) * libm::cos(TAU * random.unit());
            mean + libm::round(standard * deviation as f64) as i64
        }
    }
}

/// The lowest of `left` points that are spread at random between `from` and `to`.
pub fn lowest(left: usize, from: f64, to: f64, random: &mut Random) -> f64 {
    from - (to - from) * libm::expm1(libm::log(random.unit()) / left as f64)
}
