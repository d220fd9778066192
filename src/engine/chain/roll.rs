//! The `roll` engine for chains: one draw per pass through the rules, however many dice it throws.

use super::end_counts::EndCounts;
use super::guide_table::GuideTable;
use super::lanes::{LANES, MAX_BURST, RaceEnd, RaceLanes};
use super::race_counters::RaceCounters;
use super::tally_builder::{MAX_ROLLS_IN_ROUND, TallyBuilder, empty_tally, too_many_rolls};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::random::seeded_stream;
use crate::engine::roll::BlockPlayer;
use crate::engine::tally::{CounterSample, Tally};
use crate::model::chain::Chain;
use crate::model::simulation::Outcome;
use crate::model::simulation::{Simulation, Until};

pub const NAME: &str = "chain";

/// Ends are counted without branches if at least one draw in this many is an end.
const DRAWS_PER_FREQUENT_END: usize = 16;

/// The number of trial games, and the round at which each is abandoned.
const PILOT_GAMES: usize = 32;
const PILOT_ROUNDS: u64 = 1_000_000;

/// The limits on the sample that gives the variance of the counters under `crowd`.
const MAX_SAMPLE_GAMES: u64 = 100_000;
const SAMPLE_ROUNDS: f64 = 1e7;

pub struct ChainPlayer<'a> {
    chain: &'a Chain,
    simulation: &'a Simulation,
    table: &'a GuideTable,
}

impl<'a> ChainPlayer<'a> {
    pub fn new(chain: &'a Chain, table: &'a GuideTable, simulation: &'a Simulation) -> Self {
        Self { chain, table, simulation }
    }

    /// Estimates the mean length from a few trial games. This determines the division into blocks.
    pub fn rounds_per_game(&self, cancel: &CancelToken) -> Result<f64> {
        let Self { chain, table, simulation } = *self;
        let trial =
            Simulation { max_rounds: simulation.max_rounds.min(PILOT_ROUNDS), ..*simulation };
        let tally = ChainPlayer::new(chain, table, &trial).play_block(
            u64::MAX,
            PILOT_GAMES,
            None,
            cancel,
        )?;
        // A game that enters a trap is abandoned early.
        let unfinished_rounds = if chain.has_traps() { 1 } else { simulation.max_rounds };
        let ended: u64 = tally.lengths.iter().map(|(rounds, games)| rounds * games).sum();
        Ok((ended + tally.unfinished * unfinished_rounds) as f64 / tally.games() as f64)
    }

    /// Samples the counters from a few extra games, for a method that follows no single game.
    pub fn counter_sample(&self, cancel: &CancelToken) -> Result<CounterSample> {
        let affordable = (SAMPLE_ROUNDS / self.rounds_per_game(cancel)?) as u64;
        let games =
            affordable.clamp(PILOT_GAMES as u64, MAX_SAMPLE_GAMES).min(self.simulation.games);
        Ok(self.play_block(0, games as usize, None, cancel)?.counter_sample)
    }

