//! Special squares, on which a token misses a turn or rolls again.

use std::collections::BTreeMap;

use strum::{EnumString, IntoStaticStr, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum SquareEffect {
    /// The turn ends, and the next one passes without a roll.
    MissTurn,
    /// The turn continues with one more roll.
    RollAgain,
}

impl SquareEffect {
    /// The effect's name in board files and results.
    pub fn key(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SpecialSquares(pub BTreeMap<u32, SquareEffect>);

impl SpecialSquares {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn effect(&self, square: u32) -> Option<SquareEffect> {
        self.0.get(&square).copied()
    }

    /// Returns the squares with this effect, in ascending order.
    pub fn squares_with(&self, effect: SquareEffect) -> Vec<u32> {
        self.0.iter().filter(|(_, found)| **found == effect).map(|(square, _)| *square).collect()
    }

    /// The key and the squares of each effect that the board has.
    pub fn lists(&self) -> Vec<(&'static str, Vec<u32>)> {
        let lists =
            SquareEffect::VARIANTS.iter().map(|effect| (effect.key(), self.squares_with(*effect)));
        lists.filter(|(_, squares)| !squares.is_empty()).collect()
    }

    /// Returns the canonical text for a job's hash, so the format must never change. It is empty if
    /// there are no special squares.
    pub fn identity(&self) -> String {
        let mut text = String::new();
        for (square, effect) in &self.0 {
            text += &format!(";{}={square}", effect.key());
        }
        text
    }
}
