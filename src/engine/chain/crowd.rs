//! `crowd` on a chain: the games on each state are split among its edges by binomial draws.

use std::collections::VecDeque;

use super::counts::{MOST_ROLLS_IN_ROUND, empty_tally, too_many_rolls};
use crate::base::error::Result;
use crate::base::stop::Stop;
use crate::base::stream::{Stream, stream};
use crate::engine::crowd::seat_together;
use crate::engine::sampling::{binomial, hypergeometric};
use crate::engine::tally::Tally;
use crate::model::chain::{Chain, START};
use crate::model::graph::Target;
use crate::model::simulation::{Simulation, Until};

/// A chance is drawn as so many parts of this.
const WHOLE: u64 = 1 << 62;

/// Rounds of one game, or turns of one seat's token, that have yet to be played.
#[derive(Default)]
struct Throng {
    on_states: Vec<(u32, u64)>,
    trapped: u64,
}

impl Throng {
    fn at_start(games: u64) -> Self {
        Self { on_states: vec![(START, games)], trapped: 0 }
    }

    /// Keeps a uniform sample of so many.
    fn thin(&mut self, mut wanted: u64, random: &mut Stream) {
        let mut left = self.trapped + self.on_states.iter().map(|(_, games)| games).sum::<u64>();
        if left == wanted {
            return;
        }
        for (_, games) in &mut self.on_states {
            left -= *games;
            *games = hypergeometric(random, *games, left, wanted);
            wanted -= *games;
        }
        self.trapped = wanted;
    }
}

pub fn simulate(chain: &Chain, simulation: &Simulation, stop: &Stop) -> Result<Tally> {
    let ([high, low], seating) = (simulation.key.0, simulation.seating);
    let mut splitter = Splitter {
        chain,
        stop,
        random: stream("chain crowd", &[high, low]),
        waiting: Waiting { counts: vec![0; chain.states()], order: VecDeque::new() },
        moved: Waiting { counts: vec![0; chain.states()], order: VecDeque::new() },
        shares: Vec::new(),
    };
    let tokens = seating.players / chain.shape.seats;
    if seating.until == Until::First || tokens == 1 {
        return splitter.race(tokens, simulation);
    }
    // Until all have finished, each token plays to its own end, so they can be paired afterwards.
    let alone: Vec<Tally> =
        (0..tokens).map(|_| splitter.race(1, simulation)).collect::<Result<_>>()?;
    let mut tally = seat_together(&alone, simulation, splitter.random);
    for seat in alone {
        tally.merge(&Tally { totals: seat.totals, ..Tally::default() });
    }
    Ok(tally)
}

/// Games by state, first come first served, so that those on one state move together.
struct Waiting {
    counts: Vec<u64>,
    order: VecDeque<u32>,
}

impl Waiting {
    fn add(&mut self, state: u32, games: u64) {
        if self.counts[state as usize] == 0 && games > 0 {
            self.order.push_back(state);
        }
        self.counts[state as usize] += games;
    }

    fn take(&mut self) -> Option<(u32, u64)> {
        let state = self.order.pop_front()?;
        Some((state, std::mem::take(&mut self.counts[state as usize])))
    }
}

struct Splitter<'a> {
    chain: &'a Chain,
    stop: &'a Stop,
    random: Stream,
    waiting: Waiting,
    moved: Waiting,
    shares: Vec<f64>,
}

impl Splitter<'_> {
    /// Plays until the first of so many tokens finishes. The seats are independent, so the games that
    /// one seat ends take a uniform sample of each other seat's tokens with them.
    fn race(&mut self, tokens: usize, simulation: &Simulation) -> Result<Tally> {
        let mut tally = empty_tally(tokens * self.chain.shape.seats, self.chain.shape);
        let mut running = simulation.games;
        let mut seats: Vec<Throng> = (0..tokens).map(|_| Throng::at_start(running)).collect();
        for round in 1..=simulation.max_rounds {
            let before = running;
            for (seat, throng) in seats.iter_mut().enumerate() {
                throng.thin(running, &mut self.random);
                running -= self.play_round(throng, seat, &mut tally)?;
            }
            tally.record(round, before - running);
            if seats.iter().all(|throng| throng.on_states.is_empty()) {
                break;
            }
        }
        tally.unfinished = running;
        Ok(tally)
    }

    /// Returns the games that end.
    fn play_round(&mut self, throng: &mut Throng, seat: usize, tally: &mut Tally) -> Result<u64> {
        let chain = self.chain;
        for (state, games) in throng.on_states.drain(..) {
            self.waiting.add(state, games);
        }
        let (mut ended, mut splits): (u64, u64) = (0, 0);
        while let Some((state, mut games)) = self.waiting.take() {
            self.stop.check()?;
            splits += 1;
            if splits > MOST_ROLLS_IN_ROUND + 1000 * chain.states() as u64 {
                return Err(too_many_rolls());
            }
            // Each edge's chance, given that none before it was taken.
            let mut rest = 0.0;
            self.shares.clear();
            for edge in chain.edges(state).iter().rev() {
                rest += chain.effect(*edge).chance;
                self.shares.push(chain.effect(*edge).chance / rest);
            }
            for (edge, share) in chain.edges(state).iter().zip(self.shares.iter().rev()) {
                if games == 0 {
                    break;
                }
                let taken = binomial(&mut self.random, games, (share * WHOLE as f64) as u64, WHOLE);
                games -= taken;
                tally.add_gains(&chain.effect(*edge).gains, taken);
                match edge.target() {
                    Target::SameRound(to) | Target::NextRound(to) if chain.is_trapped(to) => {
                        throng.trapped += taken;
                    }
                    Target::SameRound(to) => self.waiting.add(to, taken),
                    Target::NextRound(to) => self.moved.add(to, taken),
                    Target::Exit(exit) => {
                        let exit = chain.exits[exit as usize];
                        ended += taken;
                        if let Some(winner) = exit.winner {
                            tally.wins[seat + usize::from(winner)] += taken;
                        }
                        if let Some(name) = exit.name {
                            tally.ends[usize::from(name)] += taken;
                        }
                    }
                }
            }
        }
        throng.on_states.extend(std::iter::from_fn(|| self.moved.take()));
        Ok(ended)
    }
}
