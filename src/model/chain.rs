//! A game as a general Markov chain, with per-state transition probabilities and several exits. A
//! state describes either one token, or every seat and whose turn it is.

use super::components::Components;
use super::graph::{Edge, Graph, Target};
use super::scalar::{Scalar, gcd};
use super::simulation::FinalScore;

/// The state in which a game starts.
pub const START: u32 = 0;

/// Longer periods are ignored, because a tail stores a record for each round of its period.
const MAX_PERIOD: u64 = 1024;

/// An absorbing state: one way for the game to end. Seats are numbered from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Exit {
    /// The seat that took the last turn.
    pub current_seat: u8,
    pub winner: Option<u8>,
    /// The index of the named end, if any.
    pub name: Option<u8>,
    pub score: Option<FinalScore>,
}

/// The numbers of seats, named ends and counters in a chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChainShape {
    /// The number of seats that one state describes.
    pub seats: usize,
    pub named_ends: usize,
    pub counters: usize,
}

/// An edge's probability and counter increments. Few are distinct, so edges share them.
#[derive(Clone, Debug)]
pub struct EdgeEffect {
    pub exact_probability: Scalar,
    pub probability: f64,
    pub increments: Vec<f64>,
}

/// An absorbing Markov chain in which every state is reachable from [`START`].
#[derive(Debug)]
pub struct Chain {
    pub shape: ChainShape,
    pub graph: Graph,
    pub effects: Vec<EdgeEffect>,
    pub exits: Vec<Exit>,
    /// The distinct scores of the exits, in ascending order.
    pub scores: Vec<FinalScore>,
    /// The strongly connected components of the edges that stay within a round.
    pub round_components: Components,
    /// The least common multiple of the periods, in rounds, of the components that are not traps,
    /// or 1 if that exceeds [`MAX_PERIOD`].
    pub period: usize,
    /// For each state, whether it is a trap: no exit is reachable from it.
    trapped: Vec<bool>,
    has_traps: bool,
}

impl Chain {
    pub fn new(
        shape: ChainShape,
        graph: Graph,
        effects: Vec<EdgeEffect>,
        exits: Vec<Exit>,
    ) -> Self {
        let all_components = Components::new(&graph, |_| true);
        let mut trapped: Vec<bool> = vec![true; graph.states()];
        let mut period: u64 = 1;
        for members in all_components.reverse_topological() {
            let can_escape = |edge: &Edge| edge.state().is_none_or(|to| !trapped[to as usize]);
            if !members.iter().any(|state| graph.edges(*state).iter().any(can_escape)) {
                continue;
            }
            for state in members {
                trapped[*state as usize] = false;
            }
            let component_period = all_components.period(&graph, members);
            if period <= MAX_PERIOD {
                period *= component_period / gcd(period, component_period);
            }
        }
        drop(all_components);
        let mut scores: Vec<FinalScore> = exits.iter().filter_map(|exit| exit.score).collect();
        scores.sort_unstable();
        scores.dedup();
        Self {
            scores,
            round_components: Components::new(&graph, Edge::stays_in_round),
            period: if period <= MAX_PERIOD { period as usize } else { 1 },
            has_traps: trapped.contains(&true),
            trapped,
            shape,
            graph,
            effects,
            exits,
        }
    }

    pub fn states(&self) -> usize {
        self.graph.states()
    }

    #[inline]
    pub fn edges(&self, state: u32) -> &[Edge] {
        self.graph.edges(state)
    }

    #[inline]
    pub fn effect(&self, edge: Edge) -> &EdgeEffect {
        &self.effects[edge.effect as usize]
    }

    pub fn has_traps(&self) -> bool {
        self.has_traps
    }

    #[inline]
    pub fn is_trapped(&self, state: u32) -> bool {
        self.has_traps && self.trapped[state as usize]
    }

    /// The first trap in breadth-first order, so one of the nearest to the start.
    pub fn first_trap(&self) -> Option<u32> {
        self.trapped.iter().position(|trapped| *trapped).map(|state| state as u32)
    }

    /// Whether a counter can still change in a game that can no longer end.
    pub fn counter_changes_in_traps(&self, counter: usize) -> bool {
        let changes_counter = |edge: &Edge| self.effect(*edge).increments[counter] != 0.0;
        (0..self.states() as u32)
            .any(|state| self.is_trapped(state) && self.edges(state).iter().any(changes_counter))
    }

    /// Returns a state from which the round can never end, if there is one.
    pub fn endless_turn_state(&self) -> Option<u32> {
        let components = &self.round_components;
        for members in components.reverse_topological() {
            let stays = |edge: &Edge| match edge.target() {
                Target::SameRound(to) => components.same_component(members[0], to),
                _ => false,
            };
            if members.iter().all(|state| self.edges(*state).iter().all(stays)) {
                return members.iter().min().copied();
            }
        }
        None
    }

    /// The length of the shortest game, by breadth-first search over rounds.
    pub fn min_rounds(&self) -> Option<u64> {
        let mut seen: Vec<bool> = vec![false; self.states()];
        let (mut this_round, mut next_round): (Vec<u32>, Vec<u32>) = (vec![START], Vec::new());
        let mut rounds: u64 = 0;
        while !this_round.is_empty() {
            rounds += 1;
            while let Some(state) = this_round.pop() {
                if std::mem::replace(&mut seen[state as usize], true) {
                    continue;
                }
                for edge in self.edges(state) {
                    match edge.target() {
                        Target::SameRound(to) => this_round.push(to),
                        Target::NextRound(to) => next_round.push(to),
                        Target::Exit(_) => return Some(rounds),
                    }
                }
            }
            std::mem::swap(&mut this_round, &mut next_round);
        }
        None
    }
}
