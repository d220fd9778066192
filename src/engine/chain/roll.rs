//! `roll` on a chain: one draw for each pass through the rules, whatever dice that pass throws.

use super::counts::{BlockCounts, MOST_ROLLS_IN_ROUND, empty_tally, too_many_rolls};
use super::guide::GuideTable;
use super::lanes::{LANES, LONGEST_BURST, RaceEnd, Races};
use crate::base::error::Result;
use crate::base::stop::Stop;
use crate::base::stream::{Stream, stream};
use crate::engine::roll::BlockPlayer;
use crate::engine::tally::{Outcome, Tally};
use crate::model::chain::Chain;
use crate::model::script::GameEnding;
use crate::model::simulation::{Simulation, Until};

pub const NAME: &str = "chain";

const QUICK_COUNTS: usize = 4096;

/// The trial games, each of which is given up after so many rounds.
const PILOT_GAMES: usize = 32;
const PILOT_ROUNDS: u64 = 1_000_000;

pub struct ChainPlayer<'a> {
    chain: &'a Chain,
    simulation: &'a Simulation,
    table: &'a GuideTable,
}

impl<'a> ChainPlayer<'a> {
    pub fn new(chain: &'a Chain, table: &'a GuideTable, simulation: &'a Simulation) -> Self {
        Self { chain, table, simulation }
    }

    /// How long a game is, by a few trial games. The cut into blocks depends on this.
    pub fn rounds_per_game(&self, stop: &Stop) -> Result<f64> {
        let Self { chain, table, simulation } = *self;
        let trial =
            Simulation { max_rounds: simulation.max_rounds.min(PILOT_ROUNDS), ..*simulation };
        let tally =
            ChainPlayer::new(chain, table, &trial).play_block(u64::MAX, PILOT_GAMES, None, stop)?;
        // A game that falls into a trap is not played on.
        let cut_short = if chain.has_traps() { 1 } else { simulation.max_rounds };
        let ended: u64 = tally.lengths.iter().map(|(rounds, games)| rounds * games).sum();
        Ok((ended + tally.unfinished * cut_short) as f64 / tally.games() as f64)
    }

    /// Plays so many races, each until the first of its tokens finishes. `take` gets each race's
    /// number and end, unless it was given up. Returns the uses of each effect, if there are counters.
    fn race(
        &self,
        random: Stream,
        races: usize,
        tokens: usize,
        stop: &Stop,
        mut take: impl FnMut(usize, Option<RaceEnd>),
    ) -> Result<Vec<u64>> {
        let mut track = Races::new(self.table, tokens, random);
        // The race that each lane plays. A lane with a number past the last is parked.
        let mut numbers: [usize; LANES] = std::array::from_fn(|lane| lane);
        let (mut begun, mut unchecked_draws) = (LANES, 0);
        let mut last_seen: Vec<(usize, u64)> = Vec::new();
        let most_turns = self.simulation.max_rounds * tokens as u64;
        loop {
            for (lane, number) in numbers.iter_mut().enumerate() {
                if *number < races && (track.turns[lane] >= most_turns || track.is_hopeless(lane)) {
                    take(*number, None);
                    (*number, begun) = (begun, begun + 1);
                    track.restart(lane);
                }
                if *number >= races {
                    track.park(lane);
                }
            }
            if numbers.iter().all(|number| *number >= races) {
                return stop.check().map(|()| track.hits);
            }
            if unchecked_draws >= MOST_ROLLS_IN_ROUND {
                stop.check()?;
                let mut seen: Vec<(usize, u64)> = numbers.into_iter().zip(track.turns).collect();
                seen.retain(|(number, _)| *number < races);
                if seen.iter().any(|progress| last_seen.contains(progress)) {
                    return Err(too_many_rolls());
                }
                (last_seen, unchecked_draws) = (seen, 0);
            }
            // A lane may run on into a race that is not wanted, unless counters would get its gains.
            let draws = match self.chain.shape.counters {
                0 => LONGEST_BURST,
                _ => (races.saturating_sub(begun) / LANES).clamp(1, LONGEST_BURST),
            };
            unchecked_draws += draws as u64;
            track.burst(draws, |lane, end| {
                let number = std::mem::replace(&mut numbers[lane], begun);
                begun += 1;
                if number < races {
                    take(number, Some(end));
                }
            });
        }
    }

    /// A burst may play a race past its last round, which does not count.
    #[inline]
    fn ending(&self, end: Option<RaceEnd>, tokens: usize) -> GameEnding {
        let Some(RaceEnd { turns, exit }) = end else { return GameEnding::default() };
        let (rounds_before, seat) = match tokens {
            1 => (turns, 0),
            _ => (turns / tokens as u64, (turns % tokens as u64) as u8),
        };
        if rounds_before >= self.simulation.max_rounds {
            return GameEnding::default();
        }
        let exit = self.chain.exits[exit];
        let winner = exit.winner.map(|winner| winner + seat);
        GameEnding { rounds: Some(rounds_before + 1), winner, name: exit.name }
    }
}

/// A game until all have finished, gathered from its tokens in any order.
#[derive(Clone, Copy, Default)]
struct Finishers {
    /// The round and the seat.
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

    fn ending(self) -> GameEnding {
        let rounds = (!self.is_unfinished).then_some(self.last_round);
        GameEnding { rounds, winner: self.first.map(|(_, seat)| seat), name: None }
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
        stop: &Stop,
    ) -> Result<Tally> {
        let ([high, low], seating) = (self.simulation.key.0, self.simulation.seating);
        let random = stream("chain", &[high, low, block]);
        // Short games are counted by their turns and exit first, which is quicker than by their ending.
        let exits = self.chain.exits.len();
        let quick_turns = if outcomes.is_some() { 0 } else { QUICK_COUNTS / exits.max(1) };
        let mut counts = BlockCounts::new(empty_tally(seating.players, self.chain.shape), outcomes);
        let tokens = seating.players / self.chain.shape.seats;
        let hits = if tokens == 1 || seating.until == Until::First {
            let mut quick: Vec<u32> = vec![0; quick_turns * exits];
            let hits = self.race(
                random,
                games,
                tokens,
                stop,
                #[inline(always)]
                |game, end| match end {
                    Some(RaceEnd { turns, exit }) if turns < quick_turns as u64 => {
                        quick[turns as usize * exits + exit] += 1;
                    }
                    _ => counts.add(game, self.ending(end, tokens)),
                },
            )?;
            for (index, games) in quick.into_iter().enumerate().filter(|(_, games)| *games > 0) {
                let end = RaceEnd { turns: (index / exits) as u64, exit: index % exits };
                counts.add_alike(self.ending(Some(end), tokens), games.into());
            }
            hits
        } else {
            // Each token plays to its own end, so each is a race by itself.
            let mut gathered: Vec<Finishers> = vec![Finishers::default(); games];
            let hits = self.race(random, games * tokens, 1, stop, |token, end| {
                gathered[token / tokens].add((token % tokens) as u8, self.ending(end, 1).rounds);
            })?;
            for (game, finishers) in gathered.into_iter().enumerate() {
                counts.add(game, finishers.ending());
            }
            hits
        };
        for (effect, hits) in self.chain.effects.iter().zip(hits) {
            counts.tally.add_gains(&effect.gains, hits);
        }
        Ok(counts.finish())
    }
}
