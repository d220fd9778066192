//! The `roll` engine: Monte Carlo simulation of every die roll. A job is divided into fixed blocks
//! with their own random streams, so the counts are the same for any kernel and thread count.
//! `lockstep` plays a block through the `lanes` traits, which `portable` and `vector` implement.
//! `stages`, `rows` and `layout` fit a table into registers, and `memory_table` is the fallback.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod bumping;
mod dice;
mod encoding;
mod kernel;
mod lanes;
mod large_dice;
mod layout;
mod lockstep;
mod memory_table;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
mod rows;
mod scoreboard;
pub mod serial;
mod stages;
mod swar;
#[cfg(test)]
mod tests;
mod traps;
mod turns;
#[cfg(any(test, target_arch = "x86_64", target_arch = "aarch64"))]
mod vector;

use std::ops::Range;

use super::tally::Tally;
use super::threads::{RunOptions, parallel_fold};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::random::seeded_stream;
use crate::model::simulation::Outcome;
use crate::model::simulation::{Seating, Simulation};
use crate::model::table::Table;
pub use kernel::Kernel;
pub use lanes::{LaneOps, WORD};
use lockstep::{Lockstep, OnRounds};
use serial::Serial;

/// Large blocks keep the lanes full as games finish, and this size still fits in the cache.
pub const MAX_GAMES_IN_BLOCK: u64 = 131_072;
const MIN_GAMES_IN_BLOCK: u64 = 1024;

/// Long games get smaller blocks, so that even a few games can be divided among threads.
const ROLLS_PER_BLOCK: f64 = (1u64 << 27) as f64;

/// How the lockstep kernels would play a table, which determines their speed.
pub struct LockstepProfile {
    pub is_portable: bool,
    pub is_avx512: bool,
    pub is_in_registers: bool,
    pub turns_per_pass: Option<usize>,
}

impl LockstepProfile {
    /// Returns `None` if the games must be played one at a time.
    pub fn new(table: &Table, seating: Seating, kernel: Kernel) -> Option<Self> {
        let lockstep =
            Lockstep::supports(table).then(|| Lockstep::new(table, seating, kernel.lanes()))?;
        Some(Self {
            is_portable: lockstep.kernel_name() == portable::NAME,
            is_avx512: lockstep.kernel_name() == "avx512",
            is_in_registers: lockstep.is_in_registers(),
            turns_per_pass: lockstep.turns_per_pass(),
        })
    }
}

pub fn block_count(simulation: &Simulation, token_turns: f64) -> u64 {
    let rolls = token_turns.min(simulation.max_rounds as f64) * simulation.seating.players as f64;
    let games = ((ROLLS_PER_BLOCK / rolls) as u64).clamp(MIN_GAMES_IN_BLOCK, MAX_GAMES_IN_BLOCK);
    simulation.games.div_ceil(games)
}

pub struct RollEngine<'a> {
    simulation: &'a Simulation,
    blocks: u64,
    backend: Backend<'a>,
}