    /// Plays races until the first of their tokens finishes. Short races go to `short`. `on_end`
    /// receives each other race's number and end (`None` if abandoned).
    fn play_races(
        &self,
        block: u64,
        races: usize,
        tokens: usize,
        short: &mut EndCounts,
        cancel: &CancelToken,
        mut on_end: impl FnMut(usize, Option<RaceEnd>),
    ) -> Result<Option<RaceCounters<'a>>> {
        let [high, low] = self.simulation.key.0;
        let random = seeded_stream("chain", &[high, low, block]);
        let mut lanes =
            RaceLanes::new(self.table, RaceCounters::new(self.chain, block), tokens, random);
        // The race that each lane plays. A lane with a number past the last is parked.
        let mut race_ids: [usize; LANES] = std::array::from_fn(|lane| lane);
        let (mut next_race_id, mut unchecked_draws, mut ends_in_burst) = (LANES, 0, 0);
        let mut last_seen: Vec<(usize, u64)> = Vec::new();
        let coded_turns = short.coded_turn_limit();
        let max_turns = self.simulation.max_rounds * tokens as u64;
        loop {
            for (lane, race_id) in race_ids.iter_mut().enumerate() {
                if *race_id < races
                    && (lanes.turns[lane] >= max_turns || lanes.is_all_trapped(lane))
                {
                    on_end(*race_id, None);
                    (*race_id, next_race_id) = (next_race_id, next_race_id + 1);
                    lanes.restart(lane);
                }
                if *race_id >= races {
                    lanes.park(lane);
                }
            }
            if race_ids.iter().all(|race_id| *race_id >= races) {
                return cancel.check().map(|()| lanes.counters);
            }
            if unchecked_draws >= MAX_ROLLS_IN_ROUND {
                cancel.check()?;
                let mut seen: Vec<(usize, u64)> = race_ids.into_iter().zip(lanes.turns).collect();
                seen.retain(|(race_id, _)| *race_id < races);
                if seen.iter().any(|progress| last_seen.contains(progress)) {
                    return Err(too_many_rolls());
                }
                (last_seen, unchecked_draws) = (seen, 0);
            }
            // A lane may run on into a surplus race, unless that race would add to the counters.
            let draws = match self.chain.shape.counters {
                0 => MAX_BURST,
                _ => (races.saturating_sub(next_race_id) / LANES).clamp(1, MAX_BURST),
            };
            unchecked_draws += draws as u64;
            let (first_new_id, all_draws) = (next_race_id, draws * LANES);
            if ends_in_burst * DRAWS_PER_FREQUENT_END >= all_draws
                && next_race_id + all_draws <= races
                && lanes.turns.iter().all(|turns| turns + draws as u64 <= coded_turns)
            {
                // No race is surplus, and the counts need no numbers, so any distinct ones will do.
                next_race_id += lanes.count_burst(draws, short);
                race_ids = std::array::from_fn(|lane| next_race_id - 1 - lane);
            } else {
                lanes.play_burst(draws, |lane, end| {
                    let race_id = std::mem::replace(&mut race_ids[lane], next_race_id);
                    next_race_id += 1;
                    if race_id < races && !short.try_add(end) {
                        on_end(race_id, Some(end));
                    }
                });
            }
            ends_in_burst = next_race_id - first_new_id;
        }
    }

    /// Converts a race's end to a result. A race that a burst took past `max_rounds` is unfinished.
    #[inline]
    fn ending(&self, end: Option<RaceEnd>, tokens: usize) -> Outcome {
        let Some(RaceEnd { turns, exit }) = end else { return Outcome::default() };
        let (rounds_before, seat) = match tokens {
            1 => (turns, 0),
            _ => (turns / tokens as u64, (turns % tokens as u64) as u8),
        };
        if rounds_before >= self.simulation.max_rounds {
            return Outcome::default();
        }
        let exit = self.chain.exits[exit];
        let winner = exit.winner.map(|winner| winner + seat);
        Outcome { rounds: Some(rounds_before + 1), winner, name: exit.name, score: exit.score }
    }
}

/// The result of an `until = "all"` game, accumulated from its tokens in any order.
#[derive(Clone, Copy, Default)]
struct Finishers {
    /// The round and seat of the first finisher.
    first: Option<(u64, u8)>,
    last_round: u64,
    is_unfinished: bool,
}

impl Finishers {
    fn add(&mut self, seat: u8, rounds: Option<u64>) {
        let Some(round) = rounds else {
            self.is_unfinished = true;
            return;
        };
        self.first = Some(self.first.unwrap_or((round, seat)).min((round, seat)));
        self.last_round = self.last_round.max(round);
    }

    fn ending(self) -> Outcome {
        let rounds = (!self.is_unfinished).then_some(self.last_round);
        Outcome { rounds, winner: self.first.map(|(_, seat)| seat), ..Outcome::default() }
    }
}

impl BlockPlayer for ChainPlayer<'_> {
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
        let seating = self.simulation.seating;
        let exits = self.chain.exits.len();
        let mut short =
            if outcomes.is_some() { EndCounts::disabled() } else { EndCounts::new(exits) };
        let mut counts =
            TallyBuilder::new(empty_tally(seating.players, self.chain.shape), outcomes);
        let tokens = seating.players / self.chain.shape.seats;
        let races_per_game = if seating.until == Until::First { 1 } else { tokens };
        let counters = if races_per_game == 1 {
            let counters =
                self.play_races(block, games, tokens, &mut short, cancel, |game, end| {
                    counts.add(game, self.ending(end, tokens));
                })?;
            for (end, games) in short.iter() {
                counts.add_many(self.ending(Some(end), tokens), games);
            }
            counters
        } else {
            // Each token plays to its own end, so each is a separate race.
            let mut gathered: Vec<Finishers> = vec![Finishers::default(); games];
            let counters = self.play_races(
                block,
                games * tokens,
                1,
                &mut EndCounts::disabled(),
                cancel,
                |token, end| {
                    gathered[token / tokens]
                        .add((token % tokens) as u8, self.ending(end, 1).rounds);
                },
            )?;
            for (game, finishers) in gathered.into_iter().enumerate() {
                counts.add(game, finishers.ending());
            }
            counters
        };
        if let Some(counters) = counters {
            counters.add_to(&mut counts.tally, games, races_per_game);
        }
        Ok(counts.finish())
    }
}
