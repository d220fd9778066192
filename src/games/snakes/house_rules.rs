//! The rule variants that are independent of the board, such as the die, overshooting and extra
//! rolls.

use std::sync::Arc;

use super::keys::{
    BUMP, CHAIN, DIE, ENTER, EXTRA_ROLL, FORFEIT_AFTER, OVERSHOOT, Overshoot, START,
};
use crate::base::error::{Error, Result};
use crate::param::die::Die;
use crate::param::settings::Settings;

#[derive(Clone, Debug)]
pub struct HouseRules {
    pub start: u32,
    pub die: Arc<Die>,
    pub overshoot: Overshoot,
    pub chain: bool,
    pub extra_roll: bool,
    pub forfeit_after: Option<u32>,
    pub enter: Option<u32>,
    pub bump: bool,
}

impl Default for HouseRules {
    fn default() -> Self {
        Self {
            start: 0,
            die: Die::six_sided(),
            overshoot: Overshoot::Stay,
            chain: false,
            extra_roll: false,
            forfeit_after: None,
            enter: None,
            bump: false,
        }
    }
}

impl HouseRules {
    pub fn of(settings: &Settings) -> Self {
        Self {
            start: settings.get(START),
            die: settings.get(DIE),
            overshoot: settings.get(OVERSHOOT),
            chain: settings.get(CHAIN),
            extra_roll: settings.get(EXTRA_ROLL),
            forfeit_after: settings.get(FORFEIT_AFTER),
            enter: settings.get(ENTER),
            bump: settings.get(BUMP),
        }
    }

    /// Fails if the rules conflict with each other, or with a board of this size.
    pub fn check(&self, squares: u32) -> Result<()> {
        let start = self.start;
        let message = if start >= squares {
            format!("`start` {start} is not below the last square, {squares}")
        } else if self.enter.is_some() && start > 0 {
            format!("`enter` is for tokens on square 0, but `start` is {start}")
        } else if let Some(needed) = self.enter
            && self.die.rolls().all(|(roll, _)| roll != needed)
        {
            let die = self.die.name();
            format!("`enter` needs a roll of {needed}, which the die {die} cannot roll")
        } else if self.forfeit_after.is_some() && !self.extra_roll {
            "`forfeit_after` needs `extra_roll`".into()
        } else {
            return Ok(());
        };
        Err(Error::infeasible(message))
    }

    #[inline]
    pub fn earns_extra_roll(&self, roll: u32) -> bool {
        self.extra_roll && roll == self.die.highest()
    }

    /// Whether `roll` forfeits the turn, after `streak` consecutive highest rolls.
    #[inline]
    pub fn forfeits(&self, streak: u32, roll: u32) -> bool {
        self.forfeit_after == Some(streak + 1) && roll == self.die.highest()
    }

    /// Returns the square that a roll lands on before any jump, or `None` if the roll is wasted.
    #[inline]
    pub fn landing(&self, squares: u32, square: u32, roll: u32) -> Option<u32> {
        if let (0, Some(needed)) = (square, self.enter) {
            return (roll == needed).then_some(1);
        }
        let reached = square + roll;
        if reached <= squares {
            return Some(reached);
        }
        match self.overshoot {
            Overshoot::Stay => None,
            Overshoot::Win => Some(squares),
            Overshoot::Bounce => (2 * squares).checked_sub(reached).filter(|back| *back > 0),
        }
    }
}
