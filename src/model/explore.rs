//! State-space exploration: builds a game's [`Chain`] by breadth-first search from the start.

use std::collections::HashMap;

use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_64;

use super::chain::{Chain, ChainShape, EdgeEffect, Exit};
use super::graph::{Edge, Graph, Target};
use super::scalar::Scalar;
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::base::text::format_integer;

/// The default of `max_states`, and the largest chain that `roll` samples from. The second use
/// determines a job's random stream, so this must not change.
pub const DEFAULT_MAX_STATES: u64 = 200_000;

/// The memory and work allowed per state of the budget, so that a few states with very many or very
/// costly outcomes cannot exhaust memory or time.
const BYTES_PER_STATE: u64 = 1000;
const STEPS_PER_STATE: u64 = 10_000;
const MAX_BYTES: u64 = 3_000_000_000;

/// Approximate costs: interpreter steps to enumerate an outcome, and bytes to store an effect.
const STEPS_PER_BRANCH: u64 = 20;
const BYTES_PER_EFFECT: usize = 200;

/// The solver stores a probability for each score in each round. Without scores, there are fewer exits.
const MAX_EXITS: usize = 10_000;

const MAX_PENDING_BYTES: usize = 4096;

/// Where an outcome leads. A state is any byte string, provided that equal states have equal bytes.
#[derive(Clone, Copy)]
pub enum Successor<'a> {
    SameRound(&'a [u8]),
    NextRound(&'a [u8]),
    Exit(Exit),
}

/// One outcome of a state.
pub struct Branch<'a> {
    pub probability: &'a Scalar,
    /// The amount added to each counter.
    pub increments: &'a [f64],
    pub successor: Successor<'a>,
    /// The interpreter steps spent on this outcome.
    pub steps: u64,
}

/// Why an exploration ended early.
pub enum ExploreError {
    Failed(Error),
    /// A resource limit was exceeded, as the message explains.
    TooLarge(String),
}

impl From<Error> for ExploreError {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub type BranchVisitor<'a> = dyn FnMut(Branch<'_>) -> std::result::Result<(), ExploreError> + 'a;

/// A game whose outcomes can be enumerated.
pub trait Process {
    fn shape(&self) -> ChainShape;

    fn start(&mut self) -> Vec<u8>;

    /// Visits every outcome with a positive probability. Several may have the same successor.
    fn for_each_branch(
        &mut self,
        state: &[u8],
        visit: &mut BranchVisitor<'_>,
    ) -> std::result::Result<(), ExploreError>;
}

/// Interned states, numbered in order of discovery.
#[derive(Default)]
pub struct StateSet {
    bytes: Vec<u8>,
    ends: Vec<u32>,
    index: HashTable<u32>,
}

fn state_bytes<'a>(bytes: &'a [u8], ends: &[u32], number: u32) -> &'a [u8] {
    let start = if number == 0 { 0 } else { ends[number as usize - 1] };
    &bytes[start as usize..ends[number as usize] as usize]
}

impl StateSet {
    pub fn count(&self) -> u32 {
        self.ends.len() as u32
    }

    pub fn get(&self, number: u32) -> &[u8] {
        state_bytes(&self.bytes, &self.ends, number)
    }

    pub fn find(&self, state: &[u8]) -> Option<u32> {
        self.index.find(xxh3_64(state), |number| self.get(*number) == state).copied()
    }

    /// Returns the state's number, assigning the next one if the state is new.
    pub fn intern(&mut self, state: &[u8]) -> u32 {
        if let Some(number) = self.find(state) {
            return number;
        }
        let number = self.count();
        self.bytes.extend_from_slice(state);
        self.ends.push(self.bytes.len() as u32);
        let hash = |number: &u32| xxh3_64(state_bytes(&self.bytes, &self.ends, *number));
        self.index.insert_unique(xxh3_64(state), number, hash);
        number
    }
}

/// The resources that an exploration has used. They only grow, so the final values show which
/// budgets would have sufficed.
#[derive(Clone, Copy, Debug, Default)]
pub struct ResourceUsage {
    states: u64,
    bytes: u64,
    steps: u64,
}

impl ResourceUsage {
    /// Describes the limit that this usage exceeds under a budget of `max_states`, if any.
    #[inline]
    pub fn exceeded_limit(self, max_states: u64) -> Option<String> {
        let allowance = max_states.max(DEFAULT_MAX_STATES);
        let what = if self.states > max_states {
            "the game has more states than"
        } else if self.bytes > MAX_BYTES {
            return Some("the game's outcomes take more than 3 GB".into());
        } else if self.bytes > allowance * BYTES_PER_STATE {
            "the game's outcomes take more memory than is allowed by"
        } else if self.steps > allowance * STEPS_PER_STATE {
            "the game's outcomes take longer to list than is allowed by"
        } else {
            return None;
        };
        Some(format!("{what} `max_states`, {}", format_integer(max_states)))
    }
}

pub struct Exploration {
    /// The chain, or the reason why the game is too large for one.
    pub chain: std::result::Result<Chain, String>,
    pub states: StateSet,
    pub usage: ResourceUsage,
}

