//! A chain's one-round transition operator, and its fundamental matrix, which sums all rounds.

use super::elimination;
use super::sparse_operator::SparseOperator;
use crate::base::cancel::CancelToken;
use crate::engine::distribution::TokenState;
use crate::model::chain::{Chain, START};
use crate::model::components::Components;
use crate::model::graph::{Edge, Target};

/// The probabilities and expected rewards of one round, with running totals.
#[derive(Clone, Debug, Default)]
pub struct RoundFlows {
    /// The probability that the game ends in this round.
    pub finishing: f64,
    /// The probability that the game enters a trap in this round.
    pub trapping: f64,
    /// The probability that the game continues, outside the traps.
    pub live: f64,
    pub done: f64,
    pub done_before: f64,
    /// The probability that the game is in a trap.
    pub trapped: f64,
    /// `E[turns in this round; the game ends in this round]`.
    pub last_turns: f64,
    /// Each seat's wins, then each named end, then each counter's increment, then each score.
    pub rewards: Vec<f64>,
}

impl RoundFlows {
    pub fn zero(chain: &Chain) -> Self {
        let rewards =
            chain.shape.seats + chain.shape.named_ends + chain.shape.counters + chain.scores.len();
        Self { rewards: vec![0.0; rewards], ..Self::default() }
    }

    pub fn add_scaled(&mut self, other: &Self, weight: f64) {
        self.finishing += weight * other.finishing;
        self.trapping += weight * other.trapping;
        self.live += weight * other.live;
        self.done += weight * other.done;
        self.done_before += weight * other.done_before;
        self.trapped += weight * other.trapped;
        self.last_turns += weight * other.last_turns;
        for (reward, more) in self.rewards.iter_mut().zip(&other.rewards) {
            *reward += weight * more;
        }
    }

    /// Sets the running totals from those of the previous round, if there is one.
    pub fn accumulate(mut self, before: Option<&Self>) -> Self {
        self.done_before = before.map_or(0.0, |before| before.done);
        self.done = self.done_before + self.finishing;
        self.trapped = before.map_or(0.0, |before| before.trapped) + self.trapping;
        self
    }

    pub fn token(&self) -> TokenState {
        let Self { finishing, done, done_before, live, trapped, .. } = *self;
        TokenState { finishing, done, done_before, pending: live, trapped }
    }
}

pub struct RoundOperator<'a> {
    chain: &'a Chain,
    /// The states on which a round can begin, with the start first. Distributions are over these.
    pub round_starts: Vec<u32>,
    /// Maps the mass on each state to the expected visits in this round.
    within_round: SparseOperator,
    /// Maps the visits to the slots after the states: round starts, exits, traps, then counters.
    across_rounds: SparseOperator,
    slots: Vec<f64>,
    /// For each exit, the index of its score in the chain's scores.
    exit_scores: Vec<Option<usize>>,
}

impl<'a> RoundOperator<'a> {
    /// Returns `None` if the loops within a round are too costly to eliminate, or on cancellation.
    pub fn new(chain: &'a Chain, cancel: &CancelToken) -> Option<Self> {
        let within_round = elimination::visit_operator(
            chain,
            &chain.round_components,
            Edge::stays_in_round,
            cancel,
        )?;
        let states = chain.states() as u32;
        let live = || (0..states).filter(|state| !chain.is_trapped(*state));
        let mut begins_round: Vec<bool> = vec![false; chain.states()];
        for edge in live().flat_map(|state| chain.edges(state)) {
            if let Target::NextRound(to) = edge.target() {
                begins_round[to as usize] = !chain.is_trapped(to);
            }
        }
        begins_round[START as usize] = true;
        let round_starts: Vec<u32> =
            (0..states).filter(|state| begins_round[*state as usize]).collect();
        let mut slot_of: Vec<u32> = vec![0; chain.states()];
        for (index, state) in round_starts.iter().enumerate() {
            slot_of[*state as usize] = states + index as u32;
        }
        let first_exit = states + round_starts.len() as u32;
        let traps = first_exit + chain.exits.len() as u32;

        let mut across_rounds = SparseOperator::default();
        let mut increments: Vec<f64> = vec![0.0; chain.shape.counters];
        for from in live() {
            for &edge in chain.edges(from) {
                let effect = chain.effect(edge);
                for (sum, increment) in increments.iter_mut().zip(&effect.increments) {
                    *sum += effect.probability * increment;
                }
                let to = match edge.target() {
                    Target::SameRound(to) | Target::NextRound(to) if chain.is_trapped(to) => traps,
                    Target::SameRound(_) => continue,
                    Target::NextRound(to) => slot_of[to as usize],
                    Target::Exit(exit) => first_exit + exit,
                };
                across_rounds.add(from, to, effect.probability);
            }
            for (counter, sum) in increments.iter_mut().enumerate() {
                if *sum != 0.0 {
                    let to = traps + 1 + counter as u32;
                    across_rounds.add(from, to, std::mem::take(sum));
                }
            }
        }
        if chain.is_trapped(START) {
            across_rounds.add(START, traps, 1.0);
        }
        let slots = vec![0.0; traps as usize + 1 + chain.shape.counters];
        let exit_scores =
            chain.exits.iter().map(|exit| chain.scores.binary_search(&exit.score?).ok()).collect();
        Some(Self { chain, round_starts, within_round, across_rounds, slots, exit_scores })
    }

