//! The `roll` engine for a game without a chain: every game is played by the interpreter.

use super::tally_builder::{TallyBuilder, empty_tally};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::random::seeded_stream;
use crate::engine::roll::BlockPlayer;
use crate::engine::tally::{CounterSample, Tally};
use crate::model::script::ScriptedRules;
use crate::model::simulation::Outcome;
use crate::model::simulation::Simulation;

pub const NAME: &str = "rules";

/// The pilot run stops at either limit. Changing them changes the division into blocks.
const PILOT_GAMES: u64 = 100;
const PILOT_STEPS: u64 = 100_000_000;

/// The cost of a game, estimated from a few trial games.
#[derive(Clone, Copy, Debug)]
pub struct PilotRun {
    pub steps_per_game: f64,
    /// Whether the pilot run used all its steps without any game ending.
    pub timed_out: bool,
    pub games: u64,
    /// The number of trial games that were abandoned before the step limit, as at `max_rounds`.
    pub unfinished: u64,
}

pub struct DirectPlayer<'a> {
    pub script: &'a dyn ScriptedRules,
    pub simulation: &'a Simulation,
}

impl DirectPlayer<'_> {
    pub fn pilot(&self, cancel: &CancelToken) -> Result<PilotRun> {
        let mut interpreter = self.script.runner(self.simulation);
        let mut random = seeded_stream("pilot", &self.simulation.key.0);
        let (mut games, mut steps, mut has_ended, mut unfinished) = (0, 0, false, 0);
        while games < PILOT_GAMES.min(self.simulation.games) && steps < PILOT_STEPS {
            let ending = interpreter.play(&mut random, PILOT_STEPS - steps, cancel)?;
            (games, steps) = (games + 1, steps + interpreter.steps());
            has_ended |= ending.rounds.is_some();
            unfinished += u64::from(ending.rounds.is_none() && steps < PILOT_STEPS);
        }
        Ok(PilotRun {
            steps_per_game: steps as f64 / games.max(1) as f64,
            timed_out: steps >= PILOT_STEPS && !has_ended,
            games,
            unfinished,
        })
    }
}

impl BlockPlayer for DirectPlayer<'_> {
    fn name(&self) -> &'static str {
        NAME
    }

    fn play_block(
        &self,
        block: u64,
        games: usize,
        outcomes: Option<&mut [Outcome]>,
        cancel: &CancelToken,
    ) -> Result<Tally> {
        let ([high, low], players) = (self.simulation.key.0, self.simulation.seating.players);
        let mut random = seeded_stream("rules", &[high, low, block]);
        let mut interpreter = self.script.runner(self.simulation);
        let mut counts =
            TallyBuilder::new(empty_tally(players, self.script.shape(players)), outcomes);
        let mut sums: Vec<f64> = vec![0.0; self.script.counter_names().len()];
        let mut squares = sums.clone();
        for game in 0..games {
            counts.add(game, interpreter.play(&mut random, u64::MAX, cancel)?);
            counts.tally.add_increments(interpreter.totals(), 1);
            for ((sum, square), total) in
                sums.iter_mut().zip(&mut squares).zip(interpreter.totals())
            {
                (*sum, *square) = (*sum + total, *square + total * total);
            }
        }
        if !sums.is_empty() {
            counts.tally.counter_sample = CounterSample::new(games as u64, &sums, &squares);
        }
        Ok(counts.finish())
    }
}