pub fn explore(
    process: &mut dyn Process,
    max_states: u64,
    cancel: &CancelToken,
) -> Result<Exploration> {
    let mut builder = ChainBuilder::default();
    builder.states.intern(&process.start());
    let mut state: Vec<u8> = Vec::new();
    let mut outcome: std::result::Result<(), ExploreError> = Ok(());
    while outcome.is_ok() && builder.graph.states() < builder.states.count() as usize {
        state.clear();
        state.extend_from_slice(builder.states.get(builder.graph.states() as u32));
        outcome = process.for_each_branch(&state, &mut |branch| {
            cancel.check()?;
            builder.add(&branch);
            if builder.exits.len() > MAX_EXITS {
                let limit = format_integer(MAX_EXITS);
                return Err(ExploreError::TooLarge(format!(
                    "the game has over {limit} combinations of a score, a seat and an end"
                )));
            }
            builder
                .usage
                .exceeded_limit(max_states)
                .map_or(Ok(()), |reason| Err(ExploreError::TooLarge(reason)))
        });
        builder.end_row();
        if let (Ok(()), Some(reason)) = (&outcome, builder.usage.exceeded_limit(max_states)) {
            outcome = Err(ExploreError::TooLarge(reason));
        }
    }
    let ChainBuilder { states, graph, effects, exits, usage, .. } = builder;
    let chain = match outcome {
        Ok(()) => Ok(Chain::new(process.shape(), graph, effects, exits)),
        Err(ExploreError::TooLarge(reason)) => Err(reason),
        Err(ExploreError::Failed(error)) => return Err(error),
    };
    Ok(Exploration { chain, states, usage })
}

#[derive(Default)]
struct ChainBuilder {
    states: StateSet,
    graph: Graph,
    effects: Vec<EdgeEffect>,
    effect_ids: HashMap<(Scalar, Vec<u64>), u32>,
    last_effect: usize,
    effect_bytes: usize,
    exits: Vec<Exit>,
    exit_ids: HashMap<Exit, u32>,
    /// The edges of the current state.
    row: Vec<Edge>,
    /// Edges whose targets are not yet interned, as (index in `row`, end in `pending_bytes`).
    /// Look-ups are batched so that their cache misses overlap.
    pending: Vec<(usize, usize)>,
    pending_bytes: Vec<u8>,
    usage: ResourceUsage,
}

impl ChainBuilder {
    fn add(&mut self, branch: &Branch<'_>) {
        let target = match branch.successor {
            Successor::SameRound(state) => self.defer(state, Target::SameRound(0)),
            Successor::NextRound(state) => self.defer(state, Target::NextRound(0)),
            Successor::Exit(exit) => {
                Target::Exit(*self.exit_ids.entry(exit).or_insert_with(|| {
                    self.exits.push(exit);
                    self.exits.len() as u32 - 1
                }))
            }
        };
        let effect = self.intern_effect(branch.probability, branch.increments);
        self.row.push(Edge::new(target, effect));
        self.usage.steps += branch.steps + STEPS_PER_BRANCH;
        if self.pending_bytes.len() > MAX_PENDING_BYTES {
            self.intern_pending();
        }
    }

    fn defer(&mut self, state: &[u8], placeholder: Target) -> Target {
        self.pending_bytes.extend_from_slice(state);
        self.pending.push((self.row.len(), self.pending_bytes.len()));
        placeholder
    }

    fn intern_pending(&mut self) {
        let mut start: usize = 0;
        for (slot, end) in self.pending.drain(..) {
            let (state, edge) =
                (self.states.intern(&self.pending_bytes[start..end]), self.row[slot]);
            let target = if edge.stays_in_round() { Target::SameRound } else { Target::NextRound };
            (self.row[slot], start) = (Edge::new(target(state), edge.effect), end);
        }
        self.pending_bytes.clear();
        self.usage.states = self.states.count().into();
        let edge_bytes = size_of::<Edge>() * self.graph.edge_count();
        self.usage.bytes = (edge_bytes + self.effect_bytes + self.states.bytes.len()) as u64;
    }

    fn intern_effect(&mut self, probability: &Scalar, increments: &[f64]) -> u32 {
        let last = self.effects.get(self.last_effect);
        if !last.is_some_and(|last| {
            last.exact_probability == *probability && last.increments == increments
        }) {
            let key = (
                probability.clone(),
                increments.iter().map(|increment| increment.to_bits()).collect(),
            );
            self.last_effect = *self.effect_ids.entry(key).or_insert_with(|| {
                self.effect_bytes +=
                    BYTES_PER_EFFECT + 16 * increments.len() + probability.bit_len() / 4;
                let (exact_probability, increments) = (probability.clone(), increments.to_vec());
                self.effects.push(EdgeEffect {
                    probability: probability.to_f64(),
                    exact_probability,
                    increments,
                });
                self.effects.len() as u32 - 1
            }) as usize;
        }
        self.last_effect as u32
    }

    /// Appends the row to the graph, merging edges that have the same target and increments.
    fn end_row(&mut self) {
        self.intern_pending();
        let mut row = std::mem::take(&mut self.row);
        row.sort_unstable();
        let mut kept: usize = 0;
        let mut next: usize = 0;
        while let Some(&edge) = row.get(next) {
            let first = &self.effects[edge.effect as usize];
            let is_duplicate = |other: &&Edge| {
                other.target() == edge.target()
                    && self.effects[other.effect as usize].increments == first.increments
            };
            let duplicates = row[next..].iter().take_while(is_duplicate).count();
            let mut effect = edge.effect;
            if duplicates > 1 {
                let mut probability = Scalar::ZERO;
                for other in &row[next..next + duplicates] {
                    probability = limit_precision(
                        probability.plus(&self.effects[other.effect as usize].exact_probability),
                    );
                }
                effect = self.intern_effect(&probability, &first.increments.clone());
            }
            row[kept] = Edge::new(edge.target(), effect);
            (kept, next) = (kept + 1, next + duplicates);
        }
        self.graph.push_row(&row[..kept]);
        row.clear();
        self.row = row;
    }
}

/// Rounds a fraction with over 4,096 bits to a float, because it would slow exploration down.
pub fn limit_precision(probability: Scalar) -> Scalar {
    const MAX_BITS: usize = 4096;
    if probability.bit_len() > MAX_BITS { Scalar::Real(probability.to_f64()) } else { probability }
}