    /// The approximate number of multiply-adds in one round.
    pub fn cost(&self) -> u64 {
        (self.within_round.entry_count() + self.across_rounds.entry_count() + self.slots.len())
            as u64
    }

    /// The distribution with all its mass on `round_starts[start_index]`.
    pub fn point_mass(&self, start_index: usize) -> Vec<f64> {
        let mut mass: Vec<f64> = vec![0.0; self.round_starts.len()];
        mass[start_index] = 1.0;
        mass
    }

    /// Advances `mass` by one round. The running totals of the result are not set.
    pub fn step(&mut self, mass: &mut [f64]) -> RoundFlows {
        self.scatter(mass);
        self.within_round.apply(&mut self.slots);
        self.gather(mass)
    }

    /// Returns the flows summed over all rounds. With the one-round matrix Q, `mass` becomes
    /// mass · (Q + Q² + …), the expected number of later rounds that begin on each state.
    fn run_to_end(&mut self, fundamental: &FundamentalMatrix, mass: &mut [f64]) -> RoundFlows {
        self.scatter(mass);
        fundamental.0.apply(&mut self.slots);
        self.gather(mass)
    }

    /// Applies [`Self::run_to_end`] three times. The j-th `live` is the total of mass · (Q + Q² + …)ʲ,
    /// which is the expectation of C(K, j), where K counts the rounds after the next one.
    pub fn repeated_sums(
        &mut self,
        fundamental: &FundamentalMatrix,
        mass: &[f64],
    ) -> [RoundFlows; 3] {
        let mut mass = mass.to_vec();
        std::array::from_fn(|_| self.run_to_end(fundamental, &mut mass))
    }

    fn scatter(&mut self, mass: &[f64]) {
        self.slots.fill(0.0);
        for (state, mass) in self.round_starts.iter().zip(mass) {
            self.slots[*state as usize] = *mass;
        }
    }

    fn gather(&mut self, mass: &mut [f64]) -> RoundFlows {
        self.across_rounds.apply(&mut self.slots);
        let (shape, exits) = (self.chain.shape, &self.chain.exits);
        let (round_starts, sinks) = self.slots[self.chain.states()..].split_at(mass.len());
        mass.copy_from_slice(round_starts);
        let mut flows = RoundFlows::zero(self.chain);
        // Summing in blocks accumulates less rounding error than one long sum.
        flows.live = round_starts.chunks(1024).map(|chunk| chunk.iter().sum::<f64>()).sum();
        flows.trapping = sinks[exits.len()];
        let first_counter = shape.seats + shape.named_ends;
        for ((exit, score), p) in exits.iter().zip(&self.exit_scores).zip(sinks) {
            flows.finishing += p;
            flows.last_turns += p * f64::from(exit.current_seat + 1);
            if let Some(winner) = exit.winner {
                flows.rewards[usize::from(winner)] += p;
            }
            if let Some(name) = exit.name {
                flows.rewards[shape.seats + usize::from(name)] += p;
            }
            if let Some(score) = score {
                flows.rewards[first_counter + shape.counters + score] += p;
            }
        }
        flows.rewards[first_counter..][..shape.counters].copy_from_slice(&sinks[exits.len() + 1..]);
        flows
    }
}

/// (I − Q)⁻¹ for all the transient states of a chain, in factorised form.
pub struct FundamentalMatrix(SparseOperator);

impl FundamentalMatrix {
    /// Returns `None` if the chain is too costly to eliminate, or on cancellation.
    pub fn new(chain: &Chain, cancel: &CancelToken) -> Option<Self> {
        elimination::visit_operator(
            chain,
            &Components::new(&chain.graph, |_| true),
            |_| true,
            cancel,
        )
        .map(Self)
    }
}
