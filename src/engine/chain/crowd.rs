//! The `crowd` engine for chains: binomial draws split each state's games among its edges.

use std::collections::VecDeque;

use super::tally_builder::{MAX_ROLLS_IN_ROUND, empty_tally, too_many_rolls};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::random::{RandomStream, seeded_stream};
use crate::engine::crowd::combine_seats;
use crate::engine::sampling::{binomial, hypergeometric};
use crate::engine::tally::Tally;
use crate::model::chain::{Chain, Exit, START};
use crate::model::graph::Target;
use crate::model::simulation::{Outcome, Simulation, Until};

/// The denominator with which a probability is passed to the binomial sampler.
const PROBABILITY_SCALE: u64 = 1 << 62;

/// One seat's tokens in the games that are still running, or whole games if the players interact.
#[derive(Default)]
struct Population {
    by_state: Vec<(u32, u64)>,
    trapped: u64,
}

impl Population {
    fn at_start(games: u64) -> Self {
        Self { by_state: vec![(START, games)], trapped: 0 }
    }

    /// Keeps a uniform sample of `wanted` tokens, by a multivariate hypergeometric draw.
    fn subsample(&mut self, mut wanted: u64, random: &mut RandomStream) {
        let mut left = self.trapped + self.by_state.iter().map(|(_, games)| games).sum::<u64>();
        if left == wanted {
            return;
        }
        for (_, games) in &mut self.by_state {
            left -= *games;
            *games = hypergeometric(random, *games, left, wanted);
            wanted -= *games;
        }
        self.trapped = wanted;
    }
}

pub fn simulate(chain: &Chain, simulation: &Simulation, cancel: &CancelToken) -> Result<Tally> {
    let ([high, low], seating) = (simulation.key.0, simulation.seating);
    let mut simulator = CrowdSimulator {
        chain,
        cancel,
        random: seeded_stream("chain crowd", &[high, low]),
        waiting: StateQueue { counts: vec![0; chain.states()], order: VecDeque::new() },
        moved: StateQueue { counts: vec![0; chain.states()], order: VecDeque::new() },
        conditional_probabilities: Vec::new(),
    };
    let tokens = seating.players / chain.shape.seats;
    if seating.until == Until::First || tokens == 1 {
        return simulator.play_races(tokens, simulation);
    }
    // With `until = "all"`, each token plays to its own end, so they can be matched afterwards.
    let solo_tallies: Vec<Tally> =
        (0..tokens).map(|_| simulator.play_races(1, simulation)).collect::<Result<_>>()?;
    let mut tally = combine_seats(&solo_tallies, simulation, simulator.random);
    for seat in solo_tallies {
        tally.merge(&Tally { totals: seat.totals, ..Tally::default() });
    }
    Ok(tally)
}

/// Game counts by state, in first-in, first-out order so that games on one state move together.
struct StateQueue {
    counts: Vec<u64>,
    order: VecDeque<u32>,
}

impl StateQueue {
    fn push(&mut self, state: u32, games: u64) {
        if self.counts[state as usize] == 0 && games > 0 {
            self.order.push_back(state);
        }
        self.counts[state as usize] += games;
    }

    fn pop(&mut self) -> Option<(u32, u64)> {
        let state = self.order.pop_front()?;
        Some((state, std::mem::take(&mut self.counts[state as usize])))
    }
}

struct CrowdSimulator<'a> {
    chain: &'a Chain,
    cancel: &'a CancelToken,
    random: RandomStream,
    waiting: StateQueue,
    moved: StateQueue,
    conditional_probabilities: Vec<f64>,
}

impl CrowdSimulator<'_> {
    /// Plays until the first of `tokens` tokens finishes. The seats are independent, so the games
    /// that one seat ends remove a uniform sample of every other seat's tokens.
    fn play_races(&mut self, tokens: usize, simulation: &Simulation) -> Result<Tally> {
        let mut tally = empty_tally(tokens * self.chain.shape.seats, self.chain.shape);
        let mut running = simulation.games;
        let mut seats: Vec<Population> =
            (0..tokens).map(|_| Population::at_start(running)).collect();
        for round in 1..=simulation.max_rounds {
            let before = running;
            for (seat, population) in seats.iter_mut().enumerate() {
                population.subsample(running, &mut self.random);
                running -= self.play_round(population, seat, &mut tally)?;
            }
            tally.record(round, before - running);
            if seats.iter().all(|population| population.by_state.is_empty()) {
                break;
            }
        }
        tally.unfinished = running;
        Ok(tally)
    }

    /// Plays one seat's round, and returns the number of games that end.
    fn play_round(
        &mut self,
        population: &mut Population,
        seat: usize,
        tally: &mut Tally,
    ) -> Result<u64> {
        let chain = self.chain;
        for (state, games) in population.by_state.drain(..) {
            self.waiting.push(state, games);
        }
        let (mut ended, mut splits): (u64, u64) = (0, 0);
        while let Some((state, mut games)) = self.waiting.pop() {
            self.cancel.check()?;
            splits += 1;
            if splits > MAX_ROLLS_IN_ROUND + 1000 * chain.states() as u64 {
                return Err(too_many_rolls());
            }
            // Each edge's probability, given that no earlier edge was taken.
            let mut rest = 0.0;
            self.conditional_probabilities.clear();
            for edge in chain.edges(state).iter().rev() {
                rest += chain.effect(*edge).probability;
                self.conditional_probabilities.push(chain.effect(*edge).probability / rest);
            }
            for (edge, p) in
                chain.edges(state).iter().zip(self.conditional_probabilities.iter().rev())
            {
                if games == 0 {
                    break;
                }
                let taken = binomial(
                    &mut self.random,
                    games,
                    (p * PROBABILITY_SCALE as f64) as u64,
                    PROBABILITY_SCALE,
                );
                games -= taken;
                tally.add_increments(&chain.effect(*edge).increments, taken);
                match edge.target() {
                    Target::SameRound(to) | Target::NextRound(to) if chain.is_trapped(to) => {
                        population.trapped += taken;
                    }
                    Target::SameRound(to) => self.waiting.push(to, taken),
                    Target::NextRound(to) => self.moved.push(to, taken),
                    Target::Exit(exit) => {
                        let Exit { winner, name, score, .. } = chain.exits[exit as usize];
                        let winner = winner.map(|winner| winner + seat as u8);
                        tally.add_ending(Outcome { rounds: None, winner, name, score }, taken);
                        ended += taken;
                    }
                }
            }
        }
        population.by_state.extend(std::iter::from_fn(|| self.moved.pop()));
        Ok(ended)
    }
}
