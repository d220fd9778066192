//! How a token moves on a Snakes & Ladders board.

use std::sync::Arc;

use super::board::Jump;
use super::keys::{
    BOARD, BUMP, CHAIN, DIE, ENTER, EXTRA_ROLL, FORFEIT_AFTER, OVERSHOOT, Overshoot, SQUARES, START,
};
use super::picture::picture;
use super::random::Recipe;
use crate::base::datum::Datum;
use crate::base::error::{Error, Kind, Result};
use crate::model::game::{Rules, SideTable, name_squares};
use crate::param::die::Die;
use crate::param::settings::Settings;

use crate::model::table::{FINISHED, Face, Move, Table};

/// The states below `squares` are the squares. Under `forfeit_after`, the states above them are
/// moments within a turn: the square it began on, and how many highest rolls have come since.
#[derive(Clone, Debug)]
pub struct Snakes {
    pub squares: u32,
    jumps: Vec<Jump>,
    /// For each square, where the jump from it leads, or the square itself.
    jump_end: Vec<u32>,
    redraws: Option<u32>,
    start: u32,
    die: Arc<Die>,
    /// The roll of each face of the table.
    rolls: Vec<u32>,
    overshoot: Overshoot,
    chain: bool,
    extra_roll: bool,
    forfeit_after: Option<u32>,
    enter: Option<u32>,
    bump: bool,
}

/// One roll, as a person at the table sees it.
#[derive(Clone, Debug)]
pub struct Played {
    pub roll: u32,
    pub jumps: Vec<Jump>,
    /// The square that the token is on afterwards.
    pub square: u32,
}

impl Snakes {
    /// Under the default rules.
    pub fn plain(squares: u32, jumps: Vec<Jump>) -> Self {
        let mut jump_end: Vec<u32> = (0..=squares).collect();
        for jump in &jumps {
            jump_end[jump.source as usize] = jump.target;
        }
        Self {
            squares,
            jumps,
            jump_end,
            redraws: None,
            start: 0,
            die: Die::six_sided(),
            rolls: (1..=6).collect(),
            overshoot: Overshoot::Stay,
            chain: false,
            extra_roll: false,
            forfeit_after: None,
            enter: None,
            bump: false,
        }
    }

    pub fn new(settings: &Settings) -> Result<Self> {
        let squares = settings.get(SQUARES);
        if squares < 2 {
            return Err(Error::infeasible("Snakes & Ladders needs a `size` of 2 or more"));
        }
        let fixed = settings.get(BOARD).attached();
        let (jumps, redraws) = match &fixed {
            Some(board) => {
                board.check_fits(squares).map_err(|error| error.with_kind(Kind::Infeasible))?;
                (board.jumps().collect(), None)
            }
            None => {
                let (jumps, redraws) = Recipe::of(settings).draw()?;
                (jumps, Some(redraws))
            }
        };
        let die = settings.get(DIE);
        let rules = Self {
            redraws,
            start: settings.get(START),
            rolls: die.rolls().map(|(roll, _)| roll).collect(),
            die,
            overshoot: settings.get(OVERSHOOT),
            chain: settings.get(CHAIN),
            extra_roll: settings.get(EXTRA_ROLL),
            forfeit_after: settings.get(FORFEIT_AFTER),
            enter: settings.get(ENTER),
            bump: settings.get(BUMP),
            ..Self::plain(squares, jumps)
        };
        if let (Some(square), Some(board)) = (rules.chain_loop(), fixed) {
            let message =
                format!("with `chain`, the jumps from square {square} go round in a loop");
            return Err(board.blame(square, Error::infeasible(message)));
        }
        match rules.conflict() {
            Some(message) => Err(Error::infeasible(message)),
            None => Ok(rules),
        }
    }

    /// Sorted by their source.
    pub fn jumps(&self) -> &[Jump] {
        &self.jumps
    }

    fn conflict(&self) -> Option<String> {
        let Self { start, squares, .. } = *self;
        Some(match self.enter {
            _ if start >= squares => {
                format!("`start` {start} is not below the last square, {squares}")
            }
            Some(_) if start > 0 => {
                format!("`enter` is for tokens on square 0, but `start` is {start}")
            }
            Some(roll) if !self.rolls.contains(&roll) => {
                format!(
                    "`enter` needs a roll of {roll}, which the die {} cannot give",
                    self.die.name()
                )
            }
            _ if self.forfeit_after.is_some() && !self.extra_roll => {
                "`forfeit_after` needs `extra_roll`".into()
            }
            _ => return None,
        })
    }

    fn chain_loop(&self) -> Option<u32> {
        let mut sources = self.jumps.iter().map(|jump| jump.source);
        sources
            .find(|source| self.chain && self.jumps_from(*source).nth(self.jumps.len()).is_some())
    }

    pub fn without(&self, jump: Jump) -> Self {
        let mut rules = self.clone();
        rules.jumps.retain(|other| *other != jump);
        rules.jump_end[jump.source as usize] = jump.source;
        rules
    }