#[expect(clippy::large_enum_variant, reason = "there is one for a job")]
enum Backend<'a> {
    Lockstep(Lockstep<'a>),
    Serial(Serial<'a>),
    Custom(Box<dyn BlockPlayer + 'a>),
}

/// Plays blocks of a game that has no transition table.
pub trait BlockPlayer: Sync {
    /// The name to report in place of a kernel's.
    fn name(&self) -> &'static str;

    /// The counts must depend only on the job and the block. `outcomes` has a slot for each game.
    fn play_block(
        &self,
        block: u64,
        games: usize,
        outcomes: Option<&mut [Outcome]>,
        cancel: &CancelToken,
    ) -> Result<Tally>;
}

impl<'a> RollEngine<'a> {
    pub fn new(
        table: &'a Table,
        simulation: &'a Simulation,
        token_turns: f64,
        kernel: Kernel,
    ) -> Self {
        let backend = if Lockstep::supports(table) {
            Backend::Lockstep(Lockstep::new(table, simulation.seating, kernel.lanes()))
        } else {
            Backend::Serial(Serial::new(table, simulation))
        };
        Self { simulation, blocks: block_count(simulation, token_turns), backend }
    }

    /// `work` is the cost of one game, in rolls. A [`BlockPlayer`] is fast even with small blocks.
    pub fn with_player(
        backend: Box<dyn BlockPlayer + 'a>,
        simulation: &'a Simulation,
        work: f64,
    ) -> Self {
        const WORK_PER_BLOCK: f64 = (1u64 << 23) as f64;
        let games = ((WORK_PER_BLOCK / work) as u64).clamp(64, MAX_GAMES_IN_BLOCK);
        Self {
            simulation,
            blocks: simulation.games.div_ceil(games),
            backend: Backend::Custom(backend),
        }
    }

    pub fn blocks(&self) -> u64 {
        self.blocks
    }

    pub fn empty_tally(&self) -> Tally {
        Tally::new(self.simulation.seating.players)
    }

    pub fn kernel_name(&self) -> &'static str {
        match &self.backend {
            Backend::Lockstep(lockstep) => lockstep.kernel_name(),
            Backend::Serial(_) => portable::NAME,
            Backend::Custom(backend) => backend.name(),
        }
    }

    pub fn simulate(&self, options: RunOptions<'_>) -> Result<Tally> {
        self.simulate_blocks(0..self.blocks, options)
    }

    /// Over any partition of the blocks, the tallies add up to that of [`Self::simulate`].
    pub fn simulate_blocks(&self, blocks: Range<u64>, options: RunOptions<'_>) -> Result<Tally> {
        debug_assert!(blocks.start <= blocks.end && blocks.end <= self.blocks);
        let empty = || self.empty_tally();
        let add_block = |tally: &mut Tally, index: u64| {
            let block = blocks.start + index;
            tally.merge(&self.play_with_progress(block, None, options)?);
            Ok(())
        };
        let (mut total, count) = (empty(), blocks.end - blocks.start);
        if options.parallel && count > 1 {
            for tally in parallel_fold(count, empty, add_block)? {
                total.merge(&tally);
            }
        } else {
            for index in 0..count {
                add_block(&mut total, index)?;
            }
        }
        Ok(total)
    }

    /// Like [`Self::simulate`], but passes each block's outcomes to `on_block`, in starting order.
    pub fn simulate_each(
        &self,
        options: RunOptions<'_>,
        mut on_block: impl FnMut(&[Outcome]) -> Result<()>,
    ) -> Result<Tally> {
        let mut total = Tally::new(self.simulation.seating.players);
        for block in 0..self.blocks {
            let mut outcomes = vec![Outcome::default(); self.games_in_block(block)];
            total.merge(&self.play_with_progress(block, Some(&mut outcomes), options)?);
            on_block(&outcomes)?;
        }
        Ok(total)
    }

    fn games_in_block(&self, block: u64) -> usize {
        (self.simulation.games / self.blocks
            + u64::from(block < self.simulation.games % self.blocks)) as usize
    }

    /// Estimates progress from the rounds played, because lockstep games mostly finish late.
    fn play_with_progress(
        &self,
        block: u64,
        outcomes: Option<&mut [Outcome]>,
        options: RunOptions<'_>,
    ) -> Result<Tally> {
        let (games, mut reported) = (self.games_in_block(block) as u64, 0);
        let mut on_rounds = |rounds: u64, active: usize| {
            // The prediction is rough, so a running game counts as at most 90% complete.
            let max_played = games as f64 - 0.1 * active as f64;
            let played = (rounds as f64 / options.rounds_per_game).min(max_played) as u64;
            let played = played.max(games - active as u64).max(reported);
            (options.on_games)(played - std::mem::replace(&mut reported, played));
        };
        let tally = self.play_block(block, outcomes, &mut on_rounds, options.cancel)?;
        (options.on_games)(games - reported);
        Ok(tally)
    }

    fn play_block(
        &self,
        block: u64,
        outcomes: Option<&mut [Outcome]>,
        on_rounds: OnRounds<'_>,
        cancel: &CancelToken,
    ) -> Result<Tally> {
        let ([high, low], games) = (self.simulation.key.0, self.games_in_block(block));
        match &self.backend {
            Backend::Lockstep(lockstep) => {
                lockstep.play(self.simulation, block, games, outcomes, on_rounds, cancel)
            }
            Backend::Custom(backend) => backend.play_block(block, games, outcomes, cancel),
            Backend::Serial(serial) => {
                let mut rng = seeded_stream("serial", &[high, low, block]);
                let mut played: Vec<Outcome> = Vec::with_capacity(games);
                for _ in 0..games {
                    played.push(serial.play(&mut rng, |_| cancel.check())?);
                }
                if let Some(outcomes) = outcomes {
                    outcomes.copy_from_slice(&played);
                }
                Ok(Tally::from_outcomes(&played, self.simulation.seating.players))
            }
        }
    }
}
