//! `roll` on a chain: one draw for each pass through the rules, whatever dice that pass throws.

use rand::Rng;

use super::alias::{AliasTable, EXIT, Hop, TRAP};
use super::counts::{BlockCounts, MOST_ROLLS_IN_ROUND, empty_tally, too_many_rolls};
use crate::base::error::Result;
use crate::base::stop::Stop;
use crate::base::stream::{Stream, stream};
use crate::engine::roll::BlockPlayer;
use crate::engine::tally::{Outcome, Tally};
use crate::model::chain::Chain;
use crate::model::script::Ending;
use crate::model::simulation::{Simulation, Until};

/// Games that are played side by side, so that their look-ups overlap. The dice depend on this.
const LANES: usize = 16;

/// A trial game is given up after this many rounds.
const PILOT_ROUNDS: u64 = 1_000_000;

pub struct ChainPlayer<'a> {
    chain: &'a Chain,
    simulation: &'a Simulation,
    /// The chain's copies in one game: the players, if they are independent.
    tokens: usize,
    table: &'a AliasTable,
}

#[derive(Clone, Copy, Default)]
struct GameLane {
    game: usize,
    round: u64,
    seat: usize,
    /// Where its tokens are in the list of all.
    first_token: usize,
    finished: usize,
    trapped: usize,
    winner: Option<u8>,
    /// Its game and round when it was last looked at.
    seen: (usize, u64),
}

impl<'a> ChainPlayer<'a> {
    pub fn new(chain: &'a Chain, table: &'a AliasTable, simulation: &'a Simulation) -> Self {
        Self { chain, table, simulation, tokens: simulation.seating.players / chain.shape.seats }
    }

    /// How long a game is, by a few trial games. The cut into blocks depends on this.
    pub fn rounds_per_game(&self, stop: &Stop) -> Result<f64> {
        let Self { chain, table, simulation, .. } = *self;
        let trial =
            Simulation { max_rounds: simulation.max_rounds.min(PILOT_ROUNDS), ..*simulation };
        let tally =
            ChainPlayer::new(chain, table, &trial).play_block(u64::MAX, 2 * LANES, None, stop)?;
        // A game that falls into a trap is not played on.
        let cut_short = if chain.has_traps() { 1 } else { simulation.max_rounds };
        let ended: u64 = tally.lengths.iter().map(|(rounds, games)| rounds * games).sum();
        Ok((ended + tally.unfinished * cut_short) as f64 / tally.games() as f64)
    }

    /// `hits` gets the uses of each effect, if there are counters.
    fn play<const SOLO: bool>(
        &self,
        mut random: Stream,
        games: usize,
        counts: &mut BlockCounts<'_>,
        hits: &mut [u64],
        stop: &Stop,
    ) -> Result<()> {
        let fresh = |game: usize, first_token: usize| GameLane {
            game,
            round: 1,
            first_token,
            ..GameLane::default()
        };
        let mut lanes: Vec<GameLane> =
            (0..LANES.min(games)).map(|game| fresh(game, game * self.tokens)).collect();
        let mut tokens: Vec<Hop> = vec![self.table.start; lanes.len() * self.tokens];
        let (mut begun, mut sweeps) = (lanes.len(), 0u64);
        let (slots, max_rounds) = (&self.table.slots[..], self.simulation.max_rounds);
        while !lanes.is_empty() {
            let mut has_idle = false;
            for lane in &mut lanes {
                let token = &mut tokens[lane.first_token + if SOLO { 0 } else { lane.seat }];
                let draw = u128::from(random.next_u64()) * u128::from(token.width_and_kind >> 2);
                let index = token.row as usize + (draw >> 64) as usize;
                let side = usize::from(draw as u64 >= slots[index].threshold);
                *token = slots[index].hops[side];
                if let Some(effects) = self.table.effects.get(index) {
                    hits[effects[side] as usize] += 1;
                }
                let mut ending: Option<Ending> = None;
                if token.width_and_kind & 3 >= EXIT {
                    ending = self.arrive(lane, *token);
                    *token = self.table.resting;
                }
                let turns = token.width_and_kind & 1;
                if SOLO {
                    lane.round += u64::from(turns);
                } else {
                    lane.seat += turns as usize;
                    let is_round_over = lane.seat == self.tokens;
                    lane.round += u64::from(is_round_over);
                    lane.seat = std::hint::select_unpredictable(is_round_over, 0, lane.seat);
                }
                if ending.is_some() || lane.round > max_rounds {
                    let unfinished = Ending { winner: lane.winner, ..Ending::default() };
                    counts.add(lane.game, ending.unwrap_or(unfinished));
                    *lane = fresh(begun, lane.first_token);
                    tokens[lane.first_token..][..if SOLO { 1 } else { self.tokens }]
                        .fill(self.table.start);
                    has_idle |= begun >= games;
                    begun += 1;
                }
            }
            if has_idle {
                lanes.retain(|lane| lane.game < games);
            }
            sweeps += 1;
            if sweeps.is_multiple_of(MOST_ROLLS_IN_ROUND) {
                stop.check()?;
                for lane in &mut lanes {
                    if std::mem::replace(&mut lane.seen, (lane.game, lane.round)) == lane.seen {
                        return Err(too_many_rolls());
                    }
                }
            }
        }
        stop.check()
    }

    /// Takes a token to an exit or a trap, and says how the game ends, if it does.
    #[inline]
    fn arrive(&self, lane: &mut GameLane, hop: Hop) -> Option<Ending> {
        if hop.width_and_kind & 3 == TRAP {
            lane.trapped += 1;
        } else {
            let exit = self.chain.exits[hop.row as usize];
            lane.finished += 1;
            lane.winner = lane.winner.or(exit.winner.map(|winner| winner + lane.seat as u8));
            if self.simulation.seating.until == Until::First || lane.finished == self.tokens {
                return Some(Ending {
                    rounds: Some(lane.round),
                    winner: lane.winner,
                    name: exit.name,
                });
            }
        }
        let is_hopeless = lane.trapped == self.tokens || (lane.trapped > 0 && lane.finished > 0);
        is_hopeless.then_some(Ending { winner: lane.winner, ..Ending::default() })
    }
}

impl BlockPlayer for ChainPlayer<'_> {
    fn name(&self) -> &'static str {
        "chain"
    }

    fn play_block(
        &self,
        block: u64,
        games: usize,
        outcomes: Option<&mut [Outcome]>,
        stop: &Stop,
    ) -> Result<Tally> {
        let [high, low] = self.simulation.key.0;
        let random = stream("chain", &[high, low, block]);
        let empty = empty_tally(self.simulation.seating.players, self.chain.shape);
        let mut counts = BlockCounts::new(empty, outcomes);
        let mut hits: Vec<u64> = vec![0; self.chain.effects.len() + 1];
        if self.tokens == 1 {
            self.play::<true>(random, games, &mut counts, &mut hits, stop)?;
        } else {
            self.play::<false>(random, games, &mut counts, &mut hits, stop)?;
        }
        for (effect, hits) in self.chain.effects.iter().zip(hits) {
            counts.tally.add_gains(&effect.gains, hits);
        }
        Ok(counts.finish())
    }
}