    /// The jumps that a token takes on landing here.
    fn jumps_from(&self, square: u32) -> impl Iterator<Item = Jump> + '_ {
        let jump = |source: u32| {
            Some(Jump { source, target: self.jump_end[source as usize] })
                .filter(|jump| jump.target != source)
        };
        std::iter::successors(jump(square), move |last| jump(last.target).filter(|_| self.chain))
    }

    /// Where a roll lands before any jump. `None` if it is wasted.
    #[inline]
    fn landing(&self, square: u32, roll: u32) -> Option<u32> {
        if let (0, Some(needed)) = (square, self.enter) {
            return (roll == needed).then_some(1);
        }
        let reached = square + roll;
        match self.overshoot {
            _ if reached <= self.squares => Some(reached),
            Overshoot::Stay => None,
            Overshoot::Win => Some(self.squares),
            Overshoot::Bounce => (2 * self.squares).checked_sub(reached).filter(|back| *back > 0),
        }
    }

    #[inline]
    fn after(&self, square: u32, roll: u32) -> u32 {
        match self.landing(square, roll) {
            None => square,
            Some(landed) if !self.chain => self.jump_end[landed as usize],
            Some(landed) => self.jumps_from(landed).last().map_or(landed, |jump| jump.target),
        }
    }

    /// The square on which the turn began, the highest rolls since, and the square now.
    #[inline]
    fn unpack(&self, state: u32) -> (u32, u32, u32) {
        if state < self.squares {
            return (state, 0, state);
        }
        let (origin, streak) = (state % self.squares, state / self.squares);
        (
            origin,
            streak,
            (0..streak).fold(origin, |square, _| self.after(square, self.die.highest())),
        )
    }

    fn forfeits(&self, streak: u32, roll: u32) -> bool {
        roll == self.die.highest() && self.forfeit_after == Some(streak + 1)
    }

    #[inline]
    fn next(&self, state: u32, roll: u32) -> Move {
        let (origin, streak, square) = self.unpack(state);
        if self.forfeits(streak, roll) {
            return Move::ending_at(origin);
        }
        match self.after(square, roll) {
            to if to == self.squares => Move::ending_at(FINISHED),
            to if !self.extra_roll || roll != self.die.highest() => Move::ending_at(to),
            _ if self.forfeit_after.is_some() => Move::rolling_again(state + self.squares),
            to => Move::rolling_again(to),
        }
    }

    pub fn played(&self, state: u32, face: usize) -> Played {
        let (roll, (origin, streak, square)) = (self.rolls[face], self.unpack(state));
        if self.forfeits(streak, roll) {
            return Played { roll, jumps: Vec::new(), square: origin };
        }
        let jumps =
            self.landing(square, roll).into_iter().flat_map(|landed| self.jumps_from(landed));
        Played { roll, jumps: jumps.collect(), square: self.after(square, roll) }
    }
}

impl Rules for Snakes {
    fn table(&self) -> Table {
        let faces = self.die.rolls().map(|(roll, weight)| Face { weight, step: roll as i32 });
        let states = self.squares * self.forfeit_after.unwrap_or(1);
        Table::new(states, faces.collect(), self.start, |state, face| {
            self.next(state, self.rolls[face])
        })
        .expect("the limits of the parameters keep the table sound")
    }

    fn narrate(&self, state: u32, face: usize) -> String {
        let (roll, (origin, streak, square)) = (self.rolls[face], self.unpack(state));
        if self.forfeits(streak, roll) {
            return format!("rolls {roll} and forfeits the turn: back to {origin}");
        }
        let Some(landed) = self.landing(square, roll) else {
            return format!("rolls {roll} and stays on {square}");
        };
        let bounces = self.overshoot == Overshoot::Bounce && square + roll > self.squares;
        let way = if bounces { "bounces back to" } else { "moves to" };
        let jumps = self.jumps_from(landed).map(|jump| {
            let way = if jump.is_snake() { "down a snake" } else { "up a ladder" };
            format!(", {way} to {}", jump.target)
        });
        format!("rolls {roll} and {way} {landed}{}", jumps.collect::<String>())
    }

    fn name_states(&self, states: &[u32]) -> String {
        let squares: Vec<u32> =
            states.iter().copied().filter(|state| *state < self.squares).collect();
        name_squares(&squares)
    }

    fn state_count_hint(&self) -> u64 {
        u64::from(self.squares * self.forfeit_after.unwrap_or(1))
    }

    fn has_bumping(&self) -> bool {
        self.bump
    }

    fn write_identity(&self, bytes: &mut Vec<u8>) {
        for jump in &self.jumps {
            bytes.extend(jump.source.to_le_bytes());
            bytes.extend(jump.target.to_le_bytes());
        }
    }

    fn picture(&self) -> Result<Option<String>> {
        picture(self.squares, &self.jumps).map(Some)
    }

    fn features(&self) -> Vec<Option<u64>> {
        vec![self.redraws.map(u64::from)]
    }

    fn side_rows(&self, _table: &SideTable) -> Vec<Datum> {
        let ends = self.jumps.iter().flat_map(|jump| [jump.source, jump.target]);
        ends.map(|square| Datum::Integer(square.into())).collect()
    }
}
