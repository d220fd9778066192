//! The `roll` engine: every die of every game.
//!
//! A job is cut into blocks of games, each with dice of its own. The cut depends on the job alone,
//! so the counts are the same on any kernel and any number of threads.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod dice;
mod kernel;
#[cfg(target_arch = "x86_64")]
mod layout;
mod lockstep;
mod portable;
pub mod serial;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod vector;

use super::tally::{Outcome, Tally};
use super::{RunOptions, share_out};
use crate::base::error::Result;
use crate::base::stop::Stop;
use crate::base::stream::stream;
use crate::model::simulation::{Seating, Simulation};
use crate::model::table::Table;
use dice::DiceFormat;
pub use kernel::Kernel;
use lockstep::Lanes;
use serial::Serial;

/// Large blocks keep the lanes full as the games die out; these still fit the cache.
const MOST_GAMES_IN_BLOCK: u64 = 131_072;
const FEWEST_GAMES_IN_BLOCK: u64 = 1024;

/// Long games come in smaller blocks, so that few of them can still be shared among threads.
const ROLLS_IN_BLOCK: f64 = (1u64 << 27) as f64;

/// Whether every game takes one roll a turn, from a die that fits a byte, and ends by finishing.
pub fn runs_in_lockstep(table: &Table, seating: Seating) -> bool {
    !seating.bump && !table.has_traps() && !table.has_extra_rolls() && table.total_weight() <= 256
}

pub fn block_count(simulation: &Simulation, token_turns: f64) -> u64 {
    let rolls = token_turns.min(simulation.max_rounds as f64) * simulation.seating.players as f64;
    let games = ((ROLLS_IN_BLOCK / rolls) as u64).clamp(FEWEST_GAMES_IN_BLOCK, MOST_GAMES_IN_BLOCK);
    simulation.games.div_ceil(games)
}

pub struct Roller<'a> {
    simulation: &'a Simulation,
    blocks: u64,
    player: Player<'a>,
}

enum Player<'a> {
    Lockstep(Box<dyn Lanes>, DiceFormat),
    Serial(Serial<'a>),
    Other(Box<dyn BlockPlayer + 'a>),
}

/// Plays a game that has no table of moves.
pub trait BlockPlayer: Sync {
    /// It stands where a kernel's name would.
    fn name(&self) -> &'static str;

    /// The counts depend on the job and the block alone. `outcomes` has a place for each game.
    fn play_block(
        &self,
        block: u64,
        games: usize,
        outcomes: Option<&mut [Outcome]>,
        stop: &Stop,
    ) -> Result<Tally>;
}

impl<'a> Roller<'a> {
    pub fn new(
        table: &'a Table,
        simulation: &'a Simulation,
        token_turns: f64,
        kernel: Kernel,
    ) -> Self {
        let player = if runs_in_lockstep(table, simulation.seating) {
            let format = DiceFormat::of(table);
            Player::Lockstep(kernel.lanes(table, &format), format)
        } else {
            Player::Serial(Serial::new(table, simulation))
        };
        Self { simulation, blocks: block_count(simulation, token_turns), player }
    }

    /// `work` is that of one game, in rolls. Such players need no large blocks to be fast.
    pub fn with_player(
        player: Box<dyn BlockPlayer + 'a>,
        simulation: &'a Simulation,
        work: f64,
    ) -> Self {
        const WORK_IN_BLOCK: f64 = (1u64 << 23) as f64;
        let games = ((WORK_IN_BLOCK / work) as u64).clamp(64, MOST_GAMES_IN_BLOCK);
        Self { simulation, blocks: simulation.games.div_ceil(games), player: Player::Other(player) }
    }

    pub fn blocks(&self) -> u64 {
        self.blocks
    }

    /// The kernel that plays this job, which is the portable one where there is no vector path.
    pub fn kernel_name(&self) -> &'static str {
        match &self.player {
            Player::Lockstep(lanes, _) => lanes.name(),
            Player::Serial(_) => portable::NAME,
            Player::Other(player) => player.name(),
        }
    }

    pub fn simulate(&self, options: RunOptions<'_>) -> Result<Tally> {
        let empty = || Tally::new(self.simulation.seating.players);
        let add_block = |tally: &mut Tally, block: u64| {
            tally.merge(&self.play_block(block, None, options.stop)?);
            (options.on_games)(self.games_in(block) as u64);
            Ok(())
        };
        let mut total = empty();
        if options.parallel && self.blocks > 1 {
            share_out(self.blocks, empty, add_block)?.iter().for_each(|tally| total.merge(tally));
        } else {
            (0..self.blocks).try_for_each(|block| add_block(&mut total, block))?;
        }
        Ok(total)
    }

    /// The games of [`Self::simulate`], a block at a time, in the order in which they began.
    pub fn simulate_each(
        &self,
        stop: &Stop,
        mut take: impl FnMut(&[Outcome]) -> Result<()>,
    ) -> Result<Tally> {
        let mut total = Tally::new(self.simulation.seating.players);
        for block in 0..self.blocks {
            let mut outcomes = vec![Outcome::default(); self.games_in(block)];
            total.merge(&self.play_block(block, Some(&mut outcomes), stop)?);
            take(&outcomes)?;
        }
        Ok(total)
    }

    fn games_in(&self, block: u64) -> usize {
        (self.simulation.games / self.blocks
            + u64::from(block < self.simulation.games % self.blocks)) as usize
    }

    fn play_block(
        &self,
        block: u64,
        outcomes: Option<&mut [Outcome]>,
        stop: &Stop,
    ) -> Result<Tally> {
        let ([high, low], games) = (self.simulation.key.0, self.games_in(block));
        match &self.player {
            Player::Lockstep(lanes, format) => lockstep::play(
                lanes.as_ref(),
                format.per_byte,
                [high, low, block],
                self.simulation,
                games,
                outcomes,
                stop,
            ),
            Player::Other(player) => player.play_block(block, games, outcomes, stop),
            Player::Serial(serial) => {
                let mut random = stream("serial", &[high, low, block]);
                let played = (0..games).map(|_| serial.play(&mut random, |_| stop.check()));
                let played: Vec<Outcome> = played.collect::<Result<_>>()?;
                outcomes.into_iter().for_each(|outcomes| outcomes.copy_from_slice(&played));
                Ok(Tally::of(&played, self.simulation.seating.players))
            }
        }
    }
}
