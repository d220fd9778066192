//! Parses and represents dice: fair (`6`), summed (`2d6`) and weighted (`1:1:1:1:1:3`).

use std::sync::{Arc, LazyLock};

use crate::base::error::{Error, Result};
use crate::base::text::truncate_text;
use crate::input::number::{Number, gcd};

const MAX_FACES: u64 = 100;
const MAX_SUM: u64 = 200;
const MAX_OUTCOMES: u64 = 1_000_000_000;

/// Dice with the same distribution are equal: `1d6` and `2:2:2:2:2:2` are both the die `6`.
#[derive(Debug)]
pub struct Die {
    name: String,
    /// The weights of the rolls 1, 2, …, in lowest terms. The last is not 0.
    weights: Vec<u32>,
}

impl PartialEq for Die {
    fn eq(&self, other: &Self) -> bool {
        self.weights == other.weights
    }
}

impl Die {
    pub fn six_sided() -> Arc<Self> {
        static SIX: LazyLock<Arc<Die>> = LazyLock::new(|| Arc::new(Die::weighted(vec![1; 6])));
        Arc::clone(&SIX)
    }

    pub fn parse(input: &str) -> Result<Self> {
        let text = input.trim().to_lowercase();
        let integer = |part: &str| {
            let integer = Number::parse(part).and_then(Number::as_integer);
            integer.and_then(|integer| u64::try_from(integer).ok()).ok_or_else(|| {
                Error::input(format!("{:?} is not a die", truncate_text(input, 60))).hint(
                    "give a number of faces (6), a sum (2d6) or integer weights (1:1:1:1:1:3)",
                )
            })
        };
        if text.contains(':') {
            let weights: Vec<u64> = text.split(':').map(integer).collect::<Result<_>>()?;
            check_faces(weights.len() as u64)?;
            check_outcomes(weights.iter().try_fold(0u64, |sum, weight| sum.checked_add(*weight)))?;
            return Ok(Self::weighted(weights));
        }
        match text.split_once('d') {
            Some(("", faces)) => Self::sum(1, integer(faces)?),
            Some((count, faces)) => Self::sum(integer(count)?, integer(faces)?),
            None => Self::sum(1, integer(&text)?),
        }
    }

    /// The sum of `count` fair dice, computed by repeated convolution.
    fn sum(count: u64, faces: u64) -> Result<Self> {
        check_faces(faces)?;
        if count == 0 || count.saturating_mul(faces) > MAX_SUM {
            return Err(Error::input(format!(
                "the highest sum of dice must be from 1 to {MAX_SUM}"
            )));
        }
        check_outcomes(faces.checked_pow(count as u32))?;
        let faces = faces as usize;
        let mut ways: Vec<u64> = vec![1];
        for _ in 0..count {
            let ways_to =
                |sum: usize| ways[sum.saturating_sub(faces)..sum.min(ways.len())].iter().sum();
            ways = (0..ways.len() + faces).map(ways_to).collect();
        }
        let mut die = Self::weighted(ways.split_off(1));
        if count > 1 {
            die.name = format!("{count}d{faces}");
        }
        Ok(die)
    }

    fn weighted(mut weights: Vec<u64>) -> Self {
        while weights.last() == Some(&0) {
            weights.pop();
        }
        let divisor = weights.iter().fold(0, |divisor, weight| gcd(divisor, *weight));
        let weights: Vec<u32> = weights.iter().map(|weight| (weight / divisor) as u32).collect();
        let name = if weights.iter().all(|weight| *weight == 1) {
            weights.len().to_string()
        } else {
            weights.iter().map(u32::to_string).collect::<Vec<_>>().join(":")
        };
        Self { name, weights }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn weights(&self) -> &[u32] {
        &self.weights
    }

    pub fn highest(&self) -> u32 {
        self.weights.len() as u32
    }

    /// Each roll that can occur, with its weight.
    pub fn rolls(&self) -> impl Iterator<Item = (u32, u32)> + '_ {
        (1..).zip(self.weights.iter().copied()).filter(|(_, weight)| *weight > 0)
    }
}

fn check_faces(faces: u64) -> Result<()> {
    match faces {
        1..=MAX_FACES => Ok(()),
        _ => Err(Error::input(format!("a die has 1 to {MAX_FACES} faces, not {faces}"))),
    }
}

fn check_outcomes(outcomes: Option<u64>) -> Result<()> {
    match outcomes {
        Some(1..=MAX_OUTCOMES) => Ok(()),
        Some(0) => Err(Error::input("a die needs a face whose weight is above 0")),
        _ => {
            Err(Error::input("this die is over the limit of 1,000,000,000 equally likely outcomes"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_dice_have_the_triangular_distribution() {
        assert_eq!(Die::parse("2D6").unwrap().weights(), [0, 1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1]);
    }

    #[test]
    fn every_spelling_of_a_fair_die_is_one_die() {
        for spelling in ["6", "6.0", "d6", "1d6", " 2:2:2:2:2:2 ", "1:1:1:1:1:1:0"] {
            assert_eq!(Die::parse(spelling).unwrap().name(), "6");
        }
    }
}
